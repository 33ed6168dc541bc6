/* Householder QR of matrices that are stored by columns, with or without pivoting. */
#ifndef SOLVE_PIVOTING_H
#define SOLVE_PIVOTING_H

#include "kernels/pivoted.h"

/* Makes the job's taus, as a temporary, and factors in place. On a CPU, pivoting blocks, and takes
 * columns whose merit is within an eighth of the best. */
ocla_status pivoting_factor(call_scope *call, pivoting_job *job);

#endif
