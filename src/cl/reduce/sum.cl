/* Sums, means, inner products and counts. */
#include "reduce/total.cl"

#define PADDING make_values(W(0), W(0))
#define PARTS (IS_COMPLEX && OPERATION != REDUCE_ASUM && OPERATION != REDUCE_NORM_0 ? 2 : 1)

typedef struct {
    total part[PARTS];
} state;

#define EACH_PART(expression)          \
    state result;                      \
    UNROLL                             \
    for (int k = 0; k < PARTS; k++)    \
        result.part[k] = (expression); \
    return result

INLINE state identity(void)
{
    EACH_PART(make_total(W(0), W(0)));
}

INLINE reals term(values x, int part)
{
    if (OPERATION == REDUCE_NORM_0)
        return has_nan(x) ? part_sum(x) : w_equal(largest_part(x), W(0)) ? W(0) : W(1);
    return OPERATION == REDUCE_ASUM ? part_sum(x) : part == 0 ? x.re : x.im;
}

INLINE total absorb_part(total sum, const values *block, int part)
{
    reals heap[2 * BLOCK];
    UNROLL
    for (int j = 0; j < BLOCK; j++)
        heap[BLOCK + j] = term(block[j], part);
    return total_add_block(sum, heap);
}

INLINE state absorb(state s, const values *block, block_indices indices, const constants *given)
{
    EACH_PART(absorb_part(s.part[k], block, k));
}

INLINE state merge(state a, state b, const constants *given)
{
    EACH_PART(total_merge(a.part[k], b.part[k]));
}

INLINE state half_of(state s, bool odd)
{
    EACH_PART(total_half(s.part[k], odd));
}

INLINE reals finish_part(total sum, const constants *given)
{
#if OPERATION == REDUCE_MEAN
    return w_div(total_value(sum), w_splat(r_from_long(given->count)));
#else
    return total_value(sum);
#endif
}

INLINE values finish(state s, const constants *given)
{
    return make_values(finish_part(s.part[0], given),
                       PARTS == 2 ? finish_part(s.part[PARTS - 1], given) : W(0));
}
