/* The one way that kernels are started:
 *
 *     TRY(launch(call, &spec, groups, ARGUMENTS(READS(a), WRITES(out), INT64(n))));
 */
#ifndef RUNTIME_LAUNCH_H
#define RUNTIME_LAUNCH_H

#include "runtime/programs.h"

typedef enum argument_kind {
    ARGUMENT_END,
    ARGUMENT_READS,
    ARGUMENT_WRITES,
    ARGUMENT_BYTES
} argument_kind;

typedef struct kernel_argument {
    argument_kind kind;
    const void *value;
    size_t size;
} kernel_argument;

#define ARGUMENTS(...) ((const kernel_argument[]){__VA_ARGS__, {ARGUMENT_END, NULL, 0}})

/* A pointer to an array fills two parameters: `global T *base, long offset`, the offset in
 * elements. NULL gives a null pointer. WRITES also covers arrays that are read and written. */
#define READS(array) ((kernel_argument){ARGUMENT_READS, (const ocla_array *){array}, 0})
#define WRITES(array) ((kernel_argument){ARGUMENT_WRITES, (const ocla_array *){array}, 0})
#define BYTES(pointer, size) ((kernel_argument){ARGUMENT_BYTES, (pointer), (size)})
#define VALUE(object) BYTES(&(object), sizeof(object))
#define INT32(number) BYTES(&(const int32_t){number}, sizeof(int32_t))
#define INT64(number) BYTES(&(const int64_t){number}, sizeof(int64_t))
/* An ocla_scalar as a `scalar` parameter, or as a `real` one with dtype_real(dtype). */
#define SCALAR(value, dtype) \
    BYTES((const scalar_bits[]){scalar_encode(value, dtype)}, ocla_dtype_size(dtype))

/* Enqueues `groups` work-groups, which may be 0. Use this form where the count depends on the
 * group size that the kernel got. */
ocla_status launch_prepared(call_scope *call, const device_kernel *kernel, int64_t groups,
                            const kernel_argument *arguments);
/* kernel_prepare, then launch_prepared. */
ocla_status launch(call_scope *call, const kernel_spec *spec, int64_t groups,
                   const kernel_argument *arguments);

/* Work that CLBlast enqueues. memory[i] is the buffer of arrays[i], which are all READS or WRITES.
 * If it returns OCLA_ERROR_MEMORY, memory is freed and it is run again. */
enum { MAX_FOREIGN_ARRAYS = 8 };
typedef ocla_status foreign_work(cl_command_queue queue, const cl_mem *memory, void *user);
ocla_status launch_foreign(call_scope *call, const kernel_argument *arrays, foreign_work *work,
                           void *user);

#endif
