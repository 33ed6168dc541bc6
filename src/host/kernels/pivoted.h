/* The launchers of src/cl/qr/pivoted.cl. Every array here is row-major, so the matrices, which are
 * stored by columns, have the shape (batch, columns, rows). Only they may have gaps. */
#ifndef KERNELS_PIVOTED_H
#define KERNELS_PIVOTED_H

#include "runtime/call.h"
#include "shared/pivoted.h"

/* What is known of each matrix's columns, in their present order. */
typedef struct column_state {
    ocla_array facts; /* (batch, COLUMN_FACTS, columns), real */
    ocla_array order; /* (batch, columns), i64: where each column started */
    ocla_array notes; /* (batch, STEP_FACTS, steps), real */
    ocla_array ranks; /* (batch,), i32: written when pivoting is relative */
} column_state;

typedef struct pivoting_job {
    ocla_array columns;        /* become R and the reflectors, as LAPACK keeps them */
    ocla_array taus;           /* (batch, steps) */
    int rule;                  /* a PIVOT_ code */
    const column_state *state; /* NULL with PIVOT_NONE */
    double tolerance;
} pivoting_job;

/* Starts the order and the weights from the norms, and (batch, columns) i32 exponents of any
 * layout. `spreads` is (batch,) and real: the largest unit over the least. */
ocla_status launch_weigh_columns(call_scope *call, ocla_dtype dtype, const ocla_array *exponents,
                                 const column_state *state, const ocla_array *spreads);

/* The two halves of a step, in the GPU style. In either style, step -1 of the second gives the
 * columns their first merits. */
ocla_status launch_start_step(call_scope *call, const pivoting_job *job, int64_t step);
ocla_status launch_advance_columns(call_scope *call, const pivoting_job *job, int64_t step);
/* In the CPU style, takes from 1 to PIVOT_WINDOW more steps of each unfinished matrix. The (batch,)
 * i64 `ends` count the steps taken, and `done` is at most the least of them; `firsts` is scratch.
 */
ocla_status launch_round(call_scope *call, const pivoting_job *job, const ocla_array *firsts,
                         const ocla_array *ends, int64_t done);

/* Leaves only R in wide matrices of k rows, and writes the reflectors of the conjugate of Q to the
 * (batch, k (k + 1) / 2) `stowed`. */
ocla_status launch_stow_reflectors(call_scope *call, const pivoting_job *job,
                                   const ocla_array *stowed);
/* Multiplies c by the adjoint of what was stowed. As below, a batch of one matrix serves any batch
 * of c. */
ocla_status launch_apply_stowed(call_scope *call, const ocla_array *stowed, const ocla_array *c);

/* Puts the elements of each column of `from` into the state's order, or takes them back. */
ocla_status launch_reorder(call_scope *call, const column_state *state, bool back,
                           const ocla_array *from, const ocla_array *to);

#endif
