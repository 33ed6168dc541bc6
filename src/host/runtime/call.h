/* The scope of one public call. It holds the context's lock, and owns the temporaries, which go
 * back to the cache however the call ends:
 *
 *     call_scope call;
 *     TRY(call_begin(&call, "ocla_add", INPUTS(&a, &b)));
 *     return call_end(&call, add(&call, &a, &b, out));
 */
#ifndef RUNTIME_CALL_H
#define RUNTIME_CALL_H

#include "base/error.h"
#include "plan/traits.h"

#include <oclinalg/statistics.h>

enum { CALL_MAX_OUTPUTS = 8 };

typedef struct call_scope {
    ocla_context *context;
    const device_traits *traits;
    const char *name;
    ocla_phase phase;        /* what the statistics charge the next launches to */
    uint32_t last_temporary; /* a slot, which links to the one before; 0 for none */
    int allocated_count;
    ocla_array *allocated[CALL_MAX_OUTPUTS];
} call_scope;

#define INPUTS(...) ((const ocla_array *const[]){__VA_ARGS__, NULL})

/* Each starts a call, which call_end must finish unless they fail. call_begin checks a list of
 * arrays, ended by NULL, and takes the context from the first. */
ocla_status call_begin(call_scope *call, const char *name, const ocla_array *const *inputs);
ocla_status call_begin_in(call_scope *call, const char *name, ocla_context *context);
/* Returns `status`. If that is a failure, the outputs that the call allocated are {0} again. */
ocla_status call_end(call_scope *call, ocla_status status);

/* Checks a further input: that it is a good view, within a live buffer of this context. */
ocla_status call_input(call_scope *call, const ocla_array *a);
/* Checks an existing array that the call will write. */
ocla_status call_writable(call_scope *call, const ocla_array *a);
/* Allocates *out if it is {0}, and otherwise checks it. Overlap with inputs is left to the
 * engines, or to map_detach. */
ocla_status call_output(call_scope *call, ocla_array *out, ocla_dtype dtype, ocla_shape shape);

/* Says that an array from call_output belongs to an object, and so to no ocla_scope. */
void call_retain(call_scope *call, const ocla_array *a);
/* Frees such an array outside any call, unless it died with its context or its rehearsal. It
 * leaves the thread's message alone. */
void call_free_retained(const ocla_array *a);

/* A row-major array with unspecified contents, which lasts until the call ends. */
ocla_status call_temporary(call_scope *call, ocla_dtype dtype, ocla_shape shape, ocla_array *made);
/* call_release gives back, early, every temporary made since call_mark. */
uint32_t call_mark(const call_scope *call);
void call_release(call_scope *call, uint32_t mark);
/* call_keep takes all the call's temporaries for an object, and returns a mark for them.
 * call_free_kept, given one of them, frees them all as call_free_retained would. */
uint32_t call_keep(call_scope *call);
void call_free_kept(const ocla_array *a, uint32_t kept);

/* The dtype in which to compute results of `dtype`: widened, and under the demote policy never
 * f64 or c128. */
ocla_dtype call_working_dtype(const call_scope *call, ocla_dtype dtype);
/* Whether the hardware computes in `dtype` itself: it is not widened, demoted or emulated. */
bool call_computes_natively(const call_scope *call, ocla_dtype dtype);

/* Records a choice of algorithm, for statistics and explanations. Both are string literals. */
void call_note_route(call_scope *call, const char *route, const char *reason);

/* In a rehearsal nothing is compiled, launched or written, and transfer_read gives zeros. */
bool call_is_rehearsal(const call_scope *call);
/* Whether writing to `a` counts: false in a rehearsal, unless `a` was made in it. An object's state
 * on the host changes only when this holds for its arrays. */
bool call_changes(const call_scope *call, const ocla_array *a);

/* Rehearses the rest of a call, to learn the budget that it needs. It leaves no trace: not in the
 * statistics, and not in the outputs that `work` allocates. */
typedef ocla_status call_work(call_scope *call, void *user);
ocla_status call_rehearse(const call_scope *call, call_work *work, void *user, int64_t *needed);

#endif
