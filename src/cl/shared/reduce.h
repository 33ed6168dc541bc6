/* One pass of a reduction, as plan/reduce.c lays it out for reduce.cl.
 *
 * A task is one block of elements along the run, which is one of the reduced axes; or, in a later
 * pass, one partial result. A slot is one output, or on a CPU perhaps one to each lane. A tile is a
 * few neighbouring slots, and a group does one split of the tasks of a tile. */
#ifndef SHARED_REDUCE_H
#define SHARED_REDUCE_H

#include "shared/walk.h"

#define REDUCE_KEPT_AXES 7
#define REDUCE_TASK_AXES 8
/* The most slots in a CPU's tile. */
#define REDUCE_CPU_SLOTS 64
/* The blocks of a task in reduce/staged_lines.cl. */
#define REDUCE_LINE_BLOCKS 2

/* Operands of the walks. Where the result is an index, B counts it. */
#define REDUCE_A 0
#define REDUCE_B 1
#define REDUCE_OUT 2   /* in the walk of slots */
#define REDUCE_ALONG 2 /* in the walk of tasks: the place in the run */

typedef struct reduce_pass {
    int64_t slot_count, task_count, tiles, splits, split_tasks;
    int64_t run_extent, run_stride[2];
    int64_t lane_stride[WALK_OPERANDS];
    int64_t span_end[2]; /* where each input ends in its buffer */
    int64_t conjugates;  /* a bit for each operand */
    int32_t kept_axes, task_axes;
    int32_t spread;     /* the distance along the run from one load of a block to the next */
    int32_t tile_slots; /* the slots in a tile */

    /* On a GPU, `team` work-items share a slot. They lie `near` apart in the group. Each step of
     * the walk of tasks stands for 2^neighbour_bits of them. */
    int32_t team, near, neighbour_bits;

    /* On a CPU, a group does `rounds` tiles. The lanes lie along the run if `lane_axis` is -1, and
     * otherwise along that kept axis, whose last vector steps back by `lane_excess` to fit. */
    int32_t rounds, lane_axis, lane_excess;

    walk_axis kept[REDUCE_KEPT_AXES], tasks[REDUCE_TASK_AXES];
} reduce_pass;

#endif
