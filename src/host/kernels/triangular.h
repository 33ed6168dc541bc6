/* The launchers of src/cl/triangular. */
#ifndef KERNELS_TRIANGULAR_H
#define KERNELS_TRIANGULAR_H

#include "runtime/call.h"

/* t and b have the same leading extents, and are not empty. For a solve they have one working
 * dtype and do not overlap. */
typedef struct triangular_job {
    ocla_array t, b;
    bool lower, unit;
} triangular_job;

/* b = inverse(t) b, with a work-item for each column of b, or on a CPU for each strip of them. */
ocla_status launch_solve_columns(call_scope *call, const triangular_job *job);
int64_t solve_columns_most_rows(const device_traits *traits, ocla_dtype dtype);

/* The same on a CPU, with a work-item for each column, whose vectors run along the triangle. */
enum { SWEEP_MOST_ROWS = 1024 };
ocla_status launch_solve_sweep(call_scope *call, const triangular_job *job);

/* The same on a GPU, for any number of rows. Each tile of rows takes a launch, in which a group
 * has up to TILE_SIDES columns of one tile. */
enum { TILE_SIDES = 8 };
ocla_status launch_solve_tiles(call_scope *call, const triangular_job *job);
int64_t solve_tiles_rows(const device_traits *traits, ocla_dtype dtype);

/* b = t, with zeros in the other triangle. */
ocla_status launch_copy_triangle(call_scope *call, const triangular_job *job);

#endif
