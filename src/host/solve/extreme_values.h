/* How large a matrix or its inverse is. Estimates of a largest singular value are from below. */
#ifndef SOLVE_EXTREME_VALUES_H
#define SOLVE_EXTREME_VALUES_H

#include "engines/triangular.h"

/* Each multiplies `total`, which is (batch,) and real, by its estimate for a batch of matrices
 * in a working dtype. */
ocla_status multiply_by_norm(call_scope *call, const ocla_array *a, const ocla_array *total);
ocla_status multiply_by_inverse_norm(call_scope *call, const triangle *t, const ocla_array *total);

/* Makes the (batch, n) temporary of the norms of the rows of inverse(R), for upper triangles R. One
 * over each is the distance of that column of R from the span of the others. */
ocla_status inverse_row_norms(call_scope *call, const ocla_array *r, ocla_array *norms);

/* The greatest of some real values in a working dtype, or NaN if one is. Blocks. */
ocla_status read_largest(call_scope *call, const ocla_array *values, double *largest);

/* An estimated condition number under this leaves no doubt of the rank. */
double clearly_full_rank(double tolerance, ocla_dtype working);

#endif
