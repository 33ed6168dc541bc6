#include "runtime/buffers.h"

#include "base/arithmetic.h"
#include "runtime/context.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Shared by all contexts, so that a handle means nothing to any context but its own. */
static atomic_uint_least64_t last_generation;

uint64_t buffers_latest_generation(void)
{
    return last_generation;
}

static bool is_in_ring(const buffer_slot *buffer)
{
    return buffer->kind == BUFFER_MOVABLE && buffer->block.memory;
}

static void ring_remove(buffer_table *table, uint32_t slot)
{
    const buffer_slot *buffer = &table->slots[slot];
    table->slots[buffer->older].newer = buffer->newer;
    table->slots[buffer->newer].older = buffer->older;
}

static void ring_append(buffer_table *table, uint32_t slot)
{
    const uint32_t newest = table->slots[0].older;
    table->slots[slot].older = newest;
    table->slots[slot].newer = 0;
    table->slots[newest].newer = table->slots[0].older = slot;
}

void buffer_hold(buffer_table *table, uint32_t slot)
{
    buffer_slot *buffer = &table->slots[slot];
    if (buffer->held_by == table->call_serial)
        return;
    buffer->held_by = table->call_serial;
    if (buffer->kind != BUFFER_EXPOSED)
        table->held += buffer->block.capacity;
    table->most_needed = max64(table->most_needed, table->exposed + table->held);
    if (is_in_ring(buffer)) {
        ring_remove(table, slot);
        ring_append(table, slot);
    }
}

/* The least recently used buffer that can move, or 0. Held ones are at the ring's newer end. */
static uint32_t find_victim(const buffer_table *table)
{
    const uint32_t oldest = table->slots ? table->slots[0].newer : 0;
    return oldest != 0 && table->slots[oldest].held_by != table->call_serial ? oldest : 0;
}

static ocla_status evict(ocla_context *context, uint32_t slot)
{
    buffer_table *table = &context->buffers;
    buffer_slot *buffer = &table->slots[slot];
    if (buffer->written && !buffer->host_copy && buffer->bytes > 0) {
        void *copy = malloc((size_t)buffer->bytes);
        if (!copy)
            return FAIL(OCLA_ERROR_MEMORY,
                        "out of host memory while moving an array of %" PRId64
                        " bytes off the device",
                        buffer->bytes);
        const cl_int code = bus_read(context, buffer->block.memory, 0, (size_t)buffer->bytes, copy);
        if (code != CL_SUCCESS) {
            free(copy);
            return driver_status(code, "moving an array off the device");
        }
        buffer->host_copy = copy;
    }
    ring_remove(table, slot);
    block_return(context, buffer->block);
    buffer->block.memory = NULL;
    table->evicted += buffer->block.capacity;
    context->counters.evictions++;
    return OCLA_OK;
}

/* The exposed and held buffers on the device must come to no more than `live`. */
static ocla_status evict_down_to(ocla_context *context, int64_t live)
{
    while (context->blocks.live > live)
        TRY(evict(context, find_victim(&context->buffers)));
    return OCLA_OK;
}

bool buffers_relieve(ocla_context *context)
{
    const uint32_t victim = find_victim(&context->buffers);
    if (context->blocks.cached == 0 && context->blocks.releasing == 0 &&
        (victim == 0 || evict(context, victim) != OCLA_OK))
        return false;
    blocks_trim(context, 0);
    return context_finish(context) == OCLA_OK;
}

/* Gives device memory to a held buffer. */
static ocla_status place(ocla_context *context, buffer_slot *buffer)
{
    buffer_table *table = &context->buffers;
    const int64_t budget = context->blocks.budget;
    if (table->exposed + table->held > budget) {
        /* Rounding up is for reuse, and no reason to refuse. */
        const int64_t rounding = buffer->block.capacity - max64(buffer->bytes, 1);
        const int64_t needed = table->exposed + table->held - rounding;
        if (needed > budget)
            return FAIL(OCLA_ERROR_MEMORY,
                        "it needs at least %" PRId64
                        " bytes of device memory at once, but the budget is %" PRId64,
                        needed, budget);
        buffer->block.capacity -= rounding;
        table->held -= rounding;
        table->evicted -= rounding;
    }
    TRY(evict_down_to(context, budget - buffer->block.capacity));
    cl_int code = CL_SUCCESS;
    do {
        code = block_obtain(context, &buffer->block);
    } while (driver_is_out_of_memory(code) && buffers_relieve(context));
    if (driver_is_out_of_memory(code))
        return FAIL(OCLA_ERROR_MEMORY,
                    "it needs at least %" PRId64 " bytes of device memory at once, within the "
                    "budget of %" PRId64 ", but the driver has no more: %s (%d)",
                    table->exposed + table->held, budget, driver_error_name(code), (int)code);
    return driver_status(code, "allocating a buffer");
}

/* Moves a held buffer onto the device, with its values if it has any. */
static ocla_status bring_in(ocla_context *context, uint32_t slot)
{
    buffer_table *table = &context->buffers;
    buffer_slot *buffer = &table->slots[slot];
    TRY(place(context, buffer));
    if (buffer->host_copy) {
        const cl_int code =
            bus_write(context, buffer->block.memory, 0, (size_t)buffer->bytes, buffer->host_copy);
        if (code != CL_SUCCESS) {
            block_return(context, buffer->block);
            buffer->block.memory = NULL;
            return driver_status(code, "moving an array back to the device");
        }
        context->counters.restorations++;
    }
    table->evicted -= buffer->block.capacity;
    ring_append(table, slot);
    return OCLA_OK;
}

static ocla_status add_slots(buffer_table *table)
{
    const uint32_t count = table->slot_count ? 2 * table->slot_count : 64;
    buffer_slot *slots = realloc(table->slots, count * sizeof *slots);
    if (!slots)
        return FAIL_HOST_MEMORY();
    for (uint32_t i = table->slot_count; i < count; i++) {
        slots[i] = (buffer_slot){.link = table->first_vacant};
        table->first_vacant = i;
    }
    table->slots = slots;
    table->slot_count = count;
    return OCLA_OK;
}

static ocla_status occupy_slot(buffer_table *table, buffer_slot buffer, ocla_handle *handle)
{
    if (table->first_vacant == 0)
        TRY(add_slots(table));
    buffer.generation = ++last_generation;
    buffer.storage = buffer.storage ? buffer.storage : buffer.generation;
    buffer.thread = system_thread_id();
    *handle = (ocla_handle){buffer.generation, buffer.storage, table->first_vacant};
    table->first_vacant = table->slots[handle->slot].link;
    table->slots[handle->slot] = buffer;
    table->live_count++;
    buffer_hold(table, handle->slot);
    return OCLA_OK;
}

ocla_status buffer_create(ocla_context *context, int64_t bytes, ocla_handle *handle)
{
    buffer_table *table = &context->buffers;
    if (bytes > context->traits.max_allocation)
        return FAIL(OCLA_ERROR_MEMORY,
                    "an array needs %" PRId64 " bytes; the device's largest buffer is %" PRId64,
                    bytes, context->traits.max_allocation);
    const buffer_slot buffer = {.bytes = bytes,
                                .block.capacity = block_capacity(context, bytes),
                                .kind = context->rehearsing ? BUFFER_REHEARSED : BUFFER_MOVABLE};
    TRY(occupy_slot(table, buffer, handle));
    if (context->rehearsing) {
        table->rehearsed += buffer.block.capacity;
        table->most_rehearsed = max64(table->most_rehearsed, table->rehearsed);
        return OCLA_OK;
    }
    /* It starts as an evicted buffer with no values. */
    table->evicted += buffer.block.capacity;
    const ocla_status status = bring_in(context, handle->slot);
    if (status != OCLA_OK)
        buffer_destroy(context, handle->slot);
    return status;
}

ocla_status buffer_wrap(ocla_context *context, cl_mem memory, ocla_handle *handle)
{
    buffer_table *table = &context->buffers;
    buffer_slot buffer = {.block.memory = memory, .kind = BUFFER_WRAPPED};
    for (uint32_t i = 1; i < table->slot_count && buffer.storage == 0; i++)
        if (table->slots[i].block.memory == memory)
            buffer.storage = table->slots[i].storage;
    TRY(driver_status(clRetainMemObject(memory), "retaining a buffer"));
    const ocla_status status = occupy_slot(table, buffer, handle);
    if (status != OCLA_OK)
        clReleaseMemObject(memory);
    return status;
}

void buffer_destroy(ocla_context *context, uint32_t slot)
{
    buffer_table *table = &context->buffers;
    buffer_slot *buffer = &table->slots[slot];
    const int64_t capacity = buffer->block.capacity;
    if (buffer->held_by == table->call_serial && buffer->kind != BUFFER_EXPOSED)
        table->held -= capacity;
    if (is_in_ring(buffer)) {
        ring_remove(table, slot);
        block_return(context, buffer->block);
    } else if (buffer->kind == BUFFER_MOVABLE) {
        table->evicted -= capacity;
    } else if (buffer->kind == BUFFER_REHEARSED) {
        table->rehearsed -= capacity;
    } else {
        table->exposed -= capacity;
        block_discard(context, buffer->block);
    }
    free(buffer->host_copy);
    *buffer = (buffer_slot){.link = table->first_vacant};
    table->first_vacant = slot;
    table->live_count--;
}

buffer_slot *buffer_find(ocla_context *context, ocla_handle handle)
{
    buffer_table *table = &context->buffers;
    const bool live = handle.generation != 0 && handle.slot < table->slot_count &&
                      table->slots[handle.slot].generation == handle.generation;
    return live ? &table->slots[handle.slot] : NULL;
}

ocla_status buffer_acquire(ocla_context *context, ocla_handle handle, buffer_access access,
                           cl_mem *memory)
{
    buffer_slot *buffer = buffer_find(context, handle);
    if (!buffer)
        return FAIL(OCLA_ERROR_HANDLE, "an array is used after it was freed");
    buffer_hold(&context->buffers, handle.slot);
    if (!buffer->block.memory)
        TRY(bring_in(context, handle.slot));
    if (access == ACCESS_WRITE) {
        buffer->written = true;
        free(buffer->host_copy);
        buffer->host_copy = NULL;
    }
    *memory = buffer->block.memory;
    return OCLA_OK;
}

ocla_status buffer_expose(ocla_context *context, ocla_handle handle, cl_mem *memory)
{
    TRY(buffer_acquire(context, handle, ACCESS_WRITE, memory));
    buffer_table *table = &context->buffers;
    buffer_slot *buffer = &table->slots[handle.slot];
    if (buffer->kind == BUFFER_MOVABLE) {
        ring_remove(table, handle.slot);
        buffer->kind = BUFFER_EXPOSED;
        table->held -= buffer->block.capacity;
        table->exposed += buffer->block.capacity;
    }
    return OCLA_OK;
}

ocla_memory_usage buffers_usage(const ocla_context *context)
{
    return (ocla_memory_usage){.budget = (uint64_t)context->blocks.budget,
                               .live = (uint64_t)context->blocks.live,
                               .cached = (uint64_t)context->blocks.cached,
                               .evicted = (uint64_t)context->buffers.evicted,
                               .peak = (uint64_t)context->blocks.peak,
                               .arrays = context->buffers.live_count};
}

ocla_status buffers_set_budget(ocla_context *context, uint64_t budget)
{
    const uint64_t wanted = budget ? budget : context->info.global_memory / 8 * 7;
    const int64_t bytes = wanted < INT64_MAX / 2 ? (int64_t)wanted : INT64_MAX / 2;
    const int64_t fixed = context->buffers.exposed + context->buffers.held;
    if (fixed > bytes)
        return FAIL(OCLA_ERROR_MEMORY,
                    "arrays that cannot move take %" PRId64
                    " bytes, more than a budget of %" PRId64,
                    fixed, bytes);
    TRY(evict_down_to(context, bytes));
    blocks_trim(context, bytes - context->blocks.live);
    context->blocks.budget = bytes;
    return OCLA_OK;
}

void buffers_close(ocla_context *context)
{
    buffer_table *table = &context->buffers;
    for (uint32_t i = 1; i < table->slot_count; i++)
        if (table->slots[i].generation != 0)
            buffer_destroy(context, i);
    blocks_trim(context, 0);
    free(table->slots);
}
