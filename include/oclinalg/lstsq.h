/* Least squares: the x that minimises |b - A x|, and of several such the one of least norm. */
#ifndef OCLINALG_LSTSQ_H
#define OCLINALG_LSTSQ_H

#include <oclinalg/array.h>

/* {0}, like NULL, gives the defaults. */
typedef struct ocla_lstsq_options {
    /* A column counts as dependent when all but this fraction of its norm lies in the span of
     * others, so the columns' units do not matter. By default it is 32 times the working dtype's
     * epsilon, whatever the number of rows. */
    bool has_tolerance;
    double tolerance;
    bool require_full_rank; /* a rank under min(m, n) is OCLA_ERROR_RANK */
    bool skip_refinement;

    /* Further outputs, each made only if it is not NULL. `...` is the batch's shape, and (..., k)
     * loses its last axis when b is a vector. All but the ranks have x's real dtype. */
    ocla_array *ranks;          /* (...), i64 */
    ocla_array *conditions;     /* (...) */
    ocla_array *residual_norms; /* (..., k) */
    /* With x's shape: |b - A x| sqrt(inverse(A' A)[j, j] / (m - n)), the standard error of x[j]
     * in a linear regression. NaN unless m > n and the rank is n. */
    ocla_array *standard_errors;
} ocla_lstsq_options;

/* The worst over all systems and right-hand sides. The options ask for each one's own figures. */
typedef struct ocla_lstsq_report {
    int64_t rank; /* the least */
    /* An estimate of the 2-norm condition number of A with its columns scaled to unit norm. Where
     * the rank is under n, it is that of the independent columns. */
    double condition;
    double residual_norm; /* |b - A x| */
    bool refined;         /* whether refinement ran on every system */
    int refinement_steps; /* the most corrections that were kept */
} ocla_lstsq_report;

/* a is (..., m, n), of any shape, rank and layout. b is (..., m, k) and gives x as (..., n, k); or
 * it is a vector (m,), or has a's shape without the last axis, and gives x as (..., n). Leading
 * axes broadcast, and each system is judged alone. x has the operands' promoted dtype, or f64 for
 * integers. NaN or Inf in a or b, or an x too large for its dtype, is OCLA_ERROR_NOT_FINITE.
 * `options` and `report` may be NULL. Blocks. */
OCLA_API ocla_status ocla_lstsq(ocla_array a, ocla_array b, const ocla_lstsq_options *options,
                                ocla_array *x, ocla_lstsq_report *report);

#endif
