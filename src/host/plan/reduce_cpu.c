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
    LARGE = 1 << 18,   /* fewer elements than this do not repay compiling a kernel to suit them */
    NEAR_BYTES = 1024, /* the steps of a run whose elements are read as one stream */
    TILE_BYTES = 1 << 14, /* what surely stays in the first cache */
    MOST_STREAMS = 40,    /* the distant rows that can be read side by side */
};

/* The innermost reduced loop of at least `extent` steps, or else the longest. */
static walk_axis run_of(const reduce_loops *loops, int64_t extent)
{
    const walk *reduced = &loops->reduced;
    return reduced->count > 0 ? reduced->axes[walk_find_long(reduced, extent)]
                              : (walk_axis){.extent = 1};
}

/* The lanes lie across outputs where those are neighbours in memory or their rows are short, and
 * otherwise along the run. Gives the kept loop of the lanes, or -1. */
static int choose_lane_axis(const reduce_loops *loops, reduce_form form)
{
    const int axis = walk_find_long(&loops->kept, form.width);
    if (loops->kept.count == 0 || loops->kept.axes[axis].extent < form.width)
        return -1;
    const walk_axis run = run_of(loops, form.long_row);
    const int64_t across = loops->kept.axes[axis].stride[REDUCE_A],
                  along = abs64(run.stride[REDUCE_A]);
    return run.extent < form.long_row || (across != 0 && (along == 0 || across < along)) ? axis
                                                                                         : -1;
}

/* Suits a form to large work: no more lanes than there are neighbouring outputs, and no longer a
 * block than the run. */
static void fit_form(const reduce_loops *loops, ocla_dtype a, bool dealt, reduce_form *form)
{
    if (reduce_outputs_interleave(loops) && form->width > 2 &&
        loops->kept.axes[0].extent / (form->width / 2) == 1)
        form->width /= 2;
    if (choose_lane_axis(loops, *form) < 0)
        return;
    const walk_axis run = run_of(loops, 1);
    form->block = (int)clamp64(power_of_two_above(run.extent), 2, form->block);
    /* Padding is dealt like elements, so three half blocks cost less than two whole ones. */
    if (dealt && run.extent > form->block && 2 * run.extent <= 3 * (int64_t)form->block)
        form->block /= 2;
    const bool near = abs64(run.stride[REDUCE_A]) * dtype_bytes(a) <= NEAR_BYTES;
    if (loops->reduced.count <= 1 && run.extent < (near ? form->long_row : MOST_STREAMS))
        form->rows = run.extent <= form->block ? 1 : 2; /* one block, or several */
}

/* Lanes that lie a few elements apart are picked from whole vectors. */
static int choose_chunk(const reduce_loops *loops, reduce_form form, bool dealt)
{
    const int axis = choose_lane_axis(loops, form);
    const walk_axis lanes = axis < 0 ? run_of(loops, form.long_row) : loops->kept.axes[axis];
    const int64_t stride = lanes.stride[REDUCE_A];
    return stride > 1 && stride <= (dealt ? 3 : form.width / 2) ? (int)stride : 1;
}

reduce_form reduce_cpu_form(const device_traits *traits, const reduce_loops *loops, ocla_dtype a,
                            ocla_dtype working)
{
    reduce_form form = {.width = 1, .block = 4, .chunk = 1};
    if (!traits_emulate(traits, working)) {
        form.width = traits->vector_bytes / (int)dtype_bytes(dtype_real(working));
        form.block = 8;
    }
    const bool shuffled = loops->single && a == working && !dtype_is_complex(a);
    const bool dealt =
        shuffled && loops->reduced.count > 0 && loops->reduced.axes[0].stride[REDUCE_A] == 1;
    form.long_row = (dealt ? DEALT_ROW : LONG_ROW) * form.width;
    if (form.width == 1 || walk_size(&loops->kept) * walk_size(&loops->reduced) < LARGE)
        return form;
    fit_form(loops, a, dealt, &form);
    if (shuffled)
        form.chunk = choose_chunk(loops, form, dealt);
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

void reduce_cpu_elements(const device_traits *traits, reduce_form form, reduce_loops *loops,
                         reduce_pass *pass)
{
    const bool interleaved = reduce_outputs_interleave(loops);
    const int lane_axis = choose_lane_axis(loops, form);
    const bool across = lane_axis >= 0;
    const int place = walk_find_long(&loops->reduced, across ? form.block / 2 + 1 : form.long_row);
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
    if (form.rows > 0) {
        pass->tiles = pass->slot_count;
        pass->splits = 1;
        pass->rounds = (int32_t)divide_up(GROUP_ELEMENTS, pass->run_extent * form.width);
        return;
    }
    if (pass->task_count == 1 || (interleaved && across))
        pass->tile_slots = REDUCE_CPU_SLOTS;
    else if (across) /* rows that stay in the cache from one block to the next */
        pass->tile_slots = (int32_t)clamp64(
            TILE_BYTES / (max64(pass->run_extent, 1) * traits->vector_bytes), 1, REDUCE_CPU_SLOTS);
    else if (interleaved)
        pass->tile_slots = (int32_t)min64(loops->kept.axes[0].extent, REDUCE_CPU_SLOTS);
    share_tasks(traits, (int64_t)form.block * form.width, pass);
}

void reduce_cpu_partials(reduce_pass *pass)
{
    pass->rounds = (int32_t)divide_up(MOST_TASKS, pass->task_count);
    reduce_split_tasks(MOST_TASKS, 1, pass);
}
