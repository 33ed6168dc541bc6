/* A pool of devices, from any platforms, with a parallel for. */
#ifndef OCLINALG_POOL_H
#define OCLINALG_POOL_H

#include <oclinalg/context.h>

typedef struct ocla_pool ocla_pool;

/* Opens a context for each of the `count` entries of `options`; one device may be named twice.
 * With a count of 0 it opens every device that works, with `options` (which may then be NULL)
 * applying to each, but for its `device`. On failure *pool is NULL. */
OCLA_API ocla_status ocla_pool_open(int count, const ocla_options *options, ocla_pool **pool);
/* Closes the pool's contexts. NULL is ignored. */
OCLA_API void ocla_pool_close(ocla_pool *pool);

OCLA_API int ocla_pool_size(const ocla_pool *pool);
/* The pool still owns it. NULL for an index out of range. */
OCLA_API ocla_context *ocla_pool_context(const ocla_pool *pool, int index);

/* `member` is the context's index in the pool. One member runs one iteration at a time. */
typedef ocla_status ocla_iteration(ocla_context *context, int member, int64_t index, void *user);

/* Runs `body` once for each index in [0, count), and blocks until the devices have finished.
 *
 * It uses the members whose budgets hold `bytes`, the memory that one iteration needs, and of those
 * the best `count` at most. Each has a thread, and takes the next index when its device comes free.
 * After a failure no more iterations start; the first failure's status and message are returned.
 * Loops on one pool take turns, so `body` must not start another. */
OCLA_API ocla_status ocla_parallel_for(ocla_pool *pool, int64_t count, uint64_t bytes,
                                       ocla_iteration *body, void *user);

#endif
