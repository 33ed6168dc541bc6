#include "kernels/map.h"

#include "base/arithmetic.h"
#include "plan/map.h"
#include "runtime/launch.h"
#include "shared/map_operators.h"

/* A job as its kernels see it. */
typedef struct map_work {
    ocla_array arrays[WALK_OPERANDS];
    ocla_dtype working;
    map_loops nest;
} map_work;

/* A plain copy moves the widest integers that it can, which keeps every bit and needs no fp64. */
static void move_as_bits(map_work *work)
{
    int64_t bytes = dtype_bytes(work->arrays[MAP_OUT].dtype);
    if (bytes == 16) {
        for (int i = 0; i < work->nest.loops.count; i++)
            work->nest.loops.axes[i] =
                walk_coarsen(work->nest.loops.axes[i], work->nest.loops.axes[i].extent, 2);
        for (int i = 0; i < WALK_OPERANDS; i++)
            work->nest.offsets[i] *= 2;
        walk_insert(&work->nest.loops, 0, (walk_axis){.extent = 2, .stride = {1, 1, 1}});
        walk_merge(&work->nest.loops);
        bytes = 8;
    }
    while (bytes < 8 && map_pair_elements(&work->nest))
        bytes *= 2;
    for (int i = 0; i < WALK_OPERANDS; i++)
        work->arrays[i].dtype = dtype_of_bits(bytes);
    work->working = dtype_widened(dtype_of_bits(bytes));
}

/* With `swapped`, the work's B is the job's first input. */
static void make_work(const map_job *job, bool swapped, map_work *work)
{
    const int inputs = MAP_INPUTS(job->operation);
    const ocla_array *out = &job->out, *a = inputs > 0 ? &job->inputs[swapped] : out;
    const ocla_array *b = inputs > 1 ? &job->inputs[!swapped] : a;
    work->arrays[MAP_OUT] = *out;
    work->arrays[MAP_A] = *a;
    work->arrays[MAP_B] = *b;
    work->working = job->working;
    map_make_loops(out, a, b, &work->nest);
    if (job->operation == MAP_COPY && a->dtype == out->dtype && a->conjugate == out->conjugate)
        move_as_bits(work);
}

static int32_t conjugates_of(const map_work *work)
{
    int32_t bits = 0;
    for (int i = 0; i < WALK_OPERANDS; i++)
        bits |= work->arrays[i].conjugate << i;
    return bits;
}

static ocla_status launch_tasks(call_scope *call, const map_job *job, map_work *work)
{
    const ocla_array *out = &work->arrays[MAP_OUT], *a = &work->arrays[MAP_A],
                     *b = &work->arrays[MAP_B];
    const int block = map_block_size(call->traits, work->working, out->dtype,
                                     MAP_INPUTS(job->operation) * dtype_bytes(a->dtype));
    walk beyond; /* the loops for which a kernel has no room */
    map_tasks tasks;
    walk_split(&work->nest.loops, WALK_KERNEL_AXES, &beyond);
    map_plan_tasks(call->traits, block, &work->nest.loops, &tasks);
    tasks.conjugates = conjugates_of(work);
    walk_axis axes[WALK_KERNEL_AXES] = {0};
    const int room = walk_encode_unpadded(&work->nest.loops, axes) <= 4 ? 4 : WALK_KERNEL_AXES;
    const kernel_spec spec = {"map.cl", "map", traits_group_size(call->traits),
                              .defines = {{"OPERATION", job->operation},
                                          {"DTYPE", work->working},
                                          {"OUT_DTYPE", out->dtype},
                                          {"A_DTYPE", a->dtype},
                                          {"B_DTYPE", b->dtype},
                                          {"AXES", room},
                                          {"BLOCK", block}}};
    device_kernel kernel;
    TRY(kernel_prepare(call, &spec, &kernel));
    const size_t scalar_bytes = ocla_dtype_size(work->working);
    const int64_t groups = divide_up(tasks.count, (int64_t)kernel.group_size * tasks.rounds);
    for (int64_t step = 0; step < walk_size(&beyond); step++) {
        int64_t moves[WALK_OPERANDS] = {0};
        walk_locate(&beyond, step, moves);
        for (int i = 0; i < WALK_OPERANDS; i++)
            work->arrays[i].offset = work->nest.offsets[i] + moves[i];
        TRY(launch_prepared(call, &kernel, groups,
                            ARGUMENTS(WRITES(out), READS(a), READS(b),
                                      BYTES(axes, (size_t)room * sizeof axes[0]), VALUE(tasks),
                                      BYTES(&job->alpha, scalar_bytes),
                                      BYTES(&job->beta, scalar_bytes))));
    }
    return OCLA_OK;
}

static ocla_status launch_tiles(call_scope *call, const map_job *job, map_work *work, bool swapped)
{
    const ocla_array *out = &work->arrays[MAP_OUT], *a = &work->arrays[MAP_A],
                     *b = &work->arrays[MAP_B];
    const walk *loops = &work->nest.loops;
    const map_tile_form form = map_choose_tile(call->traits, loops, work->working);
    const kernel_spec spec = {
        "permute.cl", "permute", traits_group_size(call->traits),
        .defines = {{"OPERATION", job->operation},
                    {"DTYPE", work->working},
                    {"OUT_DTYPE", out->dtype},
                    {"A_DTYPE", a->dtype},
                    {"B_DTYPE", b->dtype},
                    {"B_LIKE", map_b_lies_like(loops, MAP_A) ? MAP_A : MAP_OUT},
                    {"SWAPPED", swapped},
                    {"PER_ITEM", form.share}}};
    device_kernel kernel;
    TRY(kernel_prepare(call, &spec, &kernel));
    map_tiles tiles;
    if (!map_plan_tiles(call->traits, loops, form, kernel.group_size, &tiles)) {
        make_work(job, false, work);
        return launch_tasks(call, job, work);
    }
    tiles.conjugates = job->operation == MAP_COPY ? (a->conjugate != out->conjugate) << MAP_OUT
                                                  : conjugates_of(work);
    for (int i = 0; i < WALK_OPERANDS; i++)
        work->arrays[i].offset = work->nest.offsets[i];
    const size_t scalar_bytes = ocla_dtype_size(work->working);
    return launch_prepared(call, &kernel, (int64_t)tiles.strips * tiles.strip_groups,
                           ARGUMENTS(WRITES(out), READS(a), READS(b),
                                     BYTES(&job->alpha, scalar_bytes),
                                     BYTES(&job->beta, scalar_bytes), VALUE(tiles)));
}

bool map_can_work_in_tiles(const call_scope *call, const map_job *job, int input)
{
    if (call->traits->cpu_kernels || traits_emulate(call->traits, job->working))
        return false;
    map_work work;
    make_work(job, input == 1, &work);
    return map_b_lies_like(&work.nest.loops, MAP_A) || map_b_lies_like(&work.nest.loops, MAP_OUT);
}

ocla_status launch_map_in_tiles(call_scope *call, const map_job *job, int input)
{
    map_work work;
    make_work(job, input == 1, &work);
    return launch_tiles(call, job, &work, input == 1);
}

ocla_status launch_map(call_scope *call, const map_job *job)
{
    map_work work;
    make_work(job, false, &work);
    const bool tiled =
        job->operation == MAP_COPY &&
        map_wants_tiles(&work.nest.loops, MAP_A, dtype_bytes(work.arrays[MAP_A].dtype));
    return tiled ? launch_tiles(call, job, &work, false) : launch_tasks(call, job, &work);
}
