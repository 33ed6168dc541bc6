#include "io/formats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

char io_kind(ocla_dtype dtype)
{
    return ocla_dtype_name(dtype)[0];
}

int64_t io_size(const io_array *array)
{
    int64_t size = 1;
    for (int axis = 0; axis < array->shape.rank; axis++)
        size *= array->shape.extents[axis];
    return size;
}

bool shape_fits(ocla_shape shape)
{
    int64_t room = IO_MOST_ELEMENTS;
    for (int axis = 0; axis < shape.rank; axis++)
        room /= shape.extents[axis] ? shape.extents[axis] : 1;
    return room > 0;
}

static double half_value(uint16_t bits)
{
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const double finite = exponent ? ldexp(1024 + fraction, exponent - 25) : fraction * 0x1p-24;
    const double size = exponent < 31 ? finite : fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

double io_real(ocla_dtype dtype, const void *values, int64_t i)
{
    if (dtype == OCLA_F64 || dtype == OCLA_C128)
        return ((const double *)values)[i];
    return dtype == OCLA_F16 ? half_value(((const uint16_t *)values)[i])
                             : ((const float *)values)[i];
}

io_integer io_integer_at(ocla_dtype dtype, const void *values, int64_t i)
{
    const size_t bytes = ocla_dtype_size(dtype);
    const uint64_t bits = bytes == 1   ? ((const uint8_t *)values)[i]
                          : bytes == 2 ? ((const uint16_t *)values)[i]
                          : bytes == 4 ? ((const uint32_t *)values)[i]
                                       : ((const uint64_t *)values)[i];
    const uint64_t sign = UINT64_C(1) << (8 * bytes - 1);
    const bool negative = bits >= sign && io_kind(dtype) == 'i';
    return (io_integer){negative ? 2 * sign - bits : bits, negative};
}

ocla_status resize(void *block_address, int64_t count, size_t item_bytes)
{
    void *block = NULL;
    memcpy(&block, block_address, sizeof block);
    if ((uint64_t)count >= SIZE_MAX / item_bytes)
        return OUT_OF_MEMORY();
    block = realloc(block, (size_t)count * item_bytes + 1);
    if (!block)
        return OUT_OF_MEMORY();
    memcpy(block_address, &block, sizeof block);
    return OCLA_OK;
}

void bytes_release(io_bytes *bytes)
{
    if (bytes->mapped)
        munmap(bytes->data, bytes->size);
    else
        free(bytes->data);
    *bytes = (io_bytes){0};
}

static void release_values(io_array *array)
{
    if (array->file.data)
        bytes_release(&array->file);
    else
        free(array->values);
    free(array->rows);
    free(array->columns);
}

void io_free(io_array *array)
{
    release_values(array);
    for (int64_t column = 0; array->names && column < array->column_count; column++)
        free(array->names[column]);
    free(array->names);
    free(array->places);
    *array = (io_array){0};
}

/* Sparse values are 64-bit integers, doubles, or pairs of doubles. */
static void add_entries(const io_array *array, void *dense)
{
    const int parts = array->dtype == OCLA_C128 ? 2 : 1;
    const bool integers = array->dtype == OCLA_I64 || array->dtype == OCLA_U64;
    for (int64_t i = 0; i < array->entries * parts; i++) {
        const int64_t place =
            array->rows[i / parts] * array->shape.extents[1] + array->columns[i / parts];
        if (integers)
            ((uint64_t *)dense)[place] += ((const uint64_t *)array->values)[i];
        else
            ((double *)dense)[place * parts + i % parts] += ((const double *)array->values)[i];
    }
}

static void reverse_axes(const io_array *array, char *dense)
{
    const size_t bytes = ocla_dtype_size(array->dtype);
    const int64_t *extents = array->shape.extents, size = io_size(array);
    int64_t index[OCLA_MAX_RANK] = {0}, strides[OCLA_MAX_RANK] = {1}, from = 0;
    for (int axis = 1; axis < array->shape.rank; axis++)
        strides[axis] = strides[axis - 1] * extents[axis - 1];
    for (int64_t i = 0; i < size; i++, dense += bytes) {
        memcpy(dense, (const char *)array->values + (size_t)from * bytes, bytes);
        for (int axis = array->shape.rank - 1; axis >= 0; axis--) {
            from += strides[axis];
            if (++index[axis] < extents[axis])
                break;
            from -= extents[axis] * strides[axis];
            index[axis] = 0;
        }
    }
}

ocla_status io_make_row_major(io_array *array)
{
    if (!array->sparse && !array->column_major)
        return OCLA_OK;
    void *dense = calloc((size_t)io_size(array) + 1, ocla_dtype_size(array->dtype));
    if (!dense)
        return OUT_OF_MEMORY();
    if (array->sparse)
        add_entries(array, dense);
    else
        reverse_axes(array, dense);
    release_values(array);
    *array = (io_array){.dtype = array->dtype, .shape = array->shape, .values = dense};
    return OCLA_OK;
}
