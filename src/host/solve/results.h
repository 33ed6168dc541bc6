/* What a solve gives back. It is gathered in temporaries, a chunk of systems at a time, so that a
 * solve which fails leaves the caller's arrays as they were. */
#ifndef SOLVE_RESULTS_H
#define SOLVE_RESULTS_H

#include "kernels/lstsq.h"

#include <oclinalg/lstsq.h>

typedef struct lstsq_results {
    /* The caller sets these. */
    ocla_shape batch;
    int64_t rows, columns, sides;
    bool vector;
    ocla_dtype dtype;
    bool shared; /* the batch has one A, and is solved as one system with all the sides */

    ocla_lstsq_options options;
    ocla_array *x;
    ocla_lstsq_report *report;
    /* Over all the systems. Where there is no right-hand side, one of zeros stands in. */
    lstsq_sizes sizes;
    judge_job job; /* its facts exist only if an output needs them */
    ocla_array standard_errors;
    double worst[FACT_COUNT];
} lstsq_results;

/* Some consecutive systems' share of the results. */
typedef struct lstsq_chunk {
    int64_t first;
    judge_job job;
    ocla_array standard_errors; /* {0} unless they are wanted */
    double worst[FACT_COUNT];   /* the greatest of each fact, as of the latest chunk_read */
} lstsq_chunk;

/* Checks the options, and makes or checks the outputs. */
ocla_status results_open(call_scope *call, lstsq_results *results,
                         const ocla_lstsq_options *options, ocla_array *x,
                         ocla_lstsq_report *report);
ocla_status results_chunk(call_scope *call, const lstsq_results *results, int64_t first,
                          int64_t count, lstsq_chunk *chunk);
/* Waits for the device, and brings `worst` up to date. */
ocla_status chunk_read(call_scope *call, lstsq_chunk *chunk);
/* Gives every side the same FACT_COUNT facts, but for its own residual, and reads the chunk. */
ocla_status chunk_set_facts(call_scope *call, lstsq_chunk *chunk, const double *facts);

static inline int chunk_state(const lstsq_chunk *chunk)
{
    return (int)chunk->worst[FACT_STATE];
}

/* Raises each of FACT_COUNT figures to the other's. */
void facts_raise(double *worst, const double *other);

/* Counts a solved chunk in, or refuses its overflow or its rank. */
ocla_status results_accept(call_scope *call, lstsq_results *results, const lstsq_chunk *chunk);
/* Writes the outputs and the report. */
ocla_status results_deliver(call_scope *call, const lstsq_results *results);

#endif
