#include "context/fake_driver.h"

#include <string.h>

/* The linker sends the library's calls to fake_NAME, and real_NAME to the loader. */
#define WRAP(name)                                         \
    __typeof__(name) fake_##name __asm__("__wrap_" #name); \
    __typeof__(name) real_##name __asm__("__real_" #name)
WRAP(clGetPlatformIDs);
WRAP(clGetDeviceIDs);
WRAP(clGetDeviceInfo);
WRAP(clCreateProgramWithSource);
WRAP(clGetKernelWorkGroupInfo);

static fake_device *fakes;
static cl_uint fake_count;
static cl_device_id model; /* answers what a fake device leaves open */
static bool denies_fp64;
static const char *edit_from, *edit_to;
static int program_count;
static size_t kernel_limit;

void fake_devices(fake_device *devices, int count)
{
    cl_platform_id platforms[8];
    cl_uint found = 0;
    cr_assert_eq(real_clGetPlatformIDs(8, platforms, &found), CL_SUCCESS);
    for (cl_uint i = 0; i < found && i < 8 && !model; i++)
        real_clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &model, NULL);
    fakes = devices;
    fake_count = (cl_uint)count;
}

void fake_no_fp64(void)
{
    denies_fp64 = true;
}

void fake_source_edit(const char *from, const char *to)
{
    cr_assert_eq(strlen(from), strlen(to));
    edit_from = from;
    edit_to = to;
}

void fake_kernel_limit(size_t limit)
{
    kernel_limit = limit;
}

int fake_program_count(void)
{
    return program_count;
}

cl_int fake_clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    if (!model)
        return real_clGetPlatformIDs(room, platforms, count);
    for (cl_uint i = 0; i < fake_count && i < room; i++)
        platforms[i] = (cl_platform_id)&fakes[i];
    *count = fake_count;
    return fake_count ? CL_SUCCESS : -1001; /* CL_PLATFORM_NOT_FOUND_KHR */
}

cl_int fake_clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                           cl_device_id *devices, cl_uint *count)
{
    if (!model)
        return real_clGetDeviceIDs(platform, type, room, devices, count);
    if (((const fake_device *)platform)->fault == FAULT_PLATFORM)
        return CL_OUT_OF_RESOURCES;
    devices[0] = (cl_device_id)platform;
    *count = 1;
    return CL_SUCCESS;
}

static cl_int answer(void *value, const void *source, size_t size)
{
    memcpy(value, source, size);
    return CL_SUCCESS;
}

cl_int fake_clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void *value,
                            size_t *size)
{
    if (denies_fp64 && what == CL_DEVICE_EXTENSIONS)
        return answer(value, "", 1);
    if (!model)
        return real_clGetDeviceInfo(device, what, room, value, size);
    const fake_device *fake = (const fake_device *)device;
    if (fake->fault == FAULT_SILENT)
        return CL_INVALID_DEVICE;
    if (fake->fault == FAULT_OLD && what == CL_DEVICE_OPENCL_C_VERSION)
        return answer(value, "OpenCL C 1.1 ", sizeof "OpenCL C 1.1 ");
    switch (what) {
    case CL_DEVICE_NAME: return answer(value, fake->name, strlen(fake->name) + 1);
    case CL_DEVICE_TYPE: return answer(value, &fake->type, sizeof fake->type);
    case CL_DEVICE_MAX_COMPUTE_UNITS: return answer(value, &fake->compute_units, sizeof(cl_uint));
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return answer(value, &(cl_uint){1000}, sizeof(cl_uint));
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return answer(value, &fake->shared_memory, sizeof(cl_bool));
    default: return real_clGetDeviceInfo(model, what, room, value, size);
    }
}

cl_program fake_clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                          const size_t *lengths, cl_int *code)
{
    program_count++;
    if (!edit_from)
        return real_clCreateProgramWithSource(context, count, texts, lengths, code);
    char *edited = memcpy(test_allocate(1, strlen(texts[0]) + 1), texts[0], strlen(texts[0]));
    for (char *at = strstr(edited, edit_from); at; at = strstr(at + 1, edit_from))
        memmove(at, edit_to, strlen(edit_from));
    return real_clCreateProgramWithSource(context, 1, (const char *[]){edited}, NULL, code);
}

cl_int fake_clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                     cl_kernel_work_group_info what, size_t room, void *value,
                                     size_t *size)
{
    if (kernel_limit && what == CL_KERNEL_WORK_GROUP_SIZE)
        return answer(value, &kernel_limit, sizeof kernel_limit);
    return real_clGetKernelWorkGroupInfo(kernel, device, what, room, value, size);
}
