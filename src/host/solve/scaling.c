#include "solve/scaling.h"

#include "base/dtype.h"
#include "engines/map.h"
#include "engines/reduce.h"
#include "kernels/scaling.h"
#include "layout/blocks.h"
#include "layout/shape.h"

#include <oclinalg/views.h>

#include <float.h>
#include <math.h>

ocla_status scaling_find(call_scope *call, const ocla_array *a, ocla_dtype working,
                         const ocla_array *exponents)
{
    if (ocla_size(*exponents) == 0)
        return OCLA_OK;
    const uint32_t mark = call_mark(call);
    ocla_array largest;
    TRY(call_temporary(call, dtype_real(working), ocla_shape_of(*exponents), &largest));
    const ocla_array by_column = ocla_reshape(largest, with_matrices(a, 1, matrix_columns(a)));
    TRY(reduce_norm(call, a, INFINITY, UINT32_C(1) << (a->rank - 2), &by_column));
    TRY(launch_find_exponents(call, &largest, exponents));
    call_release(call, mark);
    return OCLA_OK;
}

ocla_status scaling_change(call_scope *call, const ocla_array *a, const ocla_array *from,
                           const ocla_array *to, const ocla_array *out)
{
    if (ocla_size(*out) == 0)
        return OCLA_OK;
    const uint32_t mark = call_mark(call);
    ocla_array factors;
    TRY(call_temporary(call, dtype_real(out->dtype), OCLA_SHAPE(out->shape[0], out->shape[2]),
                       &factors));
    TRY(launch_make_factors(call, from, to, &factors));
    const ocla_array by_column = ocla_reshape(factors, with_matrices(a, 1, matrix_columns(a)));
    const ocla_array target = ocla_reshape(*out, ocla_shape_of(*a));
    TRY(map_apply(call, MAP_MULTIPLY, a, &by_column, &target));
    call_release(call, mark);
    return OCLA_OK;
}

ocla_status scaling_copy(call_scope *call, const ocla_array *a, const ocla_array *exponents,
                         int sign, const ocla_array *out)
{
    return scaling_change(call, a, sign > 0 ? exponents : NULL, sign > 0 ? NULL : exponents, out);
}

double largest_finite(ocla_dtype dtype)
{
    return dtype == OCLA_F16 ? 65504 : dtype_is_double(dtype) ? DBL_MAX : FLT_MAX;
}

/* Reads the value at a flat index of a real array, and gives the index along each axis. */
static ocla_status read_entry(call_scope *call, ocla_array a, int64_t index, int64_t *position,
                              double *value)
{
    for (int axis = a.rank - 1; axis >= 0; axis--) {
        position[axis] = index % a.shape[axis];
        index /= a.shape[axis];
        a = ocla_select(a, axis, position[axis]);
    }
    if (a.dtype == OCLA_F64)
        return map_download(call, &a, value);
    float single = 0;
    TRY(map_clone(call, &a, OCLA_F32, &a));
    TRY(map_download(call, &a, &single));
    *value = single;
    return OCLA_OK;
}

/* Checks a real array through its entry of the greatest magnitude, NaN counting as that. */
static ocla_status check_parts(call_scope *call, const ocla_array *parts, ocla_dtype working,
                               const char *name, int64_t first_row)
{
    ocla_array found;
    int64_t index = 0, position[OCLA_MAX_RANK] = {0};
    double value = 0;
    TRY(call_temporary(call, OCLA_I64, OCLA_SHAPE_0D, &found));
    TRY(reduce(call, REDUCE_IAMAX, parts, ALL_AXES, &found));
    TRY(map_download(call, &found, &index));
    TRY(read_entry(call, *parts, index, position, &value));
    if (fabs(value) <= largest_finite(working))
        return OCLA_OK;
    position[0] += first_row;
    const shape_text where = shape_format(parts->rank, position);
    if (isfinite(value))
        return FAIL(OCLA_ERROR_NOT_FINITE, "%s holds %g at index %s, which is too large for %s",
                    name, value, where.text, ocla_dtype_name(working));
    return FAIL(OCLA_ERROR_NOT_FINITE, "%s holds %s at index %s", name,
                isnan(value) ? "NaN" : "Inf", where.text);
}

ocla_status scaling_check_block(call_scope *call, const ocla_array *a, ocla_dtype working,
                                const char *name, int64_t first_row)
{
    if (dtype_is_integer(a->dtype) || ocla_size(*a) == 0)
        return OCLA_OK;
    const uint32_t mark = call_mark(call);
    const int count = dtype_is_complex(a->dtype) ? 2 : 1;
    ocla_array part = *a;
    part.dtype = dtype_real(a->dtype);
    part.conjugate = false;
    part.offset *= count;
    for (int axis = 0; axis < a->rank; axis++)
        part.strides[axis] *= a->shape[axis] > 1 ? count : 0;
    for (int i = 0; i < count; i++, part.offset++)
        TRY(check_parts(call, &part, working, name, first_row));
    call_release(call, mark);
    return OCLA_OK;
}

ocla_status scaling_check_finite(call_scope *call, const ocla_array *a, ocla_dtype working,
                                 const char *name)
{
    return scaling_check_block(call, a, working, name, 0);
}
