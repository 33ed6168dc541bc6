#include <oclinalg/reductions.h>

#include "base/dtype.h"
#include "engines/matrix_norm.h"
#include "engines/reduce.h"
#include "layout/blocks.h"
#include "layout/shape.h"

#include <math.h>

static ocla_dtype result_dtype(int operation, ocla_dtype dtype)
{
    switch (operation) {
    case REDUCE_SUM:
    case REDUCE_PRODUCT:
        return !dtype_is_integer(dtype) ? dtype : dtype_is_unsigned(dtype) ? OCLA_U64 : OCLA_I64;
    case REDUCE_MEAN: return dtype_inexact(dtype);
    case REDUCE_ARGMIN:
    case REDUCE_ARGMAX: return OCLA_I64;
    case REDUCE_NORM_P: return dtype_real(dtype_inexact(dtype));
    default: return dtype;
    }
}

static ocla_status compute(call_scope *call, int operation, double p, const ocla_array *a,
                           const ocla_axes *axes, ocla_array *out)
{
    if (isnan(p))
        return FAIL(OCLA_ERROR_ARGUMENT, "p is NaN");
    uint32_t mask = 0;
    TRY(axes_to_mask(axes, a, &mask));
    const bool has_identity =
        operation == REDUCE_SUM || operation == REDUCE_PRODUCT || operation == REDUCE_NORM_P;
    ocla_shape shape = {0};
    for (int axis = 0; axis < a->rank; axis++) {
        if (!(mask >> axis & 1))
            shape.extents[shape.rank++] = a->shape[axis];
        else if (a->shape[axis] == 0 && !has_identity)
            return FAIL(OCLA_ERROR_SHAPE, "axis %d of shape %s is empty, so there is no result",
                        axis, SHAPE_TEXT(a));
        else if (axes && axes->keep)
            shape.extents[shape.rank++] = 1;
    }
    TRY(call_output(call, out, result_dtype(operation, a->dtype), shape));
    return operation == REDUCE_NORM_P ? reduce_norm(call, a, p, mask, out)
                                      : reduce(call, operation, a, mask, out);
}

static ocla_status reduction(const char *name, int operation, double p, const ocla_array *a,
                             const ocla_axes *axes, ocla_array *out)
{
    call_scope call;
    TRY(call_begin(&call, name, INPUTS(a)));
    return call_end(&call, compute(&call, operation, p, a, axes, out));
}

ocla_status ocla_sum(ocla_array a, const ocla_axes *axes, ocla_array *out)
{
    return reduction("ocla_sum", REDUCE_SUM, 0, &a, axes, out);
}

ocla_status ocla_prod(ocla_array a, const ocla_axes *axes, ocla_array *out)
{
    return reduction("ocla_prod", REDUCE_PRODUCT, 0, &a, axes, out);
}

ocla_status ocla_mean(ocla_array a, const ocla_axes *axes, ocla_array *out)
{
    return reduction("ocla_mean", REDUCE_MEAN, 0, &a, axes, out);
}

ocla_status ocla_min(ocla_array a, const ocla_axes *axes, ocla_array *out)
{
    return reduction("ocla_min", REDUCE_MIN, 0, &a, axes, out);
}

ocla_status ocla_max(ocla_array a, const ocla_axes *axes, ocla_array *out)
{
    return reduction("ocla_max", REDUCE_MAX, 0, &a, axes, out);
}

ocla_status ocla_argmin(ocla_array a, const ocla_axes *axes, ocla_array *out)
{
    return reduction("ocla_argmin", REDUCE_ARGMIN, 0, &a, axes, out);
}

ocla_status ocla_argmax(ocla_array a, const ocla_axes *axes, ocla_array *out)
{
    return reduction("ocla_argmax", REDUCE_ARGMAX, 0, &a, axes, out);
}

ocla_status ocla_norm(ocla_array a, double p, const ocla_axes *axes, ocla_array *out)
{
    return reduction("ocla_norm", REDUCE_NORM_P, p, &a, axes, out);
}

static ocla_status norm_matrices(call_scope *call, const ocla_array *a, ocla_matrix_norm_kind kind,
                                 ocla_array *out)
{
    if (kind < OCLA_NORM_FROBENIUS || kind > OCLA_NORM_INF)
        return FAIL(OCLA_ERROR_ARGUMENT, "%d is not a kind of matrix norm", (int)kind);
    if (a->rank < 2)
        return FAIL(OCLA_ERROR_SHAPE, "shape %s has fewer than two axes", SHAPE_TEXT(a));
    TRY(call_output(call, out, result_dtype(REDUCE_NORM_P, a->dtype), batch_of(a)));
    return matrix_norm(call, a, kind, out);
}

ocla_status ocla_matrix_norm(ocla_array a, ocla_matrix_norm_kind kind, ocla_array *out)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_matrix_norm", INPUTS(&a)));
    return call_end(&call, norm_matrices(&call, &a, kind, out));
}
