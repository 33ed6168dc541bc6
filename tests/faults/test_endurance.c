/* What the driver is really asked to hold, by the shim's count. */
#include "faults/shim.h"
#include "support/workloads.h"

#include <string.h>

enum { ROWS = 256, COLUMNS = 8, ARRAY_BYTES = ROWS * COLUMNS * 4 };

static ocla_array random_matrix(void)
{
    return test_random(OCLA_F32, OCLA_SHAPE(ROWS, COLUMNS));
}

Test(endurance, a_driver_that_runs_out_early_or_at_launch_is_given_room)
{
    enum { COUNT = 12 };
    for (int lazy = 0; lazy < 2; lazy++) {
        ocla_context *context = test_reopen((ocla_options){0});
        REQUIRE_OK(ocla_sync(context));
        shim_limit_memory(4 * ARRAY_BYTES, lazy);
        ocla_array arrays[COUNT] = {random_matrix()};
        for (int i = 1; i < COUNT; i++)
            REQUIRE_OK(ocla_add(arrays[i - 1], arrays[i - 1], &arrays[i]));
        for (int i = 0; i < COUNT; i++)
            REQUIRE_OK(ocla_add(arrays[i], arrays[i], &arrays[i]));
        cr_assert_gt(counters_of(context).restorations, 0);

        ocla_array large = {0};
        REQUIRE_ERROR(
            ocla_full(context, OCLA_F32, OCLA_SHAPE(5 * ROWS, COLUMNS), OCLA_REAL(0), &large),
            OCLA_ERROR_MEMORY, "CL_MEM_OBJECT_ALLOCATION_FAILURE");
        for (int i = 1; i < COUNT; i++) {
            REQUIRE_OK(ocla_add(arrays[i - 1], arrays[i - 1], &large));
            cr_assert_eq(array_hash(large), array_hash(arrays[i]));
        }
        shim_limit_memory(0, false);
    }
}

/* What a freed block's queued work still holds counts too. */
Test(endurance, the_driver_never_holds_more_than_the_budget)
{
    const int64_t budget = test_is_small() ? 1 << 14 : 1 << 22;
    ocla_context *context = test_reopen((ocla_options){.budget = (uint64_t)budget});
    REQUIRE_OK(ocla_sync(context));
    shim_take_peak();
    for (int i = 0; i < 100; i++) {
        ocla_array a = {0};
        REQUIRE_OK(ocla_full(context, OCLA_F32, OCLA_SHAPE(random_between(1, budget / 8)),
                             OCLA_REAL(1), &a));
        REQUIRE_OK(ocla_free(&a));
    }
    cr_assert_leq(shim_take_peak(), budget);
    cr_assert_leq(usage_of(context).peak, (uint64_t)budget);
}

/* Mostly the cheap calls that a long-running program is made of, with some that are refused. Each
 * round makes ten, and the sizes and operations repeat after `period` rounds. */
static void mixed_calls(ocla_array a, ocla_array b, int64_t period, int64_t calls)
{
    ocla_context *context = a.context;
    static float host[ROWS * COLUMNS];
    for (int64_t round = 0; round < calls / 10; round++) {
        ocla_scope scope;
        ocla_array x = {0}, y = {0}, z = {0};
        const ocla_shape shape = OCLA_SHAPE(round % period * 37 % ROWS + 1, COLUMNS);
        const workload *work = &workloads[round % 8 == 0 ? round / 8 % workload_count : 0];
        REQUIRE_OK(ocla_scope_begin(context, &scope));
        REQUIRE_OK(ocla_upload(context, OCLA_F32, shape, host, &x));
        REQUIRE_OK(ocla_empty(context, OCLA_F32, shape, &y));
        REQUIRE_OK(ocla_add(x, x, &y));
        REQUIRE_ERROR(ocla_add(x, ocla_select(a, 1, 0), &z), OCLA_ERROR_SHAPE, "");
        REQUIRE_OK(work->run(a, b, &z));
        REQUIRE_OK(ocla_free(&x));
        REQUIRE_OK(ocla_upload(context, OCLA_F32, shape, host, &y));
        REQUIRE_OK(ocla_download(y, host, sizeof host));
        REQUIRE_OK(ocla_scope_end(scope, 0, NULL));
    }
}

Test(endurance, a_hundred_thousand_mixed_calls_hold_memory_flat)
{
    skip_on_a_slow_device();
    ocla_context *context = test_reopen((ocla_options){.route = OCLA_ROUTE_OWN});
    const ocla_array a = random_matrix(), b = random_matrix();
    const int64_t period = 16 * workload_count;
    mixed_calls(a, b, period, 10 * period);
    const shim_census warm = shim_count();
    const uint64_t peak = usage_of(context).peak;
    mixed_calls(a, b, period, 100000);
    const shim_census later = shim_count();
    cr_assert_eq(usage_of(context).peak, peak);
    /* One small upload more or less may be waiting to be cleared away. */
    for (int kind = 0; kind < SHIM_KINDS; kind++)
        cr_assert_leq(later.alive[kind], warm.alive[kind] + 1, "kind %d", kind);
    cr_assert_eq(usage_of(context).arrays, 2);
}

Test(endurance, contexts_that_used_clblast_leave_nothing_behind)
{
    skip_on_a_slow_device();
    const ocla_options options = {.route = OCLA_ROUTE_CLBLAST};
    const shim_census before = shim_count();
    ocla_context *lasting = NULL;
    REQUIRE_OK(ocla_open(&options, &lasting));
    cr_assert(offset_product_is_right(lasting));
    const shim_census with_one = shim_count();
    for (int round = 0; round < 100; round++) {
        ocla_context *context = NULL;
        REQUIRE_OK(ocla_open(&options, &context));
        cr_assert(offset_product_is_right(context));
        ocla_close(context);
        cr_assert_leq(shim_count().alive[SHIM_PROGRAMS], with_one.alive[SHIM_PROGRAMS]);
    }
    cr_assert(offset_product_is_right(lasting));
    ocla_close(lasting);
    const shim_census after = shim_count();
    for (int kind = 0; kind < SHIM_KINDS; kind++)
        cr_assert_eq(after.alive[kind], before.alive[kind], "kind %d", kind);
}
