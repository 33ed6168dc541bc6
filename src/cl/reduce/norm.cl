/* p-norms in one pass: the sum of (|x| / scale)^p, where the scale follows the peak, which is the
 * largest magnitude so far, or for p < 0 the smallest. POWER is p if that is a small whole number,
 * and otherwise 0; NEGATIVE says that p < 0.
 *
 * The scale is the peak with its low bits cleared. For a small p it is a power of two, and scaling
 * is exact. A large p keeps just enough bits for the terms not to overflow. Then each change of
 * scale shrinks the old sum severalfold, and the roundings of many changes cannot add up. */
#include "reduce/total.cl"

#define PADDING make_values(W(NEGATIVE ? INFINITY : 0), W(0))

typedef struct {
    reals peak;
    total sum;
} state;

/* unit * fraction, in two parts whose inverses are normal. */
typedef struct {
    reals unit, fraction;
} scale;

INLINE state identity(void)
{
    const state s = {PADDING.re, {W(0), W(0)}};
    return s;
}

INLINE reals further(reals peak, reals size)
{
    return NEGATIVE ? w_min(peak, size) : w_max(peak, size);
}

INLINE scale scale_of(reals peak, const constants *given)
{
    /* For |p| < 1 the terms are in range as they are, and would not be once scaled. */
    if (POWER == 0 && given->scale_mask == 0)
        peak = W(1);
    scale result = {binade(peak), W(1)};
    if (POWER == 0) {
        const reals least = two_to((words)-REAL_DIGITS);
        const reals fraction = w_min(W(4), w_max(least, w_mul(peak, binade_inverse(result.unit))));
        result.fraction =
            w_from_bits(w_bits(fraction) & (word)(given->scale_mask | -((word)1 << FRACTION_BITS)));
    }
    return result;
}

/* x^(y[0] + y[1]), where y[0] is short enough for its product with an exponent to be exact. Unlike
 * pow it loses nothing to the rounding of y; and PoCL 3.1's pow is wrong for vectors of doubles. */
INLINE reals power(reals x, const real y[2])
{
    const reals unit = binade(w_mul(x, W(M_SQRT2_F))), exponent = w_from_words(exponent_of(unit));
    const reals exact = w_mul(w_splat(y[0]), exponent);
    const reals rest = w_mad(w_splat(r_add(y[0], y[1])), w_log2(w_mul(x, binade_inverse(unit))),
                             w_mul(w_splat(y[1]), exponent));
    const words whole = w_truncate(
        w_min(W(REAL_MAX_EXPONENT), w_max(W(1 - REAL_MAX_EXPONENT), w_add(exact, rest))));
    return w_mul(w_exp2(w_add(w_sub(exact, w_from_words(whole)), rest)), two_to(whole));
}

INLINE reals raise(reals x, const constants *given)
{
    if (POWER == 0)
        return power(x, given->p);
    const int n = NEGATIVE ? -POWER : POWER;
    const reals square = w_mul(x, x);
    const reals whole = n == 1 ? x : n == 2 ? square : w_mul(square, n == 3 ? x : square);
    return NEGATIVE ? w_div(W(1), whole) : whole;
}

/* The sum of a state, in terms of another scale. */
INLINE total rescale(state s, scale to, const constants *given)
{
    const scale from = scale_of(s.peak, given);
    const reals units = w_mul(from.unit, binade_inverse(to.unit));
    if (POWER > 0)
        return total_scale(s.sum, raise(units, given));
    const mask same = w_equal(from.unit, to.unit) && w_equal(from.fraction, to.fraction);
    if (!w_any(!same))
        return s.sum;
    const reals weight = raise(w_mul(units, w_div(from.fraction, to.fraction)), given);
    return total_scale(s.sum, same ? W(1) : weight);
}

/* Rescaling is much of the work for a short row, so a state with no earlier terms skips it. */
INLINE state absorb_after(const bool earlier, state s, const values *block, const constants *given)
{
    reals sizes[BLOCK], heap[2 * BLOCK], peak = s.peak;
    UNROLL
    for (int j = 0; j < BLOCK; j++) {
        sizes[j] = POWER == 2 ? largest_part(block[j]) : magnitude(block[j]);
        peak = further(peak, sizes[j]);
    }
    const scale to = scale_of(peak, given);
    const reals by_unit = binade_inverse(to.unit),
                by_fraction = POWER == 0 ? w_div(W(1), to.fraction) : W(1);
#if POWER != 0 && IS_BUILT_IN
    UNROLL
#endif
    for (int j = 0; j < BLOCK; j++) {
        const values scaled = values_scale(block[j], by_unit);
        reals size = w_mul(sizes[j], by_unit);
        if (IS_COMPLEX && NEGATIVE) /* the norm may be in range where a magnitude is not */
            size = w_equal(sizes[j], W(INFINITY)) ? magnitude(scaled) : size;
        heap[BLOCK + j] = POWER == 2 ? square_sum(scaled)
                                     : raise(POWER == 0 ? w_mul(size, by_fraction) : size, given);
    }
    const state next = {peak, earlier ? total_add_block(rescale(s, to, given), heap)
                                      : make_total(block_sum(heap), W(0))};
    return next;
}

INLINE state absorb(state s, const values *block, block_indices indices, const constants *given)
{
    return absorb_after(true, s, block, given);
}

INLINE state choose_state(mask condition, state yes, state no)
{
    const state s = {
        condition ? yes.peak : no.peak,
        {condition ? yes.sum.high : no.sum.high, condition ? yes.sum.low : no.sum.low}};
    return s;
}

INLINE state merge(state a, state b, const constants *given)
{
    const mask b_leads = NEGATIVE ? w_less(b.peak, a.peak) : w_less(a.peak, b.peak);
    state lead = choose_state(b_leads, b, a);
    lead.sum = total_merge(lead.sum,
                           rescale(choose_state(b_leads, a, b), scale_of(lead.peak, given), given));
    return lead;
}

INLINE state half_of(state s, bool odd)
{
    const state part = {HALF(reals, s.peak, odd), total_half(s.sum, odd)};
    return part;
}

INLINE values finish(state s, const constants *given)
{
    const scale from = scale_of(s.peak, given);
    const reals sum = total_value(s.sum);
    const reals root = POWER == 1 ? sum : POWER == 2 ? w_sqrt(sum) : power(sum, given->inverse_p);
    return make_values(w_mul(w_mul(root, from.fraction), from.unit), W(0));
}
