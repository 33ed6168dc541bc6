/* One call of each family of operations, for the tests of what all must do: keep to a budget,
 * survive a failing driver, run in threads, and allocate nothing when warm. */
#ifndef TESTS_WORKLOADS_H
#define TESTS_WORKLOADS_H

#include "base/error.h"
#include "support/support.h"

#include <stdio.h>

/* Runs a call that cleans up, and leaves the thread's message as it was. */
#define KEEPING_ERROR(call)                                   \
    do {                                                      \
        char kept[512];                                       \
        snprintf(kept, sizeof kept, "%s", ocla_last_error()); \
        call;                                                 \
        if (*kept)                                            \
            error_set("%s", kept);                            \
    } while (0)

/* `a` and `b` are f32 matrices of shape (256, 8). Nothing but *out is left behind. These use
 * nothing of Criterion's, so any thread may run them. */
typedef struct workload {
    const char *name;
    ocla_status (*run)(ocla_array a, ocla_array b, ocla_array *out);
    bool solves; /* and so waits for the device */
} workload;

extern const workload workloads[];
extern const int workload_count;
const workload *workload_named(const char *name);

/* A hash of an array's bits; 0 if they cannot be downloaded. */
uint64_t array_hash(ocla_array a);

/* Whether a product of two views at offsets in one buffer comes out right. */
bool offset_product_is_right(ocla_context *context);

/* For tests of the host's logic that make thousands of launches. */
void skip_on_a_slow_device(void);

ocla_counters counters_of(ocla_context *context);
ocla_memory_usage usage_of(ocla_context *context);

#endif
