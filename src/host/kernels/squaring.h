/* The repeated squaring of the operator 2-norm in one launch, for a few small matrices. */
#ifndef KERNELS_SQUARING_H
#define KERNELS_SQUARING_H

#include "runtime/call.h"

/* Whether this kernel takes the matrices, and is faster than a launch for each product. */
bool squaring_suits(const device_traits *traits, const ocla_array *matrices);
/* Squares each Hermitian matrix `squarings` times, dividing it by its trace every `period`, and
 * writes the longest row of the result. The arrays are row-major and not empty. */
ocla_status launch_squaring(call_scope *call, const ocla_array *matrices, int squarings, int period,
                            const ocla_array *rows);

#endif
