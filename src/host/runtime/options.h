#ifndef RUNTIME_OPTIONS_H
#define RUNTIME_OPTIONS_H

#include <oclinalg/context.h>

/* Checks the caller's options, which may be NULL, and fills the zeroed ones from the
 * environment. */
ocla_status options_resolve(const ocla_options *given, ocla_options *resolved);
/* Reads a size such as 4096 or 512M. An unset variable leaves *bytes alone. */
ocla_status options_read_bytes(const char *variable, uint64_t *bytes);

#endif
