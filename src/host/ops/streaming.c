#include <oclinalg/streaming.h>

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "layout/blocks.h"
#include "layout/shape.h"
#include "layout/strides.h"
#include "runtime/context.h"
#include "runtime/conveyor.h"
#include "runtime/transfer.h"
#include "solve/lstsq.h"

#include <oclinalg/views.h>

#include <inttypes.h>

/* Larger blocks are no faster, and leave more of the first upload with nothing to overlap. */
enum { LARGEST_BLOCK_BYTES = 128 << 20 };
enum { A, B, OPERANDS };

typedef struct host_problem {
    ocla_host_array data[OPERANDS];
    const ocla_lstsq_options *options;
    ocla_streaming streaming;
    ocla_array *x;
    ocla_lstsq_report report;
    row_source source; /* its `blocks` is 0 for a batch */
    int64_t block_rows;
} host_problem;

static ocla_status report_progress(call_scope *call, const host_problem *problem, int64_t reading,
                                   int64_t done)
{
    const ocla_streaming *streaming = &problem->streaming;
    if (!streaming->progress || call_is_rehearsal(call))
        return OCLA_OK;
    const bool goes_on =
        streaming->progress((int)reading, done, problem->source.rows, streaming->user);
    error_begin(call->name);
    return goes_on ? OCLA_OK : FAIL(OCLA_ERROR_CANCELLED, "the progress callback cancelled it");
}

/* The shape of the row-major array that has the data's layout. */
static ocla_shape stored_shape(ocla_shape shape, bool column_major)
{
    ocla_shape stored = shape;
    for (int axis = 0; column_major && axis < shape.rank; axis++)
        stored.extents[axis] = shape.extents[shape.rank - 1 - axis];
    return stored;
}

static ocla_status solve_whole(call_scope *call, void *user)
{
    host_problem *problem = user;
    ocla_array whole[OPERANDS];
    for (int i = 0; i < OPERANDS; i++) {
        const ocla_host_array *data = &problem->data[i];
        TRY(call_temporary(call, data->dtype, stored_shape(data->shape, data->column_major),
                           &whole[i]));
        TRY(transfer_write(call, data->data, &whole[i]));
        whole[i] = data->column_major ? ocla_transpose(whole[i]) : whole[i];
    }
    TRY(report_progress(call, problem, 0, problem->source.rows));
    lstsq_problem described;
    TRY(lstsq_describe(&whole[A], &whole[B], &described));
    described.dtype = problem->source.dtype;
    return lstsq_solve(call, &described, problem->options, problem->x, &problem->report);
}

typedef struct stream {
    const host_problem *problem;
    conveyor belt;
    ocla_array rooms[2][OPERANDS]; /* blocks go to each pair in turn */
    int64_t fetched;
} stream;

/* Uploads `rows` rows from `first` on into `room`, and gives them as a matrix. */
static ocla_status upload_rows(call_scope *call, conveyor *belt, const ocla_host_array *data,
                               int64_t first, int64_t rows, ocla_array room, ocla_array *block)
{
    const int64_t columns = data->shape.rank == 2 ? data->shape.extents[1] : 1;
    const int64_t element = dtype_bytes(data->dtype);
    const char *values = data->data;
    strides_set_row_major(
        &room, (ocla_shape[]){stored_shape(OCLA_SHAPE(rows, columns), data->column_major)});
    *block = data->column_major ? ocla_transpose(room) : room;
    if (columns == 0)
        return OCLA_OK;
    return data->column_major
               ? conveyor_write(call, belt, values + first * element, data->shape.extents[0], &room)
               : conveyor_write(call, belt, values + first * columns * element, columns, &room);
}

static ocla_status fetch(call_scope *call, void *state, int64_t index, ocla_array *a, ocla_array *b)
{
    stream *flow = state;
    const host_problem *problem = flow->problem;
    const int64_t first = index * problem->block_rows;
    const int64_t rows = min64(problem->block_rows, problem->source.rows - first);
    const int64_t reading = flow->fetched / problem->source.blocks;
    const ocla_array *rooms = flow->rooms[flow->fetched++ % 2];
    TRY(conveyor_advance(call, &flow->belt));
    TRY(upload_rows(call, &flow->belt, &problem->data[A], first, rows, rooms[A], a));
    TRY(upload_rows(call, &flow->belt, &problem->data[B], first, rows, rooms[B], b));
    return report_progress(call, problem, reading, first + rows);
}

static ocla_status solve_streamed(call_scope *call, void *user)
{
    host_problem *problem = user;
    stream flow = {.problem = problem};
    row_source *source = &problem->source;
    const int64_t widths[OPERANDS] = {source->columns, source->sides};
    for (int turn = 0; turn < 2; turn++)
        for (int i = 0; i < OPERANDS; i++)
            TRY(call_temporary(call, problem->data[i].dtype,
                               OCLA_SHAPE(problem->block_rows, widths[i]), &flow.rooms[turn][i]));
    source->blocks = divide_up(source->rows, problem->block_rows);
    source->fetch = fetch;
    source->state = &flow;
    const ocla_status status =
        lstsq_solve_blocks(call, source, problem->options, problem->x, &problem->report);
    conveyor_close(&flow.belt);
    source->state = NULL;
    return status;
}

/* Two blocks need as much memory as any number. */
static ocla_status try_two_blocks(call_scope *call, void *user)
{
    host_problem shorter = *(const host_problem *)user;
    shorter.source.rows = min64(shorter.source.rows, 2 * shorter.block_rows);
    return solve_streamed(call, &shorter);
}

/* Starts from a fraction of the budget, which leaves room for what depends on the data, and halves
 * the block until a rehearsal fits. */
static ocla_status choose_block(call_scope *call, host_problem *problem)
{
    const row_source *source = &problem->source;
    const int64_t budget = call->context->blocks.budget;
    const int64_t element =
        max64(dtype_bytes(problem->data[A].dtype), dtype_bytes(dtype_widened(source->dtype)));
    const int64_t row_bytes = max64((source->columns + source->sides) * element, 1);
    const int64_t wanted = max64(LARGEST_BLOCK_BYTES / row_bytes, 4 * source->columns);
    const int64_t most = min64(budget / 8, call->traits->max_allocation / 2) / row_bytes;
    problem->block_rows = clamp64(min64(wanted, most), 1, source->rows);
    for (;; problem->block_rows /= 2) {
        int64_t needed = 0;
        const ocla_status status = call_rehearse(call, try_two_blocks, problem, &needed);
        if (status == OCLA_OK && needed <= budget)
            return OCLA_OK;
        if (status != OCLA_OK && (status != OCLA_ERROR_MEMORY || problem->block_rows == 1))
            return status;
        if (problem->block_rows == 1)
            return FAIL(OCLA_ERROR_MEMORY,
                        "even a row at a time, %" PRId64 " columns need %" PRId64
                        " bytes of device memory, but the budget is %" PRId64,
                        source->columns, needed, budget);
    }
}

/* Replaces the dtype that the data promotes to by the one asked for, if any. */
static ocla_status choose_dtype(ocla_dtype asked, ocla_dtype *dtype)
{
    if (asked == 0)
        return OCLA_OK;
    TRY(dtype_check(asked));
    if (dtype_is_integer(asked) || (dtype_is_complex(*dtype) && !dtype_is_complex(asked)))
        return FAIL(OCLA_ERROR_DTYPE, "%s data cannot be solved in %s", ocla_dtype_name(*dtype),
                    ocla_dtype_name(asked));
    *dtype = asked;
    return OCLA_OK;
}

/* Checks the data, and works out the sizes of its systems. */
static ocla_status describe(call_scope *call, host_problem *problem)
{
    ocla_array outlines[OPERANDS];
    for (int i = 0; i < OPERANDS; i++) {
        const ocla_host_array *data = &problem->data[i];
        TRY(dtype_check(data->dtype));
        TRY(shape_check(data->shape.rank, data->shape.extents));
        outlines[i] = (ocla_array){.context = call->context, .dtype = data->dtype};
        strides_set_row_major(&outlines[i], &data->shape);
        if (!data->data && ocla_size(outlines[i]) > 0)
            return FAIL(OCLA_ERROR_ARGUMENT, "the data of %s is NULL", i == A ? "a" : "b");
    }
    if (problem->streaming.block_rows < 0)
        return FAIL(OCLA_ERROR_ARGUMENT, "block_rows is %" PRId64 ", which is negative",
                    problem->streaming.block_rows);
    lstsq_problem whole;
    TRY(lstsq_describe(&outlines[A], &outlines[B], &whole));
    TRY(choose_dtype(problem->streaming.dtype, &whole.dtype));
    problem->source = (row_source){.rows = matrix_rows(&whole.a),
                                   .columns = matrix_columns(&whole.a),
                                   .sides = matrix_columns(&whole.b),
                                   .blocks = whole.a.rank == 2,
                                   .vector = whole.vector,
                                   .dtype = whole.dtype};
    return OCLA_OK;
}

/* Sets *solved unless the problem should be streamed. */
static ocla_status try_whole(call_scope *call, host_problem *problem, bool *solved)
{
    const uint32_t mark = call_mark(call);
    int64_t needed = 0;
    ocla_status status = call_rehearse(call, solve_whole, problem, &needed);
    if (status == OCLA_OK && needed <= call->context->blocks.budget) {
        call_note_route(call, "whole upload", "the problem fits on the device");
        /* This can still run short: a deficient rank needs more than a rehearsal shows. */
        status = solve_whole(call, problem);
        *solved = status == OCLA_OK;
    }
    call_release(call, mark);
    return status == OCLA_ERROR_MEMORY ? OCLA_OK : status;
}

static ocla_status solve(call_scope *call, host_problem *problem)
{
    TRY(describe(call, problem));
    if (problem->source.blocks == 0 || problem->source.rows == 0)
        return solve_whole(call, problem);
    if (problem->streaming.block_rows > 0) {
        problem->block_rows = min64(problem->streaming.block_rows, problem->source.rows);
        call_note_route(call, "streamed rows", "the options give a block size");
        return solve_streamed(call, problem);
    }
    bool solved = false;
    TRY(try_whole(call, problem, &solved));
    if (solved)
        return OCLA_OK;
    TRY(choose_block(call, problem));
    call_note_route(call, "streamed rows", "the problem does not fit on the device");
    return solve_streamed(call, problem);
}

ocla_status ocla_lstsq_host(ocla_context *context, ocla_host_array a, ocla_host_array b,
                            const ocla_lstsq_options *options, const ocla_streaming *streaming,
                            ocla_array *x, ocla_lstsq_report *report)
{
    call_scope call;
    TRY(call_begin_in(&call, "ocla_lstsq_host", context));
    host_problem problem = {.data = {a, b}, .options = options, .x = x};
    if (streaming)
        problem.streaming = *streaming;
    const ocla_status status = solve(&call, &problem);
    if (status == OCLA_OK && report)
        *report = problem.report;
    return call_end(&call, status);
}
