/* A copy or cast between layouts whose axes lie in different orders: shared/map.h has the plan.
 * Each work-item moves up to PER_ITEM elements of a tile through local memory. */
#include "common/prefetch.cl"
#include "common/storage.cl"
#include "shared/map.h"

#define A_BYTES DTYPE_BYTES(A_DTYPE)
#define OUT_BYTES DTYPE_BYTES(OUT_DTYPE)

/* Padding adds at most an eighth. */
#define LOCAL_SIZE (PER_ITEM * GROUP_SIZE * 9 / 8)

/* Where an element of a tile is in its array and in local memory. */
typedef struct {
    int far, near;
} tile_position;

/* Locates the `count` elements first, first + GROUP_SIZE and so on. */
INLINE void locate_elements(const tile_order *order, int first, const int count,
                            tile_position *found)
{
    uint rest[CPU_KERNELS ? 1 : PER_ITEM];
    UNROLL
    for (int j = 0; j < count; j++) {
        rest[j] = first + j * GROUP_SIZE;
        found[j].far = found[j].near = 0;
    }
    FOR_BELOW (i, order->count, TILE_AXES) {
        const tile_axis axis = order->axes[i];
        UNROLL
        for (int j = 0; j < count; j++) {
            const uint outer = mul_hi(rest[j], axis.magic);
            const int step = rest[j] - outer * axis.extent;
            found[j].far += step * axis.stride;
            found[j].near += step * axis.local_stride;
            rest[j] = outer;
        }
    }
}

/* Moves both arrays on to where a tile starts, along some of the loops. */
INLINE uint follow_loops(const map_tiles *tiles, const int first, const int most, uint tile,
                         long start[2])
{
    FOR_BELOW (i, min(tiles->axis_count - first, most), most) {
        const tiling_axis axis = tiles->axes[first + i];
        const uint outer = (mul_hi(tile, axis.magic) + tile) >> (32 - clz(axis.extent - 1));
        const uint step = tile - outer * axis.extent;
        UNROLL
        for (int operand = MAP_OUT; operand <= MAP_A; operand++) {
            start[operand] += step * axis.stride[operand];
            if (first + i < 2 && step == axis.extent - 1)
                start[operand] -= tiles->step_back[i].of[operand];
        }
        tile = outer;
    }
    return tile;
}

typedef struct {
    global char *out, *a;
} tile_start;

INLINE tile_start locate_tile(const map_tiles *tiles, tile_start arrays, uint tile)
{
    enum { USUAL_AXES = 4 };
    long start[2] = {0, 0};
    tile = follow_loops(tiles, 0, USUAL_AXES, tile, start);
    if (tile != 0)
        follow_loops(tiles, USUAL_AXES, TILING_AXES - USUAL_AXES, tile, start);
    arrays.out += start[MAP_OUT] * OUT_BYTES;
    arrays.a += start[MAP_A] * A_BYTES;
    return arrays;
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
INLINE void move_tile(const bool reading, const map_tiles *tiles, global void *base,
                      local scalar *held)
{
    const tile_order *order = reading ? &tiles->reading : &tiles->writing;
    const tile_axis row = order->axes[0], rows = order->axes[1];
    const int length = row.extent, height = order->count > 1 ? rows.extent : 1;
    const bool conjugate = tiles->conjugate;
    for (int first = 0; first < tiles->tile_size; first += length * height) {
        tile_position plane;
        locate_elements(order, first, 1, &plane);
        for (int i = 0; i < height; i++) {
            long at = plane.far + i * rows.stride;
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

INLINE void move_tiles(const map_tiles *tiles, tile_start arrays, int tile, int end,
                       local scalar *held)
{
    for (; tile < end; tile += tiles->strip_groups) {
        const tile_start start = locate_tile(tiles, arrays, tile);
        move_tile(true, tiles, start.a, held);
        move_tile(false, tiles, start.out, held);
    }
}

#else
/* Every tile has the same shape, so a work-item locates its elements once. Each tile's loads are
 * under way while the one before is written. */
INLINE void move_tiles(const map_tiles *tiles, tile_start arrays, int tile, int end,
                       local scalar *held)
{
    tile_position from[PER_ITEM], to[PER_ITEM];
    locate_elements(&tiles->reading, local_index(), PER_ITEM, from);
    locate_elements(&tiles->writing, local_index(), PER_ITEM, to);
    const int mine = (tiles->tile_size - local_index() + GROUP_SIZE - 1) / GROUP_SIZE;

    tile_start start = locate_tile(tiles, arrays, tile);
    scalar x[PER_ITEM];
    FOR_BELOW (j, mine, PER_ITEM)
        x[j] = load_element(A_DTYPE, start.a, from[j].far);
    do {
        FOR_BELOW (j, mine, PER_ITEM)
            held[from[j].near] = x[j];
        global char *const out = start.out;
        tile += tiles->strip_groups;
        if (tile < end) {
            start = locate_tile(tiles, arrays, tile);
            FOR_BELOW (j, mine, PER_ITEM)
                x[j] = load_element(A_DTYPE, start.a, from[j].far);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_BELOW (j, mine, PER_ITEM)
            store_element(OUT_DTYPE, out, to[j].far, s_conj_if(tiles->conjugate, held[to[j].near]));
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (tile < end);
}
#endif

KERNEL permute(global char *out, long out_offset, global char *a, long a_offset, map_tiles tiles)
{
    local scalar held[LOCAL_SIZE];
    const tile_start arrays = {out + out_offset * OUT_BYTES, a + a_offset * A_BYTES};
    const int group = (int)group_index(), start = group / tiles.strip_groups * tiles.strip_tiles;
    move_tiles(&tiles, arrays, start + group % tiles.strip_groups, start + tiles.strip_tiles, held);
}
