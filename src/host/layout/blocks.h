/* The matrices in an array's last two axes: their sizes, and views of their parts. */
#ifndef LAYOUT_BLOCKS_H
#define LAYOUT_BLOCKS_H

#include <oclinalg/views.h>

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

/* The shape of `a` with other matrices in its last two axes. */
static inline ocla_shape with_matrices(const ocla_array *a, int64_t rows, int64_t columns)
{
    ocla_shape shape = ocla_shape_of(*a);
    shape.extents[a->rank - 2] = rows;
    shape.extents[a->rank - 1] = columns;
    return shape;
}

/* The shape of the leading axes. */
static inline ocla_shape batch_of(const ocla_array *a)
{
    ocla_shape batch = ocla_shape_of(*a);
    batch.rank -= 2;
    return batch;
}

static inline ocla_array transposed(const ocla_array *a)
{
    return ocla_swap_axes(*a, -1, -2);
}

/* a[first:end] along any one axis, by Python's rules. */
static inline ocla_array array_range(const ocla_array *a, int axis, int64_t first, int64_t end)
{
    return ocla_slice(*a, axis, first, end, 1);
}

/* a[..., row:row + rows, column:column + columns]. The bounds are the caller's to check. */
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
