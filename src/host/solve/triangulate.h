/* From the rows of [A b] to its R factor, without keeping Q. */
#ifndef SOLVE_TRIANGULATE_H
#define SOLVE_TRIANGULATE_H

#include "kernels/lstsq.h"

/* Unscaled rows for a (systems, m, n + k) array in a working dtype. */
scaled_rows rows_of_matrix(const ocla_array *matrix, int64_t columns);
/* Gives the rows their exponents, from one (systems, n + k) array, or by measuring them. */
void rows_set_exponents(scaled_rows *rows, const ocla_array *exponents);
ocla_status rows_scale(call_scope *call, scaled_rows *rows, ocla_array *exponents);

/* *r becomes a temporary (systems, p, n + k) view that holds the first rows of R in its upper
 * triangle. `steps` is n or n + k, and p is that, or m if that is less and the rows were not
 * folded. Folded rows leave zeros below the diagonal. */
ocla_status triangulate(call_scope *call, const scaled_rows *rows, int64_t steps, ocla_array *r);

#endif
