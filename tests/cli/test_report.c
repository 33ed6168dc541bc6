/* oclinalg info and oclinalg check. */
#include "cli/running.h"

#include <string.h>

TestSuite(info, .init = test_enter_folder);
TestSuite(check, .init = test_enter_folder);

static const json_t *at(const json_t *object, const char *key)
{
    const json_t *member = json_object_get(object, key);
    cr_assert_not_null(member, "there is no \"%s\"", key);
    return member;
}

static bool mentions(const json_t *extensions, const char *name)
{
    return strstr(json_string_value(extensions), name) != NULL;
}

static void require_same_device(const json_t *ours, const json_t *theirs)
{
    static const char *const twins[][2] = {{"name", "CL_DEVICE_NAME"},
                                           {"vendor", "CL_DEVICE_VENDOR"},
                                           {"version", "CL_DEVICE_VERSION"},
                                           {"driver", "CL_DRIVER_VERSION"},
                                           {"global_memory", "CL_DEVICE_GLOBAL_MEM_SIZE"},
                                           {"max_allocation", "CL_DEVICE_MAX_MEM_ALLOC_SIZE"},
                                           {"local_memory", "CL_DEVICE_LOCAL_MEM_SIZE"},
                                           {"compute_units", "CL_DEVICE_MAX_COMPUTE_UNITS"},
                                           {"max_group_size", "CL_DEVICE_MAX_WORK_GROUP_SIZE"},
                                           {"shared_memory", "CL_DEVICE_HOST_UNIFIED_MEMORY"}};
    for (size_t i = 0; i < sizeof twins / sizeof twins[0]; i++) {
        const json_t *mine = at(ours, twins[i][0]), *other = at(theirs, twins[i][1]);
        /* clinfo keeps the spaces with which drivers pad their text. */
        cr_assert(json_is_string(mine) ? mentions(other, json_string_value(mine))
                                       : json_equal(mine, other),
                  "the %s differs", twins[i][0]);
    }
    const json_t *extensions = at(theirs, "CL_DEVICE_EXTENSIONS");
    cr_assert_eq(json_is_true(at(ours, "fp64")), mentions(extensions, "cl_khr_fp64"));
    cr_assert_eq(json_is_true(at(ours, "fp16")), mentions(extensions, "cl_khr_fp16"));
    /* CL_FP_DENORM is the lowest bit. */
    cr_assert_eq(json_is_true(at(ours, "f32_subnormals")),
                 json_integer_value(at(at(theirs, "CL_DEVICE_SINGLE_FP_CONFIG"), "raw")) & 1);
}

Test(info, agrees_with_clinfo)
{
    if (run("clinfo --version").status != 0)
        cr_skip_test("clinfo is not installed");
    json_t *report = json_deep_copy(json_of(run("oclinalg info --json")));
    const json_t *platforms = at(json_of(run("clinfo --json 2>/dev/null")), "devices");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(platforms); i++) {
        const json_t *devices = at(json_array_get(platforms, i), "online");
        for (size_t j = 0; j < json_array_size(devices); j++)
            require_same_device(json_array_get(at(report, "devices"), count++),
                                json_array_get(devices, j));
    }
    cr_assert_gt(count, 0);
    cr_assert_eq(count, json_array_size(at(report, "devices")));
    json_decref(report);
}

Test(info, shows_each_family_and_dtype_under_the_policy)
{
    const json_t *report = json_of(run("oclinalg info --json --fp64 emulate --device 0"));
    const json_t *operations =
        at(at(json_array_get(at(report, "devices"), 0), "library"), "operations");
    cr_assert_eq(json_object_size(operations), OCLA_FAMILY_COUNT);
    cr_assert_eq(json_object_size(at(operations, "norms")), OCLA_U64);
    cr_assert_str_eq(json_string_value(at(at(at(operations, "norms"), "c128"), "support")),
                     "emulated");
    const outcome text = run("oclinalg info --fp64 emulate");
    cr_assert_eq(text.status, 0);
    cr_assert(strstr(text.out, "(the default)") && strstr(text.out, "f64 emulated"), "%s",
              text.out);
}

Test(info, says_what_to_install_or_lists_the_devices)
{
    require_failure("OCL_ICD_VENDORS=$PWD env -u OCL_ICD_FILENAMES oclinalg info", 1,
                    "apt install pocl-opencl-icd");
    require_failure("oclinalg info --device voodoo", 1, "The devices are:");
    cr_assert(json_is_null(at(json_of(run("OCLA_DEVICE=voodoo oclinalg info --json")), "default")));
}

Test(check, verifies_the_operations_that_are_named)
{
    const json_t *results =
        at(json_of(run("oclinalg check add --dtypes f32,i32 --json")), "results");
    cr_assert_eq(json_array_size(results), 2);
    cr_assert_str_eq(json_string_value(at(json_array_get(results, 1), "dtype")), "i32");
    cr_assert_str_eq(json_string_value(at(json_array_get(results, 1), "outcome")), "passed");
    require_failure("oclinalg check --dtypes f32,f65", 2, "--dtypes is \"f32,f65\"");
    require_failure("oclinalg check cholesky", 2, "no operation's name starts with");
}

Test(check, a_failure_is_shown_with_its_cause)
{
    const outcome result = run("oclinalg check add --budget 4K");
    cr_assert_eq(result.status, 1);
    cr_assert(strstr(result.out, "FAILED") && strstr(result.out, "budget"), "%s", result.out);
}

Test(check, what_the_device_lacks_is_status_77)
{
    ocla_device_info info;
    REQUIRE_OK(ocla_context_device(test_context(), &info));
    const outcome result = run("oclinalg check add --fp64 native");
    cr_assert_eq(result.status, info.fp64 ? 0 : 77);
    cr_assert(
        strstr(result.out, info.fp64 ? "2 passed, 0 failed" : "1 passed, 0 failed, 1 unsupported"));
}
