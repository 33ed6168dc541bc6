/* Row-major matrices on the host, in more precision than any dtype has. */
#ifndef TESTS_QR_REFERENCE_H
#define TESTS_QR_REFERENCE_H

#include "support/support.h"

typedef struct host_matrix {
    int64_t rows, columns;
    wide *values;
} host_matrix;

#define AT(matrix, i, j) ((matrix).values[(i) * (matrix).columns + (j)])

extern const ocla_dtype solver_dtypes[4];

host_matrix host_zeros(int64_t rows, int64_t columns);
host_matrix host_identity(int64_t n);
/* Complex if the dtype is. */
host_matrix host_random(ocla_dtype dtype, int64_t rows, int64_t columns);
/* Random singular vectors, and `rank` singular values that fall evenly from 1 to 1 / condition. */
host_matrix host_conditioned(ocla_dtype dtype, int64_t rows, int64_t columns, int64_t rank,
                             double condition);

/* Matrix `index` of the batch in an array's leading axes. */
host_matrix host_download(ocla_array a, int64_t index);
ocla_array host_upload(ocla_dtype dtype, host_matrix a);

host_matrix host_adjoint(host_matrix a);
host_matrix host_product(host_matrix a, host_matrix b);
host_matrix host_difference(host_matrix a, host_matrix b);
/* The largest sum of magnitudes in a column; NaN if there is one. */
double host_norm(host_matrix a);

#endif
