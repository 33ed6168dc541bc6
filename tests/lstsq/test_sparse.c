#include "lstsq/reference.h"

#include <math.h>

#define INDICES(...) TEST_ARRAY(OCLA_I32, OCLA_SHAPE(OCLA_COUNT(__VA_ARGS__)), __VA_ARGS__)

static ocla_array four_ones(void)
{
    return TEST_ARRAY(OCLA_F64, OCLA_SHAPE(4), 1, 1, 1, 1);
}

Test(sparse, any_mix_of_formats_is_solved_by_least_squares)
{
    const ocla_array b_values = TEST_ARRAY(OCLA_F64, OCLA_SHAPE(3), 1, 2, 6);
    const ocla_matrix a[] = {ocla_csr(3, 2, INDICES(0, 1, 2, 4), INDICES(0, 1, 0, 1), four_ones()),
                             ocla_coo(3, 2, INDICES(2, 1, 2, 0), INDICES(1, 1, 0, 0), four_ones()),
                             ocla_dense(TEST_ARRAY(OCLA_F64, OCLA_SHAPE(3, 2), 1, 0, 0, 1, 1, 1))};
    const ocla_matrix b[] = {ocla_csr(3, 1, INDICES(0, 1, 2, 3), INDICES(0, 0, 0), b_values),
                             ocla_coo(3, 1, INDICES(0, 1, 2), INDICES(0, 0, 0), b_values),
                             ocla_dense(ocla_expand_dims(b_values, 1))};
    for (int i = 0; i < 9; i++) {
        ocla_array x = {0};
        ocla_lstsq_report report;
        REQUIRE_OK(ocla_lstsq_sparse(a[i / 3], b[i % 3], NULL, &x, &report));
        REQUIRE_VALUES(x, OCLA_SHAPE(2, 1), 2, 3);
        cr_assert_lt(fabs(report.residual_norm - sqrt(3)), 1e-15);
    }
}

/* Random entries with small whole values, so that sums are exact. Half fall in `hot` cells. */
static ocla_matrix random_coo(int64_t m, int64_t n, int64_t count, int64_t hot, wide *dense)
{
    wide *rows = test_allocate(count, sizeof *rows), *columns = test_allocate(count, sizeof *rows);
    wide *values = test_allocate(count, sizeof *values);
    for (int64_t i = 0; i < count; i++) {
        const int64_t cell = random_between(0, (i % 2 ? hot : m * n) - 1), row = cell / n;
        rows[i] = row;
        columns[i] = cell % n;
        dense[cell] += values[i] = random_between(-9, 9);
    }
    const ocla_shape list = OCLA_SHAPE(count);
    return ocla_coo(m, n, test_scatter(test_array(OCLA_I64, list, rows)),
                    test_array(OCLA_I32, list, columns),
                    test_scatter(test_array(OCLA_F64, list, values)));
}

Test(sparse, duplicates_add_and_order_does_not_matter)
{
    static const int64_t counts[] = {0, 1, 2, 77, 1025, 140001};
    for (int i = 0; i < (test_is_small() ? 5 : 6); i++) {
        wide *expected = test_allocate(50 * 37, sizeof *expected);
        ocla_array dense = {0};
        REQUIRE_OK(ocla_to_dense(random_coo(50, 37, counts[i], 1, expected), &dense));
        require_values(dense, OCLA_SHAPE(50, 37), expected, __LINE__);
    }
    ocla_array dense = {0};
    REQUIRE_OK(ocla_to_dense(
        ocla_csr(4, 2, INDICES(0, 0, 3, 3, 4), INDICES(1, 0, 1, 0), four_ones()), &dense));
    REQUIRE_VALUES(dense, OCLA_SHAPE(4, 2), 0, 0, 1, 2, 0, 0, 1, 0);
}

Test(sparse, a_tall_matrix_need_not_fit_when_dense)
{
    if (test_is_small())
        cr_skip_test("too large for a simulator");
    const int64_t m = 30000, n = 12, bytes = m * n * 8;
    test_reopen((ocla_options){.budget = (uint64_t)bytes * 3 / 4});
    wide *dense = test_allocate(m * n, sizeof *dense);
    const ocla_matrix a = random_coo(m, n, m / 10, m * n, dense);
    const ocla_array b = test_random(OCLA_F64, OCLA_SHAPE(m));
    const host_system s = {OCLA_F64, m, n, 1, dense, test_values(b)};
    const wide *expected = precise_solution(&s);
    const double residual = norm_of(residuals_of(&s, expected), m, 1);
    ocla_array x = {0};
    for (int skip = 0; skip < 2; skip++) {
        const ocla_lstsq_options options = {.skip_refinement = skip};
        ocla_lstsq_report report;
        REQUIRE_OK(ocla_lstsq_sparse(a, ocla_dense(b), &options, &x, &report));
        cr_assert_leq(relative_error(test_values(x), expected, n),
                      (skip ? 30 : 1) * epsilon_of(OCLA_F64));
        cr_assert(report.refined == !skip && fabs(report.residual_norm / residual - 1) < 1e-14);
    }
    REQUIRE_OK(ocla_fill(ocla_select(b, 0, 1999), OCLA_REAL(INFINITY)));
    REQUIRE_ERROR(ocla_lstsq_sparse(a, ocla_dense(b), NULL, &x, NULL), OCLA_ERROR_NOT_FINITE,
                  "b holds Inf at index (1999,)");
}

Test(sparse, a_bad_index_is_refused_with_its_position)
{
    const ocla_array ones = four_ones(), fine = INDICES(0, 1, 0, 1);
    const struct {
        ocla_matrix a;
        ocla_status status;
        const char *message;
    } cases[] = {
        {ocla_coo(3, 2, INDICES(0, 1, 3, 0), fine, ones), OCLA_ERROR_ARGUMENT,
         "row index at position 2 of a is 3, but there are 3 rows"},
        {ocla_coo(3, 2, fine, INDICES(0, -1, 0, 1), ones), OCLA_ERROR_ARGUMENT,
         "column index at position 1 of a is -1"},
        {ocla_csr(3, 2, INDICES(1, 2, 3, 4), fine, ones), OCLA_ERROR_ARGUMENT,
         "pointer at position 0 of a is 1"},
        {ocla_csr(3, 2, INDICES(0, 3, 2, 4), fine, ones), OCLA_ERROR_ARGUMENT,
         "pointer at position 2 of a is 2"},
        {ocla_csr(3, 2, INDICES(0, 1, 2, 3), fine, ones), OCLA_ERROR_ARGUMENT,
         "pointer at position 3 of a is 3"},
        {ocla_csr(3, 2, INDICES(0, 1, 4), fine, ones), OCLA_ERROR_SHAPE, "should have (4,)"},
        {ocla_coo(3, 2, ones, fine, ones), OCLA_ERROR_DTYPE, "must be integers"},
        {ocla_coo(3, -2, fine, fine, ones), OCLA_ERROR_SHAPE, "(3, -2)"}};
    const ocla_matrix b = ocla_dense(test_iota(OCLA_F64, OCLA_SHAPE(3)));
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        ocla_array x = {0};
        REQUIRE_ERROR(ocla_lstsq_sparse(cases[i].a, b, NULL, &x, NULL), cases[i].status,
                      cases[i].message);
        cr_assert_null(x.context);
    }
}
