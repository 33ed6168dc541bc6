/* A team adds up A' r and |r|^2 for r = b - A y, in twice the working precision, reading each tile
 * of rows once from memory and once from the cache. The includer defines TEAM, and WORK, the
 * address space of y and of the sums. */
#ifndef LSTSQ_RESIDUAL_CL
#define LSTSQ_RESIDUAL_CL

#include "lstsq/rows.cl"
#include "lstsq/twofold.cl"

typedef struct {
    twofold shares[RESIDUAL_ROUNDS * TEAM];
    pack high[RESIDUAL_ROUNDS * TEAM], low[RESIDUAL_ROUNDS * TEAM]; /* r */
} residual_scratch;

/* How a team divides a tile. */
typedef struct {
    int sharers; /* work-items to a row in forming r: a power of two up to TEAM */
    int lanes;   /* work-items to a column in forming A' r, each with sums of its own */
} residual_split;

INLINE int tile_rows(residual_split split)
{
    return RESIDUAL_ROUNDS * PACK * (TEAM / split.sharers);
}

/* This work-item's share of r, for its rows of the tile. It is arbitrary for rows past the end. */
INLINE void share_residual(const system_rows *s, long side, long first, int sharers, int me,
                           WORK const scalar *y, local twofold *shares)
{
    const int n = (int)s->layout.columns, share = me & (sharers - 1), stride = TEAM / sharers;
    const long last = s->layout.rows - 1;
    const real b_factor = r_two_to(-b_exponent(s, side));
    long rows[RESIDUAL_ROUNDS];
    twofold sums[RESIDUAL_ROUNDS];
    UNROLL
    for (int round = 0; round < RESIDUAL_ROUNDS; round++) {
        rows[round] = min(first + (round * stride + me / sharers) * PACK, last);
        pack_lanes entries;
        UNROLL
        for (int i = 0; i < PACK; i++)
            entries.lane[i] = share == 0 ? b_entry(s, min(rows[round] + i, last), side) : S(0);
        sums[round] = twofold_of(p_scale(entries.whole, b_factor), p_splat(S(0)));
    }
    for (int j = share * PACK; j < n; j += sharers * PACK) {
        UNROLL
        for (int round = 0; round < RESIDUAL_ROUNDS; round++) {
            pack columns[PACK];
            a_square(s, rows[round], j, true, columns);
            UNROLL
            for (int i = 0; i < PACK; i++)
                if (j + i < n)
                    sums[round] = twofold_mad(p_scale(columns[i], r_two_to(-a_exponent(s, j + i))),
                                              p_splat(s_neg(y[j + i])), sums[round]);
        }
    }
    UNROLL
    for (int round = 0; round < RESIDUAL_ROUNDS; round++)
        shares[round * TEAM + me] = sums[round];
}

INLINE void join_shares(int sharers, int me, local residual_scratch *scratch)
{
    for (int row = me; row < RESIDUAL_ROUNDS * TEAM / sharers; row += TEAM) {
        twofold sum = scratch->shares[row * sharers];
        for (int share = 1; share < sharers; share++)
            sum = twofold_add(sum, scratch->shares[row * sharers + share]);
        sum = twofold_normal(sum);
        scratch->high[row] = sum.high;
        scratch->low[row] = sum.low;
    }
}

INLINE void add_squares(real squares, bool fresh, int pitch, WORK scalar *sums)
{
    twofold sum =
        fresh ? twofold_zero() : twofold_of(p_splat(sums[pitch - 1]), p_splat(sums[2 * pitch - 1]));
    sum = twofold_add(sum, twofold_of(p_splat(s_from_real(squares)), p_splat(S(0))));
    sums[pitch - 1] = p_first(sum.high);
    sums[2 * pitch - 1] = p_first(sum.low);
}

/* The factors that scale the PACK columns from j. */
INLINE pack column_factors(const system_rows *s, int j)
{
    pack_lanes factors;
    UNROLL
    for (int i = 0; i < PACK; i++)
        factors.lane[i] =
            s_from_real(r_two_to(-a_exponent(s, min(j + i, (int)s->layout.columns - 1))));
    return factors.whole;
}

/* Adds one lane's rows of a tile to the sums for the PACK columns from j. */
INLINE void add_columns(const system_rows *s, long first, int count, int lane, int lanes, int j,
                        bool fresh, local const residual_scratch *scratch, WORK scalar *sums)
{
    const int pitch = SUMS_PITCH((int)s->layout.columns, CPU_KERNELS);
    twofold sum = fresh ? twofold_zero()
                        : twofold_of(PACK_AT(WORK, sums + j), PACK_AT(WORK, sums + pitch + j));
    const pack factors = column_factors(s, j);
    real squares = R(0);
    for (int row = lane * PACK; row < count; row += lanes * PACK) {
        pack rows[PACK];
        a_square(s, first + row, j, false, rows);
        UNROLL
        for (int i = 0; i < PACK; i++) {
            if (row + i < count) {
                const scalar high = ((local const scalar *)scratch->high)[row + i];
                const scalar low = ((local const scalar *)scratch->low)[row + i];
                const pack entries = p_conj(p_mul(rows[i], factors));
                sum = twofold_mad(entries, p_splat(high), sum);
                sum.low = p_mad(entries, p_splat(low), sum.low);
                squares = r_add(squares, s_abs2(high));
            }
        }
    }
    if (CPU_KERNELS) /* one work-item has so many rows that the low part would grow */
        sum = twofold_normal(sum);
    PACK_AT(WORK, sums + j) = sum.high;
    PACK_AT(WORK, sums + pitch + j) = sum.low;
    if (j == 0)
        add_squares(squares, fresh, pitch, sums);
}

/* Adds the rows from `first`, at most `span` of them, to the (lanes, 2, pitch) sums, which are not
 * read if `fresh`. `span` is common to the group. */
INLINE void add_residuals(const system_rows *s, long side, long first, long span,
                          residual_split split, bool fresh, int me, WORK const scalar *y,
                          WORK scalar *sums, local residual_scratch *scratch)
{
    const int n = (int)s->layout.columns, tile = tile_rows(split), across = TEAM / split.lanes;
    /* Neighbouring work-items read neighbouring entries. */
    const bool by_columns = abs(s->layout.a.row_stride) < abs(s->layout.a.column_stride);
    const int lane = by_columns ? me % split.lanes : me / across;
    const int column = by_columns ? me / split.lanes : me % across;
    const long end = min(first + span, s->layout.rows);
    sums += lane * 2 * (long)SUMS_PITCH(n, CPU_KERNELS);
    long done = 0;
    do {
        const int count = (int)clamp(end - first - done, 0L, (long)tile);
        prefetch_rows(s, first + done + 2 * tile, tile);
        share_residual(s, side, first + done, split.sharers, me, y, scratch->shares);
        team_barrier();
        join_shares(split.sharers, me, scratch);
        team_barrier();
        if (lane < split.lanes && column < across)
            for (int j = column * PACK; j < n; j += across * PACK)
                add_columns(s, first + done, count, lane, split.lanes, j, fresh && done == 0,
                            scratch, sums);
    } while ((done += tile) < span);
}

/* Entry j of [A' r, |r|^2], over every `stride`th of `count` sums from `first`. */
INLINE twofold total_sums(WORK const scalar *sums, int n, int j, int first, int stride, int count)
{
    const long pitch = SUMS_PITCH(n, CPU_KERNELS);
    sums += j < n ? j : pitch - 1;
    twofold total = twofold_zero();
    for (int i = first; i < count; i += stride)
        total = twofold_add(
            total, twofold_of(p_splat(sums[2 * i * pitch]), p_splat(sums[(2 * i + 1) * pitch])));
    return total;
}

INLINE scalar twofold_value(twofold x)
{
    return p_first(p_add(x.high, x.low));
}

#endif
