/* Writing a warp's 16 rows of a tile one row at a time. As fragments.cl holds them, each store
 * would touch a few bytes of eight rows, so they first pass through local memory. */
#define SUM_ROWS 8
#define SUM_RUNS ((TILE_N + 63) / 64)
#define ROW_STEP(i) (i)
#define RUN_STEP(j) (64 * (j))
#define LANE_STEP (IS_ALIGNED(OPERAND_OUT) ? 1 : 32)

#include "product/finish.cl"

#define ROW_PITCH (64 * SUM_RUNS + 8)

/* `held` is as for finish_fragments. `room` takes ROW_PITCH scalars for each row of the tile. */
INLINE void finish_rows(const tile_lines *lines, global void *out, const scalar *held,
                        local scalar *room, scalar alpha, scalar beta)
{
    const int lane = local_index() & 31, warp_row = (uint)local_index() / 32 * 16;
    room += warp_row * ROW_PITCH;
    UNROLL
    for (int i = 0; i < TILE_N / 4; i++)
        *(local vec *)(room + (lane / 4 + i % 2 * 8) * ROW_PITCH + i / 2 * 8 + lane % 4 * 2) =
            (vec)(held[2 * i], held[2 * i + 1]);
    __asm__ volatile("bar.warp.sync -1;" ::: "memory");
    const int column = IS_ALIGNED(OPERAND_OUT) ? 2 * lane : lane;
    _Pragma("unroll 1") for (int first = 0; first < 16; first += SUM_ROWS)
    {
        vec_lanes sums[SUM_ROWS][SUM_RUNS];
        UNROLL
        for (int i = 0; i < SUM_ROWS * SUM_RUNS; i++) {
            local const scalar *from =
                room + (first + i / SUM_RUNS) * ROW_PITCH + RUN_STEP(i % SUM_RUNS) + column;
            sums[i / SUM_RUNS][i % SUM_RUNS].whole = IS_ALIGNED(OPERAND_OUT)
                                                         ? *(local const vec *)from
                                                         : (vec)(from[0], from[LANE_STEP]);
        }
        finish_tile(lines, out, warp_row + first, column, sums, alpha, beta);
    }
}
