#include "solve/finite.h"

#include "base/dtype.h"
#include "engines/map.h"
#include "engines/reduce.h"
#include "layout/shape.h"

#include <oclinalg/views.h>

#include <math.h>

/* Reads the value at a flat index of a real array, and gives the index along each axis. */
static ocla_status read_entry(call_scope *call, ocla_array a, int64_t index, int64_t *position,
                              double *value)
{
    shape_locate(a.rank, a.shape, index, position);
    for (int axis = a.rank - 1; axis >= 0; axis--)
        a = ocla_select(a, axis, position[axis]);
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
    int64_t index = 0, position[OCLA_MAX_RANK] = {0};
    double value = 0;
    TRY(reduce_find(call, REDUCE_IAMAX, parts, &index));
    TRY(read_entry(call, *parts, index, position, &value));
    if (fabs(value) <= dtype_largest(working))
        return OCLA_OK;
    position[0] += first_row;
    const shape_text where = shape_format(parts->rank, position);
    if (isfinite(value))
        return FAIL(OCLA_ERROR_NOT_FINITE, "%s holds %g at index %s, which is too large for %s",
                    name, value, where.text, ocla_dtype_name(working));
    return FAIL(OCLA_ERROR_NOT_FINITE, "%s holds %s at index %s", name,
                isnan(value) ? "NaN" : "Inf", where.text);
}

ocla_status check_finite_block(call_scope *call, const ocla_array *a, ocla_dtype working,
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

ocla_status check_finite(call_scope *call, const ocla_array *a, ocla_dtype working,
                         const char *name)
{
    return check_finite_block(call, a, working, name, 0);
}
