#include "support/products.h"

#include "base/dtype.h"
#include "blas/library.h"
#include "layout/shape.h"

#include <math.h>
#include <string.h>

enum { LETTERS = 128, MAX_TERMS = OCLA_MAX_OPERANDS + 1 };

/* The letters in use, with each one's extent and its stride in each term's row-major values. */
typedef struct loop_nest {
    int count;
    char letters[LETTERS];
    int64_t extents[LETTERS], strides[LETTERS][MAX_TERMS];
} loop_nest;

static int loop_of(loop_nest *nest, char letter)
{
    const char *found = strchr(nest->letters, letter);
    if (found)
        return (int)(found - nest->letters);
    nest->letters[nest->count] = letter;
    nest->extents[nest->count] = 1;
    return nest->count++;
}

static void add_term(loop_nest *nest, int term, const char *letters, ocla_shape shape)
{
    int64_t stride = 1;
    for (int axis = shape.rank - 1; axis >= 0; stride *= shape.extents[axis--]) {
        const int loop = loop_of(nest, letters[axis]);
        if (shape.extents[axis] != 1) {
            nest->extents[loop] = shape.extents[axis];
            nest->strides[loop][term] += stride;
        }
    }
}

static uint64_t bits_of(wide integer)
{
    return creall(integer) < 0 ? (uint64_t)(int64_t)creall(integer) : (uint64_t)creall(integer);
}

/* sum + x y, which wraps at 64 bits for integers. */
static wide multiply_add(ocla_dtype dtype, wide x, wide y, wide sum)
{
    if (dtype_is_integer(dtype))
        return (long double)(bits_of(sum) + bits_of(x) * bits_of(y));
    return dtype_is_complex(dtype) ? sum + x * y : creall(sum) + creall(x) * creall(y);
}

static long double magnitude(wide x)
{
    return cimagl(x) == 0 ? fabsl(creall(x)) : sqrtl(creall(x) * creall(x) + cimagl(x) * cimagl(x));
}

static void run_loops(const loop_nest *nest, int count, const wide *const *values, expectation *e)
{
    int64_t index[LETTERS] = {0}, at[MAX_TERMS] = {0};
    for (int64_t left = shape_size(nest->count, nest->extents); left > 0; left--) {
        wide product = 1;
        for (int i = 0; i < count; i++)
            product = multiply_add(e->dtype, product, values[i][at[i]], 0);
        e->values[at[count]] = multiply_add(e->dtype, product, 1, e->values[at[count]]);
        e->magnitudes[at[count]] += magnitude(product);
        for (int loop = 0; loop < nest->count; loop++) {
            const int64_t step = index[loop] + 1 < nest->extents[loop] ? 1 : -index[loop];
            index[loop] += step;
            for (int i = 0; i <= count; i++)
                at[i] += step * nest->strides[loop][i];
            if (step == 1)
                break;
        }
    }
}

expectation expect_sum(ocla_dtype dtype, const char *subscripts, int count,
                       const ocla_array *operands)
{
    loop_nest nest = {0};
    const wide *values[OCLA_MAX_OPERANDS];
    for (int i = 0; i < count; i++) {
        values[i] = test_values(operands[i]);
        add_term(&nest, i, subscripts, ocla_shape_of(operands[i]));
        subscripts += operands[i].rank + 1;
    }
    cr_assert_eq(*subscripts++, '>', "the subscripts do not fit the operands");
    expectation e = {.dtype = dtype};
    for (; subscripts[e.shape.rank]; e.shape.rank++)
        e.shape.extents[e.shape.rank] = nest.extents[loop_of(&nest, subscripts[e.shape.rank])];
    add_term(&nest, count, subscripts, e.shape);
    const int64_t size = shape_size(e.shape.rank, e.shape.extents);
    e.values = test_allocate(size, sizeof *e.values);
    e.magnitudes = test_allocate(size, sizeof *e.magnitudes);
    run_loops(&nest, count, values, &e);
    const double terms = (double)shape_size(nest.count, nest.extents) / fmax((double)size, 1);
    e.roundings = fmax(8, sqrt(terms)) * fmax(count - 1, 1);
    return e;
}

expectation expect_update(ocla_scalar alpha, expectation e, ocla_scalar beta, ocla_array old)
{
    const wide a = alpha.real + alpha.imag * I, b = beta.real + beta.imag * I;
    const wide *before = b == 0 ? NULL : test_values(old);
    const int64_t size = shape_size(e.shape.rank, e.shape.extents);
    expectation updated = e;
    updated.values = test_allocate(size, sizeof *e.values);
    updated.magnitudes = test_allocate(size, sizeof *e.magnitudes);
    for (int64_t i = 0; i < size; i++) {
        const wide kept = before ? multiply_add(e.dtype, b, before[i], 0) : 0;
        updated.values[i] = multiply_add(e.dtype, a, e.values[i], kept);
        updated.magnitudes[i] = magnitude(a) * e.magnitudes[i] + magnitude(kept);
    }
    return updated;
}

static bool is_close(const expectation *e, int64_t i, wide got)
{
    if (dtype_is_integer(e->dtype))
        return (bits_of(got) ^ bits_of(e->values[i])) << (64 - 8 * dtype_bytes(e->dtype)) == 0;
    long double allowed = e->roundings * dtype_epsilon(dtype_widened(e->dtype)) * e->magnitudes[i];
    if (e->dtype == OCLA_F16) /* summed in f32, and rounded once */
        allowed += fmaxl(magnitude(e->values[i]) * 0x1p-11L, 0x1p-25L);
    return magnitude(got - e->values[i]) <= allowed;
}

void require_expected(ocla_array got, expectation e, const char *what)
{
    if (got.dtype != e.dtype || !shape_matches(&e.shape, &got))
        cr_assert_fail("%s: the result is %s %s, not %s %s", what, ocla_dtype_name(got.dtype),
                       SHAPE_TEXT(&got), ocla_dtype_name(e.dtype),
                       shape_format(e.shape.rank, e.shape.extents).text);
    const wide *values = test_values(got);
    for (int64_t i = 0, size = ocla_size(got); i < size; i++)
        if (!is_close(&e, i, values[i]))
            cr_assert_fail("%s, by %s: element %lld of %s %s is %.18Lg%+.18Lgi, not %.18Lg%+.18Lgi",
                           what, test_counters().route, (long long)i, ocla_dtype_name(got.dtype),
                           SHAPE_TEXT(&got), creall(values[i]), cimagl(values[i]),
                           creall(e.values[i]), cimagl(e.values[i]));
}

bool test_clblast_takes(ocla_dtype dtype)
{
    call_scope call;
    REQUIRE_OK(call_begin_in(&call, "test", test_context()));
    const bool takes = clblast_takes(&call, &(ocla_array){.dtype = dtype});
    call_end(&call, OCLA_OK);
    return takes;
}

void test_tune_clblast(const char *kernel, const char *names, const size_t *values)
{
    static const CLBlastPrecision precisions[] = {CLBlastPrecisionSingle, CLBlastPrecisionDouble,
                                                  CLBlastPrecisionComplexSingle,
                                                  CLBlastPrecisionComplexDouble};
    char *text = memcpy(test_allocate((int64_t)strlen(names) + 1, 1), names, strlen(names)),
         *rest = NULL;
    const char *list[32];
    size_t count = 0;
    while ((list[count] = strtok_r(count ? NULL : text, " ", &rest)))
        count++;
    for (int i = 0; i < 4; i++)
        cr_assert_eq(CLBlastOverrideParameters(test_context()->device, kernel, precisions[i], count,
                                               list, values),
                     CLBlastSuccess);
}

void test_use_route(test_route route)
{
    test_reopen((ocla_options){.route = route == ON_OWN ? OCLA_ROUTE_OWN : OCLA_ROUTE_CLBLAST});
    if (route != ON_OWN && !test_clblast_takes(OCLA_F32))
        cr_skip_test("CLBlast is not used on this device");
    if (route == ON_CLBLAST_LARGE)
        test_tune_clblast("GemmRoutine", "XGEMM_MIN_INDIRECT_SIZE", (const size_t[]){0});
}

ocla_counters test_counters(void)
{
    ocla_counters counters;
    REQUIRE_OK(ocla_get_counters(test_context(), &counters));
    return counters;
}
