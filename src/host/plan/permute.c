/* The tiles of a permuting copy. */
#include "plan/map.h"

#include "base/arithmetic.h"
#include "base/dtype.h"

#include <math.h>

enum {
    LEAST_ELEMENTS = 1 << 14, /* a smaller array stays in the cache however it is read */
    LONG_RUN_BYTES = 128,     /* runs this long are read at full speed in any order */
    CPU_TILE_BYTES = 1 << 16,
    CPU_SHORT_ROW = 8,
    GPU_SHARE_BYTES = 32,
    GPU_STRIP = 32,         /* the fewest neighbouring tiles that are shared among several groups */
    GPU_SEARCHED = 1 << 23, /* the elements that repay a search among tiles, and one more kernel */
    ROUNDS = 4,             /* the tiles over which a group spreads the cost of starting */
};

/* The loops' numbers, from the innermost in one operand's memory to the outermost. */
typedef struct loop_order {
    int loop[OCLA_MAX_RANK + 1];
} loop_order;

static loop_order order_by(const walk *loops, int operand)
{
    walk numbered;
    numbered.count = 0;
    for (int i = 0; i < loops->count; i++)
        walk_append(&numbered, 2, loops->axes[i].stride[operand], i, 0);
    walk_sort(&numbered, 0);
    loop_order order = {{0}};
    for (int i = 0; i < loops->count; i++)
        order.loop[i] = (int)numbered.axes[i].stride[1];
    return order;
}

bool map_wants_tiles(const walk *loops, int operand, int64_t element_bytes)
{
    if (loops->count < 2 || walk_size(loops) < LEAST_ELEMENTS)
        return false;
    const loop_order order = order_by(loops, operand);
    int64_t run_bytes = element_bytes;
    for (int i = 0, next = 0; i < loops->count && run_bytes < LONG_RUN_BYTES; i++) {
        if (loops->axes[i].stride[operand] != 0 && order.loop[next++] != i)
            return true;
        run_bytes *= loops->axes[i].extent;
    }
    return false;
}

/* A tile while it is being shaped. */
typedef struct tile_draft {
    const walk *loops;
    loop_order orders[2]; /* by MAP_OUT and MAP_A */
    int64_t extents[OCLA_MAX_RANK + 1], size;
    int axis_count;
} tile_draft;

/* The elements in a row of the tile, in one order, and the loop at which that row is cut, or -1. */
static int64_t row_length(const tile_draft *tile, int operand, int *cut)
{
    int64_t length = 1;
    *cut = -1;
    for (int i = 0; i < tile->loops->count && *cut < 0; i++) {
        const int loop = tile->orders[operand].loop[i];
        length *= tile->extents[loop];
        *cut = tile->extents[loop] < tile->loops->axes[loop].extent ? loop : -1;
    }
    return length;
}

/* Up to doubles the tile along a loop. A loop of few tiles gets even ones, which overlap least. */
static bool grow(tile_draft *tile, int loop, int64_t capacity)
{
    if (loop < 0 || (tile->extents[loop] == 1 && tile->axis_count == TILE_AXES))
        return false;
    const int64_t whole = tile->loops->axes[loop].extent, old = tile->extents[loop];
    const int64_t rest = tile->size / old, wanted = min64(2 * old, capacity / rest);
    const int64_t pieces = divide_up(whole, wanted);
    const int64_t extent = pieces <= 8 ? divide_up(whole, pieces) : wanted;
    if (extent <= old)
        return false;
    tile->axis_count += old == 1;
    tile->extents[loop] = extent;
    tile->size = rest * extent;
    return true;
}

/* Lengthens the shorter of the two rows until the tile is full. The one that is read counts
 * `leaning` times. */
static void shape_tile(const walk *loops, int64_t capacity, int leaning, tile_draft *tile)
{
    *tile = (tile_draft){loops, {order_by(loops, MAP_OUT), order_by(loops, MAP_A)}, .size = 1};
    for (int i = 0; i < COUNT_OF(tile->extents); i++)
        tile->extents[i] = 1;
    for (bool grown = true; grown;) {
        int cuts[2];
        const int64_t written = row_length(tile, MAP_OUT, &cuts[MAP_OUT]);
        const int shorter =
            row_length(tile, MAP_A, &cuts[MAP_A]) * leaning < written ? MAP_A : MAP_OUT;
        grown = grow(tile, cuts[shorter], capacity) || grow(tile, cuts[1 - shorter], capacity);
    }
}

/* What overlapping and partly empty tiles multiply a GPU's time by, as fitted on an H100. */
static double waste_of(const tile_draft *tile, int64_t capacity)
{
    double waste = 0.9 + 0.1 * (double)capacity / (double)tile->size;
    for (int i = 0; i < tile->loops->count; i++) {
        const int64_t whole = tile->loops->axes[i].extent;
        waste *= (double)round_up(whole, tile->extents[i]) / (double)whole;
    }
    return waste;
}

/* Likewise for the ends of rows, which cost much more in writing than in reading, and
 * more where the tile cuts two loops. */
static double cost_of_ends(const tile_draft *tile, int64_t element_bytes)
{
    int cut = 0, cuts = 0;
    for (int i = 0; i < tile->loops->count; i++)
        cuts += tile->extents[i] > 1 && tile->extents[i] < tile->loops->axes[i].extent;
    return 1 + 0.15 * cuts + 128.0 / (double)(row_length(tile, MAP_OUT, &cut) * element_bytes) +
           10.0 / (double)(row_length(tile, MAP_A, &cut) * element_bytes);
}

map_tile_form map_choose_tile(const device_traits *traits, const walk *loops, ocla_dtype working)
{
    const int64_t bytes = dtype_bytes(working), group_size = traits_group_size(traits);
    if (traits->cpu_kernels)
        return (map_tile_form){(int)(min64(CPU_TILE_BYTES, traits->local_memory / 2) / bytes), 1};
    const int usual = (int)(GPU_SHARE_BYTES / bytes);
    map_tile_form best = {usual, 1};
    double least = INFINITY;
    for (int share = usual; share <= usual + usual / 4 && walk_size(loops) >= GPU_SEARCHED;
         share += (int)divide_up(usual, 8)) {
        for (int leaning = 1; leaning <= 16; leaning *= 4) {
            tile_draft tile;
            shape_tile(loops, share * group_size, leaning, &tile);
            const double waste = waste_of(&tile, share * group_size);
            /* A larger share leaves room for fewer groups. */
            const double cost = waste * cost_of_ends(&tile, bytes) * (0.9 + 0.1 * share / usual);
            if (cost < least) {
                best = (map_tile_form){share, leaning};
                least = cost;
            }
            /* Where full tiles fit exactly, their rows are whole lines of memory. */
            if (waste < 1 + 1e-9 && share == usual && leaning == 1)
                return best;
        }
    }
    return best;
}

/* Local memory holds a tile in the order of reading. The first loop that writing takes out of that
 * order gets an odd stride, so that neighbouring work-items meet different banks. */
static void lay_out_locally(const tile_draft *tile, int64_t *local_strides)
{
    const int *reading = tile->orders[MAP_A].loop;
    int padded = 0;
    int64_t shared = 1, stride = 1;
    for (; padded < tile->loops->count && reading[padded] == padded; padded++)
        shared *= tile->extents[padded];
    for (int i = 0; i < tile->loops->count; i++) {
        if (reading[i] == padded && stride >= 8 * shared && stride / shared % 2 == 0)
            stride += shared;
        local_strides[reading[i]] = stride;
        stride *= tile->extents[reading[i]];
    }
}

static bool list_axes(const tile_draft *tile, int operand, const int64_t *local_strides, bool cpu,
                      tile_order *order)
{
    walk inside;
    inside.count = 0;
    for (int i = 0; i < tile->loops->count; i++) {
        const int loop = tile->orders[operand].loop[i];
        walk_append(&inside, tile->extents[loop], tile->loops->axes[loop].stride[operand],
                    local_strides[loop], 0);
    }
    walk_merge(&inside);
    if (cpu)
        walk_insert(&inside, 0, walk_remove(&inside, walk_find_long(&inside, CPU_SHORT_ROW)));
    order->count = inside.count;
    int64_t reach = 0;
    for (int i = 0; i < inside.count; i++) {
        const walk_axis *axis = &inside.axes[i];
        reach += abs64(axis->stride[0]) * (axis->extent - 1);
        order->axes[i] =
            (tile_axis){(uint32_t)axis->extent, (uint32_t)(UINT32_MAX / axis->extent + 1),
                        (int32_t)axis->stride[0], (int32_t)axis->stride[1]};
    }
    return reach <= INT32_MAX;
}

static tiling_axis encode_tiling_axis(walk_axis axis)
{
    const int64_t excess = power_of_two_above(axis.extent) - axis.extent;
    return (tiling_axis){(uint32_t)axis.extent,
                         (uint32_t)((excess << 32) / axis.extent + 1),
                         {axis.stride[MAP_OUT], axis.stride[MAP_A]}};
}

/* The loops from tile to tile. Those that cut its rows, of which there are at most two, go
 * first, and a much shorter one before the other, to keep neighbouring tiles close in time. */
static bool list_tiling(const tile_draft *tile, map_tiles *tiles)
{
    int cuts = 0;
    walk tiling;
    tiling.count = 0;
    for (int i = 0; i < tile->loops->count; i++) {
        const walk_axis *whole = &tile->loops->axes[i];
        const int64_t pieces = divide_up(whole->extent, tile->extents[i]);
        const int64_t excess = pieces * tile->extents[i] - whole->extent;
        for (int operand = MAP_OUT; excess > 0 && operand <= MAP_A; operand++)
            tiles->step_back[cuts].of[operand] = excess * whole->stride[operand];
        if (pieces > 1)
            walk_insert(&tiling, tile->extents[i] > 1 ? cuts++ : tiling.count,
                        walk_coarsen(*whole, pieces, tile->extents[i]));
    }
    if (cuts == 2 && tiling.axes[1].extent < tiling.axes[0].extent / 2) {
        const walk_steps first = tiles->step_back[0];
        tiles->step_back[0] = tiles->step_back[1];
        tiles->step_back[1] = first;
        walk_insert(&tiling, 0, walk_remove(&tiling, 1));
    }
    if (tiling.count > TILING_AXES || walk_size(&tiling) > INT32_MAX / 2)
        return false;
    for (int i = 0; i < tiling.count; i++)
        tiles->axes[i] = encode_tiling_axis(tiling.axes[i]);
    tiles->axis_count = tiling.count;

    return true;
}

static void share_tiles(const device_traits *traits, map_tiles *tiles)
{
    int64_t count = 1, strip = 1;
    for (int i = 0; i < tiles->axis_count; i++)
        count *= tiles->axes[i].extent;
    const int64_t rounds = clamp64(count / (16 * (int64_t)traits->compute_units), 1, ROUNDS);
    /* Neighbouring tiles share lines of memory, which a GPU writes faster at one time. */
    const int64_t least = traits->cpu_kernels ? rounds / 2 : GPU_STRIP;
    for (int i = 0; i < tiles->axis_count && strip <= least; i++)
        strip *= tiles->axes[i].extent;
    tiles->strips = (int32_t)(count / strip);
    tiles->strip_tiles = (int32_t)strip;
    tiles->strip_groups = (int32_t)divide_up(strip, rounds);
}

bool map_plan_tiles(const device_traits *traits, const walk *loops, map_tile_form form,
                    int group_size, map_tiles *tiles)
{
    tile_draft tile;
    shape_tile(loops, (int64_t)form.share * group_size, form.leaning, &tile);
    int64_t local_strides[OCLA_MAX_RANK + 1];
    lay_out_locally(&tile, local_strides);
    *tiles = (map_tiles){.tile_size = (int32_t)tile.size};
    if (!list_axes(&tile, MAP_A, local_strides, traits->cpu_kernels, &tiles->reading) ||
        !list_axes(&tile, MAP_OUT, local_strides, traits->cpu_kernels, &tiles->writing) ||
        !list_tiling(&tile, tiles))
        return false;
    share_tiles(traits, tiles);
    return true;
}
