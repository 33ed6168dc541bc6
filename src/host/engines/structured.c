#include "engines/structured.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "engines/contract.h"
#include "engines/map.h"
#include "kernels/symmetric.h"

#include <oclinalg/views.h>

/* A triangle is cut into blocks along the diagonal, and the squares that join them in pairs, fours
 * and so on, so that most of the work is in a few large products:
 *
 *     0
 *     a 1        Block 1 comes with square a, block 2 with b, and block 3 with c.
 *     b b 2
 *     b b c 3
 */
typedef struct range {
    int64_t start, stop;
} range;

typedef struct triangle_cut {
    range block, rows, columns; /* the square is empty for the first block */
} triangle_cut;

/* Smaller blocks waste less on their other halves, but must still fill the device. */
static int64_t block_size(const call_scope *call, int64_t n)
{
    return max64(call->traits->cpu_kernels ? 192 : 2048, round_up(divide_up(n, 16), 64));
}

static triangle_cut cut(const triangle *t, int64_t size, int64_t index)
{
    const int64_t n = t->matrix.shape[0], start = index * size;
    const int64_t width = (index - (index & (index - 1))) * size;
    const range before = {start - width, start}, after = {start, min64(start + width, n)};
    return (triangle_cut){
        {start, min64(start + size, n)}, t->lower ? after : before, t->lower ? before : after};
}

static ocla_array rows_of(const ocla_array *a, range rows)
{
    return ocla_slice(*a, 0, rows.start, rows.stop, 1);
}

static ocla_array part_of(const ocla_array *a, range rows, range columns)
{
    return ocla_slice(rows_of(a, rows), 1, columns.start, columns.stop, 1);
}

static ocla_array reflection(const ocla_array *a, bool hermitian)
{
    return hermitian ? ocla_adjoint(*a) : ocla_transpose(*a);
}

/* out = alpha a[rows] a[columns]' + beta out. */
static ocla_status rows_by_rows(call_scope *call, ocla_scalar alpha, const ocla_array *a,
                                range rows, range columns, bool hermitian, ocla_scalar beta,
                                const ocla_array *out)
{
    const ocla_array left = rows_of(a, rows), other = rows_of(a, columns);
    const ocla_array right = reflection(&other, hermitian);
    return contract_matrices(call, alpha, &left, &right, beta, out);
}

ocla_status symmetric_update(call_scope *call, ocla_scalar alpha, const ocla_array *a,
                             bool hermitian, ocla_scalar beta, const triangle *c)
{
    const int64_t n = a->shape[0], size = block_size(call, n);
    ocla_array source = *a, scratch;
    TRY(map_detach(call, &source, &c->matrix));
    TRY(call_temporary(call, call_working_dtype(call, c->matrix.dtype),
                       OCLA_SHAPE(min64(n, size), min64(n, size)), &scratch));
    for (int64_t index = 0; index * size < n; index++) {
        const triangle_cut at = cut(c, size, index);
        const range own = {0, at.block.stop - at.block.start};
        const symmetric_job merge = {.from = part_of(&scratch, own, own),
                                     .to = part_of(&c->matrix, at.block, at.block),
                                     .beta = beta,
                                     .lower = c->lower,
                                     .hermitian = hermitian};
        const ocla_array square = part_of(&c->matrix, at.rows, at.columns);
        TRY(rows_by_rows(call, alpha, &source, at.block, at.block, hermitian, OCLA_REAL(0),
                         &merge.from));
        TRY(launch_symmetric(call, &merge));
        if (index > 0)
            TRY(rows_by_rows(call, alpha, &source, at.rows, at.columns, hermitian, beta, &square));
    }
    return OCLA_OK;
}

/* Writes out both halves of a block on the diagonal. */
static ocla_status complete(call_scope *call, const triangle *block, other_half other,
                            const ocla_array *whole)
{
    if (other == OTHER_ZERO)
        return triangular_copy(call, block, whole);
    return launch_symmetric(call, &(symmetric_job){.from = block->matrix,
                                                   .to = *whole,
                                                   .lower = block->lower,
                                                   .hermitian = other == OTHER_HERMITIAN,
                                                   .mirror = true});
}

/* c[to] = alpha a b[from] + beta c[to]. */
static ocla_status multiply_rows(call_scope *call, ocla_scalar alpha, const ocla_array *a,
                                 const ocla_array *b, range from, ocla_scalar beta,
                                 const ocla_array *c, range to)
{
    const ocla_array b_rows = rows_of(b, from), c_rows = rows_of(c, to);
    return contract_matrices(call, alpha, a, &b_rows, beta, &c_rows);
}

ocla_status structured_multiply(call_scope *call, ocla_scalar alpha, const triangle *a,
                                other_half other, const ocla_array *b, ocla_scalar beta,
                                const ocla_array *c)
{
    if (scalar_equals(alpha, 0) || ocla_size(*c) == 0)
        return map_combine(call, OCLA_REAL(0), NULL, beta, c, c);
    /* Blocks spare a symmetric matrix no arithmetic, only a copy, which a wide b pays for. One
     * block keeps f16 to one rounding. */
    const int64_t n = b->shape[0], least = c->dtype == OCLA_F16  ? n
                                           : other == OTHER_ZERO ? 0
                                                                 : 2 * b->shape[1];
    const int64_t size = min64(max64(block_size(call, n), least), n);
    ocla_array matrix = a->matrix, source = *b, scratch;
    TRY(map_detach(call, &matrix, c));
    TRY(map_detach(call, &source, c));
    TRY(call_temporary(call, c->dtype, OCLA_SHAPE(size, size), &scratch));
    for (int64_t index = 0; index * size < n; index++) {
        const range block = cut(a, size, index).block, own = {0, block.stop - block.start};
        const ocla_array whole = part_of(&scratch, own, own);
        TRY(complete(call, &(triangle){part_of(&matrix, block, block), a->lower, a->unit}, other,
                     &whole));
        TRY(multiply_rows(call, alpha, &whole, &source, block, beta, c, block));
    }
    for (int64_t index = 1; index * size < n; index++) {
        const triangle_cut at = cut(a, size, index);
        const ocla_array square = part_of(&matrix, at.rows, at.columns),
                         image = reflection(&square, other == OTHER_HERMITIAN);
        TRY(multiply_rows(call, alpha, &square, &source, at.columns, OCLA_REAL(1), c, at.rows));
        if (other != OTHER_ZERO)
            TRY(multiply_rows(call, alpha, &image, &source, at.rows, OCLA_REAL(1), c, at.columns));
    }
    return OCLA_OK;
}
