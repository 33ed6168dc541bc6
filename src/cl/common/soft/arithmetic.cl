/* The correctly rounded operations. They branch only on rare cases (Inf, NaN, subnormals, total
 * cancellation), so that the work-items of a GPU stay together. */
#ifndef COMMON_SOFT_ARITHMETIC_CL
#define COMMON_SOFT_ARITHMETIC_CL

#include "common/soft/format.cl"

/* The significand with its leading bit, if it has one, at bit 62. */
INLINE ulong soft_significand(ulong magnitude)
{
    return (magnitude << 11 & ~SOFT_TOP) >> 1 | (magnitude >> 52 ? SOFT_TOP >> 1 : 0);
}

/* A sum needs no normalised operands, and one that is subnormal is exact. */
SOFT_FREQUENT f64 f64_add(f64 x, f64 y)
{
    const bool swap = soft_magnitude(x) < soft_magnitude(y), opposed = (long)(x.bits ^ y.bits) < 0;
    const ulong leader = swap ? y.bits : x.bits;
    const ulong large = leader & ~SOFT_TOP, small = (swap ? x.bits : y.bits) & ~SOFT_TOP;
    const int biased = max((int)(large >> 52), 1);
    if (biased == 0x7ff)
        return f64_from_bits(large > SOFT_INFINITY || (opposed && small == large) ? SOFT_NAN
                                                                                  : leader);
    const ulong aligned =
        soft_shift_sticky(soft_significand(small), biased - max((int)(small >> 52), 1));
    const ulong sum = soft_significand(large) + (opposed ? -aligned : aligned);
    const int zeros = min((int)clz(sum | 1), biased);
    const ulong magnitude = min(soft_encode(sum << zeros, biased + 1 - zeros), SOFT_INFINITY);
    return f64_from_bits(sum ? (leader & SOFT_TOP) | magnitude : x.bits & y.bits & SOFT_TOP);
}

INLINE f64 f64_sub(f64 x, f64 y)
{
    return f64_add(x, f64_neg(y));
}

typedef struct {
    ulong high, low;
} soft_pair;

/* The product of factors below 2^63, whose cross terms therefore sum without a carry. */
INLINE soft_pair soft_multiply(ulong x, ulong y)
{
    const ulong x0 = (uint)x, x1 = x >> 32, y0 = (uint)y, y1 = y >> 32;
    const ulong least = x0 * y0, middle = x0 * y1 + x1 * y0 + (least >> 32);
    soft_pair product;
    product.high = x1 * y1 + (middle >> 32);
    product.low = middle << 32 | (uint)least;
    return product;
}

/* The product of factors of which one is Inf or NaN. */
INLINE f64 soft_special_product(f64 x, f64 y)
{
    const bool invalid = !soft_ordered(x, y) || soft_is_zero(x) || soft_is_zero(y);
    return f64_from_bits(invalid ? SOFT_NAN : ((x.bits ^ y.bits) & SOFT_TOP) | SOFT_INFINITY);
}

SOFT_FREQUENT f64 f64_mul(f64 x, f64 y)
{
    if (!f64_isfinite(x) || !f64_isfinite(y))
        return soft_special_product(x, y);
    const soft_parts a = soft_unpack(x), b = soft_unpack(y);
    const soft_pair product = soft_multiply(a.digits >> 1, b.digits >> 1);
    const int carry = (int)(product.high >> 61);
    return soft_round(soft_make(a.negative ^ b.negative,
                                product.high << (3 - carry) | (ulong)(product.low != 0),
                                a.exponent + b.exponent + carry));
}

/* soft_shift_sticky for 128 bits. */
INLINE soft_pair soft_pair_shift_sticky(ulong high, ulong low, int count)
{
    const bool far = count >= 64;
    const int places = min(count, 127) & 63;
    const ulong upper = far ? 0 : high, lower = far ? high : low;
    const ulong lost = (far ? low : 0) | soft_funnel_right(lower, 0, places);
    soft_pair shifted;
    shifted.high = upper >> places;
    shifted.low = soft_funnel_right(upper, lower, places) | (ulong)(lost != 0);
    return shifted;
}

INLINE soft_pair soft_pair_negate_if(bool negate, soft_pair x)
{
    const ulong mask = -(ulong)negate;
    x.high = (x.high ^ mask) + (ulong)(negate && x.low == 0);
    x.low = (x.low ^ mask) - mask;
    return x;
}

/* fma for any operands. Both terms are held in 128 bits. */
SOFT_FUNCTION f64 soft_general_fma(f64 x, f64 y, f64 z)
{
    if (max(max(soft_field(x), soft_field(y)), soft_field(z)) == 0x7ff) {
        const ulong product =
            f64_isfinite(x) && f64_isfinite(y) ? 0 : soft_special_product(x, y).bits;
        const bool invalid = f64_isnan(z) || (product != 0 && (product ^ z.bits) == SOFT_TOP);
        return f64_from_bits(invalid ? SOFT_NAN : product ? product : z.bits);
    }
    if (soft_is_zero(x) || soft_is_zero(y))
        return f64_from_bits(soft_is_zero(z) ? (x.bits ^ y.bits) & z.bits : z.bits);
    const soft_parts a = soft_unpack(x), b = soft_unpack(y), c = soft_unpack(z);
    const soft_pair product = soft_multiply(a.digits >> 1, b.digits >> 1);
    const uint product_negative = a.negative ^ b.negative;
    const int gap = a.exponent + b.exponent + 1 - c.exponent;
    const bool product_leads = gap > 0;

    soft_pair sum = soft_pair_shift_sticky(product_leads ? c.digits >> 2 : product.high,
                                           product_leads ? 0 : product.low, (int)abs(gap));
    sum = soft_pair_negate_if(product_negative != c.negative, sum);
    const ulong leading_low = product_leads ? product.low : 0;
    sum.low += leading_low;
    sum.high += (product_leads ? product.high : c.digits >> 2) + (ulong)(sum.low < leading_low);

    uint negative = product_leads ? product_negative : c.negative;
    int exponent = c.exponent + max(gap, 0) + 2;
    if ((long)sum.high <= 0) {
        const bool overturned = sum.high != 0;
        sum = soft_pair_negate_if(overturned, sum);
        negative ^= (uint)overturned;
        if (sum.high == 0) {
            negative = sum.low ? negative : 0;
            exponent = sum.low ? exponent - 64 : SOFT_ZERO_EXPONENT;
            sum.high = sum.low;
            sum.low = 0;
        }
    }
    const int zeros = (int)clz(sum.high | 1);
    const ulong digits =
        soft_funnel_left(sum.high, sum.low, zeros) | (ulong)(sum.low << zeros != 0);
    return soft_round(soft_make(negative, digits, exponent - zeros));
}

#ifdef LLVMPIPE
/* It runs both sides of every branch, so a short cut would only add to the work. */
#define f64_fma soft_general_fma
#else
/* While a sum of products accumulates, 64 bits nearly always do. That needs normal numbers, an
 * addend that loses no bit and stays even when it is aligned, so that only the product has a
 * sticky bit, and too little cancellation to lift that bit into the rounding. */
SOFT_FREQUENT f64 f64_fma(f64 x, f64 y, f64 z)
{
    const int ex = soft_field(x), ey = soft_field(y), ez = soft_field(z), gap = ex + ey - 1022 - ez;
    const soft_pair whole = soft_multiply(soft_normal_digits(x) >> 1, soft_normal_digits(y) >> 1);
    const ulong product = soft_shift_sticky(whole.high | (ulong)(whole.low != 0), max(-gap, 0));
    const ulong addend = soft_normal_digits(z) >> (2 + max(gap, 0));
    const long sum = (long)(addend + ((long)(x.bits ^ y.bits ^ z.bits) < 0 ? -product : product));
    const ulong size = abs(sum);
    const int zeros = (int)clz((uint)(size >> 32)), biased = ez + max(gap, 0) + 2 - zeros;
    if (min(min(ex, ey), min(ez, biased)) <= 0 || max(max(ex, ey), max(ez, biased)) >= 0x7ff ||
        max(gap + 1, zeros) > 9)
        return soft_general_fma(x, y, z);
    return f64_from_bits(((z.bits ^ (ulong)sum) & SOFT_TOP) | soft_encode(size << zeros, biased));
}
#endif

#define f64_mad f64_fma

typedef struct {
    ulong quotient, divisor;
    long rest;
    float inverse; /* 2^32 / divisor */
} soft_division;

/* Long division in which f32 guesses up to 18 more bits, to within 0.8 even where its own division
 * is as loose as OpenCL allows. So |rest| stays below the divisor, and wrapping does no harm. */
INLINE soft_division soft_division_step(soft_division d, const int bits)
{
    const long guess = (int)rint((float)(int)(d.rest >> 32) * d.inverse * (float)(1 << bits));
    d.quotient = (d.quotient << bits) + (ulong)guess;
    d.rest = (long)(((ulong)d.rest << bits) - (ulong)guess * d.divisor);
    return d;
}

/* x / y, for y other than 0, from the leading 62 bits of each. The quotient has 55 bits and a
 * sticky one, or all 64 bits if it is to be `full`. */
INLINE soft_parts soft_divide(soft_parts x, soft_parts y, const bool full)
{
    soft_division d;
    d.quotient = 0;
    d.divisor = y.digits >> 2;
    const int short_by = x.digits >> 2 < d.divisor;
    d.rest = (long)(x.digits >> 2 << short_by);
    d.inverse = 1.0f / (float)(int)(d.divisor >> 32);
    d = soft_division_step(soft_division_step(soft_division_step(d, 18), 18), 18);
    if (full)
        d = soft_division_step(d, 9);
    const ulong floored = d.quotient - (ulong)(d.rest < 0);
    return soft_make(x.negative ^ y.negative, full ? floored : floored << 9 | (ulong)(d.rest != 0),
                     x.exponent - y.exponent - short_by);
}

SOFT_FUNCTION f64 f64_div(f64 x, f64 y)
{
    if (!f64_isfinite(x) || !f64_isfinite(y) || soft_is_zero(y)) {
        const ulong top = soft_magnitude(x), bottom = soft_magnitude(y);
        if (!soft_ordered(x, y) || top == bottom)
            return f64_from_bits(SOFT_NAN);
        return soft_signed(soft_negative(x) ^ soft_negative(y), top > bottom ? SOFT_INFINITY : 0);
    }
    return soft_round(soft_divide(soft_unpack(x), soft_unpack(y), false));
}

/* The root of a positive x, to 55 bits and a sticky one. With the radicand scaled to [1, 4), f32
 * gives 18 bits of the fraction, and each of two Newton steps on the exact residue 18 more. */
INLINE soft_parts soft_root(soft_parts x)
{
    const ulong radicand = x.digits >> (3 - (x.exponent & 1));
    const float scaled = (float)(int)(radicand >> 32) * 0x1p-28f, inverse = rsqrt(scaled);
    ulong root = (ulong)(int)rint(scaled * inverse * 0x1p18f);
    long rest = (long)(radicand - (root * root << 24));
    root = (root << 18) + (ulong)(long)(int)rint((float)(int)(rest >> 16) * inverse * 0x1p-9f);
    rest = (long)((radicand << 12) - root * root);
    root = (root << 18) + (ulong)(long)(int)rint((float)(int)(rest >> 10) * inverse * 0x1p-9f);
    rest = (long)((radicand << 48) - root * root);
    return soft_make(0, (root - (ulong)(rest < 0)) << 9 | (ulong)(rest != 0), x.exponent >> 1);
}

SOFT_FUNCTION f64 f64_sqrt(f64 x)
{
    if (x.bits - 1 >= SOFT_INFINITY - 1)
        return f64_from_bits(soft_is_zero(x) || x.bits == SOFT_INFINITY ? x.bits : SOFT_NAN);
    return soft_round(soft_root(soft_unpack(x)));
}

SOFT_FUNCTION f64 f64_ldexp(f64 x, int n)
{
    soft_parts parts = soft_unpack(x);
    parts.exponent += clamp(n, -4096, 4096);
    return f64_from_bits(f64_isfinite(x) ? soft_round(parts).bits : x.bits);
}

INLINE int f64_ilogb(f64 x)
{
    return !f64_isfinite(x) ? INT_MAX : soft_is_zero(x) ? INT_MIN : soft_unpack(x).exponent;
}

#endif
