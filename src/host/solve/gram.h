/* The R of A = Q R from A' A = R' R, which is all matrix products. Its error grows as the square of
 * the condition number, so it serves only to be refined, and only while that number is small. */
#ifndef SOLVE_GRAM_H
#define SOLVE_GRAM_H

#include "kernels/lstsq.h"

/* Makes the (1, n, n + k) temporary [R Q'b] of one unscaled system. What lies below the diagonal is
 * arbitrary. A condition number near 1 / sqrt(eps) may give NaN. */
ocla_status gram_factor(call_scope *call, const scaled_rows *rows, ocla_array *factor);

#endif
