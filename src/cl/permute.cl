/* A copy or cast between layouts whose axes lie in different orders: shared/map.h has the plan.
 * Each work-item moves up to PER_ITEM elements of a tile through local memory. */
#include "common/prefetch.cl"
#include "common/storage.cl"
#include "common/walk.cl"
#include "shared/map.h"

/* Padding adds at most an eighth. */
#define LOCAL_SIZE (PER_ITEM * GROUP_SIZE * 9 / 8)

/* Where an element of a tile is in its array and in local memory. */
typedef struct {
    int far, near;
} tile_position;

INLINE tile_position locate_element(const tile_order *order, uint index)
{
    tile_position position = {0, 0};
    FOR_BELOW (i, order->count, TILE_AXES) {
        const uint outer = mul_hi(index, order->axes[i].magic);
        const int step = index - outer * order->axes[i].extent;
        position.far += step * order->axes[i].stride;
        position.near += step * order->axes[i].local_stride;
        index = outer;
    }
    return position;
}

INLINE walk_position locate_tile(const map_tiles *tiles, long tile)
{
    walk_position start = walk_locate(tiles->axes, min(tiles->axis_count, TILING_AXES), tile);
    UNROLL
    for (int cut = 0; cut < 2; cut++) {
        if ((uint)(start.at[2] >> 32 * cut) == tiles->last[cut]) {
            start.at[MAP_OUT] -= tiles->step_back[cut].of[MAP_OUT];
            start.at[MAP_A] -= tiles->step_back[cut].of[MAP_A];
        }
    }
    return start;
}

#if CPU_KERNELS
/* Rows are too short for the hardware to foresee. */
enum { ROWS_AHEAD = 4 };

INLINE void move_element(const bool reading, global void *base, long at, local scalar *held,
                         bool conjugate)
{
    if (reading)
        *held = load_element(A_DTYPE, base, at);
    else
        store_element(OUT_DTYPE, base, at, s_conj_if(conjugate, *held));
}

/* Reads or writes a tile, a plane of its first two loops at a time. */
INLINE void move_tile(const bool reading, const map_tiles *tiles, global void *base, long start,
                      local scalar *held)
{
    const tile_order *order = reading ? &tiles->reading : &tiles->writing;
    const tile_axis row = order->axes[0], rows = order->axes[1];
    const int length = row.extent, height = order->count > 1 ? rows.extent : 1;
    const bool conjugate = tiles->conjugate;
    for (int first = 0; first < tiles->tile_size; first += length * height) {
        const tile_position plane = locate_element(order, first);
        for (int i = 0; i < height; i++) {
            long at = start + plane.far + i * rows.stride;
            local scalar *near = held + plane.near + i * rows.local_stride;
            int j = 0;
            if (row.stride == 1) {
                if (i + ROWS_AHEAD < height)
                    prefetch_row(base, at + ROWS_AHEAD * (long)rows.stride, length,
                                 reading ? A_BYTES : OUT_BYTES);
                if (row.local_stride == 1)
                    for (; j < length; j++)
                        move_element(reading, base, at + j, near + j, conjugate);
                for (; j + 8 <= length; j += 8, at += 8) {
                    UNROLL
                    for (int k = 0; k < 8; k++, near += row.local_stride)
                        move_element(reading, base, at + k, near, conjugate);
                }
            }
            for (; j < length; j++, at += row.stride, near += row.local_stride)
                move_element(reading, base, at, near, conjugate);
        }
    }
}

KERNEL permute(global void *out, long out_offset, global void *a, long a_offset, map_tiles tiles)
{
    local scalar held[LOCAL_SIZE];
    const long first = group_index() * tiles.rounds;
    for (long tile = first; tile < min(first + tiles.rounds, tiles.count); tile++) {
        const walk_position start = locate_tile(&tiles, tile);
        move_tile(true, &tiles, a, a_offset + start.at[MAP_A], held);
        move_tile(false, &tiles, out, out_offset + start.at[MAP_OUT], held);
    }
}

#else
/* Every tile has the same shape, so a work-item locates its elements once. */
KERNEL permute(global void *out, long out_offset, global const void *a, long a_offset,
               map_tiles tiles)
{
    local scalar held[LOCAL_SIZE];
    tile_position from[PER_ITEM], to[PER_ITEM];
    UNROLL
    for (int j = 0; j < PER_ITEM; j++) {
        const uint index = j * GROUP_SIZE + local_index();
        from[j] = locate_element(&tiles.reading, index);
        to[j] = locate_element(&tiles.writing, index);
    }
    const int mine = (tiles.tile_size - local_index() + GROUP_SIZE - 1) / GROUP_SIZE;
    const long groups = (tiles.count + tiles.rounds - 1) / tiles.rounds;
    for (long tile = group_index(); tile < tiles.count; tile += groups) {
        const walk_position start = locate_tile(&tiles, tile);
        scalar x[PER_ITEM];
        UNROLL
        for (int j = 0; j < PER_ITEM; j++)
            if (j < mine)
                x[j] = load_element(A_DTYPE, a, a_offset + start.at[MAP_A] + from[j].far);
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL
        for (int j = 0; j < PER_ITEM; j++)
            if (j < mine)
                held[from[j].near] = x[j];
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL
        for (int j = 0; j < PER_ITEM; j++)
            if (j < mine)
                store_element(OUT_DTYPE, out, out_offset + start.at[MAP_OUT] + to[j].far,
                              s_conj_if(tiles.conjugate, held[to[j].near]));
    }
}
#endif
