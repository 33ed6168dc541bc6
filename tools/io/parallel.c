#include "io/parallel.h"

#include <pthread.h>
#include <stdbool.h>
#include <unistd.h>

int threads_for(int64_t portions)
{
    const long cores = portions > 1 ? sysconf(_SC_NPROCESSORS_ONLN) : 1;
    const int64_t count = portions < cores ? portions : cores;
    return count < 1 ? 1 : count > MOST_THREADS ? MOST_THREADS : (int)count;
}

/* This thread takes the first item, and any for which no thread starts. */
void in_parallel(void *(*work)(void *item), void *items, int count, size_t item_bytes)
{
    pthread_t threads[MOST_THREADS];
    bool started[MOST_THREADS] = {false};
    for (int i = 1; i < count; i++)
        started[i] =
            pthread_create(&threads[i], NULL, work, (char *)items + (size_t)i * item_bytes) == 0;
    for (int i = 0; i < count; i++)
        if (started[i])
            pthread_join(threads[i], NULL);
        else
            work((char *)items + (size_t)i * item_bytes);
}
