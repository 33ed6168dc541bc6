/* The device's own limits, in plain OpenCL: copy bandwidth, an empty kernel, and transfers. */
#include "runners/runner.h"
#include "runners/session.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TRY_CL(call) TRY(opencl_fault(call))

static struct held_probe {
    cl_mem device, pinned;
    void *host;
    size_t bytes;
    bool downloads;
} held;

static cl_kernel empty_kernel;

static fault create_buffer(cl_mem_flags flags, size_t bytes, cl_mem *buffer)
{
    cl_int status;
    *buffer = clCreateBuffer(session_handles()->context, flags, bytes, NULL, &status);
    return opencl_fault(status);
}

static fault build(const char *source, cl_kernel *kernel)
{
    cl_int status;
    cl_program program =
        clCreateProgramWithSource(session_handles()->context, 1, &source, NULL, &status);
    TRY_CL(status);
    status = clBuildProgram(program, 1, &session_handles()->device, "", NULL, NULL);
    if (status == CL_SUCCESS)
        *kernel = clCreateKernel(program, "probe", &status);
    clReleaseProgram(program);
    return opencl_fault(status);
}

/* With a NULL `group` the driver chooses one, which takes it some microseconds. */
static fault launch(cl_kernel kernel, size_t items, const size_t *group)
{
    cl_command_queue queue = session_handles()->queue;
    TRY_CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, group, 0, NULL, NULL));
    return opencl_fault(clFinish(queue));
}

static void release(void)
{
    cl_command_queue queue = session_handles()->queue;
    if (held.pinned && held.host)
        clEnqueueUnmapMemObject(queue, held.pinned, held.host, 0, NULL, NULL);
    else
        free(held.host);
    clFinish(queue);
    if (held.pinned)
        clReleaseMemObject(held.pinned);
    if (held.device)
        clReleaseMemObject(held.device);
    held = (struct held_probe){0};
}

/* Work that is too large for any cache, and has few operations to a byte. */
static bool is_bound_by_memory(const problem *p)
{
    return p->bytes >= 0x1p26 && p->flops < 10 * p->bytes &&
           p->work.operation->family != FAMILY_TRANSFER;
}

/* Copies one half of a buffer of random values to the other, by the driver and by a kernel in
 * turn, and keeps the best rate. */
static fault time_copies(cl_kernel kernel, double *bytes_per_second)
{
    cl_command_queue queue = session_handles()->queue;
    const size_t half =
        (size_t)fmin(0x1p29, exp2(logb((double)session_device()->max_allocation / 2)));
    TRY(create_buffer(CL_MEM_READ_WRITE, 2 * half, &held.device));
    TRY_CL(clEnqueueWriteBuffer(queue, held.device, CL_TRUE, 0, half,
                                stream_values(STREAM_SIGNED, OCLA_F32, (int64_t)half / 4), 0, NULL,
                                NULL));
    TRY_CL(clSetKernelArg(kernel, 0, sizeof(cl_mem), &held.device));
    for (int run = 0; run < 10; run++) {
        const double start = seconds_now();
        if (run % 2)
            TRY(launch(kernel, half / 16, NULL));
        else
            TRY_CL(
                clEnqueueCopyBuffer(queue, held.device, held.device, 0, half, half, 0, NULL, NULL));
        TRY_CL(clFinish(queue));
        *bytes_per_second = fmax(*bytes_per_second, 2 * (double)half / (seconds_now() - start));
    }
    return NULL;
}

/* The time in which the problem's bytes would move at the rate of a large copy. */
static fault time_at_copy_rate(const problem *p, double budget, double *seconds)
{
    static double bytes_per_second;
    (void)budget;
    if (bytes_per_second == 0) {
        cl_kernel kernel = NULL;
        TRY(build("kernel void probe(global uint4 *x)"
                  "{ x[get_global_size(0) + get_global_id(0)] = x[get_global_id(0)]; }",
                  &kernel));
        const fault failed = time_copies(kernel, &bytes_per_second);
        clReleaseKernel(kernel);
        release();
        TRY(failed);
    }
    *seconds = p->bytes / bytes_per_second;
    return NULL;
}

const runner copy_runner = {is_bound_by_memory, .time = time_at_copy_rate};

static bool is_tiny(const problem *p)
{
    return p->bytes <= 0x1p20;
}

static fault prepare_empty_kernel(const problem *p, result *got)
{
    (void)p, (void)got;
    return build("kernel void probe(void) {}", &empty_kernel);
}

static fault call_empty_kernel(void)
{
    return launch(empty_kernel, 1, &(size_t){1});
}

static void release_empty_kernel(void)
{
    if (empty_kernel)
        clReleaseKernel(empty_kernel);
    empty_kernel = NULL;
}

const runner empty_kernel_runner = {is_tiny, prepare_empty_kernel, call_empty_kernel,
                                    .release = release_empty_kernel};

static bool is_transfer(const problem *p)
{
    return p->work.operation->family == FAMILY_TRANSFER;
}

static fault prepare_transfer(const problem *p, void *host)
{
    held.host = memcpy(host, operand_values(p, 0), (size_t)p->bytes);
    held.bytes = (size_t)p->bytes;
    held.downloads = p->work.operation->downloads;
    TRY(create_buffer(CL_MEM_READ_WRITE, held.bytes, &held.device));
    return opencl_fault(clEnqueueWriteBuffer(session_handles()->queue, held.device, CL_TRUE, 0,
                                             held.bytes, host, 0, NULL, NULL));
}

static fault prepare_plain(const problem *p, result *got)
{
    (void)got;
    return prepare_transfer(p, resize(NULL, 1, (size_t)p->bytes));
}

static fault prepare_pinned(const problem *p, result *got)
{
    (void)got;
    cl_int status;
    TRY(create_buffer(CL_MEM_ALLOC_HOST_PTR, (size_t)p->bytes, &held.pinned));
    void *host =
        clEnqueueMapBuffer(session_handles()->queue, held.pinned, CL_TRUE,
                           CL_MAP_READ | CL_MAP_WRITE, 0, (size_t)p->bytes, 0, NULL, NULL, &status);
    TRY_CL(status);
    return prepare_transfer(p, host);
}

static fault transfer(void)
{
    cl_command_queue queue = session_handles()->queue;
    if (held.downloads)
        TRY_CL(clEnqueueReadBuffer(queue, held.device, CL_TRUE, 0, held.bytes, held.host, 0, NULL,
                                   NULL));
    else
        TRY_CL(clEnqueueWriteBuffer(queue, held.device, CL_TRUE, 0, held.bytes, held.host, 0, NULL,
                                    NULL));
    return opencl_fault(clFinish(queue));
}

const runner plain_transfer_runner = {is_transfer, prepare_plain, transfer, .release = release};
const runner pinned_transfer_runner = {is_transfer, prepare_pinned, transfer, .release = release};
