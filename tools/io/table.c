/* Reads a table's values. */
#include "io/table.h"

#include "io/decimal.h"
#include "io/formats.h"
#include "io/pieces.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

ocla_status next_row(const table *file, row *cells, const char **at, const char *end,
                     const char **start)
{
    *start = *at;
    if (is_remark(*at, end))
        *at = line_end(*at, end);
    TRY(row_split(cells, file->layout.delimiter, at, end));
    if (cells->malformed)
        return FAIL_AT(file->text, *start, "a quotation mark is out of place, or is never closed");
    return OCLA_OK;
}

bool body_holds(const table *file, char c)
{
    return memchr(file->layout.body, c, (size_t)(file->text->end - file->layout.body)) != NULL;
}

/* The first column of the row whose value the options refuse, or -1. */
static inline int64_t find_not_finite(const table *file, const void *values)
{
    const ocla_dtype dtype = file->array->dtype;
    const int parts = dtype == OCLA_C128 ? 2 : dtype == OCLA_F64;
    for (int64_t i = 0; file->options->finite && i < parts * file->array->column_count; i++)
        if (!isfinite(((const double *)values)[i]))
            return i / parts;
    return -1;
}

static ocla_status bad_cell(const table *file, const char *start, int64_t kept, const char *cell)
{
    const io_array *array = file->array;
    const long long place = array->places[kept];
    const char *name = array->names ? array->names[kept] : "";
    char column[2 * sizeof(io_excerpt)];
    snprintf(column, sizeof column, "column %lld%s%s%s", place, *name ? " (" : "",
             io_excerpt_of(name, strlen(name)).text, *name ? ")" : "");
    const io_excerpt shown = io_excerpt_of(cell, strlen(cell));
    if (cell_is_missing(cell))
        return FAIL_AT(file->text, start, "%s has no value; fill it in or remove the row", column);
    double parts[2] = {0};
    if (cell_read(cell, file->style, OCLA_C128, parts) &&
        !(isfinite(parts[0]) && isfinite(parts[1])))
        return FAIL_AT(file->text, start, "%s holds \"%s\"; fill it in or remove the row", column,
                       shown.text);
    if (cell_fits(cell, file->style))
        return FAIL_AT(file->text, start, "%s holds \"%s\", which is %s", column, shown.text,
                       array->dtype == OCLA_F64 ? "complex; pass --dtype c128"
                                                : "no integer of this dtype");
    if (cell_is_number(cell))
        return FAIL_AT(
            file->text, start,
            "%s holds \"%s\", but other cells have a decimal %s; mend it, or " DECIMAL_ADVICE,
            column, shown.text, file->style.decimal == '.' ? "point" : "comma");
    char advice[2 * DECIMAL_BYTES + 64] = "";
    if (start == file->layout.body && !file->layout.header)
        snprintf(advice, sizeof advice, ", or --header %lld if this line names the columns",
                 line_number(file->text, start));
    return FAIL_AT(
        file->text, start,
        "%s holds \"%s\", which is not a number that a double can hold; mend it, or pass "
        "--ignore %lld to leave the column out%s",
        column, shown.text, place, advice);
}

/* Any row, however it is quoted or spelt, and with a message for whatever is wrong with it. */
static ocla_status read_cells(const table *file, const row *cells, const char *start, char *values)
{
    const int64_t width = file->layout.width;
    const ocla_dtype dtype = file->array->dtype;
    const bool may_be_short = file->roles[width - 1] == IGNORED && file->layout.delimiter != ' ';
    if (cells->count > width || (cells->listed < width && !may_be_short))
        return FAIL_AT(file->text, start,
                       "this row has %lld cell%s, but the table has %lld column%s%s",
                       (long long)cells->count, cells->count == 1 ? "" : "s", (long long)width,
                       width == 1 ? "" : "s",
                       file->layout.delimiter == ',' && width <= 2 && cells->count <= 2
                           ? "; if commas are decimal marks, pass --decimal comma"
                           : "");
    for (int64_t column = 0, kept = 0; column < width; column++) {
        const char *cell = row_cell(cells, column);
        if (file->roles[column] == EMPTY && *cell)
            return FAIL_AT(file->text, start, "column %lld has a value here, but none on line %lld",
                           (long long)column + 1, line_number(file->text, file->layout.body));
        if (file->roles[column] != READ)
            continue;
        if (!cell_read(cell, file->style, dtype, values + (size_t)kept * ocla_dtype_size(dtype)))
            return bad_cell(file, start, kept, cell);
        kept++;
    }
    const int64_t refused = find_not_finite(file, values);
    return refused < 0
               ? OCLA_OK
               : bad_cell(file, start, refused, row_cell(cells, file->array->places[refused] - 1));
}

static inline const char *skip_padding(const char *at, const char *end, char delimiter)
{
    while (at < end && (*at == ' ' || (*at == '\t' && delimiter != '\t')))
        at++;
    return at;
}

static const char *skip_cell(const char *at, const char *end, char delimiter, bool quoted)
{
    while (!at_line_end(at, end) && *at != '"' &&
           (quoted || (delimiter == ' ' ? !is_blank(*at) : *at != delimiter)))
        at++;
    return at;
}

/* Nearly every row is plain numbers and delimiters, and is read where it lies, several times faster
 * than libcsv can split it. Returns the next line, or NULL for any other row. */
static const char *read_plain_row(const table *file, const char *at, const char *end, char *values,
                                  size_t value_bytes)
{
    const char delimiter = file->layout.delimiter, decimal = file->style.decimal;
    const ocla_dtype dtype = file->array->dtype;
    const role *const last = file->roles + file->layout.width - 1;
    at = skip_padding(at, end, delimiter);
    if (at_line_end(at, end) || *at == '#')
        return NULL;
    for (const role *column = file->roles;; column++) {
        const bool quoted = at < end && *at == '"';
        const char *after = at + quoted;
        if (*column == READ) {
            after = quoted || decimal != delimiter ? number_read(after, end, decimal, dtype, values)
                                                   : NULL;
            values += value_bytes;
        } else if (*column == IGNORED) {
            after = skip_cell(after, end, delimiter, quoted);
        }
        if (!after || (quoted && (after == end || *after++ != '"')))
            return NULL;
        at = skip_padding(after, end, delimiter);
        const bool delimited =
            delimiter == ' ' ? at > after && !at_line_end(at, end) : at < end && *at == delimiter;
        if (delimited && delimiter != ' ')
            at = skip_padding(at + 1, end, delimiter);
        if (column == last)
            return at_line_end(at, end) ? next_line(at, end) : NULL;
        if (!delimited)
            return NULL;
    }
}

static ocla_status read_rows_with(const table *file, piece *part, row *cells)
{
    const size_t value_bytes = ocla_dtype_size(file->array->dtype);
    const size_t row_bytes = value_bytes * (size_t)file->array->column_count;
    int64_t slot = part->first;
    for (const char *at = part->begin; at < part->end; piece_advance(part, at)) {
        char *values = (char *)file->array->values + (size_t)slot * row_bytes;
        const char *next = read_plain_row(file, at, part->end, values, value_bytes), *start = NULL;
        if (next && find_not_finite(file, values) < 0) {
            at = next;
            slot++;
            continue;
        }
        TRY(next_row(file, cells, &at, part->end, &start));
        if (!row_is_empty(cells)) {
            TRY(read_cells(file, cells, start, values));
            slot++;
        }
    }
    part->count = slot - part->first;
    return OCLA_OK;
}

static ocla_status read_rows(const void *job, piece *part)
{
    row cells = {0};
    const ocla_status status = read_rows_with(job, part, &cells);
    row_free(&cells);
    return status;
}

/* Where labels are left out, nothing else would stop a row of totals from being read as values. */
static ocla_status check_last_row(const table *file, row *cells)
{
    const char *start = file->text->end;
    while (start > file->layout.body && strchr("\r\n\t ,;", start[-1]))
        start--;
    while (start > file->layout.body && !at_line_end(start - 1, start))
        start--;
    const char *at = start;
    TRY(row_split(cells, file->layout.delimiter, &at, file->text->end));
    for (int64_t column = 0; column < cells->count && column < file->layout.width; column++)
        if (file->roles[column] == IGNORED &&
            io_find_word(row_cell(cells, column), "total|totals|total:|grand total|sum") >= 0)
            return FAIL_AT(file->text, start,
                           "this row seems to total the others; remove it, or change its label");
    return OCLA_OK;
}

/* In a single column, an empty row between two values is how a spreadsheet saves a missing one.
 * Those beside a remark only set it off, and Python's CR CR LF on Windows is one line break. */
static ocla_status check_empty_rows(const table *file)
{
    const char *const end = file->text->end, *empty = NULL;
    bool below_value = false;
    for (const char *at = file->layout.body; at < end; at = next_line(at, end)) {
        const char *mark = at;
        while (!at_line_end(mark, end) && !is_digit(*mark) && (*mark | 0x20) != 'n')
            mark++; /* every number has a digit, or is nan or inf */
        if (is_remark(at, end)) {
            below_value = false;
            empty = NULL;
        } else if (!at_line_end(mark, end)) {
            if (empty)
                return FAIL_AT(file->text, empty,
                               "this row of the only column has no value; fill it in or remove it");
            below_value = true;
        } else if (below_value && !empty && (end - at < 2 || memcmp(at - 1, "\r\r\n", 3) != 0)) {
            empty = at;
        }
    }
    return OCLA_OK;
}

static ocla_status read_body(const table *file)
{
    io_array *array = file->array;
    const int64_t n = array->column_count;
    const size_t row_bytes = ocla_dtype_size(array->dtype) * (size_t)n;
    pieces all;
    /* A quoted cell may hold a line break, which is no place to cut. */
    pieces_cut(&all, file->layout.body, file->text->end, 2 * n, body_holds(file, '"'));
    TRY(resize(&array->values, all.slots, row_bytes));
    TRY(pieces_read(&all, read_rows, file, file->options->progress));
    pieces_close_gaps(&all, array->values, row_bytes);
    const int64_t m = all.records;
    array->shape = m == 1 || n == 1 ? OCLA_SHAPE(m * n) : OCLA_SHAPE(m, n);
    const bool one_column = file->layout.width - file->layout.margin == 1;
    return one_column && m < all.slots ? check_empty_rows(file) : OCLA_OK;
}

static ocla_status read_with(table *file, row *cells)
{
    file->array->dtype = file->options->dtype ? widest_of_kind(file->options->dtype) : OCLA_F64;
    TRY(survey_table(file->text, file->options, cells, &file->layout));
    TRY(choose_columns(file, cells));
    TRY(choose_notation(file, cells));
    TRY(read_body(file));
    return check_last_row(file, cells);
}

ocla_status table_read(const io_text *text, const io_options *options, io_array *array)
{
    table file = {.text = text, .options = options, .array = array};
    row cells = {0};
    const ocla_status status = read_with(&file, &cells);
    row_free(&cells);
    free(file.roles);
    return status;
}
