#include "engines/map.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "kernels/map.h"
#include "layout/shape.h"
#include "layout/strides.h"
#include "runtime/context.h"
#include "runtime/transfer.h"

#include <oclinalg/views.h>

/* A plain copy moves integers, which keeps every bit and needs no fp64. */
static void move_as_bits(map_job *job)
{
    ocla_array *a = &job->inputs[0], *out = &job->out;
    if (job->operation != MAP_COPY || a->dtype != out->dtype || a->conjugate != out->conjugate)
        return;
    if (a->dtype == OCLA_C128) {
        if (a->rank == OCLA_MAX_RANK)
            return;
        *a = array_parts(a);
        *out = array_parts(out);
    }
    static const ocla_dtype by_size[] = {
        [1] = OCLA_U8, [2] = OCLA_U16, [4] = OCLA_U32, [8] = OCLA_U64};
    a->dtype = out->dtype = by_size[dtype_bytes(a->dtype)];
    job->working = dtype_widened(a->dtype);
}

/* Runs a job whose inputs have the output's shape, and can be read while it is written. */
static ocla_status run(call_scope *call, map_job *job)
{
    if (ocla_size(job->out) == 0)
        return OCLA_OK;
    call->context->counters.copies += job->operation == MAP_COPY;
    move_as_bits(job);
    return launch_map(call, job);
}

static map_job copy_job(const ocla_array *a, const ocla_array *out)
{
    /* f16 is rounded to from the widest value, so that there is one rounding. */
    const bool from_double = out->dtype == OCLA_F16 && dtype_is_double(a->dtype);
    return (map_job){.operation = MAP_COPY,
                     .working = from_double ? OCLA_F64 : dtype_widened(out->dtype),
                     .inputs = {*a},
                     .out = *out};
}

static ocla_status detach_and_run(call_scope *call, map_job *job)
{
    const uint32_t mark = call_mark(call);
    for (int i = 0; i < MAP_INPUTS(job->operation); i++) {
        ocla_array *input = &job->inputs[i];
        *input = ocla_broadcast(*input, ocla_shape_of(job->out));
        if (input->status != OCLA_OK)
            return FAIL(input->status, "%s", input->fault);
        if (!arrays_coincide(input, &job->out))
            TRY(map_detach(call, input, &job->out));
    }
    TRY(run(call, job));
    call_release(call, mark);
    return OCLA_OK;
}

ocla_status map_apply(call_scope *call, int operation, const ocla_array *a, const ocla_array *b,
                      const ocla_array *out)
{
    const ocla_dtype dtype = operation == MAP_ABS ? a->dtype : out->dtype;
    return detach_and_run(call, &(map_job){.operation = operation,
                                           .working = call_working_dtype(call, dtype),
                                           .inputs = {*a, b ? *b : *a},
                                           .out = *out});
}

ocla_status map_copy(call_scope *call, const ocla_array *a, const ocla_array *out)
{
    map_job job = copy_job(a, out);
    return detach_and_run(call, &job);
}

ocla_status map_fill(call_scope *call, ocla_scalar value, const ocla_array *out)
{
    return run(call, &(map_job){.operation = MAP_FILL,
                                .working = dtype_widened(out->dtype),
                                .alpha = value,
                                .out = *out});
}

ocla_status map_combine(call_scope *call, ocla_scalar alpha, const ocla_array *a, ocla_scalar beta,
                        const ocla_array *b, const ocla_array *out)
{
    const bool has_a = !scalar_equals(alpha, 0), has_b = !scalar_equals(beta, 0);
    if (!has_a && !has_b)
        return map_fill(call, alpha, out);
    map_job job = {.operation = has_a && has_b ? MAP_COMBINE : MAP_SCALE,
                   .working = call_working_dtype(call, out->dtype),
                   .alpha = has_a ? alpha : beta,
                   .beta = beta,
                   .inputs = {has_a ? *a : *b, has_b ? *b : *a},
                   .out = *out};
    return detach_and_run(call, &job);
}

ocla_status map_clone(call_scope *call, const ocla_array *a, ocla_dtype dtype, ocla_array *copy)
{
    const ocla_array source = *a;
    TRY(call_temporary(call, dtype, ocla_shape_of(source), copy));
    map_job job = copy_job(&source, copy);
    return run(call, &job);
}

ocla_status map_convert(call_scope *call, ocla_array *a, ocla_dtype dtype)
{
    int order[OCLA_MAX_RANK];
    strides_order(a, order);
    ocla_axes outermost_first = {.count = a->rank}, back = {.count = a->rank};
    ocla_array distinct = *a;
    for (int i = 0; i < a->rank; i++) {
        const int axis = order[a->rank - 1 - i];
        outermost_first.axes[i] = axis;
        back.axes[axis] = i;
        if (a->strides[axis] == 0)
            distinct.shape[axis] = min64(a->shape[axis], 1);
    }
    distinct = ocla_permute(distinct, &outermost_first);
    TRY(map_clone(call, &distinct, dtype, &distinct));
    *a = ocla_broadcast(ocla_permute(distinct, &back), ocla_shape_of(*a));
    return OCLA_OK;
}

ocla_status map_detach(call_scope *call, ocla_array *input, const ocla_array *out)
{
    return arrays_may_overlap(input, out) ? map_convert(call, input, input->dtype) : OCLA_OK;
}

static bool matches_host_layout(const ocla_array *a)
{
    return strides_are_row_major(a) && !a->conjugate;
}

ocla_status map_upload(call_scope *call, const void *host, const ocla_array *to)
{
    if (matches_host_layout(to))
        return transfer_write(call, host, to);
    ocla_array staged;
    TRY(call_temporary(call, to->dtype, ocla_shape_of(*to), &staged));
    TRY(transfer_write(call, host, &staged));
    return map_copy(call, &staged, to);
}

ocla_status map_download(call_scope *call, const ocla_array *from, void *host)
{
    ocla_array staged = *from;
    if (!matches_host_layout(from))
        TRY(map_clone(call, from, from->dtype, &staged));
    return transfer_read(call, &staged, host);
}
