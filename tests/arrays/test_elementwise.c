#include "support/support.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "support/workloads.h"

#include <math.h>

typedef ocla_status (*unary_call)(ocla_array, ocla_array *);
typedef ocla_status (*binary_call)(ocla_array, ocla_array, ocla_array *);

static wide rounded(ocla_dtype dtype, wide value)
{
    double stored[2];
    element_store(dtype, stored, 0, value);
    return element_load(dtype, stored, 0);
}

static void require_near(ocla_array got, const wide *expected, long double epsilons)
{
    const wide *values = test_values(got);
    for (int64_t i = 0, size = ocla_size(got); i < size; i++) {
        const long double slack = dtype_is_integer(got.dtype)
                                      ? 0
                                      : epsilons * dtype_epsilon(got.dtype) * cabsl(expected[i]);
        if (!(values[i] == rounded(got.dtype, expected[i]) ||
              cabsl(values[i] - expected[i]) <= slack))
            cr_assert_fail("%s element %lld is %.20Lg%+.20Lgi, not %.20Lg%+.20Lgi",
                           ocla_dtype_name(got.dtype), (long long)i, creall(values[i]),
                           cimagl(values[i]), creall(expected[i]), cimagl(expected[i]));
    }
}

static wide combine(binary_call call, wide x, wide y)
{
    return call == ocla_add        ? x + y
           : call == ocla_subtract ? x - y
           : call == ocla_multiply ? x * y
                                   : x / y;
}

/* Each axis is at random broadcast, or missing if it is the first. */
static ocla_array draw_operand(ocla_dtype dtype, ocla_shape shape)
{
    for (int axis = 0; axis < shape.rank; axis++)
        shape.extents[axis] = random_between(0, 3) ? shape.extents[axis] : 1;
    const ocla_array a = test_random(dtype, shape);
    const ocla_array laid = random_between(0, 1) ? test_scatter(a) : a;
    return shape.extents[0] == 1 ? ocla_select(laid, 0, 0) : laid;
}

Test(elementwise, arithmetic_broadcasts_and_promotes)
{
    static const struct {
        binary_call call;
        ocla_dtype a, b, result;
        int epsilons;
    } cases[] = {{ocla_add, OCLA_F32, OCLA_F32, OCLA_F32, 0},
                 {ocla_subtract, OCLA_U8, OCLA_I8, OCLA_I16, 0},
                 {ocla_multiply, OCLA_I32, OCLA_I32, OCLA_I32, 0},
                 {ocla_multiply, OCLA_F16, OCLA_I8, OCLA_F16, 0},
                 {ocla_multiply, OCLA_C64, OCLA_C64, OCLA_C64, 2},
                 {ocla_divide, OCLA_F64, OCLA_C64, OCLA_C128, 4},
                 {ocla_divide, OCLA_I32, OCLA_U64, OCLA_F64, 2}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        for (int round = 0; round < (test_is_small() ? 2 : 12); round++) {
            const int64_t most = test_is_small() ? 9 : round % 2 ? 40 : 400;
            const ocla_shape shape = OCLA_SHAPE(random_between(1, 4), random_between(1, most / 3),
                                                random_between(1, most));
            const ocla_array a = draw_operand(cases[i].a, shape),
                             b = draw_operand(cases[i].b, shape);
            ocla_array out = test_scatter(test_random(cases[i].result, shape));
            REQUIRE_OK(cases[i].call(a, b, &out));
            wide *x = test_values(ocla_broadcast(a, shape));
            const wide *y = test_values(ocla_broadcast(b, shape));
            for (int64_t j = 0, size = ocla_size(out); j < size; j++)
                x[j] = combine(cases[i].call, x[j], y[j]);
            require_near(out, x, cases[i].epsilons);
            require_guards(out);
        }
    }
}

/* With `across`, the axes lie in memory in reverse. */
static ocla_array draw_cube(ocla_dtype dtype, bool across)
{
    const ocla_array a =
        test_random(dtype, across ? OCLA_SHAPE(67, 5, 131) : OCLA_SHAPE(131, 5, 67));
    return ocla_slice(across ? ocla_transpose(a) : a, 1, OCLA_NONE, OCLA_NONE, -1);
}

Test(elementwise, a_gpu_transposes_and_computes_in_one_launch, .init = skip_on_a_slow_device)
{
    test_reopen((ocla_options){.kernels = OCLA_KERNELS_GPU});
    for (int mix = 1; mix <= 3; mix++) {
        const ocla_array a = draw_cube(OCLA_I16, mix & 1);
        const ocla_array b = ocla_conjugate(draw_cube(OCLA_C64, mix & 2));
        ocla_array out = draw_cube(OCLA_C64, false);
        out = mix == 2 ? ocla_conjugate(out) : out;
        const uint64_t before = counters_of(test_context()).launches;
        REQUIRE_OK(ocla_subtract(a, b, &out));
        cr_assert_eq(counters_of(test_context()).launches - before, 1);
        wide *x = test_values(a);
        const wide *y = test_values(b);
        for (int64_t j = 0, size = ocla_size(out); j < size; j++)
            x[j] -= y[j];
        require_near(out, x, 0);
    }
    const ocla_array a = draw_cube(OCLA_C64, true);
    ocla_array sizes = draw_cube(OCLA_F32, false);
    REQUIRE_OK(ocla_abs(a, &sizes));
    wide *x = test_values(a);
    for (int64_t j = 0, size = ocla_size(a); j < size; j++)
        x[j] = cabsl(x[j]);
    require_near(sizes, x, 2);
}

Test(elementwise, works_in_place_and_on_overlapping_views)
{
    const int64_t n = 130;
    ocla_array a = test_iota(OCLA_F32, OCLA_SHAPE(n, n));
    wide *expected = test_values(a);
    for (int64_t i = 0; i < n * n; i++) {
        const int64_t row = i / n, column = i % n;
        expected[i] += (long double)(column * n + row + column * (n + 1));
    }
    REQUIRE_OK(ocla_add(a, ocla_transpose(a), &a));
    const ocla_array counting = test_iota(OCLA_F32, OCLA_SHAPE(n, n));
    REQUIRE_OK(ocla_add(a, ocla_diagonal(counting, 0, 0, 1), &a));
    require_values(a, OCLA_SHAPE(n, n), expected, __LINE__);

    ocla_array row = TEST_ARRAY(OCLA_F32, OCLA_SHAPE(3), 5, 6, 7);
    REQUIRE_OK(ocla_add(row, ocla_select(row, 0, 0), &row));
    REQUIRE_VALUES(row, OCLA_SHAPE(3), 10, 11, 12);
}

Test(elementwise, long_runs_of_small_integers_wrap_in_place)
{
    enum { LENGTH = 2100 };
    ocla_array a = test_random(OCLA_U8, OCLA_SHAPE(LENGTH));
    const ocla_array b = test_random(OCLA_U8, OCLA_SHAPE(LENGTH));
    const wide *from_b = test_values(b);
    wide *expected = test_values(a);
    for (int i = 0; i < LENGTH; i++)
        expected[i] = fmodl(creall(expected[i] * from_b[i] * from_b[5]), 256);
    REQUIRE_OK(ocla_multiply(a, b, &a));
    REQUIRE_OK(ocla_multiply(a, ocla_select(b, 0, 5), &a));
    require_values(a, OCLA_SHAPE(LENGTH), expected, __LINE__);
}

Test(elementwise, empty_and_0d_arrays)
{
    const ocla_array two = TEST_ARRAY(OCLA_F32, OCLA_SHAPE_0D, 2);
    ocla_array none = {0}, four = {0};
    REQUIRE_OK(ocla_add(test_iota(OCLA_F32, OCLA_SHAPE(3, 0)), two, &none));
    require_values(none, OCLA_SHAPE(3, 0), NULL, __LINE__);
    REQUIRE_OK(ocla_add(two, two, &four));
    REQUIRE_VALUES(four, OCLA_SHAPE_0D, 4);
}

Test(elementwise, demote_computes_in_f32_and_keeps_the_dtype)
{
    test_reopen((ocla_options){.fp64 = OCLA_FP64_DEMOTE});
    const ocla_array a = TEST_ARRAY(OCLA_F64, OCLA_SHAPE(2), 1 + 0x1p-30, 3);
    ocla_array sum = {0};
    REQUIRE_OK(ocla_add(a, a, &sum));
    cr_assert_eq(sum.dtype, OCLA_F64);
    REQUIRE_VALUES(sum, OCLA_SHAPE(2), 2, 6);
}

static wide evaluate(unary_call call, wide z)
{
    return call == ocla_abs    ? cabsl(z)
           : call == ocla_sqrt ? csqrtl(z)
           : call == ocla_exp  ? cexpl(z)
                               : clogl(z);
}

Test(elementwise, functions_are_accurate_over_the_whole_range)
{
    static const struct {
        unary_call call;
        ocla_dtype dtype, result;
        int range; /* of the exponents */
    } cases[] = {{ocla_abs, OCLA_C64, OCLA_F32, 120},     {ocla_abs, OCLA_I8, OCLA_I8, 0},
                 {ocla_abs, OCLA_C128, OCLA_F64, 1000},   {ocla_sqrt, OCLA_U8, OCLA_F16, 0},
                 {ocla_exp, OCLA_F32, OCLA_F32, 6},       {ocla_exp, OCLA_F64, OCLA_F64, 9},
                 {ocla_log, OCLA_F64, OCLA_F64, 1000},    {ocla_log, OCLA_F32, OCLA_F32, 110},
                 {ocla_sqrt, OCLA_C128, OCLA_C128, 1024}, {ocla_exp, OCLA_C64, OCLA_C64, 6},
                 {ocla_log, OCLA_C128, OCLA_C128, 1024}};
    enum { SIZE = 501 };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const bool any_sign = cases[i].call == ocla_exp || dtype_is_complex(cases[i].dtype);
        wide values[SIZE];
        for (int j = 0; j < SIZE; j++) {
            const int exponent = (int)random_between(-cases[i].range, cases[i].range);
            const wide z = (random_signed() + random_signed() * I) *
                           ldexpl(1, j % 8 ? exponent : cases[i].range);
            values[j] = cases[i].range == 0 ? j : !any_sign ? cabsl(z) : j % 5 ? z : z / cabsl(z);
        }
        const ocla_array a = test_array(cases[i].dtype, OCLA_SHAPE(SIZE), values);
        ocla_array out = {0};
        REQUIRE_OK(cases[i].call(a, &out));
        cr_assert_eq(out.dtype, cases[i].result);
        wide *expected = test_values(a);
        for (int j = 0; j < SIZE; j++)
            expected[j] = evaluate(cases[i].call, expected[j]);
        require_near(out, expected, 4);
    }
}

/* Zeros, infinities and their signs must match. Annex G leaves the signs beside a NaN open. */
static bool same_part(long double got, long double expected, bool sign_matters, long double epsilon)
{
    if (isnan(expected))
        return isnan(got);
    const bool close =
        fabsl(got) == fabsl(expected) ||
        (isfinite(expected) && fabsl(got - expected) <= 8 * epsilon * fabsl(expected));
    return close && (!sign_matters || !signbit(got) == !signbit(expected));
}

static void check_special_values(unary_call call, ocla_dtype dtype)
{
    const long double beyond = dtype == OCLA_C64 ? 89 : 710;
    const long double parts[] = {0, -0.0L, 1, -1, 4, -4, beyond, INFINITY, -INFINITY, NAN};
    enum { COUNT = COUNT_OF(parts) };
    wide values[COUNT * COUNT];
    for (int i = 0; i < COUNT * COUNT; i++)
        values[i] = wide_from_parts(parts[i / COUNT], parts[i % COUNT]);
    ocla_array out = {0};
    REQUIRE_OK(call(test_array(dtype, OCLA_SHAPE(COUNT * COUNT), values), &out));
    const wide *got = test_values(out);
    for (int i = 0; i < COUNT * COUNT; i++) {
        const wide z = values[i], expected = rounded(dtype, evaluate(call, z));
        const bool signs = !isnan(cimagl(z)) && (call != ocla_exp || isfinite(cimagl(z)));
        cr_expect(same_part(creall(got[i]), creall(expected), signs, dtype_epsilon(dtype)) &&
                      same_part(cimagl(got[i]), cimagl(expected), signs, dtype_epsilon(dtype)),
                  "at %Lg%+Lgi: %Lg%+Lgi, not %Lg%+Lgi", creall(z), cimagl(z), creall(got[i]),
                  cimagl(got[i]), creall(expected), cimagl(expected));
    }
}

Test(elementwise, complex_functions_have_the_special_values_of_c)
{
    check_special_values(ocla_abs, OCLA_C64);
    check_special_values(ocla_sqrt, OCLA_C128);
    check_special_values(ocla_exp, OCLA_C64);
    check_special_values(ocla_log, OCLA_C128);
}

Test(elementwise, real_functions_have_their_special_values)
{
    const ocla_array a = TEST_ARRAY(OCLA_F64, OCLA_SHAPE(5), 0, -1e9, INFINITY, -INFINITY, NAN);
    ocla_array out = {0};
    REQUIRE_OK(ocla_log(a, &out));
    REQUIRE_VALUES(out, OCLA_SHAPE(5), -INFINITY, NAN, INFINITY, NAN, NAN);
    REQUIRE_OK(ocla_exp(a, &out));
    REQUIRE_VALUES(out, OCLA_SHAPE(5), 1, 0, INFINITY, 0, NAN);
}
