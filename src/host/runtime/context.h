/* The inside of a context. Its lock guards every field that changes after ocla_open. */
#ifndef RUNTIME_CONTEXT_H
#define RUNTIME_CONTEXT_H

#include "base/system.h"
#include "plan/traits.h"
#include "runtime/buffers.h"
#include "runtime/bus.h"
#include "runtime/disk_cache.h"
#include "runtime/ledger.h"
#include "runtime/programs.h"

#include <oclinalg/device.h>

struct ocla_context {
    ocla_context *next_open;
    system_lock *lock;
    cl_device_id device;
    cl_context driver_context;
    cl_command_queue queue;
    bool adopted;         /* the queue is the application's */
    ocla_options options; /* resolved; `device` is NULL */
    ocla_device_info info;
    device_traits traits;
    /* Called once the queue has finished, to make CLBlast let go of the driver's context. */
    void (*on_close)(ocla_context *context);
    bool clblast_refused; /* its tunings do not fit the device */
    int copy_number;      /* a define that sets its programs apart from those of other contexts */
    int call_depth;
    bool rehearsing;
    uint32_t tensor_cores_tested, tensor_cores_passed; /* by dtype and kernel */
    ocla_counters counters;
    buffer_table buffers;
    block_cache blocks;
    host_bus bus;
    program_table programs;
    disk_cache disk;
    context_ledger ledger;
};

/* Opens a context on the application's queue, or if that is NULL on a queue of its own. */
ocla_status context_open(cl_command_queue queue, const ocla_options *options,
                         ocla_context **context);
bool context_is_open(const ocla_context *context);
/* Refuses NULL, and a context that has been closed. */
ocla_status context_check(const ocla_context *context);
/* Checks and locks a context, for a public call that is no operation and is not counted as one.
 * context_leave unlocks it, and returns `status`. */
ocla_status context_enter(const char *name, ocla_context *context);
ocla_status context_leave(ocla_context *context, ocla_status status);
/* Waits for the queue. */
ocla_status context_finish(ocla_context *context);

#endif
