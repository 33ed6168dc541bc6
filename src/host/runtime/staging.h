/* Large transfers of ordinary host memory. A driver passes these through page-locked memory with
 * one thread, whose copying is several times slower than the bus. Here several threads, the lanes,
 * each copy through two page-locked chunks, filling one while the other crosses the bus. */
#ifndef RUNTIME_STAGING_H
#define RUNTIME_STAGING_H

#include "runtime/driver.h"

enum {
    STAGING_LANES = 8,
    STAGING_CHUNK = 2 << 20,
    STAGING_BYTES = 2 * STAGING_LANES * STAGING_CHUNK
};

/* Host memory to upload: `count` runs of `bytes`, each `pitch` bytes after the one before. */
typedef struct host_runs {
    const char *first;
    size_t bytes, count, pitch;
} host_runs;

/* One of `from` and `to` is the host's memory, and the other is NULL. */
typedef struct staged_transfer {
    cl_command_queue queue;
    cl_mem memory;
    size_t offset, bytes;
    const host_runs *from;
    char *to;
    char *chunks; /* STAGING_BYTES of page-locked memory */
} staged_transfer;

/* Blocks until the transfer is done. */
cl_int staging_run(const staged_transfer *transfer);

#endif
