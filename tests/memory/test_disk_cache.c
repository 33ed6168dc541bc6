#include "support/workloads.h"

#include "runtime/context.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char folder[] = "/tmp/oclinalg-cache-XXXXXX";

static const char *path_to(const char *name)
{
    char *path = test_allocate(SYSTEM_PATH_BYTES, 1);
    snprintf(path, SYSTEM_PATH_BYTES, "%s/%s", folder, name);
    return path;
}

static void remove_file(const system_file *file, void *user)
{
    (void)user;
    remove(path_to(file->name));
}

static void make_folder(void)
{
    cr_assert_not_null(mkdtemp(folder));
    setenv("OCLA_CACHE_DIR", folder, 1);
    unsetenv("OCLA_CACHE_SIZE");
}

static void remove_folder(void)
{
    system_list_folder(folder, remove_file, NULL);
    rmdir(folder);
}

TestSuite(disk_cache, .init = make_folder, .fini = remove_folder);

/* Under any name but PoCL's, a program is stored by its first build. */
static void rename_platform(ocla_context *context)
{
    strcpy(context->info.platform, "renamed");
}

/* Runs a product in a new context, as if with another `driver` if that is not NULL. */
static ocla_counters run_product(const char *driver)
{
    ocla_context *context = test_reopen((ocla_options){.route = OCLA_ROUTE_OWN});
    rename_platform(context);
    if (driver)
        snprintf(context->info.driver, sizeof context->info.driver, "%s", driver);
    cr_assert(offset_product_is_right(context), "%s", ocla_last_error());
    return counters_of(context);
}

static void fill_cache(void)
{
    run_product(NULL);
    const ocla_counters warm = run_product(NULL);
    cr_assert(warm.compilations == 0 && warm.disk_cache_hits > 0);
}

Test(disk_cache, asks_pocl_for_a_binary_only_after_twenty_builds)
{
    int builds = 0;
    for (; builds < 30; builds++) {
        ocla_context *context = test_reopen((ocla_options){.route = OCLA_ROUTE_OWN});
        cr_assert(offset_product_is_right(context));
        if (counters_of(context).compilations == 0)
            break;
    }
    cr_assert_eq(builds, strstr(test_context()->info.platform, "Portable") ? 20 : 1);
}

Test(disk_cache, serves_only_the_driver_that_filled_it)
{
    fill_cache();
    const ocla_counters other = run_product("another version");
    cr_assert(other.compilations > 0 && other.disk_cache_hits == 0);
}

/* Flips a bit, cuts the file short, or empties it. */
static void damage(const system_file *file, void *user)
{
    const int kind = *(const int *)user;
    size_t bytes = 0;
    char *data = system_read_file(path_to(file->name), SIZE_MAX, &bytes);
    cr_assert_not_null(data);
    data[bytes / 2] ^= 1;
    const size_t kept[] = {bytes, bytes / 3, 0};
    cr_assert(system_write_file(path_to(file->name), data, kept[kind]));
    free(data);
}

Test(disk_cache, rebuilds_damaged_entries)
{
    for (int kind = 0; kind < 3; kind++) {
        fill_cache();
        system_list_folder(folder, damage, &kind);
        cr_assert_eq(run_product(NULL).disk_cache_hits, 0, "damage of kind %d", kind);
    }
    fill_cache();
}

Test(disk_cache, is_done_without_where_it_cannot_be_written_or_is_off)
{
    cr_assert(system_write_file(path_to("file"), "", 0));
    setenv("OCLA_CACHE_DIR", path_to("file/below"), 1);
    cr_assert_gt(run_product(NULL).compilations, 0);
    setenv("OCLA_CACHE_DIR", folder, 1);
    fill_cache();
    setenv("OCLA_CACHE_SIZE", "0", 1);
    cr_assert_eq(run_product(NULL).disk_cache_hits, 0);
}

static int exit_status(pid_t child)
{
    int status = 0;
    cr_assert_eq(waitpid(child, &status, 0), child);
    return status;
}

Test(disk_cache, is_shared_by_eight_processes_from_empty)
{
    pid_t children[8];
    for (int i = 0; i < 8; i++) {
        children[i] = fork();
        if (children[i] != 0)
            continue;
        bool right = true;
        for (int round = 0; round < 2 && right; round++) {
            ocla_context *context = NULL;
            if (ocla_open(&(ocla_options){.route = OCLA_ROUTE_OWN}, &context) == OCLA_OK)
                rename_platform(context);
            right = offset_product_is_right(context);
            ocla_close(context);
        }
        _exit(!right);
    }
    for (int i = 0; i < 8; i++)
        cr_assert_eq(exit_status(children[i]), 0);
    cr_assert_eq(run_product(NULL).compilations, 0);
}

/* Enough of a context for the cache alone. */
static ocla_context *without_device(void)
{
    ocla_context *context = test_allocate(1, sizeof *context);
    REQUIRE_OK(disk_cache_open(&context->disk));
    return context;
}

static bool holds(const ocla_context *context, const char *name, size_t expected_bytes)
{
    size_t bytes = 0;
    char *value = disk_cache_load(context, disk_cache_key(context, name, ""), &bytes);
    const bool found = value && bytes == expected_bytes;
    free(value);
    return found;
}

static void store(const ocla_context *context, const char *name, size_t bytes)
{
    disk_cache_store(context, disk_cache_key(context, name, ""), test_allocate(1, bytes), bytes);
}

static void add_size(const system_file *file, void *total)
{
    *(int64_t *)total += file->bytes;
}

static int64_t folder_bytes(void)
{
    int64_t total = 0;
    system_list_folder(folder, add_size, &total);
    return total;
}

/* A limit on the size of files kills a writer in mid-write or, if it ignores the signal, gives it
 * the short write of a full disk. */
Test(disk_cache, keeps_the_old_value_when_a_writer_dies_or_the_disk_fills)
{
    const ocla_context *context = without_device();
    store(context, "key", 100);
    const int64_t before = folder_bytes();
    for (int dies = 0; dies < 2; dies++) {
        const pid_t child = fork();
        if (child == 0) {
            signal(SIGXFSZ, dies ? SIG_DFL : SIG_IGN);
            setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
            setrlimit(RLIMIT_FSIZE, &(struct rlimit){5000, 5000});
            store(context, "key", 9000);
            _exit(0);
        }
        const int status = exit_status(child);
        cr_assert(dies ? WIFSIGNALED(status) : status == 0);
        cr_assert(holds(context, "key", 100));
        cr_assert_eq(folder_bytes(), before + dies * 5000);
    }
    setenv("OCLA_CACHE_SIZE", "4K", 1);
    store(without_device(), "another", 100);
    cr_assert_leq(folder_bytes(), 4096, "what the dead writer left is cleared in its turn");
}

Test(disk_cache, keeps_to_its_size_by_dropping_the_least_recently_used)
{
    setenv("OCLA_CACHE_SIZE", "24K", 1);
    const ocla_context *context = without_device();
    cr_assert(system_write_file(path_to("notes.txt"), "mine", 4));
    const char *const names[] = {"a", "b", "c", "d", "e"};
    for (int i = 0; i < 5; i++) {
        store(context, names[i], 8000);
        /* File times move in ticks. */
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
        cr_assert(holds(context, "a", 8000));
        cr_assert_leq(folder_bytes(), 24 << 10);
    }
    cr_assert(!holds(context, "b", 8000) && !holds(context, "c", 8000));
    cr_assert(holds(context, "d", 8000) && holds(context, "e", 8000));
    cr_assert_eq(access(path_to("notes.txt"), F_OK), 0);
}
