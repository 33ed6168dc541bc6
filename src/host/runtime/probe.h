/* Some drivers claim fp64, and then refuse to build it or compute it in fewer bits. */
#ifndef RUNTIME_PROBE_H
#define RUNTIME_PROBE_H

#include <oclinalg/context.h>

/* Whether the context's device claims fp64 and gets a small kernel right. A pass is remembered in
 * the user's cache, so the kernel runs once for each device and driver. It has a queue of its own,
 * and never waits for an application's work. */
ocla_status probe_fp64(const ocla_context *context, bool *works);

#endif
