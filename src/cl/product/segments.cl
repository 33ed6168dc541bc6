/* For the CPU product: tables of where lines or terms lie in two operands, and moving the segments
 * that lie side by side there in as few vectors as they allow. */
#ifndef PRODUCT_SEGMENTS_CL
#define PRODUCT_SEGMENTS_CL

#include "product/operands.cl"

#define TABLE_SIZE ((TILE_N > TILE_K ? TILE_N : TILE_K) + 16 * ITEM_M)

typedef struct {
    int count;
    long at[2][TABLE_SIZE];
    int run[2][TABLE_SIZE]; /* how many entries, from this one on, are neighbours in memory */
} index_table;

/* Side 0 is A, or for N it is B. Side 1 is the output, or for K it is B. */
static void tabulate(const product_shape *shape, int group, long first, int count,
                     index_table *table)
{
    const int one = group == GROUP_K ? OPERAND_A : group;
    const int other = group == GROUP_K ? OPERAND_B : OPERAND_OUT;
    const bool nested = shape->inner_first[group] < shape->inner_end[group];
    const walk_axis *inner = &shape->inner[nested ? shape->inner_first[group] : 0];
    const long one_step = nested ? inner->stride[one] : shape->outer_stride[group].of[one];
    const long other_step = nested ? inner->stride[other] : shape->outer_stride[group].of[other];
    table->count = count;
    for (int i = 0; i < count;) {
        const walk_position start = locate(shape, group, first + i);
        const long next =
            nested ? (walk_divide(first + i, inner) + 1) * inner->extent - first : count;
        for (int step = 0, end = (int)min(next, (long)count); i < end; i++, step++) {
            table->at[0][i] = start.at[one] + step * one_step;
            table->at[1][i] = start.at[other] + step * other_step;
        }
    }
    for (int side = 0; side < 2; side++) {
        for (int i = count - 1, run = 1; i >= 0; i--) {
            table->run[side][i] = run;
            run = i > 0 && table->at[side][i - 1] + 1 == table->at[side][i] ? run + 1 : 1;
        }
    }
}

/* Runs the statement that follows for `width` = LANES / 2, LANES / 4, ..., 1 where `count`, which
 * is under LANES, has that bit. The piece starts at `done`. The compiler makes a vector of each. */
#define FOR_PIECES(count)                              \
    UNROLL                                             \
    for (int width = LANES / 2; width > 0; width /= 2) \
        if ((count)&width)                             \
            for (int done = (count) & -2 * width, once = 1; once; once = 0)

INLINE void copy_segment(const product_shape *shape, const int operand, global const void *base,
                         long at, int count, local scalar *to)
{
    if (count >= LANES) { /* the last vector may overlap the one before */
        for (int done = 0; done < count - LANES; done += LANES)
            VEC_AT(local, to + done) = load_run(shape, operand, base, at + done);
        VEC_AT(local, to + count - LANES) = load_run(shape, operand, base, at + count - LANES);
        return;
    }
    FOR_PIECES(count)
    {
        scalar piece[LANES];
        UNROLL
        for (int i = 0; i < LANES / 2; i++)
            if (i < width)
                piece[i] = load_one(shape, operand, base, at + done + i);
        UNROLL
        for (int i = 0; i < LANES / 2; i++)
            if (i < width)
                to[done + i] = piece[i];
    }
}

/* Copies the entries from `first` up to `end` of a table's side 0. */
INLINE void copy_entries(const product_shape *shape, const int operand, global const void *base,
                         long origin, const index_table *table, int first, int end,
                         local scalar *to)
{
    for (int i = first, count; i < end; i += count) {
        count = min(table->run[0][i], end - i);
        if (count == 1)
            to[i - first] = load_one(shape, operand, base, origin + table->at[0][i]);
        else
            copy_segment(shape, operand, base, origin + table->at[0][i], count, to + i - first);
    }
}

/* out = sums + beta out, for fewer than LANES neighbours. */
INLINE void update_segment(const product_shape *shape, global void *out, long at, int count,
                           const scalar *sums, const bool adds, scalar beta)
{
    FOR_PIECES(count)
    {
        scalar piece[LANES];
        UNROLL
        for (int i = 0; i < LANES / 2; i++)
            if (i < width)
                piece[i] =
                    adds ? s_add(sums[done + i],
                                 s_times(beta, load_one(shape, OPERAND_OUT, out, at + done + i)))
                         : sums[done + i];
        UNROLL
        for (int i = 0; i < LANES / 2; i++)
            if (i < width)
                store_one(shape, out, at + done + i, piece[i]);
    }
}

#endif
