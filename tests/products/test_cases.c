/* Small inputs of the kinds that array libraries have got wrong, each on every route. */
#include "support/products.h"

#include <math.h>

static const ocla_scalar zero = {0, 0}, one = {1, 0};

static ocla_array filled(ocla_dtype dtype, ocla_shape shape, double value)
{
    ocla_array a = {0};
    REQUIRE_OK(ocla_full(test_context(), dtype, shape, OCLA_REAL(value), &a));
    return a;
}

static ocla_array product_of(ocla_array a, ocla_array b)
{
    ocla_array c = {0};
    REQUIRE_OK(ocla_matmul(a, b, &c));
    return c;
}

static void check_offsets(ocla_dtype dtype)
{
    const ocla_array buffer = test_iota(dtype, OCLA_SHAPE(20));
    const ocla_array a = ocla_reshape(ocla_slice(buffer, 0, 3, 9, 1), OCLA_SHAPE(2, 3));
    const ocla_array b = ocla_reshape(ocla_slice(buffer, 0, 10, 16, 1), OCLA_SHAPE(3, 2));
    REQUIRE_VALUES(product_of(a, b), OCLA_SHAPE(2, 2), 148, 160, 256, 277);
}

static void check_batches_that_share_an_output(ocla_dtype dtype)
{
    const ocla_array a = test_iota(dtype, OCLA_SHAPE(2, 2, 2));
    ocla_array c = {0};
    REQUIRE_OK(ocla_einsum("bij,bjk->ik", 2, (ocla_array[]){a, a}, &c));
    ocla_array shared = ocla_broadcast(c, OCLA_SHAPE(2, 2, 2));
    REQUIRE_ERROR(ocla_gemm_batched(one, a, a, one, &shared), OCLA_ERROR_SHAPE, "overlaps itself");
    REQUIRE_VALUES(c, OCLA_SHAPE(2, 2), 48, 58, 72, 90);
}

static void check_batch_strides(ocla_dtype dtype)
{
    const ocla_array a = test_iota(dtype, OCLA_SHAPE(2, 2, 2));
    const ocla_array b =
        ocla_broadcast(TEST_ARRAY(dtype, OCLA_SHAPE(2, 2), 1, 2, 3, 4), OCLA_SHAPE(2, 2, 2));
    REQUIRE_VALUES(product_of(a, b), OCLA_SHAPE(2, 2, 2), 3, 4, 11, 16, 19, 28, 27, 40);
    ocla_array odd = ocla_reshape(a, OCLA_SHAPE(2, 1, 2, 2));
    odd.strides[1] = 999;
    REQUIRE_VALUES(product_of(odd, filled(dtype, OCLA_SHAPE(2, 1, 2, 1), 1)),
                   OCLA_SHAPE(2, 1, 2, 1), 1, 5, 9, 13);
}

static void check_overlap(ocla_dtype dtype)
{
    ocla_array a = TEST_ARRAY(dtype, OCLA_SHAPE(2, 2, 2), 1, 2, 3, 4, 1, 2, 3, 4);
    REQUIRE_OK(ocla_matmul(a, a, &a));
    REQUIRE_VALUES(a, OCLA_SHAPE(2, 2, 2), 7, 10, 15, 22, 7, 10, 15, 22);
    const int64_t n = test_is_small() ? 20 : 150;
    ocla_array large = test_random(dtype, OCLA_SHAPE(n, n));
    const expectation e = expect_update(one, EXPECT_PAIR("ik,jk->ij", large, large), one, large);
    REQUIRE_OK(ocla_gemm(one, large, ocla_transpose(large), one, &large));
    require_expected(large, e, "a product written over its operands");
}

static void check_strided_output(ocla_dtype dtype)
{
    const ocla_array z = filled(dtype, OCLA_SHAPE(2, 4), -1);
    ocla_array middle = ocla_slice(z, 1, 1, 3, 1);
    REQUIRE_OK(ocla_dot(TEST_ARRAY(dtype, OCLA_SHAPE(2, 2), 1, 2, 3, 4),
                        TEST_ARRAY(dtype, OCLA_SHAPE(2, 2), 0, 1, 2, 1), &middle));
    REQUIRE_VALUES(z, OCLA_SHAPE(2, 4), -1, 4, 3, -1, -1, 8, 7, -1);
}

static void check_empty_sums(ocla_dtype dtype)
{
    ocla_array dirty = filled(dtype, OCLA_SHAPE(2, 3, 2), NAN),
               c = TEST_ARRAY(dtype, OCLA_SHAPE(2, 2), 1, 2, 3, 4);
    REQUIRE_OK(ocla_matmul(filled(dtype, OCLA_SHAPE(2, 3, 0), 1),
                           filled(dtype, OCLA_SHAPE(2, 0, 2), 1), &dirty));
    REQUIRE_VALUES(dirty, OCLA_SHAPE(2, 3, 2), [11] = 0);
    REQUIRE_OK(ocla_gemm(one, filled(dtype, OCLA_SHAPE(2, 0), 1),
                         filled(dtype, OCLA_SHAPE(0, 2), 1), OCLA_REAL(2), &c));
    REQUIRE_VALUES(c, OCLA_SHAPE(2, 2), 2, 4, 6, 8);
}

static void check_old_nan(ocla_dtype dtype)
{
    ocla_array y = filled(dtype, OCLA_SHAPE(2), NAN), c = filled(OCLA_C64, OCLA_SHAPE(1, 1), NAN);
    REQUIRE_OK(ocla_gemv(one, TEST_ARRAY(dtype, OCLA_SHAPE(2, 2), 1, 2, 3, 4),
                         filled(dtype, OCLA_SHAPE(2), 1), zero, &y));
    REQUIRE_VALUES(y, OCLA_SHAPE(2), 3, 7);
    REQUIRE_OK(ocla_gemm(one, TEST_ARRAY(OCLA_C64, OCLA_SHAPE(1, 1), I),
                         filled(OCLA_C64, OCLA_SHAPE(1, 1), 2), zero, &c));
    REQUIRE_VALUES(c, OCLA_SHAPE(1, 1), 2 * I);
}

static void check_flat_inner_product(ocla_dtype dtype)
{
    const ocla_array v =
        ocla_slice(ocla_slice(test_iota(dtype, OCLA_SHAPE(3, 4)), 0, 0, 2, 1), 1, 1, 3, 1);
    ocla_array sum = {0};
    REQUIRE_OK(ocla_vdot(v, v, &sum));
    REQUIRE_VALUES(sum, OCLA_SHAPE_0D, 66);
}

static void check_just_above_a_tile(ocla_dtype dtype)
{
    const ocla_array ones = filled(dtype, OCLA_SHAPE(9, 9), 1);
    require_values(product_of(ones, ones), OCLA_SHAPE(9, 9),
                   test_values(filled(dtype, OCLA_SHAPE(9, 9), 9)), __LINE__);
}

static void check_cases(test_route route)
{
    test_use_route(route);
    for (ocla_dtype dtype = OCLA_F32; dtype <= OCLA_F64; dtype++) {
        check_offsets(dtype);
        check_batches_that_share_an_output(dtype);
        check_batch_strides(dtype);
        check_overlap(dtype);
        check_strided_output(dtype);
        check_empty_sums(dtype);
        check_old_nan(dtype);
        check_flat_inner_product(dtype);
        check_just_above_a_tile(dtype);
    }
    cr_assert_eq(test_counters().clblast_calls > 0, route != ON_OWN);
}

Test(cases, on_our_kernels)
{
    check_cases(ON_OWN);
}

Test(cases, on_clblast)
{
    check_cases(ON_CLBLAST);
}

Test(cases, on_clblasts_large_path)
{
    check_cases(ON_CLBLAST_LARGE);
}

/* Only the pages that the views touch need ever exist, so this is quick on a CPU device. */
static void check_far_positions(ocla_dtype dtype)
{
    const int64_t far = (INT64_C(1) << 31) + 3;
    ocla_array buffer = {0};
    if (ocla_empty(test_context(), dtype, OCLA_SHAPE(far + 4096), &buffer) == OCLA_ERROR_MEMORY)
        cr_skip_test("the device has no buffer for 2^31 elements of %s", ocla_dtype_name(dtype));
    ocla_array a = ocla_as_strided(buffer, OCLA_SHAPE(2, 2), (const int64_t[]){far, 1}, 0);
    ocla_array b = ocla_as_strided(buffer, OCLA_SHAPE(2, 2), (const int64_t[]){2, 1}, far + 100);
    ocla_array c = ocla_as_strided(buffer, OCLA_SHAPE(2, 2), (const int64_t[]){far, 1}, 200),
               got = {0};
    REQUIRE_OK(ocla_copy(TEST_ARRAY(dtype, OCLA_SHAPE(2, 2), 1, 2, 3, 4), &a));
    REQUIRE_OK(ocla_copy(TEST_ARRAY(dtype, OCLA_SHAPE(2, 2), 0, 1, 2, 1), &b));
    REQUIRE_OK(ocla_dot(a, b, &c));
    REQUIRE_OK(ocla_scal(OCLA_REAL(2), ocla_select(c, 0, 1)));
    REQUIRE_VALUES(ocla_select(c, 0, 0), OCLA_SHAPE(2), 4, 3);
    REQUIRE_VALUES(ocla_select(c, 0, 1), OCLA_SHAPE(2), 16, 14);
    REQUIRE_OK(ocla_dot(b, a, &got));
    REQUIRE_VALUES(got, OCLA_SHAPE(2, 2), 3, 4, 5, 8);
    cr_assert_eq(test_counters().clblast_calls, 0);
}

Test(cases, f16_beyond_2_to_the_31_elements)
{
    check_far_positions(OCLA_F16);
}

Test(cases, f32_beyond_2_to_the_31_elements_stays_off_clblast)
{
    test_use_route(ON_CLBLAST);
    check_far_positions(OCLA_F32);
}

/* The expected dtypes are numpy.result_type's. */
Test(cases, einsum_promotes_alike_in_any_order)
{
    static const ocla_dtype cases[][4] = {{OCLA_I8, OCLA_U8, OCLA_F16, OCLA_F16},
                                          {OCLA_I16, OCLA_U16, OCLA_F32, OCLA_F32},
                                          {OCLA_I8, OCLA_U16, OCLA_C64, OCLA_C64},
                                          {OCLA_I8, OCLA_U8, OCLA_U16, OCLA_I32}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        for (int turn = 0; turn < 3; turn++) {
            ocla_array operands[3], product = {0};
            for (int j = 0; j < 3; j++)
                operands[j] = test_iota(cases[i][(j + turn) % 3], OCLA_SHAPE(0));
            REQUIRE_OK(ocla_einsum("i,i,i->i", 3, operands, &product));
            cr_assert_eq(product.dtype, cases[i][3], "case %zu, turn %d", i, turn);
        }
    }
}

/* The output has an axis, r, along which neither operand varies. */
Test(cases, a_complex_operand_may_repeat_along_any_axis)
{
    test_use_route(ON_OWN);
    const ocla_array a =
        ocla_broadcast(test_random(OCLA_C64, OCLA_SHAPE(3, 1, 33)), OCLA_SHAPE(3, 5, 33));
    const ocla_array b = test_random(OCLA_C64, OCLA_SHAPE(33, 131));
    static const char *const orders[] = {"irk,kj->jir", "irk,kj->jri", "irk,kj->irj",
                                         "irk,kj->rij", "irk,kj->ijr", "irk,kj->rji"};
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++) {
        ocla_array c = {0};
        REQUIRE_OK(ocla_einsum(orders[i], 2, (ocla_array[]){a, b}, &c));
        require_expected(c, EXPECT_PAIR(orders[i], a, b), orders[i]);
    }
}
