#include "pool/stress.h"

#include "base/system.h"
#include "support/workloads.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 8, ROWS = 256, COLUMNS = 8, MOST_WORKLOADS = 32 };

typedef struct shared_test {
    ocla_context *context; /* NULL gives each thread its own */
    ocla_array a, b;
    uint64_t expected[MOST_WORKLOADS];
    atomic_int right;
} shared_test;

static bool succeeded(ocla_status status)
{
    if (status != OCLA_OK)
        fprintf(stderr, "%s\n", ocla_last_error());
    return status == OCLA_OK;
}

static ocla_status rehearse_and_run(const shared_test *test, ocla_context *context, int which,
                                    uint64_t *hash)
{
    ocla_scope scope;
    ocla_statistics statistics;
    ocla_array a = {0}, b = {0}, out = {0}, rehearsed = {0};
    TRY(ocla_scope_begin(context, &scope));
    TRY(ocla_copy_to(context, test->a, &a));
    TRY(ocla_copy_to(context, test->b, &b));
    TRY(ocla_rehearsal_begin(context));
    const ocla_status status = workloads[which].run(a, b, &rehearsed);
    KEEPING_ERROR(ocla_rehearsal_end(context, NULL));
    TRY(status);
    TRY(workloads[which].run(a, b, &out));
    *hash = array_hash(out);
    TRY(ocla_scope_end(scope, 0, NULL));
    TRY(ocla_sync(context));
    return ocla_get_statistics(context, &statistics);
}

static void run_every_workload(int thread, void *user)
{
    shared_test *test = user;
    ocla_context *context = test->context;
    bool right =
        context || succeeded(ocla_open(&(ocla_options){.route = OCLA_ROUTE_OWN}, &context));
    for (int i = 0; i < workload_count && right; i++) {
        const int which = (i + thread) % workload_count;
        uint64_t hash = 0;
        right = succeeded(rehearse_and_run(test, context, which, &hash)) &&
                hash == test->expected[which];
    }
    test->right += right;
    if (!test->context)
        ocla_close(context);
}

static ocla_status prepare(ocla_context *context, shared_test *test)
{
    static float values[2][ROWS * COLUMNS];
    for (int i = 0; i < 2 * ROWS * COLUMNS; i++)
        values[i % 2][i / 2] = (float)random_signed();
    TRY(ocla_upload(context, OCLA_F32, OCLA_SHAPE(ROWS, COLUMNS), values[0], &test->a));
    TRY(ocla_upload(context, OCLA_F32, OCLA_SHAPE(ROWS, COLUMNS), values[1], &test->b));
    for (int i = 0; i < workload_count; i++)
        TRY(rehearse_and_run(test, context, i, &test->expected[i]));
    /* Too little for all the threads' arrays, so that they evict each other's. */
    return ocla_set_budget(context, 16 * sizeof values[0]);
}

bool stress_contexts(bool shared)
{
    ocla_context *context = NULL;
    shared_test test = {0};
    if (succeeded(
            ocla_open(&(ocla_options){.route = OCLA_ROUTE_OWN, .statistics = true}, &context)) &&
        succeeded(prepare(context, &test))) {
        test.context = shared ? context : NULL;
        system_run_parallel(THREADS, run_every_workload, &test);
    }
    ocla_close(context);
    return test.right == THREADS;
}

static void first_product(int thread, void *right)
{
    int devices = 0;
    ocla_context *context = NULL;
    char device[16];
    if (!succeeded(ocla_device_count(&devices)))
        return;
    snprintf(device, sizeof device, "%d", thread % devices);
    if (succeeded(
            ocla_open(&(ocla_options){.device = device, .route = OCLA_ROUTE_CLBLAST}, &context)))
        *(atomic_int *)right += offset_product_is_right(context);
    ocla_close(context);
}

bool stress_first_calls(void)
{
    atomic_int right = 0;
    system_run_parallel(2, first_product, &right);
    first_product(0, &right);
    first_product(1, &right);
    return right == 4;
}

static ocla_status transfer_and_multiply(ocla_context *context, int member, int64_t index,
                                         void *right)
{
    enum { BYTES = 9 << 20 };
    char *host = malloc(2 * (size_t)BYTES);
    if (!host)
        return OCLA_ERROR_MEMORY;
    ocla_array a = {0};
    memset(host, (int)index + 1, BYTES);
    if (succeeded(ocla_upload(context, OCLA_U8, OCLA_SHAPE(BYTES), host, &a)) &&
        succeeded(ocla_download(a, host + BYTES, BYTES)) && memcmp(host, host + BYTES, BYTES) == 0)
        first_product(member, right);
    free(host);
    return ocla_free(&a);
}

bool stress_pool(void)
{
    const ocla_options staged = {.kernels = OCLA_KERNELS_GPU};
    ocla_pool *pool = NULL;
    atomic_int right = 0;
    if (succeeded(ocla_pool_open(3, (const ocla_options[]){staged, staged, staged}, &pool)))
        succeeded(ocla_parallel_for(pool, THREADS, 0, transfer_and_multiply, &right));
    ocla_pool_close(pool);
    return right == THREADS;
}
