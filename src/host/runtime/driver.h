/* OpenCL's header, and its error codes as statuses. */
#ifndef RUNTIME_DRIVER_H
#define RUNTIME_DRIVER_H

#include "base/error.h"

#include <CL/cl.h>

const char *driver_error_name(cl_int code);
bool driver_is_out_of_memory(cl_int code);

/* `doing` completes "the driver failed while ...". */
static inline ocla_status driver_status(cl_int code, const char *doing)
{
    if (code == CL_SUCCESS)
        return OCLA_OK;
    return FAIL(driver_is_out_of_memory(code) ? OCLA_ERROR_MEMORY : OCLA_ERROR_DEVICE,
                "the driver failed while %s: %s (%d)", doing, driver_error_name(code), (int)code);
}

#endif
