#include "runtime/pinned.h"

#include "runtime/context.h"

#include <stdlib.h>

cl_int pinned_allocate(ocla_context *context, size_t bytes, char **host)
{
    pinned_area *area = malloc(sizeof *area);
    if (!area)
        return CL_OUT_OF_HOST_MEMORY;
    cl_int code = CL_SUCCESS;
    *area = (pinned_area){.next = context->bus.pinned, .bytes = bytes};
    area->memory = clCreateBuffer(context->driver_context,
                                  CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &code);
    if (code == CL_SUCCESS)
        area->host = clEnqueueMapBuffer(context->queue, area->memory, CL_TRUE,
                                        CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &code);
    if (code != CL_SUCCESS) {
        if (area->memory)
            clReleaseMemObject(area->memory);
        free(area);
        return code;
    }
    context->bus.pinned = area;
    *host = area->host;
    return CL_SUCCESS;
}

bool pinned_free(ocla_context *context, const void *host)
{
    pinned_area **link = &context->bus.pinned;
    while (*link && (*link)->host != host)
        link = &(*link)->next;
    pinned_area *area = *link;
    if (!area)
        return false;
    *link = area->next;
    clEnqueueUnmapMemObject(context->queue, area->memory, area->host, 0, NULL, NULL);
    clReleaseMemObject(area->memory);
    free(area);
    return true;
}

bool pinned_contains(const ocla_context *context, const void *host, size_t bytes)
{
    for (const pinned_area *area = context->bus.pinned; area; area = area->next) {
        const uintptr_t offset = (uintptr_t)host - (uintptr_t)area->host;
        if (offset < area->bytes && bytes <= area->bytes - offset)
            return true;
    }
    return false;
}
