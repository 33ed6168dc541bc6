#include "layout/shape.h"

#include "base/arithmetic.h"
#include "base/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Sixteen bytes an element still fit in int64_t. */
#define MAX_ELEMENTS (INT64_MAX / 16)

shape_text shape_format(int rank, const int64_t *extents)
{
    shape_text result = {"("};
    const size_t room = sizeof result.text;
    size_t used = 1;
    int axis = 0;
    for (; axis < rank && used + 32 < room; axis++)
        used += (size_t)snprintf(result.text + used, room - used, "%s%" PRId64, axis ? ", " : "",
                                 extents[axis]);
    snprintf(result.text + used, room - used, "%s)", axis < rank ? ", ..." : rank == 1 ? "," : "");
    return result;
}

ocla_status shape_check(int rank, const int64_t *extents)
{
    if (rank < 0 || rank > OCLA_MAX_RANK)
        return FAIL(OCLA_ERROR_SHAPE, "rank %d is outside 0 to %d", rank, OCLA_MAX_RANK);
    int64_t size = 1;
    for (int axis = 0; axis < rank; axis++) {
        if (extents[axis] < 0)
            return FAIL(OCLA_ERROR_SHAPE, "shape %s has a negative extent",
                        shape_format(rank, extents).text);
        if (!checked_multiply(size, max64(extents[axis], 1), &size) || size > MAX_ELEMENTS)
            return FAIL(OCLA_ERROR_SHAPE, "shape %s has 2^59 elements or more",
                        shape_format(rank, extents).text);
    }
    return OCLA_OK;
}

int64_t shape_size(int rank, const int64_t *extents)
{
    int64_t size = 1;
    for (int axis = 0; axis < rank; axis++)
        size *= extents[axis];
    return size;
}

void shape_locate(int rank, const int64_t *extents, int64_t index, int64_t *position)
{
    for (int axis = rank - 1; axis >= 0; axis--) {
        position[axis] = index % extents[axis];
        index /= extents[axis];
    }
}

ocla_shape ocla_shape_of(ocla_array a)
{
    ocla_shape shape = {.rank = a.rank};
    memcpy(shape.extents, a.shape, sizeof shape.extents);
    return shape;
}

int64_t ocla_size(ocla_array a)
{
    return a.status == OCLA_OK && a.dtype != 0 ? shape_size(a.rank, a.shape) : 0;
}

bool shape_matches(const ocla_shape *shape, const ocla_array *a)
{
    return shape->rank == a->rank &&
           memcmp(shape->extents, a->shape, (size_t)a->rank * sizeof a->shape[0]) == 0;
}

ocla_status shape_broadcast(const ocla_shape *a, const ocla_shape *b, ocla_shape *result)
{
    const ocla_shape *shorter = a->rank < b->rank ? a : b;
    ocla_shape both = shorter == a ? *b : *a;
    for (int back = 1; back <= shorter->rank; back++) {
        int64_t *extent = &both.extents[both.rank - back];
        const int64_t other = shorter->extents[shorter->rank - back];
        if (*extent == 1)
            *extent = other;
        else if (other != 1 && other != *extent)
            return FAIL(OCLA_ERROR_SHAPE,
                        "shapes %s and %s do not broadcast: %" PRId64 " != %" PRId64 " (axis -%d)",
                        shape_format(a->rank, a->extents).text,
                        shape_format(b->rank, b->extents).text, a->extents[a->rank - back],
                        b->extents[b->rank - back], back);
    }
    *result = both;
    return shape_check(both.rank, both.extents);
}

bool axis_resolve(int *axis, int rank)
{
    if (*axis < -rank || *axis >= rank)
        return false;
    *axis += *axis < 0 ? rank : 0;
    return true;
}

ocla_status axes_to_mask(const ocla_axes *axes, const ocla_array *a, uint32_t *mask)
{
    *mask = axes ? 0 : (uint32_t)((UINT64_C(1) << a->rank) - 1);
    if (axes && (axes->count < 0 || axes->count > OCLA_MAX_RANK))
        return FAIL(OCLA_ERROR_SHAPE, "%d axes are listed; the limit is %d", axes->count,
                    OCLA_MAX_RANK);
    for (int i = 0; axes && i < axes->count; i++) {
        int axis = axes->axes[i];
        if (!axis_resolve(&axis, a->rank))
            return FAIL(OCLA_ERROR_SHAPE, "axis %d is out of range for shape %s", axis,
                        SHAPE_TEXT(a));
        if (*mask >> axis & 1)
            return FAIL(OCLA_ERROR_SHAPE, "axis %d of shape %s is listed twice", axis,
                        SHAPE_TEXT(a));
        *mask |= UINT32_C(1) << axis;
    }
    return OCLA_OK;
}
