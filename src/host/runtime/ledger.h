/* The record behind <oclinalg/statistics.h>. Without the `statistics` option, and outside a
 * rehearsal, each function here returns at once. */
#ifndef RUNTIME_LEDGER_H
#define RUNTIME_LEDGER_H

#include "runtime/driver.h"

#include <oclinalg/statistics.h>

/* One command, or the span from the marker `before` to the marker `last`. */
typedef struct device_timing {
    cl_event before, last;
    int operation;
    ocla_phase phase;
} device_timing;

enum { PENDING_TIMINGS = 1024 };

typedef struct context_ledger {
    ocla_statistics totals; /* but for the counters and the memory */
    int operation;          /* the current call's place in the totals, or -1 */
    /* Timings number `settled` up to `begun` are in a ring, and not yet in the totals. */
    uint64_t settled, begun;
    device_timing pending[PENDING_TIMINGS];
    ocla_routes rehearsed_routes;
    ocla_counters before_rehearsal;
} context_ledger;

void ledger_begin_call(ocla_context *context, const char *name);
void ledger_note_route(ocla_context *context, const char *operation, const char *route,
                       const char *reason);

/* Where the next command should put its event, or NULL. */
cl_event *ledger_time_command(ocla_context *context, ocla_phase phase);
/* Times whatever is enqueued between the two, which nothing else may time. */
void ledger_begin_span(ocla_context *context, ocla_phase phase);
void ledger_end_span(ocla_context *context);
/* For work that the host has timed. */
void ledger_add_seconds(ocla_context *context, ocla_phase phase, double seconds);
/* Waits for the pending timings, and adds them to the totals. */
void ledger_settle(ocla_context *context);

#endif
