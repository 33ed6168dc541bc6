#include "solve/pivoting.h"

#include "base/arithmetic.h"
#include "engines/map.h"
#include "engines/reduce.h"
#include "solve/extreme_values.h"

#include <math.h>

static ocla_status factor_by_steps(call_scope *call, const pivoting_job *job)
{
    for (int64_t step = 0; step < job->taus.shape[1]; step++) {
        TRY(launch_start_step(call, job, step));
        TRY(launch_advance_columns(call, job, step));
    }
    return OCLA_OK;
}

/* Without pivoting, or in the last window, a round takes all the steps it may. */
static ocla_status factor_by_rounds(call_scope *call, const pivoting_job *job)
{
    const uint32_t mark = call_mark(call);
    const int64_t batch = job->taus.shape[0], steps = job->taus.shape[1];
    ocla_array firsts, ends, least;
    TRY(call_temporary(call, OCLA_I64, OCLA_SHAPE(batch), &firsts));
    TRY(call_temporary(call, OCLA_I64, OCLA_SHAPE(batch), &ends));
    TRY(call_temporary(call, OCLA_I64, OCLA_SHAPE_0D, &least));
    TRY(map_fill(call, OCLA_REAL(0), &ends));
    for (int64_t done = 0; done < steps;) {
        TRY(launch_round(call, job, &firsts, &ends, done));
        done += PIVOT_WINDOW;
        if (job->rule != PIVOT_NONE && done < job->columns.shape[1] && !call_is_rehearsal(call)) {
            TRY(reduce(call, REDUCE_MIN, &ends, ALL_AXES, &least));
            TRY(map_download(call, &least, &done));
        }
    }
    call_release(call, mark);
    return OCLA_OK;
}

ocla_status pivoting_factor(call_scope *call, pivoting_job *job)
{
    const ocla_array *a = &job->columns;
    TRY(call_temporary(call, a->dtype, OCLA_SHAPE(a->shape[0], min64(a->shape[1], a->shape[2])),
                       &job->taus));
    if (job->rule != PIVOT_NONE)
        TRY(launch_advance_columns(call, job, -1));
    return call->traits->cpu_kernels ? factor_by_rounds(call, job) : factor_by_steps(call, job);
}

ocla_status pivoting_would_keep_all(call_scope *call, const ocla_array *r, double tolerance,
                                    bool *independent)
{
    const uint32_t mark = call_mark(call);
    ocla_array nearness, norms, upper;
    TRY(inverse_row_norms(call, r, &nearness));
    TRY(call_temporary(call, nearness.dtype, ocla_shape_of(nearness), &norms));
    TRY(call_temporary(call, r->dtype, ocla_shape_of(*r), &upper));
    TRY(triangular_copy(call, &(triangle){.matrix = *r}, &upper));
    TRY(reduce_norm(call, &upper, 2, 1 << 1, &norms));
    TRY(map_apply(call, MAP_MULTIPLY, &nearness, &norms, &nearness));
    double nearest = 0;
    TRY(read_largest(call, &nearness, &nearest));
    *independent = nearest * tolerance * fmax(PIVOT_GROWTH * sqrt((double)r->shape[2]), 1) < 1;
    call_release(call, mark);
    return OCLA_OK;
}
