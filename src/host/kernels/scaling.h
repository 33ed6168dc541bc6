/* Launchers for scaling.cl. Every array is (systems, n). Exponents are i32 views; the real arrays
 * are row-major. */
#ifndef KERNELS_SCALING_H
#define KERNELS_SCALING_H

#include "runtime/call.h"

ocla_status launch_find_exponents(call_scope *call, const ocla_array *largest,
                                  const ocla_array *exponents);
/* factors = 2^(up - down), or 0 where that is subnormal. NULL counts as zeros. */
ocla_status launch_make_factors(call_scope *call, const ocla_array *up, const ocla_array *down,
                                const ocla_array *factors);

#endif
