/* exp, log and log1p in software f64, with C's special cases. */
#ifndef COMMON_SOFT_EXPONENTIAL_CL
#define COMMON_SOFT_EXPONENTIAL_CL

#include "common/soft/extended.cl"

/* The leading digits of each. */
#define SOFT_LN2 0xb17217f7d1cf79acUL
#define SOFT_SQRT2 0xb504f333f9de6484UL
#define SOFT_LOG2E_HIGH 0xb8aa3b295c17f0bbUL
#define SOFT_LOG2E_LOW 0xbe87fed0691d3e88UL

/* 2^(j/16), in units of 2^-63. */
constant ulong soft_sixteenth_powers[16] = {
    0x8000000000000000UL, 0x85aac367cc487b15UL, 0x8b95c1e3ea8bd6e7UL, 0x91c3d373ab11c336UL,
    0x9837f0518db8a96fUL, 0x9ef5326091a111aeUL, 0xa5fed6a9b15138eaUL, 0xad583eea42a14ac6UL,
    0xb504f333f9de6484UL, 0xbd08a39f580c36bfUL, 0xc5672a115506daddUL, 0xce248c151f8480e4UL,
    0xd744fccad69d6af4UL, 0xe0ccdeec2a94e111UL, 0xeac0c6e7dd24392fUL, 0xf5257d152486cc2cUL};

/* e^t = 2^n 2^(j/16) e^r, where t log2 e = n + j/16 + r / ln 2. */
INLINE soft_parts soft_exponential(soft_parts t)
{
    if (t.exponent > 10)
        return soft_make(0, SOFT_TOP, t.negative ? -4096 : 4096);
    const ulong tail = mul_hi(t.digits, SOFT_LOG2E_LOW), low = t.digits * SOFT_LOG2E_HIGH + tail;
    const ulong high = mul_hi(t.digits, SOFT_LOG2E_HIGH) + (ulong)(low < tail);
    const soft_pair power =
        soft_pair_negate_if(t.negative, soft_pair_shift_sticky(high, low, 62 - t.exponent));
    const ulong r = mul_hi(power.low << 4 >> 4, SOFT_LN2);
    return soft_times(soft_make(0, soft_sixteenth_powers[power.low >> 60], (int)power.high),
                      soft_series(soft_inverse_factorials, 1, 10, r, false));
}

/* log(2^n (1 + f)) = n ln 2 + 2 atanh(f / (2 + f)), for 1 + f within a factor sqrt(2) of 1. */
INLINE soft_parts soft_reduced_logarithm(int n, soft_parts f)
{
    const soft_parts two_plus_f = soft_plus(soft_make(0, SOFT_TOP, 1), f);
    soft_parts rest = soft_arc_series(soft_divide(f, two_plus_f, true), false);
    rest.exponent++;
    const soft_parts whole =
        soft_times(soft_normalise(n < 0, abs(n), 63), soft_make(0, SOFT_LN2, -1));
    return n == 0 ? rest : soft_plus(whole, rest);
}

/* The n and f of a positive x. */
INLINE int soft_nearest_exponent(soft_parts x)
{
    return x.exponent + (x.digits > SOFT_SQRT2);
}

INLINE soft_parts soft_excess(soft_parts x)
{
    return x.digits > SOFT_SQRT2 ? soft_normalise(1, -x.digits, -1)
                                 : soft_normalise(0, x.digits - SOFT_TOP, 0);
}

INLINE soft_parts soft_logarithm(soft_parts x)
{
    return soft_reduced_logarithm(soft_nearest_exponent(x), soft_excess(x));
}

SOFT_FUNCTION f64 f64_exp(f64 x)
{
    return f64_from_bits(f64_isnan(x) ? SOFT_NAN
                                      : soft_round(soft_exponential(soft_unpack(x))).bits);
}

SOFT_FUNCTION f64 f64_log(f64 x)
{
    if (soft_is_zero(x))
        return soft_signed(1, SOFT_INFINITY);
    if (x.bits >= SOFT_INFINITY)
        return f64_from_bits(x.bits == SOFT_INFINITY ? x.bits : SOFT_NAN);
    return soft_round(soft_logarithm(soft_unpack(x)));
}

SOFT_FUNCTION f64 f64_log1p(f64 x)
{
    if (soft_is_zero(x) || x.bits == SOFT_INFINITY)
        return x;
    if (f64_isnan(x) || (x.bits >= (SOFT_TOP | SOFT_ONE)))
        return f64_from_bits(x.bits == (SOFT_TOP | SOFT_ONE) ? SOFT_TOP | SOFT_INFINITY : SOFT_NAN);
    const soft_parts f = soft_unpack(x), sum = soft_plus(soft_make(0, SOFT_TOP, 0), f);
    const int n = soft_nearest_exponent(sum);
    return soft_round(soft_reduced_logarithm(n, n == 0 ? f : soft_excess(sum)));
}

#endif
