/* Sparse matrices as input to least squares. They are expanded on the device. */
#ifndef OCLINALG_SPARSE_H
#define OCLINALG_SPARSE_H

#include <oclinalg/lstsq.h>

typedef enum ocla_matrix_format {
    OCLA_MATRIX_DENSE = 1,
    OCLA_MATRIX_CSR,
    OCLA_MATRIX_COO
} ocla_matrix_format;

/* Describes a matrix, and owns nothing. Indices count from 0 and have any integer dtype. Entries
 * may come in any order, and duplicates add. A bad index is refused, with its position, by the call
 * that uses the matrix. */
typedef struct ocla_matrix {
    ocla_matrix_format format;
    int64_t rows, columns;     /* sparse formats only */
    ocla_array row_indices;    /* COO: one for each value. CSR: rows + 1 pointers into the values */
    ocla_array column_indices; /* one for each value */
    ocla_array values;         /* a vector; or, if the format is dense, the array itself */
} ocla_matrix;

OCLA_API ocla_matrix ocla_dense(ocla_array a);
OCLA_API ocla_matrix ocla_csr(int64_t rows, int64_t columns, ocla_array row_pointers,
                              ocla_array column_indices, ocla_array values);
OCLA_API ocla_matrix ocla_coo(int64_t rows, int64_t columns, ocla_array row_indices,
                              ocla_array column_indices, ocla_array values);

/* The dense form, in the values' dtype. Blocks. */
OCLA_API ocla_status ocla_to_dense(ocla_matrix a, ocla_array *out);

/* ocla_lstsq for any mix of formats. A tall sparse `a` is expanded a block of rows at a time, so
 * its dense form need not fit on the device. */
OCLA_API ocla_status ocla_lstsq_sparse(ocla_matrix a, ocla_matrix b,
                                       const ocla_lstsq_options *options, ocla_array *x,
                                       ocla_lstsq_report *report);

#endif
