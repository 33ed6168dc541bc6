/* The buffers behind arrays, and the cache of freed device memory. The queue is in order, so a
 * block can be handed out again while work that uses it is still queued. */
#ifndef RUNTIME_BUFFERS_H
#define RUNTIME_BUFFERS_H

#include "runtime/driver.h"

#include <oclinalg/array.h>

typedef struct device_block {
    cl_mem memory;
    int64_t capacity;
} device_block;

typedef struct buffer_slot {
    uint64_t generation; /* 0 while the slot is vacant */
    int64_t bytes;
    device_block block;
    uint32_t link; /* the next vacant slot, or the call's previous temporary */
} buffer_slot;

enum { CACHED_BLOCKS = 256 };

typedef struct buffer_table {
    buffer_slot *slots; /* slot 0 is never used */
    uint32_t slot_count, first_vacant;
    int cached_count;
    device_block cached[CACHED_BLOCKS]; /* the oldest first */
} buffer_table;

typedef enum buffer_access { ACCESS_READ, ACCESS_WRITE } buffer_access;

ocla_status buffer_create(ocla_context *context, int64_t bytes, ocla_handle *handle);
void buffer_destroy(ocla_context *context, uint32_t slot);
/* NULL for a stale handle. The pointer lasts until the next buffer_create. */
buffer_slot *buffer_find(ocla_context *context, ocla_handle handle);
/* The device memory of a live buffer, for use by the current call. */
ocla_status buffer_acquire(ocla_context *context, ocla_handle handle, buffer_access access,
                           cl_mem *memory);
void buffers_close(buffer_table *table);

#endif
