/* The POSIX side of system.h: the one file to replace for another operating system. */
#include "base/system.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

struct system_lock {
    pthread_mutex_t mutex;
};

static pthread_mutex_t global_locks[] = {
    [LOCK_CONTEXT_LIST] = PTHREAD_MUTEX_INITIALIZER,
    [LOCK_DISCOVERY] = PTHREAD_MUTEX_INITIALIZER,
    [LOCK_CLBLAST] = PTHREAD_MUTEX_INITIALIZER,
};

system_lock *system_lock_create(void)
{
    system_lock *lock = malloc(sizeof *lock);
    if (!lock)
        return NULL;
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&lock->mutex, &attributes);
    pthread_mutexattr_destroy(&attributes);
    return lock;
}

void system_lock_destroy(system_lock *lock)
{
    if (lock)
        pthread_mutex_destroy(&lock->mutex);
    free(lock);
}

void system_lock_acquire(system_lock *lock)
{
    pthread_mutex_lock(&lock->mutex);
}

void system_lock_release(system_lock *lock)
{
    pthread_mutex_unlock(&lock->mutex);
}

void global_lock_acquire(global_lock lock)
{
    pthread_mutex_lock(&global_locks[lock]);
}

void global_lock_release(global_lock lock)
{
    pthread_mutex_unlock(&global_locks[lock]);
}

double system_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
