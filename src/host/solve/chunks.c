#include "solve/chunks.h"

#include "base/arithmetic.h"
#include "layout/blocks.h"
#include "solve/cascade.h"
#include "solve/few_rows.h"
#include "solve/finite.h"
#include "solve/gram.h"
#include "solve/pivoting.h"
#include "solve/scaling.h"
#include "solve/triangulate.h"

#include <oclinalg/views.h>

#include <math.h>

/* The norm of inverse(R), with unit columns, up to which an R from A' A is trusted. Each step of
 * refinement then gains at least five digits. */
enum { GRAM_CONDITION = 1 << 13 };
/* With fewer columns, pivoting takes hardly longer than proving that it is not needed. */
enum { PROVEN_COLUMNS = 128 };

static ocla_status check_block(call_scope *call, const ocla_array *a, const ocla_array *b,
                               bool vector, ocla_dtype working, int64_t first_row)
{
    const ocla_array given = vector ? ocla_select(*b, -1, 0) : *b;
    TRY(check_finite_block(call, a, working, "a", first_row));
    return check_finite_block(call, &given, working, "b", first_row);
}

ocla_status run_check_finite(call_scope *call, lstsq_run *run)
{
    const lstsq_problem *problem = run->problem;
    if (!run->known_finite)
        TRY(check_block(call, &problem->a, &problem->b, problem->vector, run->results.sizes.dtype,
                        0));
    run->known_finite = true;
    return OCLA_OK;
}

/* NaN and Inf always reach the factor, so the source is read again only to say where they are. */
static ocla_status check_source(call_scope *call, const row_source *source,
                                const ocla_array *factor)
{
    const ocla_status status = check_finite(call, factor, factor->dtype, "the factor");
    int64_t first_row = 0;
    for (int64_t index = 0; status == OCLA_ERROR_NOT_FINITE && index < source->blocks; index++) {
        const uint32_t mark = call_mark(call);
        ocla_array a, b;
        TRY(source->fetch(call, source->state, index, &a, &b));
        TRY(check_block(call, &a, &b, source->vector, factor->dtype, first_row));
        first_row += a.shape[0];
        call_release(call, mark);
    }
    return status;
}

static void take_factor(factored_systems *systems, const ocla_array *factor, int64_t columns)
{
    const ocla_array top = array_range(factor, 1, 0, columns);
    systems->r = array_range(&top, 2, 0, columns);
    systems->c = array_range(&top, 2, columns, OCLA_NONE);
}

factored_systems systems_of_factor(const ocla_array *factor, const ocla_array *exponents,
                                   int64_t columns)
{
    factored_systems systems = {rows_of_matrix(factor, columns), .rows_are_factor = true};
    if (exponents)
        rows_set_exponents(&systems.rows, exponents);
    take_factor(&systems, factor, columns);
    return systems;
}

static ocla_status accept(call_scope *call, lstsq_run *run, const factored_systems *systems,
                          const lstsq_chunk *chunk)
{
    TRY(results_accept(call, &run->results, chunk));
    return refine_standard_errors(call, systems, run->results.rows - run->results.columns, chunk);
}

/* The rank check judges the smallest singular value, which with many columns is far below the
 * distance of any one from the others. If those distances clear it, this solves again. */
static ocla_status reconsider(call_scope *call, const factored_systems *systems, lstsq_chunk *chunk)
{
    const double tolerance = chunk->job.tolerance;
    bool independent = false;
    if (systems->r.shape[2] >= PROVEN_COLUMNS)
        TRY(pivoting_would_keep_all(call, &systems->r, tolerance, &independent));
    if (!independent)
        return OCLA_OK;
    chunk->job.tolerance = 0;
    TRY(refine_solve(call, systems, chunk));
    chunk->job.tolerance = tolerance;
    return OCLA_OK;
}

ocla_status chunk_solve_factored(call_scope *call, lstsq_run *run, factored_systems systems,
                                 int64_t first)
{
    lstsq_chunk chunk;
    TRY(results_chunk(call, &run->results, first, systems.c.shape[0], &chunk));
    bool doubtful = systems.pseudo_inverse || run->results.rows < run->results.columns;
    if (!doubtful) {
        TRY(refine_solve(call, &systems, &chunk));
        if (chunk_state(&chunk) == STATE_DOUBTFUL)
            TRY(reconsider(call, &systems, &chunk));
        doubtful = chunk_state(&chunk) == STATE_DOUBTFUL;
    }
    minimum_norm pseudo_inverse;
    if (doubtful) {
        if (!systems.pseudo_inverse) {
            TRY(run_check_finite(call, run));
            run->route = "minimum norm";
            run->reason = "the rank may be short";
            call->phase = OCLA_PHASE_FACTOR;
            TRY(minimum_norm_of_triangle(call, &systems.r, &systems.rows.a_exponents,
                                         chunk.job.tolerance, &pseudo_inverse));
            systems.pseudo_inverse = &pseudo_inverse;
        }
        TRY(refine_solve(call, &systems, &chunk));
        if (chunk_state(&chunk) != STATE_SOLVED) /* NaN and Inf in b always reach x */
            TRY(run_check_finite(call, run));
    }
    return accept(call, run, &systems, &chunk);
}

/* A fold that will not be refined reduces b as well, so that the rows are read only once. */
static ocla_status factor_rows(call_scope *call, const lstsq_run *run, lstsq_route route,
                               scaled_rows rows, bool scaled, factored_systems *systems)
{
    const lstsq_sizes sizes = rows_sizes(&rows);
    const bool whole = route == LSTSQ_FOLD && !run->results.job.settings.refine;
    ocla_array exponents, factor;
    if (scaled)
        TRY(rows_scale(call, &rows, &exponents));
    TRY(triangulate(call, &rows, sizes.columns + (whole ? sizes.sides : 0), &factor));
    *systems = systems_of_factor(&factor, scaled ? &exponents : NULL, sizes.columns);
    if (!whole) {
        systems->rows = rows;
        systems->rows_are_factor = false;
    }
    return OCLA_OK;
}

static ocla_status solve_scaled(call_scope *call, lstsq_run *run, lstsq_route route,
                                const scaled_rows *rows, int64_t first)
{
    factored_systems systems;
    TRY(factor_rows(call, run, route, *rows, true, &systems));
    return chunk_solve_factored(call, run, systems, first);
}

/* Most data needs no scaling, and finding that out afterwards saves a reading of it. */
static ocla_status solve_folded(call_scope *call, lstsq_run *run, const scaled_rows *rows,
                                int64_t first)
{
    const uint32_t mark = call_mark(call);
    factored_systems systems;
    lstsq_chunk chunk;
    TRY(results_chunk(call, &run->results, first, rows->a.shape[0], &chunk));
    TRY(factor_rows(call, run, LSTSQ_FOLD, *rows, false, &systems));
    TRY(refine_solve(call, &systems, &chunk));
    if (chunk_state(&chunk) < STATE_DOUBTFUL)
        return accept(call, run, &systems, &chunk);
    call_release(call, mark);
    return solve_scaled(call, run, LSTSQ_FOLD, rows, first);
}

static ocla_status solve_from_gram(call_scope *call, const scaled_rows *rows, lstsq_chunk *chunk)
{
    factored_systems systems = {.rows = *rows};
    ocla_array factor;
    chunk->job.settings.from_gram = true;
    chunk->job.tolerance = fmax(chunk->job.tolerance, 0.5 / GRAM_CONDITION);
    TRY(gram_factor(call, rows, &factor));
    take_factor(&systems, &factor, rows->a.shape[2]);
    return refine_solve(call, &systems, chunk);
}

/* Another route takes over if memory is short, too. A rehearsal always goes on to that route. */
static ocla_status try_gram(call_scope *call, lstsq_run *run, const scaled_rows *rows,
                            int64_t first, bool *solved)
{
    const lstsq_sizes sizes = rows_sizes(rows);
    if (!run->results.job.settings.refine || run->results.options.standard_errors ||
        rows->a.dtype != sizes.dtype || rows->b.dtype != sizes.dtype ||
        !plan_tries_gram(call->traits, &sizes))
        return OCLA_OK;
    const uint32_t mark = call_mark(call);
    lstsq_chunk chunk;
    TRY(results_chunk(call, &run->results, first, 1, &chunk));
    const ocla_status status = solve_from_gram(call, rows, &chunk);
    call_note_route(call, "Cholesky QR", "the system is tall, and may be well conditioned");
    *solved = status == OCLA_OK && chunk_state(&chunk) == STATE_SOLVED && !call_is_rehearsal(call);
    if (*solved) {
        run->route = NULL;
        return results_accept(call, &run->results, &chunk);
    }
    call_release(call, mark);
    return status == OCLA_ERROR_MEMORY ? OCLA_OK : status;
}

static ocla_status try_small(call_scope *call, const scaled_rows *rows, lstsq_chunk *chunk)
{
    call->phase = OCLA_PHASE_FACTOR;
    TRY(launch_small_solve(call, rows, &chunk->job));
    return chunk_read(call, chunk);
}

static ocla_status solve_small(call_scope *call, lstsq_run *run, const scaled_rows *rows,
                               int64_t first)
{
    const lstsq_sizes sizes = rows_sizes(rows);
    const uint32_t mark = call_mark(call);
    lstsq_chunk chunk;
    TRY(results_chunk(call, &run->results, first, sizes.systems, &chunk));
    TRY(try_small(call, rows, &chunk));
    if (chunk_state(&chunk) == STATE_OUT_OF_RANGE) {
        scaled_rows scaled = *rows;
        ocla_array exponents;
        TRY(rows_scale(call, &scaled, &exponents));
        TRY(try_small(call, &scaled, &chunk));
    }
    if (chunk_state(&chunk) < STATE_DOUBTFUL)
        return results_accept(call, &run->results, &chunk);
    const lstsq_plan plan = plan_lstsq(call->traits, &sizes, true);
    for (int64_t done = 0; done < sizes.systems; done += plan.systems) {
        call_release(call, mark);
        scaled_rows some = *rows;
        some.a = array_range(&rows->a, 0, done, done + plan.systems);
        some.b = array_range(&rows->b, 0, done, done + plan.systems);
        TRY(solve_scaled(call, run, plan.route, &some, first + done));
    }
    return OCLA_OK;
}

static ocla_status solve_wide(call_scope *call, lstsq_run *run, scaled_rows rows, int64_t first)
{
    ocla_array exponents;
    minimum_norm pseudo_inverse;
    TRY(rows_scale(call, &rows, &exponents));
    factored_systems systems = {rows, .pseudo_inverse = &pseudo_inverse};
    TRY(call_temporary(call, rows.working, ocla_shape_of(rows.b), &systems.c));
    TRY(scaling_copy(call, &rows.b, &rows.b_exponents, -1, &systems.c));
    call->phase = OCLA_PHASE_FACTOR;
    const ocla_status status = minimum_norm_of_wide(call, &rows.a, rows.working, &rows.a_exponents,
                                                    run->results.job.tolerance, &pseudo_inverse);
    if (status == OCLA_ERROR_NOT_FINITE)
        TRY(run_check_finite(call, run));
    TRY(status);
    return chunk_solve_factored(call, run, systems, first);
}

static ocla_status solve_few_rows(call_scope *call, lstsq_run *run, const scaled_rows *rows,
                                  int64_t first)
{
    const uint32_t mark = call_mark(call);
    lstsq_chunk chunk;
    bool solved = false;
    TRY(results_chunk(call, &run->results, first, 1, &chunk));
    TRY(few_rows_solve(call, rows, &chunk, &solved));
    if (solved)
        return results_accept(call, &run->results, &chunk);
    call_release(call, mark);
    run->route = "minimum norm";
    run->reason = "the wide system needs a stored Q";
    return solve_wide(call, run, *rows, first);
}

static ocla_status factor_source(call_scope *call, const row_source *source, ocla_dtype working,
                                 int64_t steps, partial_factor *total)
{
    const int64_t slots = cascade_levels(source->blocks) + 1;
    const int64_t width = source->columns + source->sides;
    ocla_array triangles, exponents;
    TRY(call_temporary(call, working, OCLA_SHAPE(slots, steps, width), &triangles));
    TRY(call_temporary(call, OCLA_I32, OCLA_SHAPE(slots, width), &exponents));
    cascade tree = cascade_over(&triangles, &exponents, source->columns);
    for (int64_t index = 0; index < source->blocks; index++) {
        const uint32_t mark = call_mark(call);
        ocla_array a, b;
        partial_factor factor;
        TRY(source->fetch(call, source->state, index, &a, &b));
        if (a.shape[0] > 0) {
            TRY(cascade_factor_block(call, &tree, &a, &b, &factor));
            TRY(cascade_add(call, &tree, &factor));
        }
        call_release(call, mark);
    }
    return cascade_total(call, &tree, total);
}

ocla_status chunk_solve_source(call_scope *call, lstsq_run *run, const row_source *source,
                               int64_t first)
{
    const int64_t n = source->columns;
    const bool read_again = run->results.job.settings.refine || source->sides > n;
    partial_factor total;
    TRY(factor_source(call, source, run->results.sizes.dtype, read_again ? n : n + source->sides,
                      &total));
    if (!run->problem) {
        TRY(check_source(call, source, &total.r));
        run->known_finite = true;
    }
    factored_systems systems = systems_of_factor(&total.r, &total.exponents, n);
    systems.source = read_again ? source : NULL;
    return chunk_solve_factored(call, run, systems, first);
}

typedef struct row_slices {
    ocla_array a, b;
    int64_t height;
} row_slices;

static ocla_status fetch_slice(call_scope *call, void *state, int64_t index, ocla_array *a,
                               ocla_array *b)
{
    (void)call;
    const row_slices *slices = state;
    *a = array_range(&slices->a, 0, index * slices->height, (index + 1) * slices->height);
    *b = array_range(&slices->b, 0, index * slices->height, (index + 1) * slices->height);
    return OCLA_OK;
}

static ocla_status solve_by_slices(call_scope *call, lstsq_run *run, const scaled_rows *rows,
                                   int64_t first)
{
    const lstsq_sizes sizes = rows_sizes(rows);
    row_slices slices = {ocla_select(rows->a, 0, 0), ocla_select(rows->b, 0, 0),
                         plan_block_rows(&sizes, LSTSQ_CHUNK_BYTES)};
    const row_source source = {.rows = sizes.rows,
                               .columns = sizes.columns,
                               .sides = sizes.sides,
                               .blocks = divide_up(sizes.rows, slices.height),
                               .fetch = fetch_slice,
                               .state = &slices};
    return chunk_solve_source(call, run, &source, first);
}

ocla_status chunk_solve(call_scope *call, lstsq_run *run, lstsq_route route, scaled_rows rows,
                        int64_t first)
{
    bool solved = false;
    if (route != LSTSQ_SMALL)
        TRY(try_gram(call, run, &rows, first, &solved));
    if (solved)
        return OCLA_OK;
    switch (route) {
    case LSTSQ_SMALL: return solve_small(call, run, &rows, first);
    case LSTSQ_FOLD: return solve_folded(call, run, &rows, first);
    case LSTSQ_HOUSEHOLDER: return solve_scaled(call, run, route, &rows, first);
    case LSTSQ_BLOCKS: return solve_by_slices(call, run, &rows, first);
    case LSTSQ_FEW_ROWS: return solve_few_rows(call, run, &rows, first);
    default: return solve_wide(call, run, rows, first);
    }
}
