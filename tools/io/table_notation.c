/* What the points and commas in a table's numbers mean. */
#include "io/decimal.h"
#include "io/table.h"

#include <string.h>

/* What the cells have shown of the notation so far. */
typedef struct evidence {
    const char *doubt; /* the first row with a cell like 1,234, which has two readings */
    io_excerpt doubtful;
} evidence;

static void weigh_cell(table *file, const char *cell, const char *start, evidence *seen)
{
    double real = 0;
    const bool point = cell_fits(cell, (notation){'.', true}),
               comma = cell_fits(cell, (notation){',', true});
    if (!point && !comma)
        return;
    const char decimal = point ? '.' : ',';
    if (!file->options->dtype && !cell_read(cell, (notation){decimal, true}, OCLA_F64, &real))
        file->array->dtype = OCLA_C128;
    if (point != comma) {
        if (!file->style.decimal)
            file->style.decimal = decimal;
        file->style.grouped |= !cell_fits(cell, (notation){decimal, false});
    } else if (!seen->doubt && strpbrk(cell, file->layout.delimiter == ';' ? ".," : ",")) {
        *seen = (evidence){start, io_excerpt_of(cell, strlen(cell))};
    }
}

/* With no header above them, rows like 1,05 and -0,5 are more likely one number each than two. So
 * are any such rows below a header of one name. */
static ocla_status check_lone_commas(const table *file)
{
    const layout *found = &file->layout;
    if (found->delimiter != ',' || found->width != 2 || found->header || file->options->delimiter ||
        file->options->decimal || file->options->header_line)
        return OCLA_OK;
    const char *end = file->text->end, *suspect = NULL;
    for (const char *at = file->text->begin; at < found->body; at = next_line(at, end))
        if (!at_line_end(at, end) && !is_remark(at, end))
            suspect = found->body;
    for (const char *at = found->body; at < end; at = next_line(at, end)) {
        const char *last = line_end(at, end), *comma = memchr(at, ',', (size_t)(last - at));
        double value = 0;
        if (at < last && decimal_read_real(at, last, ',', &value) != last)
            return OCLA_OK;
        if (!suspect && comma &&
            ((last - comma > 2 && comma[1] == '0') ||
             (comma - at == 2 && at[0] == '-' && at[1] == '0')))
            suspect = at;
    }
    if (!suspect)
        return OCLA_OK;
    return FAIL_AT(file->text, suspect,
                   "\"%s\" may be one number or two; pass --decimal comma or --delimiter comma",
                   io_excerpt_of(suspect, (size_t)(line_end(suspect, end) - suspect)).text);
}

/* The first cell with one reading sets the decimal mark, and one like 1,234.5 shows that thousands
 * are separated. Where no cell has a comma the mark is a point, except among semicolons. */
ocla_status choose_notation(table *file, row *cells)
{
    enum { SAMPLE_BYTES = 1 << 14 };
    TRY(check_lone_commas(file));
    const char delimiter = file->layout.delimiter;
    file->style = (notation){file->options->decimal, file->options->decimal != 0};
    const bool commas = (delimiter != ',' || body_holds(file, '"')) && body_holds(file, ',');
    if (!file->style.decimal && !commas && !(delimiter == ';' && body_holds(file, '.')))
        file->style.decimal = '.';
    evidence seen = {0};
    for (const char *at = file->layout.body, *start = at;
         at < file->text->end && (!file->style.decimal || at - file->layout.body < SAMPLE_BYTES);) {
        TRY(next_row(file, cells, &at, file->text->end, &start));
        for (int64_t column = 0; column < cells->count && column < file->layout.width; column++)
            if (file->roles[column] == READ)
                weigh_cell(file, row_cell(cells, column), start, &seen);
    }
    if (!file->style.decimal && seen.doubt)
        return FAIL_AT(
            file->text, seen.doubt,
            "in \"%s\" the mark may be a decimal one or separate thousands; " DECIMAL_ADVICE,
            seen.doubtful.text);
    if (!file->style.decimal)
        file->style.decimal = '.';
    return OCLA_OK;
}
