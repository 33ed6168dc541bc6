#include "solve/few_rows.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "engines/contract.h"
#include "engines/map.h"
#include "engines/reduce.h"
#include "layout/blocks.h"
#include "solve/extreme_values.h"
#include "solve/scaling.h"
#include "solve/triangulate.h"

#include <oclinalg/views.h>

/* The error in x follows the condition number in the caller's units, which may be this many times
 * that with unit columns. */
enum { MOST_GROWTH = 64 };

/* A's adjoint is Q R 2^exponents. */
typedef struct row_factor {
    triangle r;
    ocla_array exponents; /* (1, m) */
} row_factor;

/* Folding wants a right-hand side, so the first column stands in. */
static scaled_rows rows_of_tall(const ocla_array *tall, ocla_dtype working)
{
    return (scaled_rows){*tall, array_range(tall, 2, 0, 1), .working = working};
}

/* Writes the R factor of (1, n, m) rows to `r`, which is (1, m, m). */
static ocla_status factor_into(call_scope *call, const scaled_rows *rows, const ocla_array *r)
{
    const uint32_t mark = call_mark(call);
    ocla_array factor;
    TRY(triangulate(call, rows, r->shape[2], &factor));
    TRY(triangular_copy(call, &(triangle){.matrix = array_range(&factor, 2, 0, r->shape[2])}, r));
    call_release(call, mark);
    return OCLA_OK;
}

static ocla_status read_condition(call_scope *call, const ocla_array *r, double *condition)
{
    ocla_array estimate;
    TRY(call_temporary(call, dtype_real(r->dtype), OCLA_SHAPE(1), &estimate));
    TRY(map_fill(call, OCLA_REAL(1), &estimate));
    TRY(multiply_by_norm(call, r, &estimate));
    TRY(multiply_by_inverse_norm(call, &(triangle){.matrix = *r}, &estimate));
    return read_largest(call, &estimate, condition);
}

/* The condition number of A with its columns scaled, a block of them at a time. */
static ocla_status judge_columns(call_scope *call, const scaled_rows *rows, double *condition)
{
    const int64_t m = rows->a.shape[1], n = rows->a.shape[2];
    const lstsq_sizes adjoint = {1, n, m, 2, rows->working}; /* 2 for the columns' sizes */
    const int64_t blocks = max64(n / plan_block_rows(&adjoint, LSTSQ_CHUNK_BYTES / 2), 1);
    const uint32_t outer_mark = call_mark(call);
    ocla_array stack, r;
    TRY(call_temporary(call, rows->working, OCLA_SHAPE(1, blocks * m, m), &stack));
    TRY(call_temporary(call, rows->working, OCLA_SHAPE(1, m, m), &r));
    for (int64_t i = 0; i < blocks; i++) {
        const uint32_t mark = call_mark(call);
        const ocla_array block = array_range(&rows->a, 2, i * n / blocks, (i + 1) * n / blocks);
        const ocla_array place = array_range(&stack, 1, i * m, (i + 1) * m);
        ocla_array exponents, scaled;
        TRY(call_temporary(call, OCLA_I32, OCLA_SHAPE(1, block.shape[2]), &exponents));
        TRY(call_temporary(call, rows->working, ocla_shape_of(block), &scaled));
        TRY(scaling_find(call, &block, rows->working, &exponents));
        TRY(scaling_copy(call, &block, &exponents, -1, &scaled));
        scaled = ocla_adjoint(scaled);
        const scaled_rows tall = rows_of_tall(&scaled, rows->working);
        TRY(factor_into(call, &tall, &place));
        call_release(call, mark);
    }
    const scaled_rows triangles = rows_of_tall(&stack, rows->working);
    TRY(factor_into(call, &triangles, &r));
    TRY(read_condition(call, &r, condition));
    call_release(call, outer_mark);
    return OCLA_OK;
}

static ocla_status factor_rows(call_scope *call, const scaled_rows *rows, row_factor *factor)
{
    const int64_t m = rows->a.shape[1];
    const ocla_array adjoint = ocla_adjoint(rows->a);
    scaled_rows tall = rows_of_tall(&adjoint, rows->working);
    ocla_array exponents;
    TRY(rows_scale(call, &tall, &exponents));
    *factor = (row_factor){.exponents = tall.a_exponents};
    TRY(call_temporary(call, rows->working, OCLA_SHAPE(1, m, m), &factor->r.matrix));
    return factor_into(call, &tall, &factor->r.matrix);
}

/* Scales the rows of a (1, m, k) array as the factor scales those of A. */
static ocla_status scale_rows(call_scope *call, const row_factor *factor, const ocla_array *values)
{
    const ocla_array columns = transposed(values);
    return scaling_copy(call, &columns, &factor->exponents, -1, &columns);
}

/* x = beta x + A' inverse(A A') r, from a scaled r, which is used up. */
static ocla_status take_step(call_scope *call, const scaled_rows *rows, const row_factor *factor,
                             const ocla_array *r, double beta, const ocla_array *x)
{
    const triangle lower = triangle_adjoint(factor->r);
    const ocla_array adjoint = ocla_adjoint(rows->a);
    call->phase = OCLA_PHASE_TRIANGULAR;
    TRY(triangular_solve(call, &lower, r));
    TRY(triangular_solve(call, &factor->r, r));
    TRY(scale_rows(call, factor, r));
    return contract_matrices(call, OCLA_REAL(1), &adjoint, r, OCLA_REAL(beta), x);
}

/* r = b - A x, with compensated sums, and then scaled. Its norms go to the facts. */
static ocla_status find_residual(call_scope *call, const scaled_rows *rows,
                                 const row_factor *factor, const judge_job *job,
                                 const ocla_array *r)
{
    const ocla_shape terms = OCLA_SHAPE(1, r->shape[1], rows->a.shape[2], r->shape[2]);
    const ocla_array a = ocla_broadcast(ocla_expand_dims(rows->a, 3), terms);
    const ocla_array x = ocla_broadcast(ocla_expand_dims(job->x, 1), terms);
    const ocla_array norms = ocla_select(job->facts, 2, FACT_RESIDUAL);
    call->phase = OCLA_PHASE_REFINE;
    TRY(reduce_inner(call, &a, &x, 1 << 2, r));
    TRY(map_apply(call, MAP_SUBTRACT, &rows->b, r, r));
    TRY(reduce_norm(call, r, 2, 1 << 1, &norms));
    return scale_rows(call, factor, r);
}

/* Whether x is in range, and solves a system each of whose rows is within an epsilon of A's. */
static ocla_status check_stable(call_scope *call, const row_factor *factor, const judge_job *job,
                                const ocla_array *r, bool *stable)
{
    const ocla_dtype real = dtype_real(r->dtype);
    const uint32_t mark = call_mark(call);
    ocla_array row_norms, x_norms, allowed, excess;
    TRY(call_temporary(call, real, OCLA_SHAPE(1, r->shape[1]), &row_norms));
    TRY(call_temporary(call, real, OCLA_SHAPE(1, r->shape[2]), &x_norms));
    TRY(call_temporary(call, real, ocla_shape_of(*r), &allowed));
    TRY(call_temporary(call, real, ocla_shape_of(*r), &excess));
    TRY(reduce_norm(call, &factor->r.matrix, 2, 1 << 1, &row_norms));
    TRY(reduce_norm(call, &job->x, 2, 1 << 1, &x_norms));
    row_norms = ocla_expand_dims(row_norms, 2);
    TRY(map_combine(call, OCLA_REAL(dtype_epsilon(real)), &row_norms, OCLA_REAL(0), NULL,
                    &allowed));
    TRY(map_apply(call, MAP_MULTIPLY, &allowed, &x_norms, &allowed));
    TRY(map_apply(call, MAP_ABS, r, NULL, &excess));
    TRY(map_apply(call, MAP_SUBTRACT, &excess, &allowed, &excess));
    double most = 0, longest = 0;
    TRY(read_largest(call, &excess, &most));
    TRY(read_largest(call, &x_norms, &longest));
    *stable = most <= 0 && longest <= job->limit;
    call_release(call, mark);
    return OCLA_OK;
}

/* *steps is the number of corrections, or -1 if they did not make x stable. */
static ocla_status iterate(call_scope *call, const scaled_rows *rows, const row_factor *factor,
                           const judge_job *job, int *steps)
{
    ocla_array r;
    TRY(map_clone(call, &rows->b, rows->working, &r));
    TRY(scale_rows(call, factor, &r));
    for (*steps = 0; *steps <= MAX_REFINEMENTS; ++*steps) {
        bool stable = false;
        TRY(take_step(call, rows, factor, &r, *steps > 0, &job->x));
        TRY(find_residual(call, rows, factor, job, &r));
        if (*steps > 0 || !job->settings.refine)
            TRY(check_stable(call, factor, job, &r, &stable));
        if (stable)
            return OCLA_OK;
    }
    *steps = -1;
    return OCLA_OK;
}

ocla_status few_rows_solve(call_scope *call, const scaled_rows *rows, lstsq_chunk *chunk,
                           bool *solved)
{
    double condition = 0, in_own_units = 0;
    row_factor factor;
    int steps = -1;
    *solved = false;
    TRY(judge_columns(call, rows, &condition));
    if (!(condition < clearly_full_rank(chunk->job.tolerance, rows->working)))
        return OCLA_OK;
    TRY(factor_rows(call, rows, &factor));
    TRY(read_condition(call, &factor.r.matrix, &in_own_units));
    if (in_own_units <= MOST_GROWTH * condition)
        TRY(iterate(call, rows, &factor, &chunk->job, &steps));
    if (steps < 0)
        return OCLA_OK;
    const double facts[FACT_COUNT] = {[FACT_NULLITY] =
                                          (double)(rows->a.shape[2] - rows->a.shape[1]),
                                      [FACT_CONDITION] = condition,
                                      [FACT_STEPS] = steps};
    *solved = true;
    return chunk_set_facts(call, chunk, facts);
}
