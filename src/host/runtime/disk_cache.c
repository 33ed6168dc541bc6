#include "runtime/disk_cache.h"

#include "base/arithmetic.h"
#include "runtime/context.h"
#include "runtime/options.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_LIMIT = 256 << 20, DISK_BLOCK = 4096, KEY_DIGITS = 32 };
static const char extension[] = ".ocla";

ocla_status disk_cache_open(disk_cache *cache)
{
    cache->limit = DEFAULT_LIMIT;
    TRY(options_read_bytes("OCLA_CACHE_SIZE", &cache->limit));
    const char *folder = getenv("OCLA_CACHE_DIR");
    if (folder && *folder) {
        if (strlen(folder) >= SYSTEM_PATH_BYTES - SYSTEM_NAME_BYTES)
            return FAIL(OCLA_ERROR_ARGUMENT, "OCLA_CACHE_DIR is too long");
        snprintf(cache->folder, sizeof cache->folder, "%s", folder);
    } else if (!system_user_folder(FOLDER_CACHE, cache->folder)) {
        cache->limit = 0;
    }
    return OCLA_OK;
}

cache_key disk_cache_key(const ocla_context *context, const char *first, const char *second)
{
    const ocla_device_info *info = &context->info;
    const char *const texts[] = {OCLA_VERSION,  info->platform, info->vendor, info->name,
                                 info->version, info->driver,   first,        second};
    XXH128_hash_t hashes[COUNT_OF(texts)];
    for (int i = 0; i < COUNT_OF(texts); i++)
        hashes[i] = XXH3_128bits(texts[i], strlen(texts[i]));
    return XXH3_128bits(hashes, sizeof hashes);
}

typedef struct entry_path {
    char text[SYSTEM_PATH_BYTES + SYSTEM_NAME_BYTES];
} entry_path;

static entry_path path_of(const disk_cache *cache, cache_key key)
{
    entry_path path;
    snprintf(path.text, sizeof path.text, "%s/%016" PRIx64 "%016" PRIx64 "%s", cache->folder,
             (uint64_t)key.high64, (uint64_t)key.low64, extension);
    return path;
}

/* Follows the value in its file. It covers the key, so a file under the wrong name fails it. */
static uint64_t checksum(cache_key key, const void *value, size_t bytes)
{
    return XXH3_64bits_withSeed(value, bytes, key.low64);
}

char *disk_cache_load(const ocla_context *context, cache_key key, size_t *bytes)
{
    const disk_cache *cache = &context->disk;
    const entry_path path = path_of(cache, key);
    size_t length = 0;
    char *value = cache->limit ? system_read_file(path.text, (size_t)cache->limit, &length) : NULL;
    if (value && length >= sizeof(uint64_t)) {
        *bytes = length - sizeof(uint64_t);
        const uint64_t expected = checksum(key, value, *bytes);
        if (memcmp(value + *bytes, &expected, sizeof expected) == 0) {
            value[*bytes] = '\0';
            system_touch_file(path.text);
            return value;
        }
    }
    free(value);
    return NULL;
}

typedef struct listed_entry {
    char name[KEY_DIGITS + 32];
    int64_t bytes;
    double used;
} listed_entry;

typedef struct entry_list {
    listed_entry *entries;
    size_t count, room;
    int64_t bytes;
} entry_list;

/* Lists entries, and the parts of entries that killed processes left; never anyone else's files. */
static void list_entry(const system_file *file, void *user)
{
    entry_list *list = user;
    if (strspn(file->name, "0123456789abcdef") != KEY_DIGITS ||
        strncmp(file->name + KEY_DIGITS, extension, strlen(extension)) != 0)
        return;
    if (list->count == list->room) {
        listed_entry *more = realloc(list->entries, (2 * list->room + 64) * sizeof *more);
        if (!more)
            return;
        list->entries = more;
        list->room = 2 * list->room + 64;
    }
    listed_entry *entry = &list->entries[list->count++];
    *entry =
        (listed_entry){.bytes = round_up(max64(file->bytes, 1), DISK_BLOCK), .used = file->changed};
    snprintf(entry->name, sizeof entry->name, "%s", file->name);
    list->bytes += entry->bytes;
}

static int by_use(const void *a, const void *b)
{
    const listed_entry *first = a, *second = b;
    return (first->used > second->used) - (first->used < second->used);
}

static void prune(const disk_cache *cache)
{
    entry_list list = {0};
    system_list_folder(cache->folder, list_entry, &list);
    if ((uint64_t)list.bytes > cache->limit)
        qsort(list.entries, list.count, sizeof *list.entries, by_use);
    for (size_t i = 0; i < list.count && (uint64_t)list.bytes > cache->limit; i++) {
        entry_path path;
        snprintf(path.text, sizeof path.text, "%s/%s", cache->folder, list.entries[i].name);
        remove(path.text);
        list.bytes -= list.entries[i].bytes;
    }
    free(list.entries);
}

void disk_cache_store(const ocla_context *context, cache_key key, const void *value, size_t bytes)
{
    const disk_cache *cache = &context->disk;
    const size_t length = bytes + sizeof(uint64_t);
    char *contents = length <= cache->limit ? malloc(length) : NULL;
    if (!contents)
        return;
    const uint64_t sum = checksum(key, value, bytes);
    memcpy(contents, value, bytes);
    memcpy(contents + bytes, &sum, sizeof sum);
    const entry_path path = path_of(cache, key);
    const bool grows = length > DISK_BLOCK || !system_touch_file(path.text);
    if (system_write_file(path.text, contents, length) && grows)
        prune(cache);
    free(contents);
}
