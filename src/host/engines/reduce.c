#include "engines/reduce.h"

#include "base/dtype.h"
#include "engines/map.h"
#include "kernels/reduce.h"
#include "layout/strides.h"

#include <math.h>
#include <oclinalg/views.h>

static ocla_dtype working_dtype(const call_scope *call, const reduce_job *job)
{
    const int operation = job->operation;
    ocla_dtype dtype = REDUCE_GIVES_INDEX(operation) ? job->a->dtype : job->out->dtype;
    if (dtype_is_complex(job->a->dtype) || (job->b && dtype_is_complex(job->b->dtype)))
        dtype = ocla_promote(dtype, OCLA_C64);
    dtype = call_working_dtype(call, dtype);
    /* Only unsigned arithmetic is sure to wrap. */
    const bool wraps =
        operation == REDUCE_SUM || operation == REDUCE_PRODUCT || operation == REDUCE_INNER;
    if (wraps && dtype_is_integer(dtype))
        return dtype_of_bits(dtype_bytes(dtype));
    return dtype;
}

/* `out`, with an axis of extent 1 for each reduced one. */
static ocla_array with_axes_kept(const ocla_array *out, int rank, uint32_t axes)
{
    ocla_array kept = *out;
    for (int axis = 0; kept.rank < rank; axis++)
        if (axes >> axis & 1)
            kept = ocla_expand_dims(kept, axis);
    return kept;
}

/* Replaces *a by a copy in which the kept axes make one loop, and the reduced ones another. */
static ocla_status simplify(call_scope *call, ocla_array *a, uint32_t axes)
{
    ocla_axes order = {.count = 0}, back = {.count = a->rank};
    for (uint32_t reduced = 0; reduced <= 1; reduced++) {
        for (int axis = 0; axis < a->rank; axis++) {
            if ((axes >> axis & 1) == reduced) {
                back.axes[axis] = order.count;
                order.axes[order.count++] = axis;
            }
        }
    }
    *a = ocla_permute(*a, &order);
    TRY(map_clone(call, a, a->dtype, a));
    *a = ocla_permute(*a, &back);
    return OCLA_OK;
}

/* For the rare job whose output overlaps an input, or that has too many loops for a kernel. */
static ocla_status run_through_copies(call_scope *call, reduce_job job, uint32_t axes,
                                      reduce_loops *loops)
{
    ocla_array a = *job.a, b = job.b ? *job.b : a, result;
    const ocla_array *out = job.out;
    TRY(call_temporary(call, out->dtype, ocla_shape_of(*out), &result));
    if (!reduce_loops_fit(loops)) {
        TRY(simplify(call, &a, axes));
        if (job.b)
            TRY(simplify(call, &b, axes));
    }
    job.a = &a;
    job.b = job.b ? &b : NULL;
    job.out = &result;
    reduce_make_loops(job.a, job.b, job.out, axes, REDUCE_GIVES_INDEX(job.operation), loops);
    TRY(launch_reduce(call, &job, loops));
    return map_copy(call, &result, out);
}

static ocla_status run(call_scope *call, reduce_job job, uint32_t axes)
{
    if (ocla_size(*job.out) == 0)
        return OCLA_OK;
    const ocla_array out = with_axes_kept(job.out, job.a->rank, axes);
    job.out = &out;
    job.working = working_dtype(call, &job);
    reduce_loops loops;
    reduce_make_loops(job.a, job.b, &out, axes, REDUCE_GIVES_INDEX(job.operation), &loops);
    const uint32_t mark = call_mark(call);
    const bool direct = reduce_loops_fit(&loops) && !arrays_may_overlap(job.a, &out) &&
                        !(job.b && arrays_may_overlap(job.b, &out));
    TRY(direct ? launch_reduce(call, &job, &loops) : run_through_copies(call, job, axes, &loops));
    call_release(call, mark);
    return OCLA_OK;
}

ocla_status reduce(call_scope *call, int operation, const ocla_array *a, uint32_t axes,
                   const ocla_array *out)
{
    return run(call, (reduce_job){.operation = operation, .a = a, .out = out}, axes);
}

ocla_status reduce_norm(call_scope *call, const ocla_array *a, double p, uint32_t axes,
                        const ocla_array *out)
{
    if (p == 0)
        return reduce(call, REDUCE_NORM_0, a, axes, out);
    if (isinf(p))
        return reduce(call, p > 0 ? REDUCE_NORM_INF : REDUCE_NORM_MINUS_INF, a, axes, out);
    return run(call, (reduce_job){.operation = REDUCE_NORM_P, .p = p, .a = a, .out = out}, axes);
}

ocla_status reduce_inner(call_scope *call, const ocla_array *a, const ocla_array *b, uint32_t axes,
                         const ocla_array *out)
{
    return run(call, (reduce_job){.operation = REDUCE_INNER, .a = a, .b = b, .out = out}, axes);
}

ocla_status reduce_find(call_scope *call, int operation, const ocla_array *a, int64_t *index)
{
    ocla_array found;
    TRY(call_temporary(call, OCLA_I64, OCLA_SHAPE_0D, &found));
    TRY(reduce(call, operation, a, ALL_AXES, &found));
    return map_download(call, &found, index);
}
