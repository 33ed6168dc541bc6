#include "ops/operands.h"

#include "base/dtype.h"
#include "layout/blocks.h"
#include "layout/shape.h"

#include <inttypes.h>

ocla_status axes_align(const ocla_array *a, int a_axis, const ocla_array *b, int b_axis)
{
    if (a->shape[a_axis] == b->shape[b_axis])
        return OCLA_OK;
    return FAIL(OCLA_ERROR_SHAPE,
                "shapes %s and %s do not align: %" PRId64 " (axis %d) != %" PRId64 " (axis %d)",
                SHAPE_TEXT(a), SHAPE_TEXT(b), a->shape[a_axis], a_axis, b->shape[b_axis], b_axis);
}

ocla_status matrix_product_shape(const ocla_array *a, const ocla_array *b, ocla_shape *shape)
{
    TRY(axes_align(a, a->rank - 1, b, b->rank - 2));
    const int rank = shape->rank = a->rank > b->rank ? a->rank : b->rank;
    shape->extents[rank - 2] = matrix_rows(a);
    shape->extents[rank - 1] = matrix_columns(b);
    for (int back = 3; back <= rank; back++) {
        const int64_t left = back <= a->rank ? a->shape[a->rank - back] : 1;
        const int64_t right = back <= b->rank ? b->shape[b->rank - back] : 1;
        if (left != right && left != 1 && right != 1)
            return FAIL(OCLA_ERROR_SHAPE,
                        "the batch axes of shapes %s and %s do not broadcast: %" PRId64
                        " != %" PRId64 " (axis -%d)",
                        SHAPE_TEXT(a), SHAPE_TEXT(b), left, right, back);
        shape->extents[rank - back] = left == 1 ? right : left;
    }
    return OCLA_OK;
}

ocla_status updated_output(call_scope *call, ocla_array *out, ocla_dtype dtype,
                           const ocla_shape *shape, ocla_scalar alpha, ocla_scalar *beta)
{
    const bool supplied = out && out->context;
    /* A dtype that is no dtype is left for call_output to name. */
    if (supplied && ocla_promote(dtype, out->dtype) == out->dtype && out->dtype != 0)
        dtype = out->dtype;
    TRY(call_output(call, out, dtype, *shape));
    TRY(scalar_check("alpha", alpha, dtype));
    TRY(scalar_check("beta", *beta, dtype));
    if (!supplied)
        *beta = OCLA_REAL(0);
    return OCLA_OK;
}

ocla_status check_floating(ocla_dtype dtype)
{
    if (dtype_is_integer(dtype))
        return FAIL(OCLA_ERROR_DTYPE,
                    "BLAS takes floating dtypes, not %s: cast it, or use ocla_contract",
                    ocla_dtype_name(dtype));
    return OCLA_OK;
}

ocla_status check_rank(const char *name, const ocla_array *a, int least, int most)
{
    if (a->rank >= least && a->rank <= most)
        return OCLA_OK;
    return FAIL(OCLA_ERROR_SHAPE, "%s has shape %s, but must be %s", name, SHAPE_TEXT(a),
                most == 1   ? "a vector"
                : most == 2 ? "a matrix"
                            : "a matrix or a batch of them");
}
