/* A copy or cast between layouts whose axes lie in different orders: shared/map.h has the plan.
 * Each work-item moves up to PER_ITEM elements of a tile through local memory.
 *
 * On a GPU it may apply any OPERATION on the way, to inputs that do not overlap the output. B then
 * has the strides of the operand B_LIKE. With SWAPPED, B is the operation's first input. */
#include "common/storage.cl"
#include "map/apply.cl"
#include "shared/map.h"

#define A_BYTES DTYPE_BYTES(A_DTYPE)
#define B_BYTES DTYPE_BYTES(B_DTYPE)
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
    global char *out, *a, *b;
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
    arrays.b += start[B_LIKE] * B_BYTES;
    return arrays;
}

INLINE int first_tile(const map_tiles *tiles, int group)
{
    return group / tiles->strip_groups * tiles->strip_tiles + group % tiles->strip_groups;
}

#if CPU_KERNELS
#include "map/tiles_cpu.cl"
#else
/* The position itself, since no tile's number is negative. A compiler that could tell would keep
 * every position widened to 64 bits from tile to tile, and leave registers for fewer groups. */
INLINE int afresh(int position, int tile)
{
    return (int)((uint)position + mul_hi((uint)tile, 2u));
}

#define HAS_B_LIKE(operand) (MAP_INPUTS(OPERATION) > 1 && B_LIKE == (operand))

INLINE void load_elements(const int dtype, global const char *start, const tile_position *places,
                          int count, int tile, scalar *x)
{
    FOR_BELOW (j, count, PER_ITEM)
        x[j] = load_element(dtype, start, afresh(places[j].far, tile));
}

INLINE scalar combine(const map_tiles *tiles, scalar a, scalar b, scalar alpha, scalar beta)
{
    a = s_conj_if(tiles->conjugates >> MAP_A & 1, a);
    b = s_conj_if(tiles->conjugates >> MAP_B & 1, b);
    return SWAPPED ? apply(b, a, alpha, beta) : apply(a, b, alpha, beta);
}

/* Every tile has the same shape, so a work-item locates its elements once. Each tile's loads are
 * under way while the one before is written. */
INLINE void move_tiles(const map_tiles *tiles, tile_start arrays, int tile, int end,
                       local scalar *held, scalar alpha, scalar beta)
{
    tile_position from[PER_ITEM], to[PER_ITEM];
    locate_elements(&tiles->reading, local_index(), PER_ITEM, from);
    locate_elements(&tiles->writing, local_index(), PER_ITEM, to);
    const int mine = (tiles->tile_size - local_index() + GROUP_SIZE - 1) / GROUP_SIZE;

    tile_start start = locate_tile(tiles, arrays, tile);
    scalar x[PER_ITEM], y[PER_ITEM] = {0};
    load_elements(A_DTYPE, start.a, from, mine, tile, x);
    if (HAS_B_LIKE(MAP_A))
        load_elements(B_DTYPE, start.b, from, mine, tile, y);
    do {
        if (HAS_B_LIKE(MAP_OUT))
            load_elements(B_DTYPE, start.b, to, mine, tile, y);
        FOR_BELOW (j, mine, PER_ITEM)
            held[from[j].near] = HAS_B_LIKE(MAP_A) ? combine(tiles, x[j], y[j], alpha, beta) : x[j];
        global char *const out = start.out;
        tile += tiles->strip_groups;
        if (tile < end) {
            start = locate_tile(tiles, arrays, tile);
            load_elements(A_DTYPE, start.a, from, mine, tile, x);
            if (HAS_B_LIKE(MAP_A))
                load_elements(B_DTYPE, start.b, from, mine, tile, y);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_BELOW (j, mine, PER_ITEM) {
            const scalar moved = held[to[j].near];
            const scalar result =
                HAS_B_LIKE(MAP_A) ? moved : combine(tiles, moved, y[j], alpha, beta);
            store_element(OUT_DTYPE, out, afresh(to[j].far, tile),
                          s_conj_if(tiles->conjugates >> MAP_OUT & 1, result));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (tile < end);
}
#endif

KERNEL permute(global char *out, long out_offset, global char *a, long a_offset, global char *b,
               long b_offset, scalar alpha, scalar beta, map_tiles tiles)
{
    local scalar held[LOCAL_SIZE];
    const tile_start arrays = {out + out_offset * OUT_BYTES, a + a_offset * A_BYTES,
                               b + b_offset * B_BYTES};
    const int group = (int)group_index(), start = group / tiles.strip_groups * tiles.strip_tiles;
    move_tiles(&tiles, arrays, first_tile(&tiles, group), start + tiles.strip_tiles, held, alpha,
               beta);
}
