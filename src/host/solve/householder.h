/* Blocked Householder QR of a batch of matrices, with any number of columns. It is backward stable
 * whatever the condition number, and never waits for the device:
 *
 *     householder qr;
 *     TRY(householder_create(call, dtype, batch, m, n + k, n, &qr));
 *     ... write [A b] into qr.matrix ...
 *     TRY(householder_factor(call, &qr));
 *     ... qr.r holds [R, the first n rows of Q'b] ...
 */
#ifndef SOLVE_HOUSEHOLDER_H
#define SOLVE_HOUSEHOLDER_H

#include "runtime/call.h"

typedef struct householder {
    /* (batch, rows, columns), with unit stride along a row. Factoring leaves the reflectors in the
     * first `steps` columns. Below row `steps`, the other columns are left holding Q' times them.
     */
    ocla_array matrix;
    /* (batch, steps, columns), in the same buffer: R, whose diagonal is real. Only its upper
     * triangle has meaning. */
    ocla_array r;
    ocla_array t; /* (batch, steps, block): each block of reflectors is I - V T V' */
    int64_t steps, block;
    /* The caller may set this before factoring. Rows that are far smaller than those above them
     * then stay accurate relative to their own size, at the price of launches for every column. */
    bool graded;
    /* And this, where the pivots' rows far outweigh the others. Those are then added up apart, so
     * that each does not round a large sum. */
    bool heavy_pivots;
} householder;

/* Makes the two temporaries, in a working dtype. Only the first `factored` columns will be reduced,
 * in min(rows, factored) steps. Beyond the matrices they hold two blocks of rows each, which is at
 * most 2 min(steps, max(64, steps / 8)) rows. */
ocla_status householder_create(call_scope *call, ocla_dtype dtype, int64_t batch, int64_t rows,
                               int64_t columns, int64_t factored, householder *qr);

/* The caller has scaled each column to be reduced so that its norm is 0 or within 2^20 of 1. */
ocla_status householder_factor(call_scope *call, const householder *qr);

/* c = Q c or Q' c, with the square Q. c is any (..., rows, k) view in a working dtype, and the
 * batch broadcasts to its leading axes. The caller may first give `matrix` and `t` several. */
ocla_status householder_apply(call_scope *call, const householder *qr, bool adjoint,
                              const ocla_array *c);

/* The first `steps` columns of Q, into any (batch, rows, steps) view in the working dtype. */
ocla_status householder_form_q(call_scope *call, const householder *qr, const ocla_array *q);

#endif
