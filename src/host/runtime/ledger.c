#include "runtime/ledger.h"

#include "runtime/context.h"

#include <string.h>

void ledger_begin_call(ocla_context *context, const char *name)
{
    if (!context->options.statistics || context->rehearsing)
        return;
    ocla_statistics *totals = &context->ledger.totals;
    int i = 0;
    while (i < totals->operation_count && strcmp(totals->operations[i].name, name) != 0)
        i++;
    context->ledger.operation = i < OCLA_MAX_OPERATIONS ? i : -1;
    if (i == OCLA_MAX_OPERATIONS)
        return;
    totals->operation_count += i == totals->operation_count;
    totals->operations[i].name = name;
    totals->operations[i].calls++;
}

void ledger_note_route(ocla_context *context, const char *operation, const char *route,
                       const char *reason)
{
    if (!context->options.statistics && !context->rehearsing)
        return;
    ocla_routes *routes =
        context->rehearsing ? &context->ledger.rehearsed_routes : &context->ledger.totals.routes;
    for (int i = 0; i < routes->count; i++) {
        ocla_route_taken *taken = &routes->taken[i];
        if (strcmp(taken->route, route) == 0 && strcmp(taken->reason, reason) == 0 &&
            strcmp(taken->operation, operation) == 0) {
            taken->count++;
            return;
        }
    }
    if (routes->count < OCLA_MAX_ROUTES)
        routes->taken[routes->count++] = (ocla_route_taken){operation, route, reason, 1};
}

static void add(ocla_statistics *totals, int operation, ocla_phase phase, double seconds)
{
    totals->phase_seconds[phase] += seconds;
    if (operation >= 0)
        totals->operations[operation].seconds += seconds;
}

void ledger_add_seconds(ocla_context *context, ocla_phase phase, double seconds)
{
    if (context->options.statistics)
        add(&context->ledger.totals, context->ledger.operation, phase, seconds);
}

static bool read_clock(cl_event event, cl_profiling_info moment, cl_ulong *nanoseconds)
{
    return clGetEventProfilingInfo(event, moment, sizeof *nanoseconds, nanoseconds, NULL) ==
           CL_SUCCESS;
}

/* A command that failed adds no time; its failure is reported by the call that waits for it. */
static void settle_oldest(context_ledger *ledger)
{
    const device_timing *timing = &ledger->pending[ledger->settled++ % PENDING_TIMINGS];
    cl_ulong start = 0, end = 0;
    if (timing->last && clWaitForEvents(1, &timing->last) == CL_SUCCESS &&
        (timing->before ? read_clock(timing->before, CL_PROFILING_COMMAND_END, &start)
                        : read_clock(timing->last, CL_PROFILING_COMMAND_START, &start)) &&
        read_clock(timing->last, CL_PROFILING_COMMAND_END, &end) && end > start)
        add(&ledger->totals, timing->operation, timing->phase, 1e-9 * (double)(end - start));
    if (timing->before)
        clReleaseEvent(timing->before);
    if (timing->last)
        clReleaseEvent(timing->last);
}

void ledger_settle(ocla_context *context)
{
    while (context->ledger.settled < context->ledger.begun)
        settle_oldest(&context->ledger);
}

static device_timing *begin_timing(context_ledger *ledger, ocla_phase phase)
{
    if (ledger->begun - ledger->settled == PENDING_TIMINGS)
        settle_oldest(ledger);
    device_timing *timing = &ledger->pending[ledger->begun++ % PENDING_TIMINGS];
    *timing = (device_timing){.operation = ledger->operation, .phase = phase};
    return timing;
}

cl_event *ledger_time_command(ocla_context *context, ocla_phase phase)
{
    return context->options.statistics ? &begin_timing(&context->ledger, phase)->last : NULL;
}

void ledger_begin_span(ocla_context *context, ocla_phase phase)
{
    if (!context->options.statistics)
        return;
    clEnqueueMarkerWithWaitList(context->queue, 0, NULL,
                                &begin_timing(&context->ledger, phase)->before);
    clFlush(context->queue);
}

void ledger_end_span(ocla_context *context)
{
    context_ledger *ledger = &context->ledger;
    if (context->options.statistics)
        clEnqueueMarkerWithWaitList(context->queue, 0, NULL,
                                    &ledger->pending[(ledger->begun - 1) % PENDING_TIMINGS].last);
}
