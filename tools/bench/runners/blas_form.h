/* A problem as the arguments of a row-major BLAS or LAPACK call. */
#ifndef BENCH_BLAS_FORM_H
#define BENCH_BLAS_FORM_H

#include "problems/problem.h"

typedef struct blas_operand {
    bool transposed;
    int lead; /* a matrix's leading dimension, or a vector's increment */
    int64_t offset, batch_stride;
} blas_operand;

/* The result is (m, n) and dense, and k is summed over. Gemv's matrix is (m, k), and a vector has
 * k elements. For gels A is (m, k), b is (m, n), and the result is (k, n). */
typedef struct blas_form {
    blas_routine routine;
    ocla_dtype dtype, result_dtype;
    int m, n, k, batch;
    blas_operand a, b;
} blas_form;

/* False if BLAS has no such routine, dtype or layout. f16 is left to the caller. */
bool blas_form_of(const problem *p, blas_form *form);

/* Picks among the four spellings of a function whose data are passed as `void *`. */
#define BY_DTYPE(dtype, s, d, c, z, ...)    \
    ((dtype) == OCLA_F32   ? s(__VA_ARGS__) \
     : (dtype) == OCLA_F64 ? d(__VA_ARGS__) \
     : (dtype) == OCLA_C64 ? c(__VA_ARGS__) \
                           : z(__VA_ARGS__))

#endif
