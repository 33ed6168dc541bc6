/* Products with symmetric, Hermitian and triangular matrices, as general products of blocks, which
 * the contraction engine routes. CLBlast's own routines for these work the same way, but allocate
 * outside our cache and budget. The arrays are checked matrices of any layout, and may overlap. */
#ifndef ENGINES_STRUCTURED_H
#define ENGINES_STRUCTURED_H

#include "engines/triangular.h"

typedef enum other_half { OTHER_ZERO, OTHER_SYMMETRIC, OTHER_HERMITIAN } other_half;

/* c = alpha a b + beta c, where a is given by one triangle and by what its other half holds. */
ocla_status structured_multiply(call_scope *call, ocla_scalar alpha, const triangle *a,
                                other_half other, const ocla_array *b, ocla_scalar beta,
                                const ocla_array *c);

/* One triangle of c = alpha a a' + beta c, where a' is the transpose or the adjoint. */
ocla_status symmetric_update(call_scope *call, ocla_scalar alpha, const ocla_array *a,
                             bool hermitian, ocla_scalar beta, const triangle *c);

#endif
