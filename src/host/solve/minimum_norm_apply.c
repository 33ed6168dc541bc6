/* With the factors of minimum_norm.c, and P the pivots' order, the pseudo-inverse is
 *
 *     P W Q inverse(R') D U'
 *
 * where Q R is the last factorisation, and U the product of the pivoted ones' Q. */
#include "solve/minimum_norm.h"

#include "engines/map.h"
#include "engines/triangular.h"
#include "layout/blocks.h"

#include <oclinalg/views.h>

/* The pivoting kernels want the columns of a matrix as the rows of a row-major array. */
static ocla_status clone_columns(call_scope *call, const ocla_array *matrix, ocla_array *columns)
{
    const ocla_array rows = transposed(matrix);
    return map_clone(call, &rows, matrix->dtype, columns);
}

/* y = P' y, or with `back`, P y. */
static ocla_status reorder(call_scope *call, const minimum_norm *inverse, bool back,
                           const ocla_array *y)
{
    if (inverse->pivoted_count == 0)
        return OCLA_OK;
    const uint32_t mark = call_mark(call);
    const ocla_array rows = transposed(y);
    ocla_array from, to;
    TRY(clone_columns(call, y, &from));
    TRY(call_temporary(call, y->dtype, ocla_shape_of(from), &to));
    TRY(launch_reorder(call, &inverse->columns, back, &from, &to));
    TRY(map_copy(call, &to, &rows));
    call_release(call, mark);
    return OCLA_OK;
}

static ocla_status divide_by_pivots(call_scope *call, const minimum_norm *inverse,
                                    const ocla_array *top)
{
    return inverse->pivoted_count == 0
               ? OCLA_OK
               : multiply_by_fact(call, *top, &inverse->columns.notes, STEP_INVERSE_PIVOT);
}

/* Multiplies the top of y by P W Q inverse(R') D, into all of y. */
static ocla_status expand(call_scope *call, const minimum_norm *inverse, const ocla_array *y)
{
    const int64_t k = inverse->last.steps;
    const ocla_array top = matrix_band(y, 0, k), rest = matrix_band(y, k, matrix_rows(y) - k);
    const triangle lower = triangle_adjoint((triangle){.matrix = inverse->last.r});
    TRY(divide_by_pivots(call, inverse, &top));
    TRY(triangular_solve(call, &lower, &top));
    TRY(map_fill(call, OCLA_REAL(0), &rest));
    TRY(householder_apply(call, &inverse->last, false, y));
    TRY(multiply_by_fact(call, *y, &inverse->columns.facts, COLUMN_WEIGHT));
    return reorder(call, inverse, true, y);
}

ocla_status minimum_norm_apply(call_scope *call, const minimum_norm *inverse, const ocla_array *c,
                               const ocla_array *y)
{
    if (ocla_size(*c) == 0)
        return map_fill(call, OCLA_REAL(0), y);
    const uint32_t mark = call_mark(call);
    const ocla_array top = matrix_band(y, 0, matrix_rows(c));
    ocla_array sides = transposed(c);
    if (inverse->pivoted_count > 0)
        TRY(clone_columns(call, c, &sides));
    for (int i = 0; i < inverse->pivoted_count; i++)
        TRY(launch_apply_stowed(call, &inverse->pivoted[i], &sides));
    sides = transposed(&sides);
    TRY(map_copy(call, &sides, &top));
    call_release(call, mark);
    return expand(call, inverse, y);
}

/* U meets its own adjoint, and drops out. */
ocla_status minimum_norm_apply_normal(call_scope *call, const minimum_norm *inverse,
                                      const ocla_array *y)
{
    if (inverse->last.steps == 0 || ocla_size(*y) == 0)
        return map_fill(call, OCLA_REAL(0), y);
    const ocla_array top = matrix_band(y, 0, inverse->last.steps);
    TRY(reorder(call, inverse, false, y));
    TRY(multiply_by_fact(call, *y, &inverse->columns.facts, COLUMN_WEIGHT));
    TRY(householder_apply(call, &inverse->last, true, y));
    TRY(triangular_solve(call, &(triangle){.matrix = inverse->last.r}, &top));
    TRY(divide_by_pivots(call, inverse, &top));
    return expand(call, inverse, y);
}
