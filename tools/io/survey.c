/* Each delimiter is tried on a sample of rows. The one that gives the most rows of the same width,
 * most fully numbers, wins. Above the first such row, rows that look like values are values, even
 * faulty ones, so that a fault is reported and never skipped; the next row up may be the header;
 * and whatever is above that is a title. */
#include "io/survey.h"

#include "io/decimal.h"

#include <stdlib.h>
#include <string.h>

#define POUND_EURO_YEN "\302\243|\342\202\254|\302\245"

enum { MOST_ROWS = 500, LEAST_ROWS = 8, SAMPLE_BYTES = 1 << 17 };

typedef struct sampled_row {
    const char *start;
    int64_t count, listed, margin, filled, numbers;
    bool like_values, malformed;
    bool has_digits, has_units;
    bool delimited; /* a cell holds a tab or a semicolon, so this delimiter is doubtful */
} sampled_row;

typedef struct sample {
    char delimiter;
    int count;
    sampled_row rows[MOST_ROWS];
    int typical; /* the first row of the commonest kind */
    double score;
} sample;

static bool is_rule(const char *at, const char *end)
{
    if (end - at < 3 || (memcmp(at, "---", 3) != 0 && memcmp(at, "===", 3) != 0))
        return false;
    while (at < end && (*at == '-' || *at == '=' || is_blank(*at)))
        at++;
    return at_line_end(at, end);
}

/* A comment's # has a space after it: a spreadsheet's #N/A is a cell. */
bool is_remark(const char *line, const char *end)
{
    const char *at = skip_blanks(line, end);
    return at < end && *at == '#' ? at_line_end(at + 1, end) || at[1] == ' ' : is_rule(at, end);
}

/* Such as 12%, $5, <0.01 and 1.2.3, in which a digit, perhaps a full-width one, comes before any
 * letter; and a spreadsheet's errors, such as #DIV/0!. */
static bool resembles_number(const char *cell)
{
    if (*cell == '#')
        return strchr("!?#", cell[strlen(cell) - 1]) && cell[1];
    for (size_t sign; (sign = leading_mark(cell, "+|-|.|,|(|<|>|~| |$|" POUND_EURO_YEN));)
        cell += sign;
    return is_digit(*cell) || (leading_mark(cell, "\357\274") && (uint8_t)(cell[2] - 0x90) < 10);
}

/* Such as (kg) and [m/s], or a sign alone. */
static bool is_unit(const char *cell)
{
    return *cell && (io_find_word(cell, "-|%|$|" POUND_EURO_YEN) >= 0 ||
                     (strchr("[(", *cell) && strchr("])", cell[strlen(cell) - 1])));
}

/* What pandas writes above an index and columns that have no names: ",0,1,2". */
static bool is_numbered_header(const row *cells)
{
    for (int64_t column = 1; column < cells->count; column++) {
        char number[DECIMAL_BYTES];
        *decimal_write_integer(number, (uint64_t)column - 1, false) = '\0';
        if (strcmp(row_cell(cells, column), number) != 0)
            return false;
    }
    return !*row_cell(cells, 0);
}

static sampled_row describe(const row *cells, const char *start, bool is_first)
{
    sampled_row facts = {start, cells->count, cells->listed, .malformed = cells->malformed};
    int64_t words = 0;
    for (int64_t column = 0; column < cells->count; column++) {
        const char *cell = row_cell(cells, column);
        facts.filled += *cell != '\0';
        facts.margin += facts.filled == 0;
        facts.delimited |= strpbrk(cell, "\t;") != NULL;
        facts.has_digits |= strpbrk(cell, "0123456789") != NULL;
        facts.has_units |= is_unit(cell);
        if (cell_is_number(cell))
            facts.numbers++;
        else
            words += !cell_is_missing(cell) && !resembles_number(cell);
    }
    facts.like_values = facts.malformed || facts.numbers > 0 || words == 0;
    if (facts.malformed || (is_first && is_numbered_header(cells))) {
        facts.numbers = 0;
        facts.like_values = facts.malformed;
    }
    return facts;
}

static void score(sample *rows)
{
    rows->score = 0;
    rows->typical = 0;
    for (int i = 0; i < rows->count; i++) {
        const sampled_row *kind = &rows->rows[i];
        double sum = 0;
        for (const sampled_row *each = kind; kind->numbers && each < rows->rows + rows->count;
             each++)
            if (each->count == kind->count && each->numbers == kind->numbers) {
                const double share = (double)each->numbers / (double)each->filled;
                sum += share * share * (each->delimited ? 0.125 : 1);
            }
        if (sum > rows->score) {
            rows->score = sum;
            rows->typical = i;
        }
    }
}

static ocla_status take_sample(const char *begin, const char *end, char delimiter, row *cells,
                               sample *rows)
{
    rows->delimiter = delimiter;
    rows->count = 0;
    for (const char *at = begin;
         at < end && rows->count < MOST_ROWS &&
         (rows->count < LEAST_ROWS || at - rows->rows[0].start < SAMPLE_BYTES);) {
        const char *start = at;
        if (is_remark(at, end)) {
            at = next_line(at, end);
            continue;
        }
        TRY(row_split(cells, delimiter, &at, end));
        if (!row_is_empty(cells)) {
            rows->rows[rows->count] = describe(cells, start, rows->count == 0);
            rows->count++;
        }
    }
    score(rows);
    return OCLA_OK;
}

/* A single column is read as if commas delimited it, unless they are known to be decimal marks. */
static ocla_status choose_delimiter(const char *begin, const char *end, const io_options *options,
                                    row *cells, sample *best, sample *trial)
{
    const char last =
        options->decimal == ',' && !memchr(begin, '"', (size_t)(end - begin)) ? ';' : ',';
    TRY(take_sample(begin, end, (char)(options->delimiter ? options->delimiter : last), cells,
                    best));
    const size_t head =
        best->count ? (size_t)(line_end(best->rows[best->count - 1].start, end) - begin) : 0;
    for (const char *other = " ;\t"; !options->delimiter && *other; other++) {
        if (!memchr(begin, *other, head) && !(*other == ' ' && memchr(begin, '\t', head)))
            continue;
        TRY(take_sample(begin, end, *other, cells, trial));
        if (trial->score > 0 && trial->score >= best->score &&
            trial->rows[trial->typical].count > 1)
            *best = *trial;
    }
    return OCLA_OK;
}

/* Takes the row at `start` for the header if its cells can name the columns. */
static ocla_status try_header(const io_text *text, const char *start, const sampled_row *typical,
                              row *cells, layout *found)
{
    const char *at = start;
    TRY(row_split(cells, found->delimiter, &at, text->end));
    const char *first = row_cell(cells, 0);
    const bool spaced = found->delimiter == ' ';
    if (cells->malformed || cells->count == 0)
        return OCLA_OK;
    if (spaced && cells->count == found->width + 1 && *first && first[strlen(first) - 1] == ':')
        found->shift = 1; /* a label, as in "Data: y x" */
    else if (cells->listed == found->width - 1 && *start == '"' && *typical->start == '"' &&
             typical->start[1] != '"' && cells->count > 1)
        found->shift = -1; /* R gives no cell to its column of row names */
    else if (spaced ? cells->count != found->width
                    : cells->count - found->margin <= 1 && found->width - found->margin > 1)
        return OCLA_OK;
    else if (cells->listed < found->width)
        return FAIL_AT(text, start, "this line names %lld columns, but line %lld has %lld",
                       (long long)cells->count, line_number(text, typical->start),
                       (long long)found->width);
    else if (cells->count > found->width)
        found->width = cells->count;
    found->header = start;
    return OCLA_OK;
}

/* numpy.savetxt writes its header as a comment, just above the values. */
static ocla_status try_comment(const io_text *text, const sampled_row *typical, row *cells,
                               layout *found)
{
    const char *comment = NULL;
    for (const char *at = text->begin; at < found->body; at = next_line(at, text->end))
        comment = *at == '#' && is_remark(at, text->end) ? at + 1 : NULL;
    if (!comment)
        return OCLA_OK;
    const char *at = comment;
    TRY(row_split(cells, found->delimiter, &at, found->body));
    if (cells->count != found->width || describe(cells, comment, false).like_values)
        return OCLA_OK;
    return try_header(text, comment, typical, cells, found);
}

static ocla_status find_header(const io_text *text, const sample *rows, row *cells, layout *found)
{
    const sampled_row *typical = &rows->rows[rows->typical], *first = typical;
    while (first > rows->rows && first[-1].like_values)
        first--;
    /* Of two rows of text as wide as the table, the lower may hold units or, where a row has just
     * one number, be a faulty one. */
    const bool stacked =
        first - rows->rows >= 2 && !first[-2].like_values && first[-2].count == found->width;
    if (stacked && first[-1].has_digits && !first[-1].has_units && typical->numbers == 1)
        first--;
    found->body = first->start;
    if (stacked && first[-1].has_units && first - rows->rows >= 2)
        first--;
    if (first > rows->rows)
        TRY(try_header(text, first[-1].start, typical, cells, found));
    if (found->header)
        return OCLA_OK;
    /* With no header to end the title, any row above that could be one of values is one. */
    for (const sampled_row *above = first; above-- > rows->rows;)
        if (above->like_values && above->count == typical->count)
            found->body = above->start;
    return try_comment(text, typical, cells, found);
}

/* A spreadsheet pads every row to the table's width. Where rows are padded beyond their values, the
 * widest row of values sets it. */
static void measure(const sample *rows, layout *found)
{
    const sampled_row *typical = &rows->rows[rows->typical];
    found->delimiter = rows->delimiter;
    found->width = typical->count;
    found->margin = typical->margin;
    for (const sampled_row *each = rows->rows; each < rows->rows + rows->count; each++) {
        if (each->numbers == 0 || (each->listed != typical->listed && each < typical))
            continue;
        if (each->margin < found->margin)
            found->margin = each->margin;
        if (each->count > found->width && each->count <= typical->listed)
            found->width = each->count;
    }
}

static ocla_status survey_with(const io_text *text, const io_options *options, row *cells,
                               sample samples[2], layout *found)
{
    const char *header = NULL, *begin = text->begin;
    for (int64_t line = 0; line < options->header_line && begin < text->end; line++) {
        header = begin;
        begin = next_line(begin, text->end);
    }
    TRY(choose_delimiter(begin, text->end, options, cells, &samples[0], &samples[1]));
    const sample *rows = &samples[0];
    if (rows->score == 0) {
        const char *last = rows->count ? rows->rows[rows->count > 1].start : text->end;
        if (last == text->end)
            return FAIL(OCLA_ERROR_FILE, "%s: there are no rows of numbers", text->name);
        return FAIL_AT(text, last, "no number is found in \"%s\", or in the rows around it",
                       io_excerpt_of(last, (size_t)(line_end(last, text->end) - last)).text);
    }
    measure(rows, found);
    if (options->header_line == 0)
        return find_header(text, rows, cells, found);
    found->body = begin;
    if (!header)
        return OCLA_OK;
    header += *header == '#' && is_remark(header, text->end);
    TRY(try_header(text, header, &rows->rows[rows->typical], cells, found));
    if (found->header) { /* its names may run over several lines */
        found->body = header;
        TRY(row_split(cells, found->delimiter, &found->body, text->end));
    }
    return OCLA_OK;
}

ocla_status survey_table(const io_text *text, const io_options *options, row *cells, layout *found)
{
    sample *samples = calloc(2, sizeof *samples);
    *found = (layout){0};
    const ocla_status status =
        samples ? survey_with(text, options, cells, samples, found) : OUT_OF_MEMORY();
    free(samples);
    return status;
}
