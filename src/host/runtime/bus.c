#include "runtime/bus.h"

#include "runtime/context.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_POSTED_BYTES = 64 << 10, LEAST_STAGED_BYTES = 8 << 20 };

/* The chunks through which to stage a transfer, or NULL if the driver's own way is as good. */
static char *staging_chunks(ocla_context *context, const void *host, size_t bytes)
{
    const bool has_bus =
        !context->info.shared_memory || context->options.kernels == OCLA_KERNELS_GPU;
    if (!has_bus || bytes < LEAST_STAGED_BYTES || pinned_contains(context, host, bytes))
        return NULL;
    /* If there is no page-locked memory to be had, the driver's way still works. */
    if (!context->bus.chunks)
        pinned_allocate(context, STAGING_BYTES, &context->bus.chunks);
    return context->bus.chunks;
}

static void reap_oldest(host_bus *bus)
{
    const posted_write *write = &bus->posted[bus->reaped++ % POSTED_WRITES];
    clReleaseEvent(write->event);
    free(write->copy);
}

/* Frees the copies of the writes that are done, and waits for one if the ring is full. */
static cl_int reap(host_bus *bus)
{
    while (bus->reaped < bus->posts) {
        cl_event oldest = bus->posted[bus->reaped % POSTED_WRITES].event;
        cl_int state = CL_COMPLETE;
        const cl_int code =
            clGetEventInfo(oldest, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
        if (code != CL_SUCCESS)
            return code;
        if (state <= CL_COMPLETE)
            reap_oldest(bus);
        else if (bus->posts - bus->reaped < POSTED_WRITES)
            break;
        else if ((state = clWaitForEvents(1, &oldest)) != CL_SUCCESS)
            return state;
    }
    return CL_SUCCESS;
}

static cl_int post(ocla_context *context, cl_mem memory, size_t offset, size_t bytes,
                   const void *host)
{
    host_bus *bus = &context->bus;
    cl_int code = reap(bus);
    if (code != CL_SUCCESS)
        return code;
    posted_write *write = &bus->posted[bus->posts % POSTED_WRITES];
    write->copy = malloc(bytes);
    if (!write->copy)
        return CL_OUT_OF_HOST_MEMORY;
    memcpy(write->copy, host, bytes);
    code = clEnqueueWriteBuffer(context->queue, memory, CL_FALSE, offset, bytes, write->copy, 0,
                                NULL, &write->event);
    if (code == CL_SUCCESS)
        bus->posts++;
    else
        free(write->copy);
    return code;
}

cl_int bus_write_and_wait(ocla_context *context, cl_command_queue queue, cl_mem memory,
                          size_t offset, const host_runs *host)
{
    const size_t bytes = host->bytes * host->count;
    char *chunks = staging_chunks(context, host->first, bytes);
    if (chunks)
        return staging_run(&(staged_transfer){queue, memory, offset, bytes, host, NULL, chunks});
    if (host->count == 1)
        return clEnqueueWriteBuffer(queue, memory, CL_TRUE, offset, bytes, host->first, 0, NULL,
                                    NULL);
    return clEnqueueWriteBufferRect(queue, memory, CL_TRUE, (const size_t[]){offset, 0, 0},
                                    (const size_t[]){0, 0, 0},
                                    (const size_t[]){host->bytes, host->count, 1}, host->bytes, 0,
                                    host->pitch, 0, host->first, 0, NULL, NULL);
}

cl_int bus_write(ocla_context *context, cl_mem memory, size_t offset, size_t bytes,
                 const void *host)
{
    cl_int code = CL_SUCCESS;
    do {
        ledger_begin_span(context, OCLA_PHASE_TRANSFER);
        code = bytes <= MOST_POSTED_BYTES
                   ? post(context, memory, offset, bytes, host)
                   : bus_write_and_wait(context, context->queue, memory, offset,
                                        &(host_runs){host, bytes, 1, bytes});
        ledger_end_span(context);
    } while (driver_is_out_of_memory(code) && buffers_relieve(context));
    if (code == CL_SUCCESS)
        context->counters.bytes_uploaded += bytes;
    return code;
}

cl_int bus_read(ocla_context *context, cl_mem memory, size_t offset, size_t bytes, void *host)
{
    cl_int code = CL_SUCCESS;
    char *chunks = staging_chunks(context, host, bytes);
    if (chunks) {
        ledger_begin_span(context, OCLA_PHASE_TRANSFER);
        code = staging_run(
            &(staged_transfer){context->queue, memory, offset, bytes, NULL, host, chunks});
        ledger_end_span(context);
    } else {
        code = clEnqueueReadBuffer(context->queue, memory, CL_TRUE, offset, bytes, host, 0, NULL,
                                   ledger_time_command(context, OCLA_PHASE_TRANSFER));
    }
    if (code == CL_SUCCESS) {
        context->counters.bytes_downloaded += bytes;
        context->blocks.releasing = 0;
    }
    return code;
}

static void CL_CALLBACK free_copy(cl_event event, cl_int state, void *copy)
{
    (void)event;
    (void)state;
    free(copy);
}

/* If the wait fails, the write may still need its copy, so the driver says when to free that. A
 * driver that refuses this too keeps the copy. */
static void await_write(posted_write *write)
{
    if (clWaitForEvents(1, &write->event) == CL_SUCCESS)
        return;
    clSetEventCallback(write->event, CL_COMPLETE, free_copy, write->copy);
    write->copy = NULL;
}

void bus_trim(ocla_context *context)
{
    host_bus *bus = &context->bus;
    /* Even after clFinish: Mesa 22's does not wait for commands that were flushed before it. */
    while (bus->reaped < bus->posts) {
        await_write(&bus->posted[bus->reaped % POSTED_WRITES]);
        reap_oldest(bus);
    }
    pinned_free(context, bus->chunks);
    bus->chunks = NULL;
}

void bus_close(ocla_context *context)
{
    bus_trim(context);
    while (context->bus.pinned)
        pinned_free(context, context->bus.pinned->host);
}
