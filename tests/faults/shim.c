#define _GNU_SOURCE /* NOLINT: for RTLD_NEXT */
#include "faults/shim.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <sched.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_int_least64_t alive[SHIM_KINDS], to_skip, to_fail;
static atomic_int_least64_t device_bytes, released_bytes, peak_bytes, memory_limit;
static atomic_int failure_code, callbacks_due;
static atomic_bool is_lazy;
static const char *_Atomic first_failure;

shim_census shim_count(void)
{
    while (callbacks_due > 0)
        sched_yield();
    shim_census census;
    for (int kind = 0; kind < SHIM_KINDS; kind++)
        census.alive[kind] = alive[kind];
    return census;
}

void shim_fail(int64_t skip, int64_t count, int code)
{
    first_failure = NULL;
    failure_code = code;
    to_skip = skip;
    to_fail = count;
}

const char *shim_recover(void)
{
    to_fail = 0;
    return first_failure;
}

void shim_limit_memory(int64_t bytes, bool lazy)
{
    memory_limit = bytes;
    is_lazy = lazy;
}

int64_t shim_take_peak(void)
{
    return atomic_exchange(&peak_bytes, device_bytes);
}

/* The worst driver keeps a released buffer until the host has waited for the queue. */
static void note_wait(void)
{
    device_bytes -= atomic_exchange(&released_bytes, 0);
}

static bool fails(const char *function)
{
    if (to_fail <= 0 || to_skip-- > 0)
        return false;
    to_fail--;
    const char *none = NULL;
    atomic_compare_exchange_strong(&first_failure, &none, function);
    return true;
}

/* The linker's --wrap sends the calls of the library's own objects here. */
/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
void *__real_malloc(size_t bytes), *__wrap_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t bytes), *__wrap_realloc(void *block, size_t bytes);
void __real_free(void *block), __wrap_free(void *block);

static void *counted(void *block)
{
    alive[SHIM_HOST_BLOCKS] += block != NULL;
    return block;
}

void *__wrap_malloc(size_t bytes)
{
    return fails("malloc") ? NULL : counted(__real_malloc(bytes));
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails("malloc") ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *block, size_t bytes)
{
    if (!block)
        return __wrap_malloc(bytes);
    return fails("malloc") ? NULL : __real_realloc(block, bytes);
}

void __wrap_free(void *block)
{
    alive[SHIM_HOST_BLOCKS] -= block != NULL;
    __real_free(block);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

/* NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name) */
#define REAL(name) (__extension__(__typeof__(name) *) dlsym(RTLD_NEXT, #name))

#define PLAIN(name, parameters, arguments)                         \
    cl_int name parameters                                         \
    {                                                              \
        return fails(#name) ? failure_code : REAL(name) arguments; \
    }

#define QUERY(name, type)                                                              \
    PLAIN(name, (type object, cl_uint what, size_t size, void *value, size_t *needed), \
          (object, what, size, value, needed))

/* The parameters end with `cl_int *code`. */
#define CREATE(kind, type, name, parameters, arguments) \
    type name parameters                                \
    {                                                   \
        if (fails(#name))                               \
            return refuse(code, failure_code);          \
        type made = REAL(name) arguments;               \
        alive[kind] += made != NULL;                    \
        return made;                                    \
    }

#define COUNT_REFERENCES(kind, type, noun)    \
    cl_int clRetain##noun(type object)        \
    {                                         \
        if (fails("clRetain" #noun))          \
            return failure_code;              \
        alive[kind]++;                        \
        return REAL(clRetain##noun)(object);  \
    }                                         \
    cl_int clRelease##noun(type object)       \
    {                                         \
        alive[kind]--;                        \
        return REAL(clRelease##noun)(object); \
    }

#define WAITS cl_uint waits, const cl_event *list, cl_event *event
#define ENQUEUE(name, needs_memory, parameters, arguments) \
    cl_int name parameters                                 \
    {                                                      \
        if (fails(#name))                                  \
            return failure_code;                           \
        if (needs_memory && is_lazy && is_over_limit(0))   \
            return CL_MEM_OBJECT_ALLOCATION_FAILURE;       \
        const cl_int code = REAL(name) arguments;          \
        alive[SHIM_EVENTS] += code == CL_SUCCESS && event; \
        return code;                                       \
    }

static void *refuse(cl_int *code, cl_int failure)
{
    if (code)
        *code = failure;
    return NULL;
}

static bool is_over_limit(int64_t more)
{
    return memory_limit > 0 && device_bytes + more > memory_limit;
}

/* Page-locked buffers take none of the device's memory. */
static int64_t device_size(cl_mem memory)
{
    size_t bytes = 0;
    cl_mem_flags flags = 0;
    REAL(clGetMemObjectInfo)(memory, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    REAL(clGetMemObjectInfo)(memory, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    return flags & CL_MEM_ALLOC_HOST_PTR ? 0 : (int64_t)bytes;
}

cl_int clRetainMemObject(cl_mem memory)
{
    if (fails("clRetainMemObject"))
        return failure_code;
    alive[SHIM_BUFFERS]++;
    device_bytes += device_size(memory);
    return REAL(clRetainMemObject)(memory);
}

cl_int clReleaseMemObject(cl_mem memory)
{
    alive[SHIM_BUFFERS]--;
    released_bytes += device_size(memory);
    return REAL(clReleaseMemObject)(memory);
}

typedef void(CL_CALLBACK *event_callback)(cl_event event, cl_int state, void *user);
static _Atomic event_callback only_callback;

static void CL_CALLBACK call_back(cl_event event, cl_int state, void *user)
{
    const event_callback notify = only_callback;
    notify(event, state, user);
    callbacks_due--;
}

cl_int clSetEventCallback(cl_event event, cl_int state, event_callback notify, void *user)
{
    only_callback = notify;
    callbacks_due++;
    const cl_int code = REAL(clSetEventCallback)(event, state, call_back, user);
    callbacks_due -= code != CL_SUCCESS;
    return code;
}

cl_int clFinish(cl_command_queue queue)
{
    if (fails("clFinish"))
        return failure_code;
    note_wait();
    return REAL(clFinish)(queue);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset,
                           size_t size, void *host, WAITS)
{
    if (fails("clEnqueueReadBuffer"))
        return failure_code;
    if (blocks)
        note_wait();
    alive[SHIM_EVENTS] += event != NULL;
    return REAL(clEnqueueReadBuffer)(queue, memory, blocks, offset, size, host, waits, list, event);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code)
{
    const int64_t bytes = flags & CL_MEM_ALLOC_HOST_PTR ? 0 : (int64_t)size;
    if (fails("clCreateBuffer"))
        return refuse(code, failure_code);
    if (!is_lazy && is_over_limit(bytes))
        return refuse(code, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    cl_mem made = REAL(clCreateBuffer)(context, flags, size, host, code);
    if (made) {
        alive[SHIM_BUFFERS]++;
        const int64_t now = atomic_fetch_add(&device_bytes, bytes) + bytes;
        peak_bytes = now > peak_bytes ? now : peak_bytes;
    }
    return made;
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t size, WAITS, cl_int *code)
{
    if (fails("clEnqueueMapBuffer"))
        return refuse(code, failure_code);
    return REAL(clEnqueueMapBuffer)(queue, memory, blocks, flags, offset, size, waits, list, event,
                                    code);
}

/* clang-format off */
COUNT_REFERENCES(SHIM_CONTEXTS, cl_context, Context)
COUNT_REFERENCES(SHIM_QUEUES, cl_command_queue, CommandQueue)
COUNT_REFERENCES(SHIM_PROGRAMS, cl_program, Program)
COUNT_REFERENCES(SHIM_KERNELS, cl_kernel, Kernel)
COUNT_REFERENCES(SHIM_EVENTS, cl_event, Event)

CREATE(SHIM_CONTEXTS, cl_context, clCreateContext,
       (const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
        void (CL_CALLBACK *notify)(const char *, const void *, size_t, void *), void *user,
        cl_int *code),
       (properties, count, devices, notify, user, code))
CREATE(SHIM_QUEUES, cl_command_queue, clCreateCommandQueue,
       (cl_context context, cl_device_id device, cl_command_queue_properties flags, cl_int *code),
       (context, device, flags, code))
CREATE(SHIM_PROGRAMS, cl_program, clCreateProgramWithSource,
       (cl_context context, cl_uint count, const char **texts, const size_t *sizes, cl_int *code),
       (context, count, texts, sizes, code))
CREATE(SHIM_PROGRAMS, cl_program, clCreateProgramWithBinary,
       (cl_context context, cl_uint count, const cl_device_id *devices, const size_t *sizes,
        const unsigned char **binaries, cl_int *codes, cl_int *code),
       (context, count, devices, sizes, binaries, codes, code))
CREATE(SHIM_KERNELS, cl_kernel, clCreateKernel,
       (cl_program program, const char *name, cl_int *code), (program, name, code))

QUERY(clGetPlatformInfo, cl_platform_id)
QUERY(clGetDeviceInfo, cl_device_id)
QUERY(clGetCommandQueueInfo, cl_command_queue)
QUERY(clGetMemObjectInfo, cl_mem)
QUERY(clGetProgramInfo, cl_program)
QUERY(clGetEventInfo, cl_event)
QUERY(clGetEventProfilingInfo, cl_event)

PLAIN(clGetPlatformIDs, (cl_uint room, cl_platform_id *ids, cl_uint *count), (room, ids, count))
PLAIN(clGetDeviceIDs,
      (cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids, cl_uint *n),
      (platform, type, room, ids, n))
PLAIN(clBuildProgram,
      (cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
       void (CL_CALLBACK *notify)(cl_program, void *), void *user),
      (program, count, devices, options, notify, user))
PLAIN(clGetKernelWorkGroupInfo,
      (cl_kernel kernel, cl_device_id device, cl_uint what, size_t size, void *value, size_t *n),
      (kernel, device, what, size, value, n))
PLAIN(clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value),
      (kernel, index, size, value))
PLAIN(clWaitForEvents, (cl_uint count, const cl_event *events), (count, events))
PLAIN(clFlush, (cl_command_queue queue), (queue))

ENQUEUE(clEnqueueNDRangeKernel, true,
        (cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
         const size_t *global, const size_t *local, WAITS),
        (queue, kernel, rank, offset, global, local, waits, list, event))
ENQUEUE(clEnqueueWriteBuffer, true,
        (cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset, size_t size,
         const void *host, WAITS),
        (queue, memory, blocks, offset, size, host, waits, list, event))
ENQUEUE(clEnqueueWriteBufferRect, true,
        (cl_command_queue queue, cl_mem memory, cl_bool blocks, const size_t *to, const size_t *from,
         const size_t *region, size_t to_row, size_t to_slice, size_t from_row, size_t from_slice,
         const void *host, WAITS),
        (queue, memory, blocks, to, from, region, to_row, to_slice, from_row, from_slice, host,
         waits, list, event))
ENQUEUE(clEnqueueMarkerWithWaitList, false, (cl_command_queue queue, WAITS),
        (queue, waits, list, event))
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name) */
