#include "runtime/devices.h"

#include "base/arithmetic.h"
#include "base/system.h"

#include <CL/cl_ext.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64 };

typedef struct device_list {
    int count;
    cl_device_id ids[MAX_DEVICES];
    cl_int failure; /* of a platform whose devices are missing */
} device_list;

const char *ocla_device_type_name(ocla_device_type type)
{
    static const char *const names[] = {"gpu", "cpu", "accelerator"};
    return (unsigned)type < COUNT_OF(names) ? names[type] : "invalid";
}

/* A platform that fails is passed over, so that it does not hide the others. */
static ocla_status discover(device_list *list)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    list->count = 0;
    /* Loaders and drivers initialise themselves here, and not all of them under a lock. */
    global_lock_acquire(LOCK_DISCOVERY);
    cl_int failure = clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count);
    if (failure != CL_SUCCESS)
        platform_count = 0;
    for (int i = 0; i < min64(platform_count, MAX_PLATFORMS) && list->count < MAX_DEVICES; i++) {
        const cl_uint room = (cl_uint)(MAX_DEVICES - list->count);
        cl_uint found = 0;
        const cl_int code =
            clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, room, list->ids + list->count, &found);
        if (code == CL_SUCCESS)
            list->count += (int)min64(found, room);
        else if (code != CL_DEVICE_NOT_FOUND)
            failure = code;
    }
    global_lock_release(LOCK_DISCOVERY);
    list->failure = failure;
    if (list->count == 0 && failure != CL_SUCCESS && failure != CL_PLATFORM_NOT_FOUND_KHR)
        return FAIL(OCLA_ERROR_NO_DEVICE, "the driver failed while listing devices: %s (%d)",
                    driver_error_name(failure), (int)failure);
    if (list->count == 0)
        return FAIL(OCLA_ERROR_NO_DEVICE,
                    "found no OpenCL %s. Install your GPU's OpenCL driver, or PoCL to run on the "
                    "CPU (Debian and Ubuntu: apt install pocl-opencl-icd)",
                    platform_count ? "device" : "platform");
    return OCLA_OK;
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
    for (ocla_device_type type = OCLA_DEVICE_GPU; type <= OCLA_DEVICE_ACCELERATOR; type++)
        if (strlen(selector) == strlen(ocla_device_type_name(type)) &&
            contains_ignoring_case(selector, ocla_device_type_name(type)))
            return info->type == type;
    /* Only the version says "PoCL". */
    return contains_ignoring_case(info->name, selector) ||
           contains_ignoring_case(info->vendor, selector) ||
           contains_ignoring_case(info->platform, selector) ||
           contains_ignoring_case(info->version, selector);
}

/* Of the usable devices, GPUs first, and of those the ones with memory of their own; then fp64;
 * then raw speed. */
double device_merit(const ocla_device_info *info)
{
    const int tier = 16 * !info->obstacle + 8 * (info->type == OCLA_DEVICE_GPU) +
                     4 * (info->type == OCLA_DEVICE_CPU) +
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
            snprintf(names + used, sizeof names - used, "\n  %d: its driver does not answer (%s)",
                     i, ocla_last_error());
            continue;
        }
        snprintf(names + used, sizeof names - used, "\n  %d: %s (%s, %s)", i, candidate.name,
                 ocla_device_type_name(candidate.type), candidate.platform);
        if (matches(&candidate, selector) && device_merit(&candidate) > best) {
            best = device_merit(&candidate);
            *device = list.ids[i];
            *info = candidate;
        }
    }
    if (best < 0 && list.failure != CL_SUCCESS)
        return FAIL(OCLA_ERROR_NO_DEVICE,
                    "no device matches \"%.200s\", and a driver failed while listing its own: %s "
                    "(%d). The others are:%s",
                    selector ? selector : "", driver_error_name(list.failure), (int)list.failure,
                    names);
    if (best < 0)
        return FAIL(OCLA_ERROR_NO_DEVICE, "no device matches \"%.200s\". The devices are:%s",
                    selector ? selector : "", names);
    if (info->obstacle)
        return FAIL(OCLA_ERROR_UNSUPPORTED, "%s cannot be used: %s", info->name, info->obstacle);
    error_clear();
    return OCLA_OK;
}

ocla_status ocla_device_find(const char *selector, int *index)
{
    error_begin("ocla_device_find");
    if (!index)
        return FAIL(OCLA_ERROR_ARGUMENT, "the place for the index is NULL");
    cl_device_id device = NULL;
    ocla_device_info info = {0};
    TRY(device_choose(selector ? selector : getenv("OCLA_DEVICE"), &device, &info));
    *index = info.index;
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
