/* Sharing a queue and buffers with an application's own OpenCL code. Work on one in-order queue
 * runs in the order that it was enqueued, so neither side needs to wait or copy.
 *
 * This is the only header that includes OpenCL's. A program that uses it links OpenCL itself. */
#ifndef OCLINALG_OPENCL_H
#define OCLINALG_OPENCL_H

#include <oclinalg/array.h>

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

/* Opens a context that works on the application's queue, and retains it until ocla_close.
 * `options` may be NULL, and its `device` is ignored. An out-of-order queue is refused, and so is
 * the `statistics` option on a queue without profiling. */
OCLA_API ocla_status ocla_adopt_queue(cl_command_queue queue, const ocla_options *options,
                                      ocla_context **context);

/* Makes *out, which must be {0}, an array over the application's buffer, with no copy. `offset` and
 * `strides` count elements; NULL strides are row-major. The buffer is retained until the array is
 * freed, never moves, and is outside the budget. A buffer of another OpenCL context, a write-only
 * one, and a layout that reaches outside the buffer are refused; a read-only one is refused as an
 * output. Arrays over one buffer, or over its sub-buffers, may overlap as any others may. */
OCLA_API ocla_status ocla_wrap(ocla_context *context, cl_mem buffer, ocla_dtype dtype,
                               ocla_shape shape, const int64_t *strides, int64_t offset,
                               ocla_array *out);

/* These last as long as the context. Retain them to keep them longer. */
typedef struct ocla_native_handles {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} ocla_native_handles;

OCLA_API ocla_status ocla_native_context(ocla_context *context, ocla_native_handles *handles);

/* The buffer in which a's offset and strides place its elements; `a.conjugate` says whether they
 * are stored conjugated. From now on it stays on the device, and is never reused for another array.
 * It lasts until the array is freed. Retain it to keep it longer. */
OCLA_API ocla_status ocla_native_buffer(ocla_array a, cl_mem *buffer);

#endif
