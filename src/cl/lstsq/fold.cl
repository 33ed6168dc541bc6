/* A team folds the rows of [A b], a block at a time, into a triangle in local memory. Each step is
 * the Householder reflection that clears one column of the block against the triangle's diagonal:
 *
 *     [ d  r ]      [ d' r' ]     d' = sqrt(d^2 + u'u)        r' = (d r + u'X) / d'
 *     [ u  X ]  ->  [ 0  X' ]     X' = X - u (r + r') / (d + d')
 *
 * [A b] has at most WIDTH columns. */
#ifndef LSTSQ_FOLD_CL
#define LSTSQ_FOLD_CL

#include "lstsq/rows.cl"

typedef struct {
    real growth, over_diagonal, over_head; /* d' - d, 1 / d' and 1 / (d + d') */
} reflection;

/* A column whose squares come near underflow has no accurate norm. It is far below the rounding
 * error of the scaled matrix, so it is dropped. Factors of 0 still pass NaN and Inf on. */
INLINE reflection reflect(real diagonal, real squares)
{
    const real after = r_sqrt(r_mad(diagonal, diagonal, squares)), head = r_add(diagonal, after);
    const bool negligible = r_less(squares, r_two_to(IS_DOUBLE ? -900 : -92));
    const real over_both = negligible ? R(0) : r_div(R(1), r_mul(after, head));
    reflection h;
    h.over_diagonal = r_mul(over_both, head);
    h.over_head = r_mul(over_both, after);
    h.growth = r_mul(squares, h.over_head);
    return h;
}

/* Takes r to r', given u'X, and returns the weight w in X' = X + u w. r' is formed as r plus an
 * increment, so that a long run of blocks costs the triangle one rounding each. */
INLINE pack reflect_row(reflection h, pack dot, local scalar *row)
{
    const pack before = PACK_AT(local, row);
    const pack after =
        p_add(before, p_scale(p_sub(dot, p_scale(before, h.growth)), h.over_diagonal));
    PACK_AT(local, row) = after;
    return p_scale(p_add(before, after), r_neg(h.over_head));
}

/* Each style defines TEAM, BLOCK_ROWS, TRIANGLE_SIZE, fold_scratch, and
 *
 *     triangle_row(i, width)    entry (i, j) of the triangle, for j >= i, is at this plus j
 *     fold_rows(...)            the first `steps` rows of the triangle for the rows from `first`
 *                               to `end`, which are at most `span`, a number common to the group */
#if CPU_KERNELS
#include "lstsq/fold_cpu.cl"
#else
#include "lstsq/fold_gpu.cl"
#endif

#endif
