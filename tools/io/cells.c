#include "io/cells.h"

#include "io/decimal.h"
#include "io/formats.h"

#include <stdlib.h>
#include <string.h>

#define MINUS_SIGN "\342\210\222"
/* The space, and the no-break, narrow and thin ones. */
#define SPACES " |\302\240|\342\200\257|\342\200\211"
#define APOSTROPHES "'|\342\200\231"

size_t leading_mark(const char *text, const char *marks)
{
    while (*marks) {
        const size_t length = strcspn(marks, "|");
        if (strncmp(text, marks, length) == 0)
            return length;
        marks += length + (marks[length] == '|');
    }
    return 0;
}

static void trim(char *cell, size_t length)
{
    size_t first = 0, last = 0;
    for (size_t i = 0; i < length;) {
        const size_t space =
            cell[i] > ' ' && cell[i] <= '~' ? 0 : leading_mark(cell + i, SPACES "|\t");
        i += space ? space : 1;
        if (!space)
            last = i;
        else if (last == 0)
            first = i;
    }
    cell[last ? last : first] = '\0';
    memmove(cell, cell + first, (last ? last - first : 0) + 1);
}

static ocla_status store_cell(row *cells, const char *text, size_t length)
{
    if (cells->listed == cells->starts_room) {
        TRY(resize(&cells->starts, 2 * cells->listed + 16, sizeof *cells->starts));
        cells->starts_room = 2 * cells->listed + 16;
    }
    const int64_t needed = cells->text_used + (int64_t)length + 1;
    if (needed > cells->text_room) {
        TRY(resize(&cells->text, 2 * needed, 1));
        cells->text_room = 2 * needed;
    }
    char *cell = cells->text + cells->text_used;
    for (size_t i = 0; i < length; i++)
        cell[i] = (char)(text[i] ? text[i] : '?'); /* a zero byte must not end it early */
    cell[length] = '\0';
    trim(cell, length);
    cells->starts[cells->listed++] = cells->text_used;
    cells->text_used = needed;
    if (*cell)
        cells->count = cells->listed;
    return OCLA_OK;
}

/* `text` is NULL for an empty cell without quotes, which a run of spaces does not make. */
static void on_cell(void *text, size_t length, void *argument)
{
    row *cells = argument;
    cells->quoted_nothing = text && length == 0 && cells->listed == 0;
    if (cells->status == OCLA_OK && (text || cells->delimiter != ' '))
        cells->status = store_cell(cells, text, text ? length : 0);
}

static void on_row(int terminator, void *argument)
{
    (void)terminator;
    ((row *)argument)->ended = true;
}

static void feed(row *cells, const char *text, size_t length)
{
    /* libcsv grows its buffer by this much at a time, so that a long cell takes linear time. */
    csv_set_blk_size(&cells->parser, length + 1 + csv_get_buffer_size(&cells->parser));
    if (!cells->malformed &&
        csv_parse(&cells->parser, text, length, on_cell, on_row, cells) != length)
        cells->malformed = true;
}

/* libcsv knows one delimiter, so among spaces each tab is fed as another. */
static void feed_line(row *cells, const char *at, const char *end)
{
    for (const char *tab; cells->delimiter == ' ' && (tab = memchr(at, '\t', (size_t)(end - at)));
         at = tab + 1) {
        feed(cells, at, (size_t)(tab - at));
        feed(cells, " ", 1);
    }
    feed(cells, at, (size_t)(end - at));
    feed(cells, "\n", 1);
}

ocla_status row_split(row *cells, char delimiter, const char **at, const char *end)
{
    if (cells->delimiter != delimiter || cells->malformed) {
        csv_free(&cells->parser);
        csv_init(&cells->parser, CSV_STRICT | CSV_REPALL_NL | CSV_EMPTY_IS_NULL);
        csv_set_delim(&cells->parser, (unsigned char)delimiter);
    }
    cells->delimiter = delimiter;
    cells->count = cells->listed = cells->text_used = 0;
    cells->ended = cells->malformed = cells->quoted_nothing = false;
    const char *line = *at;
    while (line < end && !cells->ended && !cells->malformed) {
        const char *last = line_end(line, end);
        feed_line(cells, line, last);
        line = next_line(last, end);
    }
    cells->malformed = !cells->ended && *at < end;
    *at = cells->malformed ? next_line(*at, end) : line;
    if (csv_error(&cells->parser) == CSV_ENOMEM)
        return OUT_OF_MEMORY();
    return cells->status;
}

const char *row_cell(const row *cells, int64_t column)
{
    return column < cells->count ? cells->text + cells->starts[column] : "";
}

bool row_is_empty(const row *cells)
{
    return cells->count == 0 && !cells->quoted_nothing && !cells->malformed;
}

void row_free(row *cells)
{
    csv_free(&cells->parser);
    free(cells->text);
    free(cells->starts);
}

static bool at_imaginary_unit(const char *at, const char *end)
{
    return at && at < end && (*at == 'j' || *at == 'i');
}

static const char *read_complex(const char *at, const char *end, char decimal, double *parts)
{
    const bool bracketed = at < end && *at == '(';
    at = decimal_read_real(at + bracketed, end, decimal, &parts[0]);
    if (!at)
        return NULL;
    parts[1] = 0;
    if (at_imaginary_unit(at, end)) {
        parts[1] = parts[0];
        parts[0] = 0;
        at++;
    } else if (at < end && (*at == '+' || *at == '-')) {
        at = decimal_read_real(at, end, decimal, &parts[1]);
        if (!at_imaginary_unit(at, end))
            return NULL;
        at++;
    } else if (bracketed) {
        return NULL; /* to an accountant, (5) is -5 */
    }
    return !bracketed ? at : at < end && *at == ')' ? at + 1 : NULL;
}

const char *number_read(const char *at, const char *end, char decimal, ocla_dtype dtype,
                        void *value)
{
    if (dtype == OCLA_F64)
        return decimal_read_real(at, end, decimal, value);
    if (dtype == OCLA_C128)
        return read_complex(at, end, decimal, value);
    return decimal_read_integer(at, end, decimal, dtype, value);
}

static size_t count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

/* Copies a whole part without the marks between its thousands, and returns what follows it. */
static const char *copy_ungrouped(const char *cell, notation style, char **to)
{
    size_t digits = count_digits(cell);
    const bool may_group = digits >= 1 && digits <= 3 && *cell != '0';
    for (;; digits = 3) {
        memcpy(*to, cell, digits);
        *to += digits;
        cell += digits;
        const bool other_mark = style.grouped && *cell == (style.decimal == '.' ? ',' : '.');
        const size_t mark = other_mark ? 1 : leading_mark(cell, SPACES "|" APOSTROPHES);
        if (!may_group || !mark || count_digits(cell + mark) != 3)
            return cell;
        cell += mark;
    }
}

bool cell_read(const char *cell, notation style, ocla_dtype dtype, void *value)
{
    char plain[1200]; /* holds any double written out in full */
    if (strlen(cell) >= sizeof plain)
        return false;
    char *end = plain;
    const size_t minus = leading_mark(cell, "-|" MINUS_SIGN);
    if (minus || *cell == '+') {
        *end++ = minus ? '-' : '+';
        cell += minus ? minus : 1;
    }
    for (const char *rest = copy_ungrouped(cell, style, &end); *rest;) {
        /* In "1, 2" and "1 ,2" the comma is no decimal mark. */
        if (*rest == ',' && (rest == cell || !is_digit(rest[1])))
            return false;
        const size_t sign = leading_mark(rest, MINUS_SIGN);
        *end++ = (char)(sign ? '-' : *rest);
        rest += sign ? sign : 1;
    }
    return number_read(plain, end, style.decimal, dtype, value) == end;
}

bool cell_fits(const char *cell, notation style)
{
    double parts[2];
    return cell_read(cell, style, OCLA_C128, parts);
}

bool cell_is_number(const char *cell)
{
    const char *end = cell + strlen(cell);
    double value = 0;
    return decimal_read_real(cell, end, '.', &value) == end ||
           cell_fits(cell, (notation){'.', true}) || cell_fits(cell, (notation){',', true});
}

bool cell_is_missing(const char *cell)
{
    return !*cell || io_find_word(cell, "NA|N/A|#N/A|<NA>|null|None|\\N|-|.|?") >= 0;
}
