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
        shape.depth = min64(room, 1024);
        if (shape.depth >= 4 * shape.width)
            return shape;
    }
}

/* A work-item's share of the leaf takes 128 registers. */
static panel_shape gpu_shape(const device_traits *traits, int64_t bytes, int group_size)
{
    panel_shape shape = {group_size, bytes == 16 ? MOST_WIDTH / 2 : MOST_WIDTH, 0, 0};
    for (;; shape.width /= 2) {
        shape.across = shape.width / 4;
        shape.depth = min64(128 / bytes, 16);
        const int64_t exchanged = group_size / shape.across * (shape.depth + 4 + shape.width);
        if ((exchanged + shape.width * (shape.width + 6)) * bytes <= traits->local_memory)
            return shape;
        if (shape.group_size > LEAST_GROUP) {
            shape.group_size = group_size /= 2;
            shape.width *= 2;
        }
    }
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

ocla_status panel_prepare(call_scope *call, ocla_dtype dtype, int64_t batch, int64_t rows,
                          panel_kernels *kernels)
{
    const device_traits *traits = call->traits;
    const int64_t bytes = dtype_bytes(dtype);
    const bool many_short = batch > traits->compute_units && rows <= 2 * LEAST_GROUP;
    const int most = (int)min64(traits_group_size(traits), many_short ? LEAST_GROUP : INT32_MAX);
    for (int group_size = most; group_size >= LEAST_GROUP; group_size /= 2) {
        const ocla_status status =
            prepare(call, dtype, gpu_shape(traits, bytes, group_size), kernels);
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
    return (panel_layout){.body = strides_of(&level->body),
                          .r = strides_of(&level->r),
                          .t = strides_of(&level->t),
                          .body_rows = matrix_rows(&level->body),
                          .leaves = level->leaves,
                          .width = (int32_t)matrix_columns(&level->body)};
}

static ocla_status factor(call_scope *call, const panel_kernels *kernels, const ocla_array *head,
                          const panel_level *level, panel_layout layout)
{
    return launch_prepared(call, &kernels->factor, level->body.shape[0] * level->leaves,
                           ARGUMENTS(WRITES(head), WRITES(&level->body), WRITES(&level->r),
                                     WRITES(&level->t), VALUE(layout)));
}

ocla_status launch_factor_leaves(call_scope *call, const panel_kernels *kernels,
                                 const panel_level *level)
{
    return factor(call, kernels, &level->body, level, layout_of(level));
}

ocla_status launch_factor_root(call_scope *call, const panel_kernels *kernels,
                               const ocla_array *head, const panel_level *level, int64_t rows_above)
{
    panel_layout layout = layout_of(level);
    layout.head = strides_of(head);
    layout.head_rows = layout.width;
    layout.rows_above = (int32_t)rows_above;
    return factor(call, kernels, head, level, layout);
}

ocla_status launch_expand_leaves(call_scope *call, const panel_kernels *kernels,
                                 const panel_level *level)
{
    const panel_layout layout = layout_of(level);
    const int64_t leaves = level->body.shape[0] * level->leaves;
    const int64_t tiles = divide_up(divide_up(layout.body_rows, level->leaves), kernels->width);
    const int64_t parts = kernels->expand.group_size == 1
                              ? 1
                              : clamp64(2 * call->traits->compute_units / leaves, 1, tiles);
    return launch_prepared(call, &kernels->expand, leaves * parts,
                           ARGUMENTS(WRITES(&level->body), WRITES(&level->body), READS(&level->r),
                                     READS(&level->t), VALUE(layout), INT32((int32_t)parts)));
}
