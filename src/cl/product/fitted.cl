/* The GPU product for small or thin matrices of awkward sizes. Its tile is an argument, cut to the
 * shape, and may hold several matrices of a batch. Operands pass through local memory in the order
 * that they have in global memory, so nothing depends on alignment or transposition. A work-item
 * sums ITEM_M x ITEM_N outputs. Every group of axes is a single axis. */
#include "product/operands.cl"
#include "shared/product_fit.h"

#define RUNS_M (ITEM_M / LANES)
#define RUNS_N (ITEM_N / LANES)
/* Elements that a work-item has in flight. */
#define BURST 4

/* `left` holds, by group, how much of the tile exists. */
INLINE int left_of(int4 left, int group)
{
    const int2 pair = group & 2 ? left.hi : left.lo;
    return group & 1 ? pair.y : pair.x;
}

/* Copies `count` elements, evenly spaced, of an input to local memory, or updates the output's. */
INLINE void move_column(const product_shape *shape, const int operand, global void *base, long at,
                        int global_step, local scalar *staged, int local_step, int count,
                        scalar alpha, scalar beta)
{
    _Pragma("unroll 1") for (; count > 0; count -= BURST, at += BURST * global_step,
                                          staged += BURST * local_step)
    {
        scalar values[BURST];
        UNROLL
        for (int i = 0; i < BURST; i++) {
            values[i] = S(0);
            if (i < count && (operand != OPERAND_OUT || !s_is_zero(beta)))
                values[i] = load_one(shape, operand, base, at + i * global_step);
        }
        UNROLL
        for (int i = 0; i < BURST; i++) {
            if (i < count && operand != OPERAND_OUT)
                staged[i * local_step] = values[i];
            else if (i < count)
                store_one(shape, base, at + i * global_step,
                          s_mad(beta, values[i], s_times(alpha, staged[i * local_step])));
        }
    }
}

/* A work-item keeps its place in the block's first two axes, and steps along the third. */
INLINE void move_block(const product_shape *shape, const product_fit *fit, const int operand,
                       global void *base, long origin, int4 left, local scalar *staged,
                       scalar alpha, scalar beta)
{
    const fit_axis *axes = fit->blocks[operand].axes;
    const int layers = fit->blocks[operand].layers;
    _Pragma("unroll 1") for (uint i = local_index(); i < axes[0].extent * axes[1].extent * layers;
                             i += GROUP_SIZE)
    {
        const int line = mul_hi(2 * i, axes[0].reciprocal),
                  z = mul_hi(2u * line, axes[1].reciprocal);
        const int x = i - line * axes[0].extent, y = line - z * axes[1].extent;
        const bool inside = x < left_of(left, axes[0].group) && y < left_of(left, axes[1].group);
        const uint beyond = left_of(left, axes[2].group) - z + layers - 1;
        move_column(
            shape, operand, base,
            origin +
                (x * axes[0].global_stride + y * axes[1].global_stride + z * axes[2].global_stride),
            layers * axes[2].global_stride,
            staged + x * axes[0].local_stride + y * axes[1].local_stride + z * axes[2].local_stride,
            layers * axes[2].local_stride,
            inside ? mul_hi(2 * beyond, fit->blocks[operand].layers_reciprocal) : 0, alpha, beta);
    }
}

INLINE void add_terms(const product_fit *fit, local const scalar *rows, local const scalar *columns,
                      int terms, vec sums[ITEM_M][RUNS_N])
{
    _Pragma("unroll 4") for (int k = 0; k < terms;
                             k++, rows += fit->pitch[OPERAND_A], columns += fit->pitch[OPERAND_B])
    {
        vec_lanes from_a[RUNS_M];
        UNROLL
        for (int i = 0; i < RUNS_M; i++)
            from_a[i].whole = ((local const vec *)rows)[i];
        UNROLL
        for (int j = 0; j < RUNS_N; j++) {
            const vec from_b = ((local const vec *)columns)[j];
            UNROLL
            for (int i = 0; i < ITEM_M; i++)
                sums[i][j] = v_mad(v_splat(from_a[i / LANES].lane[i % LANES]), from_b, sums[i][j]);
        }
    }
}

KERNEL product(PRODUCT_PARAMETERS, const product_fit fit)
{
    local vec room[FIT_ROOM * GROUP_SIZE / LANES];
    const product_tile tile = FIND_TILE(group_index());
    int4 left;
    left.s0 = (int)min(shape.size[GROUP_M] - tile.first[GROUP_M], (long)fit.tile[GROUP_M]);
    left.s1 = (int)min(shape.size[GROUP_N] - tile.first[GROUP_N], (long)fit.tile[GROUP_N]);
    left.s3 = (int)min(fit.batch - tile.batch, (long)fit.tile[GROUP_BATCH]);
    long origin[WALK_OPERANDS];
    UNROLL
    for (int i = 0; i < WALK_OPERANDS; i++)
        origin[i] = tile.origin[i] + locate(&shape, GROUP_M, tile.first[GROUP_M]).at[i] +
                    locate(&shape, GROUP_N, tile.first[GROUP_N]).at[i];

    const uint across = (fit.tile[GROUP_N] + ITEM_N - 1) / ITEM_N, me = local_index();
    const uint down = (fit.tile[GROUP_M] + ITEM_M - 1) / ITEM_M;
    const int column = me % across * ITEM_N, row = me / across % down * ITEM_M;
    const int matrix = me / across / down, depth = fit.tile[GROUP_K];
    const bool busy = matrix < left.s3;
    local scalar *from_a = (local scalar *)room;
    local scalar *from_b = from_a + fit.tile[GROUP_BATCH] * depth * fit.pitch[OPERAND_A];
    vec sums[ITEM_M][RUNS_N];
    UNROLL
    for (int i = 0; i < ITEM_M * RUNS_N; i++)
        sums[i / RUNS_N][i % RUNS_N] = v_splat(S(0));

    long k = tile.k_first;
    do {
        const walk_position terms = locate(&shape, GROUP_K, k);
        left.s2 = (int)min(tile.k_end - k, (long)depth);
        move_block(&shape, &fit, OPERAND_A, (global void *)a,
                   origin[OPERAND_A] + terms.at[OPERAND_A], left, from_a, alpha, beta);
        move_block(&shape, &fit, OPERAND_B, (global void *)b,
                   origin[OPERAND_B] + terms.at[OPERAND_B], left, from_b, alpha, beta);
        barrier(CLK_LOCAL_MEM_FENCE);
        add_terms(&fit, from_a + matrix * depth * fit.pitch[OPERAND_A] + row,
                  from_b + matrix * depth * fit.pitch[OPERAND_B] + column, busy ? left.s2 : 0,
                  sums);
        barrier(CLK_LOCAL_MEM_FENCE);
        k += depth;
    } while (k < tile.k_end);

    local scalar *results =
        from_a + (matrix * down * ITEM_M + row) * fit.pitch[OPERAND_OUT] + column;
    UNROLL
    for (int i = 0; i < ITEM_M * RUNS_N; i++)
        if (busy)
            ((local vec *)(results + i / RUNS_N * fit.pitch[OPERAND_OUT]))[i % RUNS_N] =
                sums[i / RUNS_N][i % RUNS_N];
    barrier(CLK_LOCAL_MEM_FENCE);
    move_block(&shape, &fit, OPERAND_OUT, out, origin[OPERAND_OUT], left, from_a, alpha, beta);
}
