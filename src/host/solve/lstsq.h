/* The least-squares driver's entrances. Each checks the options, makes or checks x and the
 * options' outputs, judges the rank, refines, fills the report, and blocks. `options` and `report`
 * may be NULL. */
#ifndef SOLVE_LSTSQ_H
#define SOLVE_LSTSQ_H

#include "solve/cascade.h"
#include "solve/minimum_norm.h"

#include <oclinalg/lstsq.h>

/* Systems with one batch shape. */
typedef struct lstsq_problem {
    ocla_array a, b;  /* (..., m, n) and (..., m, k), of any dtypes */
    bool vector;      /* k is 1, and x has no axis for it */
    ocla_dtype dtype; /* of x */
} lstsq_problem;

/* Applies ocla_lstsq's rules for shapes and dtypes to two checked arrays. */
ocla_status lstsq_describe(const ocla_array *a, const ocla_array *b, lstsq_problem *problem);

ocla_status lstsq_solve(call_scope *call, const lstsq_problem *problem,
                        const ocla_lstsq_options *options, ocla_array *x,
                        ocla_lstsq_report *report);

/* A problem after Q' has been applied to its scaled columns. `systems` counts its batch in
 * row-major order, and p is min(m, n). These are views in the working dtype; a stride of 0 lets one
 * factorisation serve many systems. */
typedef struct reduction {
    ocla_array r;                        /* (systems, p, n); never read below the diagonal */
    ocla_array c;                        /* (systems, p, k): the first rows of Q'b */
    ocla_array a_exponents, b_exponents; /* (systems, n) and (systems, k): see scaling.h */
    const minimum_norm *pseudo_inverse;  /* of r, if one is at hand; NULL makes it on need */
} reduction;

/* The rest of a solve, for a caller that has factored. */
ocla_status lstsq_solve_reduced(call_scope *call, const lstsq_problem *problem,
                                const reduction *reduced, const ocla_lstsq_options *options,
                                ocla_array *x, ocla_lstsq_report *report);

/* The rank tolerance that the options stand for. */
double lstsq_tolerance(const ocla_lstsq_options *options, ocla_dtype working);

/* One system whose rows are on the device only a block at a time. None of its sizes is 0. */
typedef struct row_source {
    int64_t rows, columns, sides, blocks;
    bool vector;      /* as in lstsq_problem */
    ocla_dtype dtype; /* of x */
    /* Gives block `index` as (any, columns) and (any, sides) views of any dtypes. Each reading asks
     * for every block, in order: once to factor, and then once for each pass of refinement, or to
     * find a NaN. With more sides than columns, residual norms take such a pass too. All work on
     * a block is enqueued before the next is asked for, and the temporaries made here are then
     * released. A failure ends the solve. */
    ocla_status (*fetch)(call_scope *call, void *state, int64_t index, ocla_array *a,
                         ocla_array *b);
    void *state;
} row_source;

/* Beyond a block, it needs a few triangles of columns + sides rows, and where those do not fit in
 * local memory, a copy of the block in the working dtype. */
ocla_status lstsq_solve_blocks(call_scope *call, const row_source *source,
                               const ocla_lstsq_options *options, ocla_array *x,
                               ocla_lstsq_report *report);

/* For rows that cannot be fetched again, and are known only by the finite, square factor of their
 * [A b]. Nothing is refined. There may have been no rows. */
ocla_status lstsq_solve_factor(call_scope *call, const row_source *seen,
                               const partial_factor *factor, const ocla_lstsq_options *options,
                               ocla_array *x, ocla_lstsq_report *report);

#endif
