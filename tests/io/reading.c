#include "reading.h"

#include "io/formats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

content text_content(const char *text)
{
    return (content){text, strlen(text)};
}

/* From a block of the exact size, so that the sanitizers see any read beyond it. */
static ocla_status parse(const char *name, content file, const io_options *options, io_array *array)
{
    const io_bytes bytes = {malloc(file.size + !file.size), file.size, false};
    if (!bytes.data)
        abort();
    memcpy(bytes.data, file.bytes, file.size);
    return io_parse(name, bytes, options, array);
}

io_array read_content(const char *name, content file, const io_options *options)
{
    io_array array;
    if (parse(name, file, options, &array) != OCLA_OK)
        cr_assert_fail("%s, in:\n%.*s", io_last_error(), file.size < 200 ? (int)file.size : 200,
                       file.bytes);
    return array;
}

void require_refusal(const char *name, content file, const io_options *options, const char *cause)
{
    io_array array;
    const ocla_status status = parse(name, file, options, &array);
    cr_expect(status != OCLA_OK && !array.values && strstr(io_last_error(), cause),
              "expected \"%s\", but got \"%s\", for:\n%.*s", cause,
              status ? io_last_error() : "success", file.size < 200 ? (int)file.size : 200,
              file.bytes);
    io_free(&array);
}

void require_array(const char *label, io_array array, ocla_shape shape, const wide *values)
{
    cr_assert_eq(io_make_row_major(&array), OCLA_OK);
    cr_assert_eq(array.shape.rank, shape.rank, "rank %d: %s", array.shape.rank, label);
    for (int axis = 0; axis < shape.rank; axis++)
        cr_assert_eq(array.shape.extents[axis], shape.extents[axis], "axis %d: %s", axis, label);
    for (int64_t i = 0; i < io_size(&array); i++) {
        const wide value = element_load(array.dtype, array.values, i);
        if (value != values[i] && !(isnan(creall(value)) && isnan(creall(values[i]))))
            cr_assert_fail("element %lld is %.21Lg%+Lgi: %s", (long long)i, creall(value),
                           cimagl(value), label);
    }
    io_free(&array);
}
