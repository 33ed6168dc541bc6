/* Views share their array's buffer, own nothing, cost nothing and nest. A view that cannot be made
 * carries its error to the call that uses it. Negative axes count from the end. */
#ifndef OCLINALG_VIEWS_H
#define OCLINALG_VIEWS_H

#include <oclinalg/array.h>

/* As a slice's start or stop: the bound that Python leaves out, as in a[::-1]. */
#define OCLA_NONE INT64_MIN

/* a[start:stop:step] along one axis, by Python's rules. */
OCLA_API ocla_array ocla_slice(ocla_array a, int axis, int64_t start, int64_t stop, int64_t step);
/* a[index] along one axis, which is dropped. */
OCLA_API ocla_array ocla_select(ocla_array a, int axis, int64_t index);
/* Inserts an axis of extent 1, which becomes `axis` of the result. */
OCLA_API ocla_array ocla_expand_dims(ocla_array a, int axis);

/* Axis i of the result is axis order->axes[i] of a. */
OCLA_API ocla_array ocla_permute(ocla_array a, const ocla_axes *order);
/* Reverses all the axes, like NumPy's a.T. */
OCLA_API ocla_array ocla_transpose(ocla_array a);
/* ocla_swap_axes(a, -1, -2) transposes each matrix of a batch. */
OCLA_API ocla_array ocla_swap_axes(ocla_array a, int first, int second);
OCLA_API ocla_array ocla_conjugate(ocla_array a);
/* The conjugate transpose of each matrix in the last two axes. */
OCLA_API ocla_array ocla_adjoint(ocla_array a);

OCLA_API ocla_array ocla_broadcast(ocla_array a, ocla_shape shape);
/* The same elements in row-major order; one extent may be -1. It never copies: where no strides
 * can give the shape, that is an error, and ocla_copy makes an array that can be reshaped. */
OCLA_API ocla_array ocla_reshape(ocla_array a, ocla_shape shape);
/* numpy.diagonal: drops two axes and appends their diagonal, `offset` above the main one. */
OCLA_API ocla_array ocla_diagonal(ocla_array a, int64_t offset, int first, int second);
/* Any layout over a's buffer, starting `offset` elements after a's first. A view that reaches
 * outside the buffer is refused when it is used. */
OCLA_API ocla_array ocla_as_strided(ocla_array a, ocla_shape shape, const int64_t *strides,
                                    int64_t offset);

#endif
