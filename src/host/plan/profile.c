#include "plan/profile.h"

#include "base/dtype.h"
#include "base/embedded.h"
#include "base/error.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

const dtype_profile *profile_for(const device_profile *profile, ocla_dtype working)
{
    if (dtype_is_integer(working))
        working = dtype_bytes(working) == 8 ? OCLA_F64 : OCLA_F32;
    return &profile->dtypes[working - OCLA_F32];
}

static bool is_power_in(int value, int least, int most)
{
    return value >= least && value <= most && (value & (value - 1)) == 0;
}

static bool suits_gpu_kernel(const tile_shape *t)
{
    return is_power_in(t->m, 16, 256) && is_power_in(t->n, 16, 256) && is_power_in(t->k, 4, 32) &&
           is_power_in(t->item_m, 4, 16) && is_power_in(t->item_n, 4, 16);
}

static bool suits_cpu_kernel(const tile_shape *t)
{
    return t->m >= 16 && t->m <= 4096 && is_power_in(t->n, 64, 1024) &&
           is_power_in(t->k, 16, 512) && t->item_m >= 2 && t->item_m <= 14 && t->item_m % 2 == 0 &&
           is_power_in(t->item_n, 1, 4);
}

/* Each reader leaves its field alone if the key is absent, and returns false if it is bad. */
static bool read_tile(json_t *entry, const char *key, tile_shape *t)
{
    json_t *list = json_object_get(entry, key);
    return !list || json_unpack(list, "[iiiii!]", &t->m, &t->n, &t->k, &t->item_m, &t->item_n) == 0;
}

static bool read_choice(json_t *entry, const char *key, const char *no, const char *yes,
                        bool *field)
{
    if (!json_object_get(entry, key))
        return true;
    const char *word = json_string_value(json_object_get(entry, key));
    *field = word && strcmp(word, yes) == 0;
    return *field || (word && strcmp(word, no) == 0);
}

static bool read_products(json_t *layer, device_profile *profile)
{
    json_t *products = json_object_get(layer, "products");
    bool good = json_is_object(products);
    for (ocla_dtype dtype = OCLA_F32; good && dtype <= OCLA_C128; dtype++) {
        dtype_profile *to = &profile->dtypes[dtype - OCLA_F32];
        json_t *entry = json_object_get(products, ocla_dtype_name(dtype));
        good = read_choice(entry, "gemm", "clblast", "own", &to->own_gemm) &&
               read_choice(entry, "gemv", "clblast", "own", &to->own_gemv) &&
               read_tile(entry, "gpu_tile", &to->gpu_tile) && suits_gpu_kernel(&to->gpu_tile) &&
               read_tile(entry, "cpu_tile", &to->cpu_tile) && suits_cpu_kernel(&to->cpu_tile);
    }
    return good;
}

static bool apply_shipped(json_t *layer, const ocla_device_info *device, device_profile *profile)
{
    const char *name = "", *part_of_name = "";
    int cpu_only = 0, tensor_cores = 0, depth = profile->depth;
    json_int_t gigaflops = profile->launch_flops >> 30;
    if (json_unpack(layer, "{s:s, s?s, s?b, s?b, s?i, s?I}", "name", &name, "match", &part_of_name,
                    "cpu_only", &cpu_only, "tensor_cores", &tensor_cores, "depth", &depth,
                    "launch_gigaflops", &gigaflops) != 0)
        return false;
    if (!strstr(device->name, part_of_name) || (cpu_only && device->type != OCLA_DEVICE_CPU))
        return true;
    snprintf(profile->name, sizeof profile->name, "%s", name);
    profile->tensor_cores = tensor_cores;
    profile->depth = depth;
    profile->launch_flops = (int64_t)gigaflops << 30;
    return read_choice(layer, "kernels", "gpu", "cpu", &profile->cpu_kernels) &&
           read_products(layer, profile);
}

ocla_status profile_from_shipped(const ocla_device_info *device, device_profile *profile)
{
    *profile = (device_profile){0};
    for (const embedded_file *file = embedded_profiles; file->path; file++) {
        json_t *layer = json_loads(file->text, 0, NULL);
        const bool applied = layer && apply_shipped(layer, device, profile);
        json_decref(layer);
        if (!applied)
            return FAIL(OCLA_ERROR_MEMORY, "out of host memory for the profile %s", file->path);
    }
    return OCLA_OK;
}

bool profile_apply_tuned(const ocla_device_info *device, const char *text, size_t length,
                         device_profile *profile)
{
    json_t *layer = json_loadb(text, length, 0, NULL);
    device_profile tuned = *profile;
    const char *name = "", *platform = "";
    int format = 0;
    const bool good = json_unpack(layer, "{s:i, s:s, s:s}", "format", &format, "device", &name,
                                  "platform", &platform) == 0 &&
                      format == PROFILE_FORMAT && strcmp(name, device->name) == 0 &&
                      strcmp(platform, device->platform) == 0 && read_products(layer, &tuned);
    json_decref(layer);
    if (good) {
        *profile = tuned;
        snprintf(profile->name, sizeof profile->name, TUNED_PROFILE_NAME);
    }
    return good;
}

static json_t *tile_list(const tile_shape *t)
{
    return json_pack("[iiiii]", t->m, t->n, t->k, t->item_m, t->item_n);
}

char *profile_format(const ocla_device_info *device, const device_profile *profile)
{
    json_t *products = json_object();
    int failures = 0;
    for (ocla_dtype dtype = OCLA_F32; dtype <= OCLA_C128; dtype++) {
        const dtype_profile *entry = profile_for(profile, dtype);
        failures += json_object_set_new(
            products, ocla_dtype_name(dtype),
            json_pack("{s:s, s:s, s:o, s:o}", "gemm", entry->own_gemm ? "own" : "clblast", "gemv",
                      entry->own_gemv ? "own" : "clblast", "gpu_tile", tile_list(&entry->gpu_tile),
                      "cpu_tile", tile_list(&entry->cpu_tile)));
    }
    json_t *layer =
        json_pack("{s:i, s:s, s:s, s:s, s:o}", "format", PROFILE_FORMAT, "device", device->name,
                  "platform", device->platform, "driver", device->driver, "products", products);
    char *text = layer && !failures ? json_dumps(layer, JSON_INDENT(2)) : NULL;
    json_decref(layer);
    return text;
}
