#include "reduce/reference.h"

#include "base/dtype.h"
#include "layout/shape.h"

#include <float.h>
#include <math.h>

typedef struct expectation {
    wide value;
    long double tolerance; /* in units of the result's epsilon */
} expectation;

ocla_status reduction_run(reduction what, ocla_array a, const ocla_axes *axes, ocla_array *out)
{
    static ocla_status (*const calls[])(ocla_array, const ocla_axes *, ocla_array *) = {
        ocla_sum, ocla_prod, ocla_mean, ocla_min, ocla_max, ocla_argmin, ocla_argmax};
    return what.kind == NORM ? ocla_norm(a, what.p, axes, out) : calls[what.kind](a, axes, out);
}

static bool has_nan(wide z)
{
    return isnan(creall(z)) || isnan(cimagl(z));
}

static expectation wrapped(reduction what, const wide *x, int64_t n)
{
    uint64_t result = what.kind == PROD;
    for (int64_t i = 0; i < n; i++) {
        uint64_t bits = 0;
        element_store(OCLA_U64, &bits, 0, x[i]);
        result = what.kind == PROD ? result * bits : result + bits;
    }
    return (expectation){
        element_load(dtype_is_unsigned(what.dtype) ? OCLA_U64 : OCLA_I64, &result, 0), 0};
}

static expectation sum(const wide *x, int64_t n, int64_t divisor)
{
    wide total = 0, lost = 0;
    long double size = 0;
    for (int64_t i = 0; i < n; i++) {
        const wide term = x[i] - lost, next = total + term;
        lost = isfinite(cabsl(next)) ? (next - total) - term : 0;
        total = next;
        size += cabsl(x[i]);
    }
    return (expectation){total / (long double)divisor, 3 * size / (long double)divisor};
}

static expectation product(const wide *x, int64_t n, bool is_complex)
{
    wide total = 1;
    for (int64_t i = 0; i < n; i++)
        total = is_complex ? total * x[i] : creall(total) * creall(x[i]);
    return (expectation){total, 2 * (long double)n * cabsl(total)};
}

static expectation extreme(reduction_kind kind, const wide *x, int64_t n)
{
    const long double sign = kind == MIN || kind == ARGMIN ? -1 : 1;
    int64_t best = 0;
    for (int64_t i = 1; i < n && !has_nan(x[best]); i++) {
        const bool tie = creall(x[i]) == creall(x[best]);
        if (has_nan(x[i]) || (tie ? sign * cimagl(x[i]) > sign * cimagl(x[best])
                                  : sign * creall(x[i]) > sign * creall(x[best])))
            best = i;
    }
    return (expectation){kind == MIN || kind == MAX ? x[best] : (long double)best, 0};
}

static expectation norm(long double p, wide *x, int64_t n)
{
    long double peak = p < 0 ? INFINITY : 0, count = 0;
    for (int64_t i = 0; i < n; i++) {
        if (has_nan(x[i]))
            return (expectation){NAN, 0};
        peak = p < 0 ? fminl(peak, cabsl(x[i])) : fmaxl(peak, cabsl(x[i]));
        count += x[i] != 0;
    }
    if (p == 0)
        return (expectation){count, count / 2};
    if (isinf(p) || peak == 0 || isinf(peak))
        return (expectation){peak, 2 * peak};
    for (int64_t i = 0; i < n; i++)
        x[i] = powl(cabsl(x[i]) / peak, p);
    const long double value = peak * powl(creall(sum(x, n, 1).value), 1 / p);
    return (expectation){value, 4 * value / fminl(fabsl(p), 1)};
}

static expectation expect(reduction what, wide *x, int64_t n)
{
    if (what.kind <= PROD && dtype_is_integer(what.dtype))
        return wrapped(what, x, n);
    switch (what.kind) {
    case SUM: return sum(x, n, 1);
    case MEAN: return sum(x, n, n);
    case PROD: return product(x, n, dtype_is_complex(what.dtype));
    case NORM: return norm(what.p, x, n);
    default: return extreme(what.kind, x, n);
    }
}

static bool agrees(ocla_dtype dtype, wide got, expectation expected)
{
    if (dtype_is_integer(dtype))
        return got == expected.value;
    if (has_nan(expected.value))
        return has_nan(got);
    double rounded[2];
    element_store(dtype, rounded, 0, expected.value);
    if (got == element_load(dtype, rounded, 0))
        return true;
    /* A subnormal result may be flushed. */
    const long double least = dtype == OCLA_F16        ? 0x1p-24L
                              : dtype_is_double(dtype) ? DBL_TRUE_MIN
                                                       : FLT_MIN;
    const long double slack = expected.tolerance * dtype_epsilon(dtype);
    return isfinite(slack) && slack > 0 && cabsl(got - expected.value) <= slack + least;
}

ocla_array reduction_check(reduction what, ocla_array a, const ocla_axes *axes)
{
    ocla_array out = {0};
    REQUIRE_OK(reduction_run(what, a, axes, &out));
    bool reduced[OCLA_MAX_RANK] = {false};
    for (int i = 0; i < (axes ? axes->count : a.rank); i++)
        reduced[axes ? (axes->axes[i] + a.rank) % a.rank : i] = true;
    ocla_axes order = {0};
    ocla_shape shape = {0};
    int64_t n = 1;
    for (int axis = 0; axis < a.rank; axis++) {
        if (!reduced[axis])
            order.axes[order.count++] = axis;
        if (!reduced[axis] || (axes && axes->keep))
            shape.extents[shape.rank++] = reduced[axis] ? 1 : a.shape[axis];
    }
    for (int axis = 0; axis < a.rank; axis++) {
        if (reduced[axis]) {
            order.axes[order.count++] = axis;
            n *= a.shape[axis];
        }
    }
    cr_assert(shape_matches(&shape, &out), "the result has shape %s", SHAPE_TEXT(&out));

    wide *rows = test_values(ocla_permute(a, &order));
    const wide *got = test_values(out);
    for (int64_t i = 0, size = ocla_size(out); i < size; i++) {
        const expectation expected = expect(what, rows + i * n, n);
        if (!agrees(out.dtype, got[i], expected))
            cr_assert_fail("kind %d, p %g, %s %s with strides %s to %s: output %lld is "
                           "%.20Lg%+.20Lgi, not %.20Lg%+.20Lgi",
                           what.kind, what.p, ocla_dtype_name(a.dtype), SHAPE_TEXT(&a),
                           shape_format(a.rank, a.strides).text, SHAPE_TEXT(&out), (long long)i,
                           creall(got[i]), cimagl(got[i]), creall(expected.value),
                           cimagl(expected.value));
    }
    return out;
}
