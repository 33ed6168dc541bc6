/* Householder QR of matrices that are stored by columns, with or without pivoting. */
#ifndef SOLVE_PIVOTING_H
#define SOLVE_PIVOTING_H

#include "kernels/pivoted.h"

/* Makes the job's taus, as a temporary, and factors in place. On a CPU, pivoting blocks, and takes
 * columns whose merit is within an eighth of the best. */
ocla_status pivoting_factor(call_scope *call, pivoting_job *job);

/* Whether each column of a batch of upper triangles is so far from the span of all the others that
 * pivoting would find none dependent. It costs one triangular inverse, and blocks. */
ocla_status pivoting_would_keep_all(call_scope *call, const ocla_array *r, double tolerance,
                                    bool *independent);

#endif
