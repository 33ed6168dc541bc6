#include "solve/scaling.h"

#include "base/dtype.h"
#include "engines/map.h"
#include "engines/reduce.h"
#include "kernels/scaling.h"
#include "layout/blocks.h"

#include <oclinalg/views.h>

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
