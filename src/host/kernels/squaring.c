#include "kernels/squaring.h"

#include "layout/blocks.h"
#include "runtime/launch.h"

enum {
    MOST_ORDER = 16,
    CPU_TERMS = 1 << 14, /* those of all the products of a step, which take as long as a launch */
    UNIT_GROUPS = 8,     /* the groups that a GPU's compute unit runs at once */
    LEAST_GROUP = 64,    /* a smaller one would exceed GPU_LOOP_BUDGET */
};

bool squaring_suits(const device_traits *traits, const ocla_array *matrices)
{
    const int64_t n = matrix_columns(matrices), size = ocla_size(*matrices);
    if (n > MOST_ORDER)
        return false;
    return traits->cpu_kernels ? size <= CPU_TERMS / n
                               : traits_group_size(traits) >= LEAST_GROUP &&
                                     size <= n * n * UNIT_GROUPS * traits->compute_units;
}

ocla_status launch_squaring(call_scope *call, const ocla_array *matrices, int squarings, int period,
                            const ocla_array *rows)
{
    const kernel_spec spec = {"squaring.cl", "squaring", traits_group_size(call->traits),
                              .defines = {{"DTYPE", rows->dtype}, {"MOST_ORDER", MOST_ORDER}}};
    const int n = (int)matrix_columns(rows);
    return launch(
        call, &spec, ocla_size(*rows) / n,
        ARGUMENTS(READS(matrices), WRITES(rows), INT32(n), INT32(squarings), INT32(period)));
}
