/* Level 1 through CLBlast, on views of any rank. Its nrm2 overflows and its iamax is wrong, so they
 * are not here. */
#ifndef BLAS_VECTORS_H
#define BLAS_VECTORS_H

#include "runtime/call.h"

typedef enum vector_routine {
    VECTOR_DOT,  /* result = sum(x y) */
    VECTOR_ASUM, /* result = sum(|x|) */
    VECTOR_AXPY, /* y += alpha x */
    VECTOR_SCAL, /* x *= alpha */
    VECTOR_SWAP
} vector_routine;

/* x and y have one shape, and the result is 0-d. What the routine does not use is NULL. CLBlast's
 * axpy would read x even with alpha = 0, so it is never given that. */
typedef struct vector_job {
    vector_routine routine;
    ocla_scalar alpha;
    const ocla_array *x, *y, *result;
} vector_job;

/* Whether CLBlast can express the job with no copy, gets it right, and would not refuse it. */
bool clblast_serves_vectors(call_scope *call, const vector_job *job);
/* Runs a job that it serves, and notes the route. OCLA_ERROR_UNSUPPORTED leaves the arrays as they
 * were. */
ocla_status clblast_vectors(call_scope *call, const vector_job *job);

#endif
