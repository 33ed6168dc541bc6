/* The GPU product for small or thin matrices of awkward sizes. Its tile is an argument, cut to the
 * shape: it holds several matrices of a batch, or part of a long side, or with CUTS_K part of the
 * terms. Operands pass through ROOM scalars of local memory as shared/product_fit.h describes, so
 * nothing depends on alignment or transposition. A work-item sums ITEM_M x ITEM_N outputs. Every
 * group of axes is a single axis. ONE_RUN has a bit for each operand whose block is a single run.
 */
#include "product/operands.cl"
#include "shared/product_fit.h"

/* Loads that a work-item has in flight. */
#define BURST(side) ((side) == OPERAND_A ? A_BURST : B_BURST)

/* An operand's block in this work-group's tile. */
typedef struct {
    const fit_block *block;
    global void *origin; /* the vector that holds its first element */
    int skew;            /* that element's place in the vector */
    int missing;         /* the steps that the tile lacks */
    int left;            /* the elements from `origin` to the end of an input, or else very many */
} placed_block;

/* One load or store, of which the lanes from `first` to `end` belong to the block. */
typedef struct {
    int far, near; /* in global and local memory */
    int first, end;
} move;

INLINE void place_block(const product_fit *fit, const int operand, global const void *base, long at,
                        int missing, placed_block *placed)
{
    placed->block = &fit->blocks[operand];
    placed->skew = (int)at & (SPAN(operand) - 1);
    at -= placed->skew;
    placed->origin = (global char *)base + at * DTYPE_BYTES(DTYPE_OF(operand));
    placed->missing = missing;
    placed->left = (int)min(placed->block->end - at, (long)INT_MAX & -LANES);
}

/* Returns index % count, and leaves index / count. */
INLINE int take_digit(fit_divisor by, uint *index)
{
    const uint whole = *index;
    *index = mul_hi(2 * whole, by.reciprocal);
    return whole - *index * by.count;
}

INLINE int extent_of(const placed_block *placed, const int axis)
{
    return placed->block->axes[axis].extent - placed->missing * placed->block->axes[axis].shrink;
}

INLINE move find_move(const placed_block *placed, const int operand, uint index)
{
    const fit_block *block = placed->block;
    int step = index, y = 0, z = 0;
    bool inside = true;
    if (!(ONE_RUN >> operand & 1)) {
        step = take_digit(block->moves[0], &index);
        y = take_digit(block->moves[1], &index);
        z = index;
        inside = y < extent_of(placed, 1) && z < extent_of(placed, 2);
    }
    const int run =
        placed->skew + y * block->axes[1].global_stride + z * block->axes[2].global_stride;
    const int x = step * SPAN(operand) - (run & (SPAN(operand) - 1));
    const move found = {run + x * (IS_ALIGNED(operand) ? 1 : block->axes[0].global_stride),
                        block->start + placed->skew + x + y * block->axes[1].local_stride +
                            z * block->axes[2].local_stride,
                        -x, inside ? extent_of(placed, 0) - x : 0};
    return found;
}

INLINE move move_of_burst(const placed_block *placed, const int side, int burst, const int i)
{
    return find_move(placed, side, (burst * BURST(side) + i) * GROUP_SIZE + local_index());
}

INLINE void fetch(const placed_block *placed, const int side, int burst, stored_bits *held)
{
    UNROLL
    for (int i = 0; i < BURST(side); i++) {
        const move m = move_of_burst(placed, side, burst, i);
        fetch_span(side, placed->origin, m.far, m.end > 0 && m.far + SPAN(side) <= placed->left,
                   &held[i]);
    }
}

/* A buffer may end inside the vector in which its input does, so that one is read by lanes. */
INLINE vec last_vector(const product_shape *shape, const placed_block *placed, const int side)
{
    const int first = placed->left & -SPAN(side);
    vec_lanes last;
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        last.lane[lane] = lane < SPAN(side) - 1 && first + lane < placed->left
                              ? load_one(shape, side, placed->origin, first + lane)
                              : S(0);
    return last.whole;
}

/* The lanes of a vector that lie outside the block land in gaps of local memory. */
INLINE void deposit(const product_shape *shape, const placed_block *placed, const int side,
                    int burst, const stored_bits *held, vec last, local scalar *room)
{
    UNROLL
    for (int i = 0; i < BURST(side); i++) {
        const move m = move_of_burst(placed, side, burst, i);
        if (m.end > 0 && IS_ALIGNED(side))
            *(local vec *)(room + m.near) =
                m.far + LANES > placed->left ? last : span_of(shape, side, &held[i]);
        else if (m.end > 0)
            room[m.near] = span_lane(shape, side, &held[i], 0);
    }
}

INLINE void load_inputs(const product_shape *shape, const placed_block *placed, local scalar *room)
{
    const placed_block *a = &placed[OPERAND_A], *b = &placed[OPERAND_B];
    _Pragma("unroll 1") for (int burst = 0; burst < BURSTS; burst++)
    {
        stored_bits from_a[A_BURST], from_b[B_BURST];
        fetch(a, OPERAND_A, burst, from_a);
        fetch(b, OPERAND_B, burst, from_b);
        const vec a_last = last_vector(shape, a, OPERAND_A),
                  b_last = last_vector(shape, b, OPERAND_B);
        deposit(shape, a, OPERAND_A, burst, from_a, a_last, room);
        deposit(shape, b, OPERAND_B, burst, from_b, b_last, room);
    }
}

INLINE void store_block(const product_shape *shape, const placed_block *placed,
                        local const scalar *room, scalar alpha, scalar beta)
{
    _Pragma("unroll 1") for (int index = local_index(); index < placed->block->move_count;
                             index += GROUP_SIZE)
    {
        const move m = find_move(placed, OPERAND_OUT, index);
        if (IS_ALIGNED(OPERAND_OUT) && m.first <= 0 && m.end >= LANES) {
            update_run(shape, placed->origin, m.far, *(local const vec *)(room + m.near), alpha,
                       beta);
        } else {
            UNROLL
            for (int lane = 0; lane < SPAN(OPERAND_OUT); lane++)
                if (lane >= m.first && lane < m.end)
                    update_one(shape, placed->origin, m.far + lane, room[m.near + lane], alpha,
                               beta);
        }
    }
}

/* A work-item's lines lie as far apart as there are work-items along their side. */
typedef struct {
    int first[2], matrix;
} item_place;

INLINE int line_of(const product_fit *fit, item_place item, const int side, const int i)
{
    return item.first[side] + i * (int)fit->items[side].count;
}

INLINE int matrix_start(const placed_block *placed, item_place item)
{
    return placed->block->start + placed->skew +
           item.matrix * placed->block->local_steps[GROUP_BATCH];
}

/* Where an input's lines are neighbours, their spacing is a constant, and one address serves them
 * all. The sums of lines past the edge are never used. */
#define SPACING(side) ((side) == OPERAND_A ? A_SPACING : B_SPACING)

INLINE local const scalar *find_line(const product_fit *fit, const placed_block *placed,
                                     item_place item, const int side, const int i,
                                     local const scalar *room)
{
    room += matrix_start(placed + side, item);
    if (SPACING(side) > 0)
        return room + item.first[side] + i * SPACING(side);
    return room + min(line_of(fit, item, side, i), fit->tile[side] - 1) *
                      fit->blocks[side].local_steps[side];
}

INLINE void add_terms(const product_fit *fit, const placed_block *placed, item_place item,
                      local const scalar *room, int terms, scalar sums[ITEM_M][ITEM_N])
{
    local const scalar *rows[ITEM_M], *columns[ITEM_N];
    UNROLL
    for (int i = 0; i < ITEM_M; i++)
        rows[i] = find_line(fit, placed, item, OPERAND_A, i, room);
    UNROLL
    for (int j = 0; j < ITEM_N; j++)
        columns[j] = find_line(fit, placed, item, OPERAND_B, j, room);
    const int a_step = A_ALONG_K ? 1 : fit->blocks[OPERAND_A].local_steps[GROUP_K];
    const int b_step = B_ALONG_K ? 1 : fit->blocks[OPERAND_B].local_steps[GROUP_K];
    _Pragma("unroll 4") for (int k = 0; k < terms; k++)
    {
        UNROLL
        for (int i = 0; i < ITEM_M; i++) {
            UNROLL
            for (int j = 0; j < ITEM_N; j++)
                sums[i][j] = s_mad(rows[i][k * a_step], columns[j][k * b_step], sums[i][j]);
        }
    }
}

INLINE void stage_sums(const product_fit *fit, const placed_block *placed, item_place item,
                       scalar sums[ITEM_M][ITEM_N], local scalar *room)
{
    const int *steps = placed->block->local_steps;
    room += matrix_start(placed, item);
    UNROLL
    for (int i = 0; i < ITEM_M * ITEM_N; i++) {
        const int m = line_of(fit, item, GROUP_M, i / ITEM_N),
                  n = line_of(fit, item, GROUP_N, i % ITEM_N);
        if (m < fit->tile[GROUP_M] && n < fit->tile[GROUP_N])
            room[m * steps[GROUP_M] + n * steps[GROUP_N]] = sums[i / ITEM_N][i % ITEM_N];
    }
}

KERNEL product(global void *out, long out_offset, global const void *a, long a_offset,
               global const void *b, long b_offset, scalar alpha, scalar beta,
               const product_fit fit)
{
    const product_shape shape = {0}; /* nothing is conjugated, since the working dtype is real */
    local vec vectors[ROOM / LANES];
    local scalar *room = (local scalar *)vectors;
    const walk_position tile = walk_locate(fit.tiles, 2, group_index());
    const bool last = walk_coordinate(fit.tiles, 2, 2, 0, group_index()) == fit.tiles[0].extent - 1;
    uint me = local_index();
    item_place item;
    item.first[GROUP_N] = take_digit(fit.items[GROUP_N], &me);
    item.first[GROUP_M] = take_digit(fit.items[GROUP_M], &me);
    item.matrix = me;
    const bool busy = item.matrix < fit.tile[GROUP_BATCH];
    scalar sums[ITEM_M][ITEM_N] = {0};

    placed_block placed[WALK_OPERANDS];
    const int turns = !CUTS_K ? 1 : last ? fit.last_turns : fit.turns;
    int turn = 0;
    do {
        const int missing = last && turn == turns - 1 ? fit.missing : 0;
        UNROLL
        for (int side = 0; side < 2; side++) {
            const long origin = (side == OPERAND_A ? a_offset : b_offset) + tile.at[side];
            place_block(&fit, side, side == OPERAND_A ? a : b,
                        origin + turn * fit.blocks[side].turn_stride, missing, &placed[side]);
        }
        load_inputs(&shape, placed, room);
        barrier(CLK_LOCAL_MEM_FENCE);
        add_terms(&fit, placed, item, room, busy ? fit.tile[GROUP_K] - (CUTS_K ? missing : 0) : 0,
                  sums);
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (++turn < turns);

    place_block(&fit, OPERAND_OUT, out, out_offset + tile.at[OPERAND_OUT], last ? fit.missing : 0,
                &placed[OPERAND_OUT]);
    if (busy)
        stage_sums(&fit, &placed[OPERAND_OUT], item, sums, room);
    barrier(CLK_LOCAL_MEM_FENCE);
    store_block(&shape, &placed[OPERAND_OUT], room, alpha, beta);
}
