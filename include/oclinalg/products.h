/* Products of two arrays, with NumPy's meaning, for any dtypes and any views. Mixed dtypes promote,
 * f16 accumulates in f32, and integers are exact and wrap. Outputs follow the rule in
 * <oclinalg/array.h>. */
#ifndef OCLINALG_PRODUCTS_H
#define OCLINALG_PRODUCTS_H

#include <oclinalg/array.h>

/* numpy.dot: sums over a's last axis and b's last but one, or its only one. A 0-d operand scales
 * the other. (2, 3, 4, 5) dot (6, 5, 7) has shape (2, 3, 4, 6, 7). */
OCLA_API ocla_status ocla_dot(ocla_array a, ocla_array b, ocla_array *out);

/* numpy.matmul: multiplies the matrices in the last two axes, and broadcasts the leading axes.
 * A vector is a row on the left and a column on the right. */
OCLA_API ocla_status ocla_matmul(ocla_array a, ocla_array b, ocla_array *out);

/* numpy.tensordot: sums over the listed pairs of axes. The result has a's other axes, then b's.
 * Empty lists give the outer product. Two NULLs pair a's last two axes with b's first two. */
OCLA_API ocla_status ocla_tensordot(ocla_array a, ocla_array b, const ocla_axes *a_axes,
                                    const ocla_axes *b_axes, ocla_array *out);

/* numpy.vdot: the 0-d sum of conj(a) b, over two arrays of one size taken in row-major order. */
OCLA_API ocla_status ocla_vdot(ocla_array a, ocla_array b, ocla_array *out);

/* c = alpha sum(a b) + beta c, where each string has a term's form in ocla_einsum:
 *
 *     ocla_contract(OCLA_REAL(1), a, "bik", b, "kj", OCLA_REAL(0), &c, "jbi");
 *
 * A c of {0} counts as zeros. A supplied c may have a wider dtype than the operands, and the sum is
 * then taken in it. With beta = 0, c is not read; with alpha = 0, a and b are not. */
OCLA_API ocla_status ocla_contract(ocla_scalar alpha, ocla_array a, const char *a_labels,
                                   ocla_array b, const char *b_labels, ocla_scalar beta,
                                   ocla_array *c, const char *c_labels);

#endif
