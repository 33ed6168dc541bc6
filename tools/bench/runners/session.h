/* The device under test: a context for each set of options, with the random streams uploaded. */
#ifndef BENCH_SESSION_H
#define BENCH_SESSION_H

#include "problems/problem.h"

#include <oclinalg/device.h>
#include <oclinalg/opencl.h>

/* `name` is as in ocla_options. */
fault session_open(const char *name);
void session_close(void);
const ocla_device_info *session_device(void);

/* The context with these options; NULL is the defaults. */
fault session_context(const ocla_options *options, ocla_context **context);
/* The default context's. */
const ocla_native_handles *session_handles(void);
/* A view of the operand, in the context that the problem's options select. */
fault session_operand(const problem *p, int index, ocla_array *view);

/* A status as a fault, which lasts until the next one. */
fault library_fault(ocla_status status);
fault opencl_fault(cl_int status);

#endif
