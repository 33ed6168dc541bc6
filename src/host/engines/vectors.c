#include "engines/vectors.h"

#include "base/dtype.h"
#include "engines/map.h"
#include "engines/reduce.h"

static ocla_status swap(call_scope *call, const ocla_array *x, const ocla_array *y)
{
    ocla_array old_x = *x;
    TRY(map_convert(call, &old_x, x->dtype));
    TRY(map_copy(call, y, x));
    return map_copy(call, &old_x, y);
}

static ocla_status run_own(call_scope *call, const vector_job *job, const char *reason)
{
    call_note_route(call, "own level 1", reason);
    const ocla_array *x = job->x, *y = job->y;
    switch (job->routine) {
    case VECTOR_DOT: return reduce_inner(call, x, y, ALL_AXES, job->result);
    case VECTOR_ASUM: return reduce(call, REDUCE_ASUM, x, ALL_AXES, job->result);
    case VECTOR_AXPY: return map_combine(call, job->alpha, x, OCLA_REAL(1), y, y);
    case VECTOR_SCAL: return map_combine(call, job->alpha, x, OCLA_REAL(0), NULL, x);
    default: return swap(call, x, y);
    }
}

ocla_status vectors_run(call_scope *call, const vector_job *job)
{
    const device_traits *traits = call->traits;
    if (job->routine == VECTOR_AXPY && scalar_equals(job->alpha, 0))
        return OCLA_OK;
    if (traits->route == OCLA_ROUTE_OWN)
        return run_own(call, job, "our kernels were asked for");
    if (traits->route == OCLA_ROUTE_AUTO &&
        profile_for(&traits->profile, dtype_widened(job->x->dtype))->own_gemv)
        return run_own(call, job, "the device's profile says that our kernels are faster");
    if (!clblast_serves_vectors(call, job))
        return run_own(call, job,
                       "CLBlast cannot take this dtype, layout or factor on this device");
    const ocla_status status = clblast_vectors(call, job);
    return status == OCLA_ERROR_UNSUPPORTED ? run_own(call, job, "CLBlast refused") : status;
}
