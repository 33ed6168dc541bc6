/* The right value of single elements of a result. */
#ifndef BENCH_REFERENCE_H
#define BENCH_REFERENCE_H

#include "problems/problem.h"

typedef struct reference {
    double complex value;
    double noise; /* the error that rounding may gather on the way, in units of epsilon */
} reference;

/* The position, in an operand's stream, at which the result's element `index` starts. */
int64_t reference_start(const problem *p, int operand_index, int64_t index);

/* For products, reductions, maps and norms. `data` holds each operand's stream. */
reference reference_at(const problem *p, const void *const *data, int64_t index);

#endif
