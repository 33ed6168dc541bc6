#include "runtime/call.h"

#include "base/dtype.h"
#include "layout/shape.h"
#include "layout/strides.h"
#include "runtime/context.h"

#include <inttypes.h>

static ocla_status check_made(const ocla_array *a)
{
    if (a->status != OCLA_OK)
        return FAIL(a->status, "%.*s", (int)sizeof a->fault, a->fault);
    if (!a->context)
        return FAIL(OCLA_ERROR_HANDLE, "an array is {0}: it was never made, or has been freed");
    return OCLA_OK;
}

static ocla_status enter(call_scope *call, const char *name, ocla_context *context)
{
    TRY(context_check(context));
    system_lock_acquire(context->lock);
    *call = (call_scope){.context = context, .traits = &context->traits, .name = name};
    if (context->call_depth++ == 0) {
        buffers_begin_call(&context->buffers);
        ledger_begin_call(context, name);
    }
    return OCLA_OK;
}

ocla_status call_begin_in(call_scope *call, const char *name, ocla_context *context)
{
    error_begin(name);
    return enter(call, name, context);
}

ocla_status call_begin(call_scope *call, const char *name, const ocla_array *const *inputs)
{
    error_begin(name);
    TRY(check_made(inputs[0]));
    TRY(enter(call, name, inputs[0]->context));
    ocla_status status = OCLA_OK;
    for (; *inputs && status == OCLA_OK; inputs++)
        status = call_input(call, *inputs);
    if (status != OCLA_OK)
        call_end(call, status);
    return status;
}

static void withdraw_outputs(const call_scope *call)
{
    for (int i = 0; i < call->allocated_count; i++) {
        buffer_destroy(call->context, call->allocated[i]->buffer.slot);
        *call->allocated[i] = (ocla_array){0};
    }
}

ocla_status call_end(call_scope *call, ocla_status status)
{
    call_release(call, 0);
    if (status == OCLA_OK)
        error_clear();
    else
        withdraw_outputs(call);
    call->context->call_depth--;
    return context_leave(call->context, status);
}

ocla_status call_input(call_scope *call, const ocla_array *a)
{
    TRY(check_made(a));
    if (a->context != call->context)
        return FAIL(OCLA_ERROR_HANDLE,
                    "the arrays belong to different contexts; ocla_copy_to moves one across");
    const buffer_slot *buffer = buffer_find(call->context, a->buffer);
    if (!buffer)
        return FAIL(OCLA_ERROR_HANDLE, "an array is used after it was freed");
    TRY(dtype_check(a->dtype));
    TRY(shape_check(a->rank, a->shape));
    const int64_t length = buffer->bytes / dtype_bytes(a->dtype);
    element_span span;
    if (!strides_span(a, &span) || span.end > length ||
        (span.first < buffer->origin / dtype_bytes(a->dtype) && span.first != span.end))
        return FAIL(OCLA_ERROR_SHAPE,
                    "a view of shape %s at offset %" PRId64
                    " reaches outside its buffer of %" PRId64 " elements",
                    SHAPE_TEXT(a), a->offset, length);
    buffer_hold(&call->context->buffers, a->buffer.slot);
    return OCLA_OK;
}

ocla_status call_writable(call_scope *call, const ocla_array *a)
{
    TRY(call_input(call, a));
    if (buffer_find(call->context, a->buffer)->read_only)
        return FAIL(OCLA_ERROR_ARGUMENT, "the output is in a read-only buffer");
    if (array_overlaps_itself(a))
        return FAIL(OCLA_ERROR_SHAPE, "the output, of shape %s and strides %s, overlaps itself",
                    SHAPE_TEXT(a), shape_format(a->rank, a->strides).text);
    return OCLA_OK;
}

static ocla_status allocate(call_scope *call, ocla_dtype dtype, const ocla_shape *shape,
                            ocla_array *made)
{
    ocla_array a = {.context = call->context, .dtype = dtype};
    strides_set_row_major(&a, shape);
    TRY(buffer_create(call->context, shape_size(a.rank, a.shape) * dtype_bytes(dtype), &a.buffer));
    *made = a;
    return OCLA_OK;
}

ocla_status call_output(call_scope *call, ocla_array *out, ocla_dtype dtype, ocla_shape shape)
{
    if (!out)
        return FAIL(OCLA_ERROR_ARGUMENT, "the output is NULL");
    TRY(dtype_check(dtype));
    TRY(shape_check(shape.rank, shape.extents));
    if (!out->context && !out->is_view) {
        TRY(allocate(call, dtype, &shape, out));
        call->allocated[call->allocated_count++] = out;
        return OCLA_OK;
    }
    TRY(call_writable(call, out));
    if (!shape_matches(&shape, out))
        return FAIL(OCLA_ERROR_SHAPE, "the output has shape %s, but the result has shape %s",
                    SHAPE_TEXT(out), shape_format(shape.rank, shape.extents).text);
    if (out->dtype != dtype)
        return FAIL(OCLA_ERROR_DTYPE, "the output is %s, but the result is %s",
                    ocla_dtype_name(out->dtype), ocla_dtype_name(dtype));
    return OCLA_OK;
}

void call_retain(call_scope *call, const ocla_array *a)
{
    buffer_find(call->context, a->buffer)->thread = 0;
}

void call_free_retained(const ocla_array *a)
{
    call_free_kept(a, a->buffer.slot);
}

ocla_status call_temporary(call_scope *call, ocla_dtype dtype, ocla_shape shape, ocla_array *made)
{
    TRY(shape_check(shape.rank, shape.extents));
    TRY(allocate(call, dtype, &shape, made));
    call_retain(call, made);
    buffer_find(call->context, made->buffer)->link = call->last_temporary;
    call->last_temporary = made->buffer.slot;
    return OCLA_OK;
}

uint32_t call_mark(const call_scope *call)
{
    return call->last_temporary;
}

void call_release(call_scope *call, uint32_t mark)
{
    while (call->last_temporary != mark) {
        const uint32_t slot = call->last_temporary;
        call->last_temporary = call->context->buffers.slots[slot].link;
        buffer_destroy(call->context, slot);
    }
}

uint32_t call_keep(call_scope *call)
{
    const uint32_t kept = call->last_temporary;
    call->last_temporary = 0;
    return kept;
}

void call_free_kept(const ocla_array *a, uint32_t kept)
{
    if (!context_is_open(a->context))
        return;
    system_lock_acquire(a->context->lock);
    if (buffer_find(a->context, a->buffer))
        call_release(&(call_scope){.context = a->context, .last_temporary = kept}, 0);
    system_lock_release(a->context->lock);
}

ocla_dtype call_working_dtype(const call_scope *call, ocla_dtype dtype)
{
    if (call->context->options.fp64 == OCLA_FP64_DEMOTE && dtype_is_double(dtype))
        return dtype_is_complex(dtype) ? OCLA_C64 : OCLA_F32;
    return dtype_widened(dtype);
}

bool call_computes_natively(const call_scope *call, ocla_dtype dtype)
{
    return call_working_dtype(call, dtype) == dtype && !traits_emulate(call->traits, dtype);
}

void call_note_route(call_scope *call, const char *route, const char *reason)
{
    call->context->counters.route = route;
    call->context->counters.route_reason = reason;
    ledger_note_route(call->context, call->name, route, reason);
}

bool call_is_rehearsal(const call_scope *call)
{
    return call->context->rehearsing;
}

bool call_changes(const call_scope *call, const ocla_array *a)
{
    return !call_is_rehearsal(call) ||
           buffer_find(call->context, a->buffer)->kind == BUFFER_REHEARSED;
}

ocla_status call_rehearse(const call_scope *call, call_work *work, void *user, int64_t *needed)
{
    ocla_context *context = call->context;
    buffer_table *table = &context->buffers;
    const bool was_rehearsing = context->rehearsing;
    const ocla_counters counters = context->counters;
    const ocla_routes routes = context->ledger.rehearsed_routes;
    const int64_t most_needed = table->most_needed, most_rehearsed = table->most_rehearsed;
    context->rehearsing = true;
    table->most_needed = table->exposed + table->held;

    call_scope trial = {.context = context, .traits = call->traits, .name = call->name};
    const ocla_status status = work(&trial, user);
    call_release(&trial, 0);
    withdraw_outputs(&trial);
    *needed = table->most_needed;

    table->most_needed = most_needed;
    table->most_rehearsed = most_rehearsed;
    context->ledger.rehearsed_routes = routes;
    context->counters = counters;
    context->rehearsing = was_rehearsing;
    return status;
}
