#include "support/workloads.h"

#include <string.h>

static void fill_pattern(unsigned char *bytes, size_t count)
{
    const uint64_t seed = (uint64_t)random_between(1, INT32_MAX);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (unsigned char)((seed + i) * UINT64_C(0x9e3779b97f4a7c15) >> 56);
}

/* Through the middle of a longer array, whose ends must not change. */
static void round_trip(unsigned char *host, int64_t bytes)
{
    unsigned char *expected = test_allocate(bytes + 6, 1), *got = test_allocate(bytes + 6, 1);
    ocla_array whole = {0};
    REQUIRE_OK(ocla_upload(test_context(), OCLA_U8, OCLA_SHAPE(bytes + 6), expected, &whole));
    ocla_array middle = ocla_slice(whole, 0, 3, -3, 1);
    fill_pattern(expected + 3, (size_t)bytes);
    memcpy(host, expected + 3, (size_t)bytes);
    REQUIRE_OK(ocla_upload(test_context(), OCLA_U8, OCLA_SHAPE(bytes), host, &middle));
    memset(host, 0, (size_t)bytes);
    REQUIRE_OK(ocla_download(whole, got, (size_t)bytes + 6));
    cr_assert_eq(memcmp(got, expected, (size_t)bytes + 6), 0);
    REQUIRE_OK(ocla_download(middle, host, (size_t)bytes));
    cr_assert_eq(memcmp(host, expected + 3, (size_t)bytes), 0);
}

Test(transfers, posted_plain_and_staged_sizes_all_arrive)
{
    /* With GPU-style kernels a device is taken to have a bus, and large transfers are staged. */
    test_reopen((ocla_options){.kernels = OCLA_KERNELS_GPU});
    const int64_t sizes[] = {1, 65536, 65537, 8 << 20, (21 << 20) + 12345};
    for (int i = 0; i < (test_is_small() ? 3 : 5); i++)
        round_trip(test_allocate(sizes[i], 1), sizes[i]);
}

Test(transfers, many_small_uploads_from_one_variable_keep_their_values)
{
    enum { COUNT = 1000 };
    ocla_array all = {0};
    REQUIRE_OK(ocla_empty(test_context(), OCLA_I32, OCLA_SHAPE(COUNT), &all));
    for (int32_t i = 0; i < COUNT; i++) {
        ocla_array one = ocla_select(all, 0, i);
        REQUIRE_OK(ocla_upload(test_context(), OCLA_I32, OCLA_SHAPE_0D, &i, &one));
    }
    require_values(all, OCLA_SHAPE(COUNT), test_values(test_iota(OCLA_I32, OCLA_SHAPE(COUNT))),
                   __LINE__);
}

Test(transfers, pinned_memory_serves_both_ways_and_is_freed_once)
{
    ocla_context *context = test_reopen((ocla_options){.kernels = OCLA_KERNELS_GPU});
    const int64_t bytes = test_is_small() ? 100000 : 9 << 20;
    void *host = NULL, *left_to_close = NULL;
    REQUIRE_OK(ocla_host_allocate(context, (size_t)bytes, &host));
    REQUIRE_OK(ocla_host_allocate(context, 0, &left_to_close));
    round_trip(host, bytes);
    REQUIRE_OK(ocla_host_free(context, host));
    REQUIRE_ERROR(ocla_host_free(context, host), OCLA_ERROR_HANDLE, "has been freed");
    REQUIRE_OK(ocla_host_free(context, NULL));
    REQUIRE_ERROR(ocla_host_allocate(context, SIZE_MAX, &host), OCLA_ERROR_MEMORY,
                  "largest buffer");
    cr_assert_null(host);
}
