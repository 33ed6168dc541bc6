#include "context/fake_driver.h"

#include <stdlib.h>

static ocla_capability capability(ocla_family family, ocla_dtype dtype)
{
    ocla_capability it;
    REQUIRE_OK(ocla_context_capability(test_context(), family, dtype, &it));
    return it;
}

Test(capabilities, follow_the_policy_on_a_device_without_fp64)
{
    const ocla_support expected[] = {[OCLA_FP64_AUTO] = OCLA_SUPPORT_EMULATED,
                                     [OCLA_FP64_NATIVE] = OCLA_SUPPORT_NONE,
                                     [OCLA_FP64_EMULATE] = OCLA_SUPPORT_EMULATED,
                                     [OCLA_FP64_DEMOTE] = OCLA_SUPPORT_DEMOTED};
    fake_no_fp64();
    unsetenv("OCLA_FP64");
    for (ocla_fp64_policy policy = OCLA_FP64_AUTO; policy <= OCLA_FP64_DEMOTE; policy++) {
        ocla_settings settings;
        REQUIRE_OK(ocla_context_settings(test_reopen((ocla_options){.fp64 = policy}), &settings));
        cr_assert_eq(settings.f64, expected[policy]);
        for (ocla_family family = 0; family < OCLA_FAMILY_COUNT; family++) {
            const char *name = ocla_family_name(family);
            cr_assert_eq(capability(family, OCLA_F16).support, OCLA_SUPPORT_NATIVE, "%s", name);
            cr_assert_eq(capability(family, OCLA_F32).support, OCLA_SUPPORT_NATIVE, "%s", name);
            cr_assert_eq(capability(family, OCLA_C64).support, OCLA_SUPPORT_NATIVE, "%s", name);
            cr_assert_eq(capability(family, OCLA_F64).support, expected[policy], "%s", name);
            cr_assert_eq(capability(family, OCLA_C128).support, expected[policy], "%s", name);
        }
        cr_assert_eq(capability(OCLA_FAMILY_PRODUCTS, OCLA_I64).support, OCLA_SUPPORT_NATIVE);
        cr_assert_eq(capability(OCLA_FAMILY_NORMS, OCLA_I32).support, expected[policy]);
    }
    cr_assert_eq(fake_program_count(), 0);
}

Test(capabilities, name_the_route_that_the_options_force)
{
    test_reopen((ocla_options){.route = OCLA_ROUTE_OWN});
    cr_assert_str_neq(capability(OCLA_FAMILY_BLAS, OCLA_F32).route, "CLBlast");
    cr_assert_str_neq(capability(OCLA_FAMILY_BLAS, OCLA_F32).route, "none");
}

Test(capabilities, refuse_what_is_no_family_or_dtype)
{
    ocla_capability it;
    REQUIRE_ERROR(ocla_context_capability(test_context(), OCLA_FAMILY_COUNT, OCLA_F32, &it),
                  OCLA_ERROR_ARGUMENT, "not a family");
    REQUIRE_ERROR(ocla_context_capability(test_context(), OCLA_FAMILY_NORMS, 0, &it),
                  OCLA_ERROR_DTYPE, "dtype");
    cr_assert_str_eq(ocla_support_name((ocla_support)4), "invalid");
}
