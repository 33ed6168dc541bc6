#include <oclinalg/sparse.h>

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "engines/map.h"
#include "layout/blocks.h"
#include "plan/lstsq.h"
#include "runtime/context.h"
#include "solve/lstsq.h"
#include "solve/sparse.h"

ocla_matrix ocla_dense(ocla_array a)
{
    return (ocla_matrix){.format = OCLA_MATRIX_DENSE, .values = a};
}

ocla_matrix ocla_csr(int64_t rows, int64_t columns, ocla_array row_pointers,
                     ocla_array column_indices, ocla_array values)
{
    return (ocla_matrix){OCLA_MATRIX_CSR, rows, columns, row_pointers, column_indices, values};
}

ocla_matrix ocla_coo(int64_t rows, int64_t columns, ocla_array row_indices,
                     ocla_array column_indices, ocla_array values)
{
    return (ocla_matrix){OCLA_MATRIX_COO, rows, columns, row_indices, column_indices, values};
}

/* A matrix in any format, ready to give its rows. */
typedef struct operand {
    bool sparse;
    ocla_array array; /* if it is sparse, only the shape and dtype mean anything */
    sparse_entries entries;
} operand;

static ocla_status describe(call_scope *call, const ocla_matrix *a, const char *name,
                            operand *described)
{
    TRY(sparse_check(call, a, name));
    *described = (operand){a->format != OCLA_MATRIX_DENSE, .array = a->values};
    if (described->sparse) {
        ocla_array *array = &described->array;
        array->rank = 2;
        array->shape[0] = a->rows;
        array->shape[1] = a->columns;
        array->strides[0] = array->strides[1] = 0;
    }
    return OCLA_OK;
}

static ocla_status make_dense(call_scope *call, operand *a)
{
    return a->sparse ? sparse_expand(call, &a->entries, 0, a->entries.rows, &a->array) : OCLA_OK;
}

static ocla_status to_dense(call_scope *call, const ocla_matrix *matrix, ocla_array *out)
{
    operand a;
    TRY(describe(call, matrix, "a", &a));
    TRY(call_output(call, out, a.array.dtype, ocla_shape_of(a.array)));
    if (a.sparse)
        TRY(sparse_prepare(call, matrix, "a", dtype_widened(out->dtype), &a.entries));
    TRY(make_dense(call, &a));
    return map_copy(call, &a.array, out);
}

ocla_status ocla_to_dense(ocla_matrix a, ocla_array *out)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_to_dense", INPUTS(&a.values)));
    return call_end(&call, to_dense(&call, &a, out));
}

typedef struct block_reader {
    operand a, b;
    int64_t height;
} block_reader;

static ocla_status rows_of(call_scope *call, const operand *a, int64_t first, int64_t end,
                           ocla_array *block)
{
    if (a->sparse)
        return sparse_expand(call, &a->entries, first, end, block);
    *block = array_range(&a->array, 0, first, end);
    return OCLA_OK;
}

static ocla_status fetch(call_scope *call, void *state, int64_t index, ocla_array *a, ocla_array *b)
{
    const block_reader *reader = state;
    const int64_t first = index * reader->height;
    TRY(rows_of(call, &reader->a, first, first + reader->height, a));
    return rows_of(call, &reader->b, first, first + reader->height, b);
}

/* The rows of a block of at most `room` bytes, or 0 if the problem is to be expanded whole. */
static int64_t block_height(const call_scope *call, const lstsq_problem *problem, int64_t room)
{
    if (problem->a.rank > 2 || ocla_size(problem->a) == 0 || ocla_size(problem->b) == 0)
        return 0;
    const lstsq_sizes sizes = {1, problem->a.shape[0], problem->a.shape[1], problem->b.shape[1],
                               call_working_dtype(call, problem->dtype)};
    const int64_t height = plan_block_rows(&sizes, room);
    return height < sizes.rows ? height : 0;
}

typedef struct sparse_job {
    const ocla_matrix *a, *b;
    const ocla_lstsq_options *options;
    ocla_array *x;
    ocla_lstsq_report *report;
    int64_t room;
} sparse_job;

static ocla_status solve_in_room(call_scope *call, void *user)
{
    const sparse_job *job = user;
    block_reader reader;
    lstsq_problem problem;
    TRY(describe(call, job->a, "a", &reader.a));
    TRY(describe(call, job->b, "b", &reader.b));
    TRY(lstsq_describe(&reader.a.array, &reader.b.array, &problem));
    const ocla_dtype dtype = problem.dtype, working = call_working_dtype(call, dtype);
    if (reader.a.sparse)
        TRY(sparse_prepare(call, job->a, "a", working, &reader.a.entries));
    if (reader.b.sparse)
        TRY(sparse_prepare(call, job->b, "b", working, &reader.b.entries));
    reader.height =
        reader.a.sparse || reader.b.sparse ? block_height(call, &problem, job->room) : 0;
    if (reader.height > 0) {
        reader.b.array = problem.b;
        const row_source source = {.rows = problem.a.shape[0],
                                   .columns = problem.a.shape[1],
                                   .sides = problem.b.shape[1],
                                   .blocks = divide_up(problem.a.shape[0], reader.height),
                                   .vector = problem.vector,
                                   .dtype = dtype,
                                   .fetch = fetch,
                                   .state = &reader};
        return lstsq_solve_blocks(call, &source, job->options, job->x, job->report);
    }
    TRY(make_dense(call, &reader.a));
    TRY(make_dense(call, &reader.b));
    TRY(lstsq_describe(&reader.a.array, &reader.b.array, &problem));
    problem.dtype = dtype;
    return lstsq_solve(call, &problem, job->options, job->x, job->report);
}

/* The budget changes the blocks, and with them the rounding, only if the usual ones do not fit. */
static ocla_status solve(call_scope *call, sparse_job *job)
{
    const int64_t budget = call->context->blocks.budget;
    job->room = min64(call->traits->max_allocation / 8, 4 * LSTSQ_CHUNK_BYTES);
    if (budget / 8 < job->room) {
        sparse_job trial = *job;
        int64_t needed = 0;
        trial.report = NULL;
        if (call_rehearse(call, solve_in_room, &trial, &needed) != OCLA_OK || needed > budget)
            job->room = budget / 8;
    }
    return solve_in_room(call, job);
}

ocla_status ocla_lstsq_sparse(ocla_matrix a, ocla_matrix b, const ocla_lstsq_options *options,
                              ocla_array *x, ocla_lstsq_report *report)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_lstsq_sparse", INPUTS(&a.values)));
    return call_end(&call, solve(&call, &(sparse_job){&a, &b, options, x, .report = report}));
}
