#include "runtime/buffers.h"

#include "base/arithmetic.h"
#include "runtime/context.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Shared by all contexts, so that a handle means nothing to any context but its own. */
static atomic_uint_least64_t last_generation;

static device_block take_cached(buffer_table *table, int index)
{
    const device_block block = table->cached[index];
    table->cached_count--;
    memmove(table->cached + index, table->cached + index + 1,
            (size_t)(table->cached_count - index) * sizeof block);
    return block;
}

static ocla_status obtain_block(ocla_context *context, int64_t bytes, device_block *block)
{
    buffer_table *table = &context->buffers;
    const int64_t limit = context->traits.max_allocation;
    if (bytes > limit)
        return FAIL(OCLA_ERROR_MEMORY,
                    "an array needs %" PRId64 " bytes; the device's largest buffer is %" PRId64,
                    bytes, limit);
    /* Sixteen sizes to each doubling waste at most a sixteenth. */
    const int64_t grain = max64(power_of_two_below(max64(bytes, 1)) / 16, 256);
    const int64_t capacity = min64(round_up(max64(bytes, 1), grain), limit);
    for (int i = table->cached_count - 1; i >= 0; i--) {
        if (table->cached[i].capacity == capacity) {
            *block = take_cached(table, i);
            return OCLA_OK;
        }
    }
    cl_int code = CL_SUCCESS;
    block->capacity = capacity;
    block->memory =
        clCreateBuffer(context->driver_context, CL_MEM_READ_WRITE, (size_t)capacity, NULL, &code);
    context->counters.buffers_created++;
    return driver_status(code, "allocating a buffer");
}

static ocla_status add_slots(buffer_table *table)
{
    const uint32_t count = table->slot_count ? 2 * table->slot_count : 64;
    buffer_slot *slots = realloc(table->slots, count * sizeof *slots);
    if (!slots)
        return FAIL(OCLA_ERROR_MEMORY, "out of host memory");
    for (uint32_t i = table->slot_count; i < count; i++) {
        slots[i] = (buffer_slot){.link = table->first_vacant};
        table->first_vacant = i;
    }
    table->slots = slots;
    table->slot_count = count;
    return OCLA_OK;
}

ocla_status buffer_create(ocla_context *context, int64_t bytes, ocla_handle *handle)
{
    buffer_table *table = &context->buffers;
    if (table->first_vacant == 0)
        TRY(add_slots(table));
    device_block block;
    TRY(obtain_block(context, bytes, &block));
    *handle = (ocla_handle){++last_generation, table->first_vacant};
    buffer_slot *slot = &table->slots[handle->slot];
    table->first_vacant = slot->link;
    *slot = (buffer_slot){.generation = handle->generation, .bytes = bytes, .block = block};
    return OCLA_OK;
}

void buffer_destroy(ocla_context *context, uint32_t slot)
{
    buffer_table *table = &context->buffers;
    if (table->cached_count == CACHED_BLOCKS)
        clReleaseMemObject(take_cached(table, 0).memory);
    table->cached[table->cached_count++] = table->slots[slot].block;
    table->slots[slot] = (buffer_slot){.link = table->first_vacant};
    table->first_vacant = slot;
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
    (void)access;
    *memory = context->buffers.slots[handle.slot].block.memory;
    return OCLA_OK;
}

void buffers_close(buffer_table *table)
{
    for (uint32_t i = 0; i < table->slot_count; i++)
        if (table->slots[i].generation != 0)
            clReleaseMemObject(table->slots[i].block.memory);
    for (int i = 0; i < table->cached_count; i++)
        clReleaseMemObject(table->cached[i].memory);
    free(table->slots);
}
