/* BLAS, level 1. */
#include <oclinalg/blas.h>

#include "base/dtype.h"
#include "engines/map.h"
#include "engines/reduce.h"
#include "engines/vectors.h"
#include "layout/shape.h"
#include "ops/operands.h"

#include <oclinalg/views.h>

static ocla_status check_same_shape(const ocla_array *x, const ocla_array *y)
{
    const ocla_shape shape = ocla_shape_of(*x);
    if (!shape_matches(&shape, y))
        return FAIL(OCLA_ERROR_SHAPE, "shapes %s and %s differ", SHAPE_TEXT(x), SHAPE_TEXT(y));
    return OCLA_OK;
}

static ocla_status dot(call_scope *call, const ocla_array *x, const ocla_array *y, ocla_array *out)
{
    const ocla_dtype dtype = ocla_promote(x->dtype, y->dtype);
    TRY(check_floating(dtype));
    TRY(check_same_shape(x, y));
    TRY(call_output(call, out, dtype, OCLA_SHAPE_0D));
    return vectors_run(call, &(vector_job){VECTOR_DOT, .x = x, .y = y, .result = out});
}

ocla_status ocla_dotu(ocla_array x, ocla_array y, ocla_array *out)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_dotu", INPUTS(&x, &y)));
    return call_end(&call, dot(&call, &x, &y, out));
}

ocla_status ocla_dotc(ocla_array x, ocla_array y, ocla_array *out)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_dotc", INPUTS(&x, &y)));
    x = ocla_conjugate(x);
    return call_end(&call, dot(&call, &x, &y, out));
}

static ocla_status axpy(call_scope *call, ocla_scalar alpha, const ocla_array *x, ocla_array *y)
{
    const ocla_shape shape = ocla_shape_of(*x);
    ocla_scalar beta = OCLA_REAL(1);
    TRY(updated_output(call, y, x->dtype, &shape, alpha, &beta));
    TRY(check_floating(y->dtype));
    return scalar_equals(beta, 0)
               ? map_combine(call, alpha, x, beta, NULL, y)
               : vectors_run(call, &(vector_job){VECTOR_AXPY, alpha, .x = x, .y = y});
}

ocla_status ocla_axpy(ocla_scalar alpha, ocla_array x, ocla_array *y)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_axpy", INPUTS(&x)));
    return call_end(&call, axpy(&call, alpha, &x, y));
}

static ocla_status scal(call_scope *call, ocla_scalar alpha, const ocla_array *x)
{
    TRY(check_floating(x->dtype));
    TRY(call_writable(call, x));
    TRY(scalar_check("alpha", alpha, x->dtype));
    return vectors_run(call, &(vector_job){VECTOR_SCAL, alpha, .x = x});
}

ocla_status ocla_scal(ocla_scalar alpha, ocla_array x)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_scal", INPUTS(&x)));
    return call_end(&call, scal(&call, alpha, &x));
}

static ocla_status swap(call_scope *call, const ocla_array *x, const ocla_array *y)
{
    TRY(check_same_shape(x, y));
    if (x->dtype != y->dtype)
        return FAIL(OCLA_ERROR_DTYPE, "dtypes %s and %s differ", ocla_dtype_name(x->dtype),
                    ocla_dtype_name(y->dtype));
    TRY(call_writable(call, x));
    TRY(call_writable(call, y));
    return vectors_run(call, &(vector_job){VECTOR_SWAP, .x = x, .y = y});
}

ocla_status ocla_swap(ocla_array x, ocla_array y)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_swap", INPUTS(&x, &y)));
    return call_end(&call, swap(&call, &x, &y));
}

typedef enum measure_kind { ASUM, NRM2, IAMAX } measure_kind;

static ocla_status measure(call_scope *call, measure_kind kind, const ocla_array *x,
                           ocla_array *out)
{
    TRY(check_floating(x->dtype));
    if (kind == IAMAX && ocla_size(*x) == 0)
        return FAIL(OCLA_ERROR_SHAPE, "shape %s is empty, so it has no greatest element",
                    SHAPE_TEXT(x));
    TRY(call_output(call, out, kind == IAMAX ? OCLA_I64 : dtype_real(x->dtype), OCLA_SHAPE_0D));
    switch (kind) {
    case ASUM: return vectors_run(call, &(vector_job){VECTOR_ASUM, .x = x, .result = out});
    case NRM2:
        call_note_route(call, "own level 1", "CLBlast's nrm2 overflows and underflows");
        return reduce_norm(call, x, 2, ALL_AXES, out);
    default:
        call_note_route(call, "own level 1", "CLBlast's iamax misplaces ties and skips NaN");
        return reduce(call, REDUCE_IAMAX, x, ALL_AXES, out);
    }
}

ocla_status ocla_asum(ocla_array x, ocla_array *out)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_asum", INPUTS(&x)));
    return call_end(&call, measure(&call, ASUM, &x, out));
}

ocla_status ocla_nrm2(ocla_array x, ocla_array *out)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_nrm2", INPUTS(&x)));
    return call_end(&call, measure(&call, NRM2, &x, out));
}

ocla_status ocla_iamax(ocla_array x, ocla_array *out)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_iamax", INPUTS(&x)));
    return call_end(&call, measure(&call, IAMAX, &x, out));
}
