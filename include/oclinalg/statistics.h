/* What a context has done, and what a call would do. All the text here lasts as long as the
 * library is loaded. */
#ifndef OCLINALG_STATISTICS_H
#define OCLINALG_STATISTICS_H

#include <oclinalg/memory.h>

#define OCLA_MAX_OPERATIONS 128
#define OCLA_MAX_ROUTES 128

/* Always kept, since the context was opened or its statistics were reset. */
typedef struct ocla_counters {
    uint64_t launches;      /* of our own kernels */
    uint64_t clblast_calls; /* each of which may launch several */
    uint64_t copies;        /* of arrays on the device, casts included */
    uint64_t compilations;  /* of our own kernels, from source */
    uint64_t disk_cache_hits;
    uint64_t buffers_created, buffer_cache_hits;
    uint64_t evictions, restorations;          /* arrays that left the device, and came back */
    uint64_t bytes_uploaded, bytes_downloaded; /* evictions and restorations included */
    const char *route, *route_reason;          /* the latest choice of algorithm, or NULL */
} ocla_counters;

OCLA_API ocla_status ocla_get_counters(ocla_context *context, ocla_counters *counters);

typedef enum ocla_phase {
    OCLA_PHASE_COMPUTE,
    OCLA_PHASE_TRANSFER,
    OCLA_PHASE_PACK,
    OCLA_PHASE_FACTOR,
    OCLA_PHASE_APPLY_Q,
    OCLA_PHASE_TRIANGULAR,
    OCLA_PHASE_REFINE,
    OCLA_PHASE_COUNT
} ocla_phase;

/* "transfer", "packing", "factorisation" and so on; "invalid" for a value that is no phase. */
OCLA_API const char *ocla_phase_name(ocla_phase phase);

typedef struct ocla_operation_statistics {
    const char *name; /* "ocla_matmul" */
    uint64_t calls;
    double seconds; /* on the device */
} ocla_operation_statistics;

/* A choice of algorithm, and how often a call made it. */
typedef struct ocla_route_taken {
    const char *operation, *route, *reason;
    uint64_t count;
} ocla_route_taken;

/* The first OCLA_MAX_ROUTES distinct choices, in the order that they were first made. */
typedef struct ocla_routes {
    int count;
    ocla_route_taken taken[OCLA_MAX_ROUTES];
} ocla_routes;

/* All but `counters` and `memory` are zero unless the context has the `statistics` option. */
typedef struct ocla_statistics {
    ocla_counters counters;
    ocla_memory_usage memory;
    double phase_seconds[OCLA_PHASE_COUNT]; /* on the device */
    int operation_count;
    ocla_operation_statistics operations[OCLA_MAX_OPERATIONS]; /* in order of first use */
    ocla_routes routes;
} ocla_statistics;

/* Both wait for the work that is being timed. */
OCLA_API ocla_status ocla_get_statistics(ocla_context *context, ocla_statistics *statistics);
OCLA_API ocla_status ocla_reset_statistics(ocla_context *context);

/* What the calls of a rehearsal would have done. Where the algorithm depends on the data, this is
 * for finite data of full rank. */
typedef struct ocla_rehearsal {
    uint64_t peak_bytes;   /* the most that their new arrays and temporaries held at once */
    uint64_t least_budget; /* the budget under which each of them runs, operands included */
    ocla_counters counters;
    ocla_routes routes;
} ocla_rehearsal;

/* Says what calls would cost, and which routes they would take and why, without running them:
 *
 *     ocla_array product = {0};
 *     ocla_rehearsal_begin(context);
 *     ocla_status status = ocla_matmul(a, b, &product);
 *     ocla_rehearsal_end(context, &report);
 *
 * In between, this thread's calls on the context check their arguments and plan as usual, but
 * allocate, compile and compute nothing, and the values that they hand to the host mean nothing.
 * The budget does not apply, so ocla_empty can stand for data of any size. Existing arrays keep
 * their values and cannot be freed; arrays made in the rehearsal are freed at its end. No
 * OpenCL buffer can be wrapped or exposed. Other threads wait for the end, which the same thread
 * must call. `report` may be NULL. */
OCLA_API ocla_status ocla_rehearsal_begin(ocla_context *context);
OCLA_API ocla_status ocla_rehearsal_end(ocla_context *context, ocla_rehearsal *report);

#endif
