/* How the fitted product's tiles lie in global and local memory. */
#ifndef SHARED_PRODUCT_FIT_H
#define SHARED_PRODUCT_FIT_H

#include "shared/types.h"

/* Scalars of local memory for each work-item. */
#define FIT_ROOM 32

/* One of the three axes of an operand's tile. For i < 2^16, i / extent is i reciprocal >> 31. */
typedef struct fit_axis {
    int32_t group, extent;
    uint32_t reciprocal;
    int32_t global_stride, local_stride;
} fit_axis;

typedef struct fit_block {
    fit_axis
        axes[3]; /* from the smallest stride in global memory, but one of extent 1 is never last */
    int32_t layers; /* of the last axis, that the work-group covers at once */
    uint32_t layers_reciprocal;
} fit_block;

typedef struct product_fit {
    int64_t batch;
    fit_block blocks[3]; /* by operand */
    int32_t tile[4];     /* by group */
    /* Local memory holds A as [matrix][k][m] and then B as [matrix][k][n], and at the end the
     * output as [matrix][m][n]. These are the strides of their rows. */
    int32_t pitch[3];
} product_fit;

#endif
