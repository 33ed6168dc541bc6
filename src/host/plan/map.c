#include "plan/map.h"

#include "base/arithmetic.h"
#include "base/dtype.h"

#include <string.h>

enum {
    CPU_BLOCK_BYTES = 1024,
    CPU_SHORT_RUN = 16,           /* a shorter inner loop is not worth a task */
    CPU_GROUP_ELEMENTS = 1 << 15, /* the work that repays starting a group */
    GPU_BLOCK_BYTES = 64,         /* enough loads in flight to hide their latency */
};

void map_make_loops(const ocla_array *out, const ocla_array *a, const ocla_array *b,
                    map_loops *made)
{
    made->loops.count = 0;
    made->offsets[MAP_OUT] = out->offset;
    made->offsets[MAP_A] = a->offset;
    made->offsets[MAP_B] = b->offset;
    for (int axis = out->rank - 1; axis >= 0; axis--)
        walk_append(&made->loops, out->shape[axis], out->strides[axis], a->strides[axis],
                    b->strides[axis]);
    walk_orient(&made->loops, MAP_OUT, made->offsets);
    walk_sort(&made->loops, MAP_OUT);
    walk_merge(&made->loops);
}

bool map_b_lies_like(const walk *loops, int operand)
{
    for (int i = 0; i < loops->count; i++)
        if (loops->axes[i].stride[MAP_B] != loops->axes[i].stride[operand])
            return false;
    return true;
}

bool map_pair_elements(map_loops *made)
{
    walk *loops = &made->loops;
    if (loops->count == 0 || loops->axes[0].stride[MAP_OUT] != 1 ||
        loops->axes[0].stride[MAP_A] != 1)
        return false;
    int64_t all = loops->axes[0].extent | made->offsets[MAP_OUT] | made->offsets[MAP_A];
    for (int i = 1; i < loops->count; i++)
        all |= loops->axes[i].stride[MAP_OUT] | loops->axes[i].stride[MAP_A];
    if (all % 2 != 0)
        return false;
    for (int operand = 0; operand < WALK_OPERANDS; operand++) {
        made->offsets[operand] /= 2;
        for (int i = 1; i < loops->count; i++)
            loops->axes[i].stride[operand] /= 2;
    }
    loops->axes[0].extent /= 2;
    if (loops->axes[0].extent == 1)
        walk_remove(loops, 0);
    return true;
}

int map_block_size(const device_traits *traits, ocla_dtype working, ocla_dtype out,
                   int64_t loaded_bytes)
{
    if (traits->cpu_kernels)
        return CPU_BLOCK_BYTES / (int)dtype_bytes(dtype_is_integer(out) ? out : working);
    if (traits_emulate(traits, working))
        return 1;
    return (int)power_of_two_below(GPU_BLOCK_BYTES / max64(loaded_bytes, dtype_bytes(working)));
}

/* The outermost loop that fills its blocks well, so that work-items stay neighbours in the inner
 * ones; or else the longest. */
static int gpu_run(const walk *loops, int64_t block)
{
    for (int i = loops->count - 1; i >= 0; i--)
        if (loops->axes[i].extent >= 4 * block || loops->axes[i].extent % block == 0)
            return i;
    return walk_find_long(loops, INT64_MAX);
}

void map_plan_tasks(const device_traits *traits, int block, walk *loops, map_tasks *tasks)
{
    const bool cpu = traits->cpu_kernels;
    const int place = cpu ? walk_find_long(loops, CPU_SHORT_RUN) : gpu_run(loops, block);
    const walk_axis run = walk_remove(loops, place);
    int64_t blocks = divide_up(run.extent, block);
    if (!cpu && blocks > 1024) /* so that every load starts on a cache line */
        blocks = round_up(blocks, 64);
    *tasks =
        (map_tasks){.run_extent = run.extent,
                    .block_step = cpu ? block : 1,
                    .spread = cpu ? 1 : blocks,
                    .run_axis = place,
                    .rounds = cpu ? CPU_GROUP_ELEMENTS / (int32_t)min64(run.extent, block) : 1};
    memcpy(tasks->stride, walk_coarsen(run, 1, tasks->spread).stride, sizeof tasks->stride);
    walk_insert(loops, place, walk_coarsen(run, blocks, tasks->block_step));
    tasks->axis_count = loops->count;
    tasks->count = walk_size(loops);
}
