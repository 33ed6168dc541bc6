/* Products. The exponent of a floating one is counted apart: each lane sees only some of the
 * factors, and must not overflow where the whole product does not. */
#include "reduce/lanes.cl"

#define PADDING make_values(W(1), W(0))

typedef struct {
    values fraction;
    longs exponent;
} state;

INLINE state identity(void)
{
    const state s = {PADDING, (longs)0};
    return s;
}

/* Brings z near 1, and adds the exponent that this takes from it to *exponent. */
INLINE values normalise(values z, words *exponent)
{
#if IS_INTEGER
    return z;
#else
    const reals unit = binade(largest_part(z));
    *exponent += exponent_of(unit);
    return values_scale(z, binade_inverse(unit));
#endif
}

INLINE state absorb(state s, const values *block, block_indices indices, const constants *given)
{
    words exponent = 0;
    UNROLL
    for (int j = 0; j < BLOCK; j++) {
        s.fraction = values_mul(s.fraction, normalise(block[j], &exponent));
        if (j % 4 == 3 || j == BLOCK - 1) /* a subnormal factor is left as small as epsilon */
            s.fraction = normalise(s.fraction, &exponent);
    }
    s.exponent += w_longs(exponent);
    return s;
}

INLINE state merge(state a, state b, const constants *given)
{
    words exponent = 0;
    a.fraction = normalise(values_mul(a.fraction, b.fraction), &exponent);
    a.exponent += b.exponent + w_longs(exponent);
    return a;
}

INLINE state half_of(state s, bool odd)
{
    const state part = {{HALF(reals, s.fraction.re, odd), HALF(reals, s.fraction.im, odd)},
                        HALF(longs, s.exponent, odd)};
    return part;
}

INLINE values finish(state s, const constants *given)
{
#if !IS_INTEGER
    /* Three steps, each by a normal power of two, reach past both ends of the range. */
    for (int i = 0; i < 3; i++) {
        const longs step =
            min(max(s.exponent, (longs)(1 - REAL_MAX_EXPONENT)), (longs)REAL_MAX_EXPONENT);
        s.fraction = values_scale(s.fraction, two_to(w_words(step)));
        s.exponent -= step;
    }
#endif
    return s.fraction;
}
