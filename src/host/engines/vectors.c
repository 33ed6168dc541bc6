#include "engines/vectors.h"

#include "base/dtype.h"
#include "blas/vectors.h"
#include "engines/map.h"
#include "engines/reduce.h"

static bool prefers_clblast(const device_traits *traits, ocla_dtype dtype)
{
    if (traits->route != OCLA_ROUTE_AUTO)
        return traits->route == OCLA_ROUTE_CLBLAST;
    return !profile_for(&traits->profile, dtype_widened(dtype))->own_gemv;
}

static bool goes_to_clblast(call_scope *call, const vector_job *job)
{
    const bool preferred = prefers_clblast(call->traits, job->x->dtype);
    if (preferred && clblast_serves_vectors(call, job))
        return true;
    call_note_route(call, "own level 1",
                    preferred ? "CLBlast cannot serve this dtype, layout or factor on this device"
                    : call->traits->route == OCLA_ROUTE_OWN ? "the options ask for our kernels"
                                                            : "ours are faster on this device");
    return false;
}

ocla_status vectors_dot(call_scope *call, const ocla_array *x, const ocla_array *y,
                        const ocla_array *out)
{
    const vector_job job = {VECTOR_DOT, .x = x, .y = y, .result = out};
    return goes_to_clblast(call, &job) ? clblast_vectors(call, &job)
                                       : reduce_inner(call, x, y, ALL_AXES, out);
}

ocla_status vectors_asum(call_scope *call, const ocla_array *x, const ocla_array *out)
{
    const vector_job job = {VECTOR_ASUM, .x = x, .result = out};
    return goes_to_clblast(call, &job) ? clblast_vectors(call, &job)
                                       : reduce(call, REDUCE_ASUM, x, ALL_AXES, out);
}

ocla_status vectors_axpy(call_scope *call, ocla_scalar alpha, const ocla_array *x,
                         const ocla_array *y)
{
    if (scalar_equals(alpha, 0))
        return OCLA_OK;
    const vector_job job = {VECTOR_AXPY, alpha, .x = x, .y = y};
    return goes_to_clblast(call, &job) ? clblast_vectors(call, &job)
                                       : map_combine(call, alpha, x, OCLA_REAL(1), y, y);
}

ocla_status vectors_scal(call_scope *call, ocla_scalar alpha, const ocla_array *x)
{
    const vector_job job = {VECTOR_SCAL, alpha, .x = x};
    return goes_to_clblast(call, &job) ? clblast_vectors(call, &job)
                                       : map_combine(call, alpha, x, OCLA_REAL(0), NULL, x);
}

ocla_status vectors_swap(call_scope *call, const ocla_array *x, const ocla_array *y)
{
    const vector_job job = {VECTOR_SWAP, .x = x, .y = y};
    if (goes_to_clblast(call, &job))
        return clblast_vectors(call, &job);
    ocla_array old_x = *x;
    TRY(map_convert(call, &old_x, x->dtype));
    TRY(map_copy(call, y, x));
    return map_copy(call, &old_x, y);
}
