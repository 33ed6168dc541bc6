#include "runners/session.h"

#include <oclinalg/oclinalg.h>

#include <stdio.h>

enum { MAX_CONTEXTS = 12 }; /* every mix of the settings that work may have */

typedef struct open_context {
    ocla_options options;
    ocla_context *context;
    ocla_array streams[STREAM_COUNT][DTYPE_LIMIT];
} open_context;

static struct {
    const char *device_name;
    ocla_device_info device;
    ocla_native_handles handles;
    int count;
    open_context contexts[MAX_CONTEXTS];
    char message[512];
} session;

fault library_fault(ocla_status status)
{
    if (status == OCLA_OK)
        return NULL;
    snprintf(session.message, sizeof session.message, "%s", ocla_last_error());
    return session.message;
}

fault opencl_fault(cl_int status)
{
    if (status == CL_SUCCESS)
        return NULL;
    snprintf(session.message, sizeof session.message, "status %d", status);
    return session.message;
}

static fault find_context(ocla_options options, open_context **found)
{
    for (*found = session.contexts; *found < session.contexts + session.count; ++*found) {
        const ocla_options *held = &(*found)->options;
        if (held->fp64 == options.fp64 && held->route == options.route &&
            held->vendor_instructions == options.vendor_instructions)
            return NULL;
    }
    options.device = session.device_name;
    (*found)->options = options;
    TRY(library_fault(ocla_open(&options, &(*found)->context)));
    session.count++;
    return NULL;
}

fault session_context(const ocla_options *options, ocla_context **context)
{
    open_context *found;
    TRY(find_context(options ? *options : (ocla_options){0}, &found));
    *context = found->context;
    return NULL;
}

fault session_open(const char *name)
{
    ocla_context *context;
    session.device_name = name;
    TRY(session_context(NULL, &context));
    TRY(library_fault(ocla_context_device(context, &session.device)));
    return library_fault(ocla_native_context(context, &session.handles));
}

void session_close(void)
{
    while (session.count)
        ocla_close(session.contexts[--session.count].context);
}

const ocla_device_info *session_device(void)
{
    return &session.device;
}

const ocla_native_handles *session_handles(void)
{
    return &session.handles;
}

fault session_operand(const problem *p, int index, ocla_array *view)
{
    const operand *o = &p->operands[index];
    open_context *found;
    TRY(find_context(p->work.options, &found));
    ocla_array *values = &found->streams[o->source][p->work.dtype];
    if (!values->context || values->shape[0] < o->span) {
        TRY(library_fault(ocla_free(values)));
        TRY(library_fault(ocla_upload(found->context, p->work.dtype, OCLA_SHAPE(o->span),
                                      operand_values(p, index), values)));
    }
    *view = ocla_as_strided(*values, o->shape, o->strides, o->offset);
    return NULL;
}
