/* A complete orthogonal decomposition, in up to three factorisations.
 *
 * 1. QR of S, pivoting on the fraction of each column that is left. Units play no part, and this
 *    finds the rank.
 * 2. QR of that R, pivoting on what is left in the columns' own units. With W the diagonal matrix
 *    of those units, each row of R W then has its largest entry on the diagonal. D divides by it.
 * 3. QR of M = (D R W)', without pivoting. The least x with M' x = D Q' c is Q inverse(R') D Q' c,
 *    and y = W x.
 *
 * Columns in like units need no second factorisation. Nor does the third then have to keep small
 * rows of M accurate. A wide matrix of full rank needs no first, and if it is far enough from a
 * lower rank for its units not to matter, only the third, with M = (S W)'.
 *
 * All three work in one array. It is M, stored by rows, and so also the conjugate of S or of R,
 * stored by columns. A pivoted factorisation's reflectors move out to a packed triangle.
 *
 * A batch is padded to one shape: steps beyond a matrix's rank give a zero column of M, a one on
 * the diagonal of its R, and a zero in D. */
#include "solve/minimum_norm.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "engines/map.h"
#include "engines/reduce.h"
#include "layout/blocks.h"
#include "solve/extreme_values.h"
#include "solve/finite.h"
#include "solve/pivoting.h"
#include "solve/scaling.h"

#include <math.h>
#include <oclinalg/views.h>

/* Units count as alike within this ratio. */
enum { LIKE_UNITS = 16 };

typedef struct source {
    const ocla_array *matrix, *exponents;
    bool triangle;
    ocla_dtype dtype;
    double tolerance;
    int64_t batch, rows, columns;
} source;

ocla_status multiply_by_fact(call_scope *call, ocla_array a, const ocla_array *table, int which)
{
    const ocla_array factors = ocla_expand_dims(ocla_select(*table, 1, which), -1);
    return map_apply(call, MAP_MULTIPLY, &a, &factors, &a);
}

static ocla_status write_scaled(call_scope *call, const source *s, const minimum_norm *inverse)
{
    const ocla_array out = ocla_adjoint(inverse->last.matrix);
    return s->triangle ? triangular_copy(call, &(triangle){.matrix = *s->matrix}, &out)
                       : scaling_copy(call, s->matrix, s->exponents, -1, &out);
}

/* Writes S and weighs its columns. *spread is the batch's greatest ratio of units. */
static ocla_status load(call_scope *call, const source *s, const minimum_norm *inverse,
                        double *spread)
{
    const uint32_t mark = call_mark(call);
    const ocla_array norms = ocla_select(inverse->columns.facts, 1, COLUMN_NORM);
    ocla_array spreads;
    TRY(call_temporary(call, norms.dtype, OCLA_SHAPE(s->batch), &spreads));
    TRY(write_scaled(call, s, inverse));
    TRY(reduce_norm(call, &inverse->last.matrix, 2, 1 << 2, &norms));
    TRY(launch_weigh_columns(call, s->dtype, s->exponents, &inverse->columns, &spreads));
    TRY(read_largest(call, &spreads, spread));
    call_release(call, mark);
    return OCLA_OK;
}

static ocla_status apply_weights(call_scope *call, const minimum_norm *inverse)
{
    return multiply_by_fact(call, inverse->last.matrix, &inverse->columns.facts, COLUMN_WEIGHT);
}

/* Estimates the condition number of the loaded wide matrices, and gives the batch's greatest. With
 * `weighted` it is M's, which in nearly equal units will do for S's, and M is left factored. */
static ocla_status judge_wide(call_scope *call, const minimum_norm *inverse, bool weighted,
                              double *condition)
{
    const householder *qr = &inverse->last;
    if (weighted)
        TRY(apply_weights(call, inverse));
    TRY(map_fill(call, OCLA_REAL(1), &inverse->conditions));
    TRY(multiply_by_norm(call, &qr->matrix, &inverse->conditions));
    TRY(householder_factor(call, qr));
    TRY(multiply_by_inverse_norm(call, &(triangle){.matrix = qr->r}, &inverse->conditions));
    return read_largest(call, &inverse->conditions, condition);
}

static ocla_status pad_diagonal(call_scope *call, const minimum_norm *inverse, const ocla_array *r)
{
    const ocla_array diagonal = ocla_diagonal(*r, 0, -2, -1);
    const ocla_array ones = ocla_select(inverse->columns.notes, 1, STEP_IS_SPARE);
    return map_apply(call, MAP_ADD, &diagonal, &ones, &diagonal);
}

/* Of the independent columns, scaled to unit norm, once the first factorisation has left its R. At
 * full rank there is no room for a copy, and the scaling is undone instead. */
static ocla_status estimate_condition(call_scope *call, const source *s,
                                      const minimum_norm *inverse, bool full)
{
    const uint32_t mark = call_mark(call);
    const ocla_array facts = array_range(&inverse->columns.facts, 2, 0, s->rows);
    ocla_array columns = matrix_band(&inverse->last.matrix, 0, s->rows);
    if (!full)
        TRY(map_clone(call, &columns, s->dtype, &columns));
    const ocla_array square = transposed(&columns);
    TRY(multiply_by_fact(call, columns, &inverse->columns.notes, STEP_INVERSE_NORM));
    TRY(pad_diagonal(call, inverse, &square));
    TRY(map_fill(call, OCLA_REAL(1), &inverse->conditions));
    TRY(multiply_by_norm(call, &square, &inverse->conditions));
    TRY(multiply_by_inverse_norm(call, &(triangle){.matrix = square}, &inverse->conditions));
    if (full)
        TRY(multiply_by_fact(call, columns, &facts, COLUMN_NORM));
    call_release(call, mark);
    return OCLA_OK;
}

static ocla_status pivot(call_scope *call, const source *s, minimum_norm *inverse, int rule)
{
    ocla_array *stowed = &inverse->pivoted[inverse->pivoted_count++];
    if (!stowed->context)
        TRY(call_temporary(call, s->dtype, OCLA_SHAPE(s->batch, s->rows * (s->rows + 1) / 2),
                           stowed));
    const uint32_t mark = call_mark(call);
    pivoting_job job = {inverse->last.matrix, .rule = rule, &inverse->columns, s->tolerance};
    TRY(pivoting_factor(call, &job));
    TRY(launch_stow_reflectors(call, &job, stowed));
    call_release(call, mark);
    return OCLA_OK;
}

/* The first factorisation, of the loaded S. */
static ocla_status find_rank(call_scope *call, const source *s, minimum_norm *inverse, bool *full)
{
    const ocla_array spare = ocla_select(inverse->columns.notes, 1, STEP_IS_SPARE);
    double any_spare = 0;
    TRY(pivot(call, s, inverse, PIVOT_RELATIVE));
    TRY(read_largest(call, &spare, &any_spare));
    *full = any_spare == 0;
    return estimate_condition(call, s, inverse, *full);
}

/* The second, if the units need it, and the third. */
static ocla_status complete(call_scope *call, const source *s, minimum_norm *inverse, double spread)
{
    householder *qr = &inverse->last;
    qr->graded = spread > LIKE_UNITS;
    if (qr->graded)
        TRY(pivot(call, s, inverse, PIVOT_WEIGHTED));
    TRY(apply_weights(call, inverse));
    TRY(multiply_by_fact(call, transposed(&qr->matrix), &inverse->columns.notes,
                         STEP_INVERSE_PIVOT));
    TRY(householder_factor(call, qr));
    return pad_diagonal(call, inverse, &qr->r);
}

/* `full` says that the rank is known to be, and that the condition number has been estimated. */
static ocla_status factor_with_pivots(call_scope *call, const source *s, minimum_norm *inverse,
                                      double spread, bool full)
{
    call_note_route(call, "pivoted QR",
                    full ? "the columns' units are far apart" : "the rank is in doubt");
    if (!full || spread <= LIKE_UNITS) {
        TRY(find_rank(call, s, inverse, &full));
        if (full && s->rows < s->columns && spread > LIKE_UNITS) {
            inverse->pivoted_count = 0; /* starting again saves the room for its reflectors */
            TRY(load(call, s, inverse, &spread));
        }
    }
    return complete(call, s, inverse, spread);
}

static ocla_status factor_wide(call_scope *call, const source *s, minimum_norm *inverse,
                               double spread)
{
    const double limit = clearly_full_rank(s->tolerance, s->dtype);
    const bool weighted = spread <= 4;
    double condition = 0;
    TRY(judge_wide(call, inverse, weighted, &condition));
    TRY(map_fill(call, OCLA_REAL((double)s->rows), &inverse->ranks));
    if (!(condition * spread < limit)) {
        if (!isfinite(condition))
            TRY(check_finite(call, s->matrix, s->dtype, "a"));
        TRY(write_scaled(call, s, inverse));
        return factor_with_pivots(call, s, inverse, spread, condition < limit);
    }
    call_note_route(call, "QR of the adjoint", "the matrix is wide, and of full rank");
    if (weighted)
        return OCLA_OK;
    TRY(write_scaled(call, s, inverse));
    TRY(apply_weights(call, inverse));
    return householder_factor(call, &inverse->last);
}

static ocla_status factor(call_scope *call, source s, minimum_norm *inverse)
{
    const ocla_dtype real = dtype_real(s.dtype);
    s.batch = s.exponents->shape[0];
    s.rows = matrix_rows(s.matrix);
    s.columns = matrix_columns(s.matrix);
    *inverse = (minimum_norm){0};
    column_state *state = &inverse->columns;
    TRY(call_temporary(call, OCLA_I32, OCLA_SHAPE(s.batch), &inverse->ranks));
    TRY(call_temporary(call, real, OCLA_SHAPE(s.batch), &inverse->conditions));
    TRY(call_temporary(call, real, OCLA_SHAPE(s.batch, COLUMN_FACTS, s.columns), &state->facts));
    TRY(call_temporary(call, real, OCLA_SHAPE(s.batch, STEP_FACTS, s.rows), &state->notes));
    TRY(call_temporary(call, OCLA_I64, OCLA_SHAPE(s.batch, s.columns), &state->order));
    state->ranks = inverse->ranks;
    if (ocla_size(*s.matrix) == 0) {
        TRY(map_fill(call, OCLA_REAL(0), &inverse->ranks));
        return map_fill(call, OCLA_REAL(1), &inverse->conditions);
    }
    double spread = 0;
    TRY(householder_create(call, s.dtype, s.batch, s.columns, s.rows, s.rows, &inverse->last));
    TRY(load(call, &s, inverse, &spread));
    return s.rows < s.columns ? factor_wide(call, &s, inverse, spread)
                              : factor_with_pivots(call, &s, inverse, spread, false);
}

ocla_status minimum_norm_of_triangle(call_scope *call, const ocla_array *r,
                                     const ocla_array *exponents, double tolerance,
                                     minimum_norm *inverse)
{
    return factor(call, (source){r, exponents, true, r->dtype, .tolerance = tolerance}, inverse);
}

ocla_status minimum_norm_of_wide(call_scope *call, const ocla_array *a, ocla_dtype working,
                                 const ocla_array *exponents, double tolerance,
                                 minimum_norm *inverse)
{
    return factor(call, (source){a, exponents, false, working, .tolerance = tolerance}, inverse);
}
