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
 * rows of M accurate, so it can be the blocked one. A wide matrix that is clearly of full rank
 * needs only that, with M = (S W)'.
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
#include "solve/scaling.h"

#include <math.h>
#include <oclinalg/views.h>

/* Units count as alike within this ratio, and estimates are given this margin. */
enum { LIKE_UNITS = 16, MARGIN = 16 };

typedef struct source {
    const ocla_array *matrix, *exponents;
    bool triangle;
    ocla_dtype dtype;
    double tolerance;
    int64_t batch, rows, columns;
} source;

/* One row of the facts or notes, as a (batch, n, 1) column. */
static ocla_array fact(const ocla_array *table, int64_t which)
{
    return ocla_expand_dims(ocla_select(*table, 1, which), -1);
}

static ocla_status multiply_rows(call_scope *call, ocla_array a, ocla_array factors)
{
    return map_apply(call, MAP_MULTIPLY, &a, &factors, &a);
}

static ocla_status read_largest(call_scope *call, const ocla_array *values, double *largest)
{
    const uint32_t mark = call_mark(call);
    ocla_array result;
    scalar_bits bits;
    TRY(call_temporary(call, values->dtype, OCLA_SHAPE_0D, &result));
    TRY(reduce(call, REDUCE_MAX, values, ALL_AXES, &result));
    TRY(map_download(call, &result, &bits));
    *largest = values->dtype == OCLA_F64 ? bits.f64[0] : bits.f32[0];
    call_release(call, mark);
    return OCLA_OK;
}

static ocla_status write_scaled(call_scope *call, const source *s, const ocla_array *out)
{
    return s->triangle ? triangular_copy(call, &(triangle){.matrix = *s->matrix}, out)
                       : scaling_copy(call, s->matrix, s->exponents, -1, out);
}

/* Writes S to `out` and weighs its columns. *spread is the batch's greatest ratio of units. */
static ocla_status load(call_scope *call, const source *s, const minimum_norm *inverse,
                        const ocla_array *out, double *spread)
{
    const ocla_array norms = ocla_select(inverse->columns.facts, 1, COLUMN_NORM);
    TRY(write_scaled(call, s, out));
    TRY(reduce_norm(call, out, 2, 1 << 1, &norms));
    TRY(launch_weigh_columns(call, s->dtype, s->exponents, &inverse->columns,
                             &inverse->conditions));
    TRY(read_largest(call, &inverse->conditions, spread));
    return map_fill(call, OCLA_REAL(1), &inverse->conditions);
}

/* Factors a wide matrix without pivoting, if its rank is clearly full. */
static ocla_status try_full_rank(call_scope *call, const source *s, minimum_norm *inverse,
                                 bool *full)
{
    householder *qr = &inverse->blocked_rows;
    TRY(householder_create(call, s->dtype, s->batch, s->columns, s->rows, s->rows, qr));
    const ocla_array scaled = ocla_adjoint(qr->matrix);
    const ocla_array weights = fact(&inverse->columns.facts, COLUMN_WEIGHT);
    double spread = 0, condition = 0;
    TRY(load(call, s, inverse, &scaled, &spread));
    const double limit = 1 / (MARGIN * fmax(s->tolerance, dtype_epsilon(s->dtype)));
    *full = spread < limit;
    if (!*full)
        return OCLA_OK;

    /* The condition number wanted is S's. In nearly equal units M's will do for it. */
    const bool judged_apart = spread > 4;
    if (!judged_apart)
        TRY(multiply_rows(call, qr->matrix, weights));
    TRY(multiply_by_norm(call, &qr->matrix, &inverse->conditions));
    TRY(householder_factor(call, qr));
    TRY(multiply_by_inverse_norm(call, &(triangle){.matrix = qr->r}, &inverse->conditions));
    TRY(read_largest(call, &inverse->conditions, &condition));
    *full = condition * spread < limit;
    if (*full && judged_apart) {
        TRY(write_scaled(call, s, &scaled));
        TRY(multiply_rows(call, qr->matrix, weights));
        TRY(householder_factor(call, qr));
    }
    return map_fill(call, OCLA_REAL((double)s->rows), &inverse->ranks);
}

/* Makes room to factor matrices of `rows` by `columns`; *matrix is the view to fill. */
static ocla_status create_unblocked(call_scope *call, const source *s, int64_t rows,
                                    int64_t columns, unblocked_qr *qr, ocla_array *matrix)
{
    TRY(call_temporary(call, s->dtype, OCLA_SHAPE(s->batch, columns, rows), &qr->columns));
    *matrix = transposed(&qr->columns);
    return call_temporary(call, s->dtype, OCLA_SHAPE(s->batch, min64(rows, columns)), &qr->taus);
}

static ocla_status pad_diagonal(call_scope *call, const minimum_norm *inverse, const ocla_array *r)
{
    const ocla_array diagonal = ocla_diagonal(*r, 0, -2, -1);
    const ocla_array ones = ocla_select(inverse->columns.notes, 1, STEP_IS_SPARE);
    return map_apply(call, MAP_ADD, &diagonal, &ones, &diagonal);
}

/* Of the independent columns, scaled to unit norm, given the first factorisation's R. */
static ocla_status estimate_condition(call_scope *call, const source *s,
                                      const minimum_norm *inverse, const ocla_array *r)
{
    const uint32_t mark = call_mark(call);
    ocla_array square;
    TRY(call_temporary(call, s->dtype, OCLA_SHAPE(s->batch, s->rows, s->rows), &square));
    TRY(triangular_copy(call, &(triangle){.matrix = matrix_block(r, 0, s->rows, 0, s->rows)},
                        &square));
    TRY(multiply_rows(call, transposed(&square), fact(&inverse->columns.notes, STEP_INVERSE_NORM)));
    TRY(pad_diagonal(call, inverse, &square));
    TRY(multiply_by_norm(call, &square, &inverse->conditions));
    TRY(multiply_by_inverse_norm(call, &(triangle){.matrix = square}, &inverse->conditions));
    call_release(call, mark);
    return OCLA_OK;
}

static ocla_array last_r(const minimum_norm *inverse)
{
    if (!inverse->graded)
        return inverse->blocked_rows.r;
    const ocla_array whole = transposed(&inverse->graded_rows.columns);
    return matrix_band(&whole, 0, matrix_columns(&whole));
}

static ocla_status factor_rows(call_scope *call, const source *s, minimum_norm *inverse,
                               const ocla_array *r)
{
    ocla_array m;
    if (inverse->graded) {
        TRY(create_unblocked(call, s, s->columns, s->rows, &inverse->graded_rows, &m));
    } else {
        TRY(householder_create(call, s->dtype, s->batch, s->columns, s->rows, s->rows,
                               &inverse->blocked_rows));
        m = inverse->blocked_rows.matrix;
    }
    TRY(triangular_copy(call, &(triangle){ocla_adjoint(*r), .lower = true}, &m));
    TRY(multiply_rows(call, m, fact(&inverse->columns.facts, COLUMN_WEIGHT)));
    TRY(multiply_rows(call, transposed(&m), fact(&inverse->columns.notes, STEP_INVERSE_PIVOT)));
    TRY(inverse->graded
            ? launch_unblocked_qr(call, &inverse->graded_rows, &inverse->columns, PIVOT_NONE, 0)
            : householder_factor(call, &inverse->blocked_rows));
    const ocla_array factored = last_r(inverse);
    return pad_diagonal(call, inverse, &factored);
}

static ocla_status factor_with_pivots(call_scope *call, const source *s, minimum_norm *inverse)
{
    unblocked_qr *first = &inverse->pivoted[0], *second = &inverse->pivoted[1];
    ocla_array r;
    double spread = 0;
    TRY(create_unblocked(call, s, s->rows, s->columns, first, &r));
    TRY(load(call, s, inverse, &r, &spread));
    TRY(launch_unblocked_qr(call, first, &inverse->columns, PIVOT_RELATIVE, s->tolerance));
    TRY(estimate_condition(call, s, inverse, &r));
    inverse->graded = spread > LIKE_UNITS;
    inverse->pivoted_count = inverse->graded ? 2 : 1;
    if (inverse->graded) {
        const triangle revealed = {.matrix = r};
        TRY(create_unblocked(call, s, s->rows, s->columns, second, &r));
        TRY(triangular_copy(call, &revealed, &r));
        TRY(launch_unblocked_qr(call, second, &inverse->columns, PIVOT_WEIGHTED, s->tolerance));
    }
    return factor_rows(call, s, inverse, &r);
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
    if (s.rows < s.columns) {
        const uint32_t mark = call_mark(call);
        bool full = false;
        TRY(try_full_rank(call, &s, inverse, &full));
        if (full) {
            call_note_route(call, "QR of the adjoint", "the matrix is wide, and of full rank");
            return OCLA_OK;
        }
        call_release(call, mark);
    }
    call_note_route(call, "pivoted QR", "the rank is in doubt");
    return factor_with_pivots(call, &s, inverse);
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

/* Below, vectors are the rows of row-major (batch, m, length) arrays. */
static ocla_status create_vectors(call_scope *call, const ocla_array *like, ocla_array *vectors)
{
    return call_temporary(call, like->dtype, ocla_shape_of(transposed(like)), vectors);
}

static ocla_status apply_last_q(call_scope *call, const minimum_norm *inverse, bool adjoint,
                                const ocla_array *vectors)
{
    const ocla_array columns = transposed(vectors);
    return inverse->graded ? launch_unblocked_apply(call, &inverse->graded_rows, adjoint, vectors)
                           : householder_apply(call, &inverse->blocked_rows, adjoint, &columns);
}

static ocla_status divide_by_pivots(call_scope *call, const minimum_norm *inverse,
                                    const ocla_array *vectors)
{
    if (inverse->pivoted_count == 0)
        return OCLA_OK;
    return multiply_rows(call, transposed(vectors),
                         fact(&inverse->columns.notes, STEP_INVERSE_PIVOT));
}

/* The right-hand sides, and the unknowns in the pivots' order and in their own. */
typedef struct workspace {
    ocla_array sides, pivoted, unknowns;
} workspace;

static ocla_status apply_forward(call_scope *call, const minimum_norm *inverse, const workspace *w)
{
    const ocla_array sides = transposed(&w->sides), x = transposed(&w->pivoted);
    const ocla_array top = matrix_band(&x, 0, matrix_rows(&sides));
    const triangle lower = triangle_adjoint((triangle){.matrix = last_r(inverse)});
    for (int i = 0; i < inverse->pivoted_count; i++)
        TRY(launch_unblocked_apply(call, &inverse->pivoted[i], true, &w->sides));
    TRY(divide_by_pivots(call, inverse, &w->sides));
    TRY(map_fill(call, OCLA_REAL(0), &x));
    TRY(map_copy(call, &sides, &top));
    TRY(triangular_solve(call, &lower, &top));
    TRY(apply_last_q(call, inverse, false, &w->pivoted));
    TRY(multiply_rows(call, x, fact(&inverse->columns.facts, COLUMN_WEIGHT)));
    return launch_reorder(call, &inverse->columns, true, &w->pivoted, &w->unknowns);
}

static ocla_status apply_adjoint(call_scope *call, const minimum_norm *inverse, const workspace *w)
{
    const ocla_array sides = transposed(&w->sides), x = transposed(&w->pivoted);
    const ocla_array top = matrix_band(&x, 0, matrix_rows(&sides));
    TRY(launch_reorder(call, &inverse->columns, false, &w->unknowns, &w->pivoted));
    TRY(multiply_rows(call, x, fact(&inverse->columns.facts, COLUMN_WEIGHT)));
    TRY(apply_last_q(call, inverse, true, &w->pivoted));
    TRY(triangular_solve(call, &(triangle){.matrix = last_r(inverse)}, &top));
    TRY(map_copy(call, &top, &sides));
    TRY(divide_by_pivots(call, inverse, &w->sides));
    for (int i = inverse->pivoted_count; i-- > 0;)
        TRY(launch_unblocked_apply(call, &inverse->pivoted[i], false, &w->sides));
    return OCLA_OK;
}

ocla_status minimum_norm_apply(call_scope *call, const minimum_norm *inverse, bool adjoint,
                               const ocla_array *c, const ocla_array *y)
{
    if (ocla_size(*c) == 0)
        return map_fill(call, OCLA_REAL(0), adjoint ? c : y);
    const uint32_t mark = call_mark(call);
    workspace w;
    TRY(create_vectors(call, c, &w.sides));
    TRY(create_vectors(call, y, &w.pivoted));
    TRY(create_vectors(call, y, &w.unknowns));
    const ocla_array sides = transposed(&w.sides), unknowns = transposed(&w.unknowns);
    TRY(map_copy(call, adjoint ? y : c, adjoint ? &unknowns : &sides));
    TRY(adjoint ? apply_adjoint(call, inverse, &w) : apply_forward(call, inverse, &w));
    TRY(map_copy(call, adjoint ? &sides : &unknowns, adjoint ? c : y));
    call_release(call, mark);
    return OCLA_OK;
}
