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

ocla_status symmetric_multiply(call_scope *call, ocla_scalar alpha, const triangle *a,
                               bool hermitian, const ocla_array *b, ocla_scalar beta,
                               const ocla_array *c)
{
    if (scalar_equals(alpha, 0) || ocla_size(*c) == 0)
        return map_combine(call, OCLA_REAL(0), NULL, beta, c, c);
    ocla_array whole;
    TRY(call_temporary(call, c->dtype, ocla_shape_of(a->matrix), &whole));
    TRY(launch_symmetric(call, &(symmetric_job){.from = a->matrix,
                                                .to = whole,
                                                .lower = a->lower,
                                                .hermitian = hermitian,
                                                .mirror = true}));
    return contract_matrices(call, alpha, &whole, b, beta, c);
}

/* out = alpha a[rows] a[columns]' + beta out. */
static ocla_status rows_by_rows(call_scope *call, ocla_scalar alpha, const ocla_array *a,
                                range rows, range columns, bool hermitian, ocla_scalar beta,
                                const ocla_array *out)
{
    const ocla_array left = rows_of(a, rows), other = rows_of(a, columns);
    const ocla_array right = hermitian ? ocla_adjoint(other) : ocla_transpose(other);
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

static ocla_status multiply_rows(call_scope *call, ocla_scalar alpha, const ocla_array *a,
                                 const ocla_array *b, range b_rows, ocla_scalar beta,
                                 const ocla_array *out, range out_rows)
{
    const ocla_array from = rows_of(b, b_rows), to = rows_of(out, out_rows);
    return contract_matrices(call, alpha, a, &from, beta, &to);
}

ocla_status triangular_multiply(call_scope *call, ocla_scalar alpha, const triangle *t,
                                const ocla_array *b, const ocla_array *out)
{
    if (scalar_equals(alpha, 0) || ocla_size(*out) == 0)
        return map_fill(call, OCLA_REAL(0), out);
    /* One block keeps f16 to one rounding. */
    const int64_t n = b->shape[0], size = out->dtype == OCLA_F16 ? n : block_size(call, n);
    ocla_array matrix = t->matrix, source = *b, scratch;
    TRY(map_detach(call, &matrix, out));
    TRY(map_detach(call, &source, out));
    TRY(call_temporary(call, out->dtype, OCLA_SHAPE(min64(n, size), min64(n, size)), &scratch));
    for (int64_t index = 0; index * size < n; index++) {
        const range block = cut(t, size, index).block, own = {0, block.stop - block.start};
        const ocla_array filled = part_of(&scratch, own, own);
        TRY(triangular_copy(call, &(triangle){part_of(&matrix, block, block), t->lower, t->unit},
                            &filled));
        TRY(multiply_rows(call, alpha, &filled, &source, block, OCLA_REAL(0), out, block));
    }
    for (int64_t index = 1; index * size < n; index++) {
        const triangle_cut at = cut(t, size, index);
        const ocla_array square = part_of(&matrix, at.rows, at.columns);
        TRY(multiply_rows(call, alpha, &square, &source, at.columns, OCLA_REAL(1), out, at.rows));
    }
    return OCLA_OK;
}
