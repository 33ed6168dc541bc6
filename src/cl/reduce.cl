/* One pass of a reduction: shared/reduce.h has the vocabulary. A pass of several splits writes a
 * state for each slot and split, which the next pass, with PARTIALS set, takes as its tasks. */
#define INLINE_SOFT_F64
#include "common/walk.cl"
#include "reduce/operator.cl"
#include "shared/reduce.h"

/* An input's or the output's buffer. */
typedef struct {
    global void *base;
    long offset;
} operand;

INLINE walk_position locate_slot(const reduce_pass *pass, long slot)
{
    return walk_locate_counted(pass->kept, pass->kept_axes, REDUCE_KEPT_AXES, slot);
}

INLINE walk_position locate_task(const reduce_pass *pass, long task)
{
    return walk_locate_counted(pass->tasks, pass->task_axes, REDUCE_TASK_AXES, task);
}

/* Writes the first `count` lanes of the result. */
INLINE void store_result(const reduce_pass *pass, const constants *given, operand out, long at,
                         state s, int count)
{
#if GIVES_INDEX
    const long_lanes index = {s.index};
    for (int i = 0; i < count; i++)
        store_integer(OUT_DTYPE, out.base, out.offset + at + i * pass->lane_stride[REDUCE_OUT],
                      index.lane[i]);
#else
    const values result = finish(s, given);
#if WIDTH > 1 && OUT_DTYPE == REAL_DTYPE
    if (count == WIDTH && pass->lane_stride[REDUCE_OUT] == 1) {
        *(global unaligned_reals *)((global real *)out.base + out.offset + at) = result.re;
        return;
    }
#endif
    const real_lanes re = {result.re}, im = {result.im};
    for (int i = 0; i < count; i++)
        store_element(
            OUT_DTYPE, out.base, out.offset + at + i * pass->lane_stride[REDUCE_OUT],
            s_conj_if(pass->conjugates >> REDUCE_OUT & 1, s_make(re.lane[i], im.lane[i])));
#endif
}

#if !STAGED
#define SCRATCH_SIZE GROUP_SIZE
typedef state scratch_entry;
#endif

#if CPU_KERNELS
#include "reduce/cpu.cl"
#else
#include "reduce/gpu.cl"
#endif

KERNEL reduce(global void *out, long out_offset, global void *a, long a_offset, global void *b,
              long b_offset, constants given, reduce_pass pass)
{
    local scratch_entry scratch[SCRATCH_SIZE];
    const operand operands[] = {{a, a_offset}, {b, b_offset}, {out, out_offset}};
    run_pass(&pass, &given, operands, scratch);
}
