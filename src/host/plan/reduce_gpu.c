/* Planning a reduction for a GPU, where teams of work-items share the outputs. */
#include "plan/reduce_styles.h"

#include "base/arithmetic.h"
#include "base/dtype.h"

enum {
    MOST_TASKS = 128, /* whose loops fit GPU_LOOP_BUDGET */
    LARGE = 1 << 18,  /* fewer elements than this do not repay compiling a kernel to suit them */
    BLOCK_BYTES = 64, /* enough loads in flight to hide their latency */
    MOST_BLOCK = 32,
    CHUNK_BYTES = 16,
    NEAR = 64,         /* the neighbouring outputs in a row of a group, where there are many */
    UNIT_ITEMS = 1024, /* the work-items that keep a compute unit busy */
    TEAM_TASKS = 2,    /* the tasks of a work-item that repay merging in a team */
    FEW_TASKS = 4,     /* those that repay merging in a further pass */
    USUAL_TASKS = 32,  /* more would leave the last groups running alone */
    MANY_WAVES = 8,
};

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
    const int64_t most = clamp64(BLOCK_BYTES / bytes, 4, MOST_BLOCK);
    const int64_t run =
        reduced->count > 0 ? reduced->axes[walk_find_long(reduced, most)].extent : 1;
    const int64_t block = clamp64(power_of_two_above(run), 4, most);
    const int64_t chunk = clamp64(CHUNK_BYTES / bytes, 1, power_of_two_above(run));
    const bool one_block = reduced->count <= 1 && run <= block;
    return (reduce_form){.width = 1,
                         .block = (int)block,
                         .chunk = one_dtype && takes_chunks(loops, chunk, block) ? (int)chunk : 1,
                         .rows = one_block ? (int)clamp64(BLOCK_BYTES / (block * bytes), 1, 4) : 0};
}

reduce_form reduce_gpu_form(const device_traits *traits, const reduce_loops *loops, ocla_dtype a,
                            ocla_dtype b, ocla_dtype working)
{
    const bool emulated = traits_emulate(traits, working);
    if (emulated || walk_size(&loops->reduced) * walk_size(&loops->kept) < LARGE)
        return (reduce_form){.width = 1, .block = emulated ? 4 : 8, .chunk = 1};
    return fit_form(loops, dtype_bytes(a), a == b);
}

/* A team grows until a row of the group reads whole cache lines, and further while the device is
 * not full or its members have plenty to do. */
static void form_teams(const device_traits *traits, int group_size, int64_t tasks,
                       reduce_pass *pass)
{
    const int64_t to_coalesce = min64(32 / pass->near, tasks / TEAM_TASKS);
    const int64_t to_fill =
        min64((int64_t)traits->compute_units * UNIT_ITEMS / pass->slot_count, 2 * tasks - 1);
    const int64_t wanted = max64(max64(to_coalesce, to_fill), max64(tasks / USUAL_TASKS, 1));
    const int64_t most = group_size / pass->near,
                  ranks = most / min64(power_of_two_below(wanted), most);
    pass->team = (int32_t)(most / ranks);
    pass->tile_slots = (int32_t)ranks * pass->near;
    pass->tiles = divide_up(pass->slot_count, pass->tile_slots);
}

static int64_t gpu_splits(const device_traits *traits, int group_size, const reduce_pass *pass)
{
    const int64_t turns = divide_up(pass->task_count, pass->team);
    const int64_t wave = (int64_t)traits->compute_units * UNIT_ITEMS / group_size;
    /* A further launch costs more than a few turns do, and many waves of groups need no help. */
    if (turns <= 2 * FEW_TASKS || pass->tiles >= MANY_WAVES * wave)
        return 1;
    return max64(min64(wave / pass->tiles, turns / FEW_TASKS), turns / USUAL_TASKS);
}

void reduce_gpu_elements(const device_traits *traits, int group_size, reduce_form form,
                         reduce_loops *loops, reduce_pass *pass)
{
    pass->slot_count = walk_size(&loops->kept);
    if (reduce_outputs_interleave(loops)) {
        const int64_t inner = loops->kept.axes[0].extent;
        pass->near = (int32_t)min64(inner < 2 * NEAR ? inner : NEAR, group_size);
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
    reduce_cut_run(&loops->reduced, place, run, neighbours, form.chunk, form.block, pass);

    reduce_split_tasks(MOST_TASKS, gpu_splits(traits, group_size, pass), pass);
}

void reduce_gpu_partials(const device_traits *traits, int group_size, reduce_pass *pass)
{
    form_teams(traits, group_size, pass->task_count, pass);
    reduce_split_tasks(MOST_TASKS, 1, pass);
}
