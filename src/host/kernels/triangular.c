#include "kernels/triangular.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "layout/blocks.h"
#include "layout/walk.h"
#include "runtime/launch.h"
#include "shared/triangular.h"

enum { T, B };

/* A job as the kernels take it. Batch axes beyond the kernels' room are left to the host. */
typedef struct encoded_job {
    const triangular_job *job;
    triangular_layout layout;
    walk_axis axes[WALK_KERNEL_AXES];
    int axis_count;
    int64_t systems;
    walk host_loops;
} encoded_job;

static void encode(const triangular_job *job, bool columns_in_batch, encoded_job *encoded)
{
    const ocla_array *t = &job->t, *b = &job->b;
    walk loops;
    loops.count = 0;
    if (columns_in_batch)
        walk_append(&loops, matrix_columns(b), 0, column_stride(b), 0);
    for (int axis = b->rank - 3; axis >= 0; axis--)
        walk_append(&loops, b->shape[axis], t->strides[axis], b->strides[axis], 0);
    walk_merge(&loops);
    walk_split(&loops, WALK_KERNEL_AXES, &encoded->host_loops);
    encoded->job = job;
    encoded->axis_count = walk_encode(&loops, encoded->axes);
    encoded->systems = walk_size(&loops);
    encoded->layout = (triangular_layout){.rows = matrix_rows(b),
                                          .columns = matrix_columns(b),
                                          .t_row = row_stride(t),
                                          .t_column = column_stride(t),
                                          .b_row = row_stride(b),
                                          .b_column = column_stride(b),
                                          .lower = job->lower,
                                          .unit = job->unit,
                                          .conjugate = t->conjugate != b->conjugate};
}

/* Every kernel takes the job and then two numbers of its own. */
static ocla_status start(call_scope *call, const device_kernel *kernel, int64_t groups,
                         const encoded_job *encoded, int64_t first, int64_t second)
{
    ocla_array t = encoded->job->t, b = encoded->job->b;
    for (int64_t step = 0; step < walk_size(&encoded->host_loops); step++) {
        int64_t offsets[WALK_OPERANDS] = {encoded->job->t.offset, encoded->job->b.offset};
        walk_locate(&encoded->host_loops, step, offsets);
        t.offset = offsets[T];
        b.offset = offsets[B];
        TRY(launch_prepared(
            call, kernel, groups,
            ARGUMENTS(READS(&t), WRITES(&b),
                      BYTES(encoded->axes, (size_t)encoded->axis_count * sizeof(walk_axis)),
                      VALUE(encoded->layout), INT64(first), INT64(second))));
    }
    return OCLA_OK;
}

/* For kernels that give each of `lines` lines `parts` work-items. */
static ocla_status start_items(call_scope *call, const kernel_spec *spec,
                               const encoded_job *encoded, int64_t lines, int64_t parts)
{
    device_kernel kernel;
    TRY(kernel_prepare(call, spec, &kernel));
    return start(call, &kernel, divide_up(lines * parts, kernel.group_size), encoded, parts,
                 lines * parts);
}

int64_t solve_columns_most_rows(const device_traits *traits, ocla_dtype dtype)
{
    /* A GPU's kernel is unrolled in full, which software arithmetic would make enormous. */
    if (traits->cpu_kernels)
        return 64;
    return traits_emulate(traits, dtype) ? 4 : 16;
}

ocla_status launch_solve_columns(call_scope *call, const triangular_job *job)
{
    const device_traits *traits = call->traits;
    const ocla_dtype dtype = job->b.dtype;
    const int64_t strip = traits->cpu_kernels ? 4 * traits->vector_bytes / dtype_bytes(dtype) : 1;
    encoded_job encoded;
    encode(job, false, &encoded);
    const kernel_spec spec = {"triangular/columns.cl", "solve_columns",
                              (int)min64(traits_group_size(traits), 64),
                              .defines = {{"DTYPE", dtype},
                                          {"AXES", encoded.axis_count},
                                          {"ROWS", solve_columns_most_rows(traits, dtype)},
                                          {"STRIP", strip}}};
    return start_items(call, &spec, &encoded, encoded.systems,
                       divide_up(encoded.layout.columns, strip));
}

ocla_status launch_solve_sweep(call_scope *call, const triangular_job *job)
{
    encoded_job encoded;
    encode(job, true, &encoded);
    const kernel_spec spec = {"triangular/sweep.cl", "solve_sweep", 1,
                              .defines = {{"DTYPE", job->b.dtype},
                                          {"AXES", encoded.axis_count},
                                          {"ROWS", SWEEP_MOST_ROWS}}};
    return start_items(call, &spec, &encoded, encoded.systems, 1);
}

int64_t solve_tiles_rows(const device_traits *traits, ocla_dtype dtype)
{
    int64_t tile = 64;
    while (tile > 16 &&
           ((tile + 1) * (tile + 2 * TILE_SIDES) * dtype_bytes(dtype) > traits->local_memory ||
            tile * tile > 16 * traits_group_size(traits)))
        tile /= 2;
    return tile;
}

ocla_status launch_solve_tiles(call_scope *call, const triangular_job *job)
{
    const int64_t tile = solve_tiles_rows(call->traits, job->b.dtype), rows = matrix_rows(&job->b);
    encoded_job encoded;
    encode(job, false, &encoded);
    const kernel_spec spec = {"triangular/tiles.cl", "solve_tiles", traits_group_size(call->traits),
                              .defines = {{"DTYPE", job->b.dtype},
                                          {"AXES", encoded.axis_count},
                                          {"TILE", tile},
                                          {"MOST_SIDES", TILE_SIDES}}};
    device_kernel kernel;
    TRY(kernel_prepare(call, &spec, &kernel));
    const int64_t strips = divide_up(matrix_columns(&job->b), min64(TILE_SIDES, kernel.group_size));
    for (int64_t first = 0; first < rows; first += tile) {
        const int64_t tiles = first == 0 ? 1 : divide_up(rows - first, tile);
        TRY(start(call, &kernel, encoded.systems * strips * tiles, &encoded, first, tiles));
    }
    return OCLA_OK;
}

ocla_status launch_copy_triangle(call_scope *call, const triangular_job *job)
{
    const int64_t run = call->traits->cpu_kernels ? 4096 : 1;
    encoded_job encoded;
    encode(job, false, &encoded);
    const kernel_spec spec = {"triangular/copy.cl", "copy_triangle",
                              traits_group_size(call->traits),
                              .defines = {{"DTYPE", dtype_widened(job->b.dtype)},
                                          {"T_DTYPE", job->t.dtype},
                                          {"B_DTYPE", job->b.dtype},
                                          {"AXES", encoded.axis_count},
                                          {"RUN", run}}};
    return start_items(call, &spec, &encoded, encoded.systems * encoded.layout.rows,
                       divide_up(encoded.layout.columns, run));
}
