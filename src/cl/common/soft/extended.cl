/* What the elementary functions compute in: unrounded arithmetic on the 64 digits of soft_parts,
 * and power series in fixed point. The 11 spare bits absorb their errors, and one rounding ends
 * each. */
#ifndef COMMON_SOFT_EXTENDED_CL
#define COMMON_SOFT_EXTENDED_CL

#include "common/soft/arithmetic.cl"

/* Coefficients, in units of 2^-63. */
constant ulong soft_inverse_factorials[20] = {SOFT_TOP / 1,
                                              SOFT_TOP / 1,
                                              SOFT_TOP / 2,
                                              SOFT_TOP / 6,
                                              SOFT_TOP / 24,
                                              SOFT_TOP / 120,
                                              SOFT_TOP / 720,
                                              SOFT_TOP / 5040,
                                              SOFT_TOP / 40320,
                                              SOFT_TOP / 362880,
                                              SOFT_TOP / 3628800,
                                              SOFT_TOP / 39916800,
                                              SOFT_TOP / 479001600,
                                              SOFT_TOP / 6227020800,
                                              SOFT_TOP / 87178291200,
                                              SOFT_TOP / 1307674368000,
                                              SOFT_TOP / 20922789888000,
                                              SOFT_TOP / 355687428096000,
                                              SOFT_TOP / 6402373705728000,
                                              SOFT_TOP / 121645100408832000};
constant ulong soft_inverse_odds[12] = {SOFT_TOP / 1,  SOFT_TOP / 3,  SOFT_TOP / 5,  SOFT_TOP / 7,
                                        SOFT_TOP / 9,  SOFT_TOP / 11, SOFT_TOP / 13, SOFT_TOP / 15,
                                        SOFT_TOP / 17, SOFT_TOP / 19, SOFT_TOP / 21, SOFT_TOP / 23};

INLINE soft_parts soft_times(soft_parts x, soft_parts y)
{
    const ulong high = mul_hi(x.digits, y.digits);
    const int carry = (int)(high >> 63);
    return soft_make(x.negative ^ y.negative,
                     soft_funnel_left(high, x.digits * y.digits, 1 - carry),
                     x.exponent + y.exponent + carry);
}

/* |x| in units of 2^-places, which must fit. */
INLINE ulong soft_fixed(soft_parts x, int places)
{
    const int count = 63 - places - x.exponent;
    return count > 63 ? 0 : x.digits >> count;
}

INLINE soft_parts soft_plus(soft_parts x, soft_parts y)
{
    const int exponent = max(x.exponent, y.exponent) + 1;
    const ulong a = soft_fixed(x, 63 - exponent), b = soft_fixed(y, 63 - exponent);
    return soft_normalise(a < b ? y.negative : x.negative,
                          x.negative == y.negative ? a + b : max(a, b) - min(a, b), exponent);
}

/* The sum over n < terms <= 12 of coefficients[n stride] t^n, with -t for t if it `alternates`.
 * t is in units of 2^-64. */
INLINE soft_parts soft_series(constant ulong *coefficients, const int stride, const int terms,
                              ulong t, const bool alternates)
{
    ulong sum = 0;
#define SOFT_TERM(n) \
    if (n < terms)   \
        sum = coefficients[n * stride] + (alternates ? -mul_hi(t, sum) : mul_hi(t, sum));
    /* clang-format off */
    SOFT_TERM(11) SOFT_TERM(10) SOFT_TERM(9) SOFT_TERM(8) SOFT_TERM(7) SOFT_TERM(6)
    SOFT_TERM(5) SOFT_TERM(4) SOFT_TERM(3) SOFT_TERM(2) SOFT_TERM(1) SOFT_TERM(0)
#undef SOFT_TERM
    return soft_normalise(0, sum, 0);
    /* clang-format on */
}

/* atan t if `circular`, else atanh t, for |t| < 0.172. */
INLINE soft_parts soft_arc_series(soft_parts t, const bool circular)
{
    const ulong fixed = soft_fixed(t, 64);
    return soft_times(t, soft_series(soft_inverse_odds, 1, 12, mul_hi(fixed, fixed), circular));
}

SOFT_FUNCTION f64 f64_hypot(f64 x, f64 y)
{
    if (!f64_isfinite(x) || !f64_isfinite(y))
        return f64_from_bits(soft_is_infinite(x) || soft_is_infinite(y) ? SOFT_INFINITY : SOFT_NAN);
    if (soft_is_zero(x) && soft_is_zero(y))
        return f64_from_bits(0);
    const soft_parts a = soft_unpack(x), b = soft_unpack(y);
    return soft_round(soft_root(soft_plus(soft_times(a, a), soft_times(b, b))));
}

#endif
