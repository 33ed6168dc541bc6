#include "runtime/context.h"
#include "support/support.h"

#include <stdlib.h>

Test(options, the_environment_fills_only_what_is_zero)
{
    setenv("OCLA_KERNELS", "cpu", 1);
    setenv("OCLA_FP64", "emulate", 1);
    setenv("OCLA_ROUTE", "", 1);
    const ocla_context *context = test_reopen((ocla_options){.kernels = OCLA_KERNELS_GPU});
    cr_assert_not(context->traits.cpu_kernels);
    cr_assert(context->traits.soft_f64);
    cr_assert_eq(context->traits.route, OCLA_ROUTE_AUTO);
}

Test(options, a_bad_value_is_refused_with_the_choices)
{
    ocla_context *context = NULL;
    REQUIRE_ERROR(ocla_open(&(ocla_options){.route = (ocla_route)3}, &context), OCLA_ERROR_ARGUMENT,
                  "auto|clblast|own");
    setenv("OCLA_FP64", "double", 1);
    REQUIRE_ERROR(ocla_open(NULL, &context), OCLA_ERROR_ARGUMENT,
                  "OCLA_FP64 is \"double\", but must be auto|native|emulate|demote");
    cr_assert_null(context);
    REQUIRE_ERROR(ocla_open(NULL, NULL), OCLA_ERROR_ARGUMENT, "NULL");
}

Test(options, a_context_is_on_the_device_that_was_found)
{
    int index = -1;
    ocla_device_info opened, listed;
    REQUIRE_OK(ocla_device_find(NULL, &index));
    REQUIRE_OK(ocla_device_describe(index, &listed));
    REQUIRE_OK(ocla_context_device(test_context(), &opened));
    cr_assert_eq(opened.index, index);
    cr_assert_str_eq(opened.name, listed.name);
}
