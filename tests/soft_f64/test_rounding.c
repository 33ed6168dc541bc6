/* The correctly rounded operations, bit for bit against the host's hardware. */
#include "base/arithmetic.h"
#include "soft_f64/evaluate.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* NaNs, whose sign and payload IEEE leaves open, all become one. */
static uint64_t bits_of(double value)
{
    return isnan(value) ? UINT64_C(0x7ff8) << 48 : (word){.value = value}.bits;
}

static void require_bits(const char *const *expressions, int count, operand_list list,
                         void (*reference)(operands, uint64_t *))
{
    const word *got = evaluate(expressions, count, list);
    uint64_t *expected = test_allocate(count, sizeof *expected);
    for (int64_t i = 0; i < list.count; i++) {
        const operands in = list.items[i];
        reference(in, expected);
        for (int e = 0; e < count; e++, got++)
            if (got->bits != expected[e])
                cr_assert_fail(
                    "%s with x = %a, y = %a, z = %a gave %016" PRIx64 ", not %016" PRIx64,
                    expressions[e], in.x.value, in.y.value, in.z.value, got->bits, expected[e]);
    }
}

static void arithmetic(operands in, uint64_t *out)
{
    const double x = in.x.value, y = in.y.value;
    const double values[] = {x + y, x - y, x * y, x / y, sqrt(x), fma(x, y, in.z.value)};
    for (int i = 0; i < COUNT_OF(values); i++)
        out[i] = bits_of(values[i]);
}

Test(soft_f64, arithmetic_rounds_as_the_host_does)
{
    const char *const expressions[] = {"f64_add(x, y).bits", "f64_sub(x, y).bits",
                                       "f64_mul(x, y).bits", "f64_div(x, y).bits",
                                       "f64_sqrt(x).bits",   "f64_fma(x, y, z).bits"};
    require_bits(expressions, COUNT_OF(expressions), make_operands(3, 2000000), arithmetic);
}

static void comparisons(operands in, uint64_t *out)
{
    const double x = in.x.value, y = in.y.value;
    out[0] =
        (uint64_t)((x < y) | (x <= y) << 1 | (x == y) << 2 | !!isnan(x) << 3 | !!isfinite(x) << 4);
    out[1] = isnan(x) || x < y ? in.y.bits : in.x.bits;
    out[2] = isnan(x) || y < x ? in.y.bits : in.x.bits;
    out[3] = (word){.value = copysign(x, y)}.bits;
    out[4] = isnan(x) ? in.x.bits : bits_of(ldexp(x, (int)(in.z.bits % 4401) - 2200));
    out[5] = isfinite(x) && x != 0 ? (uint64_t)ilogb(x) : 0;
}

Test(soft_f64, comparisons_and_scaling_agree_with_the_host)
{
    const char *const expressions[] = {
        ("f64_less(x, y) | f64_less_equal(x, y) << 1 | f64_equal(x, y) << 2 | f64_isnan(x) << 3 | "
         "f64_isfinite(x) << 4"),
        "f64_fmax(x, y).bits",
        "f64_fmin(x, y).bits",
        "f64_copysign(x, y).bits",
        "f64_ldexp(x, (int)(z.bits % 4401) - 2200).bits",
        "f64_isfinite(x) && x.bits << 1 ? f64_ilogb(x) : 0"};
    require_bits(expressions, COUNT_OF(expressions), make_operands(2, 1000000), comparisons);
}

static void conversions(operands in, uint64_t *out)
{
    const double x = in.x.value;
    const float narrowed = (float)x;
    const uint32_t upper = (uint32_t)(in.x.bits >> 32);
    uint32_t narrowed_bits = 0x7fc00000;
    float single = 0;
    if (!isnan(x))
        memcpy(&narrowed_bits, &narrowed, sizeof narrowed);
    memcpy(&single, &upper, sizeof single);
    out[0] = narrowed_bits;
    out[1] = bits_of(single);
    out[2] = bits_of((double)(in.x.whole >> in.y.bits % 64));
    out[3] = bits_of((double)(in.x.bits >> in.y.bits % 64));
    out[4] = (uint64_t)(isnan(x)      ? 0
                        : x >= 0x1p63 ? INT64_MAX
                        : x < -0x1p63 ? INT64_MIN
                                      : (int64_t)x);
    out[5] = !(x > 0) ? 0 : x >= 0x1p64 ? UINT64_MAX : (uint64_t)x;
}

Test(soft_f64, conversions_round_as_the_host_does)
{
    const char *const expressions[] = {"as_uint(f64_to_float(x))",
                                       "f64_from_float(as_float((uint)(x.bits >> 32))).bits",
                                       "f64_from_long((long)x.bits >> y.bits % 64).bits",
                                       "f64_from_ulong(x.bits >> y.bits % 64).bits",
                                       "f64_to_long(x)",
                                       "f64_to_ulong(x)"};
    require_bits(expressions, COUNT_OF(expressions), make_operands(2, 1000000), conversions);
}
