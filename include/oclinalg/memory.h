/* Device memory: the budget, scopes, pinned host memory, and copies between contexts.
 *
 * A context keeps freed memory in a cache. When a call would pass the budget, or the driver has no
 * memory left, the cache is emptied and then the least recently used arrays move to the host. They
 * come back, unchanged, when they are next used. So a call fails with OCLA_ERROR_MEMORY only if its
 * own operands, results and temporaries do not fit, and the context then stays usable. */
#ifndef OCLINALG_MEMORY_H
#define OCLINALG_MEMORY_H

#include <oclinalg/array.h>

/* In bytes. The application's own buffers are not counted. */
typedef struct ocla_memory_usage {
    uint64_t budget;
    uint64_t live;    /* arrays on the device */
    uint64_t cached;  /* freed, and kept on the device for reuse */
    uint64_t evicted; /* arrays that have moved to the host */
    uint64_t peak;    /* the most that live + cached has been since the statistics were reset */
    uint64_t arrays;  /* not bytes: the number of arrays, wherever they are */
} ocla_memory_usage;

OCLA_API ocla_status ocla_get_memory_usage(ocla_context *context, ocla_memory_usage *usage);
/* 0 is the default: seven eighths of the device's memory. A lower budget takes effect at once. */
OCLA_API ocla_status ocla_set_budget(ocla_context *context, uint64_t bytes);
/* Gives cached memory back to the driver until at most `keep` bytes are left. 0 also frees
 * the host memory that is kept for transfers. Blocks. */
OCLA_API ocla_status ocla_trim(ocla_context *context, uint64_t keep);

/* A mark in time. It holds no resources, and scopes nest. */
typedef struct ocla_scope {
    ocla_context *context;
    uint64_t generation, thread;
} ocla_scope;

OCLA_API ocla_status ocla_scope_begin(ocla_context *context, ocla_scope *scope);
/* Frees every array that the scope's thread has made in its context since the mark, except the
 * `count` in `kept`, which pass to the enclosing scope. A view keeps its array, and {0} is ignored.
 * Factorisations and accumulators are not arrays, and are left alone. A loop may end one scope
 * many times. */
OCLA_API ocla_status ocla_scope_end(ocla_scope scope, int count, const ocla_array *kept);

/* Page-locked host memory, which this context's uploads and downloads reach at the full speed of
 * the bus. It lasts until ocla_host_free, which ignores NULL, or until the context is closed. */
OCLA_API ocla_status ocla_host_allocate(ocla_context *context, size_t bytes, void **host);
OCLA_API ocla_status ocla_host_free(ocla_context *context, void *host);

/* Copies any view into an array of `context`, which may be on another platform. Blocks. */
OCLA_API ocla_status ocla_copy_to(ocla_context *context, ocla_array a, ocla_array *out);

#endif
