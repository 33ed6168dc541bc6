#include "kernels/pivoted.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "runtime/launch.h"

/* A kernel whose groups each run through `length` elements. */
static ocla_status prepare(call_scope *call, const char *name, ocla_dtype dtype, int64_t length,
                           device_kernel *kernel)
{
    const int64_t group_size = min64(traits_group_size(call->traits), length <= 512 ? 64 : 256);
    const kernel_spec spec = {"qr/pivoted.cl", name, (int)group_size,
                              .defines = {{"DTYPE", dtype}}};
    return kernel_prepare(call, &spec, kernel);
}

ocla_status launch_weigh_columns(call_scope *call, ocla_dtype dtype, const ocla_array *exponents,
                                 const column_state *state, const ocla_array *spreads)
{
    const int64_t count = exponents->shape[1];
    device_kernel kernel;
    TRY(prepare(call, "weigh_columns", dtype, count, &kernel));
    return launch_prepared(call, &kernel, exponents->shape[0],
                           ARGUMENTS(READS(exponents), INT64(exponents->strides[0]),
                                     INT64(exponents->strides[1]), WRITES(&state->facts),
                                     WRITES(&state->order), WRITES(spreads), INT64(count)));
}

static pivoting_layout layout_of(const pivoting_job *job)
{
    const ocla_array *a = &job->columns;
    return (pivoting_layout){a->strides[1], a->strides[0],      a->shape[2],
                             a->shape[1],   job->taus.shape[1], job->rule};
}

/* The arguments for PIVOTING_PARAMETERS. */
#define STATE(job, member) WRITES((job)->state ? &(job)->state->member : NULL)
#define PIVOTING(job)                                                                    \
    WRITES(&(job)->columns), WRITES(&(job)->taus), STATE(job, facts), STATE(job, notes), \
        STATE(job, order), STATE(job, ranks),                                            \
        BYTES((const pivoting_layout[]){layout_of(job)}, sizeof(pivoting_layout)),       \
        SCALAR(OCLA_REAL((job)->tolerance), dtype_real((job)->columns.dtype))

ocla_status launch_start_step(call_scope *call, const pivoting_job *job, int64_t step)
{
    const ocla_array *a = &job->columns;
    device_kernel kernel;
    TRY(prepare(call, "start_step", a->dtype, max64(a->shape[1], a->shape[2]), &kernel));
    return launch_prepared(call, &kernel, a->shape[0], ARGUMENTS(PIVOTING(job), INT64(step)));
}

ocla_status launch_advance_columns(call_scope *call, const pivoting_job *job, int64_t step)
{
    const ocla_array *a = &job->columns;
    device_kernel kernel;
    TRY(prepare(call, "advance_columns", a->dtype, a->shape[2], &kernel));
    return launch_prepared(call, &kernel, a->shape[0] * (a->shape[1] - step - 1),
                           ARGUMENTS(PIVOTING(job), INT64(step)));
}

ocla_status launch_round(call_scope *call, const pivoting_job *job, const ocla_array *firsts,
                         const ocla_array *ends, int64_t done)
{
    const ocla_array *a = &job->columns;
    const int64_t from = min64(done + PIVOT_WINDOW, a->shape[1]);
    device_kernel start, finish;
    TRY(prepare(call, "start_round", a->dtype, a->shape[2], &start));
    TRY(prepare(call, "finish_round", a->dtype, a->shape[2], &finish));
    TRY(launch_prepared(call, &start, a->shape[0],
                        ARGUMENTS(PIVOTING(job), WRITES(firsts), WRITES(ends))));
    return launch_prepared(call, &finish, a->shape[0] * (a->shape[1] - from),
                           ARGUMENTS(PIVOTING(job), READS(firsts), READS(ends), INT64(from)));
}

ocla_status launch_stow_reflectors(call_scope *call, const pivoting_job *job,
                                   const ocla_array *stowed)
{
    const ocla_array *a = &job->columns;
    const int64_t length = a->shape[2];
    device_kernel kernel;
    TRY(prepare(call, "stow_reflectors", a->dtype, length, &kernel));
    return launch_prepared(call, &kernel, a->shape[0] * length,
                           ARGUMENTS(WRITES(a), READS(&job->taus), WRITES(stowed),
                                     INT64(a->strides[1]), INT64(a->strides[0]), INT64(length)));
}

/* How many of c's columns each matrix of a batch serves. */
static int64_t sides_of(const ocla_array *c, int64_t batch)
{
    return c->shape[0] * c->shape[1] / batch;
}

ocla_status launch_apply_stowed(call_scope *call, const ocla_array *stowed, const ocla_array *c)
{
    const int64_t length = c->shape[2];
    device_kernel kernel;
    TRY(prepare(call, "apply_steps", c->dtype, length, &kernel));
    const int64_t loops = 2 * divide_up(length, kernel.group_size) + 16;
    const int64_t turns = call->traits->cpu_kernels ? length : max64(GPU_LOOP_BUDGET / loops, 1);
    for (int64_t from = 0; from < length; from += turns)
        TRY(launch_prepared(call, &kernel, c->shape[0] * c->shape[1],
                            ARGUMENTS(READS(stowed), WRITES(c), INT64(length),
                                      INT64(sides_of(c, stowed->shape[0])), INT64(from),
                                      INT64(min64(from + turns, length)))));
    return OCLA_OK;
}

ocla_status launch_reorder(call_scope *call, const column_state *state, bool back,
                           const ocla_array *from, const ocla_array *to)
{
    device_kernel kernel;
    TRY(prepare(call, "reorder", to->dtype, to->shape[2], &kernel));
    return launch_prepared(call, &kernel, to->shape[0] * to->shape[1],
                           ARGUMENTS(READS(from), WRITES(to), READS(&state->order),
                                     INT64(to->shape[2]),
                                     INT64(sides_of(to, state->order.shape[0])), INT32(back)));
}
