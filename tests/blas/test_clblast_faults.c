/* What CLBlast gets wrong or refuses, asked for on its own route. */
#include "support/products.h"

#include <criterion/redirect.h>
#include <math.h>

#define XGEMM_PARAMETERS \
    "GEMMK KREG KWG KWI MDIMA MDIMC MWG NDIMB NDIMC NWG SA SB STRM STRN VWM VWN"

static const ocla_scalar zero = {0, 0}, one = {1, 0};

static ocla_array filled(ocla_dtype dtype, ocla_shape shape, double value)
{
    ocla_array a = {0};
    REQUIRE_OK(ocla_full(test_context(), dtype, shape, OCLA_REAL(value), &a));
    return a;
}

/* Returns whether CLBlast computed it. */
static bool check_batch(ocla_array a, ocla_array b, ocla_array c)
{
    const expectation e = expect_update(one, EXPECT_PAIR("bik,bkj->bij", a, b), one, c);
    const uint64_t calls = test_counters().clblast_calls;
    REQUIRE_OK(ocla_gemm_batched(one, a, b, one, &c));
    require_expected(c, e, "a batch");
    return test_counters().clblast_calls > calls;
}

/* Whole tiles with tight rows are not repacked, and the batched routine then drops their offsets.
 */
Test(clblast, large_batches_keep_offsets_and_strides)
{
    test_use_route(ON_CLBLAST_LARGE);
    const int64_t n = test_is_small() ? 64 : 128;
    const ocla_array x = test_random(OCLA_F32, OCLA_SHAPE(4, n, n)),
                     y = test_random(OCLA_F32, OCLA_SHAPE(4, n, n));
    const ocla_array out = ocla_slice(test_random(OCLA_F32, OCLA_SHAPE(3, n, n)), 0, 1, 3, 1);
    const ocla_array later = ocla_slice(x, 0, 2, 4, 1), gaps = ocla_slice(x, 0, 0, 4, 2);
    const ocla_array repeated = ocla_broadcast(ocla_select(y, 0, 0), OCLA_SHAPE(2, n, n));
    cr_assert(check_batch(ocla_swap_axes(later, 1, 2), gaps, out));
    cr_assert(check_batch(ocla_swap_axes(gaps, 1, 2), later, ocla_swap_axes(out, 1, 2)));
    check_batch(ocla_swap_axes(repeated, 1, 2), gaps, out);
    check_batch(later, repeated, out);
}

static void use_rotated_tuning(size_t mwg, size_t nwg)
{
    test_use_route(ON_CLBLAST_LARGE);
    test_tune_clblast("Xgemm", XGEMM_PARAMETERS,
                      (const size_t[]){1, 4, 1, 1, 4, 4, mwg, 4, 4, nwg, 0, 0, 0, 0, 2, 2});
}

static bool check_ragged_batch(void)
{
    return check_batch(test_random(OCLA_F32, OCLA_SHAPE(2, 37, 21)),
                       test_random(OCLA_F32, OCLA_SHAPE(2, 21, 45)),
                       test_random(OCLA_F32, OCLA_SHAPE(2, 37, 45)));
}

Test(clblast, a_rotated_tuning_with_square_tiles_is_used_one_matrix_at_a_time)
{
    use_rotated_tuning(16, 16);
    cr_assert(check_ragged_batch());
    cr_assert_str_eq(test_counters().route, "CLBlast gemm");
}

Test(clblast, a_rotated_tuning_with_oblong_tiles_does_no_harm)
{
    use_rotated_tuning(32, 16);
    check_ragged_batch();
    use_rotated_tuning(16, 64);
    check_ragged_batch();
}

Test(clblast, a_tuning_beyond_the_local_memory_is_never_tried)
{
    test_use_route(ON_CLBLAST_LARGE);
    test_tune_clblast("Xgemm", XGEMM_PARAMETERS,
                      (const size_t[]){0, 1, 512, 2, 8, 8, 512, 8, 8, 512, 1, 1, 0, 0, 4, 4});
    cr_assert_not(check_ragged_batch());
}

Test(clblast, a_refusal_falls_to_our_kernels_and_is_not_asked_for_again, .init = cr_redirect_stderr)
{
    test_use_route(ON_CLBLAST);
    test_tune_clblast("Xaxpy", "VW WGS WPT", (const size_t[]){1, 1 << 14, 1});
    const ocla_array x = test_iota(OCLA_F32, OCLA_SHAPE(3));
    REQUIRE_OK(ocla_scal(OCLA_REAL(2), x));
    cr_assert_str_eq(test_counters().route_reason, "CLBlast refused");
    REQUIRE_VALUES(x, OCLA_SHAPE(3), 0, 2, 4);
    cr_assert_not(test_clblast_takes(OCLA_F32));
}

static void check_zero_factors(test_route route)
{
    test_use_route(route);
    const ocla_array ones = filled(OCLA_F32, OCLA_SHAPE(2, 2), 1),
                     bad = filled(OCLA_F32, OCLA_SHAPE(2, 2), NAN);
    ocla_array c = filled(OCLA_F32, OCLA_SHAPE(2, 2), NAN), y = ocla_select(c, 1, 0);
    REQUIRE_OK(ocla_gemv(one, ones, ocla_select(ones, 0, 0), zero, &y));
    REQUIRE_VALUES(c, OCLA_SHAPE(2, 2), 2, NAN, 2, NAN);
    REQUIRE_OK(ocla_gemm(one, ones, ones, zero, &c));
    REQUIRE_OK(ocla_gemm(zero, bad, bad, OCLA_REAL(2), &c));
    REQUIRE_OK(ocla_gemv(zero, bad, ocla_select(bad, 0, 0), OCLA_REAL(-1), &y));
    REQUIRE_OK(ocla_ger(zero, ocla_select(bad, 0, 0), ocla_select(bad, 0, 0), &c));
    REQUIRE_OK(ocla_axpy(zero, bad, &c));
    REQUIRE_OK(ocla_symm(OCLA_LEFT, OCLA_UPPER, zero, bad, bad, one, &c));
    REQUIRE_OK(ocla_syrk(OCLA_UPPER, zero, bad, one, &c));
    REQUIRE_VALUES(c, OCLA_SHAPE(2, 2), -4, 4, -4, 4);
    REQUIRE_OK(ocla_trmm(OCLA_LEFT, OCLA_UPPER, OCLA_NON_UNIT, zero, bad, bad, &c));
    REQUIRE_VALUES(c, OCLA_SHAPE(2, 2), 0, 0, 0, 0);
    REQUIRE_OK(ocla_trsm(OCLA_LEFT, OCLA_UPPER, OCLA_NON_UNIT, zero, bad, bad, &c));
    REQUIRE_VALUES(c, OCLA_SHAPE(2, 2), 0, 0, 0, 0);
    REQUIRE_OK(ocla_scal(zero, bad));
    REQUIRE_VALUES(bad, OCLA_SHAPE(2, 2), 0, 0, 0, 0);
}

Test(clblast, a_zero_factor_hides_nan)
{
    for (test_route route = ON_OWN; route <= ON_CLBLAST_LARGE; route++)
        check_zero_factors(route);
}

Test(clblast, nrm2_neither_overflows_nor_underflows)
{
    test_use_route(ON_CLBLAST);
    ocla_array norm = {0};
    REQUIRE_OK(ocla_nrm2(filled(OCLA_F32, OCLA_SHAPE(4), 0x1p100), &norm));
    REQUIRE_VALUES(norm, OCLA_SHAPE_0D, 0x1p101);
    REQUIRE_OK(ocla_nrm2(filled(OCLA_F32, OCLA_SHAPE(4), 0x1p-100), &norm));
    REQUIRE_VALUES(norm, OCLA_SHAPE_0D, 0x1p-99);
}

Test(clblast, iamax_counts_elements_and_takes_the_first)
{
    test_use_route(ON_CLBLAST);
    ocla_array at = {0};
    const ocla_array x = TEST_ARRAY(OCLA_F32, OCLA_SHAPE(8), 9, 0, 9, -5, 9, 5, NAN, 0);
    REQUIRE_OK(ocla_iamax(ocla_slice(x, 0, 1, 8, 2), &at));
    REQUIRE_VALUES(at, OCLA_SHAPE_0D, 1);
    REQUIRE_OK(ocla_iamax(x, &at));
    REQUIRE_VALUES(at, OCLA_SHAPE_0D, 6);
    REQUIRE_OK(ocla_iamax(TEST_ARRAY(OCLA_C64, OCLA_SHAPE(3), 6, 3 - 4 * I, 1), &at));
    REQUIRE_VALUES(at, OCLA_SHAPE_0D, 1);
}

Test(clblast, f16_is_summed_in_f32)
{
    test_use_route(ON_CLBLAST);
    const ocla_array a = filled(OCLA_F16, OCLA_SHAPE(2, 4096), 1);
    ocla_array c = {0}, sum = {0};
    REQUIRE_OK(ocla_gemm(one, a, ocla_transpose(a), zero, &c));
    REQUIRE_VALUES(c, OCLA_SHAPE(2, 2), 4096, 4096, 4096, 4096);
    REQUIRE_OK(ocla_dotu(a, a, &sum));
    REQUIRE_VALUES(sum, OCLA_SHAPE_0D, 8192);
    cr_assert_eq(test_counters().clblast_calls, 0);
}

Test(clblast, a_long_f32_sum_does_not_stall)
{
    if (test_is_small())
        cr_skip_test("2^25 terms are too many for a simulator");
    test_use_route(ON_CLBLAST);
    const ocla_array x = filled(OCLA_F32, OCLA_SHAPE(1 << 25), 1);
    ocla_array y = {0};
    REQUIRE_OK(ocla_gemv(one, ocla_expand_dims(x, 0), x, zero, &y));
    REQUIRE_VALUES(y, OCLA_SHAPE(1), 1 << 25);
}

Test(clblast, zero_sizes_are_no_error)
{
    test_use_route(ON_CLBLAST);
    const ocla_array tall = filled(OCLA_F32, OCLA_SHAPE(2, 0), 1), flat = ocla_transpose(tall),
                     none = ocla_select(tall, 0, 0);
    ocla_array c = filled(OCLA_F32, OCLA_SHAPE(2, 2), 3), y = ocla_select(c, 0, 0), empty = {0},
               sum = {0}, out = none;
    REQUIRE_OK(ocla_gemv(one, tall, none, OCLA_REAL(2), &y));
    REQUIRE_OK(ocla_syrk(OCLA_LOWER, one, tall, OCLA_REAL(-1), &c));
    REQUIRE_VALUES(c, OCLA_SHAPE(2, 2), -6, 6, -3, -3);
    REQUIRE_OK(ocla_gemm(one, flat, tall, zero, &empty));
    REQUIRE_OK(ocla_ger(one, none, none, &empty));
    REQUIRE_OK(ocla_herk(OCLA_UPPER, one, flat, one, &empty));
    REQUIRE_OK(ocla_symm(OCLA_LEFT, OCLA_UPPER, one, empty, empty, one, &empty));
    REQUIRE_OK(ocla_trmm(OCLA_LEFT, OCLA_UPPER, OCLA_UNIT, one, empty, empty, &empty));
    REQUIRE_OK(ocla_trsv(OCLA_UPPER, OCLA_UNIT, empty, none, &out));
    REQUIRE_OK(ocla_axpy(one, none, &out));
    REQUIRE_OK(ocla_scal(one, none));
    REQUIRE_OK(ocla_swap(none, none));
    REQUIRE_OK(ocla_dotu(none, none, &sum));
    REQUIRE_VALUES(sum, OCLA_SHAPE_0D, 0);
    REQUIRE_OK(ocla_asum(none, &sum));
    REQUIRE_VALUES(sum, OCLA_SHAPE_0D, 0);
    REQUIRE_ERROR(ocla_iamax(none, &sum), OCLA_ERROR_SHAPE, "shape (0,) is empty");
}

Test(clblast, emulated_and_demoted_f64_stay_off_it)
{
    for (ocla_fp64_policy policy = OCLA_FP64_EMULATE; policy <= OCLA_FP64_DEMOTE; policy++) {
        test_reopen((ocla_options){.route = OCLA_ROUTE_CLBLAST, .fp64 = policy});
        const ocla_array a = test_iota(OCLA_F64, OCLA_SHAPE(2, 2));
        ocla_array c = {0};
        REQUIRE_OK(ocla_gemm(one, a, a, zero, &c));
        REQUIRE_VALUES(c, OCLA_SHAPE(2, 2), 2, 3, 6, 11);
        cr_assert_eq(test_counters().clblast_calls, 0);
    }
}

static void check_queued_products(test_route route)
{
    test_use_route(route);
    const int rounds = test_is_small() ? 3 : 200, k = test_is_small() ? 100 : 50000;
    const ocla_array a = filled(OCLA_F32, OCLA_SHAPE(k, 64), 1),
                     b = filled(OCLA_F32, OCLA_SHAPE(k, 8), 1);
    ocla_array c = {0};
    REQUIRE_OK(ocla_dot(ocla_transpose(a), b, &c));
    const ocla_counters warm = test_counters();
    for (int i = 1; i < rounds; i++)
        REQUIRE_OK(ocla_dot(ocla_transpose(a), b, &c));
    cr_assert_eq(test_counters().buffers_created, warm.buffers_created);
    /* On the large path a, b and c have company: the scratch, which is ours. */
    cr_assert(route == ON_OWN || (warm.clblast_calls == 1 && warm.buffers_created == 4));
    const wide *values = test_values(c);
    for (int i = 0; i < 64 * 8; i++)
        cr_assert(values[i] == k);
}

Test(clblast, queued_products_share_one_scratch)
{
    check_queued_products(ON_OWN);
    check_queued_products(ON_CLBLAST_LARGE);
}
