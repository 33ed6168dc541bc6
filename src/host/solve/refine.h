/* From a factorisation to a judged and refined solution. Refinement needs no Q: with the residual r
 * and A' r in twice the working precision, each step is y += inverse(R' R) A' r. */
#ifndef SOLVE_REFINE_H
#define SOLVE_REFINE_H

#include "solve/lstsq.h"
#include "solve/results.h"

typedef struct factored_systems {
    /* With the exponents that the factorisation used. Residuals are taken from these rows, unless
     * there is a source: then they only give the shapes. */
    scaled_rows rows;
    bool rows_are_factor; /* they are R itself, and so are scaled already */
    const row_source *source;
    ocla_array r, c;                    /* as in `reduction` */
    const minimum_norm *pseudo_inverse; /* if not NULL, it stands in for R's inverse */
} factored_systems;

/* Fills the chunk, and reads its state. Where that is STATE_DOUBTFUL or worse, the solution is
 * unfinished. */
ocla_status refine_solve(call_scope *call, const factored_systems *systems, lstsq_chunk *chunk);

/* Fills the chunk's standard errors, if it wants them, from R and the facts of a solve. */
ocla_status refine_standard_errors(call_scope *call, const factored_systems *systems,
                                   int64_t freedom, const lstsq_chunk *chunk);

#endif
