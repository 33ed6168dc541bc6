#include "plan/reduce_styles.h"

#include "base/arithmetic.h"

void reduce_make_loops(const ocla_array *a, const ocla_array *b, const ocla_array *out,
                       uint32_t axes, bool indexed, reduce_loops *loops)
{
    loops->kept.count = loops->reduced.count = 0;
    loops->single = !b;
    loops->offsets[REDUCE_A] = a->offset;
    loops->offsets[REDUCE_B] = b ? b->offset : 0;
    loops->offsets[REDUCE_OUT] = out->offset;
    int64_t index_stride = indexed;
    for (int axis = a->rank - 1; axis >= 0; axis--) {
        const int64_t extent = a->shape[axis], in_a = a->strides[axis];
        if (axes >> axis & 1) {
            walk_append(&loops->reduced, extent, in_a, b ? b->strides[axis] : index_stride, 0);
            index_stride *= extent;
        } else {
            walk_append(&loops->kept, extent, in_a, b ? b->strides[axis] : 0, out->strides[axis]);
        }
    }
    if (walk_size(&loops->reduced) == 0) {
        loops->reduced.count = 0;
        walk_append(&loops->reduced, 0, 0, 0, 0);
    }
    /* Ties go to the first of a block, so an index must rise along the run. */
    if (!indexed)
        walk_orient(&loops->reduced, REDUCE_A, loops->offsets);
    walk_orient(&loops->kept, REDUCE_A, loops->offsets);
    walk_sort(&loops->reduced, REDUCE_A);
    walk_merge(&loops->reduced);
    walk_sort(&loops->kept, REDUCE_A);
    walk_merge(&loops->kept);
}

bool reduce_loops_fit(const reduce_loops *loops)
{
    /* The run becomes two loops. */
    return loops->kept.count <= REDUCE_KEPT_AXES && loops->reduced.count < REDUCE_TASK_AXES;
}

reduce_form reduce_choose_form(const device_traits *traits, const reduce_loops *loops, ocla_dtype a,
                               ocla_dtype b, ocla_dtype working)
{
    return traits->cpu_kernels ? reduce_cpu_form(traits, loops, a, working)
                               : reduce_gpu_form(traits, loops, a, b, working);
}

int reduce_group_size(const device_traits *traits, reduce_form form)
{
    return form.staged ? STAGED_GROUP : traits_group_size(traits);
}

bool reduce_outputs_interleave(const reduce_loops *loops)
{
    if (loops->kept.count == 0 || loops->reduced.count == 0)
        return loops->kept.count > 0;
    const int64_t kept = loops->kept.axes[0].stride[REDUCE_A];
    const int64_t reduced = abs64(loops->reduced.axes[0].stride[REDUCE_A]);
    return kept != 0 && (reduced == 0 || kept < reduced);
}

void reduce_cut_run(walk *reduced, int place, walk_axis run, int64_t neighbours, int64_t load,
                    int64_t block, reduce_pass *pass)
{
    run.stride[REDUCE_ALONG] = 1;
    const int64_t pieces = divide_up(run.extent, neighbours * block);
    if (pieces != 1)
        walk_insert(reduced, place, walk_coarsen(run, pieces, neighbours * block));
    while (1 << pass->neighbour_bits < neighbours)
        pass->neighbour_bits++;
    pass->spread = (int32_t)(neighbours * load);
    pass->run_extent = run.extent;
    pass->run_stride[REDUCE_A] = run.stride[REDUCE_A];
    pass->run_stride[REDUCE_B] = run.stride[REDUCE_B];
    pass->task_count = walk_size(reduced) * neighbours;
}

void reduce_split_tasks(int64_t most, int64_t wanted, reduce_pass *pass)
{
    const int64_t turns = divide_up(max64(pass->task_count, 1), pass->team);
    pass->split_tasks = min64(divide_up(turns, max64(wanted, 1)), most) * pass->team;
    pass->splits = divide_up(turns * pass->team, pass->split_tasks);
}

void reduce_plan_elements(const device_traits *traits, int group_size, reduce_form form,
                          reduce_loops *loops, reduce_pass *pass)
{
    *pass = (reduce_pass){.tile_slots = 1, .team = 1, .near = 1, .rounds = 1, .lane_axis = -1};
    if (traits->cpu_kernels)
        reduce_cpu_elements(traits, form, loops, pass);
    else
        reduce_gpu_elements(traits, group_size, form, loops, pass);
    pass->kept_axes = walk_encode_unpadded(&loops->kept, pass->kept);
    pass->task_axes = pass->task_count > 0 ? walk_encode_unpadded(&loops->reduced, pass->tasks) : 0;
}

void reduce_plan_partials(const device_traits *traits, int group_size, reduce_pass *pass)
{
    pass->task_count = pass->splits;
    pass->tile_slots = pass->near = pass->rounds = 1;
    pass->tiles = pass->slot_count;
    if (traits->cpu_kernels)
        reduce_cpu_partials(pass);
    else
        reduce_gpu_partials(traits, group_size, pass);
}

int64_t reduce_pass_groups(const reduce_pass *pass)
{
    return divide_up(pass->tiles * pass->splits, pass->rounds);
}
