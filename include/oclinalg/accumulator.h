/* Least squares on rows that arrive in blocks. An accumulator keeps a triangle, whose size does not
 * depend on the number of rows. It sees each row once, so it cannot refine its solution. */
#ifndef OCLINALG_ACCUMULATOR_H
#define OCLINALG_ACCUMULATOR_H

#include <oclinalg/lstsq.h>

typedef struct ocla_accumulator ocla_accumulator;

/* As `sides`: there is one right-hand side, and b and x are vectors. */
#define OCLA_VECTOR (-1)

/* An empty accumulator for A with `columns` columns and b with `sides`. x will have `dtype`, which
 * is a floating one. On failure *accumulator is NULL. */
OCLA_API ocla_status ocla_accumulator_create(ocla_context *context, ocla_dtype dtype,
                                             int64_t columns, int64_t sides,
                                             ocla_accumulator **accumulator);
/* NULL is ignored. The context may have been closed already. */
OCLA_API void ocla_accumulator_free(ocla_accumulator *accumulator);

/* Adds rows: a is (m, columns), and b is (m, sides) or (m,). They convert to the accumulator's
 * dtype, but not from complex to real. A refused block, such as one that holds NaN, leaves the
 * accumulator as it was. Blocks. */
OCLA_API ocla_status ocla_accumulator_add(ocla_accumulator *accumulator, ocla_array a,
                                          ocla_array b);
/* Adds the rows that `other` has seen. It may belong to another context, and is left alone. */
OCLA_API ocla_status ocla_accumulator_merge(ocla_accumulator *accumulator,
                                            const ocla_accumulator *other);
OCLA_API ocla_status ocla_accumulator_rows(const ocla_accumulator *accumulator, int64_t *rows);

/* ocla_lstsq on the rows so far, with report->refined false. More rows may follow. */
OCLA_API ocla_status ocla_accumulator_solve(const ocla_accumulator *accumulator,
                                            const ocla_lstsq_options *options, ocla_array *x,
                                            ocla_lstsq_report *report);

/* The state as host bytes, for another process on a machine of the same byte order. Its size
 * depends only on the arguments of ocla_accumulator_create; it is 0 for NULL. Import adds the rows
 * of an exported state, as a merge does, and refuses one that is damaged or does not match. */
OCLA_API size_t ocla_accumulator_state_size(const ocla_accumulator *accumulator);
OCLA_API ocla_status ocla_accumulator_export(const ocla_accumulator *accumulator, void *state,
                                             size_t room);
OCLA_API ocla_status ocla_accumulator_import(ocla_accumulator *accumulator, const void *state,
                                             size_t size);

#endif
