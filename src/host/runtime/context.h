/* The inside of a context. Its lock guards every field that changes after ocla_open. */
#ifndef RUNTIME_CONTEXT_H
#define RUNTIME_CONTEXT_H

#include "base/system.h"
#include "plan/traits.h"
#include "runtime/buffers.h"
#include "runtime/programs.h"

#include <oclinalg/device.h>

typedef struct context_counters {
    uint64_t launches, compilations, buffers_created, copies;
    const char *route, *route_reason;
} context_counters;

struct ocla_context {
    ocla_context *next_open;
    system_lock *lock;
    cl_device_id device;
    cl_context driver_context;
    cl_command_queue queue;
    ocla_options options; /* resolved; `device` is NULL */
    ocla_device_info info;
    device_traits traits;
    buffer_table buffers;
    program_table programs;
    context_counters counters;
};

/* Refuses NULL, and a context that has been closed. */
ocla_status context_check(const ocla_context *context);

#endif
