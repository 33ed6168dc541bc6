#include <oclinalg/opencl.h>

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "layout/shape.h"
#include "layout/strides.h"
#include "runtime/context.h"

#include <string.h>

ocla_status ocla_adopt_queue(cl_command_queue queue, const ocla_options *options,
                             ocla_context **context)
{
    error_begin("ocla_adopt_queue");
    if (queue)
        return context_open(queue, options, context);
    if (context)
        *context = NULL;
    return FAIL(OCLA_ERROR_ARGUMENT, "the queue is NULL");
}

/* A driver may run kernels in the application's own memory. Ours load aligned vectors of up to this
 * many bytes, and CLBlast's of up to the size that OpenCL aligns any other buffer to. */
enum { OUR_ALIGNMENT = 16, FULL_ALIGNMENT = 128 };

typedef struct buffer_facts {
    cl_context context;
    cl_mem_object_type type;
    cl_mem_flags flags;
    cl_mem parent;
    size_t origin, bytes;
    void *host; /* NULL without CL_MEM_USE_HOST_PTR */
} buffer_facts;

static ocla_status describe_buffer(cl_mem buffer, buffer_facts *facts)
{
    const struct {
        cl_mem_info what;
        size_t size;
        void *value;
    } queries[] = {{CL_MEM_CONTEXT, sizeof(cl_context), &facts->context},
                   {CL_MEM_TYPE, sizeof facts->type, &facts->type},
                   {CL_MEM_FLAGS, sizeof facts->flags, &facts->flags},
                   {CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &facts->parent},
                   {CL_MEM_OFFSET, sizeof facts->origin, &facts->origin},
                   {CL_MEM_SIZE, sizeof facts->bytes, &facts->bytes},
                   {CL_MEM_HOST_PTR, sizeof facts->host, &facts->host}};
    for (int i = 0; i < COUNT_OF(queries); i++)
        TRY(driver_status(
            clGetMemObjectInfo(buffer, queries[i].what, queries[i].size, queries[i].value, NULL),
            "describing the buffer"));
    if (!(facts->flags & CL_MEM_USE_HOST_PTR))
        facts->host = NULL;
    return OCLA_OK;
}

static ocla_status check_buffer(const call_scope *call, const buffer_facts *facts)
{
    if (facts->context != call->context->driver_context)
        return FAIL(OCLA_ERROR_HANDLE, "the buffer belongs to another OpenCL context; open this "
                                       "one on a queue of that context, with ocla_adopt_queue");
    if (facts->type != CL_MEM_OBJECT_BUFFER)
        return FAIL(OCLA_ERROR_ARGUMENT, "the memory object is no buffer");
    if (facts->flags & CL_MEM_WRITE_ONLY)
        return FAIL(OCLA_ERROR_ARGUMENT, "the buffer is write-only, and kernels may read an array");
    if ((uintptr_t)facts->host % OUR_ALIGNMENT != 0)
        return FAIL(OCLA_ERROR_ARGUMENT, "the buffer's host memory is not aligned to %d bytes",
                    OUR_ALIGNMENT);
    return OCLA_OK;
}

/* A sub-buffer is wrapped as a part of its parent, so that overlaps can be seen. */
static ocla_status wrap(call_scope *call, cl_mem buffer, ocla_array *a)
{
    if (call_is_rehearsal(call))
        return FAIL(OCLA_ERROR_ARGUMENT,
                    "a rehearsal takes no buffers; wrap this one before it begins");
    buffer_facts facts = {0};
    TRY(describe_buffer(buffer, &facts));
    TRY(check_buffer(call, &facts));
    if (!checked_add(a->offset, (int64_t)facts.origin / dtype_bytes(a->dtype), &a->offset))
        return FAIL(OCLA_ERROR_SHAPE, "the offset is outside the buffer");
    TRY(buffer_wrap(call->context, facts.parent ? facts.parent : buffer, &a->buffer));
    buffer_slot *slot = buffer_find(call->context, a->buffer);
    slot->origin = (int64_t)facts.origin;
    slot->bytes = (int64_t)(facts.origin + facts.bytes);
    slot->read_only = (facts.flags & CL_MEM_READ_ONLY) != 0;
    slot->loosely_aligned = (uintptr_t)facts.host % FULL_ALIGNMENT != 0;
    const ocla_status status = call_input(call, a);
    if (status != OCLA_OK)
        buffer_destroy(call->context, a->buffer.slot);
    return status;
}

static ocla_status wrap_layout(call_scope *call, cl_mem buffer, ocla_dtype dtype,
                               const ocla_shape *shape, const int64_t *strides, int64_t offset,
                               ocla_array *out)
{
    if (!buffer || !out)
        return FAIL(OCLA_ERROR_ARGUMENT, "the %s is NULL", buffer ? "output" : "buffer");
    if (out->context || out->is_view)
        return FAIL(OCLA_ERROR_ARGUMENT, "the output must be {0}");
    TRY(dtype_check(dtype));
    TRY(shape_check(shape->rank, shape->extents));
    ocla_array a = {.context = call->context, .dtype = dtype};
    strides_set_row_major(&a, shape);
    a.offset = offset;
    if (strides)
        memcpy(a.strides, strides, (size_t)a.rank * sizeof *strides);
    TRY(wrap(call, buffer, &a));
    *out = a;
    return OCLA_OK;
}

ocla_status ocla_wrap(ocla_context *context, cl_mem buffer, ocla_dtype dtype, ocla_shape shape,
                      const int64_t *strides, int64_t offset, ocla_array *out)
{
    call_scope call;
    TRY(call_begin_in(&call, "ocla_wrap", context));
    return call_end(&call, wrap_layout(&call, buffer, dtype, &shape, strides, offset, out));
}

ocla_status ocla_native_context(ocla_context *context, ocla_native_handles *handles)
{
    error_begin("ocla_native_context");
    TRY(context_check(context));
    if (!handles)
        return FAIL(OCLA_ERROR_ARGUMENT, "the handles are NULL");
    *handles = (ocla_native_handles){context->device, context->driver_context, context->queue};
    return OCLA_OK;
}

static ocla_status expose(call_scope *call, const ocla_array *a, cl_mem *buffer)
{
    if (!buffer)
        return FAIL(OCLA_ERROR_ARGUMENT, "the place for the buffer is NULL");
    if (call_is_rehearsal(call))
        return FAIL(OCLA_ERROR_ARGUMENT, "a rehearsal has no buffers to give");
    return buffer_expose(call->context, a->buffer, buffer);
}

ocla_status ocla_native_buffer(ocla_array a, cl_mem *buffer)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_native_buffer", INPUTS(&a)));
    return call_end(&call, expose(&call, &a, buffer));
}
