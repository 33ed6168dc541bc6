/* The map engine: out = f(a, b), element by element, on checked arrays of any dtype and layout.
 * Inputs broadcast to the output's shape, convert on the way, and may overlap the output. */
#ifndef ENGINES_MAP_H
#define ENGINES_MAP_H

#include "runtime/call.h"
#include "shared/map_operators.h"

/* `operation` is a MAP_ code from MAP_ABS to MAP_DIVIDE; b is NULL for one input. */
ocla_status map_apply(call_scope *call, int operation, const ocla_array *a, const ocla_array *b,
                      const ocla_array *out);
/* Copies, casting if the dtypes differ. */
ocla_status map_copy(call_scope *call, const ocla_array *a, const ocla_array *out);
ocla_status map_fill(call_scope *call, ocla_scalar value, const ocla_array *out);
/* out = alpha a + beta b. An operand whose factor is 0 is not read, and may be NULL. */
ocla_status map_combine(call_scope *call, ocla_scalar alpha, const ocla_array *a, ocla_scalar beta,
                        const ocla_array *b, const ocla_array *out);

/* A row-major temporary copy of `a`, in `dtype`. `copy` may be `a` itself. */
ocla_status map_clone(call_scope *call, const ocla_array *a, ocla_dtype dtype, ocla_array *copy);
/* Replaces *a by a temporary copy in `dtype` that keeps the order of its axes in memory, and leaves
 * broadcast axes broadcast. */
ocla_status map_convert(call_scope *call, ocla_array *a, ocla_dtype dtype);
/* Replaces *input by such a copy if it may overlap `out`. */
ocla_status map_detach(call_scope *call, ocla_array *input, const ocla_array *out);

/* Gives *a a shape of its size: as a view if its strides allow, and otherwise as a copy. */
ocla_status map_reshape(call_scope *call, ocla_array *a, ocla_shape shape);

/* Row-major host data to and from any view. The download blocks. */
ocla_status map_upload(call_scope *call, const void *host, const ocla_array *to);
ocla_status map_download(call_scope *call, const ocla_array *from, void *host);

#endif
