/* Seeded shapes, views, axes and scales. Each pair of an operator and a dtype is a kernel to
 * compile, so the pairs are chosen to cover every operator and every kind of dtype. */
#include "reduce/reference.h"
#include "support/workloads.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "layout/shape.h"

#include <math.h>

static ocla_shape draw_shape(int64_t most)
{
    static const int64_t longest[] = {1, 3, 9, 40, 300, 5000};
    ocla_shape shape = {.rank = (int)random_between(0, 4)};
    for (int axis = 0; axis < shape.rank; axis++) {
        shape.extents[axis] = random_between(1, min64(longest[random_between(0, 5)], most));
        most /= shape.extents[axis];
    }
    return shape;
}

static ocla_axes draw_axes(int rank)
{
    ocla_axes axes = {.keep = random_between(0, 1)};
    for (int axis = rank - 1; axis >= 0; axis--)
        if (random_between(0, 1))
            axes.axes[axes.count++] = random_between(0, 1) ? axis : axis - rank;
    return axes;
}

/* Norms get every scale and a wide spread; products stay near 1; extremes get ties. */
static ocla_array draw_values(reduction what, ocla_shape shape)
{
    const bool has_ties = what.kind >= MIN && what.kind <= ARGMAX && random_between(0, 1);
    if (dtype_is_integer(what.dtype) && !has_ties && what.kind != PROD)
        return test_random(what.dtype, shape);
    const int range = what.dtype == OCLA_F16 ? 6 : dtype_is_double(what.dtype) ? 1000 : 100;
    const int64_t spread = what.kind == NORM && random_between(0, 2) == 0 ? range : 0;
    const int64_t scale = spread ? 0 : random_between(-range, range);
    const int64_t size = shape_size(shape.rank, shape.extents);
    wide *values = test_allocate(size, sizeof *values);
    for (int64_t i = 0; i < size; i++) {
        const wide z = random_signed() + (dtype_is_complex(what.dtype) ? random_signed() : 0) * I;
        if (has_ties)
            values[i] = roundl(2 * creall(z)) + roundl(2 * cimagl(z)) * I;
        else if (what.kind == PROD)
            values[i] = dtype_is_integer(what.dtype) ? 2 * roundl(50 * creall(z)) + 1 : 1 + z / 16;
        else
            values[i] = z * ldexpl(1, (int)(scale + random_between(-spread, spread)));
    }
    if (!dtype_is_integer(what.dtype) && random_between(0, 3) == 0) {
        const long double special[] = {NAN, 0, INFINITY, -INFINITY};
        const int last = dtype_is_complex(what.dtype) && what.kind <= MEAN ? 1 : 3;
        for (int i = 0; i < 3; i++)
            values[random_between(0, size - 1)] = special[random_between(0, last)];
    }
    return test_array(what.dtype, shape, values);
}

static void check_all(const reduction *list, int count)
{
    for (const reduction *what = list; what < list + count; what++) {
        for (int round = 0; round < (test_is_small() ? 4 : 40); round++) {
            const ocla_shape shape = draw_shape(test_is_small() ? 600 : 20000);
            const ocla_axes axes = draw_axes(shape.rank);
            ocla_array a = draw_values(*what, shape);
            a = random_between(0, 2) ? test_scatter(a) : a;
            if (shape.rank > 0 && random_between(0, 5) == 0)
                a = ocla_broadcast(ocla_slice(a, (int)random_between(0, a.rank - 1), 0, 1, 1),
                                   shape);
            ocla_array supplied = test_scatter(reduction_check(*what, a, &axes));
            REQUIRE_OK(reduction_run(*what, a, &axes, &supplied));
            require_guards(supplied);
        }
    }
}

#define CHECK_ALL(...)                             \
    static const reduction list[] = {__VA_ARGS__}; \
    check_all(list, COUNT_OF(list))

Test(properties, sums_and_means)
{
    CHECK_ALL({SUM, OCLA_F32, 0}, {SUM, OCLA_C128, 0}, {SUM, OCLA_I8, 0}, {MEAN, OCLA_F16, 0},
              {MEAN, OCLA_U64, 0});
}

Test(properties, products)
{
    CHECK_ALL({PROD, OCLA_F32, 0}, {PROD, OCLA_C128, 0}, {PROD, OCLA_I32, 0});
}

Test(properties, extremes_and_their_indices)
{
    CHECK_ALL({MAX, OCLA_F32, 0}, {MIN, OCLA_U16, 0}, {MAX, OCLA_I64, 0}, {ARGMAX, OCLA_F64, 0},
              {ARGMIN, OCLA_C64, 0}, {ARGMIN, OCLA_I16, 0});
}

Test(properties, norms_of_whole_powers)
{
    CHECK_ALL({NORM, OCLA_F32, 1}, {NORM, OCLA_F32, 2}, {NORM, OCLA_F64, 2}, {NORM, OCLA_F16, 2},
              {NORM, OCLA_C64, 1}, {NORM, OCLA_C64, 2}, {NORM, OCLA_F32, 3}, {NORM, OCLA_F64, -1});
}

Test(properties, norms_of_special_powers)
{
    CHECK_ALL({NORM, OCLA_F64, 0}, {NORM, OCLA_F32, INFINITY}, {NORM, OCLA_C64, INFINITY},
              {NORM, OCLA_F64, -INFINITY});
}

Test(properties, norms_of_any_power)
{
    CHECK_ALL({NORM, OCLA_F32, 1.1}, {NORM, OCLA_F32, 0.3}, {NORM, OCLA_F32, 7},
              {NORM, OCLA_F32, 300}, {NORM, OCLA_F32, 3e7}, {NORM, OCLA_F32, 1e300},
              {NORM, OCLA_F64, 2.7}, {NORM, OCLA_F64, 1e17}, {NORM, OCLA_C64, -1.3},
              {NORM, OCLA_C64, -0.5}, {NORM, OCLA_C64, -1e5});
}

/* Shapes that are shared among groups and merged in later passes, with each kind of state. */
Test(properties, long_rows_short_rows_and_middle_axes)
{
    static const reduction list[] = {
        {SUM, OCLA_C128, 0}, {ARGMIN, OCLA_I16, 0}, {ARGMAX, OCLA_F64, 0}, {NORM, OCLA_F32, 2}};
    const int64_t n = test_is_small() ? 1500 : 50001;
    const ocla_shape shapes[] = {OCLA_SHAPE(1, 6 * n, 1),  OCLA_SHAPE(2, 3 * n, 1),
                                 OCLA_SHAPE(2 * n, 4, 1),  OCLA_SHAPE(1, 2 * n, 3),
                                 OCLA_SHAPE(2, n / 8, 37), OCLA_SHAPE(n / 8, 64, 1),
                                 OCLA_SHAPE(n / 2, 3, 5),  OCLA_SHAPE(n / 32, 101, 1)};
    for (int i = 0; i < COUNT_OF(list); i++)
        for (int k = 0; k < COUNT_OF(shapes); k++)
            reduction_check(list[i], draw_values(list[i], shapes[k]), OCLA_AXES(1));
}

/* Large work gets a kernel that suits its rows. */
Test(properties, many_short_rows_along_each_axis)
{
    const reduction what = {NORM, OCLA_F32, 2};
    const int64_t size = test_is_small() ? 1000 : 270001;
    static const int64_t inner[][2] = {{2, 1},  {3, 1}, {9, 1},   {12, 1},
                                       {17, 1}, {5, 3}, {10, 12}, {33, 17}};
    for (int i = 0; i < COUNT_OF(inner); i++) {
        const int64_t n = inner[i][0], k = inner[i][1];
        const ocla_array a = draw_values(what, OCLA_SHAPE(size / (n * k) + 1, n, k));
        reduction_check(what, a, OCLA_AXES(1));
        reduction_check(what, ocla_slice(a, 0, OCLA_NONE, OCLA_NONE, -1), OCLA_AXES(1));
        if (n * k == 3)
            reduction_check(what, a, OCLA_AXES(0));
    }
    const ocla_array a = draw_values(what, OCLA_SHAPE(9, size / 27, 3));
    reduction_check(what, a, OCLA_AXES(0));
    reduction_check(what, a, OCLA_AXES(0, 2));
}

/* The rows lie among values that would show if any were taken for theirs. */
static ocla_array rows_within(reduction what, int64_t length, int64_t before, int64_t after)
{
    const int64_t rows = (1 << 18) / length + 1;
    const bool integer = dtype_is_integer(what.dtype);
    ocla_array whole = {0};
    REQUIRE_OK(ocla_full(test_context(), what.dtype, OCLA_SHAPE(rows, before + length + after),
                         OCLA_REAL(integer ? -128 : NAN), &whole));
    ocla_array inner = ocla_slice(whole, 1, before, before + length, 1);
    REQUIRE_OK(ocla_copy(test_random(what.dtype, OCLA_SHAPE(rows, length)), &inner));
    return inner;
}

Test(properties, a_gpu_reads_rows_that_start_and_end_inside_its_loads,
     .init = skip_on_a_slow_device)
{
    test_reopen((ocla_options){.kernels = OCLA_KERNELS_GPU});
    static const struct {
        reduction what;
        int64_t length, before, after;
    } cases[] = {{{NORM, OCLA_F32, 2}, 17, 1, 1},     {{NORM, OCLA_F32, 2}, 101, 2, 0},
                 {{NORM, OCLA_F32, 2}, 300001, 3, 0}, {{MIN, OCLA_I8, 0}, 333, 5, 1},
                 {{ARGMIN, OCLA_F64, 0}, 5001, 0, 1}, {{ARGMIN, OCLA_F64, 0}, 5001, 1, 1}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const ocla_array a =
            rows_within(cases[i].what, cases[i].length, cases[i].before, cases[i].after);
        reduction_check(cases[i].what, a, OCLA_AXES(1));
        if (cases[i].length > 300)
            reduction_check(cases[i].what, a, NULL);
    }
}

Test(properties, a_gpu_reads_short_rows_that_lie_end_to_end, .init = skip_on_a_slow_device)
{
    test_reopen((ocla_options){.kernels = OCLA_KERNELS_GPU});
    static const struct {
        reduction what;
        int64_t length, before;
    } cases[] = {{{NORM, OCLA_F32, 2}, 32, 0},   {{NORM, OCLA_F32, 2}, 27, 0},
                 {{NORM, OCLA_F32, 2}, 28, 3},   {{MIN, OCLA_I16, 0}, 43, 1},
                 {{ARGMIN, OCLA_F64, 0}, 12, 2}, {{MAX, OCLA_F32, 0}, 44, 0}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const int64_t length = cases[i].length, rows = (1 << 18) / length + 3;
        const ocla_array all =
            draw_values(cases[i].what, OCLA_SHAPE(cases[i].before + rows * length));
        const ocla_array a = ocla_reshape(ocla_slice(all, 0, cases[i].before, OCLA_NONE, 1),
                                          OCLA_SHAPE(rows, length));
        reduction_check(cases[i].what, a, OCLA_AXES(1));
    }
}

Test(properties, a_gpu_reduces_across_rows_that_are_not_aligned, .init = skip_on_a_slow_device)
{
    test_reopen((ocla_options){.kernels = OCLA_KERNELS_GPU});
    static const struct {
        reduction what;
        int64_t outer, length, row, before;
    } cases[] = {{{NORM, OCLA_F32, 2}, 1, 466037, 9, 0}, {{NORM, OCLA_F32, 2}, 28, 301, 509, 0},
                 {{MAX, OCLA_F32, 0}, 3, 9001, 157, 2},  {{ARGMIN, OCLA_F64, 0}, 2, 56701, 37, 0},
                 {{SUM, OCLA_C64, 0}, 1, 1401, 3001, 1}, {{ARGMIN, OCLA_I8, 0}, 1, 8201, 512, 0}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const int64_t before = cases[i].before;
        const ocla_array all = draw_values(
            cases[i].what, OCLA_SHAPE(cases[i].outer, cases[i].length, before + cases[i].row));
        reduction_check(cases[i].what, ocla_slice(all, 2, before, OCLA_NONE, 1), OCLA_AXES(1));
    }
}

Test(properties, a_gpu_reads_two_vectors_that_end_inside_its_loads, .init = skip_on_a_slow_device)
{
    test_reopen((ocla_options){.kernels = OCLA_KERNELS_GPU, .route = OCLA_ROUTE_OWN});
    enum { LENGTH = 300001 };
    const reduction what = {SUM, OCLA_I32, 0};
    const ocla_array x = ocla_select(rows_within(what, LENGTH, 1, 1), 0, 0);
    for (int before = 1; before <= 2; before++) {
        const ocla_array y = ocla_select(rows_within(what, LENGTH, before, 0), 0, 0);
        const wide *from_x = test_values(x), *from_y = test_values(y);
        uint32_t expected = 0, got = 0;
        for (int i = 0; i < LENGTH; i++)
            expected += (uint32_t)(int32_t)creall(from_x[i]) * (uint32_t)(int32_t)creall(from_y[i]);
        ocla_array sum = {0};
        REQUIRE_OK(ocla_vdot(x, y, &sum));
        REQUIRE_OK(ocla_download(sum, &got, sizeof got));
        cr_assert_eq(got, expected);
    }
}

Test(properties, more_axes_than_a_kernel_takes)
{
    const ocla_array a = test_random(OCLA_F64, OCLA_SHAPE(2, 2, 2, 2, 2, 2, 2, 2, 2, 3));
    const ocla_array mixed = ocla_permute(a, OCLA_AXES(9, 7, 5, 3, 1, 8, 6, 4, 2, 0));
    reduction_check((reduction){ARGMAX, OCLA_F64, 0}, mixed, NULL);
    reduction_check((reduction){ARGMAX, OCLA_F64, 0}, mixed, OCLA_AXES(2));
    reduction_check((reduction){ARGMAX, OCLA_F64, 0}, mixed, OCLA_AXES(0, 2, 4, 6, 8));
}
