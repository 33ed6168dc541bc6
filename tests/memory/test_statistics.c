#include "support/workloads.h"

#include "runtime/context.h"

#include <math.h>
#include <string.h>

static ocla_statistics *statistics_of(ocla_context *context)
{
    ocla_statistics *statistics = test_allocate(1, sizeof *statistics);
    REQUIRE_OK(ocla_get_statistics(context, statistics));
    return statistics;
}

Test(statistics, count_calls_and_share_out_device_time)
{
    const double start = system_seconds();
    ocla_context *context = test_reopen((ocla_options){.statistics = true});
    const ocla_array a = test_random(OCLA_F32, OCLA_SHAPE(64));
    ocla_array sum = {0};
    /* More than can be pending at once. */
    const uint64_t calls = test_is_small() ? 10 : PENDING_TIMINGS + 50;
    for (uint64_t i = 0; i < calls; i++)
        REQUIRE_OK(ocla_add(a, a, &sum));
    test_values(sum);
    const ocla_statistics *statistics = statistics_of(context);
    const double elapsed = system_seconds() - start;

    cr_assert_eq(statistics->operation_count, 3);
    cr_assert_str_eq(statistics->operations[1].name, "ocla_add");
    cr_assert_eq(statistics->operations[1].calls, calls);
    cr_assert_eq(statistics->counters.launches, calls);
    cr_assert_eq(statistics->counters.bytes_uploaded, 256);
    cr_assert_eq(statistics->counters.bytes_downloaded, 256);
    cr_assert_eq(statistics->counters.buffers_created, 2);
    cr_assert_eq(statistics->memory.peak, 512);
    const double *phases = statistics->phase_seconds;
    cr_assert(phases[OCLA_PHASE_COMPUTE] > 0 && phases[OCLA_PHASE_COMPUTE] < elapsed);
    cr_assert_eq(phases[OCLA_PHASE_COMPUTE], statistics->operations[1].seconds);
    cr_assert_float_eq(phases[OCLA_PHASE_TRANSFER],
                       statistics->operations[0].seconds + statistics->operations[2].seconds,
                       1e-12);

    REQUIRE_OK(ocla_reset_statistics(context));
    cr_assert_eq(statistics_of(context)->operation_count, 0);
    cr_assert_eq(statistics_of(context)->counters.launches, 0);
}

Test(statistics, are_only_counters_unless_asked_for)
{
    const ocla_array a = test_random(OCLA_F32, OCLA_SHAPE(64));
    ocla_array copy = {0};
    REQUIRE_OK(ocla_copy(a, &copy));
    const ocla_statistics *statistics = statistics_of(test_context());
    cr_assert_eq(statistics->counters.copies, 1);
    cr_assert_eq(statistics->operation_count, 0);
    cr_assert_eq(statistics->phase_seconds[OCLA_PHASE_COMPUTE], 0);
}

static ocla_rehearsal *rehearse(const workload *work, ocla_array a, ocla_array b)
{
    ocla_rehearsal *report = test_allocate(1, sizeof *report);
    ocla_array out = {0};
    REQUIRE_OK(ocla_rehearsal_begin(a.context));
    REQUIRE_OK(work->run(a, b, &out));
    REQUIRE_OK(ocla_rehearsal_end(a.context, report));
    return report;
}

Test(rehearsal, foretells_the_memory_and_the_routes_of_every_family)
{
    ocla_context *context =
        test_reopen((ocla_options){.route = OCLA_ROUTE_OWN, .statistics = true});
    const ocla_array a = test_random(OCLA_F32, OCLA_SHAPE(256, 8));
    const ocla_array b = test_random(OCLA_F32, OCLA_SHAPE(256, 8));
    for (int i = 0; i < workload_count; i++) {
        const char *name = workloads[i].name;
        REQUIRE_OK(ocla_reset_statistics(context));
        const ocla_rehearsal *report = rehearse(&workloads[i], a, b);
        const ocla_statistics *statistics = statistics_of(context);
        cr_assert_eq(statistics->counters.launches + statistics->counters.compilations, 0);
        cr_assert_eq(statistics->operation_count + statistics->routes.count, 0);
        cr_assert_eq(statistics->memory.arrays, 2, "%s", name);
        cr_assert_gt(report->counters.launches, 0);

        ocla_array out = {0};
        REQUIRE_OK(ocla_set_budget(context, report->least_budget));
        context->buffers.most_needed = 0;
        REQUIRE_OK(workloads[i].run(a, b, &out));
        REQUIRE_OK(ocla_free(&out));
        const ocla_routes *taken = &statistics_of(context)->routes;
        cr_assert_leq(report->routes.count, taken->count, "%s", name);
        for (int j = 0; j < report->routes.count; j++)
            cr_assert_str_eq(report->routes.taken[j].reason, taken->taken[j].reason, "%s", name);
        cr_assert_leq(report->peak_bytes, report->least_budget);
        /* Sparse input is rehearsed as if it had to be sorted. */
        cr_assert_geq((uint64_t)context->buffers.most_needed, report->least_budget * 7 / 8, "%s",
                      name);
        REQUIRE_OK(ocla_set_budget(context, 0));
    }
}

Test(rehearsal, needs_no_memory_and_changes_no_array)
{
    enum { MIB = 1 << 20 };
    ocla_context *context = test_reopen((ocla_options){.budget = 4096});
    ocla_array real = TEST_ARRAY(OCLA_F32, OCLA_SHAPE(2), 1, 2), huge = {0}, sum = {0};
    ocla_rehearsal *report = test_allocate(1, sizeof *report);
    REQUIRE_ERROR(ocla_rehearsal_end(context, report), OCLA_ERROR_ARGUMENT, "no rehearsal");

    REQUIRE_OK(ocla_rehearsal_begin(context));
    REQUIRE_ERROR(ocla_rehearsal_begin(context), OCLA_ERROR_ARGUMENT, "already");
    REQUIRE_OK(ocla_empty(context, OCLA_F32, OCLA_SHAPE(4 * MIB), &huge));
    REQUIRE_OK(ocla_add(huge, huge, &sum));
    REQUIRE_OK(ocla_free(&sum));
    REQUIRE_OK(ocla_fill(real, OCLA_REAL(9)));
    REQUIRE_OK(ocla_upload(context, OCLA_F32, OCLA_SHAPE(2), (const float[]){7, 7}, &real));
    REQUIRE_ERROR(ocla_add(huge, real, &sum), OCLA_ERROR_SHAPE, "(2,)");
    REQUIRE_ERROR(ocla_free(&real), OCLA_ERROR_ARGUMENT, "did not make");
    REQUIRE_OK(ocla_rehearsal_end(context, report));

    cr_assert_eq(report->peak_bytes, 32 * MIB);
    cr_assert_eq(report->least_budget, 32 * MIB);
    REQUIRE_VALUES(real, OCLA_SHAPE(2), 1, 2);
    REQUIRE_ERROR(ocla_fill(huge, OCLA_REAL(0)), OCLA_ERROR_HANDLE, "freed");
    cr_assert_eq(usage_of(context).peak, 256);
}
