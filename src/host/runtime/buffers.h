/* The buffers behind arrays: their handles, and their moves to the host and back. A call holds each
 * buffer that it checks, makes or acquires, and only those that it does not hold can move. */
#ifndef RUNTIME_BUFFERS_H
#define RUNTIME_BUFFERS_H

#include "runtime/blocks.h"

#include <oclinalg/memory.h>

typedef enum buffer_kind {
    BUFFER_MOVABLE,
    BUFFER_EXPOSED,  /* ours, but the application has seen its cl_mem */
    BUFFER_WRAPPED,  /* the application's; its capacity counts as 0 */
    BUFFER_REHEARSED /* it has a capacity, but no memory */
} buffer_kind;

typedef struct buffer_slot {
    uint64_t generation; /* 0 while the slot is vacant */
    uint64_t storage;    /* see ocla_handle */
    uint64_t thread;     /* the one that made it; 0 if no scope may free it */
    uint64_t held_by;    /* the serial number of the last call that held it */
    int64_t origin;      /* its arrays lie in the bytes from here up to `bytes` */
    int64_t bytes;
    device_block block; /* the memory is NULL while it is evicted */
    void *host_copy;    /* from an eviction, kept until the device writes to the buffer */
    buffer_kind kind;
    bool written, read_only;
    bool loosely_aligned;  /* the application's host memory, aligned too little for CLBlast */
    uint32_t link;         /* the next vacant slot, or the call's previous temporary */
    uint32_t older, newer; /* the ring of movable buffers on the device, in order of use */
} buffer_slot;

typedef struct buffer_table {
    buffer_slot *slots; /* slot 0 only joins the ends of the ring */
    uint32_t slot_count, first_vacant, live_count;
    uint64_t call_serial;
    /* Sums of capacities: of the exposed buffers, of the others that the call holds, and so on. */
    int64_t exposed, held, evicted, rehearsed;
    int64_t most_needed, most_rehearsed; /* the peaks of exposed + held, and of rehearsed */
} buffer_table;

typedef enum buffer_access { ACCESS_READ, ACCESS_WRITE } buffer_access;

ocla_status buffer_create(ocla_context *context, int64_t bytes, ocla_handle *handle);
/* Retains the application's memory, which is no sub-buffer. */
ocla_status buffer_wrap(ocla_context *context, cl_mem memory, ocla_handle *handle);
void buffer_destroy(ocla_context *context, uint32_t slot);
/* NULL for a stale handle. The pointer lasts until the next buffer is made. */
buffer_slot *buffer_find(ocla_context *context, ocla_handle handle);
/* Every buffer made from now on has a greater generation. */
uint64_t buffers_latest_generation(void);

/* Lets go of what the previous call held. */
static inline void buffers_begin_call(buffer_table *table)
{
    table->call_serial++;
    table->held = 0;
}

void buffer_hold(buffer_table *table, uint32_t slot);
/* The device memory of a live buffer, for use by the current call, which is no rehearsal. */
ocla_status buffer_acquire(ocla_context *context, ocla_handle handle, buffer_access access,
                           cl_mem *memory);
/* The same, for use by the application for as long as the buffer lives. */
ocla_status buffer_expose(ocla_context *context, ocla_handle handle, cl_mem *memory);

ocla_memory_usage buffers_usage(const ocla_context *context);
/* Evicts and trims down to a new budget; 0 is the default. */
ocla_status buffers_set_budget(ocla_context *context, uint64_t budget);
/* Frees some memory after the driver has run out. False if there was none to free. */
bool buffers_relieve(ocla_context *context);
void buffers_close(ocla_context *context);

#endif
