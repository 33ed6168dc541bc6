/* Which of a table's columns are read, and what they are called. */
#include "io/decimal.h"
#include "io/formats.h"
#include "io/table.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool same_name(const char *name, const char *wanted, bool exactly)
{
    return (exactly ? strcmp(name, wanted) : strcasecmp(name, wanted)) == 0;
}

static ocla_status no_such_column(const io_array *array, const char *wanted)
{
    char list[IO_MESSAGE_BYTES / 2] = "";
    size_t length = 0;
    for (int64_t column = 0; column < array->column_count && length < sizeof list; column++) {
        const char *name = array->names ? array->names[column] : "";
        length += (size_t)snprintf(list + length, sizeof list - length, "%s%lld%s%s",
                                   column ? ", " : "", (long long)array->places[column],
                                   *name ? " " : "", io_excerpt_of(name, strlen(name)).text);
    }
    return FAIL(OCLA_ERROR_ARGUMENT, "there is no column \"%s\"; the columns are %s%s", wanted,
                list, length < sizeof list ? "" : "...");
}

ocla_status io_find_column(const io_array *array, const char *wanted, int64_t *column)
{
    for (int exactly = 1; array->names && exactly >= 0; exactly--) {
        *column = -1;
        for (int64_t each = 0; each < array->column_count; each++) {
            if (!same_name(array->names[each], wanted, exactly))
                continue;
            if (*column >= 0)
                return FAIL(OCLA_ERROR_ARGUMENT,
                            "columns %lld and %lld are both called \"%s\"; give a number",
                            (long long)array->places[*column], (long long)array->places[each],
                            wanted);
            *column = each;
        }
        if (*column >= 0)
            return OCLA_OK;
    }
    const char *end = wanted + strlen(wanted);
    uint64_t place = 0;
    if (decimal_read_integer(wanted, end, '.', OCLA_U64, &place) == end)
        for (*column = 0; *column < array->column_count; ++*column)
            if ((uint64_t)array->places[*column] == place)
                return OCLA_OK;
    return no_such_column(array, wanted);
}

/* Gives the array every column of the file, and each its role. */
static ocla_status list_columns(table *file, row *cells)
{
    const layout *found = &file->layout;
    io_array *array = file->array;
    TRY(resize(&file->roles, found->width, sizeof *file->roles));
    TRY(resize(&array->places, found->width, sizeof *array->places));
    if (found->header) {
        const char *at = found->header;
        TRY(row_split(cells, found->delimiter, &at, file->text->end));
        TRY(resize(&array->names, found->width, sizeof *array->names));
    }
    for (int64_t column = 0; column < found->width; column++) {
        const char *name = found->header && column + found->shift >= 0
                               ? row_cell(cells, column + found->shift)
                               : "";
        if (found->header && !(array->names[column] = strdup(name)))
            return OUT_OF_MEMORY();
        array->places[array->column_count++] = column + 1;
        file->roles[column] = column < found->margin && !*name ? EMPTY : READ;
    }
    /* R and pandas put row labels in a first column that has no name. */
    if (found->header && found->margin == 0 && found->width > 1 && !*array->names[0])
        file->roles[0] = IGNORED;
    return OCLA_OK;
}

/* A column with no name, and nothing in the first row, must be empty throughout: it is a gap. */
static ocla_status find_gaps(table *file, row *cells)
{
    const char *at = file->layout.body;
    TRY(row_split(cells, file->layout.delimiter, &at, file->text->end));
    for (int64_t column = 0;
         file->array->names && column < cells->count && column < file->layout.width; column++)
        if (file->roles[column] == READ && !*file->array->names[column] &&
            !*row_cell(cells, column))
            file->roles[column] = EMPTY;
    return OCLA_OK;
}

static ocla_status ignore_columns(table *file)
{
    const io_array *array = file->array;
    const io_options *options = file->options;
    int64_t target = -1;
    /* A target that is missing, or shares its name, is looked for again among those left. */
    if (options->target && io_find_column(array, options->target, &target) != OCLA_OK) {
        target = -1;
        io_set_error("%s", "");
    }
    for (const char *const *wanted = options->ignored; wanted && *wanted; wanted++) {
        int64_t column = 0;
        if (io_find_column(array, *wanted, &column) != OCLA_OK)
            return FAIL(OCLA_ERROR_ARGUMENT, "%s: %s", file->text->name, io_last_error());
        if (column == target)
            return FAIL(OCLA_ERROR_ARGUMENT, "%s: --target %s and --ignore %s name the same column",
                        file->text->name, options->target, *wanted);
        file->roles[column] = IGNORED;
    }
    return OCLA_OK;
}

static ocla_status drop_columns(table *file)
{
    io_array *array = file->array;
    array->column_count = 0;
    for (int64_t column = 0; column < file->layout.width; column++) {
        if (array->names && file->roles[column] == READ)
            array->names[array->column_count] = array->names[column];
        else if (array->names)
            free(array->names[column]);
        if (file->roles[column] == READ)
            array->places[array->column_count++] = column + 1;
    }
    return array->column_count
               ? OCLA_OK
               : FAIL(OCLA_ERROR_FILE, "%s: no column is left to read", file->text->name);
}

ocla_status choose_columns(table *file, row *cells)
{
    TRY(list_columns(file, cells));
    TRY(find_gaps(file, cells));
    TRY(ignore_columns(file));
    return drop_columns(file);
}
