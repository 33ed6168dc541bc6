#include "solve/merge.h"

#include "base/arithmetic.h"
#include "engines/map.h"
#include "engines/reduce.h"
#include "engines/triangular.h"
#include "layout/blocks.h"
#include "solve/householder.h"
#include "solve/scaling.h"
#include "solve/triangulate.h"

static ocla_status greater_exponents(call_scope *call, const partial_factor *x,
                                     const partial_factor *y, const ocla_array *out)
{
    ocla_array both;
    TRY(call_temporary(call, OCLA_I32, OCLA_SHAPE(2, out->shape[1]), &both));
    const ocla_array rows[] = {array_range(&both, 0, 0, 1), array_range(&both, 0, 1, 2)};
    TRY(map_copy(call, &x->exponents, &rows[0]));
    TRY(map_copy(call, &y->exponents, &rows[1]));
    return reduce(call, REDUCE_MAX, &both, 1, out);
}

/* Writes a factor, in the merged one's scale, to the rows of `to` from `first`. */
static ocla_status place(call_scope *call, const partial_factor *factor,
                         const partial_factor *merged, const ocla_array *to, int64_t first)
{
    const ocla_array rows = matrix_band(to, first, matrix_rows(&factor->r));
    return scaling_change(call, &factor->r, &factor->exponents, &merged->exponents, &rows);
}

static ocla_status merge_by_folding(call_scope *call, const partial_factor *taller,
                                    const partial_factor *shorter, const lstsq_sizes *sizes,
                                    const partial_factor *out)
{
    ocla_array stack;
    triangle r = {0};
    TRY(call_temporary(call, sizes->dtype,
                       with_matrices(&out->r, sizes->rows, matrix_columns(&out->r)), &stack));
    TRY(place(call, taller, out, &stack, 0));
    TRY(place(call, shorter, out, &stack, matrix_rows(&taller->r)));
    const scaled_rows rows = rows_of_matrix(&stack, sizes->columns);
    TRY(triangulate(call, &rows, matrix_rows(&out->r), &r.matrix));
    return triangular_copy(call, &r, &out->r);
}

/* Below its head, `qr` holds a triangle. This clears `count` of its columns, from `first`, against
 * the same rows of r. */
static ocla_status clear_columns(call_scope *call, householder qr, int64_t first, int64_t count,
                                 const ocla_array *r)
{
    const int64_t columns = matrix_columns(r) - first, unused = qr.steps - count;
    const int64_t reached = min64(matrix_rows(&qr.matrix) - qr.steps, first + count);
    qr.matrix = matrix_block(&qr.matrix, unused, count + reached, first, columns);
    qr.r = matrix_block(&qr.r, unused, count, first, columns);
    qr.steps = count;
    const ocla_array rows = matrix_block(r, first, count, first, columns);
    const ocla_array head = matrix_band(&qr.matrix, 0, count);
    TRY(map_copy(call, &rows, &head));
    TRY(householder_factor(call, &qr));
    return triangular_copy(call, &(triangle){.matrix = qr.r}, &rows);
}

/* Gives r the rows from `first` on, from what is left of the shorter triangle beyond that column.
 */
static ocla_status factor_remainder(call_scope *call, const ocla_array *shorter, int64_t first,
                                    const ocla_array *r)
{
    const int64_t steps = matrix_rows(r) - first, columns = matrix_columns(r) - first;
    const ocla_array left = matrix_block(shorter, 0, matrix_rows(shorter), first, columns);
    const ocla_array zeros = matrix_block(r, first, steps, 0, first);
    const ocla_array corner = matrix_block(r, first, steps, first, columns);
    householder qr;
    TRY(householder_create(call, r->dtype, 1, matrix_rows(&left), columns, steps, &qr));
    TRY(map_copy(call, &left, &qr.matrix));
    TRY(householder_factor(call, &qr));
    TRY(map_fill(call, OCLA_REAL(0), &zeros));
    return triangular_copy(call, &(triangle){.matrix = qr.r}, &corner);
}

/* The taller triangle's rows are brought, a few at a time, to a head just above the shorter one. So
 * little work is done on zeros, and each of those rows is rounded by one reflection, as its pivot.
 */
static ocla_status merge_by_heads(call_scope *call, const partial_factor *taller,
                                  const partial_factor *shorter, partial_factor *out)
{
    const int64_t tall = matrix_rows(&taller->r), low = matrix_rows(&shorter->r);
    const int64_t head = min64(clamp64(power_of_two_below(low / 4 + 1), 32, 256), tall);
    householder qr;
    TRY(householder_create(call, out->r.dtype, 1, head + low, matrix_columns(&out->r), head, &qr));
    qr.heavy_pivots = true;
    out->r = array_range(&out->r, 1, 0, tall + low);
    TRY(place(call, taller, out, &out->r, 0));
    TRY(place(call, shorter, out, &qr.matrix, head));
    for (int64_t first = 0; first < tall; first += head)
        TRY(clear_columns(call, qr, first, min64(head, tall - first), &out->r));
    const ocla_array left = matrix_band(&qr.matrix, head, low);
    return tall < matrix_rows(&out->r) ? factor_remainder(call, &left, tall, &out->r) : OCLA_OK;
}

ocla_status merge_factors(call_scope *call, const partial_factor *older,
                          const partial_factor *newer, int64_t columns, partial_factor *out)
{
    const bool grows = matrix_rows(&newer->r) > matrix_rows(&older->r);
    const partial_factor *taller = grows ? newer : older, *shorter = grows ? older : newer;
    const lstsq_sizes sizes = {1, matrix_rows(&older->r) + matrix_rows(&newer->r), columns,
                               matrix_columns(&out->r) - columns, out->r.dtype};
    const uint32_t mark = call_mark(call);
    TRY(greater_exponents(call, older, newer, &out->exponents));
    TRY(plan_fold_tile(call->traits, &sizes, false).width > 0
            ? merge_by_folding(call, taller, shorter, &sizes, out)
            : merge_by_heads(call, taller, shorter, out));
    call_release(call, mark);
    return OCLA_OK;
}
