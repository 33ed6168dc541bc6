#include <oclinalg/pool.h>

#include "runtime/context.h"
#include "runtime/devices.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_MEMBERS = SYSTEM_MAX_THREADS };

struct ocla_pool {
    system_lock *lock; /* loops on one pool take turns */
    int count;
    ocla_context *members[MAX_MEMBERS];
};

static ocla_status open_listed(ocla_pool *pool, int count, const ocla_options *options)
{
    for (; pool->count < count; pool->count++)
        TRY(context_open(NULL, &options[pool->count], &pool->members[pool->count]));
    return OCLA_OK;
}

/* A device that does not open is passed over, so that it does not hide the others. */
static ocla_status open_all(ocla_pool *pool, const ocla_options *options)
{
    int devices = 0;
    ocla_status status = ocla_device_count(&devices);
    error_rename("ocla_pool_open");
    for (int i = 0; i < devices && pool->count < MAX_MEMBERS; i++) {
        char index[16];
        snprintf(index, sizeof index, "%d", i);
        ocla_options own = options ? *options : (ocla_options){0};
        own.device = index;
        status = context_open(NULL, &own, &pool->members[pool->count]);
        pool->count += status == OCLA_OK;
    }
    return pool->count > 0 ? OCLA_OK : status;
}

static ocla_status start(ocla_pool *pool, int count, const ocla_options *options)
{
    pool->lock = system_lock_create();
    if (!pool->lock)
        return FAIL_HOST_MEMORY();
    return count > 0 ? open_listed(pool, count, options) : open_all(pool, options);
}

ocla_status ocla_pool_open(int count, const ocla_options *options, ocla_pool **pool)
{
    error_begin("ocla_pool_open");
    if (!pool)
        return FAIL(OCLA_ERROR_ARGUMENT, "the place for the pool is NULL");
    *pool = NULL;
    if (count < 0 || count > MAX_MEMBERS)
        return FAIL(OCLA_ERROR_ARGUMENT, "the count is %d, but must be from 0 to %d", count,
                    MAX_MEMBERS);
    if (count > 0 && !options)
        return FAIL(OCLA_ERROR_ARGUMENT, "the options are NULL");
    ocla_pool *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_HOST_MEMORY();
    const ocla_status status = start(made, count, options);
    if (status != OCLA_OK) {
        ocla_pool_close(made);
        return status;
    }
    error_clear();
    *pool = made;
    return OCLA_OK;
}

void ocla_pool_close(ocla_pool *pool)
{
    if (!pool)
        return;
    for (int i = 0; i < pool->count; i++)
        ocla_close(pool->members[i]);
    system_lock_destroy(pool->lock);
    free(pool);
}

int ocla_pool_size(const ocla_pool *pool)
{
    return pool ? pool->count : 0;
}

ocla_context *ocla_pool_context(const ocla_pool *pool, int index)
{
    return index >= 0 && index < ocla_pool_size(pool) ? pool->members[index] : NULL;
}

typedef struct parallel_loop {
    const ocla_pool *pool;
    int64_t count;
    ocla_iteration *body;
    void *user;
    int workers;
    int members[MAX_MEMBERS]; /* the best first */
    atomic_int_least64_t next;
    atomic_bool failed;
    /* Written by the thread that sets `failed`. */
    ocla_status status;
    int64_t failed_index;
    int failed_member;
    char message[1024];
} parallel_loop;

static ocla_status choose_members(parallel_loop *loop, uint64_t bytes)
{
    ocla_context *const *contexts = loop->pool->members;
    uint64_t largest = 0;
    for (int i = 0; i < loop->pool->count; i++) {
        TRY(context_enter("ocla_parallel_for", contexts[i]));
        const uint64_t budget = buffers_usage(contexts[i]).budget;
        context_leave(contexts[i], OCLA_OK);
        largest = budget > largest ? budget : largest;
        if (budget < bytes)
            continue;
        const double merit = device_merit(&contexts[i]->info);
        int place = loop->workers++;
        for (; place > 0 && device_merit(&contexts[loop->members[place - 1]]->info) < merit;
             place--)
            loop->members[place] = loop->members[place - 1];
        loop->members[place] = i;
    }
    if (loop->workers == 0 && loop->count > 0)
        return FAIL(OCLA_ERROR_MEMORY,
                    "an iteration needs %" PRIu64 " bytes, but the largest budget is %" PRIu64,
                    bytes, largest);
    if (loop->workers > loop->count)
        loop->workers = (int)loop->count;
    return OCLA_OK;
}

static void work(int worker, void *user)
{
    parallel_loop *loop = user;
    const int member = loop->members[worker];
    ocla_context *context = loop->pool->members[member];
    for (int64_t index = loop->next++; index < loop->count && !loop->failed; index = loop->next++) {
        error_clear();
        ocla_status status = loop->body(context, member, index, loop->user);
        if (status == OCLA_OK)
            status = ocla_sync(context);
        if (status == OCLA_OK)
            continue;
        if (!atomic_exchange(&loop->failed, true)) {
            loop->status = status;
            loop->failed_index = index;
            loop->failed_member = member;
            snprintf(loop->message, sizeof loop->message, "%s", ocla_last_error());
        }
        ocla_sync(context);
    }
}

static ocla_status run_loop(parallel_loop *loop, uint64_t bytes)
{
    TRY(choose_members(loop, bytes));
    system_run_parallel(loop->workers, work, loop);
    error_begin("ocla_parallel_for");
    if (!loop->failed)
        return OCLA_OK;
    return FAIL(loop->status, "iteration %" PRId64 " failed on member %d (%s)%s%s",
                loop->failed_index, loop->failed_member,
                loop->pool->members[loop->failed_member]->info.name, *loop->message ? ": " : "",
                loop->message);
}

ocla_status ocla_parallel_for(ocla_pool *pool, int64_t count, uint64_t bytes, ocla_iteration *body,
                              void *user)
{
    error_begin("ocla_parallel_for");
    if (!pool || !body)
        return FAIL(OCLA_ERROR_ARGUMENT, "the %s is NULL", pool ? "body" : "pool");
    if (count < 0)
        return FAIL(OCLA_ERROR_ARGUMENT, "the count is %" PRId64 ", which is negative", count);
    parallel_loop loop = {.pool = pool, .count = count, .body = body, .user = user};
    system_lock_acquire(pool->lock);
    const ocla_status status = run_loop(&loop, bytes);
    system_lock_release(pool->lock);
    return status;
}
