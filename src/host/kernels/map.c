#include "kernels/map.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "layout/walk.h"
#include "runtime/launch.h"
#include "shared/map_operators.h"

enum { OUT, A, B };

ocla_status launch_map(call_scope *call, const map_job *job)
{
    const int inputs = MAP_INPUTS(job->operation);
    const ocla_array *out = &job->out, *a = inputs > 0 ? &job->inputs[0] : out;
    const ocla_array *b = inputs > 1 ? &job->inputs[1] : a;
    walk loops, host_loops;
    loops.count = 0;
    for (int axis = out->rank - 1; axis >= 0; axis--)
        walk_append(&loops, out->shape[axis], out->strides[axis], a->strides[axis],
                    b->strides[axis]);
    walk_sort(&loops, OUT);
    walk_merge(&loops);
    walk_split(&loops, WALK_KERNEL_AXES, &host_loops);

    walk_axis axes[WALK_KERNEL_AXES];
    const int axis_count = walk_encode(&loops, axes);
    const int64_t size = walk_size(&loops), per_item = call->traits->cpu_kernels ? 16384 : 4;
    const kernel_spec spec = {"map.cl", "map", traits_group_size(call->traits),
                              .defines = {{"OPERATION", job->operation},
                                          {"DTYPE", job->working},
                                          {"OUT_DTYPE", out->dtype},
                                          {"A_DTYPE", a->dtype},
                                          {"B_DTYPE", b->dtype},
                                          {"AXES", axis_count},
                                          {"PER_ITEM", per_item}}};
    device_kernel kernel;
    TRY(kernel_prepare(call, &spec, &kernel));
    const int32_t conjugates = out->conjugate << OUT | a->conjugate << A | b->conjugate << B;
    ocla_array parts[] = {[OUT] = *out, [A] = *a, [B] = *b};
    for (int64_t step = 0; step < walk_size(&host_loops); step++) {
        int64_t offsets[] = {[OUT] = out->offset, [A] = a->offset, [B] = b->offset};
        walk_locate(&host_loops, step, offsets);
        for (int i = 0; i < WALK_OPERANDS; i++)
            parts[i].offset = offsets[i];
        TRY(launch_prepared(call, &kernel, divide_up(size, kernel.group_size * per_item),
                            ARGUMENTS(WRITES(&parts[OUT]), READS(&parts[A]), READS(&parts[B]),
                                      BYTES(axes, (size_t)axis_count * sizeof axes[0]), INT64(size),
                                      INT32(conjugates), SCALAR(job->alpha, job->working),
                                      SCALAR(job->beta, job->working))));
    }
    return OCLA_OK;
}
