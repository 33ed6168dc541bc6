/* Householder QR with column pivoting, and what is done with its results. */
#include "qr/pivoting.cl"

/* Applies step j to each later column. Step -1 only measures them. */
KERNEL advance_columns(PIVOTING_PARAMETERS, long j)
{
    local scalar scratch[GROUP_SIZE];
    const long later = layout.count - j - 1;
    const pivoting p = PIVOTING_OF(group_index() / later);
    advance_column(&p, j + 1 + group_index() % later, max(j, 0L), j + 1, scratch);
}

#if CPU_KERNELS
#include "qr/pivoted_rounds.cl"
#else
KERNEL start_step(PIVOTING_PARAMETERS, long j)
{
    local candidate candidates[GROUP_SIZE];
    local scalar scratch[GROUP_SIZE];
    const pivoting p = PIVOTING_OF(group_index());
    candidate best = my_best(&p, j, layout.count);
    GROUP_REDUCE(best, better, candidates);
    take_step(&p, j, best, scratch);
}
#endif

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
            r_is_zero(norms[c]) ? R(0) : r_two_to((too_wide ? places[e] : e) - scratch[0] / 2);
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
