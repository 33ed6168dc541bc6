#include "running.h"

#include <math.h>
#include <string.h>

TestSuite(solve, .init = test_enter_folder);

static io_array read_file(const char *path)
{
    io_array array;
    cr_assert_eq(io_read(path, NULL, &array), OCLA_OK, "%s", io_last_error());
    return array;
}

static void require_file(const char *path, int count, const double *expected)
{
    io_array array = read_file(path);
    cr_assert_eq(io_size(&array), count);
    for (int i = 0; i < count; i++)
        REQUIRE_CLOSE(io_real(array.dtype, array.values, i), expected[i], 1e-14);
    io_free(&array);
}

Test(solve, dense_and_sparse_files)
{
    test_write_file("a.csv", "1,0\n0,1\n1,1\n");
    test_write_file(
        "a.mtx", "%%MatrixMarket matrix coordinate pattern general\n3 2 4\n1 1\n2 2\n3 1\n3 2\n");
    test_write_file("b.csv", "1\n2\n6\n");
    for (int sparse = 0; sparse < 2; sparse++) {
        const char *a = sparse ? "a.mtx" : "a.csv";
        const json_t *report = json_of(run("oclinalg solve %s b.csv --json --residuals r.npy", a));
        REQUIRE_CLOSE(number_in(report, "rank", -1), 2, 0);
        REQUIRE_CLOSE(number_in(report, "residual_norm", -1), sqrt(3), 1e-14);
        REQUIRE_CLOSE(number_in(report, "condition", -1), sqrt(3), 0.5);
        REQUIRE_CLOSE(number_in(report, "x", 1), 3, 1e-14);
        require_file("r.npy", 3, (double[]){-1, -1, 1});
        /* What is printed reads back as x. */
        cr_assert_eq(run("oclinalg solve %s b.csv >x.txt", a).status, 0);
        cr_expect(strstr(test_file_text("x.txt"), "residual norm  1.732050808"));
        require_file("x.txt", 2, (double[]){2, 3});
    }
}

/* A CPU computes on the first pair in place. The budget has the second uploaded. */
Test(solve, mapped_files_shared_or_uploaded)
{
    enum { ROWS = 40000 };
    double *a = test_allocate(2 * ROWS, sizeof *a), *b = test_allocate(ROWS, sizeof *b);
    const int64_t rows = device_is_quick() ? ROWS : 40;
    for (int64_t i = 0; i < rows; i++) {
        a[2 * i] = 1;
        a[2 * i + 1] = (double)(i % 7);
        b[i] = 3 + 2 * a[2 * i + 1];
    }
    cr_assert_eq(
        io_write("a.npy", &(io_array){OCLA_F64, OCLA_SHAPE(rows, 2), .values = a}, NULL, NULL),
        OCLA_OK);
    cr_assert_eq(
        io_write("b.npy", &(io_array){OCLA_F64, OCLA_SHAPE(rows), .values = b}, NULL, NULL),
        OCLA_OK);
    for (int limited = 0; limited < 2; limited++) {
        const outcome result =
            run("oclinalg solve a.npy b.npy -o x.npy %s", limited ? "--budget 4M" : "");
        cr_assert_eq(result.status, 0, "%s", result.err);
        require_file("x.npy", 2, (double[]){3, 2});
    }
}

Test(solve, deficient_rank_is_said_or_refused)
{
    test_write_file("a.csv", "1,2\n2,4\n3,6\n");
    test_write_file("b.csv", "1,2,4\n");
    const outcome result = run("oclinalg solve a.csv b.csv -o x.mtx");
    cr_expect(strstr(result.out, "1 of 2: many solutions fit"), "%s%s", result.out, result.err);
    require_file("x.mtx", 2, (double[]){17.0 / 70, 17.0 / 35});
    require_failure("oclinalg solve a.csv b.csv --full-rank", 1, "rank");
}

/* By hand: y = 1.3 + 0.8 x leaves squares that sum to 1.8, and x's about its mean sum to 5. */
Test(solve, regression_by_name)
{
    test_write_file("t.csv", "Trial\nid;y;=x\na;1;0\nb;3,0;1\nc;2;2\nd;4;3\n");
    const double table[] = {1.3, sqrt(0.9 * 0.7), 0.8, sqrt(0.9 / 5)};
    const json_t *report =
        json_of(run("oclinalg solve t.csv --target 2 --intercept --ignore id --json -o x.csv"));
    for (int j = 0; j < 2; j++) {
        REQUIRE_CLOSE(number_in(report, "x", j), table[2 * (size_t)j], 1e-14);
        REQUIRE_CLOSE(number_in(report, "standard_errors", j), table[2 * j + 1], 1e-14);
        cr_expect_str_eq(
            json_string_value(json_array_get(json_object_get(report, "names"), (size_t)j)),
            j ? "=x" : "(intercept)");
    }
    cr_expect(strstr(test_file_text("x.csv"), "\n\"'=x\",0."));
    run("cut -d , -f 2,3 x.csv >numbers.csv");
    require_file("numbers.csv", 4, table);
    const outcome text = run("oclinalg solve t.csv --target Y --ignore id");
    cr_expect(strstr(text.out, "standard_error\n=x ") && strstr(text.out, " 1.35714285714285"),
              "%s%s", text.out, text.err);
    require_failure("oclinalg solve t.csv --target z --ignore id", 1, "the columns are 2 y, 3 =x");
    require_failure("oclinalg solve t.csv --target y --ignore id --ignore y", 1,
                    "t.csv: --target y and --ignore y name the same column");
    require_failure("printf 'x,y,Y\\n1,2,3\\n' | oclinalg solve - --target y --ignore 2", 1,
                    "--target y and --ignore 2 name the same column");
    REQUIRE_CLOSE(number_in(json_of(run("printf 'x,y,y\\n1,2,3\\n' | "
                                        "oclinalg solve - --target y --ignore 2 --json")),
                            "x", 0),
                  3, 1e-14);
    require_failure("printf 'x y\\n1 2\\nNaN 4\\n' | oclinalg solve - --target y", 1,
                    ":3: column 1 (x) holds \"NaN\"");
}

Test(solve, streams_what_exceeds_the_budget)
{
    if (!device_is_quick())
        cr_skip_test("too large for a simulator or software f64");
    enum { ROWS = 400000, COLUMNS = 4 };
    double *values = test_allocate(ROWS * COLUMNS, sizeof *values);
    for (double *row = values; row < values + ROWS * COLUMNS; row += COLUMNS)
        for (int j = 1; j < COLUMNS; j++) {
            row[j] = (double)random_between(-1000, 1000);
            row[0] += j * row[j];
        }
    cr_assert_eq(io_write("t.npy",
                          &(io_array){OCLA_F64, OCLA_SHAPE(ROWS, COLUMNS), .values = values}, NULL,
                          NULL),
                 OCLA_OK);
    const json_t *report = json_of(run("oclinalg solve t.npy --target 1 --budget 1M --json"));
    for (int j = 1; j < COLUMNS; j++)
        REQUIRE_CLOSE(number_in(report, "x", j - 1), j, 1e-14);
}

Test(solve, longley_has_its_certified_coefficients_and_errors)
{
    static const double certified[][2] = {{-3482258.63459582, 890420.383607373},
                                          {15.0618722713733, 84.9149257747669},
                                          {-0.358191792925910E-01, 0.334910077722432E-01},
                                          {-2.02022980381683, 0.488399681651699},
                                          {-1.03322686717359, 0.214274163161675},
                                          {-0.511041056535807E-01, 0.226073200069370},
                                          {1829.15146461355, 455.478499142212}};
    const json_t *report = json_of(run("oclinalg solve '%s' --target y --intercept --json",
                                       test_data_path("nist/Longley.dat")));
    for (int j = 0; j < 7; j++) {
        REQUIRE_CLOSE(number_in(report, "x", j), certified[j][0], 1e-14);
        /* These are not refined, so their error is eps times the condition number, 4.3e4. */
        REQUIRE_CLOSE(number_in(report, "standard_errors", j), certified[j][1], 1e-11);
    }
}

Test(solve, published_problems_agree_with_lapack)
{
    if (!device_is_quick())
        cr_skip_test("too large for a simulator or software f64");
    static const struct {
        const char *name;
        double rank, solution_norm, residual_norm;
    } cases[] = {{"illc1033", 320, 10302.3152, 0.7521578687},
                 {"illc1850", 712, 16200.64368, 1.278139346},
                 {"well1033", 320, 10278.82228, 0.7521578692},
                 {"well1850", 712, 16184.10251, 1.278139346}};
    const char *folder = test_data_path("mm");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const json_t *report = json_of(run("oclinalg solve '%s/%s.mtx' '%s/%s_rhs1.mtx' --json",
                                           folder, cases[i].name, folder, cases[i].name));
        REQUIRE_CLOSE(number_in(report, "rank", -1), cases[i].rank, 0);
        REQUIRE_CLOSE(number_in(report, "solution_norm", -1), cases[i].solution_norm, 5e-10);
        REQUIRE_CLOSE(number_in(report, "residual_norm", -1), cases[i].residual_norm, 5e-10);
    }
}
