/* An application with its own OpenCL queue, buffers and kernels calls the library between two of
 * its kernels. Nothing is copied, and the host waits only for the final result.
 *
 * The first kernel fills a matrix, the library takes the norm of each row, and the second kernel
 * divides the rows by their norms. */
#include "check.h"

#include <oclinalg/opencl.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 100, COLUMNS = 2, SKIPPED = 77 };

static const char *source = "kernel void fill(global float2 *rows)\n"
                            "{\n"
                            "    const size_t i = get_global_id(0);\n"
                            "    rows[i] = (float2)(3, 4) * (float)(i + 1);\n"
                            "}\n"
                            "kernel void divide(global float2 *rows, global const float *norms)\n"
                            "{\n"
                            "    rows[get_global_id(0)] /= norms[get_global_id(0)];\n"
                            "}\n";

static void check_opencl(cl_int code)
{
    if (code != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", (int)code);
        exit(EXIT_FAILURE);
    }
}

static cl_device_id first_device(void)
{
    cl_platform_id platforms[16];
    cl_uint count = 0;
    cl_device_id device = NULL;
    clGetPlatformIDs(16, platforms, &count);
    for (cl_uint i = 0; i < count && i < 16; i++)
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS)
            return device;
    fputs("there is no OpenCL device\n", stderr);
    exit(SKIPPED);
}

static void run_kernel(cl_command_queue queue, cl_program program, const char *name, cl_uint count,
                       const cl_mem *buffers)
{
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, name, &code);
    check_opencl(code);
    for (cl_uint i = 0; i < count; i++)
        check_opencl(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    check_opencl(
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ROWS}, NULL, 0, NULL, NULL));
    clReleaseKernel(kernel);
}

int main(void)
{
    float result[ROWS][COLUMNS];
    cl_int code = CL_SUCCESS;
    cl_device_id device = first_device();
    cl_context opencl = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    check_opencl(code);
    cl_command_queue queue = clCreateCommandQueue(opencl, device, 0, &code);
    check_opencl(code);
    cl_mem matrix = clCreateBuffer(opencl, CL_MEM_READ_WRITE, sizeof result, NULL, &code);
    check_opencl(code);
    cl_program program = clCreateProgramWithSource(opencl, 1, &source, NULL, &code);
    check_opencl(code);
    check_opencl(clBuildProgram(program, 1, &device, "", NULL, NULL));

    ocla_context *context = NULL;
    ocla_array rows = {0}, norms = {0};
    cl_mem norms_buffer = NULL;
    check(ocla_adopt_queue(queue, NULL, &context));
    check(ocla_wrap(context, matrix, OCLA_F32, OCLA_SHAPE(ROWS, COLUMNS), NULL, 0, &rows));

    run_kernel(queue, program, "fill", 1, &matrix);
    check(ocla_norm(rows, 2, OCLA_AXES(1), &norms));
    check(ocla_native_buffer(norms, &norms_buffer));
    run_kernel(queue, program, "divide", 2, (const cl_mem[]){matrix, norms_buffer});
    check_opencl(
        clEnqueueReadBuffer(queue, matrix, CL_TRUE, 0, sizeof result, result, 0, NULL, NULL));

    ocla_close(context);
    clReleaseProgram(program);
    clReleaseMemObject(matrix);
    clReleaseCommandQueue(queue);
    clReleaseContext(opencl);

    int right = 0;
    for (int i = 0; i < ROWS; i++)
        right += fabsf(result[i][0] - 0.6f) < 1e-6f && fabsf(result[i][1] - 0.8f) < 1e-6f;
    printf("%d of %d rows are (0.6, 0.8)\n", right, ROWS);
    return right == ROWS ? EXIT_SUCCESS : EXIT_FAILURE;
}
