/* Two small steps of the operator 2-norm. All the arrays are row-major and not empty. */
#ifndef KERNELS_MATRIX_NORM_H
#define KERNELS_MATRIX_NORM_H

#include "runtime/call.h"

/* Copies from each square matrix the row that its i64 index names. */
ocla_status launch_pick_rows(call_scope *call, const ocla_array *matrices,
                             const ocla_array *indices, const ocla_array *rows);
/* Multiplies each peak by above / below, unless it is 0 or not finite, and so the norm itself. */
ocla_status launch_scale_back(call_scope *call, const ocla_array *above, const ocla_array *below,
                              const ocla_array *peaks);

#endif
