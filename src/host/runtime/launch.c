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

static ocla_status acquire(call_scope *call, const kernel_argument *argument, cl_mem *memory)
{
    const ocla_array *array = argument->value;
    *memory = NULL;
    if (!array)
        return OCLA_OK;
    return buffer_acquire(call->context, array->buffer,
                          argument->kind == ARGUMENT_READS ? ACCESS_READ : ACCESS_WRITE, memory);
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
        TRY(acquire(call, argument, &memory));
        TRY(set_argument(kernel, &index, sizeof(cl_mem), &memory));
        TRY(set_argument(kernel, &index, sizeof offset, &offset));
    }
    return OCLA_OK;
}

/* All that a rehearsal needs of a launch is to count its arrays among the call's. */
static ocla_status rehearse(call_scope *call, const kernel_argument *argument)
{
    for (; argument->kind != ARGUMENT_END; argument++)
        if (argument->kind != ARGUMENT_BYTES && argument->value)
            buffer_hold(&call->context->buffers,
                        ((const ocla_array *)argument->value)->buffer.slot);
    return OCLA_OK;
}

ocla_status launch_prepared(call_scope *call, const device_kernel *kernel, int64_t groups,
                            const kernel_argument *arguments)
{
    ocla_context *context = call->context;
    if (context->rehearsing) {
        context->counters.launches += (uint64_t)divide_up(groups, MAX_GROUPS_PER_RUN);
        return rehearse(call, arguments);
    }
    TRY(set_arguments(call, kernel, arguments));
    const size_t local = (size_t)kernel->group_size;
    for (int64_t first = 0; first < groups; first += MAX_GROUPS_PER_RUN) {
        const size_t offset = (size_t)first * local;
        const size_t global = (size_t)min64(groups - first, MAX_GROUPS_PER_RUN) * local;
        cl_int code = CL_SUCCESS;
        do {
            code =
                clEnqueueNDRangeKernel(context->queue, kernel->handle, 1, &offset, &global, &local,
                                       0, NULL, ledger_time_command(context, call->phase));
        } while (driver_is_out_of_memory(code) && buffers_relieve(context));
        TRY(driver_status(code, "starting a kernel"));
        context->counters.launches++;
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

ocla_status launch_foreign(call_scope *call, const kernel_argument *arrays, foreign_work *work,
                           void *user)
{
    ocla_context *context = call->context;
    context->counters.clblast_calls++;
    if (context->rehearsing)
        return rehearse(call, arrays);
    cl_mem memory[MAX_FOREIGN_ARRAYS] = {NULL};
    for (int i = 0; arrays[i].kind != ARGUMENT_END; i++)
        TRY(acquire(call, &arrays[i], &memory[i]));
    ocla_status status = OCLA_OK;
    do {
        ledger_begin_span(context, call->phase);
        status = work(context->queue, memory, user);
        ledger_end_span(context);
    } while (status == OCLA_ERROR_MEMORY && buffers_relieve(context));
    return status;
}
