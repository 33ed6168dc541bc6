/* Reads Matrix Market files: a banner, comments, a line of sizes, and an entry on each line. */
#include "io/decimal.h"
#include "io/formats.h"
#include "io/pieces.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef enum field { REAL, DOUBLE, COMPLEX, INTEGER, UNSIGNED, PATTERN } field;
typedef enum symmetry { GENERAL, SYMMETRIC, SKEW_SYMMETRIC, HERMITIAN } symmetry;

typedef struct market {
    const io_text *text;
    io_array *array;
    field field;
    symmetry symmetry;
    const char *size_line, *body;
    int64_t stored; /* entries that the file should hold */
    int value_words;
} market;

/* A real, a part of a complex number, or an integer's bits. */
typedef union number {
    double real;
    uint64_t bits;
} number;

static bool ends_word(const char *at, const char *end)
{
    return at_line_end(at, end) || is_blank(*at);
}

/* The next word on the line, which may be empty. */
static io_excerpt take_word(const char **at, const char *end)
{
    const char *word = skip_blanks(*at, end);
    for (*at = word; !ends_word(*at, end);)
        ++*at;
    return io_excerpt_of(word, (size_t)(*at - word));
}

/* Passes blank lines and comments. */
static inline const char *next_entry(const char *at, const char *end)
{
    at = skip_blanks(at, end);
    while (at < end && (at_line_end(at, end) || *at == '%'))
        at = skip_blanks(next_line(at, end), end);
    return at;
}

/* Just after the banner's first word, or NULL. Some programs write one percent sign. */
static const char *find_banner(const io_text *text)
{
    for (const char *at = text->begin; at < text->end; at = next_line(at, text->end)) {
        const io_excerpt word = take_word(&at, text->end);
        if (word.text[0] == '%' &&
            strcasecmp(word.text + strspn(word.text, "%"), "MatrixMarket") == 0)
            return at;
        if (word.text[0] != '%' && word.text[0] != '\0')
            break;
    }
    return NULL;
}

bool market_recognises(const io_text *text)
{
    return find_banner(text) != NULL;
}

static ocla_status choose(const io_text *text, const char **at, const char *words, int *index)
{
    const io_excerpt word = take_word(at, text->end);
    *index = io_find_word(word.text, words);
    return *index >= 0
               ? OCLA_OK
               : FAIL_AT(text, *at, "the banner has \"%s\" where it needs %s", word.text, words);
}

static ocla_status read_banner(market *file)
{
    static const ocla_dtype dtypes[] = {OCLA_F64, OCLA_F64, OCLA_C128,
                                        OCLA_I64, OCLA_U64, OCLA_F64};
    const io_text *text = file->text;
    const char *at = find_banner(text);
    if (!at)
        return FAIL_AT(text, text->begin,
                       "the banner is missing; it is a line such as "
                       "\"%%%%MatrixMarket matrix array real general\"");
    int vector = 0, coordinate = 0, values = 0, mirror = 0;
    TRY(choose(text, &at, "matrix|vector", &vector));
    TRY(choose(text, &at, "array|coordinate", &coordinate));
    TRY(choose(text, &at, "real|double|complex|integer|unsigned-integer|pattern", &values));
    TRY(choose(text, &at, vector ? "general" : "general|symmetric|skew-symmetric|hermitian",
               &mirror));
    if (values == PATTERN && !coordinate)
        return FAIL_AT(text, at, "only a coordinate file can be a pattern");
    if (values == UNSIGNED && mirror == SKEW_SYMMETRIC)
        return FAIL_AT(text, at, "unsigned integers cannot be skew-symmetric");
    file->field = (field)values;
    file->symmetry = (symmetry)mirror;
    file->value_words = values == PATTERN ? 0 : values == COMPLEX ? 2 : 1;
    file->size_line = next_entry(next_line(at, text->end), text->end);
    *file->array = (io_array){.dtype = dtypes[values],
                              .shape = {vector ? 1 : 2, {1, 1}},
                              .sparse = coordinate,
                              .column_major = !coordinate};
    return OCLA_OK;
}

/* Reads the next word, or gives NULL. */
static inline const char *read_number(const char *at, const char *end, ocla_dtype dtype,
                                      number *value)
{
    at = skip_blanks(at, end);
    at = dtype == OCLA_I64 || dtype == OCLA_U64
             ? decimal_read_integer(at, end, '.', dtype, &value->bits)
             : decimal_read_real(at, end, '.', &value->real);
    return at && ends_word(at, end) ? at : NULL;
}

static ocla_status wrong_word(const io_text *text, const char *at, const char *wanted)
{
    const io_excerpt word = take_word(&at, text->end);
    if (word.text[0] == '\0')
        return FAIL_AT(text, at, "the line ends where it needs %s", wanted);
    return FAIL_AT(text, at, "\"%s\" stands where the line needs %s", word.text, wanted);
}

static inline ocla_status end_line(const io_text *text, const char **at)
{
    const char *rest = skip_blanks(*at, text->end);
    if (!at_line_end(rest, text->end) && *rest != '%')
        return wrong_word(text, rest, "to end");
    *at = next_line(rest, text->end);
    return OCLA_OK;
}

static ocla_status read_sizes(market *file)
{
    static const char *const wanted[] = {"the number of rows", "the number of columns",
                                         "the number of entries"};
    io_array *array = file->array;
    int64_t *const sizes[] = {&array->shape.extents[0], &array->shape.extents[1], &file->stored};
    const bool present[] = {true, array->shape.rank == 2, array->sparse};
    const char *at = file->size_line;
    for (int i = 0; i < 3; i++) {
        number size = {.bits = 1};
        const char *after = present[i] ? read_number(at, file->text->end, OCLA_I64, &size) : at;
        if (!after || size.bits > INT64_MAX)
            return wrong_word(file->text, at, wanted[i]);
        *sizes[i] = (int64_t)size.bits;
        at = after;
    }
    TRY(end_line(file->text, &at));
    file->body = at;
    const int64_t m = array->shape.extents[0], n = array->shape.extents[1];
    if (!shape_fits(array->shape))
        return FAIL_AT(file->text, file->size_line, "the matrix has more than 2^58 elements");
    if (file->symmetry != GENERAL && m != n)
        return FAIL_AT(file->text, file->size_line, "a matrix with a symmetry must be square");
    if (!array->sparse)
        file->stored = file->symmetry == GENERAL
                           ? m * n
                           : n * (file->symmetry == SKEW_SYMMETRIC ? n - 1 : n + 1) / 2;
    return OCLA_OK;
}

static inline ocla_status read_index(const market *file, const char **at, int axis, int64_t *index)
{
    const int64_t extent = file->array->shape.extents[axis];
    number value = {.bits = 1};
    const char *after =
        axis < file->array->shape.rank ? read_number(*at, file->text->end, OCLA_I64, &value) : *at;
    if (!after || value.bits - 1 >= (uint64_t)extent) {
        char wanted[2 * DECIMAL_BYTES];
        snprintf(wanted, sizeof wanted, "a %s from 1 to %lld", axis ? "column" : "row",
                 (long long)extent);
        return wrong_word(file->text, *at, wanted);
    }
    *index = (int64_t)value.bits - 1;
    *at = after;
    return OCLA_OK;
}

static int numbers_in_value(const market *file)
{
    return file->field == COMPLEX ? 2 : 1;
}

static bool is_zero(const market *file, const number *value)
{
    return file->field == INTEGER
               ? value->bits == 0
               : value[0].real == 0 && value[numbers_in_value(file) - 1].real == 0;
}

static inline ocla_status read_entry(const market *file, const char **at, int64_t slot)
{
    const io_array *array = file->array;
    if (array->sparse) {
        TRY(read_index(file, at, 0, &array->rows[slot]));
        TRY(read_index(file, at, 1, &array->columns[slot]));
    }
    number *value = (number *)array->values + slot * numbers_in_value(file);
    value->real = 1;
    for (int part = 0; part < file->value_words; part++) {
        const char *after = read_number(*at, file->text->end, array->dtype, value + part);
        if (!after)
            return wrong_word(file->text, *at,
                              file->field == INTEGER || file->field == UNSIGNED
                                  ? "a 64-bit integer"
                                  : "a number that a double can hold");
        *at = after;
    }
    if (file->symmetry == SKEW_SYMMETRIC && array->sparse &&
        array->rows[slot] == array->columns[slot] && !is_zero(file, value))
        return FAIL_AT(file->text, *at, "a skew-symmetric matrix has only zeros on its diagonal");
    return end_line(file->text, at);
}

static ocla_status read_entries(const void *job, piece *part)
{
    const char *const end = part->end;
    int64_t slot = part->first;
    for (const char *at = next_entry(part->begin, end); at < end; at = next_entry(at, end)) {
        TRY(read_entry(job, &at, slot++));
        piece_advance(part, at);
    }
    part->count = slot - part->first;
    return OCLA_OK;
}

static const char *find_entry(const market *file, int64_t index)
{
    const char *at = next_entry(file->body, file->text->end);
    for (; index > 0; index--)
        at = next_entry(next_line(at, file->text->end), file->text->end);
    return at;
}

static ocla_status make_room(io_array *array, int64_t entries)
{
    if (array->sparse) {
        TRY(resize(&array->rows, entries, sizeof *array->rows));
        TRY(resize(&array->columns, entries, sizeof *array->columns));
    }
    return resize(&array->values, entries, ocla_dtype_size(array->dtype));
}

static ocla_status too_few(const market *file, const char *bound, int64_t found)
{
    return FAIL_AT(file->text, file->size_line,
                   "this line claims %lld entries, but the file holds %s%lld",
                   (long long)file->stored, bound, (long long)found);
}

static ocla_status read_body(const market *file, io_progress *progress)
{
    io_array *array = file->array;
    const int words = file->value_words + (array->sparse ? array->shape.rank : 0);
    pieces all;
    pieces_cut(&all, file->body, file->text->end, 2 * words, false);
    if (file->stored > all.slots)
        return too_few(file, "at most ", all.slots);
    TRY(make_room(array, all.slots));
    TRY(pieces_read(&all, read_entries, file, progress));
    if (all.records < file->stored)
        return too_few(file, "", all.records);
    if (all.records > file->stored)
        return FAIL_AT(file->text, find_entry(file, file->stored),
                       "there are more entries than the %lld that line %lld claims",
                       (long long)file->stored, line_number(file->text, file->size_line));
    pieces_close_gaps(&all, array->values, ocla_dtype_size(array->dtype));
    if (array->sparse) {
        pieces_close_gaps(&all, array->rows, sizeof *array->rows);
        pieces_close_gaps(&all, array->columns, sizeof *array->columns);
        array->entries = file->stored;
    }
    return OCLA_OK;
}

/* Sets the value across the diagonal from a stored one. */
static void reflect(const market *file, const number *stored, number *image)
{
    for (int part = 0; part < numbers_in_value(file); part++) {
        image[part] = stored[part];
        if (file->symmetry == SKEW_SYMMETRIC && file->field == INTEGER)
            image[part].bits = 0 - stored[part].bits;
        else if (file->symmetry == SKEW_SYMMETRIC || (file->symmetry == HERMITIAN && part == 1))
            image[part].real = 0 - stored[part].real;
    }
}

/* The format stores the lower triangle. The upper one alone means the same, but a file with
 * entries in both may list each pair twice, or be no symmetric matrix at all. */
static ocla_status reflect_sparse(const market *file)
{
    io_array *array = file->array;
    int64_t below = 0, above = 0;
    for (int64_t i = 0; i < file->stored; i++) {
        below += array->rows[i] > array->columns[i];
        above += array->rows[i] < array->columns[i];
        if (below && above)
            return FAIL_AT(file->text, find_entry(file, i),
                           "there are entries on both sides of the diagonal; keep one "
                           "triangle, or change the banner to \"general\"");
    }
    TRY(make_room(array, file->stored + below + above));
    number *values = array->values;
    const int width = numbers_in_value(file);
    for (int64_t i = 0; i < file->stored; i++)
        if (array->rows[i] != array->columns[i]) {
            array->rows[array->entries] = array->columns[i];
            array->columns[array->entries] = array->rows[i];
            reflect(file, values + i * width, values + array->entries++ * width);
        }
    return OCLA_OK;
}

static ocla_status reflect_dense(const market *file)
{
    const int64_t n = file->array->shape.extents[0], width = numbers_in_value(file);
    number *full = calloc((size_t)(n * n * width) + 1, sizeof *full);
    if (!full)
        return OUT_OF_MEMORY();
    const number *stored = file->array->values;
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = j + (file->symmetry == SKEW_SYMMETRIC); i < n; i++, stored += width) {
            reflect(file, stored, full + (i * n + j) * width);
            memcpy(full + (j * n + i) * width, stored, (size_t)width * sizeof *full);
        }
    free(file->array->values);
    file->array->values = full;
    return OCLA_OK;
}

ocla_status market_read(const io_text *text, io_progress *progress, io_array *array)
{
    market file = {.text = text, .array = array};
    TRY(read_banner(&file));
    TRY(read_sizes(&file));
    TRY(read_body(&file, progress));
    if (file.symmetry == GENERAL)
        return OCLA_OK;
    return array->sparse ? reflect_sparse(&file) : reflect_dense(&file);
}
