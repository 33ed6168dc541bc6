/* Arrays as text: tables, and Matrix Market's array form. */
#include "io/decimal.h"
#include "io/formats.h"

#include <string.h>

/* Gathers numbers, so that the stream is called once for many. */
typedef struct printer {
    FILE *stream;
    const io_array *array;
    io_progress *progress;
    int64_t printed;
    size_t used;
    char text[1 << 16];
} printer;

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

static bool flush(printer *out)
{
    const bool written = fwrite(out->text, 1, out->used, out->stream) == out->used;
    out->used = 0;
    if (out->progress && out->printed)
        out->progress((double)out->printed / (double)io_size(out->array));
    return written;
}

static void print_element(printer *out, int64_t i, char between, char after)
{
    char *end = write_element(out->text + out->used, out->array, i, between);
    *end = after;
    out->used = (size_t)(end + 1 - out->text);
    out->printed++;
    if (out->used > sizeof out->text - sizeof(io_numeral))
        flush(out);
}

void market_write(FILE *stream, const io_array *array, io_progress *progress)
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
    printer out = {.stream = stream, .array = array, .progress = progress};
    for (int64_t j = 0; m > 0 && j < n && !ferror(stream); j++)
        for (int64_t i = 0; i < m; i++)
            print_element(&out, i * n + j, ' ', '\n');
    flush(&out);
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

void io_print(FILE *stream, const io_array *array, const io_labels *labels, char delimiter,
              io_progress *progress)
{
    const int rank = array->shape.rank;
    const int64_t size = io_size(array), n = rank > 1 ? array->shape.extents[rank - 1] : 1;
    for (int64_t j = 0; labels && j <= n; j++)
        print_name(stream, labels->headings[j], (char)(j < n ? delimiter : '\n'));
    printer out = {.stream = stream, .array = array, .progress = progress};
    for (int64_t first = 0; first < size && !ferror(stream); first += n) {
        if (rank > 2 && first / n % array->shape.extents[rank - 2] == 0 && flush(&out))
            print_index(stream, array, first);
        if (labels && flush(&out))
            print_name(stream, labels->rows[first / n], delimiter);
        for (int64_t j = 0; j < n; j++)
            print_element(&out, first + j, 0, (char)(j + 1 < n ? delimiter : '\n'));
    }
    flush(&out);
}
