#include "kernels/panel.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "layout/blocks.h"
#include "runtime/launch.h"
#include "shared/panel.h"

enum { MOST_WIDTH = 32, LEAST_GROUP = 64 };

typedef struct panel_shape {
    int64_t group_size, width, across, depth;
} panel_shape;

static int64_t leaf_rows(const panel_shape *shape)
{
    return shape->group_size / shape->across * shape->depth;
}

static panel_shape cpu_shape(const device_traits *traits, int64_t bytes)
{
    panel_shape shape = {1, MOST_WIDTH, 1, 0};
    for (;; shape.width /= 2) {
        const int64_t room = traits->local_memory / (shape.width * bytes) - (shape.width + 8);
        /* Each of `width` steps passes twice along every row, perhaps an element at a time. */
        const int64_t bounded = GPU_LOOP_BUDGET / (3 * shape.width * shape.width);
        shape.depth = min64(room, traits->cpu_kernels ? 1024 : bounded);
        if (shape.depth >= 4 * shape.width)
            return shape;
    }
}

static int64_t local_bytes(const panel_shape *shape, int64_t bytes)
{
    const int64_t padding = 16 / bytes, slices = shape->group_size / shape->across;
    const int64_t exchanged = slices * (shape->depth + padding) + 5 * shape->group_size;
    return (exchanged + shape->width * (shape->width + padding + 8)) * bytes;
}

/* A work-item has 4 columns, and as many rows as 128 registers hold. False if nothing fits. */
static bool gpu_shape(const device_traits *traits, int64_t bytes, int64_t group_size,
                      panel_shape *shape)
{
    for (int64_t width = MOST_WIDTH; width >= MOST_WIDTH / 2; width /= 2) {
        *shape = (panel_shape){group_size, width, width / 4, 128 / bytes};
        if (leaf_rows(shape) >= 4 * width && local_bytes(shape, bytes) <= traits->local_memory)
            return true;
    }
    return false;
}

static ocla_status prepare(call_scope *call, ocla_dtype dtype, panel_shape shape,
                           panel_kernels *kernels)
{
    kernel_spec spec = {shape.group_size == 1 ? "qr/panel_cpu.cl" : "qr/panel_gpu.cl",
                        "factor_leaves", (int)shape.group_size, .exact = true,
                        .defines = {{"DTYPE", dtype},
                                    {"WIDTH", shape.width},
                                    {"ACROSS", shape.across},
                                    {"DEPTH", shape.depth}}};
    kernels->width = shape.width;
    kernels->leaf_rows = leaf_rows(&shape);
    TRY(kernel_prepare(call, &spec, &kernels->factor));
    spec.name = "expand_leaves";
    return kernel_prepare(call, &spec, &kernels->expand);
}

ocla_status panel_prepare(call_scope *call, ocla_dtype dtype, int64_t rows, panel_kernels *kernels)
{
    const device_traits *traits = call->traits;
    const int64_t bytes = dtype_bytes(dtype);
    const int most =
        (int)min64(traits_group_size(traits), rows <= 4 * MOST_WIDTH ? LEAST_GROUP : INT32_MAX);
    for (int group_size = most; group_size >= LEAST_GROUP; group_size /= 2) {
        panel_shape shape;
        if (!gpu_shape(traits, bytes, group_size, &shape))
            continue;
        const ocla_status status = prepare(call, dtype, shape, kernels);
        if (status != OCLA_ERROR_UNSUPPORTED)
            return status;
    }
    return prepare(call, dtype, cpu_shape(traits, bytes), kernels);
}

static panel_strides strides_of(const ocla_array *a)
{
    return (panel_strides){a->strides[0], a->strides[1]};
}

static panel_layout layout_of(const panel_level *level)
{
    const int64_t rows = matrix_rows(&level->body);
    return (panel_layout){.body = strides_of(&level->body),
                          .r = strides_of(&level->r),
                          .t = strides_of(&level->t),
                          .leaves = level->leaves,
                          .taller_leaves = rows % level->leaves,
                          .least_rows = (int32_t)(rows / level->leaves),
                          .width = (int32_t)matrix_columns(&level->body),
                          .parts = 1};
}

static ocla_status start(call_scope *call, const device_kernel *kernel, const ocla_array *head,
                         const panel_level *level, panel_layout layout)
{
    return launch_prepared(call, kernel, level->body.shape[0] * layout.leaves * layout.parts,
                           ARGUMENTS(WRITES(head), WRITES(&level->body), WRITES(&level->r),
                                     WRITES(&level->t), VALUE(layout)));
}

/* How many groups a GPU can spare for each leaf, of the `useful` number. */
static int64_t spare_groups(const call_scope *call, const panel_level *level, int64_t useful)
{
    return clamp64(2 * call->traits->compute_units / (level->body.shape[0] * level->leaves), 1,
                   useful);
}

ocla_status launch_factor_leaves(call_scope *call, const panel_kernels *kernels,
                                 const panel_level *level)
{
    return start(call, &kernels->factor, NULL, level, layout_of(level));
}

ocla_status launch_factor_root(call_scope *call, const panel_kernels *kernels,
                               const ocla_array *head, const panel_level *level, int64_t rows_above)
{
    const int group_size = kernels->factor.group_size;
    panel_layout layout = layout_of(level);
    layout.head = strides_of(head);
    layout.head_rows = layout.width;
    layout.rows_above = (int32_t)rows_above;
    if (group_size > 1 && rows_above > 0)
        layout.parts +=
            spare_groups(call, level, divide_up(rows_above * kernels->width, group_size));
    return start(call, &kernels->factor, head, level, layout);
}

ocla_status launch_expand_leaves(call_scope *call, const panel_kernels *kernels,
                                 const panel_level *level)
{
    panel_layout layout = layout_of(level);
    if (kernels->expand.group_size > 1)
        layout.parts = spare_groups(call, level, divide_up(layout.least_rows, kernels->width));
    return start(call, &kernels->expand, NULL, level, layout);
}
