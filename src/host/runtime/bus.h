/* Bytes between the host and a cl_mem, by the fastest way for their size and place. */
#ifndef RUNTIME_BUS_H
#define RUNTIME_BUS_H

#include "runtime/pinned.h"
#include "runtime/staging.h"

/* A small write, which goes from a copy so that the host need not wait for the queue. */
typedef struct posted_write {
    cl_event event;
    void *copy;
} posted_write;

enum { POSTED_WRITES = 256 };

typedef struct host_bus {
    pinned_area *pinned;
    char *chunks;           /* for staged transfers, made on first use */
    uint64_t reaped, posts; /* writes number `reaped` up to `posts` are in the ring */
    posted_write posted[POSTED_WRITES];
} host_bus;

/* `bytes` is not 0. The write leaves `host` reusable, and frees memory and tries again if the
 * driver has none. The read blocks. */
cl_int bus_write(ocla_context *context, cl_mem memory, size_t offset, size_t bytes,
                 const void *host);
cl_int bus_read(ocla_context *context, cl_mem memory, size_t offset, size_t bytes, void *host);
/* One try at a write on any of the device's queues, neither counted nor timed. */
cl_int bus_write_and_wait(ocla_context *context, cl_command_queue queue, cl_mem memory,
                          size_t offset, const host_runs *host);
/* Frees the host memory that is kept for transfers. The queue must have finished. */
void bus_trim(ocla_context *context);
/* The queue must have finished, and must finish again afterwards. */
void bus_close(ocla_context *context);

#endif
