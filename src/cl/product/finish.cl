/* Writing a work-item's share of a tile: SUM_ROWS x SUM_RUNS vectors. The kernel defines those, and
 * ROW_STEP(i), RUN_STEP(j) and LANE_STEP: how far row i, run j and each next lane lie from the
 * work-item's first row and column. */
#ifndef PRODUCT_FINISH_CL
#define PRODUCT_FINISH_CL

#include "product/lines.cl"

#define PARTS (IS_ALIGNED(OPERAND_OUT) ? 1 : LANES)

/* With `loading`, adds beta out to the sums; otherwise stores them. Loads that come before all the
 * stores need not wait for one another. */
INLINE void visit_output(const tile_lines *lines, global void *out, int row, int column,
                         vec_lanes sums[SUM_ROWS][SUM_RUNS], const bool loading, scalar beta)
{
    const product_shape *shape = lines->shape;
    const int rows = lines_inside(lines, OPERAND_A) - row;
    const int columns = lines_inside(lines, OPERAND_B) - column;
    long row_at[SUM_ROWS];
    UNROLL
    for (int i = 0; i < SUM_ROWS; i++)
        row_at[i] =
            lines->tile.origin[OPERAND_OUT] + output_line(lines, OPERAND_A, row + ROW_STEP(i));
    UNROLL
    for (int j = 0; j < SUM_RUNS * PARTS; j++) {
        const int run = j / PARTS, lane = j % PARTS, step = RUN_STEP(run) + lane * LANE_STEP;
        const long column_at = output_line(lines, OPERAND_B, column + step);
        UNROLL
        for (int i = 0; i < SUM_ROWS; i++) {
            const bool inside = ROW_STEP(i) < rows && step < columns;
            const long at = row_at[i] + column_at;
            vec_lanes *sum = &sums[i][run];
            if (loading && IS_ALIGNED(OPERAND_OUT)) {
                const vec old = inside ? load_run(shape, OPERAND_OUT, out, at) : v_splat(S(0));
                sum->whole = v_add(sum->whole, times(beta, old));
            } else if (loading) {
                const scalar old = inside ? load_one(shape, OPERAND_OUT, out, at) : S(0);
                sum->lane[lane] = s_add(sum->lane[lane], s_times(beta, old));
            } else if (inside && IS_ALIGNED(OPERAND_OUT)) {
                store_run(shape, out, at, sum->whole);
            } else if (inside) {
                store_one(shape, out, at, sum->lane[lane]);
            }
        }
    }
}

INLINE void finish_tile(const tile_lines *lines, global void *out, int row, int column,
                        vec_lanes sums[SUM_ROWS][SUM_RUNS], scalar alpha, scalar beta)
{
    UNROLL
    for (int i = 0; i < SUM_ROWS * SUM_RUNS; i++)
        sums[i / SUM_RUNS][i % SUM_RUNS].whole =
            times(alpha, sums[i / SUM_RUNS][i % SUM_RUNS].whole);
    if (!s_is_zero(beta))
        visit_output(lines, out, row, column, sums, true, beta);
    visit_output(lines, out, row, column, sums, false, beta);
}

#endif
