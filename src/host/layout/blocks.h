/* Blocks of the matrices in an array's last two axes. Bounds are the caller's to check. */
#ifndef LAYOUT_BLOCKS_H
#define LAYOUT_BLOCKS_H

#include <oclinalg/array.h>

static inline int64_t matrix_rows(const ocla_array *a)
{
    return a->shape[a->rank - 2];
}

static inline int64_t matrix_columns(const ocla_array *a)
{
    return a->shape[a->rank - 1];
}

static inline int64_t row_stride(const ocla_array *a)
{
    return a->strides[a->rank - 2];
}

static inline int64_t column_stride(const ocla_array *a)
{
    return a->strides[a->rank - 1];
}

/* a[..., row:row + rows, column:column + columns] */
static inline ocla_array matrix_block(const ocla_array *a, int64_t row, int64_t rows,
                                      int64_t column, int64_t columns)
{
    ocla_array block = *a;
    block.is_view = true;
    block.offset += row * row_stride(a) + column * column_stride(a);
    block.shape[a->rank - 2] = rows;
    block.shape[a->rank - 1] = columns;
    return block;
}

/* a[..., row:row + rows, :] */
static inline ocla_array matrix_band(const ocla_array *a, int64_t row, int64_t rows)
{
    return matrix_block(a, row, rows, 0, matrix_columns(a));
}

#endif
