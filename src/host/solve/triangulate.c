#include "solve/triangulate.h"

#include "base/arithmetic.h"
#include "engines/map.h"
#include "layout/blocks.h"
#include "solve/householder.h"
#include "solve/scaling.h"

scaled_rows rows_of_matrix(const ocla_array *matrix, int64_t columns)
{
    return (scaled_rows){.a = array_range(matrix, 2, 0, columns),
                         .b = array_range(matrix, 2, columns, OCLA_NONE),
                         .working = matrix->dtype};
}

void rows_set_exponents(scaled_rows *rows, const ocla_array *exponents)
{
    rows->scaled = true;
    rows->a_exponents = array_range(exponents, 1, 0, rows->a.shape[2]);
    rows->b_exponents = array_range(exponents, 1, rows->a.shape[2], OCLA_NONE);
}

ocla_status rows_scale(call_scope *call, scaled_rows *rows, ocla_array *exponents)
{
    const lstsq_sizes sizes = rows_sizes(rows);
    call->phase = OCLA_PHASE_PACK;
    TRY(call_temporary(call, OCLA_I32, OCLA_SHAPE(sizes.systems, sizes.columns + sizes.sides),
                       exponents));
    rows_set_exponents(rows, exponents);
    TRY(scaling_find(call, &rows->a, rows->working, &rows->a_exponents));
    return scaling_find(call, &rows->b, rows->working, &rows->b_exponents);
}

static ocla_status fold(call_scope *call, scaled_rows rows, const fold_tile *tile, int64_t steps,
                        ocla_array *r)
{
    call->phase = OCLA_PHASE_FACTOR;
    do {
        const lstsq_sizes sizes = rows_sizes(&rows);
        const int64_t span = plan_fold_span(call->traits, &sizes, tile, steps);
        TRY(call_temporary(call, rows.working,
                           OCLA_SHAPE(sizes.systems, divide_up(sizes.rows, span) * steps,
                                      sizes.columns + sizes.sides),
                           r));
        TRY(launch_fold(call, &rows, tile, span, steps, r));
        rows = rows_of_matrix(r, sizes.columns);
    } while (r->shape[1] > steps);
    return OCLA_OK;
}

static ocla_status pack(call_scope *call, const ocla_array *from, const ocla_array *exponents,
                        const ocla_array *to)
{
    return exponents ? scaling_copy(call, from, exponents, -1, to) : map_copy(call, from, to);
}

ocla_status triangulate(call_scope *call, const scaled_rows *rows, int64_t steps, ocla_array *r)
{
    const lstsq_sizes sizes = rows_sizes(rows);
    const fold_tile tile = plan_fold_tile(call->traits, &sizes, false);
    if (tile.width > 0)
        return fold(call, *rows, &tile, steps, r);
    householder qr;
    TRY(householder_create(call, rows->working, sizes.systems, sizes.rows,
                           sizes.columns + sizes.sides, steps, &qr));
    const scaled_rows copy = rows_of_matrix(&qr.matrix, sizes.columns);
    call->phase = OCLA_PHASE_PACK;
    TRY(pack(call, &rows->a, rows->scaled ? &rows->a_exponents : NULL, &copy.a));
    TRY(pack(call, &rows->b, rows->scaled ? &rows->b_exponents : NULL, &copy.b));
    call->phase = OCLA_PHASE_FACTOR;
    TRY(householder_factor(call, &qr));
    *r = qr.r;
    return OCLA_OK;
}
