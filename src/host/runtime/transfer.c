#include "runtime/transfer.h"

#include "runtime/context.h"

#include <string.h>

ocla_status transfer_write(call_scope *call, const void *host, const ocla_array *to)
{
    ocla_context *context = call->context;
    const size_t element = ocla_dtype_size(to->dtype), bytes = (size_t)ocla_size(*to) * element;
    if (bytes == 0 || context->rehearsing) {
        context->counters.bytes_uploaded += bytes;
        return OCLA_OK;
    }
    cl_mem memory = NULL;
    TRY(buffer_acquire(context, to->buffer, ACCESS_WRITE, &memory));
    return driver_status(bus_write(context, memory, (size_t)to->offset * element, bytes, host),
                         "copying to the device");
}

ocla_status transfer_read(call_scope *call, const ocla_array *from, void *host)
{
    ocla_context *context = call->context;
    const size_t element = ocla_dtype_size(from->dtype), bytes = (size_t)ocla_size(*from) * element;
    const size_t offset = (size_t)from->offset * element;
    if (bytes == 0)
        return context_finish(context);
    if (context->rehearsing) {
        context->counters.bytes_downloaded += bytes;
        memset(host, 0, bytes);
        return OCLA_OK;
    }
    const char *copy = buffer_find(context, from->buffer)->host_copy;
    if (copy) {
        TRY(context_finish(context));
        memcpy(host, copy + offset, bytes);
        return OCLA_OK;
    }
    cl_mem memory = NULL;
    TRY(buffer_acquire(context, from->buffer, ACCESS_READ, &memory));
    cl_int code = CL_SUCCESS;
    do {
        code = bus_read(context, memory, offset, bytes, host);
    } while (driver_is_out_of_memory(code) && buffers_relieve(context));
    return driver_status(code, "copying from the device");
}
