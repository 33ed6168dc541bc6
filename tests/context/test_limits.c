/* A built kernel may accept smaller groups than its device does. */
#include "context/fake_driver.h"
#include "runtime/context.h"

Test(limits, a_reduction_fits_a_kernel_that_takes_one_work_item)
{
    test_reopen((ocla_options){.kernels = OCLA_KERNELS_GPU});
    fake_kernel_limit(1);
    ocla_array sum = {0};
    REQUIRE_OK(ocla_sum(test_iota(OCLA_F32, OCLA_SHAPE(5000)), NULL, &sum));
    REQUIRE_VALUES(sum, OCLA_SHAPE_0D, 12497500);
}

Test(limits, a_refused_group_size_is_not_built_again)
{
    ocla_context *context = test_reopen((ocla_options){.vendor_instructions = OCLA_VENDOR_OFF});
    fake_kernel_limit(1);
    const kernel_spec spec = {"scaling.cl", "find_exponents", 2, .exact = true,
                              .defines = {{"DTYPE", OCLA_F32}}};
    for (int i = 0; i < 3; i++) {
        call_scope call;
        device_kernel kernel;
        REQUIRE_OK(call_begin_in(&call, "test", context));
        REQUIRE_ERROR(call_end(&call, kernel_prepare(&call, &spec, &kernel)),
                      OCLA_ERROR_UNSUPPORTED, "in groups of 2");
    }
    cr_assert_leq(context->counters.compilations + context->counters.disk_cache_hits, 1);
}
