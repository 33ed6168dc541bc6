/* Solving one chunk of systems: trying the fastest way first, and falling back on what it reports.
 *
 *     A' A  --ill conditioned-->  QR, unscaled  --out of range-->  QR, scaled
 *           --doubtful-->  check for NaN, then the pseudo-inverse
 */
#ifndef SOLVE_CHUNKS_H
#define SOLVE_CHUNKS_H

#include "solve/refine.h"

/* One call's solve. */
typedef struct lstsq_run {
    lstsq_results results;
    const lstsq_problem *problem; /* NULL if the rows come only from a source */
    bool known_finite;
    const char *route, *reason; /* noted last, after those of the engines that the solve uses */
} lstsq_run;

/* Each solves the systems from number `first` on, and counts them into the results. */
ocla_status chunk_solve(call_scope *call, lstsq_run *run, lstsq_route route, scaled_rows rows,
                        int64_t first);
ocla_status chunk_solve_factored(call_scope *call, lstsq_run *run, factored_systems systems,
                                 int64_t first);
ocla_status chunk_solve_source(call_scope *call, lstsq_run *run, const row_source *source,
                               int64_t first);

/* Systems whose residuals come from their own (systems, n + k, n + k) factor. */
factored_systems systems_of_factor(const ocla_array *factor, const ocla_array *exponents,
                                   int64_t columns);
ocla_status run_check_finite(call_scope *call, lstsq_run *run);

#endif
