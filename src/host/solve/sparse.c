#include "solve/sparse.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "engines/map.h"
#include "engines/reduce.h"
#include "layout/shape.h"

#include <oclinalg/views.h>

#include <inttypes.h>

static ocla_status check_indices(call_scope *call, const ocla_array *indices, const char *name,
                                 const char *kind, int64_t count)
{
    TRY(call_input(call, indices));
    if (!dtype_is_integer(indices->dtype))
        return FAIL(OCLA_ERROR_DTYPE, "the %s of %s are %s, but must be integers", kind, name,
                    ocla_dtype_name(indices->dtype));
    if (indices->rank != 1 || indices->shape[0] != count)
        return FAIL(OCLA_ERROR_SHAPE, "the %s of %s have shape %s, but should have (%" PRId64 ",)",
                    kind, name, SHAPE_TEXT(indices), count);
    return OCLA_OK;
}

ocla_status sparse_check(call_scope *call, const ocla_matrix *a, const char *name)
{
    if (a->format < OCLA_MATRIX_DENSE || a->format > OCLA_MATRIX_COO)
        return FAIL(OCLA_ERROR_ARGUMENT, "%s has the unknown format %d", name, (int)a->format);
    TRY(call_input(call, &a->values));
    if (a->format == OCLA_MATRIX_DENSE)
        return OCLA_OK;
    TRY(shape_check(2, (const int64_t[]){a->rows, a->columns}));
    if (a->values.rank != 1)
        return FAIL(OCLA_ERROR_SHAPE, "the values of %s have shape %s, but must be a vector", name,
                    SHAPE_TEXT(&a->values));
    const int64_t count = a->values.shape[0];
    TRY(a->format == OCLA_MATRIX_CSR
            ? check_indices(call, &a->row_indices, name, "row pointers", a->rows + 1)
            : check_indices(call, &a->row_indices, name, "row indices", count));
    return check_indices(call, &a->column_indices, name, "column indices", count);
}

static ocla_status read_integer(call_scope *call, const ocla_array *vector, int64_t position,
                                int64_t *value)
{
    ocla_array element = ocla_select(*vector, 0, position);
    TRY(map_clone(call, &element, OCLA_I64, &element));
    return map_download(call, &element, value);
}

/* The worst of the marks, and the first position that has it. */
static ocla_status worst_mark(call_scope *call, const ocla_array *marks, int64_t *mark,
                              int64_t *position)
{
    TRY(reduce_find(call, REDUCE_ARGMAX, marks, position));
    return read_integer(call, marks, *position, mark);
}

static ocla_status refuse(call_scope *call, const ocla_matrix *a, const char *name, int64_t mark,
                          int64_t position)
{
    const bool column = mark == MARK_BAD_COLUMN;
    const ocla_array *indices = column ? &a->column_indices : &a->row_indices;
    int64_t value = 0;
    TRY(read_integer(call, indices, position, &value));
    const bool negative = value < 0 && !dtype_is_unsigned(indices->dtype);
    const uint64_t magnitude = negative ? 0 - (uint64_t)value : (uint64_t)value;
    if (mark == MARK_BAD_POINTER)
        return FAIL(OCLA_ERROR_ARGUMENT,
                    "the row pointer at position %" PRId64 " of %s is %s%" PRIu64
                    ", but the pointers must rise from 0 to the number of values, %" PRId64,
                    position, name, negative ? "-" : "", magnitude, a->values.shape[0]);
    const char *kind = column ? "column" : "row";
    return FAIL(OCLA_ERROR_ARGUMENT,
                "the %s index at position %" PRId64 " of %s is %s%" PRIu64
                ", but there are %" PRId64 " %ss, counted from 0",
                kind, position, name, negative ? "-" : "", magnitude, column ? a->columns : a->rows,
                kind);
}

static ocla_status make_dense_i64(call_scope *call, ocla_array *indices)
{
    return indices->dtype == OCLA_I64 && indices->strides[0] == 1
               ? OCLA_OK
               : map_clone(call, indices, OCLA_I64, indices);
}

static ocla_status make_keys(call_scope *call, const ocla_matrix *given, const char *name,
                             const key_list *list, bool *sorted)
{
    const uint32_t scope = call_mark(call);
    ocla_matrix a = *given;
    ocla_array marks;
    int64_t mark = MARK_IN_ORDER, position = 0;
    TRY(make_dense_i64(call, &a.row_indices));
    TRY(make_dense_i64(call, &a.column_indices));
    if (a.format == OCLA_MATRIX_CSR) {
        TRY(call_temporary(call, OCLA_I32, ocla_shape_of(a.row_indices), &marks));
        TRY(launch_mark_pointers(call, &a, &marks));
        TRY(worst_mark(call, &marks, &mark, &position));
    }
    if (mark == MARK_IN_ORDER && a.values.shape[0] > 0) {
        TRY(call_temporary(call, OCLA_I32, ocla_shape_of(a.values), &marks));
        TRY(launch_make_keys(call, &a, list, &marks));
        TRY(worst_mark(call, &marks, &mark, &position));
    }
    if (mark > MARK_OUT_OF_ORDER)
        return refuse(call, given, name, mark, position);
    *sorted = mark == MARK_IN_ORDER && !call_is_rehearsal(call); /* which expects the worst */
    call_release(call, scope);
    return OCLA_OK;
}

static ocla_status sort(call_scope *call, key_list *list)
{
    const ocla_array keys = list->keys;
    key_list other;
    TRY(call_temporary(call, OCLA_I64, ocla_shape_of(keys), &other.keys));
    TRY(call_temporary(call, OCLA_I64, ocla_shape_of(keys), &other.order));
    for (int64_t length = 1; length < keys.shape[0]; length *= 2) {
        const key_list from = *list;
        TRY(launch_merge_lists(call, &from, length, &other));
        *list = other;
        other = from;
    }
    return map_copy(call, &list->keys, &keys);
}

ocla_status sparse_prepare(call_scope *call, const ocla_matrix *a, const char *name,
                           ocla_dtype dtype, sparse_entries *entries)
{
    const ocla_shape shape = ocla_shape_of(a->values);
    call->phase = OCLA_PHASE_PACK;
    *entries = (sparse_entries){.rows = a->rows, .columns = a->columns};
    TRY(call_temporary(call, OCLA_I64, shape, &entries->keys));
    TRY(call_temporary(call, dtype, shape, &entries->values));
    const uint32_t mark = call_mark(call);
    key_list list = {.keys = entries->keys};
    bool sorted = false;
    TRY(call_temporary(call, OCLA_I64, shape, &list.order));
    TRY(make_keys(call, a, name, &list, &sorted));
    if (!sorted)
        TRY(sort(call, &list));
    TRY(launch_sum_values(call, &a->values, &list.order, entries));
    call_release(call, mark);
    return OCLA_OK;
}

ocla_status sparse_expand(call_scope *call, const sparse_entries *entries, int64_t first,
                          int64_t end, ocla_array *block)
{
    call->phase = OCLA_PHASE_PACK;
    TRY(call_temporary(call, entries->values.dtype,
                       OCLA_SHAPE(min64(end, entries->rows) - first, entries->columns), block));
    return launch_expand(call, entries, first, block);
}
