/* Copies between host memory and row-major arrays that are not conjugated. engines/map.h has
 * the forms that take any view. */
#ifndef RUNTIME_TRANSFER_H
#define RUNTIME_TRANSFER_H

#include "runtime/call.h"

/* `host` is reusable on return. */
ocla_status transfer_write(call_scope *call, const void *host, const ocla_array *to);
/* Blocks until all queued work is done and the values have arrived. */
ocla_status transfer_read(call_scope *call, const ocla_array *from, void *host);

#endif
