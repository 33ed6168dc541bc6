/* c = alpha a b + beta c through CLBlast. The three views all have rank 2, or all rank 3 with a
 * leading batch axis, along which a and b may have extent 1. A vector is a matrix with an extent
 * of 1. */
#ifndef BLAS_GEMM_H
#define BLAS_GEMM_H

#include "runtime/call.h"

/* Whether CLBlast can express the product with no copy, gets it right, and would not refuse it on
 * this device. False for mixed dtypes, for empty views and where c may overlap a or b. */
bool clblast_serves_gemm(call_scope *call, const ocla_array *a, const ocla_array *b,
                         const ocla_array *c);

/* Runs a product that it serves, as gemv, ger, gemm or batched gemm, and notes that route. With
 * beta = 0, c is not read. alpha must not be 0: CLBlast would still read a and b. After
 * OCLA_ERROR_UNSUPPORTED, our kernels can still run the product. */
ocla_status clblast_gemm(call_scope *call, ocla_scalar alpha, const ocla_array *a,
                         const ocla_array *b, ocla_scalar beta, const ocla_array *c);

#endif
