/* Checks that the products and BLAS share. */
#ifndef OPS_OPERANDS_H
#define OPS_OPERANDS_H

#include "runtime/call.h"

ocla_status check_floating(ocla_dtype dtype);
/* The ranks are 1 and 1, 2 and 2, or 2 and OCLA_MAX_RANK. */
ocla_status check_rank(const char *name, const ocla_array *a, int least, int most);

/* Refuses a pair of axes to be summed over unless they have one extent. */
ocla_status axes_align(const ocla_array *a, int a_axis, const ocla_array *b, int b_axis);

/* The shape of a product of the matrices in the last two axes, with the others broadcast. */
ocla_status matrix_product_shape(const ocla_array *a, const ocla_array *b, ocla_shape *shape);

/* call_output for out = alpha (a value of `dtype`) + beta out, which checks the factors too. A
 * supplied output takes part in the promotion. A new one counts as zeros, so *beta becomes 0. */
ocla_status updated_output(call_scope *call, ocla_array *out, ocla_dtype dtype,
                           const ocla_shape *shape, ocla_scalar alpha, ocla_scalar *beta);

#endif
