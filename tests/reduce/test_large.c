/* Counts and positions beyond 32 bits. */
#include "support/support.h"

#include "runtime/context.h"

#include <float.h>
#include <math.h>

static const int64_t huge = (INT64_C(1) << 31) + 8;

/* GPU-style kernels on a CPU, or a simulator, would take minutes. */
static void require_speed(void)
{
    const ocla_context *context = test_context();
    if (test_is_small() || !(context->traits.cpu_kernels || context->info.type == OCLA_DEVICE_GPU))
        cr_skip_test("it needs a device's own style of kernels");
}

static long double value_of(ocla_array a)
{
    return creall(test_values(a)[0]);
}

Test(large, billions_of_f32_values_sum_accurately)
{
    require_speed();
    ocla_array row = {0}, result = {0};
    REQUIRE_OK(ocla_full(test_context(), OCLA_F32, OCLA_SHAPE(4099), OCLA_REAL(0.1), &row));
    const ocla_array a = ocla_broadcast(row, OCLA_SHAPE(1 << 20, 4099));
    const long double count = (long double)ocla_size(a), tenth = 0.1F;
    REQUIRE_OK(ocla_sum(a, NULL, &result));
    cr_assert_leq(fabsl(value_of(result) / (count * tenth) - 1), 2 * FLT_EPSILON);
    REQUIRE_OK(ocla_norm(a, 2, NULL, &result));
    cr_assert_leq(fabsl(value_of(result) / (sqrtl(count) * tenth) - 1), 2 * FLT_EPSILON);
}

Test(large, a_broadcast_is_counted_in_64_bits)
{
    require_speed();
    const ocla_array one = TEST_ARRAY(OCLA_F32, OCLA_SHAPE_0D, 1);
    ocla_array sums = {0}, norm = {0};
    REQUIRE_OK(ocla_norm(ocla_broadcast(one, OCLA_SHAPE(huge)), 2, NULL, &norm));
    cr_assert_leq(fabsl(value_of(norm) / 46340.950098L - 1), FLT_EPSILON);
    REQUIRE_OK(ocla_sum(ocla_broadcast(one, OCLA_SHAPE(65537, 65536)), OCLA_AXES(1), &sums));
    const wide *values = test_values(sums);
    int right = 0;
    for (int i = 0; i < 65537; i++)
        right += values[i] == 65536;
    cr_assert_eq(right, 65537);
}

Test(large, a_real_buffer_is_addressed_in_64_bits)
{
    require_speed();
    ocla_array a = {0}, sum = {0}, index = {0};
    if (ocla_full(test_context(), OCLA_I8, OCLA_SHAPE(huge), OCLA_REAL(1), &a) == OCLA_ERROR_MEMORY)
        cr_skip_test("the device has no room for 2 GiB");
    REQUIRE_OK(ocla_sum(a, NULL, &sum));
    REQUIRE_VALUES(sum, OCLA_SHAPE_0D, 2147483656);
    REQUIRE_OK(ocla_fill(ocla_slice(a, 0, -3, OCLA_NONE, 1), OCLA_REAL(2)));
    REQUIRE_OK(ocla_argmax(a, NULL, &index));
    REQUIRE_VALUES(index, OCLA_SHAPE_0D, 2147483653);
}
