#include "runtime/context.h"

#include "base/arithmetic.h"
#include "runtime/devices.h"
#include "runtime/options.h"
#include "runtime/probe.h"
#include "runtime/profile_store.h"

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

bool context_is_open(const ocla_context *context)
{
    global_lock_acquire(LOCK_CONTEXT_LIST);
    const bool is_open = *link_to(context) != NULL;
    global_lock_release(LOCK_CONTEXT_LIST);
    return is_open;
}

ocla_status context_check(const ocla_context *context)
{
    if (context_is_open(context))
        return OCLA_OK;
    return FAIL(OCLA_ERROR_HANDLE, "the context %s", context ? "has been closed" : "is NULL");
}

ocla_status context_enter(const char *name, ocla_context *context)
{
    error_begin(name);
    TRY(context_check(context));
    system_lock_acquire(context->lock);
    if (context->call_depth == 0) {
        buffers_begin_call(&context->buffers);
        context->ledger.operation = -1;
    }
    return OCLA_OK;
}

ocla_status context_leave(ocla_context *context, ocla_status status)
{
    system_lock_release(context->lock);
    return status;
}

ocla_status context_finish(ocla_context *context)
{
    TRY(driver_status(clFinish(context->queue), "waiting for the device"));
    context->blocks.releasing = 0;
    return OCLA_OK;
}

static device_traits choose_traits(const ocla_device_info *info, const ocla_options *options,
                                   const device_profile *profile)
{
    /* Mesa 22 limits every kernel to groups of 32, but says so only once the kernel is built. */
    const bool llvmpipe = strstr(info->name, "llvmpipe") != NULL;
    return (device_traits){
        .cpu_kernels = options->kernels == OCLA_KERNELS_AUTO ? profile->cpu_kernels
                                                             : options->kernels == OCLA_KERNELS_CPU,
        .llvmpipe = llvmpipe,
        .compute_units = (int)max64(info->compute_units, 1),
        .max_group_size = (int)power_of_two_below(llvmpipe ? 32 : info->max_group_size),
        .vector_bytes = (int)power_of_two_below(clamp64(info->vector_bytes, 16, 64)),
        .local_memory = (int64_t)info->local_memory,
        .max_allocation = (int64_t)info->max_allocation,
        .route = options->route,
        .tensor_cores = profile->tensor_cores && options->vendor_instructions != OCLA_VENDOR_OFF,
        .profile = *profile,
    };
}

static ocla_status create_queue(ocla_context *context)
{
    TRY(device_choose(context->options.device, &context->device, &context->info));
    cl_int code = CL_SUCCESS;
    context->driver_context = clCreateContext(NULL, 1, &context->device, NULL, NULL, &code);
    TRY(driver_status(code, "creating a context"));
    context->queue =
        clCreateCommandQueue(context->driver_context, context->device,
                             context->options.statistics ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    return driver_status(code, "creating a queue");
}

static ocla_status ask_queue(cl_command_queue queue, cl_command_queue_info what, size_t size,
                             void *value)
{
    return driver_status(clGetCommandQueueInfo(queue, what, size, value, NULL),
                         "describing the queue");
}

static ocla_status adopt_queue(ocla_context *context, cl_command_queue queue)
{
    cl_command_queue_properties properties = 0;
    cl_context driver_context = NULL;
    TRY(ask_queue(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties));
    TRY(ask_queue(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &driver_context));
    TRY(ask_queue(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &context->device));
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return FAIL(OCLA_ERROR_ARGUMENT,
                    "the queue runs out of order, and the library needs one that runs in order");
    if (context->options.statistics && !(properties & CL_QUEUE_PROFILING_ENABLE))
        return FAIL(OCLA_ERROR_ARGUMENT,
                    "statistics need a queue that was made with CL_QUEUE_PROFILING_ENABLE");
    TRY(device_describe(context->device, &context->info));
    TRY(driver_status(clRetainContext(driver_context), "retaining the context"));
    context->driver_context = driver_context;
    TRY(driver_status(clRetainCommandQueue(queue), "retaining the queue"));
    context->queue = queue;
    context->adopted = true;
    return OCLA_OK;
}

static ocla_status start(ocla_context *context, cl_command_queue queue, const ocla_options *options)
{
    TRY(options_resolve(options, &context->options));
    TRY(disk_cache_open(&context->disk));
    context->lock = system_lock_create();
    if (!context->lock)
        return FAIL_HOST_MEMORY();
    TRY(queue ? adopt_queue(context, queue) : create_queue(context));
    context->options.device = NULL;
    device_profile profile;
    TRY(profile_load(&context->info, &profile));
    context->traits = choose_traits(&context->info, &context->options, &profile);
    bool hardware_f64 = false;
    if (context->options.fp64 != OCLA_FP64_EMULATE)
        TRY(probe_fp64(context, &hardware_f64));
    context->traits.soft_f64 = !hardware_f64;
    return buffers_set_budget(context, context->options.budget);
}

/* A command that has not finished may still be reading the host memory that is about to be freed,
 * so a wait that fails is tried once more. */
static void drain(const ocla_context *context)
{
    if (context->queue && clFinish(context->queue) != CL_SUCCESS)
        clFinish(context->queue);
}

static void destroy(ocla_context *context)
{
    drain(context);
    ledger_settle(context);
    bus_close(context);
    drain(context);
    if (context->on_close)
        context->on_close(context);
    buffers_close(context);
    programs_close(&context->programs);
    if (context->queue)
        clReleaseCommandQueue(context->queue);
    if (context->driver_context)
        clReleaseContext(context->driver_context);
    if (context->rehearsing)
        system_lock_release(context->lock);
    system_lock_destroy(context->lock);
    free(context);
}

/* PoCL 3 to 5 count a loaded kernel's users by the hash of its program, and can abort when two
 * queues run it at once. So contexts that are open together there get copies of their own. Needs
 * LOCK_CONTEXT_LIST. */
static int free_copy_number(const ocla_context *context)
{
    int number = 0;
    for (const ocla_context *other = open_contexts; other && device_is_pocl(&context->info);) {
        const bool taken = device_is_pocl(&other->info) && other->copy_number == number;
        number += taken;
        other = taken ? open_contexts : other->next_open;
    }
    return number;
}

ocla_status context_open(cl_command_queue queue, const ocla_options *options,
                         ocla_context **context)
{
    if (!context)
        return FAIL(OCLA_ERROR_ARGUMENT, "the place for the context is NULL");
    *context = NULL;
    ocla_context *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_HOST_MEMORY();
    const ocla_status status = start(made, queue, options);
    if (status != OCLA_OK) {
        destroy(made);
        return status;
    }
    global_lock_acquire(LOCK_CONTEXT_LIST);
    made->copy_number = free_copy_number(made);
    made->next_open = open_contexts;
    open_contexts = made;
    global_lock_release(LOCK_CONTEXT_LIST);
    *context = made;
    return OCLA_OK;
}

ocla_status ocla_open(const ocla_options *options, ocla_context **context)
{
    error_begin("ocla_open");
    return context_open(NULL, options, context);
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
