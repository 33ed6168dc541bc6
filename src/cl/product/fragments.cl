/* How tensor cores spread a tile over a warp: lane 4 g + t holds rows g, g + 8, ... and in them the
 * pairs of columns from 2 t, 2 t + 8, ... */
#ifndef PRODUCT_FRAGMENTS_CL
#define PRODUCT_FRAGMENTS_CL

#if BY_ROWS
#include "product/warp_rows.cl"
#else
#define SUM_ROWS (ITEM_M / 8)
#define SUM_RUNS (ITEM_N / 4 / LANES)
#define ROW_STEP(i) (8 * (i))
#define RUN_STEP(j) ((j)*LANES / 2 * 8 + (j)*LANES % 2)
#define LANE_STEP 1

#include "product/finish.cl"

#define FINISH_ROOM 1

/* `held` has four sums for each 16 x 8 block, block by block along the rows. `room` takes
 * FINISH_ROOM scalars. */
INLINE void finish_fragments(const tile_lines *lines, global void *out, int warp_row,
                             int warp_column, const scalar *held, local scalar *room, scalar alpha,
                             scalar beta)
{
    vec_lanes sums[SUM_ROWS][SUM_RUNS];
    UNROLL
    for (int i = 0; i < ITEM_M * ITEM_N / 32; i++) {
        const int row = i / (ITEM_N / 2) * 2 + i / 2 % 2, column = i % (ITEM_N / 2) / 4 * 2 + i % 2;
        sums[row][column / LANES].lane[column % LANES] = held[i];
    }
    finish_tile(lines, out, warp_row + (local_index() / 4 & 7),
                warp_column + 2 * (local_index() & 3), sums, alpha, beta);
}
#endif

#endif
