#include "runtime/blocks.h"

#include "base/arithmetic.h"
#include "runtime/context.h"

#include <string.h>

/* The cache holds at most this much, or this many times the most that has been live. Without a
 * limit, arrays that keep growing would leave a block of every size behind. */
enum { LEAST_CACHE_LIMIT = 256 << 20, CACHE_TO_LIVE = 3 };

int64_t block_capacity(const ocla_context *context, int64_t bytes)
{
    /* Sixteen sizes to each doubling waste at most a sixteenth. */
    const int64_t grain = max64(power_of_two_below(max64(bytes, 1)) / 16, 256);
    return min64(round_up(max64(bytes, 1), grain), context->traits.max_allocation);
}

static device_block take(block_cache *cache, int index)
{
    const device_block block = cache->blocks[index];
    cache->count--;
    cache->cached -= block.capacity;
    memmove(cache->blocks + index, cache->blocks + index + 1,
            (size_t)(cache->count - index) * sizeof block);
    return block;
}

static void release(block_cache *cache, device_block block)
{
    clReleaseMemObject(block.memory);
    cache->releasing += block.capacity;
}

void blocks_trim(ocla_context *context, int64_t keep)
{
    block_cache *cache = &context->blocks;
    while (cache->count > 0 && cache->cached > keep)
        release(cache, take(cache, 0));
}

static bool reuse(ocla_context *context, device_block *block)
{
    block_cache *cache = &context->blocks;
    for (int i = cache->count - 1; i >= 0; i--) {
        if (cache->blocks[i].capacity == block->capacity) {
            *block = take(cache, i);
            context->counters.buffer_cache_hits++;
            return true;
        }
    }
    return false;
}

static cl_int create(ocla_context *context, device_block *block)
{
    block_cache *cache = &context->blocks;
    const int64_t room = cache->budget - cache->live - block->capacity;
    blocks_trim(context, min64(room, max64(LEAST_CACHE_LIMIT, CACHE_TO_LIVE * cache->peak_live)));
    cl_int code = CL_SUCCESS;
    if (cache->cached + cache->releasing > room) {
        code = clFinish(context->queue);
        if (code != CL_SUCCESS)
            return code;
        cache->releasing = 0;
    }
    block->memory = clCreateBuffer(context->driver_context, CL_MEM_READ_WRITE,
                                   (size_t)block->capacity, NULL, &code);
    context->counters.buffers_created += code == CL_SUCCESS;
    return code;
}

cl_int block_obtain(ocla_context *context, device_block *block)
{
    const cl_int code = reuse(context, block) ? CL_SUCCESS : create(context, block);
    if (code == CL_SUCCESS) {
        block_cache *cache = &context->blocks;
        cache->live += block->capacity;
        cache->peak_live = max64(cache->peak_live, cache->live);
        cache->peak = max64(cache->peak, cache->live + cache->cached);
    }
    return code;
}

void block_return(ocla_context *context, device_block block)
{
    block_cache *cache = &context->blocks;
    if (cache->count == CACHED_BLOCKS)
        release(cache, take(cache, 0));
    cache->blocks[cache->count++] = block;
    cache->cached += block.capacity;
    cache->live -= block.capacity;
}

void block_discard(ocla_context *context, device_block block)
{
    context->blocks.live -= block.capacity;
    release(&context->blocks, block);
}
