#ifndef ENGINES_MATRIX_NORM_H
#define ENGINES_MATRIX_NORM_H

#include "runtime/call.h"

#include <oclinalg/reductions.h>

/* The norm of each matrix in the last two axes of a checked array. `out` is real and floating, has
 * the shape of the other axes, and may overlap `a`. It never waits for the device. */
ocla_status matrix_norm(call_scope *call, const ocla_array *a, ocla_matrix_norm_kind kind,
                        const ocla_array *out);

#endif
