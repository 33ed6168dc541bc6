/* Columns are reduced a panel at a time. A block of panels is gathered into one I - V T V' before
 * the columns beyond it are touched, so that most of the work is in large products.
 *
 * Those products want V as a plain matrix, with its ones and zeros, where LAPACK would keep R. So
 * the buffer has a block of spare rows on top, and each row of R moves up by that much once it is
 * finished. V and R then lie side by side, and neither is ever copied out. */
#include "solve/householder.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "engines/contract.h"
#include "engines/map.h"
#include "layout/blocks.h"
#include "solve/householder_panel.h"

#include <oclinalg/views.h>

enum { GRADED_WIDTH = 32 };

/* Gathering panels costs launches and arithmetic, and saves passes over the matrix. That pays only
 * once the matrix is too large for a cache. */
static int64_t choose_block(int64_t rows, int64_t steps)
{
    const bool large = (double)rows * (double)steps > 1 << 21;
    return clamp64(steps, 1, large ? clamp64(power_of_two_below(steps / 8 + 1), 64, 256) : 32);
}

/* Rows start on cache lines. An odd number of lines keeps a panel from crowding into a few sets. */
static int64_t padded_columns(int64_t columns, ocla_dtype dtype)
{
    const int64_t line = 64 / dtype_bytes(dtype);
    return columns < 16 * line ? columns : (divide_up(columns, line) | 1) * line;
}

ocla_status householder_create(call_scope *call, ocla_dtype dtype, int64_t batch, int64_t rows,
                               int64_t columns, int64_t factored, householder *qr)
{
    const int64_t steps = min64(rows, factored), block = choose_block(rows, steps);
    ocla_array storage;
    TRY(call_temporary(call, dtype, OCLA_SHAPE(batch, block + rows, padded_columns(columns, dtype)),
                       &storage));
    *qr = (householder){.matrix = matrix_block(&storage, block, rows, 0, columns),
                        .r = matrix_block(&storage, 0, steps, 0, columns),
                        .steps = steps,
                        .block = block};
    return call_temporary(call, dtype, OCLA_SHAPE(batch, steps, block), &qr->t);
}

static ocla_status multiply(call_scope *call, double alpha, ocla_array a, ocla_array b, double beta,
                            ocla_array out)
{
    return ocla_size(out) == 0
               ? OCLA_OK
               : contract_matrices(call, OCLA_REAL(alpha), &a, &b, OCLA_REAL(beta), &out);
}

/* Reflectors [first, first + count), which lie in one block. */
typedef struct reflectors {
    ocla_array v, t;
    bool heavy_pivots;
} reflectors;

static reflectors reflectors_at(const householder *qr, int64_t first, int64_t count)
{
    return (reflectors){
        matrix_block(&qr->matrix, first, matrix_rows(&qr->matrix) - first, first, count),
        matrix_block(&qr->t, first, count, first % qr->block, count), qr->heavy_pivots};
}

/* Two blocks of rows, for products with c. */
static ocla_status create_scratch(call_scope *call, const householder *qr, const ocla_array *c,
                                  ocla_array *scratch)
{
    const int64_t columns = padded_columns(matrix_columns(c), c->dtype);
    return call_temporary(call, c->dtype, with_matrices(c, 2 * qr->block, columns), scratch);
}

/* Sets *weights, a part of `scratch`, to T V' c, or T' V' c. */
static ocla_status weigh(call_scope *call, const reflectors *h, bool adjoint, const ocla_array *c,
                         const ocla_array *scratch, ocla_array *weights)
{
    const int64_t count = matrix_columns(&h->v), columns = matrix_columns(c);
    const ocla_array products = matrix_block(scratch, count, count, 0, columns);
    *weights = matrix_block(scratch, 0, count, 0, columns);
    const int64_t top = h->heavy_pivots ? count : 0, rest = matrix_rows(c) - top;
    TRY(multiply(call, 1, ocla_adjoint(matrix_band(&h->v, top, rest)), matrix_band(c, top, rest), 0,
                 products));
    if (top > 0)
        TRY(multiply(call, 1, ocla_adjoint(matrix_band(&h->v, 0, top)), matrix_band(c, 0, top), 1,
                     products));
    return multiply(call, 1, adjoint ? ocla_adjoint(h->t) : h->t, products, 0, *weights);
}

/* Reflects columns [from, ...) of c, whose rows are those of the whole matrix. */
static ocla_status apply_block(call_scope *call, const householder *qr, int64_t first, bool adjoint,
                               const ocla_array *c, int64_t from, const ocla_array *scratch)
{
    const reflectors h = reflectors_at(qr, first, min64(qr->block, qr->steps - first));
    const ocla_array part =
        matrix_block(c, first, matrix_rows(&h.v), from, matrix_columns(c) - from);
    ocla_array weights;
    TRY(weigh(call, &h, adjoint, &part, scratch, &weights));
    return multiply(call, -1, h.v, weights, 1, part);
}

/* Does what panel_factor would, with the rows above the panel too. */
static ocla_status factor_graded_panel(call_scope *call, const householder *qr, int64_t first,
                                       int64_t j, const reflectors *h, const ocla_array *r)
{
    const int64_t before = j - first, width = matrix_columns(r);
    const ocla_array above = matrix_block(&qr->matrix, first, before, j, width);
    const ocla_array r_above = matrix_block(&qr->r, first, before, j, width);
    const ocla_array t_before = matrix_block(&qr->t, j, width, 0, before);
    TRY(map_copy(call, &above, &r_above));
    TRY(map_fill(call, OCLA_REAL(0), &above));
    TRY(map_fill(call, OCLA_REAL(0), &t_before));
    return panel_factor_graded(call, &h->v, r, &h->t);
}

/* Factors the panel at column j of the block that starts at `first`, and reflects the columns from
 * it up to `end`. The same product with the block's earlier reflectors U extends their T, by the
 * columns -T U'V T. */
static ocla_status factor_panel(call_scope *call, const householder *qr,
                                const panel_kernels *kernels, int64_t first, int64_t j, int64_t end,
                                const ocla_array *scratch)
{
    const int64_t before = j - first;
    const int64_t width = min64(kernels->width, min64(first + qr->block, qr->steps) - j);
    const int64_t after = end - j - width;
    const reflectors h = reflectors_at(qr, j, width);
    const ocla_array r = matrix_block(&qr->r, j, width, j, width);
    const int64_t rows = matrix_rows(&h.v);
    TRY(qr->graded ? factor_graded_panel(call, qr, first, j, &h, &r)
                   : panel_factor(call, kernels, &h.v, &r, &h.t, before));

    const int64_t from = before > 0 ? first : j + width, to = after > 0 ? end : j;
    if (from >= to)
        return OCLA_OK;
    const ocla_array others = matrix_block(&qr->matrix, j, rows, from, to - from);
    ocla_array weights;
    TRY(weigh(call, &h, true, &others, scratch, &weights));
    TRY(multiply(call, -1, matrix_block(&qr->t, first, before, 0, before),
                 ocla_adjoint(matrix_block(&weights, 0, width, 0, before)), 0,
                 matrix_block(&qr->t, first, before, before, width)));
    return multiply(call, -1, h.v, matrix_block(&weights, 0, width, to - from - after, after), 1,
                    matrix_block(&qr->matrix, j, rows, j + width, after));
}

static ocla_status factor_block(call_scope *call, const householder *qr,
                                const panel_kernels *kernels, int64_t first,
                                const ocla_array *scratch)
{
    const int64_t count = min64(qr->block, qr->steps - first), end = first + count;
    const int64_t beyond = matrix_columns(&qr->matrix) - end;
    for (int64_t j = first; j < end; j += kernels->width)
        TRY(factor_panel(call, qr, kernels, first, j, end, scratch));
    if (beyond == 0)
        return OCLA_OK;
    TRY(apply_block(call, qr, first, true, &qr->matrix, end, scratch));
    const ocla_array finished = matrix_block(&qr->matrix, first, count, end, beyond);
    const ocla_array r = matrix_block(&qr->r, first, count, end, beyond);
    return map_copy(call, &finished, &r);
}

ocla_status householder_factor(call_scope *call, const householder *qr)
{
    if (ocla_size(qr->r) == 0)
        return OCLA_OK;
    const uint32_t mark = call_mark(call);
    /* A graded panel is copied, so it is a small part of the matrix. */
    panel_kernels kernels = {.width = clamp64(qr->steps / 8, 1, GRADED_WIDTH)};
    ocla_array scratch;
    if (!qr->graded)
        TRY(panel_prepare(call, qr->matrix.dtype, matrix_rows(&qr->matrix), &kernels));
    TRY(create_scratch(call, qr, &qr->matrix, &scratch));
    for (int64_t first = 0; first < qr->steps; first += qr->block)
        TRY(factor_block(call, qr, &kernels, first, &scratch));
    call_release(call, mark);
    return OCLA_OK;
}

/* Where c starts as the identity, a block leaves the columns before its own alone. */
static ocla_status apply(call_scope *call, const householder *qr, bool adjoint, bool identity,
                         const ocla_array *c)
{
    if (ocla_size(*c) == 0)
        return OCLA_OK;
    const uint32_t mark = call_mark(call);
    const int64_t blocks = divide_up(qr->steps, qr->block);
    ocla_array scratch;
    TRY(create_scratch(call, qr, c, &scratch));
    for (int64_t i = 0; i < blocks; i++) {
        const int64_t first = (adjoint ? i : blocks - 1 - i) * qr->block;
        TRY(apply_block(call, qr, first, adjoint, c, identity ? first : 0, &scratch));
    }
    call_release(call, mark);
    return OCLA_OK;
}

ocla_status householder_apply(call_scope *call, const householder *qr, bool adjoint,
                              const ocla_array *c)
{
    return apply(call, qr, adjoint, false, c);
}

ocla_status householder_form_q(call_scope *call, const householder *qr, const ocla_array *q)
{
    const ocla_array diagonal = ocla_diagonal(*q, 0, -2, -1);
    TRY(map_fill(call, OCLA_REAL(0), q));
    TRY(map_fill(call, OCLA_REAL(1), &diagonal));
    return apply(call, qr, false, true, q);
}
