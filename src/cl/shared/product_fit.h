/* How the fitted product's tiles lie in global and local memory.
 *
 * An operand's part of a tile is a block of runs, and a run is moved as the aligned vectors that
 * cover it, or else element by element. Local memory keeps the order of global memory, and each
 * element's place within its vector. */
#ifndef SHARED_PRODUCT_FIT_H
#define SHARED_PRODUCT_FIT_H

#include "shared/walk.h"

/* For i < 2^15, i / count is i reciprocal >> 31. */
typedef struct fit_divisor {
    uint32_t count, reciprocal;
} fit_divisor;

typedef struct fit_axis {
    int32_t extent;
    int32_t shrink; /* what the extent loses for each step that the last tile lacks */
    int32_t global_stride, local_stride;
} fit_axis;

typedef struct fit_block {
    int64_t end;            /* where the operand ends in its buffer */
    int64_t turn_stride;    /* in global memory, from one turn's terms to the next's */
    fit_axis axes[3];       /* the first is the run */
    fit_divisor moves[2];   /* in a run, and runs along the second axis */
    int32_t move_count;     /* in all */
    int32_t start;          /* in local memory */
    int32_t local_steps[4]; /* by group */
} fit_block;

typedef struct product_fit {
    walk_axis tiles[2];   /* along the group that is cut, and then along any batch */
    fit_block blocks[3];  /* by operand */
    int32_t tile[4];      /* by group */
    fit_divisor items[2]; /* work-items along M and along N */
    /* Where K is cut, a work-group sums this many tiles in turn, or the last one fewer. */
    int32_t turns, last_turns;
    int32_t missing; /* the steps that the last tile lacks */
    int32_t room;    /* the scalars of local memory that a tile takes */
} product_fit;

#endif
