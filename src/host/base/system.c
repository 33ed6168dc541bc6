/* The POSIX side of system.h: the one file to replace for another operating system. */
#include "base/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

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

static double seconds_of(struct timespec time)
{
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double system_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return seconds_of(now);
}

int system_processor_count(void)
{
    const long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 1 ? (int)count : 1;
}

uint64_t system_thread_id(void)
{
    static atomic_uint_least64_t last;
    static _Thread_local uint64_t id;
    if (id == 0)
        id = ++last;
    return id;
}

typedef struct task_thread {
    system_task *task;
    void *user;
    int index;
    bool started;
    pthread_t thread;
} task_thread;

static void *run_task(void *argument)
{
    const task_thread *own = argument;
    own->task(own->index, own->user);
    return NULL;
}

void system_run_parallel(int count, system_task *task, void *user)
{
    task_thread threads[SYSTEM_MAX_THREADS];
    for (int i = 0; i < count; i++) {
        threads[i] = (task_thread){.task = task, .user = user, .index = i};
        threads[i].started =
            i > 0 && pthread_create(&threads[i].thread, NULL, run_task, &threads[i]) == 0;
    }
    for (int i = 0; i < count; i++) {
        if (threads[i].started)
            pthread_join(threads[i].thread, NULL);
        else
            task(i, user);
    }
}

bool system_user_folder(user_folder folder, char path[SYSTEM_PATH_BYTES])
{
    const char *base = getenv(folder == FOLDER_CACHE ? "XDG_CACHE_HOME" : "XDG_CONFIG_HOME");
    const char *below = "";
    /* The XDG specification has relative paths ignored. */
    if (!base || *base != '/') {
        base = getenv("HOME");
        below = folder == FOLDER_CACHE ? "/.cache" : "/.config";
    }
    return base && *base &&
           snprintf(path, SYSTEM_PATH_BYTES, "%s%s/oclinalg", base, below) <
               SYSTEM_PATH_BYTES - SYSTEM_NAME_BYTES;
}

char *system_read_file(const char *path, size_t limit, size_t *bytes)
{
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode) || (uint64_t)about.st_size > limit)
        return NULL;
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    *bytes = (size_t)about.st_size;
    char *data = calloc(*bytes + 1, 1);
    if (data && fread(data, 1, *bytes, file) != *bytes) {
        free(data);
        data = NULL;
    }
    fclose(file);
    return data;
}

/* Whatever fails here makes the creation of the file fail. */
static void make_folders_above(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

static bool write_all(int file, const char *data, size_t bytes)
{
    while (bytes > 0) {
        const ssize_t written = write(file, data, bytes);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            data += written;
            bytes -= (size_t)written;
        }
    }
    return true;
}

bool system_write_file(const char *path, const void *data, size_t bytes)
{
    char partial[SYSTEM_PATH_BYTES];
    if (snprintf(partial, sizeof partial, "%s.XXXXXX", path) >= SYSTEM_PATH_BYTES) {
        errno = ENAMETOOLONG;
        return false;
    }
    make_folders_above(partial);
    const int file = mkstemp(partial);
    if (file < 0)
        return false;
    const bool written = write_all(file, data, bytes);
    if (close(file) == 0 && written && rename(partial, path) == 0)
        return true;
    const int cause = errno;
    unlink(partial);
    errno = cause;
    return false;
}

bool system_touch_file(const char *path)
{
    return utimensat(AT_FDCWD, path, NULL, 0) == 0;
}

void system_list_folder(const char *folder, void (*visit)(const system_file *file, void *user),
                        void *user)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        struct stat about;
        if (fstatat(dirfd(listing), entry->d_name, &about, 0) == 0 && S_ISREG(about.st_mode))
            visit(&(system_file){entry->d_name, about.st_size, seconds_of(about.st_mtim)}, user);
    }
    closedir(listing);
}
