/* Device memory in blocks, the cache of freed ones, and the budget that they all keep to. The queue
 * is in order, so a block can be handed out again while work that uses it is still queued. */
#ifndef RUNTIME_BLOCKS_H
#define RUNTIME_BLOCKS_H

#include "runtime/driver.h"

#include <oclinalg/context.h>

typedef struct device_block {
    cl_mem memory;
    int64_t capacity;
} device_block;

enum { CACHED_BLOCKS = 1024 };

/* live + cached + releasing never passes the budget. */
typedef struct block_cache {
    int64_t budget, live, cached;
    int64_t releasing; /* given back to the driver, which keeps it until queued work is done */
    int64_t peak, peak_live;
    int count;
    device_block blocks[CACHED_BLOCKS]; /* the oldest first */
} block_cache;

/* The capacity of the block that serves `bytes`, which the device's largest buffer holds. */
int64_t block_capacity(const ocla_context *context, int64_t bytes);
/* Fills in the memory of a block, for whose capacity the live blocks must leave room. */
cl_int block_obtain(ocla_context *context, device_block *block);
/* Each ends the life of a live block. The second does not reuse its memory. */
void block_return(ocla_context *context, device_block block);
void block_discard(ocla_context *context, device_block block);
/* Releases the oldest cached blocks until at most `keep` bytes are left. */
void blocks_trim(ocla_context *context, int64_t keep);

#endif
