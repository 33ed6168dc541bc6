#include "support/workloads.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MIB = 1 << 20, MOST_MEMBERS = 64, ITERATIONS = 24 };

static ocla_pool *pool;

static void ask_for_devices(void)
{
    setenv("POCL_DEVICES", "pthread pthread basic", 0);
}

static void close_pool(void)
{
    ocla_pool_close(pool);
}

TestSuite(pool, .init = ask_for_devices, .fini = close_pool);

typedef struct tally {
    atomic_int by_member[MOST_MEMBERS], by_index[ITERATIONS], members_seen;
    int members_expected;
    int64_t failing;
} tally;

/* Holds each member in its first iteration until all have one, so that all must take part. */
static void meet(tally *counts, int member)
{
    counts->members_seen += counts->by_member[member]++ == 0;
    for (int i = 0; i < 20000 && counts->members_seen < counts->members_expected; i++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static ocla_status double_index(ocla_context *context, int member, int64_t index, void *user)
{
    tally *counts = user;
    meet(counts, member);
    float value = (float)index;
    ocla_array a = {0};
    ocla_status status = ocla_upload(context, OCLA_F32, OCLA_SHAPE(1), &value, &a);
    if (status == OCLA_OK)
        status = ocla_add(a, index == counts->failing ? ocla_select(a, 3, 0) : a, &a);
    if (status == OCLA_OK)
        status = ocla_download(a, &value, sizeof value);
    counts->by_index[index] +=
        value == 2.0f * (float)index && context == ocla_pool_context(pool, member);
    return status == OCLA_OK ? ocla_free(&a) : status;
}

Test(pool, runs_each_iteration_once_across_every_device)
{
    int devices = 0;
    REQUIRE_OK(ocla_device_count(&devices));
    REQUIRE_OK(ocla_pool_open(0, NULL, &pool));
    cr_assert_eq(ocla_pool_size(pool), devices);
    cr_assert_null(ocla_pool_context(pool, devices));
    tally counts = {.members_expected = devices, .failing = -1};
    REQUIRE_OK(ocla_parallel_for(pool, ITERATIONS, MIB, double_index, &counts));
    for (int i = 0; i < ITERATIONS; i++)
        cr_assert_eq(counts.by_index[i], 1);
    cr_assert_eq(counts.members_seen, devices);
}

static void open_three(void)
{
    const ocla_options options[] = {{.budget = MIB}, {.budget = 4 * MIB}, {.budget = 8 * MIB}};
    REQUIRE_OK(ocla_pool_open(3, options, &pool));
}

Test(pool, uses_only_members_with_room_and_no_more_than_there_is_work_for)
{
    open_three();
    tally roomy = {.members_expected = 2, .failing = -1}, single = {.failing = -1};
    REQUIRE_OK(ocla_parallel_for(pool, ITERATIONS, 4 * MIB, double_index, &roomy));
    cr_assert(roomy.by_member[0] == 0 && roomy.by_member[1] > 0 && roomy.by_member[2] > 0);
    for (int round = 0; round < 10; round++)
        REQUIRE_OK(ocla_parallel_for(pool, 1, 0, double_index, &single));
    cr_assert_eq(single.members_seen, 1);
    REQUIRE_ERROR(ocla_parallel_for(pool, 1, 9 * MIB, double_index, &single), OCLA_ERROR_MEMORY,
                  "needs 9437184 bytes, but the largest budget is 8388608");
    REQUIRE_OK(ocla_parallel_for(pool, 0, 9 * MIB, double_index, NULL));
}

/* The iteration that comes first holds its member until all the others are done. */
static ocla_status hold_first(ocla_context *context, int member, int64_t index, void *user)
{
    (void)context;
    (void)member;
    atomic_int *done = user;
    for (int i = 0; index == 0 && i < 20000 && *done < ITERATIONS - 1; i++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    const int before = atomic_fetch_add(done, 1);
    return index != 0 || before == ITERATIONS - 1 ? OCLA_OK : OCLA_ERROR_CANCELLED;
}

Test(pool, hands_work_to_whichever_member_is_free)
{
    open_three();
    atomic_int done = 0;
    REQUIRE_OK(ocla_parallel_for(pool, ITERATIONS, 0, hold_first, &done));
}

Test(pool, stops_at_the_first_error_and_returns_its_message)
{
    open_three();
    tally counts = {.failing = 5};
    cr_assert_neq(ocla_parallel_for(pool, ITERATIONS, 8 * MIB, double_index, &counts), OCLA_OK);
    cr_assert_not_null(
        strstr(ocla_last_error(), "ocla_parallel_for: iteration 5 failed on member 2"));
    cr_assert_not_null(strstr(ocla_last_error(), "ocla_add: "));
    cr_assert_eq(counts.by_member[2], 6);

    tally all = {.members_expected = 3, .failing = 1};
    cr_assert_neq(ocla_parallel_for(pool, ITERATIONS, 0, double_index, &all), OCLA_OK);
    cr_assert_not_null(strstr(ocla_last_error(), "iteration 1 failed"));
}

Test(pool, opens_whole_or_not_at_all)
{
    const ocla_options options[] = {{0}, {.device = "no such device"}};
    REQUIRE_ERROR(ocla_pool_open(2, options, &pool), OCLA_ERROR_NO_DEVICE,
                  "ocla_pool_open: no device");
    cr_assert_null(pool);
    REQUIRE_ERROR(ocla_pool_open(-1, options, &pool), OCLA_ERROR_ARGUMENT, "count");
}

Test(pool, arrays_cross_between_contexts_only_by_a_copy)
{
    REQUIRE_OK(ocla_pool_open(0, NULL, &pool));
    const ocla_shape shape = OCLA_SHAPE(5, 3);
    const ocla_array a = test_random(OCLA_C64, shape);
    for (int i = 0; i < ocla_pool_size(pool); i++) {
        ocla_array there = {0}, sum = {0}, back = test_scatter(test_iota(OCLA_C64, shape));
        REQUIRE_OK(ocla_copy_to(ocla_pool_context(pool, i), test_scatter(a), &there));
        REQUIRE_ERROR(ocla_add(a, there, &sum), OCLA_ERROR_HANDLE, "different contexts");
        REQUIRE_ERROR(ocla_add(a, a, &there), OCLA_ERROR_HANDLE, "different contexts");
        REQUIRE_OK(ocla_copy_to(test_context(), there, &back));
        require_values(back, shape, test_values(a), __LINE__);
        require_guards(back);
    }
    ocla_array same = {0};
    REQUIRE_OK(ocla_copy_to(test_context(), a, &same));
    require_values(same, shape, test_values(a), __LINE__);
}
