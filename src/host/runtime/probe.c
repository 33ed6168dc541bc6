#include "runtime/probe.h"

#include "base/arithmetic.h"
#include "runtime/context.h"
#include "runtime/source.h"

#include <math.h>
#include <stdlib.h>

typedef struct probe_objects {
    cl_program program;
    cl_kernel kernel;
    cl_command_queue queue;
    cl_mem memory;
} probe_objects;

static cl_int build(const ocla_context *context, const char *source, probe_objects *made)
{
    cl_int code = CL_SUCCESS;
    made->program = clCreateProgramWithSource(context->driver_context, 1, &source, NULL, &code);
    if (code == CL_SUCCESS)
        code = clBuildProgram(made->program, 1, &context->device,
                              "-cl-std=CL1.2 -DGROUP_SIZE=1 -DUSES_F64=1 -DSOFT_F64=0", NULL, NULL);
    if (code == CL_SUCCESS)
        made->kernel = clCreateKernel(made->program, "probe", &code);
    return code;
}

static cl_int execute(const ocla_context *context, probe_objects *made, double *values,
                      size_t bytes)
{
    const size_t one = 1;
    cl_int code = CL_SUCCESS;
    made->queue = clCreateCommandQueue(context->driver_context, context->device, 0, &code);
    if (code == CL_SUCCESS)
        made->memory =
            clCreateBuffer(context->driver_context, CL_MEM_COPY_HOST_PTR, bytes, values, &code);
    if (code == CL_SUCCESS)
        code = clSetKernelArg(made->kernel, 0, sizeof(cl_mem), &made->memory);
    if (code == CL_SUCCESS)
        code =
            clEnqueueNDRangeKernel(made->queue, made->kernel, 1, NULL, &one, &one, 0, NULL, NULL);
    if (code == CL_SUCCESS)
        code = clEnqueueReadBuffer(made->queue, made->memory, CL_TRUE, 0, bytes, values, 0, NULL,
                                   NULL);
    return code;
}

static void release(const probe_objects *made)
{
    if (made->memory)
        clReleaseMemObject(made->memory);
    if (made->queue)
        clReleaseCommandQueue(made->queue);
    if (made->kernel)
        clReleaseKernel(made->kernel);
    if (made->program)
        clReleaseProgram(made->program);
}

/* The operands need all 53 bits and the whole range of exponents. */
static ocla_status run_probe(const ocla_context *context, bool *works)
{
    const double x = 0x1.23456789abcdfp-600, y = 0x1.fedcba9876543p+450, z = -x * y;
    double values[] = {x, y, z};
    const double expected[] = {fma(x, y, z), x / y, sqrt(y)};
    char *source = NULL;
    TRY(source_expand("probe.cl", &source));
    probe_objects made = {0};
    cl_int code = build(context, source, &made);
    free(source);
    const bool refused = code == CL_BUILD_PROGRAM_FAILURE || code == CL_INVALID_KERNEL;
    if (code == CL_SUCCESS)
        code = execute(context, &made, values, sizeof values);
    release(&made);
    *works = true;
    for (int i = 0; i < COUNT_OF(values); i++)
        *works = *works && values[i] == expected[i];
    return refused ? OCLA_OK : driver_status(code, "trying fp64");
}

ocla_status probe_fp64(const ocla_context *context, bool *works)
{
    *works = false;
    if (!context->info.fp64)
        return OCLA_OK;
    const cache_key key = disk_cache_key(context, "fp64 probe", "");
    size_t bytes = 0;
    char *record = disk_cache_load(context, key, &bytes);
    *works = record != NULL;
    free(record);
    if (*works)
        return OCLA_OK;
    global_lock_acquire(LOCK_DISCOVERY); /* PoCL may abort if two queues run one program */
    const ocla_status status = run_probe(context, works);
    global_lock_release(LOCK_DISCOVERY);
    TRY(status);
    if (*works)
        disk_cache_store(context, key, "passed", sizeof "passed");
    return OCLA_OK;
}
