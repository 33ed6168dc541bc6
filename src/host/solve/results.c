#include "solve/results.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "engines/map.h"
#include "engines/reduce.h"
#include "layout/blocks.h"
#include "layout/shape.h"
#include "layout/strides.h"
#include "solve/lstsq.h"

#include <oclinalg/views.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    /* Exactly dependent columns come out of the factorisation a few epsilons from dependent. Sums
     * go up trees, so that figure does not grow with the number of rows. */
    DEFAULT_EPSILONS = 32,
    /* Up to this many sets of facts cost less to read than to reduce on the device. */
    FACTS_READ = 64
};

double lstsq_tolerance(const ocla_lstsq_options *options, ocla_dtype working)
{
    return options && options->has_tolerance ? options->tolerance
                                             : DEFAULT_EPSILONS * dtype_epsilon(working);
}

static ocla_status check_options(const ocla_lstsq_options *options)
{
    if (!options->has_tolerance && options->tolerance != 0)
        return FAIL(OCLA_ERROR_ARGUMENT, "a tolerance is given, but has_tolerance is false");
    if (!(options->tolerance >= 0 && options->tolerance < 1))
        return FAIL(OCLA_ERROR_ARGUMENT, "the tolerance is %g, but must be at least 0 and under 1",
                    options->tolerance);
    return OCLA_OK;
}

/* The batch's shape, then perhaps an axis for the unknowns, then perhaps one for the sides. */
static ocla_shape output_shape(const lstsq_results *results, bool unknowns, bool sides)
{
    ocla_shape shape = results->batch;
    if (unknowns)
        shape.extents[shape.rank++] = results->columns;
    if (sides && !results->vector)
        shape.extents[shape.rank++] = results->sides;
    return shape;
}

static int64_t batch_size(const lstsq_results *results)
{
    return shape_size(results->batch.rank, results->batch.extents);
}

static ocla_status optional_output(call_scope *call, ocla_array *out, ocla_dtype dtype,
                                   ocla_shape shape)
{
    return out ? call_output(call, out, dtype, shape) : OCLA_OK;
}

/* One output would overwrite the other. */
static ocla_status check_outputs_apart(const lstsq_results *results)
{
    const ocla_lstsq_options *options = &results->options;
    const ocla_array *const outputs[] = {results->x, options->ranks, options->conditions,
                                         options->residual_norms, options->standard_errors};
    static const char *const names[] = {"x", "ranks", "conditions", "residual_norms",
                                        "standard_errors"};
    for (int i = 0; i < COUNT_OF(outputs); i++)
        for (int j = 0; j < i; j++)
            if (outputs[i] && outputs[j] && arrays_may_overlap(outputs[i], outputs[j]))
                return FAIL(OCLA_ERROR_ARGUMENT, "the outputs %s and %s overlap", names[j],
                            names[i]);
    return OCLA_OK;
}

static ocla_status open_outputs(call_scope *call, const lstsq_results *results)
{
    const ocla_lstsq_options *options = &results->options;
    const ocla_dtype real = dtype_real(results->dtype);
    const ocla_shape x_shape = output_shape(results, true, true);
    TRY(call_output(call, results->x, results->dtype, x_shape));
    TRY(optional_output(call, options->ranks, OCLA_I64, results->batch));
    TRY(optional_output(call, options->conditions, real, results->batch));
    TRY(optional_output(call, options->residual_norms, real, output_shape(results, false, true)));
    return optional_output(call, options->standard_errors, real, x_shape);
}

ocla_status results_open(call_scope *call, lstsq_results *results,
                         const ocla_lstsq_options *options, ocla_array *x,
                         ocla_lstsq_report *report)
{
    const bool x_is_new = x && !x->context;
    results->options = options ? *options : (ocla_lstsq_options){0};
    results->x = x;
    results->report = report;
    options = &results->options;
    TRY(check_options(options));
    if (results->columns >= INT32_MAX)
        return FAIL(OCLA_ERROR_SHAPE, "a has %" PRId64 " columns, and the limit is %d",
                    results->columns, INT32_MAX - 1);
    TRY(open_outputs(call, results));
    TRY(check_outputs_apart(results));

    const ocla_dtype working = call_working_dtype(call, results->dtype);
    const int64_t systems = results->shared ? 1 : batch_size(results);
    const int64_t sides = max64(results->sides, 1) * (results->shared ? batch_size(results) : 1);
    const ocla_shape shape = OCLA_SHAPE(systems, results->columns, sides);
    results->sizes = (lstsq_sizes){systems, results->rows, results->columns, sides, working};
    judge_job *job = &results->job;
    job->settings.refine = !options->skip_refinement;
    job->settings.power_method = report || options->conditions;
    job->residuals = report || options->residual_norms || options->standard_errors;
    job->tolerance = lstsq_tolerance(options, working);
    job->limit = fmin(dtype_largest(results->dtype), dtype_largest(working));
    if (x_is_new && x->dtype == working && results->sides > 0 && !results->shared)
        job->x = ocla_reshape(*x, shape);
    else
        TRY(call_temporary(call, working, shape, &job->x));
    if (options->ranks || options->conditions || options->residual_norms)
        TRY(call_temporary(call, dtype_real(working), OCLA_SHAPE(systems, sides, FACT_COUNT),
                           &job->facts));
    if (options->standard_errors) {
        TRY(call_temporary(call, dtype_real(working), shape, &results->standard_errors));
        TRY(map_fill(call, OCLA_REAL(NAN), &results->standard_errors));
    }
    return OCLA_OK;
}

ocla_status results_chunk(call_scope *call, const lstsq_results *results, int64_t first,
                          int64_t count, lstsq_chunk *chunk)
{
    const judge_job *whole = &results->job;
    *chunk = (lstsq_chunk){.first = first, .job = *whole};
    chunk->job.x = array_range(&whole->x, 0, first, first + count);
    if (results->options.standard_errors && results->rows > results->columns)
        chunk->standard_errors = array_range(&results->standard_errors, 0, first, first + count);
    if (!whole->facts.context)
        return call_temporary(call, dtype_real(whole->x.dtype),
                              OCLA_SHAPE(count, results->sizes.sides, FACT_COUNT),
                              &chunk->job.facts);
    chunk->job.facts = array_range(&whole->facts, 0, first, first + count);
    return OCLA_OK;
}

/* FACTS_READ equal runs of rows that cover the matrix. The host finishes their maxima, which saves
 * the device a second pass. */
static ocla_array overlapping_runs(ocla_array facts)
{
    const int64_t step = facts.shape[0] / FACTS_READ;
    ocla_array runs =
        ocla_expand_dims(array_range(&facts, 0, 0, facts.shape[0] - (FACTS_READ - 1) * step), 0);
    runs.shape[0] = FACTS_READ;
    runs.strides[0] = step * facts.strides[0];
    return runs;
}

ocla_status chunk_read(call_scope *call, lstsq_chunk *chunk)
{
    const uint32_t mark = call_mark(call);
    ocla_array facts = ocla_reshape(chunk->job.facts, OCLA_SHAPE(-1, FACT_COUNT));
    if (facts.shape[0] > FACTS_READ) {
        const ocla_array runs = overlapping_runs(facts);
        TRY(call_temporary(call, runs.dtype, OCLA_SHAPE(FACTS_READ, 1, FACT_COUNT), &facts));
        TRY(reduce(call, REDUCE_MAX, &runs, 1 << 1, &facts));
    }
    union {
        float f32[FACTS_READ * FACT_COUNT];
        double f64[FACTS_READ * FACT_COUNT];
    } values;
    TRY(map_download(call, &facts, &values));
    for (int i = 0; i < facts.shape[0] * FACT_COUNT; i++) {
        const double value = facts.dtype == OCLA_F64 ? values.f64[i] : values.f32[i];
        double *worst = &chunk->worst[i % FACT_COUNT];
        *worst = i < FACT_COUNT ? value : fmax(*worst, value);
    }
    call_release(call, mark);
    return OCLA_OK;
}

ocla_status chunk_set_facts(call_scope *call, lstsq_chunk *chunk, const double *facts)
{
    for (int fact = 0; fact < FACT_COUNT; fact++) {
        const ocla_array values = ocla_select(chunk->job.facts, 2, fact);
        if (fact != FACT_RESIDUAL)
            TRY(map_fill(call, OCLA_REAL(facts[fact]), &values));
    }
    return chunk_read(call, chunk);
}

void facts_raise(double *worst, const double *other)
{
    for (int fact = 0; fact < FACT_COUNT; fact++)
        worst[fact] = fmax(worst[fact], other[fact]);
}

typedef struct system_name {
    char text[sizeof(shape_text) + 16];
} system_name;

/* " in system (2, 0)" for the first of a chunk with the worst of some fact; "" without a batch. */
static ocla_status name_worst(call_scope *call, const lstsq_results *results,
                              const lstsq_chunk *chunk, int fact, system_name *name)
{
    name->text[0] = '\0';
    if (results->batch.rank == 0)
        return OCLA_OK;
    const ocla_array values = ocla_select(chunk->job.facts, 2, fact);
    int64_t index = 0, position[OCLA_MAX_RANK];
    TRY(reduce_find(call, REDUCE_ARGMAX, &values, &index));
    index = chunk->first + index / max64(results->sides, 1);
    shape_locate(results->batch.rank, results->batch.extents, index, position);
    snprintf(name->text, sizeof name->text, " in system %s",
             shape_format(results->batch.rank, position).text);
    return OCLA_OK;
}

static int64_t least_rank(const lstsq_results *results, const double *worst)
{
    return min64(results->columns - (int64_t)worst[FACT_NULLITY], results->rows);
}

ocla_status results_accept(call_scope *call, lstsq_results *results, const lstsq_chunk *chunk)
{
    const int64_t rank = least_rank(results, chunk->worst);
    system_name name;
    if (results->options.require_full_rank && rank < min64(results->rows, results->columns)) {
        TRY(name_worst(call, results, chunk, FACT_NULLITY, &name));
        return FAIL(OCLA_ERROR_RANK,
                    "a is rank deficient%s: it is %" PRId64 " x %" PRId64 ", and has rank %" PRId64
                    " at tolerance %.3g",
                    name.text, results->rows, results->columns, rank, chunk->job.tolerance);
    }
    if (chunk_state(chunk) != STATE_SOLVED) {
        TRY(name_worst(call, results, chunk, FACT_STATE, &name));
        const bool demoted = dtype_bytes(results->sizes.dtype) < dtype_bytes(results->dtype);
        return FAIL(OCLA_ERROR_NOT_FINITE, "the solution overflows %s%s",
                    ocla_dtype_name(demoted ? results->sizes.dtype : results->dtype), name.text);
    }
    facts_raise(results->worst, chunk->worst);
    return OCLA_OK;
}

/* Copies values whose elements are in the output's order. */
static ocla_status deliver(call_scope *call, ocla_array values, const ocla_array *out)
{
    if (!out || ocla_size(*out) == 0)
        return OCLA_OK;
    values = ocla_reshape(values, ocla_shape_of(*out));
    return arrays_coincide(&values, out) ? OCLA_OK : map_copy(call, &values, out);
}

static ocla_status deliver_facts(call_scope *call, const lstsq_results *results)
{
    const ocla_lstsq_options *options = &results->options;
    const ocla_array facts = ocla_reshape(
        results->job.facts, OCLA_SHAPE(batch_size(results), max64(results->sides, 1), FACT_COUNT));
    const ocla_array first_side = ocla_select(facts, 1, 0);
    TRY(deliver(call, ocla_select(first_side, 1, FACT_CONDITION), options->conditions));
    TRY(deliver(call, ocla_select(facts, 2, FACT_RESIDUAL), options->residual_norms));
    if (!options->ranks)
        return OCLA_OK;
    ocla_array nullities = ocla_select(first_side, 1, FACT_NULLITY);
    nullities = ocla_reshape(nullities, results->batch);
    TRY(map_clone(call, &nullities, OCLA_I64, &nullities));
    TRY(map_fill(call, OCLA_REAL((double)results->columns), options->ranks));
    return map_apply(call, MAP_SUBTRACT, options->ranks, &nullities, options->ranks);
}

/* Values that are laid out like the solution, as (batch, n, k). */
static ocla_array by_system(const lstsq_results *results, const ocla_array *values)
{
    if (!results->shared)
        return *values;
    const ocla_shape shape = OCLA_SHAPE(results->columns, batch_size(results), results->sides);
    return ocla_swap_axes(ocla_reshape(*values, shape), 0, 1);
}

ocla_status results_deliver(call_scope *call, const lstsq_results *results)
{
    call->phase = OCLA_PHASE_COMPUTE;
    if (results->job.facts.context)
        TRY(deliver_facts(call, results));
    TRY(deliver(call, by_system(results, &results->standard_errors),
                results->options.standard_errors));
    TRY(deliver(call, by_system(results, &results->job.x), results->x));
    const double *worst = results->worst;
    if (results->report)
        *results->report = (ocla_lstsq_report){.rank = least_rank(results, worst),
                                               .condition = fmax(worst[FACT_CONDITION], 1),
                                               .residual_norm = worst[FACT_RESIDUAL],
                                               .refined = results->job.settings.refine &&
                                                          worst[FACT_UNREFINED] == 0,
                                               .refinement_steps = (int)worst[FACT_STEPS]};
    return OCLA_OK;
}
