/* The work of map.cl and permute.cl, as plan/map.c and plan/permute.c lay it out. */
#ifndef SHARED_MAP_H
#define SHARED_MAP_H

#include "shared/walk.h"

/* Operands of the walks. */
#define MAP_OUT 0
#define MAP_A 1
#define MAP_B 2

/* One loop, the run, is cut into blocks, and a task is one block. Block i holds the elements
 * i block_step + j spread of the run, for j below BLOCK. */
typedef struct map_tasks {
    int64_t count, run_extent, block_step, spread;
    int64_t stride[WALK_OPERANDS]; /* from one element of a block to the next */
    int32_t axis_count, run_axis;
    int32_t rounds;     /* the tasks of a work-item */
    int32_t conjugates; /* a bit for each operand */
} map_tasks;

#define TILE_AXES 12
#define TILING_AXES 20

/* One loop within a tile. For an index n in a tile, n / extent is mul_hi(n, magic). */
typedef struct tile_axis {
    uint32_t extent, magic;
    int32_t stride, local_stride;
} tile_axis;

typedef struct tile_order {
    tile_axis axes[TILE_AXES];
    int32_t count;
} tile_order;

/* One loop from tile to tile. For n < 2^31, n / extent is (mul_hi(n, magic) + n) >> shift, with
 * shift = ceil(log2 extent). */
typedef struct tiling_axis {
    uint32_t extent, magic;
    int64_t stride[2];
} tiling_axis;

/* A permuting copy, in tiles that are read in the input's order and written in the output's. The
 * last tile of each of the first two loops may step back to fit, and so write some elements again.
 */
typedef struct map_tiles {
    tile_order reading, writing;
    tiling_axis axes[TILING_AXES];
    walk_steps step_back[2];
    int32_t conjugates; /* a bit for each operand; a copy has only the output's */
    int32_t strips;
    int32_t tile_size, axis_count;
    /* The groups of a strip take its tiles in turn. So neighbouring tiles, in one strip or the
     * next, run at about the same time, and find in the cache the lines that they share. */
    int32_t strip_tiles, strip_groups;
} map_tiles;

#endif
