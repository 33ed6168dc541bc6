/* Scaling columns by powers of two, which is exact. Column j of a matrix is 2^exponents[j] times
 * column j of its scaled form. */
#ifndef SOLVE_SCALING_H
#define SOLVE_SCALING_H

#include "runtime/call.h"

/* `a` is any (..., m, n) view, and `exponents` an i32 (systems, n) view, where `systems` counts a's
 * leading axes in row-major order. Each column's largest entry comes near 1, or as near as a normal
 * factor of the working dtype takes it. So a column of zeros gets the least exponent there is, and
 * one that holds NaN or Inf gets one of the two extremes. */
ocla_status scaling_find(call_scope *call, const ocla_array *a, ocla_dtype working,
                         const ocla_array *exponents);

/* out = a 2^(sign exponents), by columns. `out` is a (systems, m, n) view in a working dtype that
 * is `a` itself or does not overlap it. `sign` is -1 to scale and 1 to undo that. */
ocla_status scaling_copy(call_scope *call, const ocla_array *a, const ocla_array *exponents,
                         int sign, const ocla_array *out);
/* The same for an `a` that was scaled by the exponents `from`, and is wanted scaled by `to`. NULL
 * counts as zeros. */
ocla_status scaling_change(call_scope *call, const ocla_array *a, const ocla_array *from,
                           const ocla_array *to, const ocla_array *out);

#endif
