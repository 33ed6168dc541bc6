/* Conversions to and from software f64. They work on the bits of a float, since a device may flush
 * subnormal floats to 0. */
#ifndef COMMON_SOFT_CONVERT_CL
#define COMMON_SOFT_CONVERT_CL

#include "common/soft/format.cl"

INLINE f64 f64_from_float(float x)
{
    const uint negative = as_uint(x) >> 31, magnitude = as_uint(x) & 0x7fffffff;
    if (magnitude == 0)
        return soft_signed(negative, 0);
    if (magnitude >= 0x7f800000)
        return f64_from_bits(magnitude > 0x7f800000 ? SOFT_NAN
                                                    : (ulong)negative << 63 | SOFT_INFINITY);
    const int zeros = magnitude < 0x800000 ? (int)clz(magnitude) - 8 : 0;
    return soft_signed(negative,
                       ((ulong)(magnitude << zeros) << 29) + ((ulong)(1023 - 127 - zeros) << 52));
}

INLINE float f64_to_float(f64 x)
{
    const int biased = soft_field(x) - 1023 + 127;
    /* 24 bits and 7 to round by. Subnormal doubles are so small that a leading 1 changes nothing.
     */
    const uint digits = (uint)soft_shift_sticky(soft_normal_digits(x), 33 + max(1 - biased, 0));
    const uint rounded =
        ((uint)max(biased - 1, 0) << 23) + ((digits + 0x3f + (digits >> 7 & 1)) >> 7);
    return as_float(f64_isnan(x)
                        ? 0x7fc00000
                        : soft_negative(x) << 31 | (biased >= 0xff ? 0x7f800000 : rounded));
}

INLINE f64 f64_from_ulong(ulong x)
{
    const soft_parts parts = soft_normalise(0, x, 63);
    return f64_from_bits(x ? soft_encode(parts.digits, parts.exponent + 1023) : 0);
}

INLINE f64 f64_from_long(long x)
{
    /* Mesa loses the sign of a widened int if it comes from a comparison. */
    return f64_from_bits(((ulong)x & 1UL << 63) | f64_from_ulong(abs(x)).bits);
}

/* These two go towards zero and saturate; NaN gives 0. */
INLINE ulong f64_to_ulong(f64 x)
{
    const int exponent = soft_field(x) - 1023;
    if (x.bits > SOFT_INFINITY || exponent < 0)
        return 0;
    return exponent > 63 ? ULONG_MAX : soft_normal_digits(x) >> (63 - exponent);
}

INLINE long f64_to_long(f64 x)
{
    const ulong magnitude = min(f64_to_ulong(f64_fabs(x)), SOFT_TOP - 1 + soft_negative(x));
    return (long)(soft_negative(x) ? -magnitude : magnitude);
}

#endif
