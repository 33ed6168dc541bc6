/* The reduce engine, on checked arrays of any dtype and layout. Only reduce_find waits.
 *
 * Bit i of `axes` says that axis i of `a` is reduced. `out` has a's shape with those axes either
 * all dropped or all of extent 1, and may overlap the inputs. Values are computed in the dtype of
 * `out` (widened, and complex if the input is), so f32 input can be reduced in f64. An index is
 * stored in any integer dtype. Empty input gives the identity; the caller refuses it where there
 * is none (mean, extremes and their indices). */
#ifndef ENGINES_REDUCE_H
#define ENGINES_REDUCE_H

#include "runtime/call.h"
#include "shared/reduce_operators.h"

#define ALL_AXES UINT32_MAX

/* `operation` is a REDUCE_ code from REDUCE_SUM to REDUCE_IAMAX. */
ocla_status reduce(call_scope *call, int operation, const ocla_array *a, uint32_t axes,
                   const ocla_array *out);

/* The p-norm, safe from overflow and underflow, into a real floating `out`. p is not NaN. */
ocla_status reduce_norm(call_scope *call, const ocla_array *a, double p, uint32_t axes,
                        const ocla_array *out);

/* The sum of a b, for operands of one shape. A conjugate view gives the Hermitian product. */
ocla_status reduce_inner(call_scope *call, const ocla_array *a, const ocla_array *b, uint32_t axes,
                         const ocla_array *out);

/* The flat index that REDUCE_ARGMIN, REDUCE_ARGMAX or REDUCE_IAMAX finds in all of `a`. Blocks. */
ocla_status reduce_find(call_scope *call, int operation, const ocla_array *a, int64_t *index);

#endif
