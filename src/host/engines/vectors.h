/* BLAS's level 1 on checked arrays of any layout, which may overlap; x and y have one shape. Each
 * goes to CLBlast or to the map and reduce engines. */
#ifndef ENGINES_VECTORS_H
#define ENGINES_VECTORS_H

#include "runtime/call.h"

ocla_status vectors_dot(call_scope *call, const ocla_array *x, const ocla_array *y,
                        const ocla_array *out);
ocla_status vectors_asum(call_scope *call, const ocla_array *x, const ocla_array *out);
ocla_status vectors_axpy(call_scope *call, ocla_scalar alpha, const ocla_array *x,
                         const ocla_array *y);
ocla_status vectors_scal(call_scope *call, ocla_scalar alpha, const ocla_array *x);
ocla_status vectors_swap(call_scope *call, const ocla_array *x, const ocla_array *y);

#endif
