/* Planning a reduction for a CPU, whose work-items hold vectors. */
#include "plan/reduce_styles.h"

#include "base/arithmetic.h"
#include "base/dtype.h"

#include <string.h>

enum {
    MOST_TASKS = 1024,        /* for which the low part of a compensated f32 sum stays accurate */
    GROUP_ELEMENTS = 1 << 16, /* the work that repays starting a group */
    LONG_ROW = 8,             /* the vectors in a row that repay merging its lanes */
    DEALT_ROW = 32,           /* the same, where shorter rows are transposed in registers */
};

reduce_form reduce_cpu_form(const device_traits *traits, const reduce_loops *loops, ocla_dtype a,
                            ocla_dtype working)
{
    reduce_form form = {.width = 1, .block = 4, .chunk = 1};
    if (!traits_emulate(traits, working)) {
        form.width = traits->vector_bytes / (int)dtype_bytes(dtype_real(working));
        form.block = 8;
    }
    const bool dealt = loops->single && a == working && !dtype_is_complex(a) &&
                       loops->reduced.count > 0 && loops->reduced.axes[0].stride[REDUCE_A] == 1;
    form.long_row = (dealt ? DEALT_ROW : LONG_ROW) * form.width;
    return form;
}

static void share_tasks(const device_traits *traits, int64_t task_elements, reduce_pass *pass)
{
    pass->tiles = divide_up(pass->slot_count, pass->tile_slots);
    pass->tile_slots = (int32_t)divide_up(pass->slot_count, pass->tiles);
    const int64_t group_tasks = divide_up(GROUP_ELEMENTS, task_elements * pass->tile_slots);
    const int64_t to_fill = divide_up(8 * (int64_t)traits->compute_units, pass->tiles);
    reduce_split_tasks(MOST_TASKS, min64(to_fill, pass->task_count / group_tasks), pass);
    pass->rounds = (int32_t)divide_up(group_tasks, pass->split_tasks);
}

/* The lanes lie across outputs where those are neighbours in memory or their rows are short, and
 * otherwise along the run. */
void reduce_cpu_elements(const device_traits *traits, reduce_form form, reduce_loops *loops,
                         reduce_pass *pass)
{
    const bool interleaved = reduce_outputs_interleave(loops);
    const int lane_axis = walk_find_long(&loops->kept, form.width);
    int place = walk_find_long(&loops->reduced, form.long_row);
    const bool long_rows =
        loops->reduced.count > 0 && loops->reduced.axes[place].extent >= form.long_row;
    const bool across = loops->kept.count > 0 && loops->kept.axes[lane_axis].extent >= form.width &&
                        (!long_rows || (interleaved && lane_axis == 0));
    if (across)
        place = walk_find_long(&loops->reduced, form.block);
    walk_axis lanes = walk_remove(&loops->reduced, place);
    const int64_t load = across ? 1 : form.width;
    reduce_cut_run(&loops->reduced, place, lanes, 1, load, form.block * load, pass);
    if (across) {
        lanes = loops->kept.axes[lane_axis];
        const int64_t vectors = divide_up(lanes.extent, form.width);
        loops->kept.axes[lane_axis] = walk_coarsen(lanes, vectors, form.width);
        pass->lane_axis = lane_axis;
        pass->lane_excess = (int32_t)(vectors * form.width - lanes.extent);
    }
    memcpy(pass->lane_stride, lanes.stride, sizeof pass->lane_stride);
    pass->slot_count = walk_size(&loops->kept);
    if (pass->task_count == 1 || (interleaved && across))
        pass->tile_slots = REDUCE_CPU_SLOTS;
    else if (interleaved)
        pass->tile_slots = (int32_t)min64(loops->kept.axes[0].extent, REDUCE_CPU_SLOTS);
    share_tasks(traits, (int64_t)form.block * form.width, pass);
}

void reduce_cpu_partials(reduce_pass *pass)
{
    pass->rounds = (int32_t)divide_up(MOST_TASKS, pass->task_count);
    reduce_split_tasks(MOST_TASKS, 1, pass);
}
