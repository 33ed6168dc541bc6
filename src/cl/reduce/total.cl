/* A compensated sum: `high` is the plain running sum, and `low` gathers what its roundings lost. */
#ifndef REDUCE_TOTAL_CL
#define REDUCE_TOTAL_CL

#include "reduce/lanes.cl"

typedef struct {
    reals high, low;
} total;

INLINE total make_total(reals high, reals low)
{
    const total sum = {high, low};
    return sum;
}

/* Knuth's two-sum. */
INLINE total total_add(total sum, reals x)
{
    const reals high = w_add(sum.high, x), taken = w_sub(high, sum.high);
    const reals lost = w_add(w_sub(sum.high, w_sub(high, taken)), w_sub(x, taken));
    return make_total(high, IS_INTEGER ? W(0) : w_add(sum.low, lost));
}

/* Adds BLOCK terms, pairwise among themselves. The array is a heap, of twice that length, with the
 * terms in its second half. */
INLINE reals block_sum(reals *heap)
{
    UNROLL
    for (int i = BLOCK - 1; i > 0; i--)
        heap[i] = w_add(heap[2 * i], heap[2 * i + 1]);
    return heap[1];
}

INLINE total total_add_block(total sum, reals *heap)
{
    return total_add(sum, block_sum(heap));
}

INLINE total total_merge(total a, total b)
{
    return total_add(make_total(a.high, w_add(a.low, b.low)), b.high);
}

INLINE total total_scale(total sum, reals by)
{
    return make_total(w_mul(sum.high, by), w_mul(sum.low, by));
}

INLINE total total_half(total sum, bool odd)
{
    return make_total(HALF(reals, sum.high, odd), HALF(reals, sum.low, odd));
}

/* An infinite sum leaves NaN in `low`. */
INLINE reals total_value(total sum)
{
    return w_is_nan(sum.low) ? sum.high : w_add(sum.high, sum.low);
}

#endif
