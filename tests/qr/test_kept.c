/* Using a factorisation again, and its life. */
#include "reference.h"

#include "base/dtype.h"

#include <math.h>

static ocla_qr *factored(ocla_array a)
{
    ocla_qr *qr = NULL;
    REQUIRE_OK(ocla_qr_factor(a, NULL, &qr, NULL));
    return qr;
}

static void require_near(ocla_array a, const wide *expected, double tolerance)
{
    const wide *values = test_values(a);
    for (int64_t i = 0; i < ocla_size(a); i++)
        cr_assert(cabsl(values[i] - expected[i]) <= tolerance, "element %d is %Lg, not %Lg", (int)i,
                  creall(values[i]), creall(expected[i]));
}

#define REQUIRE_NEAR(a, tolerance, ...) require_near(a, (const wide[]){__VA_ARGS__}, tolerance)

static ocla_array three_by_two(ocla_dtype dtype)
{
    return TEST_ARRAY(dtype, OCLA_SHAPE(3, 2), 1, 0, 0, 1, 1, 1);
}

Test(kept, the_adjoint_of_q_takes_a_to_r_and_q_takes_it_back)
{
    const int64_t m = test_is_small() ? 9 : 80, n = test_is_small() ? 4 : 45;
    const ocla_array a = test_random(OCLA_C64, OCLA_SHAPE(m, n));
    ocla_qr *qr = factored(a);
    ocla_array c = {0}, r = {0};
    REQUIRE_OK(ocla_qr_r(qr, &r));
    REQUIRE_OK(ocla_qr_apply(qr, OCLA_Q_ADJOINT, a, &c));
    require_near(ocla_slice(c, 0, 0, n, 1), test_values(r), 2e-5);
    require_near(ocla_slice(c, 0, n, m, 1), host_zeros(m, n).values, 2e-5);
    REQUIRE_OK(ocla_qr_apply(qr, OCLA_Q, c, &c));
    require_near(c, test_values(a), 2e-5);
    ocla_qr_free(qr);
}

Test(kept, q_broadcasts_over_vectors_and_batches)
{
    const ocla_array a = test_random(OCLA_F64, OCLA_SHAPE(2, 5, 5));
    const ocla_array v = test_random(OCLA_F64, OCLA_SHAPE(5)),
                     c = test_random(OCLA_F64, OCLA_SHAPE(3, 1, 5, 2));
    ocla_qr *qr = factored(a);
    ocla_array q = {0}, qv = {0}, qc = {0};
    REQUIRE_OK(ocla_qr_q(qr, &q));
    REQUIRE_OK(ocla_qr_apply(qr, OCLA_Q, v, &qv));
    REQUIRE_OK(ocla_qr_apply(qr, OCLA_Q, c, &qc));
    cr_assert(qv.rank == 2 && ocla_size(qc) == 3 * 2 * 5 * 2);
    for (int s = 0; s < 6; s++) {
        const host_matrix one = host_download(q, s % 2);
        require_near(ocla_select(qv, 0, s % 2),
                     host_product(one, (host_matrix){5, 1, test_values(v)}).values, 1e-14);
        require_near(ocla_select(ocla_select(qc, 0, s / 2), 0, s % 2),
                     host_product(one, host_download(c, s / 2)).values, 1e-14);
    }
    ocla_qr_free(qr);
}

/* Powers of 0 to 20 and their sums are exact, and a solve without refinement loses 6 digits. */
Test(kept, solves_are_refined_after_a_is_gone)
{
    const host_matrix powers = host_zeros(21, 6), sums = host_zeros(21, 1);
    for (int i = 0; i < 21; i++)
        for (int j = 0; j < 6; j++)
            sums.values[i] += AT(powers, i, j) = powl(i, j);
    ocla_array a = host_upload(OCLA_F64, powers), x = {0};
    ocla_qr *qr = factored(a);
    REQUIRE_OK(ocla_fill(a, OCLA_REAL(NAN)));
    REQUIRE_OK(ocla_free(&a));
    ocla_lstsq_report report;
    REQUIRE_OK(
        ocla_qr_solve(qr, ocla_select(host_upload(OCLA_F64, sums), 1, 0), NULL, &x, &report));
    REQUIRE_NEAR(x, 1e-15, 1, 1, 1, 1, 1, 1);
    cr_assert(x.rank == 1 && report.refined && report.rank == 6);
    ocla_qr_free(qr);
}

Test(kept, a_short_rank_is_found_once_and_serves_a_batch)
{
    const ocla_array a = TEST_ARRAY(OCLA_F64, OCLA_SHAPE(3, 2), 1, 2, 2, 4, 3, 6);
    const ocla_array b = TEST_ARRAY(OCLA_F64, OCLA_SHAPE(2, 3, 1), 1, 2, 4, 5, 10, 15);
    ocla_qr *qr = NULL;
    ocla_lstsq_report report;
    REQUIRE_ERROR(ocla_qr_factor(a, &(ocla_lstsq_options){.require_full_rank = true}, &qr, NULL),
                  OCLA_ERROR_RANK, "rank");
    cr_assert_null(qr);
    REQUIRE_OK(ocla_qr_factor(a, NULL, &qr, &report));
    cr_assert_eq(report.rank, 1);
    ocla_array x = {0};
    REQUIRE_OK(ocla_qr_solve(qr, b, NULL, &x, &report));
    REQUIRE_NEAR(x, 1e-15, 17 / 70.0L, 17 / 35.0L, 1, 2);
    cr_assert_eq(report.rank, 1);
    ocla_qr_free(qr);
}

Test(kept, the_tolerance_is_kept_unless_a_solve_sets_its_own)
{
    const ocla_array a = TEST_ARRAY(OCLA_F64, OCLA_SHAPE(2, 2), 1, 1, 1, 1 + 0x1p-20);
    const ocla_array b = TEST_ARRAY(OCLA_F64, OCLA_SHAPE(2), 2, 2);
    ocla_qr *qr = NULL;
    ocla_array x = {0};
    REQUIRE_OK(ocla_qr_factor(a, &(ocla_lstsq_options){.has_tolerance = true, .tolerance = 1e-3},
                              &qr, NULL));
    REQUIRE_OK(ocla_qr_solve(qr, b, NULL, &x, NULL));
    REQUIRE_NEAR(x, 1e-5, 1, 1);
    REQUIRE_OK(ocla_qr_solve(qr, b, &(ocla_lstsq_options){.has_tolerance = true}, &x, NULL));
    REQUIRE_NEAR(x, 1e-12, 2, 0);
    ocla_qr_free(qr);
}

Test(kept, dtypes_promote)
{
    ocla_qr *whole = factored(three_by_two(OCLA_I32)), *single = factored(three_by_two(OCLA_F32));
    ocla_array r = {0}, x = {0};
    REQUIRE_OK(ocla_qr_r(whole, &r));
    cr_assert(r.dtype == OCLA_F64 && fabsl(cabsl(test_values(r)[0]) - sqrtl(2)) < 1e-15);
    REQUIRE_OK(ocla_qr_solve(single, TEST_ARRAY(OCLA_F64, OCLA_SHAPE(3), 1, 2, 4), NULL, &x, NULL));
    REQUIRE_NEAR(x, 1e-15, 4 / 3.0L, 7 / 3.0L);
    ocla_qr_free(whole);
    ocla_qr_free(single);
}

Test(kept, empty_matrices)
{
    static const int64_t shapes[][3] = {{1, 3, 0}, {1, 0, 3}, {0, 3, 2}};
    for (int i = 0; i < 3; i++) {
        const int64_t batch = shapes[i][0], m = shapes[i][1], n = shapes[i][2];
        ocla_qr *qr = factored(test_random(OCLA_F64, OCLA_SHAPE(batch, m, n)));
        const ocla_array b = test_random(OCLA_F64, OCLA_SHAPE(batch, m, 1));
        ocla_array q = {0}, r = {0}, x = {0}, same = {0};
        REQUIRE_OK(ocla_qr_q(qr, &q));
        REQUIRE_OK(ocla_qr_r(qr, &r));
        REQUIRE_OK(ocla_qr_solve(qr, b, NULL, &x, NULL));
        REQUIRE_OK(ocla_qr_apply(qr, OCLA_Q, b, &same));
        cr_assert(ocla_size(q) == 0 && ocla_size(r) == 0 && ocla_size(x) == batch * n);
        REQUIRE_NEAR(x, 0, 0, 0, 0);
        require_near(same, test_values(b), 0);
        ocla_qr_free(qr);
    }
}

Test(kept, bad_input_is_refused)
{
    const ocla_array a = three_by_two(OCLA_F64), b = TEST_ARRAY(OCLA_F64, OCLA_SHAPE(3), 1, NAN, 3);
    ocla_qr *qr = NULL;
    ocla_array out = {0};
    REQUIRE_ERROR(ocla_qr_factor(b, NULL, &qr, NULL), OCLA_ERROR_SHAPE, "at least 2 axes");
    REQUIRE_ERROR(ocla_qr_factor(ocla_expand_dims(b, 1), NULL, &qr, NULL), OCLA_ERROR_NOT_FINITE,
                  "NaN");
    REQUIRE_ERROR(ocla_qr_factor(a, NULL, NULL, NULL), OCLA_ERROR_ARGUMENT, "NULL");
    REQUIRE_ERROR(ocla_qr_factor(a, &(ocla_lstsq_options){.residual_norms = &out}, &qr, NULL),
                  OCLA_ERROR_ARGUMENT, "right-hand side");
    REQUIRE_ERROR(ocla_qr_q(qr, &out), OCLA_ERROR_HANDLE, "ocla_qr_q: the factorisation is NULL");
    qr = factored(a);
    REQUIRE_ERROR(ocla_qr_solve(qr, b, NULL, &out, NULL), OCLA_ERROR_NOT_FINITE, "NaN");
    REQUIRE_ERROR(ocla_qr_apply(qr, OCLA_Q, ocla_transpose(a), &out), OCLA_ERROR_SHAPE, "(2, 3)");
    REQUIRE_ERROR(ocla_qr_apply(qr, (ocla_q_form)7, a, &out), OCLA_ERROR_ARGUMENT, "OCLA_Q");
    cr_assert_null(out.context);
    ocla_qr_free(qr);
}

Test(kept, it_frees_its_memory_and_may_outlive_its_context)
{
    const ocla_array a = TEST_ARRAY(OCLA_F64, OCLA_SHAPE(2, 3), 1, 2, 3, 2, 4, 6);
    ocla_memory_usage before, after;
    REQUIRE_OK(ocla_get_memory_usage(test_context(), &before));
    ocla_qr_free(factored(a));
    REQUIRE_OK(ocla_get_memory_usage(test_context(), &after));
    cr_assert_eq(before.live, after.live);

    ocla_qr *qr = factored(a);
    test_reopen((ocla_options){0});
    ocla_array r = {0};
    REQUIRE_ERROR(ocla_qr_r(qr, &r), OCLA_ERROR_HANDLE, "");
    ocla_qr_free(qr);
    ocla_qr_free(NULL);
}
