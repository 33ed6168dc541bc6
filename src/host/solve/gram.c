#include "solve/gram.h"

#include "base/arithmetic.h"
#include "engines/contract.h"
#include "engines/structured.h"
#include "layout/blocks.h"

/* The upper triangle of A' [A b]. */
static ocla_status multiply(call_scope *call, const scaled_rows *rows, const ocla_array *gram)
{
    const lstsq_sizes sizes = rows_sizes(rows);
    const int64_t n = sizes.columns, height = plan_gram_rows(&sizes);
    const ocla_array a = ocla_select(rows->a, 0, 0), b = ocla_select(rows->b, 0, 0);
    const triangle square = {.matrix = matrix_block(gram, 0, n, 0, n)};
    const ocla_array sides = matrix_block(gram, 0, n, n, sizes.sides);
    for (int64_t first = 0; first < sizes.rows; first += height) {
        const uint32_t mark = call_mark(call);
        const ocla_array adjoint = ocla_adjoint(array_range(&a, 0, first, first + height));
        const ocla_array block_of_b = array_range(&b, 0, first, first + height);
        const ocla_scalar earlier = OCLA_REAL(first > 0);
        TRY(symmetric_update(call, OCLA_REAL(1), &adjoint, true, earlier, &square));
        TRY(contract_matrices(call, OCLA_REAL(1), &adjoint, &block_of_b, earlier, &sides));
        call_release(call, mark);
    }
    return OCLA_OK;
}

/* Turns a band of rows into R's, given R's rows above it. */
static ocla_status factor_band(call_scope *call, const ocla_array *gram, int64_t first,
                               int64_t height)
{
    const int64_t width = matrix_columns(gram) - first;
    const ocla_array band = matrix_block(gram, first, height, first, width);
    if (first > 0) {
        const ocla_array above = matrix_block(gram, 0, first, first, width);
        const ocla_array adjoint = ocla_adjoint(matrix_block(&above, 0, first, 0, height));
        TRY(contract_matrices(call, OCLA_REAL(-1), &adjoint, &above, OCLA_REAL(1), &band));
    }
    const triangle leaf = {.matrix = matrix_block(&band, 0, height, 0, height)};
    const triangle lower = triangle_adjoint(leaf);
    const ocla_array rest = matrix_block(&band, 0, height, height, width - height);
    TRY(launch_cholesky(call, &leaf.matrix));
    return triangular_solve(call, &lower, &rest);
}

ocla_status gram_factor(call_scope *call, const scaled_rows *rows, ocla_array *factor)
{
    const lstsq_sizes sizes = rows_sizes(rows);
    const int64_t n = sizes.columns, leaf = plan_cholesky_leaf(call->traits, sizes.dtype);
    const int64_t height = round_up(divide_up(n, divide_up(n, leaf)), 8);
    call->phase = OCLA_PHASE_FACTOR;
    TRY(call_temporary(call, sizes.dtype, OCLA_SHAPE(1, n, round_up(n + sizes.sides, 2)), factor));
    *factor = array_range(factor, 2, 0, n + sizes.sides);
    const ocla_array gram = ocla_select(*factor, 0, 0);
    TRY(multiply(call, rows, &gram));
    for (int64_t first = 0; first < n; first += height) {
        const uint32_t mark = call_mark(call);
        TRY(factor_band(call, &gram, first, min64(height, n - first)));
        call_release(call, mark);
    }
    return OCLA_OK;
}
