/* What the least-squares kernels and their host agree on. */
#ifndef SHARED_LSTSQ_H
#define SHARED_LSTSQ_H

#include "shared/types.h"

/* The strides of a (systems, rows, columns) view. */
typedef struct stack_layout {
    int64_t system_stride, row_stride, column_stride, conjugate;
} stack_layout;

/* The rows of [A b] for a batch of systems. Without `scaled` there are no exponents. */
typedef struct rows_layout {
    int64_t systems, rows, columns, sides;
    stack_layout a, b;
    int64_t scaled, a_exponent_stride, b_exponent_stride;
} rows_layout;

/* The real numbers that a solve leaves for each right-hand side of each system. Each is such that
 * its maximum over a batch is the figure that the host wants. */
#define FACT_STATE 0
#define FACT_NULLITY 1 /* columns - rank */
#define FACT_CONDITION 2
#define FACT_RESIDUAL 3
#define FACT_STEPS 4
#define FACT_UNREFINED 5
#define FACT_COUNT 6

#define STATE_SOLVED 0
#define STATE_REFINING 1
#define STATE_OVERFLOWED 2   /* x is too large for its dtype */
#define STATE_DOUBTFUL 3     /* the rank may be short, or the input not finite */
#define STATE_OUT_OF_RANGE 4 /* the columns were not scaled, and need to be */

/* The reals that refinement carries from one pass to the next. */
#define HISTORY_COUNT 4
#define MAX_REFINEMENTS 6
/* Half steps of the power method. */
#define POWER_STEPS 3

/* A system's working vectors, each with room for columns + 1 scalars. The first three kinds come in
 * runs of sides + 1: one for each right-hand side, and then the probe, on which the same
 * substitutions carry out inverse iteration for the condition estimate. */
#define VECTOR_ESTIMATE(sides) 0               /* the solution so far, in scaled unknowns */
#define VECTOR_GRADIENT(sides) ((sides) + 1)   /* A' r, followed by |r|^2 */
#define VECTOR_STEP(sides) (2 * (sides) + 2)   /* inverse(R' R) A' r */
#define VECTOR_FORMER(sides) (3 * (sides) + 3) /* the solution before the latest step */
#define VECTOR_NORMS(sides) (4 * (sides) + 3)  /* of R's columns */
#define VECTOR_LEFT(sides) (4 * (sides) + 4)   /* the power method's, for R's own norm */
#define VECTOR_RIGHT(sides) (4 * (sides) + 5)
#define VECTOR_COUNT(sides) (4 * (sides) + 6)

/* The sums that make up A' r and |r|^2 are kept as a row of high parts and a row of low parts. */
#define SUMS_PITCH(columns, cpu) (((cpu) ? ((columns) + 15) / 16 * 16 : (columns)) + 1)
/* Rows, or on a CPU vectors of rows, that a work-item takes at once in a residual. */
#define RESIDUAL_ROUNDS 2

/* With many right-hand sides: those that share an entry of A on a GPU and on a CPU, and the entries
 * of a product that a work-item keeps in registers. */
#define BUNDLE 16
#define CPU_SIDES 32
#define SIDES_DEPTH 8
/* With long rows: those that a work-item takes at once. */
#define LONG_ROWS 4
/* The reals in the measures of lstsq/judge.cl. */
#define MEASURES_COUNT 11

typedef struct judge_settings {
    int32_t refine;
    int32_t pseudo_inverse; /* it stands in for R's, and has judged the rank already */
    int32_t power_method;   /* the left and right vectors are computed; else |R| counts as 1 */
    int32_t from_gram;      /* R comes from A' A, and is less accurate */
} judge_settings;

#endif
