#ifndef IO_PARALLEL_H
#define IO_PARALLEL_H

#include <stddef.h>
#include <stdint.h>

enum { MOST_THREADS = 32 };

/* How many threads to share this many portions of work among: from 1 to one for each core. */
int threads_for(int64_t portions);

/* Calls `work` on each of `count` items, each in a thread of its own, and waits for them all. */
void in_parallel(void *(*work)(void *item), void *items, int count, size_t item_bytes);

#endif
