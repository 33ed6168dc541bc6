/* The contraction engine: out = alpha sum(a b) + beta out, on checked arrays of any dtype and
 * layout. The operands convert to the output's dtype, and may overlap it. With beta = 0 the output
 * is not read, and with alpha = 0 the operands are not. */
#ifndef ENGINES_CONTRACT_H
#define ENGINES_CONTRACT_H

#include "plan/product.h"
#include "runtime/call.h"

ocla_status contract(call_scope *call, const contraction *request);

/* The same for matrices in the last two axes, with leading axes that broadcast to the output's. */
ocla_status contract_matrices(call_scope *call, ocla_scalar alpha, const ocla_array *a,
                              const ocla_array *b, ocla_scalar beta, const ocla_array *out);

#endif
