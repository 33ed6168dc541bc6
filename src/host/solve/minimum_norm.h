/* The pseudo-inverse of a batch of wide or rank-deficient matrices, in factored form.
 *
 * It works in scaled unknowns, so that it can stand wherever inverse(R) does. Column j of the
 * user's matrix A is 2^exponents[j] times column j of the scaled matrix S. Of the y that minimise
 * |S y - c| it gives the one for which x[j] = 2^-exponents[j] y[j] has the least norm. */
#ifndef SOLVE_MINIMUM_NORM_H
#define SOLVE_MINIMUM_NORM_H

#include "kernels/pivoted.h"
#include "solve/householder.h"

/* All the arrays are temporaries of the call. */
typedef struct minimum_norm {
    ocla_array ranks;      /* (batch,), i32 */
    ocla_array conditions; /* (batch,), real: an estimate for the independent columns of S */

    /* The factors, which minimum_norm.c explains. */
    int pivoted_count;
    ocla_array pivoted[2]; /* stowed reflectors */
    column_state columns;
    householder last;
} minimum_norm;

/* Both factor (batch, k, n) views with k <= n, which they leave alone, given
 * (batch, n) i32 exponents. A column is dependent if all but `tolerance` of its norm lies in the
 * span of those chosen before it. Each matrix is judged alone. Both block.
 *
 * The first takes the upper triangle of S's R factor, finite and in a working dtype. */
ocla_status minimum_norm_of_triangle(call_scope *call, const ocla_array *r,
                                     const ocla_array *exponents, double tolerance,
                                     minimum_norm *inverse);
/* The second takes the user's A itself, unscaled and of any dtype, and refuses NaN and Inf. */
ocla_status minimum_norm_of_wide(call_scope *call, const ocla_array *a, ocla_dtype working,
                                 const ocla_array *exponents, double tolerance,
                                 minimum_norm *inverse);

/* y = pseudo-inverse times c. c is (batch, k, m) and y is (batch, n, m): views in the working dtype
 * that do not overlap. c is left alone. A batch of one matrix serves any batch of c. */
ocla_status minimum_norm_apply(call_scope *call, const minimum_norm *inverse, const ocla_array *c,
                               const ocla_array *y);
/* Multiplies y by the pseudo-inverse's adjoint and then by itself, which stands for inverse(R' R).
 */
ocla_status minimum_norm_apply_normal(call_scope *call, const minimum_norm *inverse,
                                      const ocla_array *y);

/* Multiplies the rows of (batch, n, m) matrices by one row of a column_state's facts or notes. */
ocla_status multiply_by_fact(call_scope *call, ocla_array a, const ocla_array *table, int which);

#endif
