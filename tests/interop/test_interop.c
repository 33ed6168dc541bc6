#include "support/workloads.h"

#include <oclinalg/opencl.h>

#include <string.h>

#define REQUIRE_CL(call) cr_assert_eq(call, CL_SUCCESS)

/* The application: a context and a queue of its own, and ours on top of them. */
static cl_device_id device;
static cl_context own_context;
static cl_command_queue own_queue;
static ocla_context *adopted;
static cl_mem buffers[8];
static int buffer_count;

static void start_application(void)
{
    ocla_native_handles handles;
    REQUIRE_OK(ocla_native_context(test_context(), &handles));
    device = handles.device;
    cl_int code = CL_SUCCESS;
    own_context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    own_queue = clCreateCommandQueue(own_context, device, 0, &code);
    REQUIRE_CL(code);
    REQUIRE_OK(ocla_adopt_queue(own_queue, &(ocla_options){.route = OCLA_ROUTE_OWN}, &adopted));
}

static void end_application(void)
{
    ocla_close(adopted);
    while (buffer_count > 0)
        clReleaseMemObject(buffers[--buffer_count]);
    clReleaseCommandQueue(own_queue);
    clReleaseContext(own_context);
}

TestSuite(interop, .init = start_application, .fini = end_application);

/* Holds 0, 1, 2 and so on, as f32. */
static cl_mem own_buffer(cl_mem_flags flags, int count)
{
    float *values = test_allocate(count, sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = (float)i;
    cl_int code = CL_SUCCESS;
    buffers[buffer_count] = clCreateBuffer(own_context, flags | CL_MEM_COPY_HOST_PTR,
                                           (size_t)count * sizeof *values, values, &code);
    REQUIRE_CL(code);
    return buffers[buffer_count++];
}

static float read_element(cl_mem buffer, int64_t index)
{
    float value = -1;
    REQUIRE_CL(clEnqueueReadBuffer(own_queue, buffer, CL_TRUE, (size_t)index * sizeof value,
                                   sizeof value, &value, 0, NULL, NULL));
    return value;
}

static ocla_array wrap(cl_mem buffer, ocla_shape shape, int64_t offset)
{
    ocla_array a = {0};
    REQUIRE_OK(ocla_wrap(adopted, buffer, OCLA_F32, shape, NULL, offset, &a));
    return a;
}

Test(interop, works_in_the_applications_buffers_with_no_copy)
{
    cl_mem input = own_buffer(CL_MEM_READ_ONLY, 8), output = own_buffer(CL_MEM_READ_WRITE, 6);
    ocla_array reversed = {0}, out = wrap(output, OCLA_SHAPE(4), 1);
    REQUIRE_OK(
        ocla_wrap(adopted, input, OCLA_F32, OCLA_SHAPE(4), (const int64_t[]){-2}, 7, &reversed));
    REQUIRE_OK(ocla_add(reversed, reversed, &out));
    const float expected[] = {0, 14, 10, 6, 2, 5};
    for (int i = 0; i < 6; i++)
        cr_assert_eq(read_element(output, i), expected[i]);
    const ocla_counters counters = counters_of(adopted);
    cr_assert_eq(counters.buffers_created + counters.copies + counters.bytes_uploaded, 0);

    REQUIRE_OK(ocla_free(&out));
    ocla_close(adopted);
    adopted = NULL;
    cr_assert_eq(read_element(output, 1), 14,
                 "the queue and the buffer are still the application's");
}

/* Nothing can run until the gate opens, so a call that waited for the device would never return. */
static void run_behind_a_gate(void)
{
    const ocla_array a = wrap(own_buffer(CL_MEM_READ_WRITE, 256 * 8), OCLA_SHAPE(256, 8), 0);
    cl_event gate = clCreateUserEvent(own_context, NULL);
    REQUIRE_CL(clEnqueueBarrierWithWaitList(own_queue, 1, &gate, NULL));
    ocla_array small = {0};
    REQUIRE_OK(ocla_upload(adopted, OCLA_F32, OCLA_SHAPE_0D, &(float){3}, &small));
    for (int i = 0; i < workload_count; i++) {
        ocla_array out = {0};
        if (!workloads[i].solves)
            REQUIRE_OK(workloads[i].run(a, a, &out));
        REQUIRE_OK(ocla_free(&out));
    }
    REQUIRE_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    clReleaseEvent(gate);
    REQUIRE_VALUES(small, OCLA_SHAPE_0D, 3);
}

Test(interop, only_solves_wait_on_the_host_by_either_route, .timeout = 300)
{
    if (test_is_small())
        cr_skip_test("the simulator runs its queue in the caller's thread");
    run_behind_a_gate();
    ocla_close(adopted);
    REQUIRE_OK(ocla_adopt_queue(own_queue, &(ocla_options){.route = OCLA_ROUTE_CLBLAST}, &adopted));
    run_behind_a_gate();
}

Test(interop, sees_overlap_between_wraps_of_one_buffer_and_its_parts)
{
    enum { COUNT = 100000, SHIFT = 1024 };
    const int count = test_is_small() ? 2 * SHIFT + 100 : COUNT;
    cl_mem whole = own_buffer(CL_MEM_READ_WRITE, count);
    const cl_buffer_region region = {SHIFT * sizeof(float),
                                     (size_t)(count - SHIFT) * sizeof(float)};
    cl_int code = CL_SUCCESS;
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
    REQUIRE_CL(code);
    buffers[buffer_count++] = part;
    const ocla_array from = wrap(whole, OCLA_SHAPE(count - SHIFT), 0);
    ocla_array to = wrap(part, OCLA_SHAPE(count - SHIFT), 0), outside = {0};
    REQUIRE_OK(ocla_add(from, from, &to));
    const wide *values = test_values(to);
    for (int i = 0; i < count - SHIFT; i++)
        if (values[i] != 2 * i)
            cr_assert_fail("element %d was read after it was overwritten", i);
    cr_assert_eq(read_element(whole, count - 1), 2.0f * (float)(count - SHIFT - 1));
    REQUIRE_ERROR(ocla_wrap(adopted, part, OCLA_F32, OCLA_SHAPE(2), NULL, -1, &outside),
                  OCLA_ERROR_SHAPE, "outside its buffer");
}

Test(interop, refuses_what_it_cannot_use)
{
    cl_mem buffer = own_buffer(CL_MEM_READ_WRITE, 6);
    ocla_array a = {0};
    REQUIRE_ERROR(ocla_wrap(test_context(), buffer, OCLA_F32, OCLA_SHAPE(6), NULL, 0, &a),
                  OCLA_ERROR_HANDLE, "another OpenCL context");
    REQUIRE_ERROR(ocla_wrap(adopted, buffer, OCLA_F32, OCLA_SHAPE(6), NULL, 1, &a),
                  OCLA_ERROR_SHAPE, "outside its buffer of 6 elements");
    REQUIRE_ERROR(
        ocla_wrap(adopted, buffer, OCLA_F64, OCLA_SHAPE(2), (const int64_t[]){INT64_MAX}, 1, &a),
        OCLA_ERROR_SHAPE, "outside its buffer");
    REQUIRE_ERROR(
        ocla_wrap(adopted, own_buffer(CL_MEM_WRITE_ONLY, 6), OCLA_F32, OCLA_SHAPE(6), NULL, 0, &a),
        OCLA_ERROR_ARGUMENT, "write-only");
    REQUIRE_ERROR(ocla_wrap(adopted, NULL, OCLA_F32, OCLA_SHAPE(6), NULL, 0, &a),
                  OCLA_ERROR_ARGUMENT, "NULL");
    REQUIRE_OK(ocla_rehearsal_begin(adopted));
    REQUIRE_ERROR(ocla_wrap(adopted, buffer, OCLA_F32, OCLA_SHAPE(6), NULL, 0, &a),
                  OCLA_ERROR_ARGUMENT, "rehearsal");
    REQUIRE_OK(ocla_rehearsal_end(adopted, NULL));
    cr_assert_eq(usage_of(adopted).arrays, 0);
    REQUIRE_ERROR(ocla_fill(wrap(own_buffer(CL_MEM_READ_ONLY, 6), OCLA_SHAPE(6), 0), OCLA_REAL(1)),
                  OCLA_ERROR_ARGUMENT, "read-only");

    ocla_context *context = NULL;
    REQUIRE_ERROR(ocla_adopt_queue(NULL, NULL, &context), OCLA_ERROR_ARGUMENT, "NULL");
    REQUIRE_ERROR(ocla_adopt_queue(own_queue, &(ocla_options){.statistics = true}, &context),
                  OCLA_ERROR_ARGUMENT, "CL_QUEUE_PROFILING_ENABLE");
}

/* A CPU's driver runs kernels in this memory itself, where a misaligned vector is a crash. */
Test(interop, host_memory_is_used_only_as_its_alignment_allows)
{
    enum { COUNT = 1024 };
    static _Alignas(128) float values[COUNT + 4];
    for (int i = 0; i < COUNT + 4; i++)
        values[i] = 1;
    for (int skipped = 1; skipped <= 4; skipped += 3)
        buffers[buffer_count++] =
            clCreateBuffer(own_context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR,
                           COUNT * sizeof *values, values + skipped, NULL);
    ocla_close(adopted);
    REQUIRE_OK(ocla_adopt_queue(own_queue, &(ocla_options){.route = OCLA_ROUTE_CLBLAST}, &adopted));
    ocla_array refused = {0}, sum = {0};
    REQUIRE_ERROR(ocla_wrap(adopted, buffers[0], OCLA_F32, OCLA_SHAPE(COUNT), NULL, 0, &refused),
                  OCLA_ERROR_ARGUMENT, "not aligned to 16 bytes");
    const ocla_array ones = wrap(buffers[1], OCLA_SHAPE(COUNT), 0);
    REQUIRE_OK(ocla_dotu(ones, ones, &sum));
    REQUIRE_VALUES(sum, OCLA_SHAPE_0D, COUNT);
    cr_assert_eq(counters_of(adopted).clblast_calls, 0);
}

Test(interop, refuses_an_out_of_order_queue)
{
    cl_command_queue queue =
        clCreateCommandQueue(own_context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    if (!queue)
        cr_skip_test("the device has no out-of-order queues");
    ocla_context *context = NULL;
    REQUIRE_ERROR(ocla_adopt_queue(queue, NULL, &context), OCLA_ERROR_ARGUMENT, "out of order");
    cr_assert_null(context);
    clReleaseCommandQueue(queue);
}

Test(interop, wrapped_and_exposed_buffers_never_move_and_are_never_reused)
{
    const ocla_array wrapped = wrap(own_buffer(CL_MEM_READ_WRITE, 256), OCLA_SHAPE(256), 0);
    ocla_array exposed = {0}, other = {0};
    REQUIRE_OK(ocla_set_budget(adopted, 2048));
    REQUIRE_OK(ocla_add(wrapped, wrapped, &exposed));
    cl_mem native = NULL;
    REQUIRE_OK(ocla_native_buffer(exposed, &native));
    REQUIRE_CL(clRetainMemObject(native));
    buffers[buffer_count++] = native;

    for (int i = 0; i < 3; i++)
        REQUIRE_OK(ocla_add(wrapped, wrapped, &(ocla_array){0}));
    cr_assert_eq(counters_of(adopted).evictions, 2);
    REQUIRE_ERROR(ocla_empty(adopted, OCLA_U8, OCLA_SHAPE(2048), &other), OCLA_ERROR_MEMORY,
                  "3072 bytes");
    REQUIRE_ERROR(ocla_set_budget(adopted, 1000), OCLA_ERROR_MEMORY, "cannot move");

    REQUIRE_OK(ocla_free(&exposed));
    REQUIRE_OK(ocla_multiply(wrapped, wrapped, &other));
    cr_assert_eq(read_element(native, 5), 10);
}
