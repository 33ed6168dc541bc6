/* Small inputs with known answers, most of a kind that other libraries have got wrong. */
#include "reduce/reference.h"

#include "base/arithmetic.h"

#include <float.h>
#include <math.h>
#include <oclinalg/statistics.h>

static ocla_array norm_of(ocla_array a, double p, const ocla_axes *axes)
{
    return reduction_check((reduction){NORM, a.dtype, p}, a, axes);
}

static ocla_array result_of(reduction_kind kind, ocla_array a, const ocla_axes *axes)
{
    return reduction_check((reduction){kind, a.dtype, 0}, a, axes);
}

static void require_close(ocla_array got, ocla_dtype dtype, long double expected,
                          long double tolerance)
{
    const long double value = creall(test_values(got)[0]);
    cr_assert_eq(got.dtype, dtype);
    cr_assert(fabsl(value - expected) <= tolerance * fabsl(expected), "%.20Lg, not %.20Lg", value,
              expected);
}

#define PAIR(dtype, x, y) TEST_ARRAY(dtype, OCLA_SHAPE(2), x, y)

Test(cases, norms_neither_overflow_nor_underflow)
{
    require_close(norm_of(PAIR(OCLA_F32, 3e25, 4e25), 2, NULL), OCLA_F32, 5e25, 2 * FLT_EPSILON);
    require_close(norm_of(PAIR(OCLA_F32, 3e-25, 4e-25), 2, NULL), OCLA_F32, 5e-25, 2 * FLT_EPSILON);
    require_close(norm_of(PAIR(OCLA_F64, 3e200, 4e200), 2, NULL), OCLA_F64, 5e200, 2 * DBL_EPSILON);
    require_close(norm_of(PAIR(OCLA_F16, 300, 400), 2, NULL), OCLA_F16, 500, 0);
    static const double powers[] = {1, 2, 3, 7, 1.1, 300, 1e300};
    for (int i = 0; i < COUNT_OF(powers); i++) {
        norm_of(PAIR(OCLA_F32, FLT_MIN, FLT_MAX * 0.99L), powers[i], NULL);
        norm_of(PAIR(OCLA_F32, FLT_MIN, -FLT_MIN), powers[i], NULL);
        norm_of(PAIR(OCLA_F32, FLT_MAX / 2.1L, FLT_MAX / 2.1L), powers[i], NULL);
    }
    norm_of(PAIR(OCLA_F64, DBL_TRUE_MIN, 0x1p-1050), 2.7, NULL);
    norm_of(PAIR(OCLA_F64, DBL_MAX, 0x1p-1000), -1, NULL);
    norm_of(PAIR(OCLA_C64, 3e38 + 3e38 * I, 3e38 - 2e38 * I), -1.3, NULL);
}

Test(cases, special_powers)
{
    const ocla_array a = TEST_ARRAY(OCLA_F64, OCLA_SHAPE(2, 2), 5, -7, -2, 9);
    REQUIRE_VALUES(norm_of(a, -INFINITY, OCLA_AXES(0)), OCLA_SHAPE(2), 2, 7);
    const ocla_array b = TEST_ARRAY(OCLA_F64, OCLA_SHAPE(3), 0, -2, 5);
    REQUIRE_VALUES(norm_of(b, 0, NULL), OCLA_SHAPE_0D, 2);
    REQUIRE_VALUES(norm_of(b, -1, NULL), OCLA_SHAPE_0D, 0);
    REQUIRE_VALUES(norm_of(b, 1e-300, NULL), OCLA_SHAPE_0D, INFINITY);
}

Test(cases, empty_input_gives_the_identity_or_an_error)
{
    const ocla_array a = test_iota(OCLA_F64, OCLA_SHAPE(2, 0)),
                     b = test_iota(OCLA_F32, OCLA_SHAPE(0));
    REQUIRE_VALUES(norm_of(a, -1, OCLA_AXES(1)), OCLA_SHAPE(2), INFINITY, INFINITY);
    REQUIRE_VALUES(norm_of(a, -INFINITY, OCLA_AXES(1)), OCLA_SHAPE(2), INFINITY, INFINITY);
    REQUIRE_VALUES(norm_of(a, 2, OCLA_AXES(1)), OCLA_SHAPE(2), 0, 0);
    REQUIRE_VALUES(norm_of(b, INFINITY, NULL), OCLA_SHAPE_0D, 0);
    REQUIRE_VALUES(result_of(SUM, b, NULL), OCLA_SHAPE_0D, 0);
    REQUIRE_VALUES(result_of(PROD, b, OCLA_KEEP_AXES(0)), OCLA_SHAPE(1), 1);
    for (reduction_kind kind = MEAN; kind <= ARGMAX; kind++) {
        ocla_array out = {0};
        REQUIRE_ERROR(reduction_run((reduction){kind, a.dtype, 0}, a, NULL, &out), OCLA_ERROR_SHAPE,
                      "axis 1 of shape (2, 0) is empty");
        require_values(result_of(kind, a, OCLA_AXES(0)), OCLA_SHAPE(0), NULL, __LINE__);
    }
}

Test(cases, nan_propagates)
{
    REQUIRE_VALUES(result_of(MAX, PAIR(OCLA_F32, NAN, NAN), NULL), OCLA_SHAPE_0D, NAN);
    REQUIRE_VALUES(result_of(MAX, PAIR(OCLA_F32, 2, NAN), NULL), OCLA_SHAPE_0D, NAN);
    REQUIRE_VALUES(result_of(ARGMAX, TEST_ARRAY(OCLA_F64, OCLA_SHAPE(3), INFINITY, NAN, NAN), NULL),
                   OCLA_SHAPE_0D, 1);
    static const double powers[] = {1, 2, 7, INFINITY};
    for (int i = 0; i < COUNT_OF(powers); i++) {
        REQUIRE_VALUES(norm_of(PAIR(OCLA_F32, 0, NAN), powers[i], NULL), OCLA_SHAPE_0D, NAN);
        REQUIRE_VALUES(norm_of(PAIR(OCLA_F32, NAN, INFINITY), powers[i], NULL), OCLA_SHAPE_0D, NAN);
        REQUIRE_VALUES(norm_of(PAIR(OCLA_F32, -INFINITY, 1), powers[i], NULL), OCLA_SHAPE_0D,
                       INFINITY);
    }
    REQUIRE_VALUES(result_of(SUM, PAIR(OCLA_F32, INFINITY, -INFINITY), NULL), OCLA_SHAPE_0D, NAN);
}

Test(cases, complex_norms_are_real)
{
    const ocla_array z = PAIR(OCLA_C64, 3 + 4 * I, -12 * I);
    require_close(norm_of(z, 2, NULL), OCLA_F32, 13, FLT_EPSILON);
    require_close(norm_of(z, 1, NULL), OCLA_F32, 17, FLT_EPSILON);
    require_close(norm_of(z, INFINITY, NULL), OCLA_F32, 12, FLT_EPSILON);
}

Test(cases, only_the_view_is_read)
{
    const ocla_array back =
        ocla_slice(TEST_ARRAY(OCLA_F32, OCLA_SHAPE(5), 2, 3, 6, 50, 70), 0, 2, OCLA_NONE, -1);
    require_close(norm_of(back, 2, NULL), OCLA_F32, 7, FLT_EPSILON);
    REQUIRE_VALUES(norm_of(back, 1, NULL), OCLA_SHAPE_0D, 11);
    const ocla_array left =
        ocla_slice(TEST_ARRAY(OCLA_F32, OCLA_SHAPE(2, 3), 1, 2, 90, 3, 4, 91), 1, 0, 2, 1);
    REQUIRE_VALUES(result_of(MAX, left, NULL), OCLA_SHAPE_0D, 4);
    REQUIRE_VALUES(result_of(SUM, left, NULL), OCLA_SHAPE_0D, 10);
}

Test(cases, integers_widen_as_in_numpy)
{
    require_close(result_of(SUM, PAIR(OCLA_I8, -100, -100), NULL), OCLA_I64, -200, 0);
    require_close(result_of(SUM, PAIR(OCLA_U8, 200, 200), NULL), OCLA_U64, 400, 0);
    require_close(result_of(PROD, PAIR(OCLA_I32, -0x1p20, 0x1p20), NULL), OCLA_I64, -0x1p40, 0);
    require_close(result_of(MEAN, PAIR(OCLA_U64, 0x1p63, 0x1p63), NULL), OCLA_F64, 0x1p63, 0);
    require_close(result_of(MIN, PAIR(OCLA_U16, 65535, 65534), NULL), OCLA_U16, 65534, 0);
    require_close(norm_of(PAIR(OCLA_I8, -128, 96), 2, NULL), OCLA_F64, 160, 0);
}

Test(cases, a_product_survives_factors_that_cancel)
{
    wide values[640];
    for (int i = 0; i < COUNT_OF(values); i++)
        values[i] = i % 2 ? 0x1p100 : 0x1p-100;
    REQUIRE_VALUES(
        result_of(PROD, test_array(OCLA_F32, OCLA_SHAPE(COUNT_OF(values)), values), NULL),
        OCLA_SHAPE_0D, 1);
    REQUIRE_VALUES(result_of(PROD, PAIR(OCLA_F32, 0x1p100, -0x1p100), NULL), OCLA_SHAPE_0D,
                   -INFINITY);
}

/* Each new element raises the scale, or is dwarfed by the first. */
Test(cases, rising_and_lopsided_data_lose_nothing)
{
    const int64_t n = test_is_small() ? 1000 : 100000;
    wide *rising = test_allocate(n, sizeof *rising), *lopsided = test_allocate(n, sizeof *lopsided);
    for (int64_t i = 0; i < n; i++) {
        rising[i] = 1 + (long double)i * 0x1p-23L;
        lopsided[i] = i == 0 ? 1 : 0.0001L;
    }
    static const double powers[] = {1, 1.1, 2, 300, 2e5, 3e7};
    for (int i = 0; i < COUNT_OF(powers); i++) {
        norm_of(test_array(OCLA_F32, OCLA_SHAPE(n), rising), powers[i], NULL);
        norm_of(test_array(OCLA_F32, OCLA_SHAPE(n), lopsided), powers[i], NULL);
    }
}

Test(cases, an_output_may_overlap_the_input)
{
    const ocla_array a = test_iota(OCLA_F32, OCLA_SHAPE(3, 3));
    ocla_array last_row = ocla_select(a, 0, 2);
    REQUIRE_OK(ocla_sum(a, OCLA_AXES(1), &last_row));
    REQUIRE_VALUES(a, OCLA_SHAPE(3, 3), 0, 1, 2, 3, 4, 5, 3, 12, 21);
}

Test(cases, bad_arguments_are_named)
{
    const ocla_array a = test_iota(OCLA_F32, OCLA_SHAPE(2, 3));
    ocla_array out = {0}, wrong = test_iota(OCLA_F32, OCLA_SHAPE(2));
    REQUIRE_ERROR(ocla_norm(a, NAN, NULL, &out), OCLA_ERROR_ARGUMENT, "ocla_norm: p is NaN");
    REQUIRE_ERROR(ocla_sum(a, OCLA_AXES(1, -1), &out), OCLA_ERROR_SHAPE,
                  "axis 1 of shape (2, 3) is listed twice");
    REQUIRE_ERROR(ocla_max(a, OCLA_AXES(-3), &out), OCLA_ERROR_SHAPE, "axis -3 is out of range");
    REQUIRE_ERROR(ocla_argmax(a, OCLA_AXES(1), &wrong), OCLA_ERROR_DTYPE, "the result is i64");
    REQUIRE_ERROR(ocla_sum(a, OCLA_KEEP_AXES(1), &wrong), OCLA_ERROR_SHAPE,
                  "the result has shape (2, 1)");
    cr_assert_null(out.context);
    REQUIRE_VALUES(wrong, OCLA_SHAPE(2), 0, 1);
}

Test(cases, a_small_norm_is_one_launch)
{
    const ocla_array a = test_random(OCLA_F32, OCLA_SHAPE(test_is_small() ? 8 : 1000));
    ocla_array out = norm_of(a, 2, NULL);
    ocla_counters before, after;
    REQUIRE_OK(ocla_get_counters(a.context, &before));
    REQUIRE_OK(ocla_norm(a, 2, NULL, &out));
    REQUIRE_OK(ocla_get_counters(a.context, &after));
    cr_assert_eq(after.launches, before.launches + 1);
    cr_assert_eq(after.buffers_created, before.buffers_created);
}

Test(cases, the_worst_values_still_beat_the_padding)
{
    const wide worst = wide_from_parts(INFINITY, -1);
    const ocla_array z = ocla_conjugate(TEST_ARRAY(OCLA_C64, OCLA_SHAPE(3), worst, worst, worst));
    REQUIRE_VALUES(result_of(ARGMIN, z, NULL), OCLA_SHAPE_0D, 0);
    REQUIRE_VALUES(result_of(ARGMAX, PAIR(OCLA_F64, -INFINITY, -INFINITY), NULL), OCLA_SHAPE_0D, 0);
}
