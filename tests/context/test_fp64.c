/* The probe, and the policies on a device with no fp64. */
#include "context/fake_driver.h"
#include "runtime/context.h"

#include <float.h>
#include <stdlib.h>

static ocla_array sum_of(ocla_dtype dtype, wide x, wide y, ocla_status expected, const char *text)
{
    ocla_array sum = {0};
    REQUIRE_ERROR(
        ocla_add(TEST_ARRAY(dtype, OCLA_SHAPE(1), x), TEST_ARRAY(dtype, OCLA_SHAPE(1), y), &sum),
        expected, text);
    return sum;
}

static void require_fp64_claim(void)
{
    ocla_device_info info;
    REQUIRE_OK(ocla_context_device(test_reopen((ocla_options){.fp64 = OCLA_FP64_EMULATE}), &info));
    if (!info.fp64)
        cr_skip_test("the device has no fp64");
    unsetenv("OCLA_FP64");
}

static void forget_probes(void)
{
    setenv("OCLA_CACHE_SIZE", "0", 1);
}

Test(fp64, a_passed_probe_is_not_repeated)
{
    unsetenv("OCLA_CACHE_SIZE");
    require_fp64_claim();
    cr_assert_not(test_reopen((ocla_options){0})->traits.soft_f64);
    const int programs = fake_program_count();
    cr_assert_not(test_reopen((ocla_options){0})->traits.soft_f64);
    cr_assert_eq(fake_program_count(), programs);
    forget_probes();
    cr_assert_not(test_reopen((ocla_options){0})->traits.soft_f64);
    cr_assert_eq(fake_program_count(), programs + 1);
}

Test(fp64, a_claim_that_does_not_build_is_not_believed)
{
    require_fp64_claim();
    forget_probes();
    fake_source_edit("typedef double f64;", "typedef absent f64;");
    cr_assert(test_reopen((ocla_options){0})->traits.soft_f64);
}

Test(fp64, a_claim_that_computes_in_fewer_bits_is_not_believed)
{
    require_fp64_claim();
    forget_probes();
    fake_source_edit("f64_sqrt(y)", "y / 0x1p225");
    cr_assert(test_reopen((ocla_options){0})->traits.soft_f64);
}

Test(fp64, a_device_with_no_claim_is_not_probed_and_keeps_every_bit)
{
    fake_no_fp64();
    unsetenv("OCLA_FP64");
    test_context();
    cr_assert_eq(fake_program_count(), 0);
    REQUIRE_VALUES(sum_of(OCLA_F64, 0x1p900, 0x1p848, OCLA_OK, ""), OCLA_SHAPE(1),
                   0x1.0000000000001p900);
}

/* The compiler is made to refuse double, as that of such a device does. */
Test(fp64, f32_needs_no_double)
{
    fake_no_fp64();
    forget_probes();
    fake_source_edit("typedef double f64;", "typedef absent f64;");
    ocla_array norm = {0};
    REQUIRE_OK(ocla_norm(TEST_ARRAY(OCLA_F32, OCLA_SHAPE(2), 3, 4), 2, NULL, &norm));
    REQUIRE_VALUES(norm, OCLA_SHAPE_0D, 5);
}

Test(fp64, software_f64_has_the_whole_range)
{
    fake_no_fp64();
    unsetenv("OCLA_FP64");
    ocla_array norm = {0};
    REQUIRE_OK(ocla_norm(TEST_ARRAY(OCLA_F64, OCLA_SHAPE(2), 3e200, 4e200), 2, NULL, &norm));
    cr_assert_leq(cabsl(test_values(norm)[0] / 5e200 - 1), DBL_EPSILON);
}

Test(fp64, native_refuses_only_what_needs_f64)
{
    fake_no_fp64();
    test_reopen((ocla_options){.fp64 = OCLA_FP64_NATIVE});
    cr_assert_null(sum_of(OCLA_F64, 1, 2, OCLA_ERROR_UNSUPPORTED, "no fp64 hardware").context);
    cr_assert_null(sum_of(OCLA_C128, 1, 2, OCLA_ERROR_UNSUPPORTED, "no fp64 hardware").context);
    REQUIRE_VALUES(sum_of(OCLA_F32, 1, 2, OCLA_OK, ""), OCLA_SHAPE(1), 3);
}

Test(fp64, demote_computes_in_f32_and_keeps_the_dtype)
{
    fake_no_fp64();
    test_reopen((ocla_options){.fp64 = OCLA_FP64_DEMOTE});
    const ocla_array sum = sum_of(OCLA_F64, 1, 0x1p-23 + 0x1p-40, OCLA_OK, "");
    cr_assert_eq(sum.dtype, OCLA_F64);
    REQUIRE_VALUES(sum, OCLA_SHAPE(1), 1 + 0x1p-23);
}
