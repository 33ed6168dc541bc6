/* The rows and columns of a work-group's TILE_M x TILE_N tile: where each lies in its input and in
 * the output, and which of them a work-item fetches. Rows and columns are both called lines. */
#ifndef PRODUCT_LINES_CL
#define PRODUCT_LINES_CL

#include "product/operands.cl"

#define LINES(side) ((side) == OPERAND_A ? TILE_M : TILE_N)
#define ALONG_K(side) ((side) == OPERAND_A ? A_ALONG_K : B_ALONG_K)
/* Elements in one load. */
#define SPAN(side) (((side) == OPERAND_A ? A_CONTIGUOUS : B_CONTIGUOUS) ? LANES : 1)
#define SLOTS(side) (LINES(side) * TILE_K / SPAN(side))
#define LOADS(side) ((SLOTS(side) + GROUP_SIZE - 1) / GROUP_SIZE)
#define MAX_LOADS (LOADS(0) > LOADS(1) ? LOADS(0) : LOADS(1))

/* Where a group has several axes, its lines are located once, and kept in local memory. */
#define LINE_TABLE_SIZE (FLAT ? 1 : TILE_M + TILE_N)

typedef struct {
    const product_shape *shape;
    product_tile tile;
    local long2 *table;
} tile_lines;

/* A line's place in its input, then in the output. Lines past the edge repeat one within it. */
INLINE long2 locate_line(const tile_lines *lines, const int side, int line)
{
    const int span = ALONG_K(side) ? 1 : SPAN(side);
    const long size = lines->shape->size[side], index = lines->tile.first[side] + line;
    const walk_position p = locate(lines->shape, side, index < size ? index : (size - 1) & -span);
    return (long2)(p.at[side], p.at[OPERAND_OUT]);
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
    return lines->tile.origin[side] +
           (FLAT ? locate_line(lines, side, line).x : lines->table[side * TILE_M + line].x);
}

INLINE long output_line(const tile_lines *lines, const int side, int line)
{
    return FLAT
               ? (lines->tile.first[side] + line) * lines->shape->outer_stride[side].of[OPERAND_OUT]
               : lines->table[side * TILE_M + line].y;
}

INLINE int lines_inside(const tile_lines *lines, const int side)
{
    return (int)min(lines->shape->size[side] - lines->tile.first[side], (long)LINES(side));
}

/* A work-item's load number `load` from each TILE_K terms is of this line and term. Neighbouring
 * work-items take neighbours in memory. */
INLINE int2 slot_of(const product_shape *shape, const int side, const int load)
{
    const uint slot = ((uint)local_index() % GROUP_SIZE + load * GROUP_SIZE) % SLOTS(side);
    const uint across = (ALONG_K(side) ? TILE_K : LINES(side)) / SPAN(side);
    const uint fast = slot % across * SPAN(side), slow = slot / across;
    if (ALONG_K(side))
        return (int2)(slow, fast);
    const uint turned = fast << (FLAT || SPAN(side) > 1 ? 0 : shape->twist[side]);
    return (int2)(turned % LINES(side) + turned / LINES(side), slow);
}

/* Writes the sums of LANES columns, `column_gap` apart, in one row of the tile. */
INLINE void write_sums(const tile_lines *lines, global void *out, int row, int column,
                       const int column_gap, vec sums, scalar alpha, scalar beta)
{
    if (row >= lines_inside(lines, OPERAND_A))
        return;
    const long at = lines->tile.origin[OPERAND_OUT] + output_line(lines, OPERAND_A, row);
    const int columns = lines_inside(lines, OPERAND_B);
    if (OUT_CONTIGUOUS) {
        if (column < columns)
            update_run(lines->shape, out, at + output_line(lines, OPERAND_B, column), sums, alpha,
                       beta);
        return;
    }
    UNROLL
    for (int lane = 0; lane < LANES; lane++, column += column_gap)
        if (column < columns)
            update_one(lines->shape, out, at + output_line(lines, OPERAND_B, column),
                       lane_of(sums, lane), alpha, beta);
}

#endif
