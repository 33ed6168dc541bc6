/* The launchers of src/cl/qr/panel_*.cl: Householder QR of matrices that one group can hold. */
#ifndef KERNELS_PANEL_H
#define KERNELS_PANEL_H

#include "runtime/programs.h"

typedef struct panel_kernels {
    device_kernel factor, expand;
    int64_t width;     /* the most columns */
    int64_t leaf_rows; /* the most rows in a leaf: at least 4 widths */
} panel_kernels;

/* Kernels for panels no taller than `rows`. */
ocla_status panel_prepare(call_scope *call, ocla_dtype dtype, int64_t rows, panel_kernels *kernels);

/* Each array is (batch, some rows, width) with contiguous rows. The body's rows are shared out
 * evenly among the leaves, and r and t have a square for each leaf, one below the other. */
typedef struct panel_level {
    ocla_array body, r, t;
    int64_t leaves;
} panel_level;

/* Factors each leaf, which has at least `width` rows. It becomes its reflectors V, with their ones
 * and zeros; its square of t becomes what launch_expand_leaves needs. */
ocla_status launch_factor_leaves(call_scope *call, const panel_kernels *kernels,
                                 const panel_level *level);

/* Replaces each leaf by its thin Q times whatever its square of r now holds. */
ocla_status launch_expand_leaves(call_scope *call, const panel_kernels *kernels,
                                 const panel_level *level);

/* Factors the square `head` and, under it, a level of one leaf: they become V, and Q = I - V T V'.
 * It also moves `rows_above` rows from above the head to above r, and leaves zeros in their place
 * and in as many columns to the left of t. */
ocla_status launch_factor_root(call_scope *call, const panel_kernels *kernels,
                               const ocla_array *head, const panel_level *level,
                               int64_t rows_above);

#endif
