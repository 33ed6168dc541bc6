/* Runs a problem through the public API. */
#include "runners/library.h"

#include "runners/runner.h"
#include "runners/session.h"

#include <oclinalg/oclinalg.h>

#include <stdlib.h>
#include <string.h>

#define TRY_CALL(call) TRY(library_fault(call))

static struct {
    const problem *problem;
    result *got;
    ocla_context *context;
    call_arguments arguments;
} held;

static bool accepts(const problem *p)
{
    (void)p;
    return true;
}

static fault read_result(int64_t first, int64_t count, void *to)
{
    const size_t size = ocla_dtype_size(held.got->dtype);
    const ocla_array out = held.arguments.out;
    if (!out.context) {
        memcpy(to, (char *)held.arguments.host + (size_t)first * size, (size_t)count * size);
        return NULL;
    }
    if (ocla_size(out) != (int64_t)held.problem->results)
        return "the result has the wrong shape";
    const ocla_array part =
        ocla_slice(ocla_reshape(out, OCLA_SHAPE(-1)), 0, first, first + count, 1);
    return library_fault(ocla_download(part, to, (size_t)count * size));
}

static fault prepare_host_memory(const problem *p)
{
    const size_t bytes = (size_t)p->bytes;
    if (p->work.operation->pinned)
        TRY_CALL(ocla_host_allocate(held.context, bytes, &held.arguments.host));
    else
        held.arguments.host = resize(NULL, 1, bytes);
    if (p->work.operation->downloads)
        memset(held.arguments.host, 1, bytes);
    else
        memcpy(held.arguments.host, operand_values(p, 0), bytes);
    return NULL;
}

static fault reset(void)
{
    call_arguments *c = &held.arguments;
    const output_start start = held.problem->work.operation->start;
    if (start == START_LAST_OPERAND)
        TRY_CALL(ocla_copy(c->in[c->count - 1], &c->out));
    else if (c->out.context)
        TRY_CALL(ocla_fill(c->out, OCLA_REAL(start == START_ZERO ? 0 : 77)));
    held.got->dtype = c->out.context ? c->out.dtype : held.problem->work.dtype;
    return library_fault(ocla_sync(held.context));
}

static fault prepare(const problem *p, result *got)
{
    call_arguments *c = &held.arguments;
    *c = (call_arguments){
        .count = p->operand_count, .labels = p->labels, .p = p->work.p, .to = p->work.to};
    held.problem = p;
    held.got = got;
    got->read = read_result;
    TRY(session_context(&p->work.options, &held.context));
    for (int i = 0; i < p->operand_count; i++)
        TRY(session_operand(p, i, &c->in[i]));
    for (int axis = p->kept; axis < p->axis_count; axis++)
        c->axes.axes[c->axes.count++] = axis;
    if (p->work.operation->family == FAMILY_TRANSFER)
        TRY(prepare_host_memory(p));
    if (p->work.operation->start != START_UNREAD) {
        ocla_shape shape = {.rank = p->kept};
        memcpy(shape.extents, p->extents, sizeof p->extents);
        TRY_CALL(ocla_empty(held.context, p->work.dtype, shape, &c->out));
    }
    return reset();
}

/* The first call allocates the output, and the others are supplied with it. */
static fault call(void)
{
    TRY_CALL(held.problem->work.operation->call(&held.arguments));
    return library_fault(ocla_sync(held.context));
}

static void release(void)
{
    ocla_free(&held.arguments.out);
    if (held.problem->work.operation->pinned)
        ocla_host_free(held.context, held.arguments.host);
    else
        free(held.arguments.host);
}

const runner library_runner = {accepts, prepare, call, reset, release, NULL};

fault library_footprint(footprint *found)
{
    ocla_counters counters;
    TRY_CALL(ocla_reset_statistics(held.context));
    for (int i = 0; i < 3; i++)
        TRY(call());
    TRY_CALL(ocla_get_counters(held.context, &counters));

    ocla_memory_usage before, after;
    TRY_CALL(ocla_trim(held.context, 0));
    TRY_CALL(ocla_reset_statistics(held.context));
    TRY_CALL(ocla_get_memory_usage(held.context, &before));
    TRY(call());
    TRY_CALL(ocla_get_memory_usage(held.context, &after));
    *found = (footprint){counters.buffers_created, counters.compilations, after.peak - before.live};
    return NULL;
}

fault library_routes(char *text, size_t room)
{
    ocla_rehearsal rehearsal;
    TRY_CALL(ocla_rehearsal_begin(held.context));
    const fault failed = library_fault(held.problem->work.operation->call(&held.arguments));
    TRY_CALL(ocla_rehearsal_end(held.context, &rehearsal));
    for (int i = 0; i < rehearsal.routes.count; i++)
        if (!strstr(text, rehearsal.routes.taken[i].route))
            append(text, room, "%s%s", i ? ", " : "", rehearsal.routes.taken[i].route);
    return failed;
}
