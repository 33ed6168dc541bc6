/* Uploads on a second queue, so that they overlap the work on the first. The caller alternates
 * between two sets of arrays, and repeats: conveyor_advance, conveyor_write into one set, and
 * enqueue the work on that set. */
#ifndef RUNTIME_CONVEYOR_H
#define RUNTIME_CONVEYOR_H

#include "runtime/call.h"
#include "runtime/driver.h"

/* Starts as {0}. */
typedef struct conveyor {
    cl_command_queue queue;
    cl_event marker; /* follows the work that was enqueued before the latest advance */
} conveyor;

/* Waits for all the work that was enqueued before the previous advance; the first time, for all. */
ocla_status conveyor_advance(call_scope *call, conveyor *belt);
/* Fills a row-major matrix that no unfinished work uses, from host rows that start `pitch` elements
 * apart. It waits for the copy alone. */
ocla_status conveyor_write(call_scope *call, conveyor *belt, const void *host, int64_t pitch,
                           const ocla_array *to);
void conveyor_close(conveyor *belt);

#endif
