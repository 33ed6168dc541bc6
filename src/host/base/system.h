/* Everything that the library asks of the operating system. */
#ifndef BASE_SYSTEM_H
#define BASE_SYSTEM_H

#include <stdbool.h>

/* A lock that its holder may take again. NULL if memory ran out. */
typedef struct system_lock system_lock;
system_lock *system_lock_create(void);
void system_lock_destroy(system_lock *lock);
void system_lock_acquire(system_lock *lock);
void system_lock_release(system_lock *lock);

/* The few locks over process-wide state. Their holder may not take them again. */
typedef enum global_lock { LOCK_CONTEXT_LIST, LOCK_DISCOVERY, LOCK_CLBLAST } global_lock;
void global_lock_acquire(global_lock lock);
void global_lock_release(global_lock lock);

/* Seconds on a clock that never steps. */
double system_seconds(void);

#endif
