#include "kernels/lstsq.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "runtime/launch.h"

#include <math.h>

enum { STAGE_GROUP = 128, CPU_RUN = 64 };

lstsq_sizes rows_sizes(const scaled_rows *rows)
{
    return (lstsq_sizes){rows->a.shape[0], rows->a.shape[1], rows->a.shape[2], rows->b.shape[2],
                         rows->working};
}

static stack_layout stack_of(const ocla_array *a)
{
    return (stack_layout){a->strides[0], a->strides[1], a->strides[2], a->conjugate};
}

static rows_layout layout_of(const scaled_rows *rows)
{
    const lstsq_sizes sizes = rows_sizes(rows);
    return (rows_layout){sizes.systems,
                         sizes.rows,
                         sizes.columns,
                         sizes.sides,
                         stack_of(&rows->a),
                         stack_of(&rows->b),
                         rows->scaled,
                         rows->a_exponents.strides[0],
                         rows->b_exponents.strides[0]};
}

/* The arguments for ROWS_PARAMETERS. */
#define ROWS(rows)                                                                             \
    READS(&(rows)->a), READS(&(rows)->b), READS((rows)->scaled ? &(rows)->a_exponents : NULL), \
        READS((rows)->scaled ? &(rows)->b_exponents : NULL),                                   \
        BYTES((const rows_layout[]){layout_of(rows)}, sizeof(rows_layout))
#define REAL(value, rows) SCALAR(OCLA_REAL(value), dtype_real((rows)->working))

/* Gives the kernel, and the number of groups that have a team for each task. */
static ocla_status prepare_tiled(call_scope *call, const char *file, const char *name,
                                 const scaled_rows *rows, const fold_tile *tile, int64_t tasks,
                                 device_kernel *kernel, int64_t *groups)
{
    const int team = tile->across * tile->down;
    const kernel_spec spec = {file, name, team * tile->teams,
                              .defines = {{"DTYPE", rows->working},
                                          {"A_DTYPE", rows->a.dtype},
                                          {"B_DTYPE", rows->b.dtype},
                                          {"WIDTH", tile->width},
                                          {"TILE_ACROSS", tile->across},
                                          {"TILE_DOWN", tile->down},
                                          {"DEPTH", tile->depth}}};
    TRY(kernel_prepare(call, &spec, kernel));
    *groups = divide_up(tasks, max64(kernel->group_size / team, 1));
    return OCLA_OK;
}

ocla_status launch_fold(call_scope *call, const scaled_rows *rows, const fold_tile *tile,
                        int64_t span, int64_t steps, const ocla_array *out)
{
    const int64_t parts = out->shape[1] / steps;
    device_kernel kernel;
    int64_t groups = 0;
    TRY(prepare_tiled(call, "lstsq/tall.cl", "fold", rows, tile, out->shape[0] * parts, &kernel,
                      &groups));
    return launch_prepared(
        call, &kernel, groups,
        ARGUMENTS(ROWS(rows), WRITES(out), INT64(parts), INT64(span), INT32((int32_t)steps)));
}

ocla_status launch_small_solve(call_scope *call, const scaled_rows *rows, const judge_job *job)
{
    const lstsq_sizes sizes = rows_sizes(rows);
    const fold_tile tile = plan_fold_tile(call->traits, &sizes, true);
    device_kernel kernel;
    int64_t groups = 0;
    TRY(prepare_tiled(call, "lstsq/small.cl", "solve_small", rows, &tile, sizes.systems, &kernel,
                      &groups));
    return launch_prepared(call, &kernel, groups,
                           ARGUMENTS(ROWS(rows), WRITES(&job->x), WRITES(&job->facts),
                                     VALUE(job->settings), REAL(job->tolerance, rows),
                                     REAL(job->limit, rows)));
}

ocla_status launch_cholesky(call_scope *call, const ocla_array *square)
{
    const kernel_spec spec = {
        "lstsq/cholesky.cl", "cholesky", traits_group_size(call->traits),
        .defines = {{"DTYPE", square->dtype},
                    {"LEAF", plan_cholesky_leaf(call->traits, square->dtype)}}};
    return launch(
        call, &spec, 1,
        ARGUMENTS(WRITES(square), INT64(square->strides[0]), INT32((int32_t)square->shape[0])));
}

static ocla_status prepare_from(call_scope *call, const char *file, const char *name,
                                const scaled_rows *rows, device_kernel *kernel)
{
    const kernel_spec spec = {file, name, (int)min64(traits_group_size(call->traits), STAGE_GROUP),
                              .defines = {{"DTYPE", rows->working},
                                          {"A_DTYPE", rows->a.dtype},
                                          {"B_DTYPE", rows->b.dtype}}};
    return kernel_prepare(call, &spec, kernel);
}

static ocla_status prepare_stage(call_scope *call, const char *name, const scaled_rows *rows,
                                 device_kernel *kernel)
{
    return prepare_from(call, "lstsq/stages.cl", name, rows, kernel);
}

static ocla_status launch_stage(call_scope *call, const char *name, const scaled_rows *rows,
                                int64_t groups, const kernel_argument *arguments)
{
    device_kernel kernel;
    TRY(prepare_stage(call, name, rows, &kernel));
    return launch_prepared(call, &kernel, groups, arguments);
}

/* The entries that each work-item takes, in kernels that do little with each. */
static int32_t run_length(const call_scope *call)
{
    return call->traits->cpu_kernels ? CPU_RUN : 1;
}

ocla_status stage_make_sums(call_scope *call, const scaled_rows *rows, int64_t height,
                            stage_arrays *arrays)
{
    device_kernel kernel;
    TRY(prepare_stage(call, "add_rows", rows, &kernel));
    lstsq_sizes sizes = rows_sizes(rows);
    sizes.rows = height;
    const residual_plan plan = plan_residual(call->traits, &sizes, kernel.group_size);
    arrays->residual = plan;
    return call_temporary(call, rows->working,
                          OCLA_SHAPE(sizes.systems, sizes.sides, plan.parts * plan.lanes, 2,
                                     SUMS_PITCH(sizes.columns, call->traits->cpu_kernels)),
                          &arrays->sums);
}

ocla_status launch_survey(call_scope *call, const scaled_rows *rows, const ocla_array *r,
                          bool power_method, const stage_arrays *arrays)
{
    const lstsq_sizes sizes = rows_sizes(rows);
    const stack_layout layout = stack_of(r);
    const int32_t run = run_length(call);
    device_kernel kernel;
    TRY(prepare_stage(call, "survey", rows, &kernel));
    for (int32_t step = -1; step < (power_method ? POWER_STEPS : 0); step++)
        TRY(launch_prepared(
            call, &kernel, divide_up(sizes.systems * sizes.columns, kernel.group_size * run),
            ARGUMENTS(READS(r), VALUE(layout), WRITES(&arrays->work), INT64(sizes.systems),
                      INT32((int32_t)sizes.columns), INT64(sizes.sides), INT32(step), INT32(run))));
    return OCLA_OK;
}

/* Starts a kernel with the work-items of a bundle for each task. */
static ocla_status launch_bundles(call_scope *call, const char *name, const scaled_rows *rows,
                                  int64_t tasks, const kernel_argument *arguments)
{
    device_kernel kernel;
    TRY(prepare_from(call, "lstsq/many_sides_gpu.cl", name, rows, &kernel));
    return launch_prepared(call, &kernel, divide_up(tasks * BUNDLE, kernel.group_size), arguments);
}

static ocla_status add_many_sides_gpu(call_scope *call, const scaled_rows *rows, bool fresh,
                                      const stage_arrays *arrays)
{
    const lstsq_sizes sizes = rows_sizes(rows);
    const rows_layout layout = layout_of(rows);
    const residual_plan *plan = &arrays->residual;
    const int64_t bundles = sizes.systems * divide_up(sizes.sides, BUNDLE);
    const int64_t column_tasks = divide_up(sizes.columns, SIDES_DEPTH);
    const uint32_t mark = call_mark(call);
    ocla_array minus_y, r;
    TRY(call_temporary(call, sizes.dtype, OCLA_SHAPE(bundles, sizes.columns, BUNDLE), &minus_y));
    TRY(call_temporary(call, sizes.dtype, OCLA_SHAPE(bundles, plan->block_rows, 2, BUNDLE), &r));
    TRY(launch_bundles(call, "bundle_estimates", rows, bundles * column_tasks,
                       ARGUMENTS(VALUE(layout), READS(&arrays->work), WRITES(&minus_y))));
    for (int64_t first = 0; first < sizes.rows; first += plan->block_rows) {
        const int32_t height =
            (int32_t)min64(plan->block_rows, round_up(sizes.rows - first, SIDES_DEPTH));
        TRY(launch_bundles(
            call, "block_residuals", rows, bundles * (height / SIDES_DEPTH),
            ARGUMENTS(ROWS(rows), READS(&minus_y), WRITES(&r), INT64(first), INT32(height))));
        TRY(launch_bundles(
            call, "block_gradients", rows, bundles * plan->parts * (column_tasks + 1),
            ARGUMENTS(ROWS(rows), READS(&r), WRITES(&arrays->sums), INT64(first), INT32(height),
                      INT32(plan->parts), INT32(fresh && first == 0))));
    }
    call_release(call, mark);
    return OCLA_OK;
}

static ocla_status add_many_sides_cpu(call_scope *call, const scaled_rows *rows, bool fresh,
                                      const stage_arrays *arrays)
{
    const lstsq_sizes sizes = rows_sizes(rows);
    const residual_plan *plan = &arrays->residual;
    const int64_t span = round_up(divide_up(sizes.rows, plan->parts), plan->tile_rows);
    device_kernel kernel;
    TRY(prepare_from(call, "lstsq/many_sides_cpu.cl", "add_rows_of_sides", rows, &kernel));
    return launch_prepared(call, &kernel,
                           sizes.systems * divide_up(sizes.sides, CPU_SIDES) * plan->parts,
                           ARGUMENTS(ROWS(rows), READS(&arrays->work), WRITES(&arrays->sums),
                                     INT64(span), INT32(plan->parts), INT32(fresh)));
}

static ocla_status add_long_rows(call_scope *call, const scaled_rows *rows, bool fresh,
                                 const stage_arrays *arrays)
{
    const lstsq_sizes sizes = rows_sizes(rows);
    const int64_t tasks = sizes.systems * sizes.sides, block_rows = arrays->residual.block_rows;
    const int32_t slices = plan_column_slices(call->traits, sizes.columns);
    const uint32_t mark = call_mark(call);
    device_kernel share, join, gradients;
    ocla_array shares, r;
    TRY(prepare_from(call, "lstsq/long_rows.cl", "share_products", rows, &share));
    TRY(prepare_from(call, "lstsq/long_rows.cl", "join_products", rows, &join));
    TRY(prepare_from(call, "lstsq/long_rows.cl", "column_gradients", rows, &gradients));
    TRY(call_temporary(call, sizes.dtype, OCLA_SHAPE(tasks, block_rows, slices, 2), &shares));
    TRY(call_temporary(call, sizes.dtype, OCLA_SHAPE(tasks, block_rows, 2), &r));
    for (int64_t first = 0; first < sizes.rows; first += block_rows) {
        const int32_t height = (int32_t)min64(block_rows, round_up(sizes.rows - first, LONG_ROWS));
        TRY(launch_prepared(call, &share, tasks * (height / LONG_ROWS) * slices,
                            ARGUMENTS(ROWS(rows), READS(&arrays->work), WRITES(&shares),
                                      INT64(first), INT32(height), INT32(slices))));
        TRY(launch_prepared(call, &join, tasks * height,
                            ARGUMENTS(ROWS(rows), READS(&shares), WRITES(&r), INT64(first),
                                      INT32(height), INT32(slices))));
        TRY(launch_prepared(call, &gradients, tasks * (sizes.columns / gradients.group_size + 1),
                            ARGUMENTS(ROWS(rows), READS(&r), WRITES(&arrays->sums), INT64(first),
                                      INT32(height), INT32(fresh && first == 0))));
    }
    call_release(call, mark);
    return OCLA_OK;
}

static ocla_status add_tiles(call_scope *call, const scaled_rows *rows, bool fresh, int pass,
                             const judge_job *job, const stage_arrays *arrays)
{
    const lstsq_sizes sizes = rows_sizes(rows);
    const residual_plan *plan = &arrays->residual;
    const int64_t span =
        min64(round_up(divide_up(sizes.rows, plan->parts), plan->tile_rows), plan->longest_span);
    device_kernel kernel;
    TRY(prepare_stage(call, "add_rows", rows, &kernel));
    for (int64_t first = 0; first < sizes.rows; first += span * plan->parts)
        TRY(launch_prepared(call, &kernel, sizes.systems * sizes.sides * plan->parts,
                            ARGUMENTS(ROWS(rows), READS(&arrays->work), WRITES(&arrays->sums),
                                      READS(&job->facts), INT64(first), INT64(span),
                                      INT32(plan->parts), INT32(plan->sharers), INT32(plan->lanes),
                                      INT32(fresh && first == 0), INT32(pass))));
    return OCLA_OK;
}

ocla_status launch_add_rows(call_scope *call, const scaled_rows *rows, bool fresh, int pass,
                            const judge_job *job, const stage_arrays *arrays)
{
    switch (arrays->residual.kind) {
    case RESIDUAL_MANY_SIDES_CPU: return add_many_sides_cpu(call, rows, fresh, arrays);
    case RESIDUAL_MANY_SIDES_GPU: return add_many_sides_gpu(call, rows, fresh, arrays);
    case RESIDUAL_LONG_ROWS: return add_long_rows(call, rows, fresh, arrays);
    default: return add_tiles(call, rows, fresh, pass, job, arrays);
    }
}

ocla_status launch_gather(call_scope *call, const scaled_rows *rows, const stage_arrays *arrays)
{
    const lstsq_sizes sizes = rows_sizes(rows);
    const int64_t count = arrays->sums.shape[2];
    const int32_t run = run_length(call);
    device_kernel kernel;
    TRY(prepare_stage(call, "gather", rows, &kernel));
    const int64_t width = min64(power_of_two_above(divide_up(count, 4)), kernel.group_size);
    const int64_t entries = sizes.systems * sizes.sides * (sizes.columns + 1);
    return launch_prepared(call, &kernel, divide_up(entries, kernel.group_size / width * run),
                           ARGUMENTS(READS(&arrays->sums), WRITES(&arrays->work),
                                     INT64(sizes.systems), INT32((int32_t)sizes.columns),
                                     INT64(sizes.sides), INT32((int32_t)count),
                                     INT32((int32_t)width), INT32(run)));
}

ocla_status launch_correct(call_scope *call, const scaled_rows *rows, const ocla_array *ranks,
                           const ocla_array *conditions, int pass, const judge_job *job,
                           const stage_arrays *arrays)
{
    const lstsq_sizes sizes = rows_sizes(rows);
    const stack_layout x_layout = stack_of(&job->x);
    judge_settings settings = job->settings;
    settings.pseudo_inverse = ranks != NULL;
    const int64_t tasks = sizes.systems * sizes.sides;
    const int32_t slices = plan_column_slices(call->traits, sizes.columns);
    const uint32_t mark = call_mark(call);
    ocla_array shares, moves;
    if (slices > 1) {
        TRY(call_temporary(call, dtype_real(sizes.dtype), OCLA_SHAPE(tasks, slices, MEASURES_COUNT),
                           &shares));
        TRY(call_temporary(call, OCLA_I32, OCLA_SHAPE(tasks), &moves));
        TRY(launch_stage(call, "measure_slices", rows, tasks * slices,
                         ARGUMENTS(ROWS(rows), READS(&arrays->work), WRITES(&shares), INT32(slices),
                                   VALUE(settings))));
    }
    TRY(launch_stage(
        call, "correct", rows, tasks,
        ARGUMENTS(ROWS(rows), WRITES(&arrays->work), WRITES(&job->x), VALUE(x_layout),
                  WRITES(&job->facts), WRITES(&arrays->history), READS(ranks), READS(conditions),
                  INT64(ranks && ranks->shape[0] > 1), READS(slices > 1 ? &shares : NULL),
                  WRITES(slices > 1 ? &moves : NULL), INT32(slices), INT32(pass), VALUE(settings),
                  REAL(job->tolerance, rows), REAL(job->limit, rows))));
    if (slices > 1)
        TRY(launch_stage(call, "move_slices", rows, tasks * slices,
                         ARGUMENTS(ROWS(rows), WRITES(&arrays->work), WRITES(&job->x),
                                   VALUE(x_layout), READS(&moves), INT32(slices))));
    call_release(call, mark);
    return OCLA_OK;
}

ocla_status launch_standard_errors(call_scope *call, const scaled_rows *rows,
                                   const ocla_array *norms, const ocla_array *facts,
                                   int64_t freedom, const ocla_array *out)
{
    const int32_t run = run_length(call);
    device_kernel kernel;
    TRY(prepare_stage(call, "standard_errors", rows, &kernel));
    return launch_prepared(call, &kernel, divide_up(ocla_size(*out), kernel.group_size * run),
                           ARGUMENTS(ROWS(rows), READS(norms), READS(facts), WRITES(out),
                                     REAL(1 / sqrt((double)freedom), rows), INT32(run)));
}
