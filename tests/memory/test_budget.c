#include "support/workloads.h"

#include <stdlib.h>

enum { KIB = 1 << 10, MIB = 1 << 20 };

static ocla_array empty_bytes(int64_t bytes)
{
    ocla_array a = {0};
    REQUIRE_OK(ocla_empty(test_context(), OCLA_U8, OCLA_SHAPE(bytes), &a));
    return a;
}

static ocla_array random_kib(void)
{
    return test_random(OCLA_F32, OCLA_SHAPE(KIB / 4));
}

Test(budget, defaults_to_most_of_the_device)
{
    ocla_device_info info;
    unsetenv("OCLA_BUDGET");
    REQUIRE_OK(ocla_context_device(test_context(), &info));
    cr_assert_gt(usage_of(test_context()).budget, info.global_memory / 4 * 3);
    cr_assert_lt(usage_of(test_context()).budget, info.global_memory);
}

Test(budget, may_come_from_the_environment)
{
    setenv("OCLA_BUDGET", "3m", 1);
    cr_assert_eq(usage_of(test_context()).budget, 3 * MIB);
    cr_assert_eq(usage_of(test_reopen((ocla_options){.budget = 77})).budget, 77);
    const char *const bad[] = {"-1",         "1.5G", "G", "12 K", "3MB", "99999999999999999999",
                               "9999999999T"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        ocla_context *context = NULL;
        setenv("OCLA_BUDGET", bad[i], 1);
        REQUIRE_ERROR(ocla_open(NULL, &context), OCLA_ERROR_ARGUMENT, "OCLA_BUDGET is");
    }
}

Test(budget, a_cached_block_gives_way_to_a_larger_array)
{
    ocla_context *context = test_reopen((ocla_options){.budget = 8 * MIB});
    ocla_array first = empty_bytes(4 * MIB);
    REQUIRE_OK(ocla_free(&first));
    cr_assert_eq(usage_of(context).cached, 4 * MIB);
    empty_bytes(6 * MIB);
    cr_assert_eq(usage_of(context).cached, 0);
    cr_assert_eq(usage_of(context).peak, 6 * MIB);
}

Test(budget, an_array_of_exactly_the_budget_fits)
{
    test_reopen((ocla_options){.budget = 1000001});
    empty_bytes(1000001);
    cr_assert_eq(usage_of(test_context()).live, 1000001);
}

Test(budget, blocks_are_reused_with_little_waste_and_can_be_trimmed)
{
    ocla_context *context = test_context();
    for (int i = 0; i < 200; i++) {
        const int64_t bytes = random_between(8 * KIB, 64 * KIB);
        ocla_array a = empty_bytes(bytes);
        cr_assert_leq(usage_of(context).live, (uint64_t)(bytes + bytes / 16));
        REQUIRE_OK(ocla_free(&a));
    }
    cr_assert_leq(counters_of(context).buffers_created, 3 * 16 + 1);
    REQUIRE_OK(ocla_trim(context, 100 * KIB));
    cr_assert_leq(usage_of(context).cached, 100 * KIB);
    cr_assert_gt(usage_of(context).cached, 0);
    REQUIRE_OK(ocla_trim(context, 0));
    cr_assert_eq(usage_of(context).cached, 0);
}

Test(budget, an_array_that_keeps_growing_leaves_no_trail)
{
    if (test_is_small())
        cr_skip_test("too large for a simulator");
    for (int64_t bytes = MIB; bytes <= 100 * MIB; bytes += MIB) {
        ocla_array a = empty_bytes(bytes);
        REQUIRE_OK(ocla_free(&a));
    }
    cr_assert_leq(usage_of(test_context()).peak, 4 * 100 * MIB);
}

Test(budget, what_cannot_fit_is_refused_and_nothing_moves)
{
    ocla_context *context = test_reopen((ocla_options){.budget = 2 * KIB + 512});
    const ocla_array a = random_kib(), b = random_kib();
    ocla_array sum = {0};
    REQUIRE_ERROR(
        ocla_add(a, b, &sum), OCLA_ERROR_MEMORY,
        "ocla_add: it needs at least 3072 bytes of device memory at once, but the budget is 2560");
    cr_assert_null(sum.context);
    cr_assert_eq(counters_of(context).evictions, 0);
    REQUIRE_OK(ocla_add(a, a, &sum));
    cr_assert_eq(test_values(sum)[7], 2 * test_values(a)[7]);
}

Test(eviction, takes_the_least_recently_used_and_copies_only_what_changed)
{
    ocla_context *context = test_reopen((ocla_options){.budget = 3 * KIB});
    ocla_array a = random_kib(), b = random_kib(), c = random_kib();
    const wide *b_values = test_values(b);
    REQUIRE_OK(ocla_add(a, a, &c));
    REQUIRE_OK(ocla_reset_statistics(context));

    empty_bytes(KIB);
    cr_assert_eq(counters_of(context).bytes_downloaded, KIB);
    REQUIRE_OK(ocla_add(a, a, &c));
    cr_assert_eq(counters_of(context).restorations, 0, "b was the one to go");

    /* The array that was never written goes without a copy, and so does b the second time. */
    REQUIRE_OK(ocla_add(b, b, &c));
    cr_assert_eq(counters_of(context).restorations, 1);
    cr_assert_eq(counters_of(context).bytes_downloaded, KIB);
    REQUIRE_OK(ocla_set_budget(context, 1));
    cr_assert_eq(counters_of(context).bytes_downloaded, 3 * KIB);
    cr_assert_eq(usage_of(context).evicted, 4 * KIB);
    cr_assert_eq(usage_of(context).live + usage_of(context).cached, 0);
    cr_assert_eq(test_values(c)[9], 2 * b_values[9], "an evicted array downloads under any budget");

    REQUIRE_OK(ocla_set_budget(context, 3 * KIB));
    REQUIRE_OK(ocla_fill(ocla_slice(b, 0, 0, 1, 1), OCLA_REAL(5)));
    REQUIRE_OK(ocla_set_budget(context, 1));
    cr_assert_eq(test_values(b)[0], 5);
    cr_assert_eq(test_values(b)[1], b_values[1]);
}

enum { MIX_ARRAYS = 64 };

typedef struct mix_step {
    int workload, a, b, target;
} mix_step;

/* Each step hashes one result, and changes one array on the device. */
static void run_mix(ocla_array *arrays, const mix_step *steps, int count, uint64_t *hashes)
{
    for (int i = 0; i < count; i++) {
        const mix_step *step = &steps[i];
        ocla_array result = {0};
        REQUIRE_OK(workloads[step->workload].run(arrays[step->a], arrays[step->b], &result));
        hashes[i] = array_hash(result);
        cr_assert_neq(hashes[i], 0);
        REQUIRE_OK(ocla_free(&result));
        REQUIRE_OK(ocla_add(arrays[step->target], arrays[step->a], &arrays[step->target]));
    }
    for (int i = 0; i < MIX_ARRAYS; i++)
        hashes[count + i] = array_hash(arrays[i]);
}

Test(eviction, changes_no_bit_of_a_random_mix_under_a_quarter_of_its_data)
{
    const int count = test_is_small() ? 12 : 300;
    const ocla_shape shape = OCLA_SHAPE(256, 8);
    ocla_context *context = test_reopen((ocla_options){.route = OCLA_ROUTE_OWN});
    mix_step *steps = test_allocate(count, sizeof *steps);
    for (int i = 0; i < count; i++)
        steps[i] = (mix_step){
            (int)random_between(0, workload_count - 1), (int)random_between(0, MIX_ARRAYS - 1),
            (int)random_between(0, MIX_ARRAYS - 1), (int)random_between(0, MIX_ARRAYS - 1)};
    ocla_array *plain = test_allocate(MIX_ARRAYS, sizeof *plain);
    ocla_array *pressed = test_allocate(MIX_ARRAYS, sizeof *pressed);
    for (int i = 0; i < MIX_ARRAYS; i++)
        plain[i] = test_random(OCLA_F32, shape);
    const uint64_t budget = usage_of(context).live / 4;
    for (int i = 0; i < MIX_ARRAYS; i++)
        REQUIRE_OK(ocla_copy(plain[i], &pressed[i]));

    uint64_t *expected = test_allocate(count + MIX_ARRAYS, sizeof *expected);
    uint64_t *got = test_allocate(count + MIX_ARRAYS, sizeof *got);
    run_mix(plain, steps, count, expected);
    cr_assert_eq(counters_of(context).evictions, 0);
    REQUIRE_OK(ocla_set_budget(context, budget));
    REQUIRE_OK(ocla_reset_statistics(context));
    run_mix(pressed, steps, count, got);
    for (int i = 0; i < count + MIX_ARRAYS; i++)
        cr_assert_eq(got[i], expected[i], "result %d differs", i);
    cr_assert_geq(counters_of(context).restorations, (uint64_t)count);
    cr_assert_leq(usage_of(context).peak, budget);
}

Test(budget, a_warm_loop_creates_no_buffer_and_compiles_nothing)
{
    ocla_context *context = test_reopen((ocla_options){.route = OCLA_ROUTE_OWN});
    const ocla_array a = test_random(OCLA_F32, OCLA_SHAPE(256, 8));
    const ocla_array b = test_random(OCLA_F32, OCLA_SHAPE(256, 8));
    for (int i = 0; i < workload_count; i++) {
        ocla_array out = {0};
        /* The first run makes the output, and the second is the first of the loop. */
        for (int run = 0; run < 2; run++)
            REQUIRE_OK(workloads[i].run(a, b, &out));
        REQUIRE_OK(ocla_reset_statistics(context));
        REQUIRE_OK(workloads[i].run(a, b, &out));
        const ocla_counters counters = counters_of(context);
        cr_assert_eq(counters.buffers_created + counters.compilations + counters.disk_cache_hits, 0,
                     "%s", workloads[i].name);
    }
}
