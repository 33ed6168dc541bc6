/* Einstein summation, as a series of sums and pairwise contractions. */
#ifndef ENGINES_EINSUM_H
#define ENGINES_EINSUM_H

#include "plan/einsum.h"
#include "runtime/call.h"

/* out = alpha (the sum that `spec` describes) + beta out, computed in out's dtype, on checked
 * arrays that may overlap. A single operand takes only alpha = 1 and beta = 0. */
ocla_status einsum(call_scope *call, const einsum_spec *spec, ocla_scalar alpha,
                   const ocla_array *operands, ocla_scalar beta, const ocla_array *out);

#endif
