/* The steps of Householder QR with column pivoting. A matrix is `count` columns of `length`
 * consecutive elements, and a group works on one column at a time. */
#ifndef QR_PIVOTING_CL
#define QR_PIVOTING_CL

#include "common/group.cl"
#include "common/pack.cl"
#include "qr/reflector.cl"
#include "shared/pivoted.h"

/* One matrix, and what is kept about its columns and steps. Without pivoting, nothing is. */
typedef struct {
    global scalar *a, *taus;
    global real *facts, *notes;
    global long *order;
    global int *rank;
    pivoting_layout layout;
    real tolerance;
} pivoting;

#define PIVOTING_PARAMETERS                                                                     \
    global scalar *a, long a_offset, global scalar *taus, long taus_offset, global real *facts, \
        long facts_offset, global real *notes, long notes_offset, global long *order,           \
        long order_offset, global int *ranks, long ranks_offset, pivoting_layout layout,        \
        real tolerance

/* In a kernel that has those parameters, one matrix of its batch. */
#define PIVOTING_OF(system)                                                                        \
    {                                                                                              \
        a + a_offset + (system)*layout.system_pitch, taus + taus_offset + (system)*layout.steps,   \
            facts + facts_offset + (system)*COLUMN_FACTS *layout.count,                            \
            notes + notes_offset + (system)*STEP_FACTS *layout.steps,                              \
            order + order_offset + (system)*layout.count, ranks + ranks_offset + (system), layout, \
            tolerance                                                                              \
    }

#define COLUMN(p, c) ((p)->a + (c) * (p)->layout.pitch)
#define FACT(p, fact, c) (p)->facts[(fact) * (p)->layout.count + (c)]

/* Element i of a column always belongs to the same work-item, so none waits for another's. */
INLINE long first_mine(long from)
{
    return from + ((local_index() - from) & (GROUP_SIZE - 1));
}

/* The sum of conj(x[i]) y[i] over this work-item's elements of [from, to). */
INLINE scalar my_product(global const scalar *x, global const scalar *y, long from, long to)
{
    scalar sum = S(0);
#if PACK > 1
    pack sums[4] = {0};
    for (; from + 4 * PACK <= to; from += 4 * PACK) {
        UNROLL
        for (int u = 0; u < 4; u++)
            sums[u] = p_mad(p_conj(PACK_AT(global, x + from + u * PACK)),
                            PACK_AT(global, y + from + u * PACK), sums[u]);
    }
    for (; from + PACK <= to; from += PACK)
        sums[0] = p_mad(p_conj(PACK_AT(global, x + from)), PACK_AT(global, y + from), sums[0]);
    sum = p_total(p_add(p_add(sums[0], sums[1]), p_add(sums[2], sums[3])));
#endif
    for (long i = first_mine(from); i < to; i += GROUP_SIZE)
        sum = s_mad(s_conj(x[i]), y[i], sum);
    return sum;
}

INLINE real squared_norm(global const scalar *x, long from, long to, local scalar *scratch)
{
    scalar sum = my_product(x, x, from, to);
    GROUP_REDUCE(sum, s_add, scratch);
    return s_real(sum);
}

/* x -= tau v v'x, where v is 0 before element j and 1 there. */
INLINE void reflect(global const scalar *v, scalar tau, global scalar *x, long j, long length,
                    local scalar *scratch)
{
    const bool has_head = first_mine(j) == j && j < length;
    scalar along = s_add(my_product(v, x, j + 1, length), has_head ? x[j] : S(0));
    GROUP_REDUCE(along, s_add, scratch);
    const scalar factor = s_neg(s_mul(tau, along));
    if (has_head)
        x[j] = s_add(x[j], factor);
    long i = first_mine(j + 1);
#if PACK > 1
    for (; i + PACK <= length; i += PACK)
        PACK_AT(global, x + i) =
            p_mad(PACK_AT(global, v + i), p_splat(factor), PACK_AT(global, x + i));
#endif
    for (; i < length; i += GROUP_SIZE)
        x[i] = s_mad(v[i], factor, x[i]);
}

/* The rounding errors of the columns that one depends on add up, so the tolerance for it rises, to
 * at most 4 epsilons times the root of their number. */
INLINE bool is_spent(const pivoting *p, long steps, real squared, real norm)
{
    const real each = r_min(r_mul(p->tolerance, R(PIVOT_GROWTH)), r_two_to(3 - REAL_DIGITS));
    const real tolerance = r_max(p->tolerance, r_mul(each, r_sqrt(r_from_long(steps))));
    return is_negligible(squared) || r_less_equal(r_sqrt(squared), r_mul(tolerance, norm));
}

/* Applies the steps from `first` up to `end` to a later column, and measures what is left of it. A
 * column that turns out dependent loses that remainder, from the step that made it so: it is noise,
 * and a column in large units could otherwise outweigh the others with it. Only a group of one
 * work-item may take several steps. With none, the column is measured for the first time. */
INLINE void advance_column(const pivoting *p, long c, long first, long end, local scalar *scratch)
{
    const long rule = p->layout.rule;
    global scalar *x = COLUMN(p, c);
    const bool dependent = rule != PIVOT_NONE && end > 0 && r_less(FACT(p, COLUMN_MERIT, c), R(0));
    const long length = dependent ? 0 : p->layout.length;
    barrier(CLK_GLOBAL_MEM_FENCE);
    long j = first;
    do
        reflect(COLUMN(p, j), j < end ? s_conj(p->taus[j]) : S(0), x, j, j < end ? length : 0,
                scratch);
    while (GROUP_SIZE == 1 && ++j < end);
    real squared = squared_norm(x, end, rule == PIVOT_NONE ? 0 : length, scratch);
    if (rule == PIVOT_NONE || dependent)
        return;
    const real left = r_sqrt(squared), norm = FACT(p, COLUMN_NORM, c);
    const bool spent = is_spent(p, end, squared, norm);
    for (; spent && end > first + 1; end--) {
        squared = r_add(squared, s_abs2(x[end - 1]));
        if (!is_spent(p, end - 1, squared, norm))
            break;
    }
    for (long i = first_mine(end); spent && i < length; i += GROUP_SIZE)
        x[i] = S(0);
    if (local_index() > 0)
        return;
    const real weight = FACT(p, COLUMN_WEIGHT, c), fraction = end == 0 ? R(1) : r_div(left, norm);
    FACT(p, COLUMN_MERIT, c) = spent                    ? R(-1)
                               : rule == PIVOT_RELATIVE ? fraction
                                                        : r_mul(left, weight);
    /* If it depends only on columns in far larger units, its unknown is 0 to working precision. */
    if (spent && rule == PIVOT_WEIGHTED && end > 0 &&
        r_less(r_mul(norm, weight), r_mul(FACT(p, COLUMN_MERIT, end - 1), r_two_to(-REAL_DIGITS))))
        FACT(p, COLUMN_WEIGHT, c) = R(0);
}

typedef struct {
    real merit;
    long column;
} candidate;

/* Ties go to the later column, which uncovers the rank of Kahan's matrices. */
INLINE candidate better(candidate x, candidate y)
{
    return r_less(x.merit, y.merit) || (r_equal(x.merit, y.merit) && x.column < y.column) ? y : x;
}

/* This work-item's best among the columns from j up to `end`. */
INLINE candidate my_best(const pivoting *p, long j, long end)
{
    candidate best = {R(-1), j};
    for (long c = j + local_index(); p->layout.rule != PIVOT_NONE && c < end; c += GROUP_SIZE) {
        const candidate next = {FACT(p, COLUMN_MERIT, c), c};
        best = better(best, next);
    }
    return best;
}

INLINE void swap_facts(const pivoting *p, long c, long d)
{
    for (int fact = 0; fact < COLUMN_FACTS; fact++) {
        const real displaced = FACT(p, fact, c);
        FACT(p, fact, c) = FACT(p, fact, d);
        FACT(p, fact, d) = displaced;
    }
    const long displaced = p->order[c];
    p->order[c] = p->order[d];
    p->order[d] = displaced;
}

/* Moves the best column to place j, and turns it into R[j][j] and a reflector. */
INLINE void take_step(const pivoting *p, long j, candidate best, local scalar *scratch)
{
    const long length = p->layout.length, steps = p->layout.steps;
    const bool spare = r_less(best.merit, R(0));
    const long chosen = spare ? j : best.column;
    global scalar *x = COLUMN(p, j), *y = COLUMN(p, chosen);
    const scalar alpha = y[j];
    barrier(CLK_GLOBAL_MEM_FENCE);
    const reflector h = reflector_for(alpha, squared_norm(y, j + 1, length, scratch));
    for (long i = local_index(); i < length; i += GROUP_SIZE) {
        const scalar value = y[i];
        y[i] = x[i];
        x[i] = i < j ? value : i == j ? s_from_real(h.beta) : s_mul(value, h.scale);
    }
    if (local_index() > 0)
        return;
    p->taus[j] = h.tau;
    if (p->layout.rule == PIVOT_NONE)
        return;
    swap_facts(p, j, chosen);
    global real *notes = p->notes + j;
    notes[STEP_IS_SPARE * steps] = spare ? R(1) : R(0);
    notes[STEP_INVERSE_NORM * steps] = spare ? R(0) : r_div(R(1), FACT(p, COLUMN_NORM, j));
    notes[STEP_INVERSE_PIVOT * steps] =
        spare ? R(0) : r_div(R(1), r_mul(r_abs(h.beta), FACT(p, COLUMN_WEIGHT, j)));
    if (p->layout.rule == PIVOT_RELATIVE && (j == 0 || !spare))
        *p->rank = (int)j + !spare;
}

#endif
