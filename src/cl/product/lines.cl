/* The rows and columns of a work-group's TILE_M x TILE_N tile: where each lies in its input and in
 * the output, and which of them a work-item fetches. Rows and columns are both called lines. */
#ifndef PRODUCT_LINES_CL
#define PRODUCT_LINES_CL

#include "product/operands.cl"

#define LINES(side) ((side) == OPERAND_A ? TILE_M : TILE_N)
#define ALONG_K(side) ((side) == OPERAND_A ? A_ALONG_K : B_ALONG_K)
#define SLOTS(side) (LINES(side) * TILE_K / SPAN(side))
#define LOADS(side) ((SLOTS(side) + GROUP_SIZE - 1) / GROUP_SIZE)
#define MAX_LOADS (LOADS(0) > LOADS(1) ? LOADS(0) : LOADS(1))

/* Where a group has several axes, its lines are located once, and kept in local memory. The
 * entries must not be long2: NVIDIA's compiler (580) can turn table[i / 16] into byte address i.
 * warp_rows.cl looks up, but does not use, lines up to a multiple of 64. */
#define LINE_TABLE_SIZE (FLAT ? 1 : TILE_M + TILE_N + TILE_N % 64)

typedef struct {
    const product_shape *shape;
    product_tile tile;
    local walk_position *table;
} tile_lines;

/* Lines past the edge repeat one within it. */
INLINE walk_position locate_line(const tile_lines *lines, const int side, int line)
{
    const int span = ALONG_K(side) ? 1 : SPAN(side);
    const long size = lines->shape->size[side], index = lines->tile.first[side] + line;
    return locate(lines->shape, side, index < size ? index : (size - 1) & -span);
}

/* The whole group must call this. */
INLINE void tabulate_lines(const tile_lines *lines)
{
#if !FLAT
    for (int line = local_index(); line < TILE_M + TILE_N; line += GROUP_SIZE)
        lines->table[line] = line < TILE_M ? locate_line(lines, OPERAND_A, line)
                                           : locate_line(lines, OPERAND_B, line - TILE_M);
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

INLINE long input_line(const tile_lines *lines, const int side, int line)
{
    return lines->tile.origin[side] + (FLAT ? locate_line(lines, side, line).at[side]
                                            : lines->table[side * TILE_M + line].at[side]);
}

INLINE long output_line(const tile_lines *lines, const int side, int line)
{
    const bool dense = side == OPERAND_B && IS_ALIGNED(OPERAND_OUT) && LANES > 1;
    const long stride = dense ? 1 : lines->shape->outer_stride[side].of[OPERAND_OUT];
    return FLAT ? (lines->tile.first[side] + line) * stride
                : lines->table[side * TILE_M + line].at[OPERAND_OUT];
}

INLINE int lines_inside(const tile_lines *lines, const int side)
{
    return (int)min(lines->shape->size[side] - lines->tile.first[side], (long)LINES(side));
}

/* A work-item's load number `load` from each TILE_K terms is of this line and term. Neighbouring
 * work-items take neighbours in memory. */
INLINE int2 slot_of(const product_shape *shape, const int side, const int load)
{
    const uint across = (ALONG_K(side) ? TILE_K : LINES(side)) / SPAN(side);
    const uint me = (uint)local_index() % GROUP_SIZE, slot = (me + load * GROUP_SIZE) % SLOTS(side);
    /* The same in the usual case, in a form that shows the compiler that the loads are evenly
     * spaced. */
    const bool even = GROUP_SIZE % across == 0 && SLOTS(side) % GROUP_SIZE == 0;
    const uint fast = (even ? me : slot) % across * SPAN(side);
    const int slow =
        even ? (int)(me / across) + load * (int)(GROUP_SIZE / across) : (int)(slot / across);
    if (ALONG_K(side))
        return (int2)(slow, fast);
    const uint turned = fast << (FLAT || SPAN(side) > 1 ? 0 : shape->twist[side]);
    return (int2)(turned % LINES(side) + turned / LINES(side), slow);
}

#endif
