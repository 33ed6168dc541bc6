#include "solve/lstsq.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "engines/map.h"
#include "engines/reduce.h"
#include "layout/blocks.h"
#include "layout/shape.h"
#include "solve/chunks.h"

#include <oclinalg/views.h>

#include <inttypes.h>
#include <string.h>

static ocla_status broadcast_batch(ocla_array *matrices, ocla_shape shape)
{
    shape.extents[shape.rank++] = matrix_rows(matrices);
    shape.extents[shape.rank++] = matrix_columns(matrices);
    TRY(shape_check(shape.rank, shape.extents));
    *matrices = ocla_broadcast(*matrices, shape);
    return OCLA_OK;
}

ocla_status lstsq_describe(const ocla_array *a, const ocla_array *b, lstsq_problem *problem)
{
    if (a->rank < 2 || b->rank < 1)
        return FAIL(OCLA_ERROR_SHAPE,
                    "a needs at least two axes and b one, but their shapes are %s and %s",
                    SHAPE_TEXT(a), SHAPE_TEXT(b));
    const bool vector =
        b->rank == 1 || (b->rank == a->rank - 1 &&
                         memcmp(a->shape, b->shape, (size_t)b->rank * sizeof a->shape[0]) == 0);
    *problem = (lstsq_problem){*a, vector ? ocla_expand_dims(*b, -1) : *b, vector,
                               dtype_inexact(ocla_promote(a->dtype, b->dtype))};
    const int64_t a_rows = matrix_rows(a), b_rows = matrix_rows(&problem->b);
    if (a_rows != b_rows)
        return FAIL(OCLA_ERROR_SHAPE,
                    "shapes %s and %s do not align: a has %" PRId64 " rows and b has %" PRId64,
                    SHAPE_TEXT(a), SHAPE_TEXT(b), a_rows, b_rows);
    const ocla_shape a_batch = batch_of(&problem->a), b_batch = batch_of(&problem->b);
    ocla_shape batch;
    if (shape_broadcast(&a_batch, &b_batch, &batch) != OCLA_OK)
        return FAIL(OCLA_ERROR_SHAPE, "the leading axes of shapes %s and %s do not broadcast",
                    SHAPE_TEXT(a), SHAPE_TEXT(b));
    TRY(broadcast_batch(&problem->a, batch));
    return broadcast_batch(&problem->b, batch);
}

static lstsq_run run_of(const lstsq_problem *problem)
{
    const ocla_array *a = &problem->a;
    return (lstsq_run){.results = {.batch = batch_of(a),
                                   .rows = matrix_rows(a),
                                   .columns = matrix_columns(a),
                                   .sides = matrix_columns(&problem->b),
                                   .vector = problem->vector,
                                   .dtype = problem->dtype},
                       .problem = problem};
}

/* Replaces an array whose last axis is empty by zeros, one wide. */
static ocla_status stand_in(call_scope *call, ocla_array *a)
{
    if (a->shape[a->rank - 1] > 0)
        return OCLA_OK;
    ocla_shape shape = ocla_shape_of(*a);
    shape.extents[a->rank - 1] = 1;
    TRY(call_temporary(call, a->dtype, OCLA_SHAPE_0D, a));
    TRY(map_fill(call, OCLA_REAL(0), a));
    *a = ocla_broadcast(*a, shape);
    return OCLA_OK;
}

/* Gives matrices one batch axis. */
static ocla_status flatten(call_scope *call, ocla_array *a)
{
    return map_reshape(call, a, OCLA_SHAPE(-1, matrix_rows(a), matrix_columns(a)));
}

/* The longest run of systems from `first`, up to `most`, that is a slice of the batch's axes. */
static ocla_array systems_from(ocla_array a, int64_t first, int64_t most)
{
    while (a.rank > 2) {
        const int64_t each = shape_size(a.rank - 3, a.shape + 1), index = first / each;
        first %= each;
        if (first == 0 && each <= most)
            return array_range(&a, 0, index, index + most / each);
        a = ocla_select(a, 0, index);
    }
    return a;
}

/* Whether one A is broadcast over the batch, and is large enough to be worth factoring only once.
 */
static bool shares_a(const call_scope *call, const lstsq_problem *problem,
                     const lstsq_results *results)
{
    const lstsq_sizes sizes = {shape_size(results->batch.rank, results->batch.extents),
                               results->rows, results->columns, results->sides,
                               call_working_dtype(call, results->dtype)};
    if (sizes.systems < 2 || ocla_size(problem->a) == 0 || sizes.sides == 0)
        return false;
    for (int axis = 0; axis < results->batch.rank; axis++)
        if (problem->a.shape[axis] > 1 && problem->a.strides[axis] != 0)
            return false;
    return plan_lstsq(call->traits, &sizes, false).route != LSTSQ_SMALL;
}

/* Makes the batch one system, whose sides are those of all. */
static ocla_status join_sides(call_scope *call, ocla_array *a, ocla_array *b)
{
    const int rows_axis = b->rank - 2;
    ocla_axes rows_first = {b->rank, {rows_axis}, false};
    for (int axis = 1; axis < b->rank; axis++)
        rows_first.axes[axis] = axis <= rows_axis ? axis - 1 : axis;
    while (a->rank > 2)
        *a = ocla_select(*a, 0, 0);
    *b = ocla_permute(*b, &rows_first);
    return map_reshape(call, b, OCLA_SHAPE(a->shape[0], -1));
}

static ocla_status solve_batch(call_scope *call, lstsq_run *run, ocla_array a, ocla_array b)
{
    const lstsq_sizes *sizes = &run->results.sizes;
    if (run->results.shared)
        TRY(join_sides(call, &a, &b));
    const lstsq_plan plan =
        plan_lstsq(call->traits, sizes, run->results.options.standard_errors != NULL);
    run->route = plan.name;
    run->reason = plan.reason;
    int64_t most = plan.systems;
    const ocla_array flat_a = ocla_reshape(a, OCLA_SHAPE(-1, sizes->rows, sizes->columns));
    const ocla_array flat_b = ocla_reshape(b, OCLA_SHAPE(-1, sizes->rows, sizes->sides));
    if (flat_a.status == OCLA_OK && flat_b.status == OCLA_OK) {
        a = flat_a;
        b = flat_b;
    } else { /* chunks may have to be copied */
        const int64_t entries = LSTSQ_CHUNK_BYTES / dtype_bytes(run->results.dtype);
        most = clamp64(entries / sizes->rows / (sizes->columns + sizes->sides), 1, most);
    }
    for (int64_t first = 0; first < sizes->systems;) {
        const uint32_t mark = call_mark(call);
        scaled_rows rows = {systems_from(a, first, most), systems_from(b, first, most),
                            .working = sizes->dtype};
        TRY(flatten(call, &rows.a));
        TRY(flatten(call, &rows.b));
        TRY(chunk_solve(call, run, plan.route, rows, first));
        first += rows.a.shape[0];
        call_release(call, mark);
    }
    return OCLA_OK;
}

/* With no rows or no columns, x is 0 and the residual is b. */
static ocla_status solve_empty(call_scope *call, lstsq_run *run, const ocla_array *b)
{
    lstsq_results *results = &run->results;
    lstsq_chunk chunk;
    TRY(run_check_finite(call, run));
    TRY(results_chunk(call, results, 0, results->sizes.systems, &chunk));
    TRY(map_fill(call, OCLA_REAL(0), &chunk.job.x));
    const double facts[FACT_COUNT] = {
        [FACT_NULLITY] = (double)results->columns, [FACT_CONDITION] = 1, [FACT_UNREFINED] = 1};
    const ocla_shape one_row = with_matrices(b, 1, matrix_columns(b));
    const ocla_array norms = ocla_reshape(ocla_select(chunk.job.facts, 2, FACT_RESIDUAL), one_row);
    TRY(reduce_norm(call, b, 2, UINT32_C(1) << (b->rank - 2), &norms));
    TRY(chunk_set_facts(call, &chunk, facts));
    return results_accept(call, results, &chunk);
}

static ocla_status finish(call_scope *call, const lstsq_run *run)
{
    TRY(results_deliver(call, &run->results));
    if (run->route)
        call_note_route(call, run->route, run->reason);
    return OCLA_OK;
}

static bool is_empty(const lstsq_results *results)
{
    return results->rows == 0 || results->columns == 0;
}

/* Makes the rows of exponents dense, as the kernels need them. */
static ocla_status take_exponents(call_scope *call, const ocla_array *given, ocla_array *dense)
{
    *dense = *given;
    TRY(stand_in(call, dense));
    return dense->shape[1] > 1 && dense->strides[1] != 1 ? map_clone(call, dense, OCLA_I32, dense)
                                                         : OCLA_OK;
}

static ocla_status solve_reduced(call_scope *call, lstsq_run *run, const ocla_array *b,
                                 const reduction *reduced)
{
    factored_systems systems = {
        .rows = {run->problem->a, *b, run->results.sizes.dtype, .scaled = true},
        .r = reduced->r,
        .c = reduced->c,
        .pseudo_inverse = reduced->pseudo_inverse};
    TRY(flatten(call, &systems.rows.a));
    TRY(flatten(call, &systems.rows.b));
    TRY(stand_in(call, &systems.c));
    TRY(take_exponents(call, &reduced->a_exponents, &systems.rows.a_exponents));
    TRY(take_exponents(call, &reduced->b_exponents, &systems.rows.b_exponents));
    return chunk_solve_factored(call, run, systems, 0);
}

ocla_status lstsq_solve_reduced(call_scope *call, const lstsq_problem *problem,
                                const reduction *reduced, const ocla_lstsq_options *options,
                                ocla_array *x, ocla_lstsq_report *report)
{
    lstsq_run run = run_of(problem);
    ocla_array b = problem->b;
    run.results.shared = !reduced && shares_a(call, problem, &run.results);
    TRY(results_open(call, &run.results, options, x, report));
    run.results.job.zero_sides = run.results.sides == 0;
    TRY(stand_in(call, &b));
    if (run.results.sizes.systems > 0)
        TRY(is_empty(&run.results) ? solve_empty(call, &run, &b)
            : reduced              ? solve_reduced(call, &run, &b, reduced)
                                   : solve_batch(call, &run, problem->a, b));
    return finish(call, &run);
}

ocla_status lstsq_solve(call_scope *call, const lstsq_problem *problem,
                        const ocla_lstsq_options *options, ocla_array *x, ocla_lstsq_report *report)
{
    return lstsq_solve_reduced(call, problem, NULL, options, x, report);
}

static lstsq_run run_of_source(const row_source *source)
{
    return (lstsq_run){.results = {.rows = source->rows,
                                   .columns = source->columns,
                                   .sides = source->sides,
                                   .vector = source->vector,
                                   .dtype = source->dtype}};
}

ocla_status lstsq_solve_blocks(call_scope *call, const row_source *source,
                               const ocla_lstsq_options *options, ocla_array *x,
                               ocla_lstsq_report *report)
{
    lstsq_run run = run_of_source(source);
    TRY(results_open(call, &run.results, options, x, report));
    run.route = "QR by blocks of rows";
    run.reason = "the rows are not all on the device at once";
    TRY(chunk_solve_source(call, &run, source, 0));
    return finish(call, &run);
}

ocla_status lstsq_solve_factor(call_scope *call, const row_source *seen,
                               const partial_factor *factor, const ocla_lstsq_options *options,
                               ocla_array *x, ocla_lstsq_report *report)
{
    lstsq_run run = run_of_source(seen);
    run.known_finite = true;
    TRY(results_open(call, &run.results, options, x, report));
    run.results.job.settings.refine = false;
    TRY(chunk_solve_factored(call, &run,
                             systems_of_factor(&factor->r, &factor->exponents, seen->columns), 0));
    return finish(call, &run);
}
