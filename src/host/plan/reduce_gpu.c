/* Planning a reduction for a GPU, where teams of work-items share the outputs. */
#include "plan/reduce_styles.h"

#include "base/arithmetic.h"
#include "base/dtype.h"

enum {
    MOST_TASKS = 128, /* whose loops fit GPU_LOOP_BUDGET */
    LARGE = 1 << 18,  /* fewer elements than this do not repay compiling a kernel to suit them */
    VERY_LARGE = 1 << 22, /* nor these one that only saves traffic with memory */
    BLOCK_BYTES = 64,     /* enough loads in flight to hide their latency */
    ACROSS_BYTES = 96,    /* the same for single elements, each of which is for another output */
    MOST_BLOCK = 32,
    CHUNK_BYTES = 16,
    LINE_BYTES = 128,
    SHORTEST_RAGGED = 10, /* a work-item reads a shorter run as fast element by element */
    COALESCED = 32,       /* the neighbouring work-items whose loads should be neighbours */
    NEAR = 64,            /* the neighbouring outputs in a row of a group, where there are many */
    UNIT_ITEMS = 1024,    /* the work-items that keep a compute unit busy */
    TEAM_TASKS = 2,       /* the tasks of a work-item that repay merging in a team */
    FEW_TASKS = 4,        /* those that repay merging in a further pass */
    LINE_TASKS = 6,   /* those that repay staging lines, of which the last may be nearly empty */
    USUAL_TASKS = 32, /* more would leave the last groups running alone */
    MANY_WAVES = 8,
};

/* The bits that are set in some run's start in one input, and in its distance from the other's. */
typedef struct run_starts {
    int64_t in_a, apart;
} run_starts;

static void add_start(const int64_t *positions, run_starts *starts)
{
    starts->in_a |= positions[REDUCE_A];
    starts->apart |= positions[REDUCE_A] - positions[REDUCE_B];
}

/* Reads the innermost reduced loop in chunks, if it is dense. */
static void take_chunks(const reduce_loops *loops, int64_t chunk, reduce_form *form)
{
    const walk_axis *run = &loops->reduced.axes[0];
    if (loops->reduced.count == 0 || 2 * run->extent <= form->block || run->stride[REDUCE_A] != 1 ||
        (run->stride[REDUCE_B] != 1 && !loops->single))
        return;
    run_starts starts = {0, 0};
    add_start(loops->offsets, &starts);
    for (int i = 1; i < loops->reduced.count; i++)
        add_start(loops->reduced.axes[i].stride, &starts);
    for (int i = 0; i < loops->kept.count; i++)
        add_start(loops->kept.axes[i].stride, &starts);
    const bool skewed = starts.in_a % chunk != 0, ragged = skewed || run->extent % chunk != 0;
    /* Padding before a run would win a tie for an index. */
    if (loops->single ? skewed && run->stride[REDUCE_B] != 0 : starts.apart % chunk != 0)
        return;
    if (ragged && run->extent < SHORTEST_RAGGED)
        return;
    form->chunk = (int)chunk;
    form->ragged = ragged;
    form->skew = skewed ? (int)chunk - 1 : 0;
}

/* If a small team could load a whole row at once, gives each member an even share as its block. */
static void cut_block_to_row(int64_t row, int64_t bytes, reduce_form *form)
{
    const bool chunked = form->chunk > 1;
    int64_t longest = min64(2 * BLOCK_BYTES / bytes, MOST_BLOCK);
    if (chunked && !form->ragged) /* blocks without edges cost less to start */
        longest -= longest / 4;
    else if (!chunked || row > 4 * longest) /* such teams take longer to merge */
        longest += longest / 4;
    const int64_t team = power_of_two_above(divide_up(row, longest));
    if (team <= COALESCED / (chunked ? 2 : 4))
        form->block = (int)round_up(divide_up(row, team), max64(form->chunk, 4));
}

/* Whether chunks of elements this large can pass through local memory on the device. */
static bool can_stage(const device_traits *traits, const reduce_loops *loops, int64_t bytes,
                      int64_t room)
{
    return loops->single && loops->reduced.count == 1 && bytes < CHUNK_BYTES &&
           traits_group_size(traits) >= STAGED_GROUP && room <= traits->local_memory;
}

/* Short rows that lie end to end. A work-item that read its own would take part of each line. */
static bool stage_rows(const device_traits *traits, const reduce_loops *loops, int64_t bytes,
                       reduce_form *form)
{
    const int64_t row = walk_size(&loops->reduced);
    const int64_t block = round_up(row + form->skew, form->chunk);
    if (!can_stage(traits, loops, bytes, (STAGED_GROUP + 1) * block * bytes * 9 / 8) ||
        form->chunk * bytes != CHUNK_BYTES || loops->kept.count != 1 ||
        loops->kept.axes[0].stride[REDUCE_A] != row || block * bytes <= BLOCK_BYTES ||
        block > min64(4 * BLOCK_BYTES / bytes, 2 * MOST_BLOCK))
        return false;
    form->block = (int)block;
    form->rows = 1;
    return form->staged = true;
}

/* For staged_lines.cl: cuts the rows into even pieces, or if they are short, takes several. */
static void form_lines(const reduce_loops *loops, int group_size, int64_t chunk, reduce_pass *pass)
{
    const int64_t row = loops->kept.axes[0].extent, longest = group_size - chunk + 1;
    const bool dense = loops->reduced.axes[0].stride[REDUCE_A] == row;
    pass->near = pass->tile_slots = (int32_t)divide_up(row, divide_up(row, longest));
    pass->team = dense ? (int32_t)max64(longest / row, 1) : 1;
    pass->tiles = walk_size(&loops->kept) / row * divide_up(row, pass->near);
}

/* Neighbouring outputs whose single loads would straddle lines of memory, or be very small. */
static bool stage_lines(const device_traits *traits, const reduce_loops *loops, int64_t bytes,
                        reduce_form *form)
{
    const int64_t chunk = CHUNK_BYTES / bytes, block = min64(ACROSS_BYTES / bytes, MOST_BLOCK);
    const int64_t lines = REDUCE_LINE_BLOCKS * block;
    const walk_axis *row = &loops->kept.axes[0], *run = &loops->reduced.axes[0];
    if (!can_stage(traits, loops, bytes, STAGED_GROUP * lines * bytes) || loops->kept.count == 0 ||
        row->stride[REDUCE_A] != 1 || walk_size(&loops->kept) * run->extent < VERY_LARGE)
        return false;
    const int64_t pitch = run->stride[REDUCE_A];
    if (pitch < row->extent || pitch > INT32_MAX / (2 * lines))
        return false;
    if (bytes >= 4 && (pitch * bytes % LINE_BYTES == 0 || LINE_BYTES % (pitch * bytes) == 0))
        return false;
    reduce_pass pass;
    form_lines(loops, STAGED_GROUP, chunk, &pass);
    if (2 * pass.near * pass.team < STAGED_GROUP || run->extent < LINE_TASKS * pass.team * lines)
        return false;
    *form = (reduce_form){
        .width = 1, .block = (int)block, .chunk = (int)chunk, .ragged = true, .staged = true};
    return true;
}

/* Blocks as long as the run allows, and as wide loads as its layout does. */
static reduce_form fit_form(const device_traits *traits, const reduce_loops *loops, int64_t bytes,
                            bool one_dtype)
{
    const walk *reduced = &loops->reduced;
    const bool across = reduce_outputs_interleave(loops);
    const int64_t most =
        clamp64((across && loops->single ? ACROSS_BYTES : BLOCK_BYTES) / bytes, 4, MOST_BLOCK);
    const int64_t run =
        reduced->count > 0 ? reduced->axes[walk_find_long(reduced, most)].extent : 1;
    reduce_form form = {
        .width = 1, .block = (int)clamp64(power_of_two_above(run), 4, most), .chunk = 1};
    if (one_dtype)
        take_chunks(loops, clamp64(CHUNK_BYTES / bytes, 1, power_of_two_above(run)), &form);
    if (stage_rows(traits, loops, bytes, &form) || stage_lines(traits, loops, bytes, &form))
        return form;
    const int64_t covered = run + form.skew;
    if (covered > form.block && (form.chunk > 1 || across))
        cut_block_to_row(covered, bytes, &form);
    if (reduced->count <= 1 && covered <= form.block)
        form.rows = form.ragged ? 1 : (int)clamp64(BLOCK_BYTES / (form.block * bytes), 1, 4);
    return form;
}

reduce_form reduce_gpu_form(const device_traits *traits, const reduce_loops *loops, ocla_dtype a,
                            ocla_dtype b, ocla_dtype working)
{
    const bool emulated = traits_emulate(traits, working);
    if (emulated || walk_size(&loops->reduced) * walk_size(&loops->kept) < LARGE)
        return (reduce_form){.width = 1, .block = emulated ? 4 : 8, .chunk = 1};
    return fit_form(traits, loops, dtype_bytes(a), a == b);
}

/* A team grows until a row of the group reads whole cache lines, and further while the device is
 * not full or its members have plenty to do. */
static void form_teams(const device_traits *traits, int group_size, int64_t tasks, bool chunked,
                       reduce_pass *pass)
{
    const int64_t to_coalesce =
        min64(COALESCED / pass->near, chunked ? 2 * tasks - 1 : tasks / TEAM_TASKS);
    const int64_t to_fill =
        min64((int64_t)traits->compute_units * UNIT_ITEMS / pass->slot_count, 2 * tasks - 1);
    const int64_t wanted = max64(max64(to_coalesce, to_fill), max64(tasks / USUAL_TASKS, 1));
    const int64_t most = group_size / pass->near,
                  ranks = most / min64(power_of_two_below(wanted), most);
    pass->team = (int32_t)(most / ranks);
    pass->tile_slots = (int32_t)ranks * pass->near;
    pass->tiles = divide_up(pass->slot_count, pass->tile_slots);
}

static int64_t gpu_splits(const device_traits *traits, int group_size, reduce_form form,
                          const reduce_loops *loops, const reduce_pass *pass)
{
    const int64_t turns = divide_up(pass->task_count, pass->team);
    const int64_t wave = (int64_t)traits->compute_units * UNIT_ITEMS / group_size;
    /* A further launch costs more than a few turns do, and many waves of groups need no help. */
    if (turns <= 2 * FEW_TASKS || pass->tiles >= MANY_WAVES * wave)
        return 1;
    /* Groups are short, so that the last do not run alone for long, and the more so where there
     * will be few states to merge. A turn over two inputs takes twice as long. */
    const bool shorter = (form.chunk > 1 && !form.staged) || pass->slot_count <= NEAR;
    const int64_t usual = (shorter ? 2 : 4) * FEW_TASKS / (loops->single ? 1 : 2);
    const int64_t splits = max64(min64(wave / pass->tiles, turns / FEW_TASKS), turns / usual);
    if (form.chunk > 1 || pass->near == 1 || splits * pass->tiles <= wave ||
        MANY_WAVES * pass->tiles > wave)
        return splits;
    /* Groups that read across rows singly keep in step, so they are better in a few whole waves. */
    return max64(splits * pass->tiles / wave / 2, 1) * wave / pass->tiles;
}

void reduce_gpu_elements(const device_traits *traits, int group_size, reduce_form form,
                         reduce_loops *loops, reduce_pass *pass)
{
    pass->slot_count = walk_size(&loops->kept);
    if (form.staged && form.rows == 0) {
        form_lines(loops, group_size, form.chunk, pass);
        const walk_axis run = walk_remove(&loops->reduced, 0);
        reduce_cut_run(&loops->reduced, 0, run, pass->team, 1, REDUCE_LINE_BLOCKS * form.block,
                       pass);
        reduce_split_tasks(MOST_TASKS, gpu_splits(traits, group_size, form, loops, pass), pass);
        return;
    }
    if (reduce_outputs_interleave(loops)) {
        const int64_t inner = loops->kept.axes[0].extent;
        pass->near = (int32_t)min64(inner < 2 * NEAR ? inner : NEAR, group_size);
    }
    const int place = form.chunk > 1 ? 0 : walk_find_long(&loops->reduced, form.block);
    walk_axis run = walk_remove(&loops->reduced, place);
    run.extent += form.skew;
    const int64_t blocks = divide_up(run.extent, form.block);
    if (form.rows > 0)
        pass->tiles = divide_up(pass->slot_count, (int64_t)group_size * form.rows);
    else
        form_teams(traits, group_size, blocks * walk_size(&loops->reduced), form.chunk > 1, pass);
    int64_t along_run = pass->team;
    for (int i = 0; i < place; i++)
        along_run = divide_up(along_run, loops->reduced.axes[i].extent);
    const int64_t neighbours = min64(power_of_two_above(blocks), power_of_two_below(along_run));
    reduce_cut_run(&loops->reduced, place, run, neighbours, form.chunk, form.block, pass);
    pass->run_extent -= form.skew;
    reduce_split_tasks(MOST_TASKS, gpu_splits(traits, group_size, form, loops, pass), pass);
}

void reduce_gpu_partials(const device_traits *traits, int group_size, reduce_pass *pass)
{
    form_teams(traits, group_size, pass->task_count, false, pass);
    reduce_split_tasks(MOST_TASKS, 1, pass);
}
