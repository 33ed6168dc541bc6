/* Sums in twice the working precision: the rounding error of each product and addition is computed
 * exactly, and collected in a second number (Ogita, Rump and Oishi's Dot2). */
#ifndef LSTSQ_TWOFOLD_CL
#define LSTSQ_TWOFOLD_CL

#include "common/pack.cl"

typedef struct {
    pack high, low;
} twofold;

INLINE twofold twofold_of(pack high, pack low)
{
    twofold made;
    made.high = high;
    made.low = low;
    return made;
}

INLINE twofold twofold_zero(void)
{
    return twofold_of(p_splat(S(0)), p_splat(S(0)));
}

INLINE twofold twofold_add(twofold x, twofold y)
{
    const pack sum = p_add(x.high, y.high), taken = p_sub(sum, x.high);
    const pack error = p_add(p_sub(x.high, p_sub(sum, taken)), p_sub(y.high, taken));
    return twofold_of(sum, p_add(x.low, p_add(y.low, error)));
}

/* The same value, with a low part under an ulp of the high one. */
INLINE twofold twofold_normal(twofold x)
{
    const pack zero = p_splat(S(0));
    return twofold_add(twofold_of(x.high, zero), twofold_of(x.low, zero));
}

/* Compilers fuse a plain product into the additions that use it, even across statements, and then
 * the error computed here would be counted twice. They leave an fma alone. */
INLINE twofold twofold_product_parts(pack x, pack y)
{
    const pack product = p_fma_parts(x, y, p_splat(S(0)));
    return twofold_of(product, p_fma_parts(x, y, p_neg(product)));
}

/* sum + x y */
INLINE twofold twofold_mad(pack x, pack y, twofold sum)
{
#if IS_COMPLEX
    sum = twofold_add(sum, twofold_product_parts(p_real_parts(x), y));
    return twofold_add(sum, twofold_product_parts(p_imag_parts(x), p_times_i(y)));
#else
    return twofold_add(sum, twofold_product_parts(x, y));
#endif
}

/* Adds to, or if `fresh` starts, a sum whose low part is stored `pitch` after its high one. */
INLINE void add_to_sums(twofold sum, bool fresh, long pitch, global scalar *entry)
{
    if (!fresh)
        sum = twofold_add(twofold_of(PACK_AT(global, entry), PACK_AT(global, entry + pitch)), sum);
    PACK_AT(global, entry) = sum.high;
    PACK_AT(global, entry + pitch) = sum.low;
}

#endif
