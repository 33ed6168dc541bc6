#include "plan/reduce.h"

#include "base/arithmetic.h"
#include "base/dtype.h"

#include <string.h>

enum {
    /* The most tasks that go into one state in a pass. The low part of a compensated f32 sum stays
     * accurate for the first, and the loops of the second fit GPU_LOOP_BUDGET. */
    CPU_MOST_TASKS = 1024,
    GPU_MOST_TASKS = 128,

    CPU_GROUP_ELEMENTS = 1 << 16, /* the work that repays starting a group */
    CPU_LONG_ROW = 8,             /* the vectors in a row that repay merging its lanes */
    CPU_DEALT_ROW = 32,           /* the same, where shorter rows are transposed in registers */

    GPU_LARGE = 1 << 18, /* fewer elements than this do not repay compiling a kernel to suit them */
    GPU_BLOCK_BYTES = 64, /* enough loads in flight to hide their latency */
    GPU_MOST_BLOCK = 32,
    GPU_CHUNK_BYTES = 16,
    GPU_NEAR = 64,         /* the neighbouring outputs in a row of a group, where there are many */
    GPU_UNIT_ITEMS = 1024, /* the work-items that keep a compute unit busy */
    GPU_TEAM_TASKS = 2,    /* the tasks of a work-item that repay merging in a team */
    GPU_FEW_TASKS = 4,     /* those that repay merging in a further pass */
    GPU_USUAL_TASKS = 32,  /* more would leave the last groups running alone */
    GPU_MANY_WAVES = 8,
};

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

/* Whether the inputs can be read as aligned chunks along the innermost reduced loop. */
static bool takes_chunks(const reduce_loops *loops, int64_t chunk, int64_t block)
{
    const walk_axis *run = &loops->reduced.axes[0];
    if (loops->reduced.count == 0 || 2 * run->extent <= block || run->stride[REDUCE_A] != 1 ||
        (run->stride[REDUCE_B] != 1 && !loops->single))
        return false;
    int64_t all = run->extent | loops->offsets[REDUCE_A] | loops->offsets[REDUCE_B];
    for (int i = 1; i < loops->reduced.count; i++)
        all |= loops->reduced.axes[i].stride[REDUCE_A] | loops->reduced.axes[i].stride[REDUCE_B];
    for (int i = 0; i < loops->kept.count; i++)
        all |= loops->kept.axes[i].stride[REDUCE_A] | loops->kept.axes[i].stride[REDUCE_B];
    return all % chunk == 0;
}

/* Blocks as long as the run allows, and as wide loads as its alignment does. */
static reduce_form fit_form(const reduce_loops *loops, int64_t bytes, bool one_dtype)
{
    const walk *reduced = &loops->reduced;
    const int64_t most = clamp64(GPU_BLOCK_BYTES / bytes, 4, GPU_MOST_BLOCK);
    const int64_t run =
        reduced->count > 0 ? reduced->axes[walk_find_long(reduced, most)].extent : 1;
    const int64_t block = clamp64(power_of_two_above(run), 4, most);
    const int64_t chunk = clamp64(GPU_CHUNK_BYTES / bytes, 1, power_of_two_above(run));
    const bool one_block = reduced->count <= 1 && run <= block;
    return (reduce_form){.width = 1,
                         .block = (int)block,
                         .chunk = one_dtype && takes_chunks(loops, chunk, block) ? (int)chunk : 1,
                         .rows =
                             one_block ? (int)clamp64(GPU_BLOCK_BYTES / (block * bytes), 1, 4) : 0};
}

reduce_form reduce_choose_form(const device_traits *traits, const reduce_loops *loops, ocla_dtype a,
                               ocla_dtype b, ocla_dtype working)
{
    reduce_form form = {.width = 1, .block = 8, .chunk = 1};
    if (traits_emulate(traits, working))
        form.block = 4;
    else if (traits->cpu_kernels)
        form.width = traits->vector_bytes / (int)dtype_bytes(dtype_real(working));
    else if (walk_size(&loops->reduced) * walk_size(&loops->kept) >= GPU_LARGE)
        form = fit_form(loops, dtype_bytes(a), a == b);
    const bool dealt = loops->single && a == working && !dtype_is_complex(a) &&
                       loops->reduced.count > 0 && loops->reduced.axes[0].stride[REDUCE_A] == 1;
    form.long_row = (dealt ? CPU_DEALT_ROW : CPU_LONG_ROW) * form.width;
    return form;
}

/* Whether neighbours in memory belong to different outputs. */
static bool outputs_interleave(const reduce_loops *loops)
{
    if (loops->kept.count == 0 || loops->reduced.count == 0)
        return loops->kept.count > 0;
    const int64_t kept = loops->kept.axes[0].stride[REDUCE_A];
    const int64_t reduced = abs64(loops->reduced.axes[0].stride[REDUCE_A]);
    return kept != 0 && (reduced == 0 || kept < reduced);
}

/* Puts the run back as a loop over pieces. A piece is `neighbours` blocks whose loads, of `load`
 * elements each, interleave. */
static void cut_run(walk *reduced, int place, walk_axis run, int64_t neighbours, int64_t load,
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

/* Shares the tasks among about `wanted` splits, or more if a state would get too many. */
static void split_tasks(const device_traits *traits, int64_t wanted, reduce_pass *pass)
{
    const int64_t most = traits->cpu_kernels ? CPU_MOST_TASKS : GPU_MOST_TASKS;
    const int64_t turns = divide_up(max64(pass->task_count, 1), pass->team);
    pass->split_tasks = min64(divide_up(turns, max64(wanted, 1)), most) * pass->team;
    pass->splits = divide_up(turns * pass->team, pass->split_tasks);
}

static void share_on_cpu(const device_traits *traits, int64_t task_elements, reduce_pass *pass)
{
    pass->tiles = divide_up(pass->slot_count, pass->tile_slots);
    pass->tile_slots = (int32_t)divide_up(pass->slot_count, pass->tiles);
    const int64_t group_tasks = divide_up(CPU_GROUP_ELEMENTS, task_elements * pass->tile_slots);
    const int64_t to_fill = divide_up(8 * (int64_t)traits->compute_units, pass->tiles);
    split_tasks(traits, min64(to_fill, pass->task_count / group_tasks), pass);
    pass->rounds = (int32_t)divide_up(group_tasks, pass->split_tasks);
}

/* The lanes lie across outputs where those are neighbours in memory or their rows are short, and
 * otherwise along the run. */
static void plan_on_cpu(const device_traits *traits, reduce_form form, reduce_loops *loops,
                        reduce_pass *pass)
{
    const bool interleaved = outputs_interleave(loops);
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
    cut_run(&loops->reduced, place, lanes, 1, load, form.block * load, pass);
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
    share_on_cpu(traits, (int64_t)form.block * form.width, pass);
}

/* A team grows until a row of the group reads whole cache lines, and further while the device is
 * not full or its members have plenty to do. */
static void form_teams(const device_traits *traits, int group_size, int64_t tasks,
                       reduce_pass *pass)
{
    const int64_t to_coalesce = min64(32 / pass->near, tasks / GPU_TEAM_TASKS);
    const int64_t to_fill =
        min64((int64_t)traits->compute_units * GPU_UNIT_ITEMS / pass->slot_count, 2 * tasks - 1);
    const int64_t wanted = max64(max64(to_coalesce, to_fill), max64(tasks / GPU_USUAL_TASKS, 1));
    const int64_t most = group_size / pass->near,
                  ranks = most / min64(power_of_two_below(wanted), most);
    pass->team = (int32_t)(most / ranks);
    pass->tile_slots = (int32_t)ranks * pass->near;
    pass->tiles = divide_up(pass->slot_count, pass->tile_slots);
}

static int64_t gpu_splits(const device_traits *traits, int group_size, const reduce_pass *pass)
{
    const int64_t turns = divide_up(pass->task_count, pass->team);
    const int64_t wave = (int64_t)traits->compute_units * GPU_UNIT_ITEMS / group_size;
    /* A further launch costs more than a few turns do, and many waves of groups need no help. */
    if (turns <= 2 * GPU_FEW_TASKS || pass->tiles >= GPU_MANY_WAVES * wave)
        return 1;
    return max64(min64(wave / pass->tiles, turns / GPU_FEW_TASKS), turns / GPU_USUAL_TASKS);
}

static void plan_on_gpu(const device_traits *traits, int group_size, reduce_form form,
                        reduce_loops *loops, reduce_pass *pass)
{
    pass->slot_count = walk_size(&loops->kept);
    if (outputs_interleave(loops)) {
        const int64_t inner = loops->kept.axes[0].extent;
        pass->near = (int32_t)min64(inner < 2 * GPU_NEAR ? inner : GPU_NEAR, group_size);
    }
    const int place = form.chunk > 1 ? 0 : walk_find_long(&loops->reduced, form.block);
    const walk_axis run = walk_remove(&loops->reduced, place);
    const int64_t blocks = divide_up(run.extent, form.block);
    if (form.rows > 0)
        pass->tiles = divide_up(pass->slot_count, (int64_t)group_size * form.rows);
    else
        form_teams(traits, group_size, blocks * walk_size(&loops->reduced), pass);
    int64_t along_run = pass->team;
    for (int i = 0; i < place; i++)
        along_run = divide_up(along_run, loops->reduced.axes[i].extent);
    const int64_t neighbours = min64(power_of_two_above(blocks), power_of_two_below(along_run));
    cut_run(&loops->reduced, place, run, neighbours, form.chunk, form.block, pass);

    split_tasks(traits, gpu_splits(traits, group_size, pass), pass);
}

void reduce_plan_elements(const device_traits *traits, int group_size, reduce_form form,
                          reduce_loops *loops, reduce_pass *pass)
{
    *pass = (reduce_pass){.tile_slots = 1, .team = 1, .near = 1, .rounds = 1, .lane_axis = -1};
    if (traits->cpu_kernels)
        plan_on_cpu(traits, form, loops, pass);
    else
        plan_on_gpu(traits, group_size, form, loops, pass);
    pass->kept_axes = walk_encode_unpadded(&loops->kept, pass->kept);
    pass->task_axes = pass->task_count > 0 ? walk_encode_unpadded(&loops->reduced, pass->tasks) : 0;
}

void reduce_plan_partials(const device_traits *traits, int group_size, reduce_pass *pass)
{
    pass->task_count = pass->splits;
    pass->tile_slots = pass->near = pass->rounds = 1;
    pass->tiles = pass->slot_count;
    if (traits->cpu_kernels)
        pass->rounds = (int32_t)divide_up(CPU_MOST_TASKS, pass->task_count);
    else
        form_teams(traits, group_size, pass->task_count, pass);
    split_tasks(traits, 1, pass);
}

int64_t reduce_pass_groups(const reduce_pass *pass)
{
    return divide_up(pass->tiles * pass->splits, pass->rounds);
}
