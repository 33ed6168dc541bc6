#include "runtime/transfer.h"

#include "runtime/context.h"

ocla_status transfer_write(call_scope *call, const void *host, const ocla_array *to)
{
    const size_t element = ocla_dtype_size(to->dtype), bytes = (size_t)ocla_size(*to) * element;
    if (bytes == 0)
        return OCLA_OK;
    cl_mem memory = NULL;
    TRY(buffer_acquire(call->context, to->buffer, ACCESS_WRITE, &memory));
    return driver_status(clEnqueueWriteBuffer(call->context->queue, memory, CL_TRUE,
                                              (size_t)to->offset * element, bytes, host, 0, NULL,
                                              NULL),
                         "copying to the device");
}

ocla_status transfer_read(call_scope *call, const ocla_array *from, void *host)
{
    const size_t element = ocla_dtype_size(from->dtype), bytes = (size_t)ocla_size(*from) * element;
    if (bytes == 0)
        return driver_status(clFinish(call->context->queue), "waiting for the device");
    cl_mem memory = NULL;
    TRY(buffer_acquire(call->context, from->buffer, ACCESS_READ, &memory));
    return driver_status(clEnqueueReadBuffer(call->context->queue, memory, CL_TRUE,
                                             (size_t)from->offset * element, bytes, host, 0, NULL,
                                             NULL),
                         "copying from the device");
}
