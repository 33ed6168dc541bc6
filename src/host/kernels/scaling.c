#include "kernels/scaling.h"

#include "base/arithmetic.h"
#include "runtime/launch.h"

#define STRIDES(array) \
    BYTES((array) ? (array)->strides : (const int64_t[2]){0}, 2 * sizeof(int64_t))

static ocla_status prepare(call_scope *call, const char *name, const ocla_array *reals,
                           device_kernel *kernel, int32_t *run)
{
    const kernel_spec spec = {"scaling.cl", name, traits_group_size(call->traits),
                              .defines = {{"DTYPE", reals->dtype}}};
    *run = call->traits->cpu_kernels ? 4096 : 1;
    return kernel_prepare(call, &spec, kernel);
}

ocla_status launch_find_exponents(call_scope *call, const ocla_array *largest,
                                  const ocla_array *exponents)
{
    const int64_t count = ocla_size(*largest);
    device_kernel kernel;
    int32_t run = 0;
    TRY(prepare(call, "find_exponents", largest, &kernel, &run));
    return launch_prepared(call, &kernel, divide_up(count, kernel.group_size * run),
                           ARGUMENTS(READS(largest), WRITES(exponents), STRIDES(exponents),
                                     INT64(largest->shape[1]), INT64(count), INT32(run)));
}

ocla_status launch_make_factors(call_scope *call, const ocla_array *up, const ocla_array *down,
                                const ocla_array *factors)
{
    const int64_t count = ocla_size(*factors);
    device_kernel kernel;
    int32_t run = 0;
    TRY(prepare(call, "make_factors", factors, &kernel, &run));
    return launch_prepared(call, &kernel, divide_up(count, kernel.group_size * run),
                           ARGUMENTS(READS(up), STRIDES(up), INT32(up != NULL), READS(down),
                                     STRIDES(down), INT32(down != NULL), WRITES(factors),
                                     INT64(factors->shape[1]), INT64(count), INT32(run)));
}
