#include "engines/map.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "kernels/map.h"
#include "layout/shape.h"
#include "layout/strides.h"
#include "plan/map.h"
#include "runtime/context.h"
#include "runtime/transfer.h"

#include <math.h>
#include <oclinalg/views.h>

/* Runs a job whose inputs have the output's shape, and can be read while it is written. */
static ocla_status run(call_scope *call, map_job *job)
{
    if (ocla_size(job->out) == 0)
        return OCLA_OK;
    call->context->counters.copies += job->operation == MAP_COPY;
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

/* Replaces *a by a temporary copy in `dtype`, whose axes lie in memory in the order of those of
 * `model`. Broadcast axes stay broadcast. */
static ocla_status repack(call_scope *call, ocla_array *a, ocla_dtype dtype,
                          const ocla_array *model)
{
    int order[OCLA_MAX_RANK];
    strides_order(model, order);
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

/* An operation that cannot work in tiles first copies such an input. */
static bool lies_across(const ocla_array *input, const ocla_array *out)
{
    map_loops nest;
    map_make_loops(out, input, input, &nest);
    return map_wants_tiles(&nest.loops, MAP_A, dtype_bytes(input->dtype));
}

static bool inputs_are_apart(const map_job *job)
{
    return !arrays_may_overlap(&job->inputs[0], &job->out) &&
           !arrays_may_overlap(&job->inputs[1], &job->out);
}

/* That copy needs no memory of its own if the output holds it exactly, and is not yet in use. */
static bool can_stage_in_output(const map_job *job, const ocla_array *input)
{
    return ocla_promote(input->dtype, job->out.dtype) == job->out.dtype &&
           (input->dtype == job->out.dtype || job->working == job->out.dtype) &&
           inputs_are_apart(job);
}

static ocla_status detach_and_run(call_scope *call, map_job *job)
{
    const int inputs = MAP_INPUTS(job->operation);
    bool across[2] = {false, false};
    for (int i = 0; i < inputs; i++) {
        ocla_array *input = &job->inputs[i];
        *input = ocla_broadcast(*input, ocla_shape_of(job->out));
        if (input->status != OCLA_OK)
            return FAIL(input->status, "%s", input->fault);
        across[i] = job->operation != MAP_COPY && lies_across(input, &job->out);
    }
    for (int i = 0; i < inputs; i++)
        if (across[i] && inputs_are_apart(job) && map_can_work_in_tiles(call, job, i))
            return launch_map_in_tiles(call, job, i);

    const uint32_t mark = call_mark(call);
    for (int i = 0; i < inputs; i++) {
        ocla_array *input = &job->inputs[i];
        if (arrays_coincide(input, &job->out))
            continue;
        if (across[i] && can_stage_in_output(job, input)) {
            map_job copy = copy_job(input, &job->out);
            TRY(run(call, &copy));
            *input = job->out;
        } else if (across[i] || arrays_may_overlap(input, &job->out)) {
            TRY(repack(call, input, input->dtype, &job->out));
        }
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

/* Keeps 23 bits, the last of them set if any were lost, so that rounding again to f16 gives what a
 * single rounding would. */
static double round_to_odd(double value)
{
    int exponent = 0;
    const double scaled = ldexp(frexp(value, &exponent), 22), whole = trunc(scaled);
    return whole == scaled ? value : ldexp(whole + copysign(0.5, value), exponent - 22);
}

ocla_status map_fill(call_scope *call, ocla_scalar value, const ocla_array *out)
{
    value.real = out->dtype == OCLA_F16 ? round_to_odd(value.real) : value.real;
    value.imag = out->conjugate ? -value.imag : value.imag;
    map_job job = {.operation = MAP_FILL,
                   .alpha = scalar_encode(value, dtype_widened(out->dtype)),
                   .out = *out};
    job.out.conjugate = false;
    if (out->dtype != OCLA_F16 && out->dtype != OCLA_C128) /* one kernel serves each size */
        job.out.dtype = dtype_of_bits(dtype_bytes(out->dtype));
    job.working = dtype_widened(job.out.dtype);
    return run(call, &job);
}

ocla_status map_combine(call_scope *call, ocla_scalar alpha, const ocla_array *a, ocla_scalar beta,
                        const ocla_array *b, const ocla_array *out)
{
    const bool has_a = !scalar_equals(alpha, 0), has_b = !scalar_equals(beta, 0);
    if (!has_a && !has_b)
        return map_fill(call, alpha, out);
    const ocla_dtype working = call_working_dtype(call, out->dtype);
    map_job job = {.operation = has_a && has_b ? MAP_COMBINE : MAP_SCALE,
                   .working = working,
                   .alpha = scalar_encode(has_a ? alpha : beta, working),
                   .beta = scalar_encode(beta, working),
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
    return repack(call, a, dtype, a);
}

ocla_status map_detach(call_scope *call, ocla_array *input, const ocla_array *out)
{
    return arrays_may_overlap(input, out) ? map_convert(call, input, input->dtype) : OCLA_OK;
}

ocla_status map_reshape(call_scope *call, ocla_array *a, ocla_shape shape)
{
    if (ocla_reshape(*a, shape).status != OCLA_OK)
        TRY(map_clone(call, a, a->dtype, a));
    *a = ocla_reshape(*a, shape);
    return OCLA_OK;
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
