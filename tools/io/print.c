/* Arrays as text: tables, and Matrix Market's array form. */
#include "io/decimal.h"
#include "io/formats.h"
#include "io/parallel.h"

#include <stdlib.h>
#include <string.h>

/* `between` separates a complex number's parts; without it, the number is written as 1+2j. */
static char *write_element(char *at, const io_array *array, int64_t i, char between)
{
    const ocla_dtype dtype = array->dtype;
    const bool single = dtype != OCLA_F64 && dtype != OCLA_C128;
    if (dtype == OCLA_F16 || dtype == OCLA_F32 || dtype == OCLA_F64)
        return decimal_write_real(at, io_real(dtype, array->values, i), single);
    if (dtype != OCLA_C64 && dtype != OCLA_C128) {
        const io_integer value = io_integer_at(dtype, array->values, i);
        return decimal_write_integer(at, value.magnitude, value.negative);
    }
    at = decimal_write_real(at, io_real(dtype, array->values, 2 * i), single);
    char imaginary[DECIMAL_BYTES];
    const size_t length =
        (size_t)(decimal_write_real(imaginary, io_real(dtype, array->values, 2 * i + 1), single) -
                 imaginary);
    if (between || *imaginary != '-')
        *at++ = (char)(between ? between : '+');
    memcpy(at, imaginary, length);
    at[length] = 'j';
    return at + length + !between;
}

io_numeral io_numeral_of(const io_array *array, int64_t i)
{
    io_numeral numeral;
    *write_element(numeral.text, array, i, 0) = '\0';
    return numeral;
}

enum { BLOCK_ELEMENTS = 1 << 15, ROWS_AHEAD = 8 };

/* The text is lines of `width` elements. Matrix Market's go down the array's columns. */
typedef struct printer {
    FILE *stream;
    const io_array *array;
    io_progress *progress;
    int64_t width;
    char delimiter;
    bool market;
} printer;

/* One thread's part of the text. */
typedef struct block {
    const printer *out;
    int64_t first, count;
    char *text, *end;
} block;

static void *format_block(void *argument)
{
    block *part = argument;
    const printer *out = part->out;
    const io_array *array = out->array;
    const int64_t m = out->market && array->shape.rank == 2 ? array->shape.extents[0]
                                                            : io_size(array),
                  n = io_size(array) / m;
    int64_t i = part->first % m, j = part->first / m, in_line = part->first % out->width;
    const size_t bytes = ocla_dtype_size(array->dtype);
    char *at = part->text;
    for (int64_t left = part->count; left > 0; left--) {
        if (i + ROWS_AHEAD < m) /* a CPU does not foresee steps down a column */
            __builtin_prefetch((const char *)array->values +
                               (size_t)((i + ROWS_AHEAD) * n + j) * bytes);
        at = write_element(at, array, i * n + j, out->market ? ' ' : 0);
        in_line = in_line + 1 < out->width ? in_line + 1 : 0;
        *at++ = (char)(in_line ? out->delimiter : '\n');
        j += i + 1 == m;
        i = i + 1 < m ? i + 1 : 0;
    }
    part->end = at;
    return NULL;
}

static ocla_status print_elements(const printer *out, int64_t first, int64_t count)
{
    const int threads = threads_for(count / BLOCK_ELEMENTS);
    const int64_t each = count < BLOCK_ELEMENTS ? count : BLOCK_ELEMENTS, last = first + count;
    io_numeral *room = NULL;
    TRY(resize(&room, threads * each, sizeof *room));
    while (first < last && !ferror(out->stream)) {
        block blocks[MOST_THREADS];
        int used = 0;
        for (; used < threads && first < last; first += blocks[used++].count)
            blocks[used] = (block){out, first, last - first < each ? last - first : each,
                                   (char *)(room + used * each), NULL};
        in_parallel(format_block, blocks, used, sizeof *blocks);
        for (const block *part = blocks; part < blocks + used; part++)
            if (fwrite(part->text, (size_t)(part->end - part->text), 1, out->stream) &&
                out->progress)
                out->progress((double)first / (double)io_size(out->array));
    }
    free(room);
    return OCLA_OK;
}

ocla_status market_write(FILE *stream, const io_array *array, io_progress *progress)
{
    const int64_t m = array->shape.rank > 0 ? array->shape.extents[0] : 1;
    const int64_t n = array->shape.rank > 1 ? array->shape.extents[1] : 1;
    const char kind = io_kind(array->dtype);
    const char *field = kind == 'f'                ? "real"
                        : kind == 'c'              ? "complex"
                        : array->dtype == OCLA_U64 ? "unsigned-integer"
                                                   : "integer";
    fprintf(stream, "%%%%MatrixMarket matrix array %s general\n%lld %lld\n", field, (long long)m,
            (long long)n);
    return print_elements(&(printer){stream, array, progress, .width = 1, .market = true}, 0,
                          m * n);
}

/* Always quoted, and after an apostrophe where a spreadsheet would take it for a formula. */
static void print_name(FILE *stream, const char *name, char after)
{
    fputs(*name && strchr("=+-@\t\r", *name) ? "\"'" : "\"", stream);
    for (; *name; name++)
        fprintf(stream, *name == '"' ? "\"%c" : "%c", *name);
    fprintf(stream, "\"%c", after);
}

/* Heads each matrix of a stack with its index: "# [1, 0]". */
static void print_index(FILE *stream, const io_array *array, int64_t element)
{
    int64_t stride = io_size(array);
    fputs(element ? "\n# [" : "# [", stream);
    for (int axis = 0; axis < array->shape.rank - 2; axis++) {
        stride /= array->shape.extents[axis];
        fprintf(stream, "%s%lld", axis ? ", " : "",
                (long long)(element / stride % array->shape.extents[axis]));
    }
    fputs("]\n", stream);
}

ocla_status io_print(FILE *stream, const io_array *array, const io_labels *labels, char delimiter,
                     io_progress *progress)
{
    const int rank = array->shape.rank;
    const int64_t size = io_size(array), n = rank > 1 ? array->shape.extents[rank - 1] : 1;
    for (int64_t j = 0; labels && j <= n; j++)
        print_name(stream, labels->headings[j], (char)(j < n ? delimiter : '\n'));
    const printer out = {stream, array, progress, n, delimiter, false};
    const int64_t unbroken = labels ? n : rank > 2 ? array->shape.extents[rank - 2] * n : size;
    for (int64_t part = 0, first = 0; first < size && !ferror(stream); part++, first += unbroken) {
        if (labels)
            print_name(stream, labels->rows[part], delimiter);
        else if (rank > 2)
            print_index(stream, array, first);
        TRY(print_elements(&out, first, unbroken));
    }
    return OCLA_OK;
}
