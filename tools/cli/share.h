/* A CPU can compute on a mapped file where it lies, and so save the time and memory of a copy. */
#ifndef CLI_SHARE_H
#define CLI_SHARE_H

#include "cli/command.h"

/* False for a file so large that the work on it might not fit the budget unless it is streamed. */
bool can_share(const invocation *call, const io_array *array);
/* A read-only array of the values in row-major `shape`. They must last until the context closes. */
ocla_status share(const invocation *call, const io_array *array, ocla_shape shape,
                  ocla_array *shared);

#endif
