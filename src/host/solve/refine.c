#include "solve/refine.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "engines/map.h"
#include "engines/triangular.h"
#include "layout/blocks.h"
#include "solve/extreme_values.h"

#include <oclinalg/views.h>

#include <string.h>

/* `count` of each system's vectors, as the columns of a (systems, n, count) view. */
static ocla_array columns_of(const stage_arrays *arrays, int64_t first, int64_t count)
{
    const ocla_array vectors = array_range(&arrays->work, 1, first, first + count);
    return ocla_swap_axes(array_range(&vectors, 2, 0, -1), 1, 2);
}

static ocla_status first_estimate(call_scope *call, const factored_systems *systems,
                                  const judge_job *job, const stage_arrays *arrays)
{
    const int64_t sides = systems->c.shape[2];
    const ocla_array estimates = columns_of(arrays, VECTOR_ESTIMATE(sides), sides);
    call->phase = OCLA_PHASE_TRIANGULAR;
    if (systems->pseudo_inverse) {
        /* The columns count as having unit norm, and the probe goes unused. */
        TRY(map_fill(call, OCLA_REAL(1), &arrays->work));
        return minimum_norm_apply(call, systems->pseudo_inverse, &systems->c, &estimates);
    }
    const ocla_array with_probe = columns_of(arrays, VECTOR_ESTIMATE(sides), sides + 1);
    TRY(map_copy(call, &systems->c, &estimates));
    TRY(launch_survey(call, &systems->rows, &systems->r, job->settings.power_method, arrays));
    return triangular_solve(call, &(triangle){.matrix = systems->r}, &with_probe);
}

static ocla_status sum_residuals(call_scope *call, const factored_systems *systems,
                                 int64_t first_side, int pass, const judge_job *job,
                                 const stage_arrays *arrays)
{
    const row_source *source = systems->source;
    scaled_rows rows = systems->rows;
    call->phase = OCLA_PHASE_REFINE;
    if (job->zero_sides || (!job->settings.refine && !job->residuals))
        return map_fill(call, OCLA_REAL(0), &arrays->sums);
    if (!source) {
        rows.scaled &= !systems->rows_are_factor;
        return launch_add_rows(call, &rows, true, pass, job, arrays);
    }
    bool fresh = true;
    for (int64_t index = 0; index < source->blocks; index++) {
        const uint32_t mark = call_mark(call);
        TRY(source->fetch(call, source->state, index, &rows.a, &rows.b));
        call->phase = OCLA_PHASE_REFINE;
        if (rows.a.shape[0] > 0) {
            rows.a = ocla_expand_dims(rows.a, 0);
            rows.b = ocla_expand_dims(
                array_range(&rows.b, 1, first_side, first_side + systems->c.shape[2]), 0);
            TRY(launch_add_rows(call, &rows, fresh, pass, job, arrays));
            fresh = false;
        }
        call_release(call, mark);
    }
    return OCLA_OK;
}

/* Turns the gradients, which the steps hold, into the steps. */
static ocla_status solve_steps(call_scope *call, const factored_systems *systems, int pass,
                               const stage_arrays *arrays)
{
    const int64_t sides = systems->c.shape[2];
    call->phase = OCLA_PHASE_TRIANGULAR;
    if (systems->pseudo_inverse) {
        const ocla_array steps = columns_of(arrays, VECTOR_STEP(sides), sides);
        return minimum_norm_apply_normal(call, systems->pseudo_inverse, &steps);
    }
    const ocla_array steps = columns_of(arrays, VECTOR_STEP(sides), sides + (pass == 0));
    const triangle r = {.matrix = systems->r}, adjoint = triangle_adjoint(r);
    TRY(triangular_solve(call, &adjoint, &steps));
    return triangular_solve(call, &r, &steps);
}

/* `systems` has only some of a source's sides: those from `first_side` on. */
static ocla_status refine_sides(call_scope *call, const factored_systems *systems,
                                int64_t first_side, lstsq_chunk *chunk)
{
    const scaled_rows *rows = &systems->rows;
    const row_source *source = systems->source;
    const minimum_norm *pseudo = systems->pseudo_inverse;
    const lstsq_sizes sizes = rows_sizes(rows);
    const uint32_t mark = call_mark(call);
    stage_arrays arrays;
    TRY(call_temporary(call, sizes.dtype,
                       OCLA_SHAPE(sizes.systems, VECTOR_COUNT(sizes.sides), sizes.columns + 1),
                       &arrays.work));
    TRY(call_temporary(call, dtype_real(sizes.dtype),
                       OCLA_SHAPE(sizes.systems, sizes.sides, HISTORY_COUNT), &arrays.history));
    TRY(stage_make_sums(call, rows, source ? divide_up(source->rows, source->blocks) : sizes.rows,
                        &arrays));
    TRY(first_estimate(call, systems, &chunk->job, &arrays));
    int pass = 0;
    do {
        TRY(sum_residuals(call, systems, first_side, pass, &chunk->job, &arrays));
        TRY(launch_gather(call, rows, &arrays));
        TRY(solve_steps(call, systems, pass, &arrays));
        call->phase = OCLA_PHASE_REFINE;
        TRY(launch_correct(call, rows, pseudo ? &pseudo->ranks : NULL,
                           pseudo ? &pseudo->conditions : NULL, pass++, &chunk->job, &arrays));
        TRY(chunk_read(call, chunk));
    } while (chunk_state(chunk) == STATE_REFINING);
    call_release(call, mark);
    return OCLA_OK;
}

ocla_status refine_solve(call_scope *call, const factored_systems *systems, lstsq_chunk *chunk)
{
    const lstsq_sizes sizes = rows_sizes(&systems->rows);
    const int64_t width = plan_refined_sides(&sizes);
    memset(chunk->worst, 0, sizeof chunk->worst);
    for (int64_t first = 0; first < sizes.sides && chunk_state(chunk) < STATE_DOUBTFUL;
         first += width) {
        factored_systems some = *systems;
        lstsq_chunk part = *chunk;
        some.c = array_range(&some.c, 2, first, first + width);
        some.rows.b = array_range(&some.rows.b, 2, first, first + width);
        if (some.rows.scaled)
            some.rows.b_exponents = array_range(&some.rows.b_exponents, 1, first, first + width);
        part.job.x = array_range(&part.job.x, 2, first, first + width);
        part.job.facts = array_range(&part.job.facts, 1, first, first + width);
        TRY(refine_sides(call, &some, first, &part));
        facts_raise(chunk->worst, part.worst);
    }
    return OCLA_OK;
}

ocla_status refine_standard_errors(call_scope *call, const factored_systems *systems,
                                   int64_t freedom, const lstsq_chunk *chunk)
{
    if (!chunk->standard_errors.context)
        return OCLA_OK;
    const uint32_t mark = call_mark(call);
    ocla_array norms;
    TRY(inverse_row_norms(call, &systems->r, &norms));
    TRY(launch_standard_errors(call, &systems->rows, &norms, &chunk->job.facts, freedom,
                               &chunk->standard_errors));
    call_release(call, mark);
    return OCLA_OK;
}
