/* Reductions and norms, with NumPy's meaning, over any axes of any view.
 *
 * NULL `axes` means all of them. OCLA_AXES(0, -1) drops the listed axes from the result, and
 * OCLA_KEEP_AXES(0, -1) leaves them with extent 1. Outputs follow the rule in <oclinalg/array.h>
 * and stay on the device: no call here blocks. NaN always propagates. */
#ifndef OCLINALG_REDUCTIONS_H
#define OCLINALG_REDUCTIONS_H

#include <oclinalg/array.h>

/* Signed integers give i64 and unsigned ones u64, which wrap. Empty input gives 0 and 1. */
OCLA_API ocla_status ocla_sum(ocla_array a, const ocla_axes *axes, ocla_array *out);
OCLA_API ocla_status ocla_prod(ocla_array a, const ocla_axes *axes, ocla_array *out);
/* Integers give f64. Reducing an empty axis is OCLA_ERROR_SHAPE, here and in the next four. */
OCLA_API ocla_status ocla_mean(ocla_array a, const ocla_axes *axes, ocla_array *out);

/* Complex numbers are ordered by their real parts, then by their imaginary parts. */
OCLA_API ocla_status ocla_min(ocla_array a, const ocla_axes *axes, ocla_array *out);
OCLA_API ocla_status ocla_max(ocla_array a, const ocla_axes *axes, ocla_array *out);
/* The index, as i64, of the first NaN or else the first extreme value. It counts through the
 * reduced axes in row-major order. */
OCLA_API ocla_status ocla_argmin(ocla_array a, const ocla_axes *axes, ocla_array *out);
OCLA_API ocla_status ocla_argmax(ocla_array a, const ocla_axes *axes, ocla_array *out);

/* The vector norm (sum |a|^p)^(1/p), for any p but NaN, without overflow or underflow on the way.
 * p = 0 counts the elements that are not 0, and INFINITY and -INFINITY give the largest and
 * smallest |a|. Empty input gives 0, or infinity for p < 0. Complex input gives a real result, and
 * integers give f64. */
OCLA_API ocla_status ocla_norm(ocla_array a, double p, const ocla_axes *axes, ocla_array *out);

typedef enum ocla_matrix_norm_kind {
    OCLA_NORM_FROBENIUS,
    OCLA_NORM_1,  /* the largest sum of magnitudes in a column */
    OCLA_NORM_2,  /* the largest singular value */
    OCLA_NORM_INF /* the largest sum of magnitudes in a row */
} ocla_matrix_norm_kind;

/* The norm of each matrix in the last two axes, which are dropped, in the dtype that ocla_norm
 * gives. An empty matrix gives 0. */
OCLA_API ocla_status ocla_matrix_norm(ocla_array a, ocla_matrix_norm_kind kind, ocla_array *out);

#endif
