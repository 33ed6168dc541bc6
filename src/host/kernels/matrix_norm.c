#include "kernels/matrix_norm.h"

#include "base/arithmetic.h"
#include "runtime/launch.h"

/* Starts a work-item for each element of `out`. */
static ocla_status launch_over(call_scope *call, const char *name, const ocla_array *first,
                               const ocla_array *second, const ocla_array *out)
{
    const kernel_spec spec = {"matrix_norm.cl", name, 64, .defines = {{"DTYPE", out->dtype}}};
    device_kernel kernel;
    TRY(kernel_prepare(call, &spec, &kernel));
    const int64_t size = ocla_size(*out);
    return launch_prepared(call, &kernel, divide_up(size, kernel.group_size),
                           ARGUMENTS(READS(first), READS(second), WRITES(out), INT64(size),
                                     INT64(out->shape[out->rank - 1])));
}

ocla_status launch_pick_rows(call_scope *call, const ocla_array *matrices,
                             const ocla_array *indices, const ocla_array *rows)
{
    return launch_over(call, "pick_rows", matrices, indices, rows);
}

ocla_status launch_scale_back(call_scope *call, const ocla_array *above, const ocla_array *below,
                              const ocla_array *peaks)
{
    return launch_over(call, "scale_back", above, below, peaks);
}
