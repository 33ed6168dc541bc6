#include "io/formats.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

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

/* Touching fresh memory a small page at a time can take as long as parsing what goes into it. */
static void prefer_large_pages(char *block, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    const size_t into_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    if (bytes >= 1 << 22)
        madvise(block - into_page, bytes + into_page, MADV_HUGEPAGE);
#else
    (void)block, (void)bytes;
#endif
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
    prefer_large_pages(block, (size_t)count * item_bytes);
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

ocla_status io_allocate(ocla_dtype dtype, ocla_shape shape, io_array *array)
{
    *array = (io_array){.dtype = dtype, .shape = shape};
    return resize(&array->values, io_size(array), ocla_dtype_size(dtype));
}

void replace_values(io_array *array, void *values)
{
    if (array->file.data)
        bytes_release(&array->file);
    else
        free(array->values);
    array->values = values;
}

void io_free(io_array *array)
{
    replace_values(array, NULL);
    free(array->rows);
    free(array->columns);
    for (int64_t column = 0; array->names && column < array->column_count; column++)
        free(array->names[column]);
    free(array->names);
    free(array->places);
    *array = (io_array){0};
}

/* The values are the widest of their kind. */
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
    const ocla_dtype dtype = array->dtype;
    if (array->sparse)
        TRY(io_convert(array, widest_of_kind(dtype)));
    void *dense = calloc((size_t)io_size(array) + 1, ocla_dtype_size(array->dtype));
    if (!dense)
        return OUT_OF_MEMORY();
    if (array->sparse)
        add_entries(array, dense);
    else
        reverse_axes(array, dense);
    replace_values(array, dense);
    array->sparse = array->column_major = false;
    return io_convert(array, dtype);
}
