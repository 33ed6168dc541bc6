/* sin, cos and atan2 in software f64, for arguments of any size, with C's special cases. */
#ifndef COMMON_SOFT_TRIGONOMETRIC_CL
#define COMMON_SOFT_TRIGONOMETRIC_CL

#include "common/soft/extended.cl"

#define SOFT_PI 0xc90fdaa22168c235UL

/* 128 zeros, then the binary places of 2 / pi. */
constant ulong soft_two_over_pi[20] = {0,
                                       0,
                                       0xa2f9836e4e441529UL,
                                       0xfc2757d1f534ddc0UL,
                                       0xdb6295993c439041UL,
                                       0xfe5163abdebbc561UL,
                                       0xb7246e3a424dd2e0UL,
                                       0x06492eea09d1921cUL,
                                       0xfe1deb1cb129a73eUL,
                                       0xe88235f52ebb4484UL,
                                       0xe99c7026b45f7e41UL,
                                       0x3991d639835339f4UL,
                                       0x9c845f8bbdf9283bUL,
                                       0x1ff897ffde05980fUL,
                                       0xef2f118b5a0a6d1fUL,
                                       0x6d367ecf27cb09b7UL,
                                       0x4f463f669e5fea2dUL,
                                       0x7527bac7ebe5f17bUL,
                                       0x3d0739f78a5292eaUL,
                                       0x6bfb5fb11f8d5d08UL};
/* atan(j / 4), in units of 2^-64. */
constant ulong soft_quarter_arctangents[5] = {0, 0x3eb6ebf25901bac5UL, 0x76b19c1586ed3da3UL,
                                              0xa4bc7d1934f70924UL, 0xc90fdaa22168c235UL};

/* |x| 2 / pi modulo 4, in units of 2^-126, for |x| >= 1/2. After Payne and Hanek: earlier places
 * of 2 / pi add multiples of 4, and later ones too little to matter. */
INLINE soft_pair soft_quarter_turns(soft_parts x)
{
    constant ulong *words = soft_two_over_pi + (x.exponent + 63) / 64;
    const int skip = (x.exponent + 63) % 64;
    const ulong first = soft_funnel_left(words[0], words[1], skip);
    const ulong second = soft_funnel_left(words[1], words[2], skip);
    const ulong tail = mul_hi(x.digits, soft_funnel_left(words[2], words[3], skip));
    soft_pair turns;
    turns.low = x.digits * second + tail;
    turns.high = x.digits * first + mul_hi(x.digits, second) + (ulong)(turns.low < tail);
    return turns;
}

/* sin(|x| + quadrant pi / 2). */
SOFT_FUNCTION f64 soft_sine(f64 x, uint quadrant)
{
    if (!f64_isfinite(x))
        return f64_from_bits(SOFT_NAN);
    soft_parts r = soft_unpack(f64_fabs(x));
    if (r.exponent >= -1) {
        soft_pair rest = soft_quarter_turns(r);
        const ulong nearest = (rest.high + (SOFT_TOP >> 2)) >> 62;
        quadrant += (uint)nearest;
        rest.high -= nearest << 62;
        const bool negative = (long)rest.high < 0;
        rest = soft_pair_negate_if(negative, rest);
        /* No double is within 2^-62 quarter turns of a whole number of them. */
        const int zeros = (int)clz(rest.high | 1);
        r = soft_times(soft_make(negative, soft_funnel_left(rest.high, rest.low, zeros), 1 - zeros),
                       soft_make(0, SOFT_PI, 0));
    }
    const bool sine = (quadrant & 1) == 0;
    const ulong fixed = soft_fixed(r, 64);
    const soft_parts series =
        soft_series(soft_inverse_factorials + (int)sine, 2, 10, mul_hi(fixed, fixed), true);
    soft_parts value = sine ? soft_times(r, series) : series;
    value.negative ^= quadrant >> 1 & 1;
    return soft_round(value);
}

INLINE f64 f64_sin(f64 x)
{
    return f64_from_bits(soft_sine(x, 0).bits ^ (x.bits & SOFT_TOP));
}

INLINE f64 f64_cos(f64 x)
{
    return soft_sine(x, 1);
}

/* atan(y / x) = atan c + atan((y - c x) / (x + c y)), for 0 <= y <= x with x > 0. The quarter c
 * nearest to y / x leaves the series an argument within 1/8. */
INLINE soft_parts soft_octant_angle(soft_parts y, soft_parts x)
{
    const ulong run = soft_fixed(x, 58 - x.exponent), rise = soft_fixed(y, 58 - x.exponent);
    const uint j = (uint)rint(4.0f * (float)(int)(rise >> 32) / (float)(int)(run >> 32));
    if (j != 0) {
        const long excess = (long)(4 * rise - j * run);
        y = soft_normalise(excess < 0, abs(excess), 0);
        x = soft_normalise(0, 4 * run + j * rise, 0);
    }
    return soft_plus(soft_normalise(0, soft_quarter_arctangents[j], -1),
                     soft_arc_series(soft_divide(y, x, true), true));
}

SOFT_FUNCTION f64 f64_atan2(f64 y, f64 x)
{
    if (!soft_ordered(x, y))
        return f64_from_bits(SOFT_NAN);
    const bool steep = soft_magnitude(y) > soft_magnitude(x);
    ulong large = max(soft_magnitude(x), soft_magnitude(y));
    ulong small = min(soft_magnitude(x), soft_magnitude(y));
    if (large == 0 || large == SOFT_INFINITY) {
        small = small == SOFT_INFINITY ? SOFT_ONE : 0;
        large = SOFT_ONE;
    }
    soft_parts angle =
        soft_octant_angle(soft_unpack(f64_from_bits(small)), soft_unpack(f64_from_bits(large)));
    if (steep || soft_negative(x)) { /* measured from pi / 2, or back from pi */
        angle.negative = soft_negative(x) ^ (uint)steep;
        angle = soft_plus(soft_make(0, SOFT_PI, steep ? 0 : 1), angle);
    }
    angle.negative = soft_negative(y);
    return soft_round(angle);
}

#endif
