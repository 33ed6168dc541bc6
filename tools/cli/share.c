#include "cli/share.h"

#include <oclinalg/opencl.h>

static size_t bytes_of(const io_array *array)
{
    return (size_t)io_size(array) * ocla_dtype_size(array->dtype);
}

bool can_share(const invocation *call, const io_array *array)
{
    enum { ALIGNMENT = 16, SHARE_OF_BUDGET = 16 };
    ocla_device_info device;
    ocla_memory_usage memory;
    const size_t bytes = bytes_of(array);
    return array->file.mapped && bytes > 0 && (uintptr_t)array->values % ALIGNMENT == 0 &&
           ocla_context_device(call->context, &device) == OCLA_OK &&
           device.type == OCLA_DEVICE_CPU && bytes <= device.max_allocation &&
           ocla_get_memory_usage(call->context, &memory) == OCLA_OK &&
           bytes <= memory.budget / SHARE_OF_BUDGET;
}

ocla_status share(const invocation *call, const io_array *array, ocla_shape shape,
                  ocla_array *shared)
{
    ocla_native_handles handles;
    TRY(ocla_native_context(call->context, &handles));
    cl_int code = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(handles.context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR,
                                   bytes_of(array), array->values, &code);
    if (code != CL_SUCCESS)
        return FAIL(OCLA_ERROR_DEVICE, "the driver failed while sharing a file (%d)", (int)code);
    const ocla_status status =
        ocla_wrap(call->context, buffer, array->dtype, shape, NULL, 0, shared);
    clReleaseMemObject(buffer);
    return status;
}
