#include <oclinalg/statistics.h>

#include "runtime/context.h"

const char *ocla_phase_name(ocla_phase phase)
{
    static const char *const names[OCLA_PHASE_COUNT] = {
        [OCLA_PHASE_COMPUTE] = "compute",    [OCLA_PHASE_TRANSFER] = "transfer",
        [OCLA_PHASE_PACK] = "packing",       [OCLA_PHASE_FACTOR] = "factorisation",
        [OCLA_PHASE_APPLY_Q] = "applying Q", [OCLA_PHASE_TRIANGULAR] = "triangular solve",
        [OCLA_PHASE_REFINE] = "refinement"};
    return (unsigned)phase < OCLA_PHASE_COUNT ? names[phase] : "invalid";
}

ocla_status ocla_get_counters(ocla_context *context, ocla_counters *counters)
{
    TRY(context_enter("ocla_get_counters", context));
    if (!counters)
        return context_leave(context, FAIL(OCLA_ERROR_ARGUMENT, "the counters are NULL"));
    *counters = context->counters;
    return context_leave(context, OCLA_OK);
}

ocla_status ocla_get_statistics(ocla_context *context, ocla_statistics *statistics)
{
    TRY(context_enter("ocla_get_statistics", context));
    if (!statistics)
        return context_leave(context, FAIL(OCLA_ERROR_ARGUMENT, "the statistics are NULL"));
    ledger_settle(context);
    *statistics = context->ledger.totals;
    statistics->counters = context->counters;
    statistics->memory = buffers_usage(context);
    return context_leave(context, OCLA_OK);
}

ocla_status ocla_reset_statistics(ocla_context *context)
{
    TRY(context_enter("ocla_reset_statistics", context));
    ledger_settle(context);
    context->ledger.totals = (ocla_statistics){0};
    context->counters = (ocla_counters){0};
    context->blocks.peak = context->blocks.live + context->blocks.cached;
    return context_leave(context, OCLA_OK);
}

/* A rehearsal keeps the context's lock from its beginning to its end. */
ocla_status ocla_rehearsal_begin(ocla_context *context)
{
    TRY(context_enter("ocla_rehearsal_begin", context));
    if (context->rehearsing)
        return context_leave(context, FAIL(OCLA_ERROR_ARGUMENT, "a rehearsal has already begun"));
    context->rehearsing = true;
    context->ledger.before_rehearsal = context->counters;
    context->ledger.rehearsed_routes.count = 0;
    context->counters = (ocla_counters){0};
    context->buffers.most_needed = context->buffers.most_rehearsed = 0;
    return OCLA_OK;
}

ocla_status ocla_rehearsal_end(ocla_context *context, ocla_rehearsal *report)
{
    TRY(context_enter("ocla_rehearsal_end", context));
    if (!context->rehearsing)
        return context_leave(context, FAIL(OCLA_ERROR_ARGUMENT, "no rehearsal has begun"));
    const buffer_table *table = &context->buffers;
    if (report)
        *report = (ocla_rehearsal){(uint64_t)table->most_rehearsed, (uint64_t)table->most_needed,
                                   context->counters, context->ledger.rehearsed_routes};
    for (uint32_t slot = 1; slot < table->slot_count; slot++)
        if (table->slots[slot].kind == BUFFER_REHEARSED)
            buffer_destroy(context, slot);
    context->counters = context->ledger.before_rehearsal;
    context->rehearsing = false;
    system_lock_release(context->lock);
    return context_leave(context, OCLA_OK);
}
