#include <oclinalg/memory.h>

#include "base/dtype.h"
#include "engines/map.h"
#include "runtime/context.h"

#include <inttypes.h>
#include <stdlib.h>

ocla_status ocla_get_memory_usage(ocla_context *context, ocla_memory_usage *usage)
{
    TRY(context_enter("ocla_get_memory_usage", context));
    if (!usage)
        return context_leave(context, FAIL(OCLA_ERROR_ARGUMENT, "the usage is NULL"));
    *usage = buffers_usage(context);
    return context_leave(context, OCLA_OK);
}

ocla_status ocla_set_budget(ocla_context *context, uint64_t bytes)
{
    TRY(context_enter("ocla_set_budget", context));
    return context_leave(context, buffers_set_budget(context, bytes));
}

static ocla_status trim(ocla_context *context, uint64_t keep)
{
    blocks_trim(context, keep < INT64_MAX ? (int64_t)keep : INT64_MAX);
    TRY(context_finish(context));
    if (keep == 0)
        bus_trim(context);
    return OCLA_OK;
}

ocla_status ocla_trim(ocla_context *context, uint64_t keep)
{
    TRY(context_enter("ocla_trim", context));
    return context_leave(context, trim(context, keep));
}

ocla_status ocla_scope_begin(ocla_context *context, ocla_scope *scope)
{
    error_begin("ocla_scope_begin");
    TRY(context_check(context));
    if (!scope)
        return FAIL(OCLA_ERROR_ARGUMENT, "the scope is NULL");
    *scope = (ocla_scope){context, buffers_latest_generation(), system_thread_id()};
    return OCLA_OK;
}

static ocla_status end_scope(call_scope *call, const ocla_scope *scope, int count,
                             const ocla_array *kept)
{
    if (count < 0 || (count > 0 && !kept))
        return FAIL(OCLA_ERROR_ARGUMENT, "the list of %d arrays to keep is not valid", count);
    /* Checking an array makes the call hold it, and what the call holds is kept. */
    for (int i = 0; i < count; i++)
        if (kept[i].context || kept[i].is_view)
            TRY(call_input(call, &kept[i]));
    const buffer_table *table = &call->context->buffers;
    for (uint32_t slot = 1; slot < table->slot_count; slot++) {
        const buffer_slot *buffer = &table->slots[slot];
        if (buffer->generation > scope->generation && buffer->thread == scope->thread &&
            buffer->held_by != table->call_serial &&
            call_is_rehearsal(call) == (buffer->kind == BUFFER_REHEARSED))
            buffer_destroy(call->context, slot);
    }
    return OCLA_OK;
}

ocla_status ocla_scope_end(ocla_scope scope, int count, const ocla_array *kept)
{
    call_scope call;
    TRY(call_begin_in(&call, "ocla_scope_end", scope.context));
    return call_end(&call, end_scope(&call, &scope, count, kept));
}

static ocla_status host_allocate(ocla_context *context, size_t bytes, void **host)
{
    if (!host)
        return FAIL(OCLA_ERROR_ARGUMENT, "the place for the memory is NULL");
    *host = NULL;
    if (bytes > context->info.max_allocation)
        return FAIL(OCLA_ERROR_MEMORY,
                    "%zu bytes are more than the driver's largest buffer, of %" PRIu64, bytes,
                    context->info.max_allocation);
    char *made = NULL;
    TRY(driver_status(pinned_allocate(context, bytes ? bytes : 1, &made),
                      "allocating page-locked memory"));
    *host = made;
    return OCLA_OK;
}

ocla_status ocla_host_allocate(ocla_context *context, size_t bytes, void **host)
{
    TRY(context_enter("ocla_host_allocate", context));
    return context_leave(context, host_allocate(context, bytes, host));
}

ocla_status ocla_host_free(ocla_context *context, void *host)
{
    TRY(context_enter("ocla_host_free", context));
    if (host && !pinned_free(context, host))
        return context_leave(context, FAIL(OCLA_ERROR_HANDLE,
                                           "the memory did not come from ocla_host_allocate on "
                                           "this context, or has been freed"));
    return context_leave(context, OCLA_OK);
}

/* The caller frees *host, even on failure. */
static ocla_status fetch(call_scope *call, const ocla_array *a, void **host)
{
    if (call_is_rehearsal(call))
        return FAIL(OCLA_ERROR_ARGUMENT, "a copy to another context cannot be rehearsed");
    const int64_t bytes = ocla_size(*a) * dtype_bytes(a->dtype);
    *host = malloc((size_t)bytes + 1);
    if (!*host)
        return FAIL(OCLA_ERROR_MEMORY, "out of host memory for %" PRId64 " bytes", bytes);
    return map_download(call, a, *host);
}

/* `host` has a's values, or is NULL if `a` is in this context. */
static ocla_status deliver(call_scope *call, const ocla_array *a, const void *host, ocla_array *out)
{
    if (!host)
        TRY(call_input(call, a));
    TRY(call_output(call, out, a->dtype, ocla_shape_of(*a)));
    return host ? map_upload(call, host, out) : map_copy(call, a, out);
}

/* One context is locked at a time, so that copies in opposite directions cannot deadlock. */
ocla_status ocla_copy_to(ocla_context *context, ocla_array a, ocla_array *out)
{
    static const char name[] = "ocla_copy_to";
    call_scope call;
    void *host = NULL;
    TRY(call_begin(&call, name, INPUTS(&a)));
    ocla_status status = call_end(&call, a.context == context ? OCLA_OK : fetch(&call, &a, &host));
    if (status == OCLA_OK)
        status = call_begin_in(&call, name, context);
    if (status == OCLA_OK)
        status = call_end(&call, deliver(&call, &a, host, out));
    free(host);
    return status;
}
