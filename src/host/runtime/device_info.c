/* Asking a device's driver what it is, and what it can do. */
#include "runtime/devices.h"

#include "base/arithmetic.h"

#include <stdio.h>
#include <string.h>

enum { MAX_TEXT_BYTES = 16384 };

static ocla_status query(cl_device_id device, cl_device_info what, size_t size, void *value)
{
    return driver_status(clGetDeviceInfo(device, what, size, value, NULL), "describing a device");
}

/* Drivers pad their names with spaces, and promise no encoding. */
static void copy_name(char *field, size_t room, const char *text)
{
    snprintf(field, room, "%.*s", (int)room - 1, text + strspn(text, " "));
    for (size_t end = strlen(field); end > 0 && field[end - 1] == ' '; end--)
        field[end - 1] = '\0';
    for (; *field; field++)
        if (*field < ' ' || *field > '~')
            *field = '?';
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
        copy_name(texts[i].field, sizeof info->name, text);
    }

    cl_platform_id platform = NULL;
    TRY(query(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform));
    TRY(driver_status(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof text, text, NULL),
                      "describing a platform"));
    copy_name(info->platform, sizeof info->platform, text);

    cl_device_type type = 0;
    TRY(query(device, CL_DEVICE_TYPE, sizeof type, &type));
    info->type = type & CL_DEVICE_TYPE_GPU   ? OCLA_DEVICE_GPU
                 : type & CL_DEVICE_TYPE_CPU ? OCLA_DEVICE_CPU
                                             : OCLA_DEVICE_ACCELERATOR;
    return OCLA_OK;
}

static ocla_status describe_language(cl_device_id device, ocla_device_info *info)
{
    char extensions[MAX_TEXT_BYTES], language[256], profile[64];
    cl_bool available = CL_FALSE, compiles = CL_FALSE;
    cl_device_fp_config single = 0;
    TRY(query(device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions));
    TRY(query(device, CL_DEVICE_OPENCL_C_VERSION, sizeof language, language));
    TRY(query(device, CL_DEVICE_PROFILE, sizeof profile, profile));
    TRY(query(device, CL_DEVICE_AVAILABLE, sizeof available, &available));
    TRY(query(device, CL_DEVICE_COMPILER_AVAILABLE, sizeof compiles, &compiles));
    TRY(query(device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof single, &single));
    info->fp64 = strstr(extensions, "cl_khr_fp64") != NULL;
    info->fp16 = strstr(extensions, "cl_khr_fp16") != NULL;
    info->f32_subnormals = (single & CL_FP_DENORM) != 0;
    info->f32_exact_division = (single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    if (!available)
        info->obstacle = "its driver says that it is not available";
    else if (!compiles)
        info->obstacle = "its driver has no compiler";
    else if (strstr(language, "OpenCL C 1.0") || strstr(language, "OpenCL C 1.1"))
        info->obstacle = "its driver lacks OpenCL C 1.2";
    else if (strstr(profile, "EMBEDDED") && !strstr(extensions, "cles_khr_int64"))
        info->obstacle = "it lacks 64-bit integers";
    return OCLA_OK;
}

static ocla_status describe_limits(cl_device_id device, ocla_device_info *info)
{
    cl_uint units = 0, clock = 0, lanes = 0;
    cl_bool shared = CL_FALSE;
    size_t group = 0, items[16] = {0};
    TRY(query(device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong), &info->global_memory));
    TRY(query(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(cl_ulong), &info->max_allocation));
    TRY(query(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof(cl_ulong), &info->local_memory));
    TRY(query(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units));
    TRY(query(device, CL_DEVICE_MAX_CLOCK_FREQUENCY, sizeof clock, &clock));
    TRY(query(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, sizeof lanes, &lanes));
    TRY(query(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof shared, &shared));
    TRY(query(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof group, &group));
    TRY(query(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof items, items));
    info->compute_units = (int)units;
    info->clock_mhz = (int)clock;
    info->vector_bytes = 4 * (int)lanes;
    info->shared_memory = shared == CL_TRUE;
    info->max_group_size = (int)(group < items[0] ? group : items[0]);
    return OCLA_OK;
}

ocla_status device_describe(cl_device_id device, ocla_device_info *info)
{
    *info = (ocla_device_info){.index = -1};
    TRY(describe_identity(device, info));
    TRY(describe_language(device, info));
    return describe_limits(device, info);
}

bool device_is_pocl(const ocla_device_info *info)
{
    return strstr(info->platform, "Portable Computing Language") != NULL;
}
