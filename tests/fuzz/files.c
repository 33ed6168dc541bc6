/* libFuzzer's target for the readers. Whatever they accept must be a sound array, no larger than
 * its file allows, and whatever they refuse must have a message that names the file. */
#include "io/formats.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void check_array(io_array *array, size_t file_bytes)
{
    require((size_t)(array->sparse ? array->entries : io_size(array)) <= 2 * file_bytes);
    for (int64_t i = 0; i < array->entries; i++)
        require(array->rows[i] >= 0 && array->rows[i] < array->shape.extents[0] &&
                array->columns[i] >= 0 && array->columns[i] < array->shape.extents[1]);
    if (io_size(array) > 1 << 10)
        return;
    require(io_make_row_major(array) == OCLA_OK);
    for (int64_t i = 0; i < io_size(array); i++)
        require(io_numeral_of(array, i).text[0] != '\0');
    io_convert(array, (ocla_dtype)(OCLA_F16 + file_bytes % OCLA_U64));
}

static void parse(const uint8_t *data, size_t size, const io_options *options)
{
    const io_bytes bytes = {malloc(size + !size), size, false};
    require(bytes.data != NULL);
    memcpy(bytes.data, data, size);
    io_array array;
    if (io_parse("fuzz", bytes, options, &array) == OCLA_OK)
        check_array(&array, size);
    else
        require(strncmp(io_last_error(), "fuzz:", 5) == 0 && !array.values);
    io_free(&array);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const ignored[] = {"1", NULL};
    static const io_options options[] = {{.ignored = ignored},
                                         {.decimal = ',', .finite = true},
                                         {.header_line = 1},
                                         {.header_line = IO_NO_HEADER, .delimiter = ' '},
                                         {.dtype = OCLA_I64}};
    parse(data, size, NULL);
    parse(data, size, &options[size % (sizeof options / sizeof *options)]);
    return 0;
}
