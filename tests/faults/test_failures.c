/* Fails each call to OpenCL and malloc in turn. */
#include "faults/shim.h"
#include "support/workloads.h"

#include "base/arithmetic.h"
#include "runtime/context.h"

#include <oclinalg/opencl.h>

#include <criterion/redirect.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One call fails for no reason that can be mended; or memory runs out once, or for good. */
static const struct fault {
    int64_t count;
    int code;
    const char *name;
} faults[] = {{1, CL_OUT_OF_RESOURCES, "CL_OUT_OF_RESOURCES"},
              {1, CL_MEM_OBJECT_ALLOCATION_FAILURE, "CL_MEM_OBJECT_ALLOCATION_FAILURE"},
              {INT64_MAX, CL_MEM_OBJECT_ALLOCATION_FAILURE, "CL_MEM_OBJECT_ALLOCATION_FAILURE"}};

typedef struct trial {
    const char *name;
    ocla_status (*run)(const struct trial *self, ocla_array *out);
    const workload *work;
    ocla_array a, b;
    uint64_t budget; /* if not 0, the inputs start on the host and other arrays fill the device */
} trial;

TestSuite(failures, .init = skip_on_a_slow_device);

static shim_census settled_census(void)
{
    REQUIRE_OK(ocla_sync(test_context()));
    ocla_statistics statistics;
    REQUIRE_OK(ocla_get_statistics(test_context(), &statistics));
    REQUIRE_OK(ocla_trim(test_context(), 0));
    return shim_count();
}

static void require_true_message(const char *what, const char *failed, const struct fault *fault,
                                 ocla_status status, const char *message)
{
    const bool blames_host =
        strstr(message, "out of host memory") || strstr(message, "CL_OUT_OF_HOST_MEMORY");
    /* CLBlast turns some of the driver's codes into its own. */
    const bool blames_driver = strstr(message, fault->name) || strstr(message, "CLBlast's");
    const bool is_true = fault->count > 1                ? blames_host || blames_driver
                         : strcmp(failed, "malloc") == 0 ? blames_host
                                                         : blames_driver;
    if (!is_true || strncmp(message, "ocla_", 5) != 0 ||
        (status != OCLA_ERROR_MEMORY && status != OCLA_ERROR_DEVICE &&
         status != OCLA_ERROR_NO_DEVICE))
        cr_assert_fail("%s: %s failed with %s, and the call gave status %d and \"%s\"", what,
                       failed, fault->name, (int)status, message);
}

/* Brings the arrays to the same places before each run. */
static void arrange(const trial *test, ocla_array *bystander)
{
    if (test->budget == 0) {
        const ocla_handle handles[] = {test->a.buffer, test->b.buffer, bystander->buffer};
        for (int i = 0; i < COUNT_OF(handles); i++)
            REQUIRE_OK(buffer_acquire(test_context(), handles[i], ACCESS_WRITE, &(cl_mem){NULL}));
        return;
    }
    REQUIRE_OK(ocla_set_budget(test_context(), 1));
    REQUIRE_OK(ocla_set_budget(test_context(), test->budget));
    REQUIRE_OK(ocla_fill(*bystander, OCLA_REAL(3)));
}

/* What a failure must leave as it was. */
typedef struct state {
    uint64_t hashes[3];
    shim_census census;
} state;

static state observe(const trial *test, ocla_array *bystander)
{
    state now = {.hashes = {array_hash(test->a), array_hash(test->b), array_hash(*bystander)}};
    arrange(test, bystander);
    now.census = settled_census();
    return now;
}

/* What has changed, or NULL. */
static const char *difference(const state *before, const state *after)
{
    static const char *const leaks[SHIM_KINDS] = {
        "host memory leaked", "a context leaked", "a queue leaked", "a buffer leaked",
        "a program leaked",   "a kernel leaked",  "an event leaked"};
    for (int kind = 0; kind < SHIM_KINDS; kind++)
        if (before->census.alive[kind] != after->census.alive[kind])
            return leaks[kind];
    return memcmp(before->hashes, after->hashes, sizeof after->hashes) == 0
               ? NULL
               : "an array has changed";
}

static void fail_each_call(const trial *test)
{
    ocla_array out = {0}, bystander = {0};
    REQUIRE_OK(ocla_full(test_context(), OCLA_F32, OCLA_SHAPE((int64_t)test->budget / 4),
                         OCLA_REAL(3), &bystander));
    REQUIRE_OK(test->run(test, &out));
    const uint64_t expected = array_hash(out);
    REQUIRE_OK(ocla_free(&out));
    const state before = observe(test, &bystander);
    int refusals = 0;
    for (const struct fault *fault = faults; fault < faults + COUNT_OF(faults); fault++) {
        const char *failed = "";
        for (int64_t skip = 0; failed; skip++) {
            shim_fail(skip, fault->count, fault->code);
            const ocla_status status = test->run(test, &out);
            failed = shim_recover();
            if (status != OCLA_OK)
                require_true_message(test->name, failed ? failed : "nothing", fault, status,
                                     ocla_last_error());
            refusals += status != OCLA_OK;
            const bool right = status == OCLA_OK ? array_hash(out) == expected : !out.context;
            REQUIRE_OK(ocla_free(&out));
            const state after = observe(test, &bystander);
            const char *harm = right ? difference(&before, &after) : "the output is wrong";
            if (harm)
                cr_assert_fail("%s: after call %lld, %s, failed with %s, %s", test->name,
                               (long long)skip, failed ? failed : "none", fault->name, harm);
        }
    }
    cr_assert_gt(refusals, 0, "%s", test->name);
    REQUIRE_OK(ocla_free(&bystander));
}

static trial with_inputs(ocla_options options, int64_t rows)
{
    test_reopen(options);
    return (trial){.a = test_random(OCLA_F32, OCLA_SHAPE(rows, 8)),
                   .b = test_random(OCLA_F32, OCLA_SHAPE(rows, 8))};
}

static ocla_status run_workload(const trial *test, ocla_array *out)
{
    return test->work->run(test->a, test->b, out);
}

Test(failures, in_every_family_of_operations)
{
    trial test = with_inputs((ocla_options){.route = OCLA_ROUTE_OWN}, 256);
    test.run = run_workload;
    for (test.work = workloads; test.work < workloads + workload_count; test.work++) {
        test.name = test.work->name;
        fail_each_call(&test);
    }
}

/* CLBlast prints each failure that it meets. */
Test(failures, inside_clblast, .init = cr_redirect_stderr)
{
    trial test = with_inputs((ocla_options){.route = OCLA_ROUTE_CLBLAST}, 256);
    test.name = "CLBlast";
    test.run = run_workload;
    test.work = workload_named("product");
    /* If a query to CLBlast fails, our kernel serves. So it is built beforehand, which is no leak,
     * and the values are ones that no order of summing rounds. */
    REQUIRE_OK(ocla_fill(test.a, OCLA_REAL(3)));
    REQUIRE_OK(ocla_fill(test.b, OCLA_REAL(5)));
    ocla_array own = {0};
    test_context()->traits.route = OCLA_ROUTE_OWN;
    REQUIRE_OK(run_workload(&test, &own));
    REQUIRE_OK(ocla_free(&own));
    test_context()->traits.route = OCLA_ROUTE_CLBLAST;
    fail_each_call(&test);
}

Test(failures, while_evicting_restoring_and_timing)
{
    trial test = with_inputs((ocla_options){.statistics = true}, 256);
    test = (trial){"eviction", run_workload, workload_named("elementwise"),
                   test.a,     test.b,       3 * 256 * 8 * 4};
    fail_each_call(&test);
}

static ocla_status through_pinned_memory(const trial *test, ocla_array *out)
{
    const size_t bytes = (size_t)ocla_size(test->a) * sizeof(float);
    void *host = NULL;
    ocla_status status = ocla_host_allocate(test->a.context, bytes, &host);
    if (status == OCLA_OK)
        status = ocla_download(ocla_transpose(test->a), host, bytes);
    if (status == OCLA_OK)
        status = ocla_upload(test->a.context, OCLA_F32, ocla_shape_of(test->a), host, out);
    KEEPING_ERROR(ocla_host_free(test->a.context, host));
    return status;
}

static ocla_status through_host_memory(const trial *test, ocla_array *out)
{
    static float host[(8 << 20) / sizeof(float)];
    TRY(ocla_download(test->a, host, sizeof host));
    return ocla_upload(test->a.context, OCLA_F32, ocla_shape_of(test->a), host, out);
}

Test(failures, in_transfers)
{
    trial test = with_inputs((ocla_options){0}, 256);
    fail_each_call(&(trial){"pinned", through_pinned_memory, .a = test.a, .b = test.b});
    test = with_inputs((ocla_options){.kernels = OCLA_KERNELS_GPU}, (8 << 20) / 32);
    fail_each_call(
        &(trial){"staged", through_host_memory, .a = test.a, .b = ocla_select(test.b, 0, 0)});
}

/* Adopts the queue, wraps a buffer, builds a kernel in the new context, and copies back. */
static ocla_status in_an_adopted_context(const trial *test, ocla_array *out)
{
    ocla_native_handles handles;
    cl_mem memory = NULL;
    ocla_context *adopted = NULL;
    ocla_array wrapped = {0}, sum = {0};
    TRY(ocla_native_context(test->a.context, &handles));
    TRY(ocla_native_buffer(test->a, &memory));
    TRY(ocla_adopt_queue(handles.queue, NULL, &adopted));
    /* Under PoCL's own name, a binary would not be stored at once. */
    strcpy(adopted->info.platform, "renamed");
    ocla_status status =
        ocla_wrap(adopted, memory, OCLA_F32, ocla_shape_of(test->a), NULL, 0, &wrapped);
    if (status == OCLA_OK)
        status = ocla_add(wrapped, wrapped, &sum);
    if (status == OCLA_OK)
        status = ocla_copy_to(test->a.context, sum, out);
    ocla_close(adopted);
    return status;
}

Test(failures, in_interop_and_in_building_a_kernel_with_and_without_the_disk_cache)
{
    trial test = with_inputs((ocla_options){0}, 256);
    test.name = "interop";
    test.run = in_an_adopted_context;
    unsetenv("OCLA_CACHE_SIZE");
    fail_each_call(&test);
    setenv("OCLA_CACHE_SIZE", "0", 1);
    fail_each_call(&test);
}

static ocla_status upload_own_index(ocla_context *context, int member, int64_t index, void *user)
{
    (void)member;
    (void)user;
    return ocla_upload(context, OCLA_I64, OCLA_SHAPE_0D, &index, &(ocla_array){0});
}

/* Every fault opens the members before it again, and a GPU's context can take half a second. */
static const ocla_options members[] = {{.device = "cpu"}, {0}};

static ocla_status in_a_pool(const trial *test, ocla_array *out)
{
    ocla_pool *pool = NULL;
    TRY(ocla_pool_open(COUNT_OF(members), members, &pool));
    const ocla_status status = ocla_parallel_for(pool, 2, 0, upload_own_index, NULL);
    ocla_pool_close(pool);
    return status == OCLA_OK ? ocla_add(test->a, test->b, out) : status;
}

Test(failures, in_opening_and_running_a_pool)
{
    trial test = with_inputs((ocla_options){0}, 256);
    ocla_context *first = NULL;
    if (ocla_open(members, &first) == OCLA_ERROR_NO_DEVICE)
        cr_skip_test("there is no CPU device");
    ocla_close(first);
    test.name = "pool";
    test.run = in_a_pool;
    fail_each_call(&test);
}

Test(failures, a_queued_upload_arrives_though_every_wait_fails_in_closing)
{
    const ocla_array target = test_random(OCLA_F32, OCLA_SHAPE(4));
    ocla_native_handles handles;
    cl_mem memory = NULL;
    ocla_context *adopted = NULL;
    ocla_array wrapped = {0};
    REQUIRE_OK(ocla_native_context(test_context(), &handles));
    REQUIRE_OK(ocla_native_buffer(target, &memory));
    const shim_census before = settled_census();
    REQUIRE_OK(ocla_adopt_queue(handles.queue, NULL, &adopted));
    REQUIRE_OK(ocla_wrap(adopted, memory, OCLA_F32, OCLA_SHAPE(4), NULL, 0, &wrapped));

    cl_event gate = clCreateUserEvent(handles.context, NULL);
    cr_assert_eq(clEnqueueBarrierWithWaitList(handles.queue, 1, &gate, NULL), CL_SUCCESS);
    REQUIRE_OK(ocla_upload(adopted, OCLA_F32, OCLA_SHAPE(4), (float[]){1, 2, 3, 4}, &wrapped));
    shim_fail(0, INT64_MAX, CL_OUT_OF_RESOURCES);
    ocla_close(adopted);
    shim_recover();
    cr_assert_eq(clSetUserEventStatus(gate, CL_COMPLETE), CL_SUCCESS);
    clReleaseEvent(gate);

    cr_assert_eq(settled_census().alive[SHIM_HOST_BLOCKS], before.alive[SHIM_HOST_BLOCKS]);
    REQUIRE_VALUES(target, OCLA_SHAPE(4), 1, 2, 3, 4);
}
