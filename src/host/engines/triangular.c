#include "engines/triangular.h"

#include "base/arithmetic.h"
#include "engines/contract.h"
#include "engines/map.h"
#include "kernels/triangular.h"
#include "layout/blocks.h"

#include <oclinalg/views.h>

triangle triangle_transpose(triangle t)
{
    return (triangle){transposed(&t.matrix), !t.lower, t.unit};
}

triangle triangle_adjoint(triangle t)
{
    return (triangle){ocla_adjoint(t.matrix), !t.lower, t.unit};
}

/* How the blocks on the diagonal are solved, and how many rows each has. */
typedef struct block_solver {
    ocla_status (*launch)(call_scope *, const triangular_job *);
    int64_t rows;
} block_solver;

static block_solver choose_solver(const device_traits *traits, const ocla_array *b)
{
    const int64_t n = matrix_rows(b), k = matrix_columns(b);
    const block_solver by_column = {launch_solve_columns,
                                    solve_columns_most_rows(traits, b->dtype)};
    if (traits->cpu_kernels)
        return k < 4 ? (block_solver){launch_solve_sweep, SWEEP_MOST_ROWS} : by_column;
    const int64_t tile = solve_tiles_rows(traits, b->dtype), units = traits->compute_units;
    const int64_t strips = ocla_size(*b) / n / k * divide_up(k, TILE_SIDES);
    if (n <= by_column.rows || (strips > 16 * units && (k > TILE_SIDES || n <= tile)))
        return by_column;
    /* The tiles' own updates save launches, until there are enough of them to need a product. */
    const int64_t tiles = power_of_two_below(max64(units / strips, 1));
    return (block_solver){launch_solve_tiles, k <= TILE_SIDES ? n : tile * tiles};
}

/* Where `count` unknowns lie that come after `done` others in the order of substitution. */
static int64_t place(const triangular_job *job, int64_t done, int64_t count)
{
    return job->lower ? done : matrix_rows(&job->b) - done - count;
}

/* Takes the last `known` of the first `done` unknowns out of as many following equations. */
static ocla_status eliminate(call_scope *call, const triangular_job *job, int64_t done,
                             int64_t known)
{
    const int64_t rows = min64(known, matrix_rows(&job->b) - done);
    const int64_t row = place(job, done, rows), column = place(job, done - known, known);
    const ocla_array t = matrix_block(&job->t, row, rows, column, known);
    const ocla_array x = matrix_band(&job->b, column, known), b = matrix_band(&job->b, row, rows);
    return contract_matrices(call, OCLA_REAL(-1), &t, &x, OCLA_REAL(1), &b);
}

/* Recursive halving, as a loop: block i is followed by a product over as many blocks as the lowest
 * set bit of i says. So most of the work is in a few large products. */
static ocla_status substitute(call_scope *call, const triangular_job *job)
{
    const block_solver solver = choose_solver(call->traits, &job->b);
    const int64_t n = matrix_rows(&job->b);
    for (int64_t done = 0, blocks = 1; done < n; blocks++) {
        const int64_t rows = min64(solver.rows, n - done), first = place(job, done, rows);
        TRY(solver.launch(call, &(triangular_job){matrix_block(&job->t, first, rows, first, rows),
                                                  matrix_band(&job->b, first, rows), job->lower,
                                                  job->unit}));
        done += rows;
        if (done < n)
            TRY(eliminate(call, job, done, (blocks & -blocks) * solver.rows));
    }
    return OCLA_OK;
}

ocla_status triangular_solve(call_scope *call, const triangle *t, const ocla_array *b)
{
    if (ocla_size(*b) == 0)
        return OCLA_OK;
    const uint32_t mark = call_mark(call);
    const ocla_dtype working = call_working_dtype(call, b->dtype);
    triangular_job job = {t->matrix, *b, t->lower, t->unit};
    if (b->dtype != working)
        TRY(map_convert(call, &job.b, working));
    TRY(job.t.dtype != working ? map_convert(call, &job.t, working)
                               : map_detach(call, &job.t, &job.b));
    job.t = ocla_broadcast(job.t, with_matrices(b, matrix_rows(b), matrix_rows(b)));
    TRY(substitute(call, &job));
    if (b->dtype != working)
        TRY(map_copy(call, &job.b, b));
    call_release(call, mark);
    return OCLA_OK;
}

ocla_status triangular_copy(call_scope *call, const triangle *t, const ocla_array *out)
{
    if (ocla_size(*out) == 0)
        return OCLA_OK;
    if (abs64(column_stride(out)) <= abs64(row_stride(out)))
        return launch_copy_triangle(call, &(triangular_job){t->matrix, *out, t->lower, t->unit});
    return launch_copy_triangle(
        call, &(triangular_job){transposed(&t->matrix), transposed(out), !t->lower, t->unit});
}
