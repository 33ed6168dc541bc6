/* Makes the OpenCL loader seem to offer other devices, and the compiler seem to have faults. */
#ifndef TESTS_CONTEXT_FAKE_DRIVER_H
#define TESTS_CONTEXT_FAKE_DRIVER_H

#include "runtime/driver.h"
#include "support/support.h"

typedef enum fake_fault {
    FAULT_NONE,
    FAULT_PLATFORM, /* its platform cannot list its devices */
    FAULT_SILENT,   /* it answers no query */
    FAULT_OLD       /* it has OpenCL C 1.1 */
} fake_fault;

/* A device on a platform of its own. It can be described but not opened. */
typedef struct fake_device {
    const char *name;
    cl_device_type type;
    cl_uint compute_units;
    cl_bool shared_memory;
    fake_fault fault;
} fake_device;

/* From now on these are the only devices. */
void fake_devices(fake_device *devices, int count);
/* From now on, real devices deny having fp64. */
void fake_no_fp64(void);
/* From now on, `to` replaces `from`, which is as long, in every program's source. */
void fake_source_edit(const char *from, const char *to);
/* From now on, every built kernel accepts groups of at most this size. */
void fake_kernel_limit(size_t limit);
/* How many programs have been made from source. */
int fake_program_count(void);

#endif
