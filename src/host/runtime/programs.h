/* Kernels, compiled on first use and kept for the life of the context. */
#ifndef RUNTIME_PROGRAMS_H
#define RUNTIME_PROGRAMS_H

#include "runtime/call.h"
#include "runtime/driver.h"

enum { MAX_DEFINES = 28, PROGRAM_BUCKETS = 256 };

/* `name` is a string literal. One that ends in DTYPE holds an ocla_dtype, from which USES_F64 is
 * worked out. */
typedef struct kernel_define {
    const char *name;
    int64_t value;
} kernel_define;

typedef struct kernel_spec {
    const char *file; /* a literal: the path below src/cl */
    const char *name; /* a literal: the kernel function. Kernels of one file share a program */
    /* The GROUP_SIZE wanted. It is halved until the device and the compiled kernel accept it,
     * unless it is `exact`: then too large a size is OCLA_ERROR_UNSUPPORTED. */
    int group_size;
    bool exact;
    bool hopper; /* it holds sm_90a instructions, which need a second build: see compile.h */
    kernel_define defines[MAX_DEFINES]; /* up to the first NULL name */
} kernel_spec;

typedef struct device_kernel {
    cl_kernel handle;
    const char *name;
    int group_size; /* the GROUP_SIZE that it got */
} device_kernel;

typedef struct program_table {
    struct program_entry *buckets[PROGRAM_BUCKETS];
} program_table;

ocla_status kernel_prepare(call_scope *call, const kernel_spec *spec, device_kernel *kernel);
void programs_close(program_table *table);

#endif
