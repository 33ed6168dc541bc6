/* A kept factorisation A = Q R: factor once, then solve again, apply Q, or take the factors.
 * A is (..., m, n), and p is min(m, n). A factorisation never changes, so threads may share it. */
#ifndef OCLINALG_QR_H
#define OCLINALG_QR_H

#include <oclinalg/lstsq.h>

typedef struct ocla_qr ocla_qr;

/* Factors each matrix of `a`, of any shape, rank and layout, and keeps a copy to refine with. The
 * factors have a's dtype, or f64 for integers. The options' tolerance, require_full_rank, ranks and
 * conditions, and the report's rank and condition, mean what they do for ocla_lstsq; either may be
 * NULL. NaN or Inf is OCLA_ERROR_NOT_FINITE. On failure *qr is NULL. Blocks. */
OCLA_API ocla_status ocla_qr_factor(ocla_array a, const ocla_lstsq_options *options, ocla_qr **qr,
                                    ocla_lstsq_report *report);
/* NULL is ignored. The context may have been closed already. */
OCLA_API void ocla_qr_free(ocla_qr *qr);

/* ocla_lstsq with the factored matrix, and with its tolerance unless the options have one. It has
 * to factor afresh if b promotes A to a wider dtype, or if b's batch repeats a batch of several
 * matrices. Blocks. */
OCLA_API ocla_status ocla_qr_solve(const ocla_qr *qr, ocla_array b,
                                   const ocla_lstsq_options *options, ocla_array *x,
                                   ocla_lstsq_report *report);

typedef enum ocla_q_form { OCLA_Q, OCLA_Q_ADJOINT } ocla_q_form;

/* out = Q c or Q' c, with the square Q of m rows. c is shaped, broadcast and promoted as b is in
 * ocla_lstsq. */
OCLA_API ocla_status ocla_qr_apply(const ocla_qr *qr, ocla_q_form form, ocla_array c,
                                   ocla_array *out);

/* The thin Q, (..., m, p), whose columns are orthonormal. */
OCLA_API ocla_status ocla_qr_q(const ocla_qr *qr, ocla_array *q);
/* R, (..., p, n): zero below its diagonal, which is real and may be negative. */
OCLA_API ocla_status ocla_qr_r(const ocla_qr *qr, ocla_array *r);

#endif
