/* What lasts for one test: its context, memory and random stream. */
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef union allocation {
    union allocation *next;
    max_align_t alignment;
} allocation;

static ocla_context *context;
static allocation *allocations;

void test_teardown(void)
{
    (criterion_internal_test_teardown)();
    ocla_close(context);
    while (allocations) {
        allocation *next = allocations->next;
        free(allocations);
        allocations = next;
    }
}

void require_status(ocla_status got, ocla_status expected, const char *text, const char *call,
                    int line)
{
    if (got != expected || !strstr(ocla_last_error(), text))
        cr_assert_fail("line %d: %s gave status %d and \"%s\"; expected %d and \"%s\"", line, call,
                       (int)got, ocla_last_error(), (int)expected, text);
}

ocla_context *test_reopen(ocla_options options)
{
    ocla_close(context);
    REQUIRE_OK(ocla_open(&options, &context));
    return context;
}

ocla_context *test_context(void)
{
    return context ? context : test_reopen((ocla_options){0});
}

bool test_is_small(void)
{
    return getenv("OCLA_TEST_SMALL") != NULL;
}

const char *test_data_path(const char *name)
{
    enum { PATH_BYTES = 4096 };
    const char *folder = getenv("OCLA_DATA");
    char *path = test_allocate(PATH_BYTES, 1);
    snprintf(path, PATH_BYTES, "%s/%s", folder ? folder : DEFAULT_DATA_FOLDER, name);
    if (access(path, R_OK) != 0)
        cr_skip_test("the reference data %s is absent", path);
    return path;
}

void *test_allocate(int64_t count, size_t size)
{
    allocation *block = calloc(1, sizeof *block + (size_t)count * size);
    if (!block)
        abort();
    block->next = allocations;
    allocations = block;
    return block + 1;
}

/* SplitMix64. */
static uint64_t random_bits(void)
{
    static uint64_t state;
    uint64_t bits = state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

int64_t random_between(int64_t least, int64_t most)
{
    const uint64_t choices = (uint64_t)most - (uint64_t)least + 1;
    return (int64_t)((uint64_t)least + (choices ? random_bits() % choices : random_bits()));
}

double random_signed(void)
{
    return (double)(random_bits() >> 11) * 0x1p-52 - 1;
}
