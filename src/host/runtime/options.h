#ifndef RUNTIME_OPTIONS_H
#define RUNTIME_OPTIONS_H

#include <oclinalg/context.h>

/* Checks the caller's options, which may be NULL, and fills the zeroed ones from the
 * environment. */
ocla_status options_resolve(const ocla_options *given, ocla_options *resolved);

#endif
