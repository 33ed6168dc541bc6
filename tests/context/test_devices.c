/* Discovery and choice, among devices that this machine does not have. */
#include "base/arithmetic.h"
#include "context/fake_driver.h"

#include <stdlib.h>

static fake_device machine[] = {
    {"Unlisted", CL_DEVICE_TYPE_GPU, 999, CL_FALSE, FAULT_PLATFORM},
    {"Big Processor", CL_DEVICE_TYPE_CPU, 256, CL_TRUE, FAULT_NONE},     /* 0 */
    {"Mute", CL_DEVICE_TYPE_GPU, 999, CL_FALSE, FAULT_SILENT},           /* 1 */
    {"Integrated", CL_DEVICE_TYPE_GPU, 96, CL_TRUE, FAULT_NONE},         /* 2 */
    {"  Card 3050 \xae ", CL_DEVICE_TYPE_GPU, 20, CL_FALSE, FAULT_NONE}, /* 3 */
    {"Card 4090", CL_DEVICE_TYPE_GPU, 80, CL_FALSE, FAULT_NONE},         /* 4 */
    {"Antique", CL_DEVICE_TYPE_GPU, 999, CL_FALSE, FAULT_OLD},           /* 5 */
    {"Board", CL_DEVICE_TYPE_ACCELERATOR, 999, CL_FALSE, FAULT_NONE}};   /* 6 */

static void use_machine(int first_few)
{
    unsetenv("OCLA_DEVICE");
    fake_devices(machine, first_few);
}

static int found(const char *selector)
{
    int index = -1;
    REQUIRE_OK(ocla_device_find(selector, &index));
    return index;
}

Test(devices, the_default_is_the_best_usable_gpu_and_else_a_cpu)
{
    const int best_of_first[] = {[2] = 0, 0, 2, 3, 4, 4, 4};
    for (int count = 2; count <= COUNT_OF(machine); count++) {
        use_machine(count);
        cr_assert_eq(found(NULL), best_of_first[count], "among the first %d", count);
    }
}

Test(devices, a_selector_is_an_index_a_type_or_part_of_a_name)
{
    use_machine(COUNT_OF(machine));
    cr_assert_eq(found("2"), 2);
    cr_assert_eq(found("CPU"), 0);
    cr_assert_eq(found("gpu"), 4);
    cr_assert_eq(found("accelerator"), 6);
    cr_assert_eq(found("cARD"), 4);
    cr_assert_eq(found("3050"), 3);
    setenv("OCLA_DEVICE", "integrated", 1);
    cr_assert_eq(found(NULL), 2);
    cr_assert_eq(found("board"), 6);
}

Test(devices, a_broken_platform_or_device_does_not_hide_the_others)
{
    use_machine(COUNT_OF(machine));
    int count = 0;
    ocla_device_info info;
    REQUIRE_OK(ocla_device_count(&count));
    cr_assert_eq(count, 7);
    REQUIRE_ERROR(ocla_device_describe(1, &info), OCLA_ERROR_DEVICE, "CL_INVALID_DEVICE");
    REQUIRE_ERROR(ocla_device_describe(7, &info), OCLA_ERROR_NO_DEVICE, "numbered 0 to 6");
    REQUIRE_OK(ocla_device_describe(3, &info));
    cr_assert_str_eq(info.name, "Card 3050 ?");
    cr_assert_null(info.obstacle);
}

Test(devices, a_device_that_cannot_be_used_says_why)
{
    use_machine(COUNT_OF(machine));
    ocla_context *context = NULL;
    REQUIRE_ERROR(ocla_open(&(ocla_options){.device = "antique"}, &context), OCLA_ERROR_UNSUPPORTED,
                  "Antique cannot be used: its driver lacks OpenCL C 1.2");
}

Test(devices, a_name_that_matches_none_lists_the_devices)
{
    use_machine(COUNT_OF(machine));
    ocla_context *context = NULL;
    const char *const parts[] = {"no device matches \"voodoo\"", "0: Big Processor (cpu",
                                 "1: its driver does not answer", "6: Board (accelerator"};
    for (int i = 0; i < COUNT_OF(parts); i++)
        REQUIRE_ERROR(ocla_open(&(ocla_options){.device = "voodoo"}, &context),
                      OCLA_ERROR_NO_DEVICE, parts[i]);
    cr_assert_null(context);
}

Test(devices, finding_none_says_what_to_install_or_what_failed)
{
    ocla_context *context = NULL;
    use_machine(0);
    REQUIRE_ERROR(ocla_open(NULL, &context), OCLA_ERROR_NO_DEVICE, "found no OpenCL platform");
    REQUIRE_ERROR(ocla_open(NULL, &context), OCLA_ERROR_NO_DEVICE, "apt install pocl-opencl-icd");
    use_machine(1);
    REQUIRE_ERROR(ocla_open(NULL, &context), OCLA_ERROR_NO_DEVICE, "CL_OUT_OF_RESOURCES");
}
