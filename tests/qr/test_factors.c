/* The scaled residuals of LAPACK's own tests, with its threshold. */
#include "reference.h"

#include "base/arithmetic.h"
#include "base/dtype.h"

#include <math.h>

enum { THRESHOLD = 30 };

static const ocla_lstsq_options no_tolerance = {.has_tolerance = true};

/* Large factors are checked on a few random vectors instead of the identity. */
static void require_factors(ocla_dtype dtype, host_matrix a, host_matrix q, host_matrix r)
{
    const int64_t m = a.rows, n = a.columns, p = min64(m, n);
    const bool large = m * n * p > 300000;
    const host_matrix x = large ? host_random(dtype, n, 2) : host_identity(n);
    const host_matrix y = large ? host_random(dtype, p, 2) : host_identity(p);
    const host_matrix ax = host_product(a, x);
    const double unit = (double)min64(m, 100) * dtype_epsilon(dtype);
    const double product = host_norm(host_difference(ax, host_product(q, host_product(r, x))));
    const double gram =
        host_norm(host_difference(y, host_product(host_adjoint(q), host_product(q, y))));
    cr_assert(product <= THRESHOLD * unit * host_norm(ax), "A - QR, %s %d x %d: %g",
              ocla_dtype_name(dtype), (int)m, (int)n, product / unit / host_norm(ax));
    cr_assert(gram <= THRESHOLD * unit * host_norm(y), "Q'Q - I, %s %d x %d: %g",
              ocla_dtype_name(dtype), (int)m, (int)n, gram / unit / host_norm(y));
    bool triangular = true;
    for (int64_t i = 0; i < p; i++)
        for (int64_t j = 0; j <= i; j++)
            triangular &= j < i ? AT(r, i, j) == 0 : cimagl(AT(r, i, j)) == 0;
    cr_assert(triangular);
}

/* b = A x is consistent, so a backward stable solution leaves a small residual. */
static void require_solution(const ocla_qr *qr, ocla_dtype dtype, host_matrix a)
{
    const ocla_array b = host_upload(dtype, host_product(a, host_random(dtype, a.columns, 2)));
    ocla_array x = {0};
    REQUIRE_OK(ocla_qr_solve(qr, b, NULL, &x, NULL));
    const host_matrix found = host_download(x, 0);
    const double residual = host_norm(host_difference(host_download(b, 0), host_product(a, found)));
    cr_assert(residual <= THRESHOLD * dtype_epsilon(dtype) * host_norm(a) * host_norm(found),
              "b - Ax, %s %d x %d", ocla_dtype_name(dtype), (int)a.rows, (int)a.columns);
}

static void check(ocla_dtype dtype, host_matrix values, const ocla_lstsq_options *options)
{
    ocla_array a = host_upload(dtype, values), q = {0}, r = {0};
    ocla_qr *qr = NULL;
    REQUIRE_OK(ocla_qr_factor(a, options, &qr, NULL));
    REQUIRE_OK(ocla_qr_q(qr, &q));
    REQUIRE_OK(ocla_qr_r(qr, &r));
    const host_matrix rounded = host_download(a, 0);
    require_factors(dtype, rounded, host_download(q, 0), host_download(r, 0));
    require_solution(qr, dtype, rounded);
    ocla_qr_free(qr);
}

static void check_shapes(ocla_dtype dtype, const int64_t (*shapes)[2], int count)
{
    for (int i = 0; i < count; i++)
        check(dtype, host_random(dtype, shapes[i][0], shapes[i][1]), NULL);
}

Test(factors, every_dtype_round_the_panel_width)
{
    static const int64_t shapes[][2] = {{1, 1},   {19, 17}, {9, 1},   {32, 32},
                                        {33, 33}, {40, 31}, {90, 65}, {1100, 35}};
    for (int d = 0; d < COUNT_OF(solver_dtypes); d++)
        check_shapes(solver_dtypes[d], shapes, test_is_small() ? 2 : COUNT_OF(shapes));
}

Test(factors, wide_matrices)
{
    static const int64_t shapes[][2] = {{1, 7}, {5, 6}, {33, 70}, {20, 1200}};
    check_shapes(OCLA_F64, shapes, test_is_small() ? 2 : COUNT_OF(shapes));
}

/* Leaves hold a power of two of rows on a GPU, and up to 1024 on a CPU. */
Test(factors, heights_round_every_level_of_the_tree)
{
    for (int64_t rows = 128; rows <= (test_is_small() ? 512 : 1024); rows *= 2)
        for (int64_t extra = test_is_small(); extra < 2; extra++)
            check(OCLA_F32, host_random(OCLA_F32, rows + extra, test_is_small() ? 3 : 34), NULL);
    if (!test_is_small())
        check(OCLA_F32, host_random(OCLA_F32, 33000, 32), NULL);
}

Test(factors, blocks_of_several_panels)
{
    if (test_is_small())
        cr_skip_test("too large for a simulator");
    check(OCLA_F64, host_random(OCLA_F64, 2100, 1030), NULL);
    check(OCLA_C64, host_random(OCLA_C64, 16000, 135), NULL);
}

Test(factors, conditions_up_to_the_inverse_of_epsilon)
{
    const int64_t m = test_is_small() ? 20 : 1050, n = test_is_small() ? 9 : 40;
    for (int d = 0; d < 2; d++) {
        const ocla_dtype dtype = solver_dtypes[d];
        for (int quarters = 1; quarters <= 4; quarters++) {
            const double condition = pow(dtype_epsilon(dtype), -quarters / 4.0);
            check(dtype, host_conditioned(dtype, m, n, n, condition), &no_tolerance);
            check(dtype, host_conditioned(dtype, n, n, n, condition), &no_tolerance);
            check(dtype, host_conditioned(dtype, n, 2 * n, n, condition), &no_tolerance);
        }
    }
}

/* Each step on equal columns leaves eps times what the one before did, until that underflows. */
Test(factors, q_stays_orthonormal_when_nothing_is_left_of_the_columns)
{
    const host_matrix a = host_zeros(test_is_small() ? 24 : 1100, test_is_small() ? 12 : 40);
    check(OCLA_F32, a, NULL);
    for (int64_t i = 0; i < a.rows * a.columns; i++)
        a.values[i] = 0.7L;
    check(OCLA_F32, a, NULL);
    check(OCLA_F64, a, NULL);
}

Test(factors, columns_at_both_ends_of_the_range)
{
    const host_matrix a = host_random(OCLA_F32, 20, 6), scaled = host_zeros(20, 6);
    for (int64_t i = 0; i < 20 * 6; i++)
        scaled.values[i] = a.values[i] * ldexpl(1, i % 2 ? 120 : -110);
    ocla_qr *qr = NULL;
    ocla_array q = {0}, r = {0};
    ocla_lstsq_report report;
    REQUIRE_OK(ocla_qr_factor(host_upload(OCLA_F32, scaled), NULL, &qr, &report));
    cr_assert_eq(report.rank, 6);
    REQUIRE_OK(ocla_qr_q(qr, &q));
    REQUIRE_OK(ocla_qr_r(qr, &r));
    const host_matrix unscaled = host_download(r, 0);
    for (int64_t i = 0; i < 6 * 6; i++)
        unscaled.values[i] /= ldexpl(1, i % 2 ? 120 : -110);
    require_factors(OCLA_F32, a, host_download(q, 0), unscaled);
    ocla_qr_free(qr);
}

Test(factors, batches_and_outputs_in_any_layout)
{
    const int64_t m = test_is_small() ? 7 : 50, n = test_is_small() ? 4 : 36;
    const ocla_array a = test_scatter(test_random(OCLA_C64, OCLA_SHAPE(2, 3, m, n)));
    ocla_array q = test_scatter(test_random(OCLA_C64, OCLA_SHAPE(2, 3, m, n)));
    ocla_array r = test_scatter(test_random(OCLA_C64, OCLA_SHAPE(2, 3, n, n)));
    ocla_qr *qr = NULL;
    REQUIRE_OK(ocla_qr_factor(a, NULL, &qr, NULL));
    REQUIRE_OK(ocla_qr_q(qr, &q));
    REQUIRE_OK(ocla_qr_r(qr, &r));
    for (int s = 0; s < 6; s++)
        require_factors(OCLA_C64, host_download(a, s), host_download(q, s), host_download(r, s));
    require_guards(q);
    require_guards(r);
    ocla_qr_free(qr);
}
