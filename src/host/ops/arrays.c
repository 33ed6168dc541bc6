/* Making, moving and freeing arrays. */
#include <oclinalg/array.h>

#include "base/dtype.h"
#include "engines/map.h"
#include "layout/shape.h"
#include "runtime/buffers.h"

#include <inttypes.h>

ocla_status ocla_empty(ocla_context *context, ocla_dtype dtype, ocla_shape shape, ocla_array *out)
{
    call_scope call;
    TRY(call_begin_in(&call, "ocla_empty", context));
    return call_end(&call, call_output(&call, out, dtype, shape));
}

static ocla_status full(call_scope *call, ocla_dtype dtype, const ocla_shape *shape,
                        ocla_scalar value, ocla_array *out)
{
    TRY(call_output(call, out, dtype, *shape));
    TRY(scalar_check_element(value, dtype));
    return map_fill(call, value, out);
}

ocla_status ocla_full(ocla_context *context, ocla_dtype dtype, ocla_shape shape, ocla_scalar value,
                      ocla_array *out)
{
    call_scope call;
    TRY(call_begin_in(&call, "ocla_full", context));
    return call_end(&call, full(&call, dtype, &shape, value, out));
}

static ocla_status upload(call_scope *call, ocla_dtype dtype, const ocla_shape *shape,
                          const void *host, ocla_array *out)
{
    TRY(call_output(call, out, dtype, *shape));
    if (!host && ocla_size(*out) > 0)
        return FAIL(OCLA_ERROR_ARGUMENT, "the host data is NULL");
    return map_upload(call, host, out);
}

ocla_status ocla_upload(ocla_context *context, ocla_dtype dtype, ocla_shape shape, const void *host,
                        ocla_array *out)
{
    call_scope call;
    TRY(call_begin_in(&call, "ocla_upload", context));
    return call_end(&call, upload(&call, dtype, &shape, host, out));
}

static ocla_status download(call_scope *call, const ocla_array *a, void *host, size_t room)
{
    const uint64_t bytes = (uint64_t)(ocla_size(*a) * dtype_bytes(a->dtype));
    if (bytes > room)
        return FAIL(OCLA_ERROR_ARGUMENT,
                    "shape %s of %s takes %" PRIu64 " bytes, but there is room for %zu",
                    SHAPE_TEXT(a), ocla_dtype_name(a->dtype), bytes, room);
    if (!host && bytes > 0)
        return FAIL(OCLA_ERROR_ARGUMENT, "the host memory is NULL");
    return map_download(call, a, host);
}

ocla_status ocla_download(ocla_array a, void *host, size_t room)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_download", INPUTS(&a)));
    return call_end(&call, download(&call, &a, host, room));
}

ocla_status ocla_free(ocla_array *a)
{
    error_begin("ocla_free");
    if (a && a->is_view)
        return FAIL(OCLA_ERROR_HANDLE, "a view owns nothing: free the array that it came from");
    if (!a || !a->context)
        return OCLA_OK;
    call_scope call;
    TRY(call_begin(&call, "ocla_free", INPUTS(a)));
    if (!call_changes(&call, a))
        return call_end(&call, FAIL(OCLA_ERROR_ARGUMENT,
                                    "a rehearsal cannot free an array that it did not make"));
    buffer_destroy(a->context, a->buffer.slot);
    *a = (ocla_array){0};
    return call_end(&call, OCLA_OK);
}
