/* Page-locked host memory. OpenCL has it as a mapped CL_MEM_ALLOC_HOST_PTR buffer. */
#ifndef RUNTIME_PINNED_H
#define RUNTIME_PINNED_H

#include "runtime/driver.h"

#include <oclinalg/context.h>

typedef struct pinned_area {
    struct pinned_area *next;
    cl_mem memory;
    char *host;
    size_t bytes;
} pinned_area;

/* Each keeps the context's list of areas. pinned_free is false for memory that is not in it. */
cl_int pinned_allocate(ocla_context *context, size_t bytes, char **host);
bool pinned_free(ocla_context *context, const void *host);
bool pinned_contains(const ocla_context *context, const void *host, size_t bytes);

#endif
