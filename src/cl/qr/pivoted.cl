/* Householder QR with column pivoting, one step at a time. A matrix is `count` columns of `length`
 * consecutive elements, `pitch` apart, and a group works on one column. */
#include "common/group.cl"
#include "lstsq/pack.cl"
#include "qr/reflector.cl"
#include "shared/pivoted.h"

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

/* Applies step j, unless j is -1, to each later column, and measures what is left of it. A column
 * that turns out dependent loses that remainder at once: it is noise, and a column in large units
 * could otherwise outweigh the others with it. */
KERNEL advance_columns(global scalar *a, long a_offset, global const scalar *taus, long taus_offset,
                       global real *facts, long facts_offset, long pitch, long system_pitch,
                       long length, long count, long steps, long j, int pivoting, real tolerance)
{
    local scalar scratch[GROUP_SIZE];
    const long later = count - j - 1, system = group_index() / later;
    const long c = j + 1 + group_index() % later;
    a += a_offset + system * system_pitch;
    facts += facts_offset + system * COLUMN_FACTS * count + c;
    global scalar *x = a + c * pitch;
    const bool dependent =
        pivoting != PIVOT_NONE && j >= 0 && r_less(facts[COLUMN_MERIT * count], R(0));
    const long end = dependent ? 0 : length;
    barrier(CLK_GLOBAL_MEM_FENCE);
    reflect(a + j * pitch, j < 0 ? S(0) : s_conj(taus[taus_offset + system * steps + j]), x,
            max(j, 0L), j < 0 ? 0 : end, scratch);
    const real squared = squared_norm(x, j + 1, pivoting == PIVOT_NONE ? 0 : end, scratch);
    if (pivoting == PIVOT_NONE || dependent)
        return;
    const real left = r_sqrt(squared), norm = facts[COLUMN_NORM * count];
    const bool spent = is_negligible(squared) || r_less_equal(left, r_mul(tolerance, norm));
    for (long i = first_mine(j + 1); spent && i < length; i += GROUP_SIZE)
        x[i] = S(0);
    if (local_index() > 0)
        return;
    const real weight = facts[COLUMN_WEIGHT * count];
    const real fraction = j < 0 ? R(1) : r_div(left, norm);
    facts[COLUMN_MERIT * count] = spent                        ? R(-1)
                                  : pivoting == PIVOT_RELATIVE ? fraction
                                                               : r_mul(left, weight);
    /* If it depends only on columns in far larger units, its unknown is 0 to working precision. */
    if (spent && pivoting == PIVOT_WEIGHTED && j >= 0 &&
        r_less(r_mul(norm, weight),
               r_mul(facts[COLUMN_MERIT * count + j - c], power_of_two(-REAL_DIGITS))))
        facts[COLUMN_WEIGHT * count] = R(0);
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

/* Moves the best column to place j, and turns it into R[j][j] and a reflector. */
KERNEL start_step(global scalar *a, long a_offset, global scalar *taus, long taus_offset,
                  global real *facts, long facts_offset, global real *notes, long notes_offset,
                  global long *order, long order_offset, global int *ranks, long ranks_offset,
                  long pitch, long system_pitch, long length, long count, long steps, long j,
                  int pivoting)
{
    local candidate candidates[GROUP_SIZE];
    local scalar scratch[GROUP_SIZE];
    const long system = group_index();
    facts += facts_offset + system * COLUMN_FACTS * count;
    candidate best = {R(-1), j};
    for (long c = j + local_index(); pivoting != PIVOT_NONE && c < count; c += GROUP_SIZE) {
        const candidate next = {facts[COLUMN_MERIT * count + c], c};
        best = better(best, next);
    }
    GROUP_REDUCE(best, better, candidates);
    const bool spare = r_less(best.merit, R(0));
    const long chosen = spare ? j : best.column;

    global scalar *x = a + a_offset + system * system_pitch + j * pitch;
    global scalar *y = x + (chosen - j) * pitch;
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
    taus[taus_offset + system * steps + j] = h.tau;
    if (pivoting == PIVOT_NONE)
        return;
    for (int fact = 0; fact < COLUMN_FACTS; fact++) {
        const real displaced = facts[fact * count + j];
        facts[fact * count + j] = facts[fact * count + chosen];
        facts[fact * count + chosen] = displaced;
    }
    order += order_offset + system * count;
    const long displaced = order[j];
    order[j] = order[chosen];
    order[chosen] = displaced;
    notes += notes_offset + system * STEP_FACTS * steps + j;
    notes[STEP_IS_SPARE * steps] = spare ? R(1) : R(0);
    notes[STEP_INVERSE_NORM * steps] = spare ? R(0) : r_div(R(1), facts[COLUMN_NORM * count + j]);
    notes[STEP_INVERSE_PIVOT * steps] =
        spare ? R(0) : r_div(R(1), r_mul(r_abs(h.beta), facts[COLUMN_WEIGHT * count + j]));
    if (pivoting == PIVOT_RELATIVE && (j == 0 || !spare))
        ranks[ranks_offset + system] = (int)j + !spare;
}

/* Reflectors are stowed end to end, each from its diagonal down, with its tau in place of the 1.
 * This gives where element 0 of reflector j would be. */
INLINE long stowed_at(long system, long j, long length)
{
    return system * (length * (length + 1) / 2) + j * length - j * (j + 1) / 2;
}

/* Moves the conjugates of the `length` reflectors out of each wide matrix, and leaves zeros. */
KERNEL stow_reflectors(global scalar *a, long a_offset, global const scalar *taus, long taus_offset,
                       global scalar *stowed, long stowed_offset, long pitch, long system_pitch,
                       long length)
{
    const long system = group_index() / length, j = group_index() % length;
    a += a_offset + system * system_pitch + j * pitch;
    stowed += stowed_offset + stowed_at(system, j, length);
    if (local_index() == 0)
        stowed[j] = s_conj(taus[taus_offset + group_index()]);
    for (long i = first_mine(j + 1); i < length; i += GROUP_SIZE) {
        stowed[i] = s_conj(a[i]);
        a[i] = S(0);
    }
}

/* Applies steps [from, to) of Q' to each column of c, of which a matrix has `sides`. */
KERNEL apply_steps(global const scalar *stowed, long stowed_offset, global scalar *c, long c_offset,
                   long length, long sides, long from, long to)
{
    local scalar scratch[GROUP_SIZE];
    const long system = group_index() / sides;
    for (long j = from; j < to; j++) {
        global const scalar *v = stowed + stowed_offset + stowed_at(system, j, length);
        reflect(v, s_conj(v[j]), c + c_offset + group_index() * length, j, length, scratch);
    }
}

/* Weights, and their ratios, must be normal numbers. */
#define WIDEST_SPREAD (REAL_MAX_EXPONENT - REAL_DIGITS)
#define EXPONENTS (2 * (REAL_MAX_EXPONENT + REAL_DIGITS))

/* Given which exponents are used, gives each a new one from 0 up. Where they spread too far, gaps
 * narrow, but not so much that a unit stops being negligible beside the next. Returns the last. */
INLINE int close_gaps(local short *places, int spread)
{
    int place = 0, gap = 0;
    for (int e = 0; e <= spread; e++) {
        gap = places[e] ? 0 : gap + 1;
        places[e] = (short)min(place, WIDEST_SPREAD);
        place += gap <= REAL_DIGITS + 12;
    }
    return places[spread];
}

/* Starts each matrix's order and weights, and finds the ratio of its largest unit to its least.
 * A column of zeros has no unit, and a weight of 0. */
KERNEL weigh_columns(global const int *exponents, long exponents_offset, long batch_stride,
                     long stride, global real *facts, long facts_offset, global long *order,
                     long order_offset, global real *spreads, long spreads_offset, long count)
{
    local int scratch[GROUP_SIZE];
    local short places[EXPONENTS];
    const long system = group_index();
    exponents += exponents_offset + system * batch_stride;
    facts += facts_offset + system * COLUMN_FACTS * count;
    global const real *norms = facts + COLUMN_NORM * count;
    int least = EXPONENTS, most = -EXPONENTS;
    for (long c = local_index(); c < count; c += GROUP_SIZE) {
        if (!r_is_zero(norms[c])) {
            least = min(least, exponents[c * stride]);
            most = max(most, exponents[c * stride]);
        }
    }
    GROUP_REDUCE(least, min, scratch);
    GROUP_REDUCE(most, max, scratch);
    const int spread = max(most - least, 0);
    const bool too_wide = spread > WIDEST_SPREAD;
    if (local_index() == 0) {
        spreads[spreads_offset + system] = r_ldexp(R(1), spread);
        for (int e = 0; too_wide && e <= spread; e++)
            places[e] = 0;
        for (long c = 0; too_wide && c < count; c++)
            if (!r_is_zero(norms[c]))
                places[exponents[c * stride] - least] = 1;
        scratch[0] = too_wide ? close_gaps(places, spread) : spread;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (long c = local_index(); c < count; c += GROUP_SIZE) {
        const int e = r_is_zero(norms[c]) ? 0 : exponents[c * stride] - least;
        facts[COLUMN_WEIGHT * count + c] =
            r_is_zero(norms[c]) ? R(0) : power_of_two((too_wide ? places[e] : e) - scratch[0] / 2);
        order[order_offset + system * count + c] = c;
    }
}

/* Moves each column of `from`, of which a matrix has `sides`, into the pivots' order or back. */
KERNEL reorder(global const scalar *from, long from_offset, global scalar *to, long to_offset,
               global const long *order, long order_offset, long count, long sides, int back)
{
    const long start = group_index() * count;
    order += order_offset + group_index() / sides * count;
    for (long i = local_index(); i < count; i += GROUP_SIZE)
        to[to_offset + start + (back ? order[i] : i)] =
            from[from_offset + start + (back ? i : order[i])];
}
