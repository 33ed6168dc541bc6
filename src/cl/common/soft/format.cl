/* The binary64 format: its classes and order, taking a value apart, and rounding it back. */
#ifndef COMMON_SOFT_FORMAT_CL
#define COMMON_SOFT_FORMAT_CL

/* Structs, so that a stray operator fails to compile. */
typedef struct {
    ulong bits;
} f64;

typedef struct {
    f64 x, y;
} c128;

/* Copying these functions into every unrolled loop would make a kernel slow to build. Only add, mul
 * and fma are left to the compiler's choice, only on GPUs, where calls cost more, and only in
 * kernels with one short inner loop, which say so by defining INLINE_SOFT_F64. */
#define SOFT_FUNCTION static __attribute__((noinline))
#if defined(__x86_64__) || defined(__aarch64__) || !defined(INLINE_SOFT_F64)
#define SOFT_FREQUENT SOFT_FUNCTION
#else
#define SOFT_FREQUENT static
#endif

#define SOFT_TOP 0x8000000000000000UL
#define SOFT_ONE 0x3ff0000000000000UL
#define SOFT_INFINITY 0x7ff0000000000000UL
#define SOFT_NAN 0x7ff8000000000000UL
/* The exponent given to 0: below that of any product of two values. */
#define SOFT_ZERO_EXPONENT (-8192)

/* The value digits * 2^(exponent - 63). The top bit of `digits` is set, unless the value is 0. */
typedef struct {
    ulong digits;
    int exponent;
    uint negative;
} soft_parts;

/* clang-format off */
INLINE f64 f64_from_bits(ulong bits) { f64 x; x.bits = bits; return x; }
INLINE ulong f64_bits(f64 x) { return x.bits; }
INLINE ulong soft_magnitude(f64 x) { return x.bits & ~SOFT_TOP; }
INLINE uint soft_negative(f64 x) { return (uint)(x.bits >> 63); }
INLINE int soft_field(f64 x) { return (int)(x.bits >> 52) & 0x7ff; }
INLINE ulong soft_normal_digits(f64 x) { return x.bits << 11 | SOFT_TOP; }
INLINE f64 soft_signed(uint negative, ulong magnitude) { return f64_from_bits((ulong)negative << 63 | magnitude); }

INLINE bool soft_is_zero(f64 x) { return soft_magnitude(x) == 0; }
INLINE bool soft_is_infinite(f64 x) { return soft_magnitude(x) == SOFT_INFINITY; }
INLINE bool f64_isnan(f64 x) { return soft_magnitude(x) > SOFT_INFINITY; }
INLINE bool f64_isfinite(f64 x) { return soft_field(x) != 0x7ff; }
INLINE f64 f64_neg(f64 x) { return f64_from_bits(x.bits ^ SOFT_TOP); }
INLINE f64 f64_fabs(f64 x) { return f64_from_bits(soft_magnitude(x)); }
INLINE f64 f64_copysign(f64 x, f64 y) { return soft_signed(soft_negative(y), soft_magnitude(x)); }

/* An integer that is ordered as the values are. */
INLINE long soft_rank(f64 x) { return (long)(soft_negative(x) ? SOFT_TOP - x.bits : x.bits); }
INLINE bool soft_ordered(f64 x, f64 y) { return max(soft_magnitude(x), soft_magnitude(y)) <= SOFT_INFINITY; }
INLINE bool f64_less(f64 x, f64 y) { return soft_ordered(x, y) && soft_rank(x) < soft_rank(y); }
INLINE bool f64_less_equal(f64 x, f64 y) { return soft_ordered(x, y) && soft_rank(x) <= soft_rank(y); }
INLINE bool f64_equal(f64 x, f64 y) { return !f64_isnan(y) && (x.bits == y.bits || (x.bits | y.bits) << 1 == 0); }
INLINE f64 f64_fmax(f64 x, f64 y) { return f64_from_bits((f64_isnan(x) || f64_less(x, y)) ? y.bits : x.bits); }
INLINE f64 f64_fmin(f64 x, f64 y) { return f64_from_bits((f64_isnan(x) || f64_less(y, x)) ? y.bits : x.bits); }
/* clang-format on */

/* x >> count, for any count >= 0, with the lowest bit set if anything was lost. That "sticky" bit
 * is all that rounding needs to know of the rest. */
INLINE ulong soft_shift_sticky(ulong x, int count)
{
    const int places = min(count, 63);
    const ulong kept = x >> places;
    return kept | (ulong)(kept << places != x);
}

/* The upper word of (high, low) << count, and the lower word of (high, low) >> count, for a count
 * from 0 to 63. */
INLINE ulong soft_funnel_left(ulong high, ulong low, int count)
{
    return high << count | low >> 1 >> (63 - count);
}

INLINE ulong soft_funnel_right(ulong high, ulong low, int count)
{
    return low >> count | high << 1 << (63 - count);
}

INLINE soft_parts soft_make(uint negative, ulong digits, int exponent)
{
    soft_parts parts;
    parts.digits = digits;
    parts.exponent = exponent;
    parts.negative = negative;
    return parts;
}

/* soft_make for digits whose top bit may be clear. */
INLINE soft_parts soft_normalise(uint negative, ulong digits, int exponent)
{
    const int zeros = (int)clz(digits | 1);
    return soft_make(negative, digits << zeros, digits ? exponent - zeros : SOFT_ZERO_EXPONENT);
}

/* Inf and NaN come out as numbers with the exponent 1024. */
INLINE soft_parts soft_unpack(f64 x)
{
    if (soft_field(x) == 0)
        return soft_normalise(soft_negative(x), x.bits << 12, -1023);
    return soft_make(soft_negative(x), soft_normal_digits(x), soft_field(x) - 1023);
}

/* The magnitude for a biased exponent from 1 to 4000. The leading bit adds 1 to the exponent's
 * field, so a subnormal, which lacks it, gets 0, and a carry out of rounding needs no care. */
INLINE ulong soft_encode(ulong digits, int biased)
{
    const uint up = (((uint)digits & 0x7ff) + 0x3ff + ((uint)digits >> 11 & 1)) >> 11;
    return ((ulong)(biased - 1) << 52) + (digits >> 11) + up;
}

INLINE f64 soft_round(soft_parts x)
{
    int biased = x.exponent + 1023;
    if ((uint)(biased - 1) >= 0x7fe) {
        x.digits = biased > 0 ? SOFT_TOP : soft_shift_sticky(x.digits, 1 - biased);
        biased = biased > 0 ? 0x7ff : 1;
    }
    return soft_signed(x.negative, soft_encode(x.digits, biased));
}

#endif
