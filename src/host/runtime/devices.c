#include "runtime/devices.h"

#include "base/arithmetic.h"
#include "base/system.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64, MAX_TEXT_BYTES = 16384 };

typedef struct device_list {
    int count;
    cl_device_id ids[MAX_DEVICES];
} device_list;

static const char *const type_names[] = {[OCLA_DEVICE_GPU] = "gpu",
                                         [OCLA_DEVICE_CPU] = "cpu",
                                         [OCLA_DEVICE_ACCELERATOR] = "accelerator"};

/* A platform that fails is passed over, so that it does not hide the others. */
static ocla_status discover(device_list *list)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    list->count = 0;
    /* Loaders and drivers initialise themselves here, and not all of them under a lock. */
    global_lock_acquire(LOCK_DISCOVERY);
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    for (int i = 0; i < min64(platform_count, MAX_PLATFORMS) && list->count < MAX_DEVICES; i++) {
        const cl_uint room = (cl_uint)(MAX_DEVICES - list->count);
        cl_uint found = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, room, list->ids + list->count,
                           &found) == CL_SUCCESS)
            list->count += (int)min64(found, room);
    }
    global_lock_release(LOCK_DISCOVERY);
    if (list->count == 0)
        return FAIL(OCLA_ERROR_NO_DEVICE,
                    "found no OpenCL %s. Install your GPU's OpenCL driver, or PoCL to run on the "
                    "CPU (Debian and Ubuntu: apt install pocl-opencl-icd)",
                    platform_count ? "device" : "platform");
    return OCLA_OK;
}

static ocla_status query(cl_device_id device, cl_device_info what, size_t size, void *value)
{
    return driver_status(clGetDeviceInfo(device, what, size, value, NULL), "describing a device");
}

static ocla_status describe_identity(cl_device_id device, ocla_device_info *info)
{
    char text[MAX_TEXT_BYTES];
    const struct {
        cl_device_info what;
        char *field;
    } texts[] = {{CL_DEVICE_NAME, info->name},
                 {CL_DEVICE_VENDOR, info->vendor},
                 {CL_DEVICE_VERSION, info->version},
                 {CL_DRIVER_VERSION, info->driver}};
    for (int i = 0; i < COUNT_OF(texts); i++) {
        TRY(query(device, texts[i].what, sizeof text, text));
        snprintf(texts[i].field, sizeof info->name, "%.127s", text);
    }
    TRY(query(device, CL_DEVICE_EXTENSIONS, sizeof text, text));
    info->fp64 = strstr(text, "cl_khr_fp64") != NULL;
    info->fp16 = strstr(text, "cl_khr_fp16") != NULL;

    cl_platform_id platform = NULL;
    TRY(query(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform));
    TRY(driver_status(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof text, text, NULL),
                      "describing a platform"));
    snprintf(info->platform, sizeof info->platform, "%.127s", text);

    cl_device_type type = 0;
    TRY(query(device, CL_DEVICE_TYPE, sizeof type, &type));
    info->type = type & CL_DEVICE_TYPE_GPU   ? OCLA_DEVICE_GPU
                 : type & CL_DEVICE_TYPE_CPU ? OCLA_DEVICE_CPU
                                             : OCLA_DEVICE_ACCELERATOR;
    return OCLA_OK;
}

static ocla_status describe_limits(cl_device_id device, ocla_device_info *info)
{
    cl_uint units = 0, clock = 0, lanes = 0;
    cl_bool shared = CL_FALSE;
    cl_device_fp_config single = 0;
    size_t group = 0, items[16] = {0};
    TRY(query(device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong), &info->global_memory));
    TRY(query(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(cl_ulong), &info->max_allocation));
    TRY(query(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof(cl_ulong), &info->local_memory));
    TRY(query(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units));
    TRY(query(device, CL_DEVICE_MAX_CLOCK_FREQUENCY, sizeof clock, &clock));
    TRY(query(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, sizeof lanes, &lanes));
    TRY(query(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof shared, &shared));
    TRY(query(device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof single, &single));
    TRY(query(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof group, &group));
    TRY(query(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof items, items));
    info->compute_units = (int)units;
    info->clock_mhz = (int)clock;
    info->vector_bytes = 4 * (int)lanes;
    info->shared_memory = shared == CL_TRUE;
    info->f32_subnormals = (single & CL_FP_DENORM) != 0;
    info->max_group_size = (int)(group < items[0] ? group : items[0]);
    return OCLA_OK;
}

ocla_status device_describe(cl_device_id device, ocla_device_info *info)
{
    *info = (ocla_device_info){.index = -1};
    TRY(describe_identity(device, info));
    return describe_limits(device, info);
}

static ocla_status describe_listed(const device_list *list, int index, ocla_device_info *info)
{
    TRY(device_describe(list->ids[index], info));
    info->index = index;
    return OCLA_OK;
}

static bool contains_ignoring_case(const char *text, const char *part)
{
    for (; *text; text++) {
        size_t i = 0;
        while (part[i] && tolower((unsigned char)text[i]) == tolower((unsigned char)part[i]))
            i++;
        if (!part[i])
            return true;
    }
    return false;
}

static bool matches(const ocla_device_info *info, const char *selector)
{
    if (!selector || !*selector)
        return true;
    /* A longer number is a model, as in "4090". */
    if (strlen(selector) <= 2 && selector[strspn(selector, "0123456789")] == '\0')
        return strtol(selector, NULL, 10) == info->index;
    for (int type = 0; type < COUNT_OF(type_names); type++)
        if (strlen(selector) == strlen(type_names[type]) &&
            contains_ignoring_case(selector, type_names[type]))
            return (int)info->type == type;
    return contains_ignoring_case(info->name, selector) ||
           contains_ignoring_case(info->platform, selector);
}

/* GPUs first, and of those the ones with memory of their own; then fp64; then raw speed. */
double device_merit(const ocla_device_info *info)
{
    const int tier = 8 * (info->type == OCLA_DEVICE_GPU) + 4 * (info->type == OCLA_DEVICE_CPU) +
                     2 * (info->type == OCLA_DEVICE_GPU && !info->shared_memory) + info->fp64;
    return 1e12 * tier + (double)info->compute_units * info->clock_mhz;
}

ocla_status device_choose(const char *selector, cl_device_id *device, ocla_device_info *info)
{
    device_list list;
    TRY(discover(&list));
    char names[1024] = "";
    double best = -1;
    for (int i = 0; i < list.count; i++) {
        ocla_device_info candidate;
        const size_t used = strlen(names);
        if (describe_listed(&list, i, &candidate) != OCLA_OK) {
            snprintf(names + used, sizeof names - used, "\n  %d: its driver does not answer", i);
            continue;
        }
        snprintf(names + used, sizeof names - used, "\n  %d: %s (%s, %s)", i, candidate.name,
                 type_names[candidate.type], candidate.platform);
        if (matches(&candidate, selector) && device_merit(&candidate) > best) {
            best = device_merit(&candidate);
            *device = list.ids[i];
            *info = candidate;
        }
    }
    if (best < 0)
        return FAIL(OCLA_ERROR_NO_DEVICE, "no device matches \"%.200s\". The devices are:%s",
                    selector ? selector : "", names);
    error_clear();
    return OCLA_OK;
}

ocla_status ocla_device_count(int *count)
{
    error_begin("ocla_device_count");
    if (!count)
        return FAIL(OCLA_ERROR_ARGUMENT, "the count is NULL");
    device_list list;
    const ocla_status status = discover(&list);
    *count = list.count;
    return status;
}

ocla_status ocla_device_describe(int index, ocla_device_info *info)
{
    error_begin("ocla_device_describe");
    if (!info)
        return FAIL(OCLA_ERROR_ARGUMENT, "the info is NULL");
    device_list list;
    TRY(discover(&list));
    if (index < 0 || index >= list.count)
        return FAIL(OCLA_ERROR_NO_DEVICE, "there is no device %d: they are numbered 0 to %d", index,
                    list.count - 1);
    return describe_listed(&list, index, info);
}
