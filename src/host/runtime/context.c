#include "runtime/context.h"

#include "base/arithmetic.h"
#include "runtime/call.h"
#include "runtime/devices.h"
#include "runtime/options.h"

#include <stdlib.h>
#include <string.h>

/* Kept so that an array that outlives its context is an error, not a wild pointer. */
static ocla_context *open_contexts;

/* The link that points to a context, or the list's final NULL. Needs LOCK_CONTEXT_LIST. */
static ocla_context **link_to(const ocla_context *context)
{
    ocla_context **link = &open_contexts;
    while (*link && *link != context)
        link = &(*link)->next_open;
    return link;
}

ocla_status context_check(const ocla_context *context)
{
    if (!context)
        return FAIL(OCLA_ERROR_HANDLE, "the context is NULL");
    global_lock_acquire(LOCK_CONTEXT_LIST);
    const bool is_open = *link_to(context) != NULL;
    global_lock_release(LOCK_CONTEXT_LIST);
    return is_open ? OCLA_OK : FAIL(OCLA_ERROR_HANDLE, "the context has been closed");
}

static device_traits choose_traits(const ocla_device_info *info, const ocla_options *options)
{
    const bool suits_cpu_kernels = info->type == OCLA_DEVICE_CPU && !strstr(info->name, "llvmpipe");
    return (device_traits){
        .cpu_kernels = options->kernels == OCLA_KERNELS_AUTO ? suits_cpu_kernels
                                                             : options->kernels == OCLA_KERNELS_CPU,
        .soft_f64 = !info->fp64 || options->fp64 == OCLA_FP64_EMULATE,
        .compute_units = (int)max64(info->compute_units, 1),
        .max_group_size = (int)power_of_two_below(info->max_group_size),
        .vector_bytes = (int)power_of_two_below(clamp64(info->vector_bytes, 16, 64)),
        .local_memory = (int64_t)info->local_memory,
        .max_allocation = (int64_t)info->max_allocation,
        .route = options->route,
    };
}

static ocla_status start(ocla_context *context, const ocla_options *options)
{
    TRY(options_resolve(options, &context->options));
    TRY(device_choose(context->options.device, &context->device, &context->info));
    context->options.device = NULL;
    context->traits = choose_traits(&context->info, &context->options);
    context->lock = system_lock_create();
    if (!context->lock)
        return FAIL(OCLA_ERROR_MEMORY, "out of host memory");
    cl_int code = CL_SUCCESS;
    context->driver_context = clCreateContext(NULL, 1, &context->device, NULL, NULL, &code);
    TRY(driver_status(code, "creating a context"));
    context->queue = clCreateCommandQueue(context->driver_context, context->device, 0, &code);
    return driver_status(code, "creating a queue");
}

static void destroy(ocla_context *context)
{
    if (context->queue)
        clFinish(context->queue);
    buffers_close(&context->buffers);
    programs_close(&context->programs);
    if (context->queue)
        clReleaseCommandQueue(context->queue);
    if (context->driver_context)
        clReleaseContext(context->driver_context);
    system_lock_destroy(context->lock);
    free(context);
}

ocla_status ocla_open(const ocla_options *options, ocla_context **context)
{
    error_begin("ocla_open");
    if (!context)
        return FAIL(OCLA_ERROR_ARGUMENT, "the place for the context is NULL");
    *context = NULL;
    ocla_context *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL(OCLA_ERROR_MEMORY, "out of host memory");
    const ocla_status status = start(made, options);
    if (status != OCLA_OK) {
        destroy(made);
        return status;
    }
    global_lock_acquire(LOCK_CONTEXT_LIST);
    made->next_open = open_contexts;
    open_contexts = made;
    global_lock_release(LOCK_CONTEXT_LIST);
    *context = made;
    return OCLA_OK;
}

void ocla_close(ocla_context *context)
{
    global_lock_acquire(LOCK_CONTEXT_LIST);
    ocla_context **link = link_to(context), *found = *link;
    if (found)
        *link = found->next_open;
    global_lock_release(LOCK_CONTEXT_LIST);
    if (found)
        destroy(found);
}

ocla_status ocla_sync(ocla_context *context)
{
    error_begin("ocla_sync");
    TRY(context_check(context));
    return driver_status(clFinish(context->queue), "waiting for the device");
}

ocla_status ocla_context_device(ocla_context *context, ocla_device_info *info)
{
    error_begin("ocla_context_device");
    TRY(context_check(context));
    if (!info)
        return FAIL(OCLA_ERROR_ARGUMENT, "the info is NULL");
    *info = context->info;
    return OCLA_OK;
}
