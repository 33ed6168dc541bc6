/* Triangular systems, solved by substitution. No block is ever inverted, so the backward error is
 * small in every entry, and a zero on the diagonal gives Inf or NaN, as it does in BLAS. */
#ifndef ENGINES_TRIANGULAR_H
#define ENGINES_TRIANGULAR_H

#include "runtime/call.h"

/* One triangle of the matrices in the last two axes of any view. The rest is never read. */
typedef struct triangle {
    ocla_array matrix;
    bool lower;
    bool unit; /* the diagonal counts as ones, and is not read either */
} triangle;

/* Views. X T = B is transpose(T) transpose(X) = transpose(B). */
triangle triangle_transpose(triangle t);
triangle triangle_adjoint(triangle t);

/* b = inverse(t) b. t is (..., n, n) and b is (..., n, k): checked arrays of any layout, which may
 * overlap. b's dtype is a floating one; t converts to it, and its leading axes broadcast to b's. */
ocla_status triangular_solve(call_scope *call, const triangle *t, const ocla_array *b);

/* out = t, with zeros in the other triangle. The matrices need not be square. out has t's shape and
 * a floating dtype, and either is t's own matrix or does not overlap it. */
ocla_status triangular_copy(call_scope *call, const triangle *t, const ocla_array *out);

#endif
