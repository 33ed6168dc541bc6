/* Finding NaN and Inf in the input of a solve, and saying where they are. */
#ifndef SOLVE_FINITE_H
#define SOLVE_FINITE_H

#include "runtime/call.h"

/* OCLA_ERROR_NOT_FINITE, with the position of such an entry, if the view called `name` holds NaN or
 * Inf, or a value beyond the working dtype. Blocks. */
ocla_status check_finite(call_scope *call, const ocla_array *a, ocla_dtype working,
                         const char *name);
/* The same for a block of a larger array, whose first axis starts at `first_row`. */
ocla_status check_finite_block(call_scope *call, const ocla_array *a, ocla_dtype working,
                               const char *name, int64_t first_row);

#endif
