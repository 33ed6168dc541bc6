/* The minimum-norm solution of a wide system with so few rows that a copy of A and a dozen vectors
 * like x would be many times its size. It keeps no Q: with A' = Q R, x = A' inverse(R' R) b. */
#ifndef SOLVE_FEW_ROWS_H
#define SOLVE_FEW_ROWS_H

#include "solve/results.h"

/* Fills and reads a chunk of one system. *solved is false, and the chunk unfinished, unless the
 * rank is clearly full, and x is as accurate as a stored Q would make it. */
ocla_status few_rows_solve(call_scope *call, const scaled_rows *rows, lstsq_chunk *chunk,
                           bool *solved);

#endif
