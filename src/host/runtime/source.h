#ifndef RUNTIME_SOURCE_H
#define RUNTIME_SOURCE_H

#include <oclinalg/core.h>

/* The text of an embedded kernel file, for the caller to free. Each #include "..." at the start of
 * a line is replaced by that file, since drivers differ in how they find headers. */
ocla_status source_expand(const char *file, char **source);

#endif
