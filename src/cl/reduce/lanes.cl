/* The type `reals`: WIDTH values of type `real` side by side, with the w_ operations. WIDTH is 1
 * but on a CPU, so each operator is written once. Comparisons give a `mask`, which takes the
 * language's own !, &&, || and ?: lane by lane. */
#ifndef REDUCE_LANES_CL
#define REDUCE_LANES_CL

#include "common/storage.cl"

/* clang-format off */
#if REAL_BYTES == 8
#define WORD long
#else
#define WORD int
#endif
typedef WORD word;

#if WIDTH == 1
typedef real reals;
typedef word words;
typedef long longs;
typedef bool mask;
#define w_add r_add
#define w_sub r_sub
#define w_mul r_mul
#define w_div r_div
#define w_mad r_mad
#define w_abs r_abs
#define w_max r_max
#define w_min r_min
#define w_sqrt r_sqrt
#define w_less r_less
#define w_equal r_equal
#define w_is_nan r_is_nan
#define w_any(condition) (condition)
#define w_splat(x) (x)
#define w_from_words r_from_long
#define w_longs(x) ((long)(x))
#define w_words(x) ((word)(x))
#if IS_DOUBLE
#define w_bits(x) ((long)f64_bits(x))
#define w_from_bits f64_from_bits
#define w_truncate f64_to_long
#else
#define w_bits as_int
#define w_from_bits as_float
#define w_truncate convert_int
#endif

#else
#if !IS_INTEGER
#define REALS REAL_VECTOR(WIDTH)
#elif DTYPE == I32 || DTYPE == I64
#define REALS JOIN(WORD, WIDTH)
#else
#define REALS JOIN(JOIN(u, WORD), WIDTH)
#endif
typedef REALS reals;
typedef reals unaligned_reals __attribute__((aligned(REAL_BYTES)));
typedef JOIN(WORD, WIDTH) words;
typedef JOIN(long, WIDTH) longs;
typedef words mask;
INLINE reals w_add(reals x, reals y) { return x + y; }
INLINE reals w_sub(reals x, reals y) { return x - y; }
INLINE reals w_mul(reals x, reals y) { return x * y; }
INLINE reals w_div(reals x, reals y) { return x / y; }
INLINE reals w_mad(reals x, reals y, reals z) { return x * y + z; }
/* These two drop a NaN in y. */
INLINE reals w_max(reals x, reals y) { return x < y ? y : x; }
INLINE reals w_min(reals x, reals y) { return y < x ? y : x; }
INLINE mask w_less(reals x, reals y) { return x < y; }
INLINE mask w_equal(reals x, reals y) { return x == y; }
INLINE mask w_is_nan(reals x) { return !w_equal(x, x); }
#define w_sqrt sqrt
#define w_truncate w_words
#define w_any any
#define w_splat(x) ((reals)(x))
#define w_from_words JOIN(convert_, REALS)
#define w_longs JOIN(convert_long, WIDTH)
#define w_words JOIN(convert_, JOIN(WORD, WIDTH))
#define w_bits JOIN(as_, JOIN(WORD, WIDTH))
#define w_from_bits JOIN(as_, REALS)
#if IS_INTEGER
INLINE reals w_abs(reals x) { return w_from_bits(abs(x)); }
#else
INLINE reals w_abs(reals x) { return w_from_bits(w_bits(x) & (word)(~0UL >> (65 - 8 * REAL_BYTES))); }
#endif
#endif

#if IS_BUILT_IN
#define w_log2 log2
#define w_exp2 exp2
#else
#define LOG_OF_2 f64_from_bits(0x3fe62e42fefa39efUL)
#define LOG2_OF_E f64_from_bits(0x3ff71547652b82feUL)
#define w_log2(x) r_mul(r_log(x), LOG2_OF_E)
#define w_exp2(x) r_exp(r_mul(x, LOG_OF_2))
#endif
/* clang-format on */

#define W(constant) w_splat(R(constant))

/* The odd or the even lanes of a vector, twice over. */
#if WIDTH == 1
#define HALF(type, x, odd_ones) (x)
#else
#define HALF(type, x, odd_ones) ((odd_ones) ? (type)((x).odd, (x).odd) : (type)((x).even, (x).even))
#endif

typedef union {
    reals whole;
    real lane[WIDTH];
} real_lanes;

typedef union {
    longs whole;
    long lane[WIDTH];
} long_lanes;

/* WIDTH scalars, with the parts of complex ones apart. `im` means nothing for a real dtype. */
typedef struct {
    reals re, im;
} values;

INLINE values make_values(reals re, reals im)
{
    const values z = {re, im};
    return z;
}

INLINE values choose(mask condition, values yes, values no)
{
    return make_values(condition ? yes.re : no.re, condition ? yes.im : no.im);
}

INLINE values values_scale(values z, reals by)
{
    return make_values(w_mul(z.re, by), w_mul(z.im, by));
}

INLINE values values_mul(values z, values w)
{
    if (!IS_COMPLEX)
        return make_values(w_mul(z.re, w.re), W(0));
    return make_values(w_sub(w_mul(z.re, w.re), w_mul(z.im, w.im)),
                       w_mad(z.re, w.im, w_mul(z.im, w.re)));
}

INLINE reals square_sum(values z)
{
    return IS_COMPLEX ? w_mad(z.re, z.re, w_mul(z.im, z.im)) : w_mul(z.re, z.re);
}

INLINE reals part_sum(values z)
{
    return IS_COMPLEX ? w_add(w_abs(z.re), w_abs(z.im)) : w_abs(z.re);
}

INLINE reals largest_part(values z)
{
    return IS_COMPLEX ? w_max(w_abs(z.re), w_abs(z.im)) : w_abs(z.re);
}

INLINE mask has_nan(values z)
{
    return IS_COMPLEX ? w_is_nan(z.re) || w_is_nan(z.im) : w_is_nan(z.re);
}

#if !IS_INTEGER
#define FRACTION_BITS (REAL_DIGITS - 1)
#define ONE_BITS ((word)REAL_MAX_EXPONENT << FRACTION_BITS)

/* The greatest power of two not above `size`, kept to where it and its inverse are normal. */
INLINE reals binade(reals size)
{
    const word step = (word)1 << FRACTION_BITS;
    const words exponent = w_bits(size) & (2 * ONE_BITS + step);
    return w_from_bits(min(max(exponent, (words)step), (words)(2 * ONE_BITS - step)));
}

INLINE reals binade_inverse(reals power)
{
    return w_from_bits(2 * ONE_BITS - w_bits(power));
}

/* These two are for normal powers of two. */
INLINE words exponent_of(reals power)
{
    return (w_bits(power) >> FRACTION_BITS) - REAL_MAX_EXPONENT;
}

INLINE reals two_to(words exponent)
{
    return w_from_bits((exponent + REAL_MAX_EXPONENT) << FRACTION_BITS);
}

/* |z|, which unlike hypot passes every NaN on. */
INLINE reals magnitude(values z)
{
    if (!IS_COMPLEX)
        return w_abs(z.re);
    const reals unit = binade(largest_part(z));
    return w_mul(w_sqrt(square_sum(values_scale(z, binade_inverse(unit)))), unit);
}
#endif

#endif
