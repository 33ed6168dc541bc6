/* A piece of work laid out in memory. Every operation becomes one loop nest: the result's axes,
 * in row-major order, then the axes that it lacks. */
#ifndef BENCH_PROBLEM_H
#define BENCH_PROBLEM_H

#include "problems/work.h"

typedef struct operand {
    stream source;
    ocla_shape shape;              /* as it is passed to the call, */
    int64_t strides[MAX_AXES + 1]; /* with these strides */
    int64_t steps[MAX_AXES + 1];   /* its stride along each axis of the loop nest */
    int64_t offset, span;          /* it lies within the first `span` values of its stream */
} operand;

typedef struct problem {
    work work;
    char labels[80]; /* as in einsum, with Z for the batch */
    int axis_count, kept;
    int64_t extents[MAX_AXES + 1];
    int operand_count;
    operand operands[MAX_OPERANDS];
    /* Measures of size. A problem too large to lay out has only these. */
    double results, largest_array, flops, bytes;
} problem;

fault problem_from(const work *w, problem *made);

/* The operand's stream, from its start. */
const void *operand_values(const problem *p, int index);

#endif
