/* Everything that the library asks of the operating system. */
#ifndef BASE_SYSTEM_H
#define BASE_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

int system_processor_count(void);
/* Names the calling thread. It is never 0, and never used again. */
uint64_t system_thread_id(void);

/* Runs task(i, user) for each i below `count`, each in a thread, and waits for them. Task 0 runs
 * in the caller's thread, and after it any that could not have their own, so no task may wait for
 * another. */
enum { SYSTEM_MAX_THREADS = 64 };
typedef void system_task(int index, void *user);
void system_run_parallel(int count, system_task *task, void *user);

/* The library's folder in the user's cache or configuration, which may not exist yet. False if the
 * user has no home. There is room left in `path` for a file's name. */
enum { SYSTEM_PATH_BYTES = 4096, SYSTEM_NAME_BYTES = 320 };
typedef enum user_folder { FOLDER_CACHE, FOLDER_CONFIGURATION } user_folder;
bool system_user_folder(user_folder folder, char path[SYSTEM_PATH_BYTES]);

/* A regular file of at most `limit` bytes, followed by a NUL, for the caller to free. NULL if it
 * cannot be read. */
char *system_read_file(const char *path, size_t limit, size_t *bytes);
/* Replaces a file, whole or not at all, and makes the folders above it. On failure errno says why.
 * A process that is killed may leave behind a file whose name is `path` and a suffix. */
bool system_write_file(const char *path, const void *data, size_t bytes);
/* Sets a file's time of change to now. False if there is no such file. */
bool system_touch_file(const char *path);

typedef struct system_file {
    const char *name;
    int64_t bytes;
    double changed; /* seconds since 1970 */
} system_file;
/* Visits each regular file of a folder. */
void system_list_folder(const char *folder, void (*visit)(const system_file *file, void *user),
                        void *user);

#endif
