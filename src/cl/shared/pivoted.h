#ifndef SHARED_PIVOTED_H
#define SHARED_PIVOTED_H

#include "shared/types.h"

/* How each step chooses its column. */
#define PIVOT_NONE 0     /* the next one */
#define PIVOT_RELATIVE 1 /* the one with most left, as a fraction of its own norm */
#define PIVOT_WEIGHTED 2 /* the one with most left, times its weight */

/* After p steps the tolerance is at most this times sqrt(p) times the caller's, if that is more. */
#define PIVOT_GROWTH 0.125f

/* The most steps in a round: see qr/pivoted_rounds.cl. */
#define PIVOT_WINDOW 32

typedef struct pivoting_layout {
    int64_t pitch, system_pitch; /* from one column to the next, and one matrix to the next */
    int64_t length, count, steps;
    int64_t rule; /* a PIVOT_ code */
} pivoting_layout;

/* The rows of reals that are kept about the columns, and move with them. */
#define COLUMN_WEIGHT 0 /* a power of two, in proportion to the column's unit */
#define COLUMN_NORM 1
#define COLUMN_MERIT 2 /* as a pivot; negative once the column is found to be dependent */
#define COLUMN_FACTS 3

/* The rows of reals that are kept about the steps. A step beyond the rank has 1, 0 and 0. */
#define STEP_IS_SPARE 0
#define STEP_INVERSE_NORM 1  /* 1 / the norm of its column */
#define STEP_INVERSE_PIVOT 2 /* 1 / (|R[j][j]| times the weight of its column) */
#define STEP_FACTS 3

#endif
