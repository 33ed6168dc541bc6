/* Values that outlive the process: built programs, and the verdicts of self-tests. It is only a
 * cache, so whatever goes wrong with it is a miss, and never an error.
 *
 * An entry is one file, which appears whole by a rename and is checked against its hash when read.
 * So there are no locks, and any number of processes may share the folder. */
#ifndef RUNTIME_DISK_CACHE_H
#define RUNTIME_DISK_CACHE_H

#include "base/system.h"

#include <oclinalg/context.h>

#include <xxhash.h>

typedef struct disk_cache {
    char folder[SYSTEM_PATH_BYTES];
    uint64_t limit; /* bytes; 0 turns the cache off */
} disk_cache;

typedef XXH128_hash_t cache_key;

/* Takes the folder and the limit from OCLA_CACHE_DIR and OCLA_CACHE_SIZE, where they are set. */
ocla_status disk_cache_open(disk_cache *cache);

/* A key for two texts, this version of the library, and the context's device and driver. */
cache_key disk_cache_key(const ocla_context *context, const char *first, const char *second);
/* The value, followed by a NUL, for the caller to free; or NULL. */
char *disk_cache_load(const ocla_context *context, cache_key key, size_t *bytes);
/* Replaces any value that the key had, and drops the least recently used to keep to the limit. */
void disk_cache_store(const ocla_context *context, cache_key key, const void *value, size_t bytes);

#endif
