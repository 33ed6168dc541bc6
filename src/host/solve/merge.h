/* The R factor of two R factors, one above the other. */
#ifndef SOLVE_MERGE_H
#define SOLVE_MERGE_H

#include "solve/cascade.h"

/* `older` should stand for the more rows, and `columns` is A's. `out` comes with the most rows that
 * are wanted, and is shortened to those that the result has. */
ocla_status merge_factors(call_scope *call, const partial_factor *older,
                          const partial_factor *newer, int64_t columns, partial_factor *out);

#endif
