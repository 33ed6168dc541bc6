/* NumPy's format: a magic string, a version, the length of a header, the header, which is a Python
 * dictionary such as {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4)}, and the values. */
#include "io/decimal.h"
#include "io/formats.h"

#include <string.h>

enum { MAGIC_BYTES = sizeof NPY_MAGIC - 1, ALIGNMENT = 64 };

typedef struct header {
    const char *name, *at, *end;
    bool swapped, boolean;
} header;

static char native_order(void)
{
    const uint16_t one = 1;
    return *(const char *)&one ? '<' : '>';
}

/* Passes the token, if it comes next. */
static bool accept(header *text, const char *token)
{
    while (text->at < text->end && (is_blank(*text->at) || at_line_end(text->at, text->end)))
        text->at++;
    const size_t length = strlen(token);
    if ((size_t)(text->end - text->at) < length || memcmp(text->at, token, length) != 0)
        return false;
    text->at += length;
    return true;
}

static ocla_status malformed(const header *text)
{
    return FAIL(OCLA_ERROR_FILE, "%s: the .npy header is malformed at \"%s\"", text->name,
                io_excerpt_of(text->at, (size_t)(text->end - text->at)).text);
}

static ocla_status read_string(header *text, io_excerpt *string)
{
    if (!accept(text, "'") && !accept(text, "\""))
        return malformed(text);
    const char *close = memchr(text->at, text->at[-1], (size_t)(text->end - text->at));
    if (!close)
        return malformed(text);
    *string = io_excerpt_of(text->at, (size_t)(close - text->at));
    text->at = close + 1;
    return OCLA_OK;
}

static ocla_status read_dtype(header *text, io_array *array)
{
    if (accept(text, "["))
        return FAIL(OCLA_ERROR_FILE, "%s: the array holds records; save plain numbers", text->name);
    io_excerpt string;
    TRY(read_string(text, &string));
    const char order = string.text[0];
    const char *code = string.text + (order && strchr("<>|=", order));
    text->swapped = (order == '<' || order == '>') && order != native_order();
    text->boolean = strcmp(code, "b1") == 0;
    for (array->dtype = OCLA_F16; ocla_dtype_size(array->dtype); array->dtype++) {
        char known[DECIMAL_BYTES];
        snprintf(known, sizeof known, "%c%zu", io_kind(array->dtype),
                 ocla_dtype_size(array->dtype));
        if (strcmp(text->boolean ? "u1" : code, known) == 0)
            return OCLA_OK;
    }
    return FAIL(OCLA_ERROR_FILE,
                "%s: the dtype '%s' is not supported; save bools, integers, float16 to float64, "
                "complex64 or complex128",
                text->name, string.text);
}

static ocla_status read_shape(header *text, ocla_shape *shape)
{
    if (!accept(text, "("))
        return malformed(text);
    shape->rank = 0;
    for (bool more = true; !accept(text, ")"); more = accept(text, ",")) {
        uint64_t extent = 0;
        const char *after = decimal_read_integer(text->at, text->end, '.', OCLA_I64, &extent);
        if (!more || !after || extent > INT64_MAX)
            return malformed(text);
        if (shape->rank == OCLA_MAX_RANK)
            return FAIL(OCLA_ERROR_FILE, "%s: the array has more than %d axes", text->name,
                        OCLA_MAX_RANK);
        shape->extents[shape->rank++] = (int64_t)extent;
        text->at = after;
        accept(text, "L"); /* Python 2 */
    }
    return OCLA_OK;
}

static ocla_status read_dictionary(header *text, io_array *array)
{
    bool has_order = false, has_shape = false;
    if (!accept(text, "{"))
        return malformed(text);
    for (bool more = true; !accept(text, "}"); more = accept(text, ",")) {
        io_excerpt key;
        TRY(more ? read_string(text, &key) : malformed(text));
        if (!accept(text, ":"))
            return malformed(text);
        if (strcmp(key.text, "descr") == 0) {
            TRY(read_dtype(text, array));
        } else if (strcmp(key.text, "shape") == 0) {
            TRY(read_shape(text, &array->shape));
            has_shape = true;
        } else {
            array->column_major = accept(text, "True");
            has_order = array->column_major || accept(text, "False");
            if (!has_order || strcmp(key.text, "fortran_order") != 0)
                return malformed(text);
        }
    }
    if (!array->dtype || !has_order || !has_shape)
        return FAIL(OCLA_ERROR_FILE, "%s: the .npy header lacks descr, fortran_order or shape",
                    text->name);
    return OCLA_OK;
}

static ocla_status find_header(const io_bytes *file, header *text)
{
    const unsigned char *bytes = (const unsigned char *)file->data;
    if (file->size < MAGIC_BYTES + 6 || memcmp(bytes, NPY_MAGIC, MAGIC_BYTES) != 0)
        return FAIL(OCLA_ERROR_FILE, "%s: this does not start as an .npy file does", text->name);
    const int version = bytes[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return FAIL(OCLA_ERROR_FILE, "%s: this is .npy version %d; 1 to 3 are supported",
                    text->name, version);
    const size_t start = MAGIC_BYTES + (version == 1 ? 4 : 6);
    size_t length = 0;
    for (size_t i = start - 1; i >= MAGIC_BYTES + 2; i--)
        length = length << 8 | bytes[i];
    if (length > file->size - start)
        return FAIL(OCLA_ERROR_FILE, "%s: the file ends within its header", text->name);
    text->at = file->data + start;
    text->end = text->at + length;
    return OCLA_OK;
}

/* Inlined with a constant width, the inner loop becomes one instruction. */
static inline void copy_reversed(char *restrict to, const char *restrict from, size_t bytes,
                                 size_t width)
{
    for (size_t i = 0; i < bytes; i += width)
        for (size_t j = 0; j < width; j++)
            to[i + j] = from[i + width - 1 - j];
}

static void copy_values(const header *text, char *to, size_t bytes, size_t width)
{
    if (text->boolean)
        for (size_t i = 0; i < bytes; i++)
            to[i] = (char)(text->end[i] != 0);
    else if (!text->swapped || width == 1)
        memcpy(to, text->end, bytes);
    else if (width == 2)
        copy_reversed(to, text->end, bytes, 2);
    else if (width == 4)
        copy_reversed(to, text->end, bytes, 4);
    else
        copy_reversed(to, text->end, bytes, 8);
}

ocla_status npy_read(const char *name, io_array *array)
{
    header text = {.name = name};
    TRY(find_header(&array->file, &text));
    TRY(read_dictionary(&text, array));
    if (!shape_fits(array->shape))
        return FAIL(OCLA_ERROR_FILE, "%s: the header claims more than 2^58 elements", name);
    const size_t offset = (size_t)(text.end - array->file.data),
                 item = ocla_dtype_size(array->dtype);
    const uint64_t bytes = (uint64_t)io_size(array) * item;
    if (bytes > array->file.size - offset)
        return FAIL(OCLA_ERROR_FILE,
                    "%s: the header claims %llu bytes of values, but the file holds %zu", name,
                    (unsigned long long)bytes, array->file.size - offset);
    if (!text.swapped && !text.boolean && offset % item == 0) {
        array->values = array->file.data + offset;
        return OCLA_OK;
    }
    TRY(resize(&array->values, io_size(array), item));
    copy_values(&text, array->values, (size_t)bytes,
                io_kind(array->dtype) == 'c' ? item / 2 : item);
    bytes_release(&array->file);
    return OCLA_OK;
}

void npy_write(FILE *stream, const io_array *array, io_progress *progress)
{
    enum { PREFIX_BYTES = MAGIC_BYTES + 4, BLOCK_BYTES = 1 << 24 };
    const size_t item = ocla_dtype_size(array->dtype);
    char text[(OCLA_MAX_RANK + 4) * DECIMAL_BYTES];
    int length = sprintf(text, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                         item == 1 ? '|' : native_order(), io_kind(array->dtype), item);
    for (int axis = 0; axis < array->shape.rank; axis++)
        length += sprintf(text + length, "%s%lld", axis ? ", " : "",
                          (long long)array->shape.extents[axis]);
    length += sprintf(text + length, "%s), }", array->shape.rank == 1 ? "," : "");
    const int padded = (PREFIX_BYTES + length + ALIGNMENT) / ALIGNMENT * ALIGNMENT - PREFIX_BYTES;
    fprintf(stream, "%s%c%c%c%c%-*s\n", NPY_MAGIC, 1, 0, padded & 0xff, padded >> 8, padded - 1,
            text);

    const size_t bytes = (size_t)io_size(array) * item;
    for (size_t done = 0; done < bytes && !ferror(stream);) {
        done += fwrite((const char *)array->values + done, 1,
                       bytes - done < BLOCK_BYTES ? bytes - done : BLOCK_BYTES, stream);
        if (progress)
            progress((double)done / (double)bytes);
    }
}
