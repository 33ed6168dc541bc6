#include <oclinalg/elementwise.h>

#include "base/dtype.h"
#include "engines/map.h"
#include "layout/shape.h"

/* The result's shape: the operands' own, or a supplied output's if they broadcast to it. */
static ocla_status result_shape(call_scope *call, const ocla_array *a, const ocla_array *b,
                                const ocla_array *out, ocla_shape *shape)
{
    const ocla_shape a_shape = ocla_shape_of(*a), b_shape = ocla_shape_of(*b);
    TRY(shape_broadcast(&a_shape, &b_shape, shape));
    if (!out || !out->context)
        return OCLA_OK;
    TRY(call_input(call, out));
    const ocla_shape out_shape = ocla_shape_of(*out);
    ocla_shape both;
    if (shape_broadcast(shape, &out_shape, &both) == OCLA_OK && shape_matches(&both, out))
        *shape = both;
    return OCLA_OK;
}

static ocla_status compute(call_scope *call, int operation, const ocla_array *a,
                           const ocla_array *b, ocla_dtype dtype, ocla_array *out)
{
    ocla_shape shape;
    TRY(result_shape(call, a, b ? b : a, out, &shape));
    TRY(call_output(call, out, dtype, shape));
    return operation == MAP_COPY ? map_copy(call, a, out) : map_apply(call, operation, a, b, out);
}

static ocla_dtype result_dtype(int operation, ocla_dtype operands)
{
    switch (operation) {
    case MAP_DIVIDE: return dtype_inexact(operands);
    case MAP_ABS: return dtype_real(operands);
    case MAP_SQRT:
    case MAP_EXP:
    case MAP_LOG: return ocla_promote(operands, OCLA_F16);
    default: return operands;
    }
}

static ocla_status elementwise(const char *name, int operation, const ocla_array *a,
                               const ocla_array *b, ocla_array *out)
{
    call_scope call;
    TRY(call_begin(&call, name, INPUTS(a, b)));
    const ocla_dtype operands = b ? ocla_promote(a->dtype, b->dtype) : a->dtype;
    return call_end(&call, compute(&call, operation, a, b, result_dtype(operation, operands), out));
}

ocla_status ocla_cast(ocla_array a, ocla_dtype dtype, ocla_array *out)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_cast", INPUTS(&a)));
    return call_end(&call, compute(&call, MAP_COPY, &a, NULL, dtype, out));
}

static ocla_status fill(call_scope *call, const ocla_array *a, ocla_scalar value)
{
    TRY(call_writable(call, a));
    TRY(scalar_check_element(value, a->dtype));
    return map_fill(call, value, a);
}

ocla_status ocla_fill(ocla_array a, ocla_scalar value)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_fill", INPUTS(&a)));
    return call_end(&call, fill(&call, &a, value));
}

ocla_status ocla_copy(ocla_array a, ocla_array *out)
{
    return elementwise("ocla_copy", MAP_COPY, &a, NULL, out);
}

ocla_status ocla_abs(ocla_array a, ocla_array *out)
{
    return elementwise("ocla_abs", MAP_ABS, &a, NULL, out);
}

ocla_status ocla_sqrt(ocla_array a, ocla_array *out)
{
    return elementwise("ocla_sqrt", MAP_SQRT, &a, NULL, out);
}

ocla_status ocla_exp(ocla_array a, ocla_array *out)
{
    return elementwise("ocla_exp", MAP_EXP, &a, NULL, out);
}

ocla_status ocla_log(ocla_array a, ocla_array *out)
{
    return elementwise("ocla_log", MAP_LOG, &a, NULL, out);
}

ocla_status ocla_add(ocla_array a, ocla_array b, ocla_array *out)
{
    return elementwise("ocla_add", MAP_ADD, &a, &b, out);
}

ocla_status ocla_subtract(ocla_array a, ocla_array b, ocla_array *out)
{
    return elementwise("ocla_subtract", MAP_SUBTRACT, &a, &b, out);
}

ocla_status ocla_multiply(ocla_array a, ocla_array b, ocla_array *out)
{
    return elementwise("ocla_multiply", MAP_MULTIPLY, &a, &b, out);
}

ocla_status ocla_divide(ocla_array a, ocla_array b, ocla_array *out)
{
    return elementwise("ocla_divide", MAP_DIVIDE, &a, &b, out);
}
