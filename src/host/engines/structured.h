/* Products with symmetric, Hermitian and triangular matrices, as general products of blocks, which
 * the contraction engine routes. CLBlast's own routines for these work the same way, but allocate
 * outside our cache and budget. The arrays are checked matrices of any layout, and may overlap. */
#ifndef ENGINES_STRUCTURED_H
#define ENGINES_STRUCTURED_H

#include "engines/triangular.h"

/* c = alpha a b + beta c, where a is the symmetric or Hermitian matrix that has this triangle. */
ocla_status symmetric_multiply(call_scope *call, ocla_scalar alpha, const triangle *a,
                               bool hermitian, const ocla_array *b, ocla_scalar beta,
                               const ocla_array *c);

/* One triangle of c = alpha a a' + beta c, where a' is the transpose or the adjoint. */
ocla_status symmetric_update(call_scope *call, ocla_scalar alpha, const ocla_array *a,
                             bool hermitian, ocla_scalar beta, const triangle *c);

/* out = alpha t b. */
ocla_status triangular_multiply(call_scope *call, ocla_scalar alpha, const triangle *t,
                                const ocla_array *b, const ocla_array *out);

#endif
