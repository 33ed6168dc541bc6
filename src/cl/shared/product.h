/* How a product is described to its kernels. */
#ifndef SHARED_PRODUCT_H
#define SHARED_PRODUCT_H

#include "shared/walk.h"

/* The groups of axes. An input's own group has the input's number. */
#define GROUP_M 0
#define GROUP_N 1
#define GROUP_K 2
#define GROUP_BATCH 3
#define GROUP_COUNT 4

#define OPERAND_A 0
#define OPERAND_B 1
#define OPERAND_OUT 2

/* How a run of neighbouring lines or terms lies in an operand. */
#define RUNS_SCATTERED 0
#define RUNS_DENSE 1   /* side by side. The group's last run may be cut short */
#define RUNS_ALIGNED 2 /* as one aligned vector */

/* Room for axes beyond each group's outermost. */
#define PRODUCT_INNER_AXES 9
#define PRODUCT_TILE_AXES 4

typedef struct product_shape {
    int64_t size[2];                 /* of M and of N */
    int64_t k_first, k_end, k_chunk; /* split s sums k_chunk terms from k_first + s k_chunk */
    int64_t split_stride;            /* between the splits' outputs */
    int64_t tile_count;              /* over all splits */
    int32_t conjugates;              /* bit i: operand i is conjugated. B never is */
    int32_t twist[2];                /* see operand_plan */
    /* Where each group's axes are in `inner`. K's come first. */
    uint8_t inner_first[GROUP_COUNT], inner_end[GROUP_COUNT];
    int32_t unused;
    walk_axis per_split; /* its extent is the number of tiles in one split */
    /* A walk from a tile's number to its first m, its first n, and its place in the batch. */
    walk_axis tiles[PRODUCT_TILE_AXES];
    walk_steps outer_stride[GROUP_COUNT];
#if defined FLAT && FLAT && K_AXES == 1
    walk_axis inner[1]; /* a kernel for plain matrices is passed no more */
#else
    walk_axis inner[PRODUCT_INNER_AXES];
#endif
} product_shape;

#endif
