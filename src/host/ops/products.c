/* NumPy's products of two arrays. */
#include <oclinalg/products.h>

#include "engines/contract.h"
#include "engines/map.h"
#include "engines/vectors.h"
#include "layout/shape.h"
#include "ops/operands.h"

#include <oclinalg/views.h>

#include <inttypes.h>

/* Sums over `count` pairs of distinct axes in range. An axis of a is labelled by its number. */
static ocla_status sum_over_pairs(call_scope *call, const ocla_array *a, const ocla_array *b,
                                  int count, const int *a_axes, const int *b_axes, ocla_array *out)
{
    contraction request = {.a = *a, .b = *b, .alpha = OCLA_REAL(1)};
    bool summed[2 * OCLA_MAX_RANK] = {false};
    for (int axis = 0; axis < OCLA_MAX_RANK; axis++) {
        request.a_labels[axis] = (uint8_t)axis;
        request.b_labels[axis] = (uint8_t)(a->rank + axis);
    }
    for (int i = 0; i < count; i++) {
        TRY(axes_align(a, a_axes[i], b, b_axes[i]));
        request.b_labels[b_axes[i]] = (uint8_t)a_axes[i];
        summed[a_axes[i]] = summed[a->rank + b_axes[i]] = true;
    }
    if (a->rank + b->rank - 2 * count > OCLA_MAX_RANK)
        return FAIL(OCLA_ERROR_SHAPE, "the result would have %d axes; the limit is %d",
                    a->rank + b->rank - 2 * count, OCLA_MAX_RANK);
    ocla_shape shape = {0};
    for (int label = 0; label < a->rank + b->rank; label++) {
        if (summed[label])
            continue;
        request.out_labels[shape.rank] = (uint8_t)label;
        shape.extents[shape.rank++] = label < a->rank ? a->shape[label] : b->shape[label - a->rank];
    }
    TRY(call_output(call, out, ocla_promote(a->dtype, b->dtype), shape));
    request.out = *out;
    return contract(call, &request);
}

static ocla_status dot(call_scope *call, const ocla_array *a, const ocla_array *b, ocla_array *out)
{
    const int a_axis = a->rank - 1, b_axis = b->rank > 1 ? b->rank - 2 : 0;
    return sum_over_pairs(call, a, b, a->rank > 0 && b->rank > 0, &a_axis, &b_axis, out);
}

ocla_status ocla_dot(ocla_array a, ocla_array b, ocla_array *out)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_dot", INPUTS(&a, &b)));
    return call_end(&call, dot(&call, &a, &b, out));
}

static ocla_status matmul(call_scope *call, const ocla_array *a, const ocla_array *b,
                          ocla_array *out)
{
    if (a->rank == 0 || b->rank == 0)
        return FAIL(OCLA_ERROR_SHAPE, "shapes %s and %s include a 0-d array: use ocla_multiply",
                    SHAPE_TEXT(a), SHAPE_TEXT(b));
    if (a->rank == 1 || b->rank == 1)
        return dot(call, a, b, out);
    ocla_shape shape = {0};
    TRY(matrix_product_shape(a, b, &shape));
    TRY(call_output(call, out, ocla_promote(a->dtype, b->dtype), shape));
    return contract_matrices(call, OCLA_REAL(1), a, b, OCLA_REAL(0), out);
}

ocla_status ocla_matmul(ocla_array a, ocla_array b, ocla_array *out)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_matmul", INPUTS(&a, &b)));
    return call_end(&call, matmul(&call, &a, &b, out));
}

static ocla_status resolve_axes(const ocla_axes *given, const ocla_array *a, ocla_axes *resolved)
{
    uint32_t mask = 0;
    TRY(axes_to_mask(given, a, &mask));
    *resolved = *given;
    for (int i = 0; i < given->count; i++)
        axis_resolve(&resolved->axes[i], a->rank);
    return OCLA_OK;
}

static ocla_status tensordot(call_scope *call, const ocla_array *a, const ocla_array *b,
                             const ocla_axes *a_axes, const ocla_axes *b_axes, ocla_array *out)
{
    static const ocla_axes last_two = {.count = 2, .axes = {-2, -1}};
    static const ocla_axes first_two = {.count = 2, .axes = {0, 1}};
    if (!a_axes != !b_axes)
        return FAIL(OCLA_ERROR_ARGUMENT, "only one of the lists of axes is NULL");
    ocla_axes left, right;
    TRY(resolve_axes(a_axes ? a_axes : &last_two, a, &left));
    TRY(resolve_axes(b_axes ? b_axes : &first_two, b, &right));
    if (left.count != right.count)
        return FAIL(OCLA_ERROR_SHAPE, "the lists of axes have different lengths: %d != %d",
                    left.count, right.count);
    return sum_over_pairs(call, a, b, left.count, left.axes, right.axes, out);
}

ocla_status ocla_tensordot(ocla_array a, ocla_array b, const ocla_axes *a_axes,
                           const ocla_axes *b_axes, ocla_array *out)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_tensordot", INPUTS(&a, &b)));
    return call_end(&call, tensordot(&call, &a, &b, a_axes, b_axes, out));
}

/* Gives two arrays of one size one shape. It copies only if neither's strides allow the other's. */
static ocla_status match_shapes(call_scope *call, ocla_array *a, ocla_array *b)
{
    const ocla_array b_as_a = ocla_reshape(*b, ocla_shape_of(*a));
    if (b_as_a.status == OCLA_OK) {
        *b = b_as_a;
        return OCLA_OK;
    }
    return map_reshape(call, a, ocla_shape_of(*b));
}

static ocla_status vdot(call_scope *call, ocla_array a, ocla_array b, ocla_array *out)
{
    if (ocla_size(a) != ocla_size(b))
        return FAIL(OCLA_ERROR_SHAPE, "shapes %s and %s differ in size: %" PRId64 " != %" PRId64,
                    SHAPE_TEXT(&a), SHAPE_TEXT(&b), ocla_size(a), ocla_size(b));
    TRY(call_output(call, out, ocla_promote(a.dtype, b.dtype), OCLA_SHAPE_0D));
    TRY(match_shapes(call, &a, &b));
    a = ocla_conjugate(a);
    return vectors_run(call, &(vector_job){VECTOR_DOT, .x = &a, .y = &b, .result = out});
}

ocla_status ocla_vdot(ocla_array a, ocla_array b, ocla_array *out)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_vdot", INPUTS(&a, &b)));
    return call_end(&call, vdot(&call, a, b, out));
}
