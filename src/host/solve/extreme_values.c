#include "solve/extreme_values.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "engines/contract.h"
#include "engines/map.h"
#include "engines/reduce.h"
#include "layout/blocks.h"
#include "runtime/transfer.h"

#include <math.h>
#include <oclinalg/views.h>

enum { HALF_STEPS = 3, PERIOD = 251, MARGIN = 16 };

/* A (batch, n, 1) vector with no structure that a matrix is likely to share. */
static ocla_status make_start(call_scope *call, const ocla_array *like, int64_t n,
                              ocla_array *start)
{
    float pattern[PERIOD];
    uint32_t bits = 1;
    for (int i = 0; i < PERIOD; i++) {
        bits = bits * 1664525 + 1013904223;
        pattern[i] = (float)(bits >> 8) / (1 << 23) - 1;
    }
    const int64_t batch = like->shape[0], periods = divide_up(n, PERIOD);
    ocla_array uploaded;
    TRY(call_temporary(call, OCLA_F32, OCLA_SHAPE(min64(n, PERIOD)), &uploaded));
    TRY(transfer_write(call, pattern, &uploaded));
    TRY(call_temporary(call, like->dtype, OCLA_SHAPE(batch, periods, uploaded.shape[0]), start));
    TRY(map_copy(call, &uploaded, start));
    *start = ocla_slice(ocla_reshape(*start, OCLA_SHAPE(batch, periods * uploaded.shape[0], 1)), 1,
                        0, n, 1);
    return OCLA_OK;
}

/* Replaces *v by the operator times it: t's matrix itself, or t's inverse. */
static ocla_status operate(call_scope *call, const triangle *t, bool inverse, ocla_array *v)
{
    if (inverse)
        return triangular_solve(call, t, v);
    const ocla_array before = *v;
    TRY(call_temporary(call, v->dtype, OCLA_SHAPE(v->shape[0], matrix_rows(&t->matrix), 1), v));
    return contract_matrices(call, OCLA_REAL(1), &t->matrix, &before, OCLA_REAL(0), v);
}

/* The power method, with the operator and its adjoint in turn. */
static ocla_status iterate(call_scope *call, triangle t, bool inverse, const ocla_array *total)
{
    const uint32_t mark = call_mark(call);
    ocla_array v, norms;
    TRY(make_start(call, &t.matrix, matrix_columns(&t.matrix), &v));
    TRY(call_temporary(call, dtype_real(v.dtype), OCLA_SHAPE(v.shape[0], 1, 1), &norms));
    for (int step = 0; step < HALF_STEPS; step++, t = triangle_adjoint(t)) {
        if (step > 0)
            TRY(map_apply(call, MAP_DIVIDE, &v, &norms, &v));
        TRY(operate(call, &t, inverse, &v));
        TRY(reduce_norm(call, &v, 2, 1 << 1, &norms));
    }
    norms = ocla_reshape(norms, ocla_shape_of(*total));
    TRY(map_apply(call, MAP_MULTIPLY, total, &norms, total));
    call_release(call, mark);
    return OCLA_OK;
}

ocla_status multiply_by_norm(call_scope *call, const ocla_array *a, const ocla_array *total)
{
    return iterate(call, (triangle){.matrix = *a}, false, total);
}

ocla_status multiply_by_inverse_norm(call_scope *call, const triangle *t, const ocla_array *total)
{
    return iterate(call, *t, true, total);
}

ocla_status inverse_row_norms(call_scope *call, const ocla_array *r, ocla_array *norms)
{
    call->phase = OCLA_PHASE_TRIANGULAR;
    TRY(call_temporary(call, dtype_real(r->dtype), OCLA_SHAPE(r->shape[0], r->shape[1]), norms));
    const uint32_t mark = call_mark(call);
    ocla_array inverse;
    TRY(call_temporary(call, r->dtype, ocla_shape_of(*r), &inverse));
    const ocla_array diagonal = ocla_diagonal(inverse, 0, 1, 2);
    TRY(map_fill(call, OCLA_REAL(0), &inverse));
    TRY(map_fill(call, OCLA_REAL(1), &diagonal));
    TRY(triangular_solve(call, &(triangle){.matrix = *r}, &inverse));
    TRY(reduce_norm(call, &inverse, 2, 1 << 2, norms));
    call_release(call, mark);
    return OCLA_OK;
}

ocla_status read_largest(call_scope *call, const ocla_array *values, double *largest)
{
    const uint32_t mark = call_mark(call);
    ocla_array result;
    scalar_bits bits;
    TRY(call_temporary(call, values->dtype, OCLA_SHAPE_0D, &result));
    TRY(reduce(call, REDUCE_MAX, values, ALL_AXES, &result));
    TRY(map_download(call, &result, &bits));
    *largest = values->dtype == OCLA_F64 ? bits.f64[0] : bits.f32[0];
    call_release(call, mark);
    return OCLA_OK;
}

double clearly_full_rank(double tolerance, ocla_dtype working)
{
    return 1 / (MARGIN * fmax(tolerance, dtype_epsilon(working)));
}
