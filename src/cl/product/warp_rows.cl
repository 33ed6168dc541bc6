/* Writing a tile one row at a time for each warp. As fragments.cl holds them, each store would
 * touch a few bytes of eight rows, so the sums first pass through local memory. */
#define WARP_ROWS (TILE_M * 32 / GROUP_SIZE)
#define SUM_ROWS (WARP_ROWS % 8 == 0 ? 8 : 4)
#define SUM_RUNS ((TILE_N + 32 * LANES - 1) / (32 * LANES))
#define ROW_STEP(i) (i)
#define RUN_STEP(j) (32 * LANES * (j))
#define LANE_STEP (IS_ALIGNED(OPERAND_OUT) ? 1 : 32)

#include "product/finish.cl"

#define ROW_PITCH (RUN_STEP(SUM_RUNS) + (IS_COMPLEX ? 1 : 8))
#define FINISH_ROOM (TILE_M * ROW_PITCH)

/* As in fragments.cl. The whole group must call it, and `room` may be in use until then. */
INLINE void finish_fragments(const tile_lines *lines, global void *out, int warp_row,
                             int warp_column, const scalar *held, local scalar *room, scalar alpha,
                             scalar beta)
{
    const int lane = local_index() & 31;
    local scalar *mine = room + (warp_row + lane / 4) * ROW_PITCH + warp_column + lane % 4 * 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int i = 0; i < ITEM_M * ITEM_N / 32; i += LANES) {
        vec_lanes pair;
        pair.lane[0] = held[i];
        pair.lane[LANES - 1] = held[i + LANES - 1];
        const int row = i / (ITEM_N / 2) * 16 + i / 2 % 2 * 8;
        *(local vec *)(mine + row * ROW_PITCH + i % (ITEM_N / 2) / 4 * 8 + i % 2) = pair.whole;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const int top = (uint)local_index() / 32 * WARP_ROWS;
    const int column = IS_ALIGNED(OPERAND_OUT) ? LANES * lane : lane;
    _Pragma("unroll 1") for (int first = top; first < top + WARP_ROWS; first += SUM_ROWS)
    {
        vec_lanes sums[SUM_ROWS][SUM_RUNS];
        UNROLL
        for (int i = 0; i < SUM_ROWS * SUM_RUNS; i++) {
            local const scalar *from =
                room + (first + i / SUM_RUNS) * ROW_PITCH + RUN_STEP(i % SUM_RUNS) + column;
            vec_lanes *sum = &sums[i / SUM_RUNS][i % SUM_RUNS];
            if (IS_ALIGNED(OPERAND_OUT)) {
                sum->whole = *(local const vec *)from;
            } else {
                sum->lane[0] = from[0];
                sum->lane[LANES - 1] = from[(LANES - 1) * LANE_STEP];
            }
        }
        finish_tile(lines, out, first, column, sums, alpha, beta);
    }
}
