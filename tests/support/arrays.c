/* Making test arrays and reading them back. */
#include "support/support.h"

#include "base/dtype.h"
#include "layout/shape.h"
#include "layout/strides.h"
#include "runtime/buffers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Every floating dtype reads these bytes as NaN, so a stray read shows as well as a stray write. */
enum { GUARD_BYTE = 0xff, GUARD_ELEMENTS = 8 };

static void *scratch(int64_t count, ocla_dtype dtype)
{
    void *memory = calloc((size_t)count + 1, ocla_dtype_size(dtype));
    if (!memory)
        abort();
    return memory;
}

static ocla_array upload_and_free(ocla_dtype dtype, ocla_shape shape, void *data)
{
    ocla_array a = {0};
    REQUIRE_OK(ocla_upload(test_context(), dtype, shape, data, &a));
    free(data);
    return a;
}

int64_t element_position(const ocla_array *a, int64_t index)
{
    int64_t at = a->offset;
    for (int axis = a->rank - 1; axis >= 0; index /= a->shape[axis--])
        at += index % a->shape[axis] * a->strides[axis];
    return at;
}

static void *download_span(ocla_array a, element_span span)
{
    const int64_t count = span.end - span.first;
    void *data = scratch(count, a.dtype);
    a.conjugate = false;
    a = ocla_as_strided(a, OCLA_SHAPE(count), (const int64_t[]){1}, span.first - a.offset);
    REQUIRE_OK(ocla_download(a, data, (size_t)count * ocla_dtype_size(a.dtype)));
    return data;
}

ocla_array test_array(ocla_dtype dtype, ocla_shape shape, const wide *values)
{
    const int64_t size = shape_size(shape.rank, shape.extents);
    void *data = scratch(size, dtype);
    for (int64_t i = 0; i < size; i++)
        element_store(dtype, data, i, values ? values[i] : (long double)i);
    return upload_and_free(dtype, shape, data);
}

ocla_array test_iota(ocla_dtype dtype, ocla_shape shape)
{
    return test_array(dtype, shape, NULL);
}

ocla_array test_random(ocla_dtype dtype, ocla_shape shape)
{
    const int64_t size = shape_size(shape.rank, shape.extents);
    void *data = scratch(size, dtype);
    for (int64_t i = 0; i < size; i++) {
        const long double real = dtype_is_integer(dtype)
                                     ? (long double)random_between(INT64_MIN, INT64_MAX)
                                     : random_signed();
        element_store(dtype, data, i, real + (dtype_is_complex(dtype) ? random_signed() : 0) * I);
    }
    return upload_and_free(dtype, shape, data);
}

wide *test_values(ocla_array a)
{
    element_span span = {0, 0};
    cr_assert(a.status == OCLA_OK && strides_span(&a, &span), "a bad view: %s", a.fault);
    void *data = download_span(a, span);
    const int64_t size = ocla_size(a);
    wide *values = test_allocate(size, sizeof *values);
    for (int64_t i = 0; i < size; i++) {
        const wide stored = element_load(a.dtype, data, element_position(&a, i) - span.first);
        values[i] = a.conjugate ? conjl(stored) : stored;
    }
    free(data);
    return values;
}

static bool same_part(long double x, long double y)
{
    return x == y || (isnan(x) && isnan(y));
}

void require_values(ocla_array a, ocla_shape shape, const wide *expected, int line)
{
    const wide *got = test_values(a);
    cr_assert(shape_matches(&shape, &a), "line %d: the shape is %s, not %s", line, SHAPE_TEXT(&a),
              shape_format(shape.rank, shape.extents).text);
    for (int64_t i = 0, size = ocla_size(a); i < size; i++)
        if (!same_part(creall(got[i]), creall(expected[i])) ||
            !same_part(cimagl(got[i]), cimagl(expected[i])))
            cr_assert_fail("line %d: element %lld is %.21Lg%+.21Lgi, not %.21Lg%+.21Lgi", line,
                           (long long)i, creall(got[i]), cimagl(got[i]), creall(expected[i]),
                           cimagl(expected[i]));
}

/* Gives `a` a random offset and strides, and returns the length of a buffer that holds them. */
static int64_t draw_layout(ocla_array *a)
{
    int order[OCLA_MAX_RANK] = {0};
    for (int i = 0; i < a->rank; i++) {
        const int64_t other = random_between(0, i);
        order[i] = order[other];
        order[other] = i;
    }
    int64_t length = 1;
    a->offset = GUARD_ELEMENTS + random_between(0, 3);
    for (int i = 0; i < a->rank; i++) {
        const int64_t extent = a->shape[order[i]], stride = length * (random_between(0, 3) ? 1 : 2);
        const bool reversed = extent > 0 && random_between(0, 3) == 0;
        a->strides[order[i]] = reversed ? -stride : stride;
        a->offset += reversed ? (extent - 1) * stride : 0;
        length = stride * (extent + (extent == 0 || random_between(0, 2) == 0));
    }
    return length + 3 + 2 * GUARD_ELEMENTS;
}

ocla_array test_scatter(ocla_array a)
{
    const wide *values = test_values(a);
    const int64_t length = draw_layout(&a);
    a.conjugate = dtype_is_complex(a.dtype) && random_between(0, 1);
    void *data =
        memset(scratch(length, a.dtype), GUARD_BYTE, (size_t)length * ocla_dtype_size(a.dtype));
    for (int64_t i = 0, size = ocla_size(a); i < size; i++)
        element_store(a.dtype, data, element_position(&a, i),
                      a.conjugate ? conjl(values[i]) : values[i]);
    a.buffer = upload_and_free(a.dtype, OCLA_SHAPE(length), data).buffer;
    a.is_view = true;
    return a;
}

void require_guards(ocla_array scattered)
{
    const int64_t size = dtype_bytes(scattered.dtype);
    const int64_t bytes = buffer_find(scattered.context, scattered.buffer)->bytes;
    unsigned char *data = download_span(scattered, (element_span){0, bytes / size});
    for (int64_t i = 0, count = ocla_size(scattered); i < count; i++)
        memset(data + element_position(&scattered, i) * size, GUARD_BYTE, (size_t)size);
    int64_t at = 0;
    while (at < bytes && data[at] == GUARD_BYTE)
        at++;
    free(data);
    cr_assert_eq(at, bytes, "element %lld of the buffer is outside the view, and was written",
                 (long long)(at / size));
}
