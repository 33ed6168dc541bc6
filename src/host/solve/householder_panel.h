/* Householder QR of a narrow panel of any height, with a few launches. */
#ifndef SOLVE_HOUSEHOLDER_PANEL_H
#define SOLVE_HOUSEHOLDER_PANEL_H

#include "kernels/panel.h"

/* Replaces a panel, no wider than it is tall, by its reflectors V, and fills the squares r and t.
 * `rows_above` is as for launch_factor_root. */
ocla_status panel_factor(call_scope *call, const panel_kernels *kernels, const ocla_array *panel,
                         const ocla_array *r, const ocla_array *t, int64_t rows_above);

/* The same one column at a time, in a copy. A tree would let small rows take on the rounding errors
 * of large ones; this does not. */
ocla_status panel_factor_graded(call_scope *call, const ocla_array *panel, const ocla_array *r,
                                const ocla_array *t);

#endif
