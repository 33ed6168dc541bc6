#include "runtime/launch.h"

#include "base/arithmetic.h"
#include "runtime/context.h"

/* Some drivers cap the groups of one enqueue at this. */
enum { MAX_GROUPS_PER_RUN = 65535 };

static ocla_status set_argument(const device_kernel *kernel, cl_uint *index, size_t size,
                                const void *value)
{
    const cl_int code = clSetKernelArg(kernel->handle, (*index)++, size, value);
    if (code != CL_SUCCESS)
        return FAIL(OCLA_ERROR_DEVICE, "the driver refused argument %u of kernel %s: %s (%d)",
                    (unsigned)*index - 1, kernel->name, driver_error_name(code), (int)code);
    return OCLA_OK;
}

static ocla_status set_arguments(call_scope *call, const device_kernel *kernel,
                                 const kernel_argument *argument)
{
    for (cl_uint index = 0; argument->kind != ARGUMENT_END; argument++) {
        if (argument->kind == ARGUMENT_BYTES) {
            TRY(set_argument(kernel, &index, argument->size, argument->value));
            continue;
        }
        const ocla_array *array = argument->value;
        const cl_long offset = array ? array->offset : 0;
        cl_mem memory = NULL;
        if (array)
            TRY(buffer_acquire(call->context, array->buffer,
                               argument->kind == ARGUMENT_READS ? ACCESS_READ : ACCESS_WRITE,
                               &memory));
        TRY(set_argument(kernel, &index, sizeof(cl_mem), &memory));
        TRY(set_argument(kernel, &index, sizeof offset, &offset));
    }
    return OCLA_OK;
}

ocla_status launch_prepared(call_scope *call, const device_kernel *kernel, int64_t groups,
                            const kernel_argument *arguments)
{
    TRY(set_arguments(call, kernel, arguments));
    const size_t local = (size_t)kernel->group_size;
    for (int64_t first = 0; first < groups; first += MAX_GROUPS_PER_RUN) {
        const size_t offset = (size_t)first * local;
        const size_t global = (size_t)min64(groups - first, MAX_GROUPS_PER_RUN) * local;
        TRY(driver_status(clEnqueueNDRangeKernel(call->context->queue, kernel->handle, 1, &offset,
                                                 &global, &local, 0, NULL, NULL),
                          "starting a kernel"));
        call->context->counters.launches++;
    }
    return OCLA_OK;
}

ocla_status launch(call_scope *call, const kernel_spec *spec, int64_t groups,
                   const kernel_argument *arguments)
{
    device_kernel kernel;
    TRY(kernel_prepare(call, spec, &kernel));
    return launch_prepared(call, &kernel, groups, arguments);
}
