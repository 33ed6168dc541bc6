#include "engines/matrix_norm.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "engines/contract.h"
#include "engines/map.h"
#include "engines/reduce.h"
#include "kernels/matrix_norm.h"
#include "kernels/squaring.h"
#include "layout/blocks.h"
#include "layout/shape.h"

#include <math.h>
#include <oclinalg/views.h>

/* The mask of an axis, counted from the end. */
static uint32_t from_end(const ocla_array *a, int axis)
{
    return UINT32_C(1) << (a->rank + axis);
}

static uint32_t matrix_axes(const ocla_array *a)
{
    return from_end(a, -1) | from_end(a, -2);
}

/* A temporary with a's batch axes, and then `rows` and `columns`. */
static ocla_status make_matrices(call_scope *call, const ocla_array *a, ocla_dtype dtype,
                                 int64_t rows, int64_t columns, ocla_array *made)
{
    return call_temporary(call, dtype, with_matrices(a, rows, columns), made);
}

static ocla_status largest_row_sum(call_scope *call, const ocla_array *a, const ocla_array *out)
{
    ocla_array sums;
    TRY(make_matrices(call, a, call_working_dtype(call, out->dtype), matrix_rows(a), 1, &sums));
    TRY(reduce_norm(call, a, 1, from_end(a, -1), &sums));
    return reduce_norm(call, &sums, INFINITY, matrix_axes(a), out);
}

/* The norm of each matrix's elements, in a new temporary that keeps the two axes. */
static ocla_status measure(call_scope *call, const ocla_array *a, double p, ocla_dtype dtype,
                           ocla_array *sizes)
{
    TRY(make_matrices(call, a, dtype_real(dtype), 1, 1, sizes));
    return reduce_norm(call, a, p, matrix_axes(a), sizes);
}

/* out = A^H A. A CPU computes bands of rows up to the diagonal, and reflects them; a GPU needs the
 * whole product to fill it. */
static ocla_status gram(call_scope *call, const ocla_array *a, const ocla_array *out)
{
    enum { LEAST_BAND = 128, MOST_BANDS = 8 };
    const int64_t n = matrix_columns(a);
    const int64_t bands = call->traits->cpu_kernels ? clamp64(n / LEAST_BAND, 1, MOST_BANDS) : 1;
    const int64_t height = round_up(divide_up(n, bands), 32);
    for (int64_t top = 0; top < n; top += height) {
        const int64_t rows = min64(height, n - top);
        const ocla_array left = ocla_adjoint(array_range(a, -1, top, top + rows));
        const ocla_array right = array_range(a, -1, 0, top + rows);
        const ocla_array band = matrix_block(out, top, rows, 0, top + rows);
        TRY(contract_matrices(call, OCLA_REAL(1), &left, &right, OCLA_REAL(0), &band));
        const ocla_array image = ocla_adjoint(matrix_block(out, top, rows, 0, top));
        const ocla_array above = matrix_block(out, 0, top, top, rows);
        TRY(map_copy(call, &image, &above));
    }
    return OCLA_OK;
}

/* What launch_squaring does, for matrices of any size, which it overwrites. */
static ocla_status square_by_products(call_scope *call, const ocla_array *matrices, int squarings,
                                      int period, const ocla_array *row)
{
    const int64_t n = matrix_columns(matrices);
    const uint32_t axes = matrix_axes(matrices);
    ocla_array powers[2] = {*matrices}, lengths, longest, sizes;
    TRY(make_matrices(call, row, row->dtype, n, n, &powers[1]));
    TRY(make_matrices(call, row, dtype_real(row->dtype), 1, 1, &sizes));
    for (int i = 0; i < squarings; i++) {
        const ocla_array *power = &powers[i % 2];
        if (i % period == 0) {
            TRY(reduce_norm(call, power, 2, axes, &sizes));
            TRY(map_apply(call, MAP_DIVIDE, power, &sizes, power));
        }
        TRY(gram(call, power, &powers[(i + 1) % 2]));
    }
    const ocla_array *last = &powers[squarings % 2];
    TRY(make_matrices(call, row, dtype_real(row->dtype), n, 1, &lengths));
    TRY(make_matrices(call, row, OCLA_I64, 1, 1, &longest));
    TRY(reduce_norm(call, last, 2, from_end(last, -1), &lengths));
    TRY(reduce(call, REDUCE_ARGMAX, &lengths, axes, &longest));
    return launch_pick_rows(call, last, &longest, row);
}

/* For each tall matrix A, the row vector that is the longest row of (A^H A)^m, for a large power of
 * two m. An eigenvalue that is lower than the top one by a fraction d is left with a weight of
 * about n exp(-2 m d) in it. So whatever the gaps, the row's Rayleigh quotient is within
 * (1 + log n) / 2m of the top eigenvalue, and the singular value within half of that. */
static ocla_status dominant_row(call_scope *call, const ocla_array *a, ocla_array *row)
{
    const int64_t n = matrix_columns(a);
    const bool in_double = dtype_is_double(a->dtype);
    const double tolerance = in_double ? 5e-13 : 5e-6;
    const int squarings = (int)ceil(log2((1 + log((double)n)) / (4 * tolerance)));
    /* A unit Frobenius norm puts the top eigenvalue between n^-1/2 and 1, as a unit trace puts a
     * small matrix's between 1/n and 1. From there this many squarings cannot underflow. */
    const int period = in_double ? 6 : 3;
    ocla_array square;
    TRY(make_matrices(call, a, a->dtype, 1, n, row));
    const uint32_t mark = call_mark(call);
    TRY(make_matrices(call, a, a->dtype, n, n, &square));
    TRY(gram(call, a, &square));
    TRY(squaring_suits(call->traits, &square)
            ? launch_squaring(call, &square, squarings, period, row)
            : square_by_products(call, &square, squarings, period, row));
    call_release(call, mark);
    return OCLA_OK;
}

/* |A v| / |v| for a dominant v. The products only choose v: the value comes from compensated sums.
 */
static ocla_status largest_singular_value(call_scope *call, const ocla_array *matrices,
                                          const ocla_array *out)
{
    const bool wide = matrix_rows(matrices) < matrix_columns(matrices);
    const ocla_array a = wide ? transposed(matrices) : *matrices;
    const int64_t m = matrix_rows(&a), n = matrix_columns(&a);
    if (n <= 1)
        return reduce_norm(call, &a, 2, matrix_axes(&a), out);
    const ocla_dtype dtype = call_working_dtype(call, dtype_inexact(a.dtype));
    ocla_array peaks, scaled, v, image, v_sizes, image_sizes;
    TRY(measure(call, matrices, INFINITY, dtype, &peaks));
    TRY(call_temporary(call, dtype, ocla_shape_of(*matrices), &scaled));
    TRY(map_apply(call, MAP_DIVIDE, matrices, &peaks, &scaled));
    scaled = wide ? transposed(&scaled) : scaled;

    TRY(dominant_row(call, &scaled, &v));
    TRY(measure(call, &v, 2, dtype, &v_sizes));
    v = ocla_broadcast(ocla_conjugate(v), ocla_shape_of(a));
    TRY(make_matrices(call, &a, dtype, m, 1, &image));
    TRY(reduce_inner(call, &scaled, &v, from_end(&a, -1), &image));
    TRY(measure(call, &image, 2, dtype, &image_sizes));
    TRY(launch_scale_back(call, &image_sizes, &v_sizes, &peaks));
    call_note_route(call, "repeated squaring", "it needs no gap between the singular values");
    const ocla_array norms = ocla_select(ocla_select(peaks, -1, 0), -1, 0);
    return map_copy(call, &norms, out);
}

ocla_status matrix_norm(call_scope *call, const ocla_array *a, ocla_matrix_norm_kind kind,
                        const ocla_array *out)
{
    if (kind == OCLA_NORM_FROBENIUS || shape_size(a->rank, a->shape) == 0)
        return reduce_norm(call, a, 2, matrix_axes(a), out);
    const uint32_t mark = call_mark(call);
    const ocla_array rows = kind == OCLA_NORM_1 ? transposed(a) : *a;
    TRY(kind == OCLA_NORM_2 ? largest_singular_value(call, a, out)
                            : largest_row_sum(call, &rows, out));
    call_release(call, mark);
    return OCLA_OK;
}
