#include "contraction/reference.h"

#include "base/arithmetic.h"
#include "runtime/profile_store.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const ocla_device_info card = {.name = "Some GPU", .platform = "Some platform"};

/* Format 1, as users have it on disk. Every later version must read this text. */
static const char format_1[] =
    "{\"format\": 1, \"device\": \"Some GPU\", \"platform\": \"Some platform\", \"driver\": \"1\","
    " \"products\": {\"f64\": {\"gemm\": \"own\", \"gemv\": \"clblast\","
    " \"gpu_tile\": [32, 128, 16, 4, 8], \"cpu_tile\": [100, 64, 32, 4, 1]}}}";

static device_profile shipped(void)
{
    device_profile profile;
    REQUIRE_OK(profile_from_shipped(&card, &profile));
    return profile;
}

static void require_format_1(const char *text)
{
    device_profile profile = shipped();
    cr_assert(profile_apply_tuned(&card, text, strlen(text), &profile));
    const dtype_profile *f64 = profile_for(&profile, OCLA_F64);
    cr_assert(f64->own_gemm && !f64->own_gemv && !profile_for(&profile, OCLA_F32)->own_gemm);
    cr_assert_arr_eq(&f64->gpu_tile, (&(tile_shape){32, 128, 16, 4, 8}), sizeof(tile_shape));
    cr_assert_arr_eq(&f64->cpu_tile, (&(tile_shape){100, 64, 32, 4, 1}), sizeof(tile_shape));
}

Test(profiles, format_1_is_read_whole_and_written_back)
{
    require_format_1(format_1);
    device_profile profile = shipped();
    profile_apply_tuned(&card, format_1, strlen(format_1), &profile);
    char *written = profile_format(&card, &profile);
    require_format_1(written);
    free(written);
}

static bool applies_with(const char *from, const char *to, device_profile *profile)
{
    char text[2 * sizeof format_1];
    const char *at = strstr(format_1, from);
    snprintf(text, sizeof text, "%.*s%s%s", (int)(at - format_1), format_1, to, at + strlen(from));
    return profile_apply_tuned(&card, text, strlen(text), profile);
}

Test(profiles, a_damaged_or_foreign_profile_changes_nothing)
{
    static const char *const changes[][2] = {{"Some GPU", "Other GPU"},
                                             {"Some platform", "Other"},
                                             {"\"format\": 1", "\"format\": 2"},
                                             {"[32, 128", "[33, 128"},
                                             {"16, 4, 8]", "16, 4]"},
                                             {"[100", "[-100"},
                                             {"\"clblast\"", "7"},
                                             {"\"own\"", "\"fast\""},
                                             {"products", "product"},
                                             {"4, 1]", "0, 1]"},
                                             {"}}}", "}}"}};
    for (int i = 0; i < COUNT_OF(changes); i++) {
        device_profile profile = shipped();
        cr_assert_not(applies_with(changes[i][0], changes[i][1], &profile), "change %d", i);
        cr_assert_not(profile_for(&profile, OCLA_F64)->own_gemm);
        cr_assert_str_eq(profile.name, "default");
    }
}

Test(profiles, a_tuned_profile_cannot_claim_tensor_cores)
{
    device_profile profile = shipped();
    cr_assert(applies_with("\"driver\"", "\"tensor_cores\": true, \"driver\"", &profile));
    cr_assert_not(profile.tensor_cores);
}

static char folder[] = "/tmp/oclinalg-profiles-XXXXXX";

static void use_empty_folder(void)
{
    cr_assert_not_null(mkdtemp(folder));
    cr_assert_eq(setenv("OCLA_PROFILE_DIR", folder, 1), 0);
}

static bool count_steps(const char *step, double done, void *user)
{
    cr_assert(strncmp(step, "f32 ", 4) == 0 && done >= 0 && done < 1);
    return --*(int *)user != 0;
}

Test(tune, later_contexts_use_the_saved_profile, .init = use_empty_folder)
{
    if (test_is_small())
        cr_skip_test("tuning takes too long on a simulator");
    int steps = 0;
    ocla_tune_report report;
    REQUIRE_OK(ocla_tune(test_context(), &(ocla_tune_options){OCLA_F32, 128, count_steps, &steps},
                         &report));
    const ocla_tuned_dtype *found = &report.dtypes[0];
    cr_assert(steps < -8 && report.count == 1 && found->own_gemm > 0 && found->own_gemv > 0);
    cr_assert_eq(found->rejected, 0);

    test_reopen((ocla_options){0});
    const dtype_profile *profile = profile_for(&test_traits()->profile, OCLA_F32);
    cr_assert_str_eq(test_traits()->profile.name, "tuned");
    cr_assert_eq(profile->own_gemm, found->own_gemm > found->clblast_gemm);
    cr_assert_eq(test_traits()->cpu_kernels ? profile->cpu_tile.n : profile->gpu_tile.n,
                 found->tile_n);

    cr_assert_eq(truncate(report.path, 100), 0);
    test_reopen((ocla_options){0});
    cr_assert_str_neq(test_traits()->profile.name, "tuned");
    cr_assert(remove(report.path) == 0 && remove(folder) == 0);
}

Test(tune, a_refused_or_cancelled_tuning_saves_nothing, .init = use_empty_folder)
{
    const ocla_route route = test_traits()->route;
    int steps = 2;
    REQUIRE_ERROR(
        ocla_tune(test_context(), &(ocla_tune_options){OCLA_F32, 64, count_steps, &steps}, NULL),
        OCLA_ERROR_CANCELLED, "cancelled");
    REQUIRE_ERROR(ocla_tune(test_context(), &(ocla_tune_options){.dtype = OCLA_I8}, NULL),
                  OCLA_ERROR_DTYPE, "i8 has no tuning");
    REQUIRE_ERROR(ocla_tune(test_context(), &(ocla_tune_options){.max_size = 9}, NULL),
                  OCLA_ERROR_ARGUMENT, "from 64 to 4096");
    cr_assert_eq(test_traits()->route, route);
    cr_assert_eq(remove(folder), 0, "the folder is not empty");
}
