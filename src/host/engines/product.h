/* Running a product in normal form on one of our kernels. */
#ifndef ENGINES_PRODUCT_H
#define ENGINES_PRODUCT_H

#include "plan/product_plan.h"
#include "runtime/call.h"

/* The product is arranged and not empty, and its output overlaps no input. It is changed on the
 * way. */
ocla_status product_compute(call_scope *call, product *p, product_kernel kernel);

/* Turns a complex product whose beta is real into a real one. */
ocla_status product_make_real(call_scope *call, product *p);

/* Turns a complex product, whose B has the working dtype, into a real one with a temporary output.
 * Once that has run, alpha A B is the sum of each of the halves times its factor. */
ocla_status product_part_rows(call_scope *call, product *p, ocla_array halves[2],
                              ocla_scalar factors[2]);

/* Moves an operand to a dense temporary, in which the group `inner` is innermost and padded to a
 * multiple of `lanes`. An input's values are copied there; the output's are not. */
ocla_status product_relocate(call_scope *call, product *p, int operand, int inner, int lanes,
                             ocla_dtype dtype);

#endif
