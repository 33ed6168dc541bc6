#include "cli/problem.h"

#include <stdlib.h>
#include <string.h>

enum { NO_TARGET = -1 };

/* Lets an array from any format be treated as a table's columns. */
static ocla_status as_table(io_array *table, const char *path)
{
    if (table->shape.rank > 2)
        return FAIL(OCLA_ERROR_SHAPE, "%s has %d axes, but a regression needs a table", path,
                    table->shape.rank);
    TRY(io_make_row_major(table));
    if (!table->places) {
        const int64_t n = table->shape.rank == 2 ? table->shape.extents[1] : 1;
        if (io_size(table) == 0)
            return FAIL(OCLA_ERROR_SHAPE, "%s holds no values", path);
        table->places = calloc((size_t)n, sizeof *table->places);
        if (!table->places)
            return OUT_OF_MEMORY();
        for (; table->column_count < n; table->column_count++)
            table->places[table->column_count] = table->column_count + 1;
    }
    table->shape = OCLA_SHAPE(io_size(table) / table->column_count, table->column_count);
    return OCLA_OK;
}

static ocla_status name_columns(const io_array *table, int64_t target, bool intercept, io_array *a)
{
    a->names = calloc((size_t)a->shape.extents[1] + 1, sizeof *a->names);
    if (!a->names)
        return OUT_OF_MEMORY();
    for (int64_t column = intercept ? -1 : 0; column < table->column_count; column++) {
        char stand_in[32] = "(intercept)";
        if (column >= 0 && column == target)
            continue;
        if (column >= 0)
            snprintf(stand_in, sizeof stand_in, "column %lld", (long long)table->places[column]);
        char *name = strdup(
            column >= 0 && table->names && *table->names[column] ? table->names[column] : stand_in);
        if (!name)
            return OUT_OF_MEMORY();
        a->names[a->column_count++] = name;
    }
    return OCLA_OK;
}

/* `a` gets a column of ones, if there is an intercept, and then all columns but the target. */
static ocla_status split_table(const io_array *table, int64_t target, bool intercept,
                               const problem *posed)
{
    const int64_t m = table->shape.extents[0], n = table->column_count;
    const bool has_target = target != NO_TARGET;
    TRY(io_allocate(table->dtype, OCLA_SHAPE(m, n + intercept - has_target), posed->a));
    TRY(name_columns(table, target, intercept, posed->a));
    if (has_target)
        TRY(io_allocate(table->dtype, OCLA_SHAPE(m), posed->b));
    io_array *one = new_array();
    TRY(io_allocate(OCLA_U8, OCLA_SHAPE_0D, one));
    *(uint8_t *)one->values = 1;
    TRY(io_convert(one, table->dtype));

    const size_t cell = ocla_dtype_size(table->dtype), lead = intercept ? cell : 0;
    const size_t before = (size_t)(has_target ? target : n) * cell;
    const size_t after = has_target ? (size_t)(n - 1 - target) * cell : 0;
    const char *from = table->values;
    char *to = posed->a->values;
    for (int64_t i = 0; i < m; i++, from += (size_t)n * cell, to += lead + before + after) {
        memcpy(to, one->values, lead);
        memcpy(to + lead, from, before);
        if (has_target) {
            memcpy((char *)posed->b->values + (size_t)i * cell, from + before, cell);
            memcpy(to + lead + before, from + before + cell, after);
        }
    }
    return OCLA_OK;
}

static ocla_status read_regression(invocation *call, io_array *table, const char *target,
                                   bool intercept, problem *posed)
{
    const char *path = call->operands[0];
    TRY(as_table(table, path));
    int64_t column = NO_TARGET;
    if (target && io_find_column(table, target, &column) != OCLA_OK)
        return FAIL(OCLA_ERROR_ARGUMENT, "%s: %s", path, io_last_error());
    if (target && !intercept && table->column_count == 1)
        return FAIL(OCLA_ERROR_SHAPE, "%s: the target is the only column", path);
    posed->a = new_array();
    posed->is_regression = true;
    TRY(split_table(table, column, intercept, posed));
    io_free(table);
    return OCLA_OK;
}

ocla_status read_problem(invocation *call, const char *target, bool intercept, problem *posed)
{
    io_array *first = new_array();
    *posed = (problem){first, new_array(), false};
    call->reading.finite = true;
    call->reading.target = target;
    TRY(read_operand(call, call->operands[0], first));
    TRY(check_ignored(call, first->places != NULL));
    if (!target) {
        /* What is said of columns concerns A's. */
        call->reading.ignored = NULL;
        TRY(read_operand(call, call->operands[1], posed->b));
        if (posed->b->sparse && !first->sparse) /* so that the problem can be streamed */
            TRY(io_make_row_major(posed->b));
        if (posed->b->shape.rank == 0)
            posed->b->shape = OCLA_SHAPE(1);
    }
    if (target || intercept || first->names)
        return read_regression(call, first, target, intercept, posed);
    return first->places || first->shape.rank == 1 ? as_table(first, call->operands[0]) : OCLA_OK;
}
