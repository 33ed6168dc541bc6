/* From an embedded .cl file to a built program, through the disk cache. */
#ifndef RUNTIME_COMPILE_H
#define RUNTIME_COMPILE_H

#include "runtime/driver.h"

#include <oclinalg/context.h>

/* NVIDIA's driver compiles OpenCL C for sm_90, which lacks wgmma. A `hopper` kernel writes such
 * instructions as PTX comments that start "//90a". They are uncommented in the driver's PTX,
 * which is then built again for sm_90a. */
ocla_status compile_program(ocla_context *context, const char *file, const char *options,
                            bool hopper, cl_program *program);

#endif
