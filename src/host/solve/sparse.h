/* Checking and sorting a sparse matrix, so that any block of its rows can be expanded. */
#ifndef SOLVE_SPARSE_H
#define SOLVE_SPARSE_H

#include "kernels/sparse.h"

/* Checks all of a matrix in any format but the values of its indices. `name` is for messages. */
ocla_status sparse_check(call_scope *call, const ocla_matrix *a, const char *name);

/* Checks the indices of a CSR or COO matrix, and adds its duplicates in the widened `dtype`. The
 * entries are temporaries. Blocks. */
ocla_status sparse_prepare(call_scope *call, const ocla_matrix *a, const char *name,
                           ocla_dtype dtype, sparse_entries *entries);

/* A temporary that holds the rows from `first` to `end`, or to the last. */
ocla_status sparse_expand(call_scope *call, const sparse_entries *entries, int64_t first,
                          int64_t end, ocla_array *block);

#endif
