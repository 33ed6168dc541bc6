/* BLAS on views: one function for all floating dtypes, with no sizes, increments, leading
 * dimensions or transpose flags. Pass ocla_transpose(a), ocla_conjugate(a) or ocla_adjoint(a)
 * instead. BLAS's copy is ocla_copy.
 *
 * Mixed dtypes promote, and f16 accumulates in f32. Outputs follow the rule in <oclinalg/array.h>,
 * so passing &b as the output works in place. An output that is also read counts as zeros if it is
 * {0}, and may have a wider dtype than the inputs. An operand whose factor is 0 is not read, so NaN
 * in it does no harm. */
#ifndef OCLINALG_BLAS_H
#define OCLINALG_BLAS_H

#include <oclinalg/array.h>

/* Where the symmetric, Hermitian or triangular matrix stands in a product. */
typedef enum ocla_side { OCLA_LEFT, OCLA_RIGHT } ocla_side;
/* The half of a matrix that is used, as the view shows it: the transpose of an upper triangular
 * matrix is OCLA_LOWER. The other half is neither read nor written. */
typedef enum ocla_triangle { OCLA_UPPER, OCLA_LOWER } ocla_triangle;
/* OCLA_UNIT takes the diagonal to be ones, without reading it. */
typedef enum ocla_diagonal_kind { OCLA_NON_UNIT, OCLA_UNIT } ocla_diagonal_kind;

/* Level 1. The arrays may have any rank; two must have one shape. Results are 0-d arrays. */

/* sum(x y), and sum(conj(x) y). */
OCLA_API ocla_status ocla_dotu(ocla_array x, ocla_array y, ocla_array *out);
OCLA_API ocla_status ocla_dotc(ocla_array x, ocla_array y, ocla_array *out);
/* y = alpha x + y. */
OCLA_API ocla_status ocla_axpy(ocla_scalar alpha, ocla_array x, ocla_array *y);
/* x = alpha x, on an existing array or view. */
OCLA_API ocla_status ocla_scal(ocla_scalar alpha, ocla_array x);
/* Exchanges the values of two arrays or views of one dtype. Where they overlap, y is written last.
 */
OCLA_API ocla_status ocla_swap(ocla_array x, ocla_array y);
/* sum(|re x| + |im x|), which is real. For complex x this is not the 1-norm. */
OCLA_API ocla_status ocla_asum(ocla_array x, ocla_array *out);
/* The 2-norm, which is real, and safe from overflow and underflow. */
OCLA_API ocla_status ocla_nrm2(ocla_array x, ocla_array *out);
/* The row-major index, from 0 and as an i64, of the first NaN or else the first greatest
 * |re x| + |im x|. An empty x is refused. */
OCLA_API ocla_status ocla_iamax(ocla_array x, ocla_array *out);

/* Level 2. */

/* y = alpha a x + beta y. */
OCLA_API ocla_status ocla_gemv(ocla_scalar alpha, ocla_array a, ocla_array x, ocla_scalar beta,
                               ocla_array *y);
/* a = alpha x y^T + a. Pass ocla_conjugate(y) for gerc. */
OCLA_API ocla_status ocla_ger(ocla_scalar alpha, ocla_array x, ocla_array y, ocla_array *a);
/* Solves a x = b by substitution, like ocla_trsm. */
OCLA_API ocla_status ocla_trsv(ocla_triangle part, ocla_diagonal_kind diagonal, ocla_array a,
                               ocla_array b, ocla_array *x);

/* Level 3. */

/* c = alpha a b + beta c. */
OCLA_API ocla_status ocla_gemm(ocla_scalar alpha, ocla_array a, ocla_array b, ocla_scalar beta,
                               ocla_array *c);
/* The same for each matrix in the last two axes. The leading axes of a and b broadcast. */
OCLA_API ocla_status ocla_gemm_batched(ocla_scalar alpha, ocla_array a, ocla_array b,
                                       ocla_scalar beta, ocla_array *c);

/* c = alpha a b + beta c, or alpha b a + beta c for OCLA_RIGHT, where one triangle gives a
 * symmetric or Hermitian a. hemm takes the diagonal to be real. */
OCLA_API ocla_status ocla_symm(ocla_side side, ocla_triangle part, ocla_scalar alpha, ocla_array a,
                               ocla_array b, ocla_scalar beta, ocla_array *c);
OCLA_API ocla_status ocla_hemm(ocla_side side, ocla_triangle part, ocla_scalar alpha, ocla_array a,
                               ocla_array b, ocla_scalar beta, ocla_array *c);

/* One triangle of c = alpha a a^T + beta c, or of alpha a a^H + beta c. herk's factors are real,
 * and so is the diagonal that it leaves. The other half of a newly allocated c is 0. */
OCLA_API ocla_status ocla_syrk(ocla_triangle part, ocla_scalar alpha, ocla_array a,
                               ocla_scalar beta, ocla_array *c);
OCLA_API ocla_status ocla_herk(ocla_triangle part, ocla_scalar alpha, ocla_array a,
                               ocla_scalar beta, ocla_array *c);

/* out = alpha a b, or alpha b a for OCLA_RIGHT, for a triangular a. */
OCLA_API ocla_status ocla_trmm(ocla_side side, ocla_triangle part, ocla_diagonal_kind diagonal,
                               ocla_scalar alpha, ocla_array a, ocla_array b, ocla_array *out);
/* Solves a x = alpha b, or x a = alpha b for OCLA_RIGHT, for a triangular a, by substitution.
 * Leading axes broadcast. As in BLAS, it does not wait to test for singularity: a zero on the
 * diagonal gives Inf or NaN. */
OCLA_API ocla_status ocla_trsm(ocla_side side, ocla_triangle part, ocla_diagonal_kind diagonal,
                               ocla_scalar alpha, ocla_array a, ocla_array b, ocla_array *x);

#endif
