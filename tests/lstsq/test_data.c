/* NIST's certified regressions, and matrices from applications. */
#include "base/arithmetic.h"
#include "lstsq/reference.h"
#include "support/files.h"

#include <math.h>
#include <stdio.h>

static ocla_array read_array(const char *folder, const char *name, const char *suffix)
{
    char path[128];
    snprintf(path, sizeof path, "%s/%s%s.mtx", folder, name, suffix);
    const io_array host = test_read_dense(path);
    ocla_array a = {0};
    REQUIRE_OK(ocla_upload(test_context(), host.dtype, host.shape, host.values, &a));
    return a;
}

static double digits(const wide *x, const wide *certified, int64_t n)
{
    double least = 15;
    for (int64_t j = 0; j < n; j++)
        least = fmin(least, -log10(relative_error(x + j, certified + j, 1)));
    return least;
}

/* `copies` of the rows, which have the same solution but take another route. */
static ocla_array repeat_rows(ocla_array a, int64_t copies)
{
    ocla_array made = {0};
    REQUIRE_OK(ocla_copy(ocla_broadcast(a, OCLA_SHAPE(copies, a.shape[0], a.shape[1])), &made));
    return ocla_reshape(made, OCLA_SHAPE(-1, a.shape[1]));
}

Test(data, nist_regressions_reach_the_digits_of_an_exact_solver)
{
    /* The digits of the exact solution for the data as rounded to f64. */
    static const struct {
        const char *name;
        double digits;
    } sets[] = {{"Norris", 14.1}, {"Pontius", 13.5}, {"NoInt1", 14.7}, {"NoInt2", 15},
                {"Filip", 7.7},   {"Longley", 14.6}, {"Wampler1", 15}, {"Wampler2", 13.2},
                {"Wampler3", 15}, {"Wampler4", 15},  {"Wampler5", 15}};
    for (int i = 0; i < COUNT_OF(sets); i++) {
        const ocla_array a = read_array("nist", sets[i].name, ".A");
        const ocla_array b = read_array("nist", sets[i].name, ".b");
        const wide *certified = test_values(read_array("nist", sets[i].name, ".x"));
        for (int64_t copies = 1; copies <= (test_is_small() ? 1 : 1000); copies *= 1000) {
            ocla_array x = {0};
            ocla_lstsq_report report;
            REQUIRE_OK(
                ocla_lstsq(repeat_rows(a, copies), repeat_rows(b, copies), NULL, &x, &report));
            const double reached = digits(test_values(x), certified, a.shape[1]);
            cr_expect_geq(reached, sets[i].digits - 0.5, "%s by %s: %.1f digits", sets[i].name,
                          latest_route(), reached);
            cr_expect_eq(report.rank, a.shape[1]);
        }
    }
}

Test(data, standard_errors_are_those_that_nist_certifies)
{
    static const wide certified[] = {890420.383607373L,  84.9149257747669L,  0.0334910077722432L,
                                     0.488399681651699L, 0.214274163161675L, 0.226073200069370L,
                                     455.478499142212L};
    const ocla_array a = read_array("nist", "Longley", ".A"),
                     b = read_array("nist", "Longley", ".b");
    ocla_array x = {0}, errors = {0};
    REQUIRE_OK(ocla_lstsq(a, b, &(ocla_lstsq_options){.standard_errors = &errors}, &x, NULL));
    cr_assert_geq(digits(test_values(errors), certified, 7), 11);
}

static void check_against_lapack(const char *name, bool has_b, int64_t rank)
{
    if (test_is_small())
        cr_skip_test("too large for a simulator");
    char path[128];
    snprintf(path, sizeof path, "mm/%s.mtx", name);
    const io_array file = test_read_sparse(path);
    const int64_t m = file.shape.extents[0], n = file.shape.extents[1];
    const ocla_shape list = OCLA_SHAPE(file.entries);
    ocla_array rows = {0}, columns = {0}, values = {0}, x = {0};
    REQUIRE_OK(ocla_upload(test_context(), OCLA_I64, list, file.rows, &rows));
    REQUIRE_OK(ocla_upload(test_context(), OCLA_I64, list, file.columns, &columns));
    REQUIRE_OK(ocla_upload(test_context(), file.dtype, list, file.values, &values));
    const ocla_dtype dtype = ocla_promote(file.dtype, OCLA_F64);
    const ocla_array b =
        has_b ? read_array("mm", name, "_rhs1") : test_random(dtype, OCLA_SHAPE(m));
    const host_system s = {dtype, m, n, 1, test_values(read_array("mm", name, "")), test_values(b)};
    ocla_lstsq_report report;
    REQUIRE_OK(
        ocla_lstsq_sparse(ocla_coo(m, n, rows, columns, values), ocla_dense(b), NULL, &x, &report));
    int64_t lapack_rank = 0;
    const wide *expected = lapack_solution(&s, 1e-12, &lapack_rank);
    const double error = relative_error(test_values(x), expected, n);
    const double residual = norm_of(residuals_of(&s, expected), m, 1);
    cr_expect(report.rank == rank && lapack_rank == rank, "%s: rank %ld", name, report.rank);
    cr_expect_lt(error, 1e-10, "%s: error %g", name, error);
    cr_expect_lt(fabs(report.residual_norm - residual), 1e-9 * norm_of(s.b, m, 1), "%s", name);
}

Test(data, surveying_problems_agree_with_lapack)
{
    check_against_lapack("illc1033", true, 320);
    check_against_lapack("well1033", true, 320);
    check_against_lapack("illc1850", true, 712);
    check_against_lapack("well1850", true, 712);
}

Test(data, matrices_of_every_shape_and_rank_agree_with_lapack)
{
    static const struct {
        const char *name;
        int64_t rank;
    } files[] = {{"ash958", 292},     {"bcsstk01", 48},    {"lp_afiro", 27},
                 {"ash219", 85},      {"lp_share1b", 117}, {"lp_e226", 223},
                 {"Ragusa16", 18},    {"GD98_a", 14},      {"lp_e226_transposed", 223},
                 {"GD06_theory", 20}, {"Tina_AskCal", 9},  {"west0067", 67},
                 {"young1c", 841}};
    for (int i = 0; i < COUNT_OF(files); i++)
        check_against_lapack(files[i].name, false, files[i].rank);
}
