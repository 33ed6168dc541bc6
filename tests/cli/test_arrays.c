/* dot, einsum and norm. */
#include "running.h"

static void write_inputs(void)
{
    test_enter_folder();
    test_write_file("a.csv", "1,-2,2\n4,0,-3\n");
    test_write_file("b.mtx", "%%MatrixMarket matrix array real general\n3 2\n1\n2\n3\n4\n5\n6\n");
    test_write_file("s.mtx",
                    "%%MatrixMarket matrix coordinate real general\n3 2 2\n1 2 10\n3 1 0.5\n");
    test_write_file("v.txt", "1\n2\n3\n");
}

TestSuite(arrays, .init = write_inputs);

Test(arrays, dot_across_formats)
{
    require_output("oclinalg dot a.csv b.mtx", "3 6\n-5 -2\n");
    require_output("oclinalg dot a.csv s.mtx", "1 10\n-1.5 40\n");
    require_output("oclinalg dot a.csv v.txt", "3\n-5\n");
    require_output("printf 'id a b c\\nr 1 -2 2\\n' | oclinalg dot - b.mtx --ignore id", "3\n6\n");
    require_failure("oclinalg dot b.mtx s.mtx --ignore 1", 2, "--ignore applies to tables");
    require_output("oclinalg dot - - <v.txt", "14\n");
    require_output(
        "oclinalg dot a.csv b.mtx -o c.npy && oclinalg dot c.npy c.npy -o d.csv && cat d.csv",
        "-21,6\n-5,-26\n");
}

Test(arrays, einsum)
{
    require_output("oclinalg einsum 'ij,jk,j->ki' a.csv b.mtx v.txt", "11 -23\n20 -38\n");
    require_output("oclinalg einsum 'ij,k->ikj' a.csv v.txt",
                   "# [0]\n1 -2 2\n2 -4 4\n3 -6 6\n\n# [1]\n4 0 -3\n8 0 -6\n12 0 -9\n");
    require_failure("oclinalg einsum 'ij,k->ikj' a.csv v.txt -o c.csv", 1, "only .npy");
    require_failure("oclinalg einsum 'i?' a.csv", 1, "ocla_einsum");
}

static void require_json(const char *line, const char *expected)
{
    const outcome result = run("%s", line);
    json_t *wanted = json_loads(expected, 0, NULL);
    cr_expect(json_equal(json_of(result), wanted), "%s gave %s", line, result.out);
    json_decref(wanted);
}

Test(arrays, json)
{
    require_json("oclinalg einsum 'ij->ji' a.csv --dtype i32 --json",
                 "{\"dtype\": \"i32\", \"shape\": [3, 2], \"values\": [[1, 4], [-2, 0], [2, -3]]}");
    require_json(
        "echo 1+2j -inf | oclinalg einsum i - --json",
        "{\"dtype\": \"c128\", \"shape\": [2], \"values\": [[1.0, 2.0], [\"-inf\", 0.0]]}");
    require_json("echo 3 4 | oclinalg norm - --json",
                 "{\"dtype\": \"f64\", \"shape\": [], \"values\": 5.0}");
    require_json("oclinalg norm a.csv --json -o n.npy", "{\"dtype\": \"f64\", \"shape\": []}");
}

Test(arrays, norms)
{
    require_output("oclinalg norm a.csv --axis -1", "3\n5\n");
    require_output("oclinalg norm a.csv -p 1 --axis 0,1", "12\n");
    require_output("oclinalg norm a.csv -p -inf --axis 0", "1\n0\n2\n");
    require_output("oclinalg norm a.csv --matrix 1", "5\n");
    require_output("oclinalg norm a.csv --matrix inf", "7\n");
    require_output("oclinalg norm a.csv --matrix 1 --axis -1,0", "7\n");
    require_failure("oclinalg norm a.csv --axis 2", 1, "axis 2");
    REQUIRE_CLOSE(number_in(json_of(run("echo 3e25 4e25 | oclinalg norm - --dtype f32 --json")),
                            "values", -1),
                  5e25, 3e-7);
}

Test(arrays, published_matrix_norms)
{
    static const struct {
        const char *name;
        double two, frobenius;
    } cases[] = {
        {"Tina_AskCal", 3.545524314, 5.385164807}, {"Ragusa16", 10.71951435, 15.39480432},
        {"bcsstk01", 3015179090, 7521821564},      {"lp_afiro", 6.78112715, 11.19347739},
        {"GD06_theory", 6.782329983, 19.49358869}, {"illc1033_rhs1", 6597.792154, 6597.792154},
        {"illc1033", 2.144354511, 17.88854382},    {"young1c", 470.1960548, 6484.533199}};
    const char *folder = test_data_path("mm");
    const size_t count = device_is_quick() ? sizeof cases / sizeof *cases : 1;
    for (size_t i = 0; i < count; i++) {
        REQUIRE_CLOSE(number_in(json_of(run("oclinalg norm '%s/%s.mtx' --matrix 2 --json", folder,
                                            cases[i].name)),
                                "values", -1),
                      cases[i].two, 5e-10);
        REQUIRE_CLOSE(number_in(json_of(run("oclinalg norm '%s/%s.mtx' --matrix fro --json", folder,
                                            cases[i].name)),
                                "values", -1),
                      cases[i].frobenius, 5e-10);
    }
}
