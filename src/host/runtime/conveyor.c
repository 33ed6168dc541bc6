#include "runtime/conveyor.h"

#include "runtime/context.h"
#include "runtime/transfer.h"

ocla_status conveyor_advance(call_scope *call, conveyor *belt)
{
    ocla_context *context = call->context;
    if (call_is_rehearsal(call))
        return OCLA_OK;
    cl_int code = CL_SUCCESS;
    if (!belt->queue) {
        belt->queue = clCreateCommandQueue(context->driver_context, context->device, 0, &code);
        TRY(driver_status(code, "creating a queue"));
        TRY(context_finish(context));
    }
    TRY(driver_status(clFlush(context->queue), "starting the queued work"));
    if (belt->marker) {
        TRY(driver_status(clWaitForEvents(1, &belt->marker), "waiting for the device"));
        clReleaseEvent(belt->marker);
        belt->marker = NULL;
    }
    return driver_status(clEnqueueMarkerWithWaitList(context->queue, 0, NULL, &belt->marker),
                         "marking the queue");
}

ocla_status conveyor_write(call_scope *call, conveyor *belt, const void *host, int64_t pitch,
                           const ocla_array *to)
{
    ocla_context *context = call->context;
    const size_t element = ocla_dtype_size(to->dtype), bytes = (size_t)ocla_size(*to) * element;
    if (bytes == 0 || call_is_rehearsal(call))
        return transfer_write(call, host, to);
    const size_t rows = pitch == to->shape[1] ? 1 : (size_t)to->shape[0];
    const host_runs runs = {host, bytes / rows, rows, (size_t)pitch * element};
    cl_mem memory = NULL;
    TRY(buffer_acquire(context, to->buffer, ACCESS_WRITE, &memory));
    const double start = system_seconds();
    cl_int code = CL_SUCCESS;
    do {
        code =
            bus_write_and_wait(context, belt->queue, memory, (size_t)to->offset * element, &runs);
    } while (driver_is_out_of_memory(code) && buffers_relieve(context));
    TRY(driver_status(code, "copying to the device"));
    ledger_add_seconds(context, OCLA_PHASE_TRANSFER, system_seconds() - start);
    context->counters.bytes_uploaded += bytes;
    return OCLA_OK;
}

void conveyor_close(conveyor *belt)
{
    if (belt->marker)
        clReleaseEvent(belt->marker);
    if (belt->queue) {
        /* After a failure, a write may still be on its way to a block that is about to be reused.
         */
        clFinish(belt->queue);
        clReleaseCommandQueue(belt->queue);
    }
    *belt = (conveyor){0};
}
