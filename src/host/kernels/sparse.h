/* Launchers for sparse.cl. Indices, keys and orders are dense i64 vectors, and marks i32 ones. */
#ifndef KERNELS_SPARSE_H
#define KERNELS_SPARSE_H

#include "runtime/call.h"
#include "shared/sparse.h"

#include <oclinalg/sparse.h>

/* Keys, and for each the position that its entry had at first. */
typedef struct key_list {
    ocla_array keys, order;
} key_list;

/* A matrix's entries, sorted by key, with duplicates added. */
typedef struct sparse_entries {
    int64_t rows, columns;
    ocla_array keys, values; /* the values have a widened dtype */
} sparse_entries;

ocla_status launch_mark_pointers(call_scope *call, const ocla_matrix *a, const ocla_array *marks);
/* A bad index gives the negative of its mark as the key. */
ocla_status launch_make_keys(call_scope *call, const ocla_matrix *a, const key_list *list,
                             const ocla_array *marks);
ocla_status launch_merge_lists(call_scope *call, const key_list *from, int64_t length,
                               const key_list *to);
/* Fills entries->values from the unsorted ones. */
ocla_status launch_sum_values(call_scope *call, const ocla_array *values, const ocla_array *order,
                              const sparse_entries *entries);
/* Fills a row-major block of rows, in the dtype of the values. */
ocla_status launch_expand(call_scope *call, const sparse_entries *entries, int64_t first_row,
                          const ocla_array *block);

#endif
