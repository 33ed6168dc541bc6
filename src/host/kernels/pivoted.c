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

ocla_status launch_unblocked_qr(call_scope *call, const unblocked_qr *qr, const column_state *state,
                                int pivoting, double tolerance)
{
    const ocla_array *a = &qr->columns;
    const int64_t batch = a->shape[0], count = a->shape[1], length = a->shape[2];
    const int64_t steps = qr->taus.shape[1];
    const ocla_array *facts = state ? &state->facts : NULL, *notes = state ? &state->notes : NULL;
    const ocla_array *order = state ? &state->order : NULL, *ranks = state ? &state->ranks : NULL;
    device_kernel start, advance;
    TRY(prepare(call, "start_step", a->dtype, max64(count, length), &start));
    TRY(prepare(call, "advance_columns", a->dtype, length, &advance));
    for (int64_t j = pivoting == PIVOT_NONE ? 0 : -1; j < steps; j++) {
        if (j >= 0)
            TRY(launch_prepared(call, &start, batch,
                                ARGUMENTS(WRITES(a), WRITES(&qr->taus), WRITES(facts),
                                          WRITES(notes), WRITES(order), WRITES(ranks),
                                          INT64(a->strides[1]), INT64(a->strides[0]), INT64(length),
                                          INT64(count), INT64(steps), INT64(j), INT32(pivoting))));
        TRY(launch_prepared(call, &advance, batch * (count - j - 1),
                            ARGUMENTS(WRITES(a), READS(&qr->taus), WRITES(facts),
                                      INT64(a->strides[1]), INT64(a->strides[0]), INT64(length),
                                      INT64(count), INT64(steps), INT64(j), INT32(pivoting),
                                      SCALAR(OCLA_REAL(tolerance), dtype_real(a->dtype)))));
    }
    return OCLA_OK;
}

ocla_status launch_stow_reflectors(call_scope *call, const unblocked_qr *qr,
                                   const ocla_array *stowed)
{
    const ocla_array *a = &qr->columns;
    const int64_t length = a->shape[2];
    device_kernel kernel;
    TRY(prepare(call, "stow_reflectors", a->dtype, length, &kernel));
    return launch_prepared(call, &kernel, a->shape[0] * length,
                           ARGUMENTS(WRITES(a), READS(&qr->taus), WRITES(stowed),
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
