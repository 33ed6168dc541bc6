/* Checks results on the host, in double precision, without the library's help. */
#ifndef BENCH_CHECK_H
#define BENCH_CHECK_H

#include "problems/problem.h"

/* A row-major result, wherever it lies. */
typedef struct result {
    ocla_dtype dtype;
    fault (*read)(int64_t first, int64_t count, void *to);
} result;

typedef struct verdict {
    double error; /* relative: root mean square over the samples, or a solve's backward error */
    bool right;
} verdict;

/* Compares a sample of the result with the reference, which is kept for the next peer. */
fault check_result(const problem *p, const result *got, verdict *found);
bool check_calls_lapack(const problem *p);

#endif
