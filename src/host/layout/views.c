#include <oclinalg/views.h>

#include "base/arithmetic.h"
#include "base/error.h"
#include "layout/shape.h"
#include "layout/strides.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static ocla_array bad_view(const ocla_array *a, const char *format, ...) PRINTF_LIKE(2, 3);

static ocla_array bad_view(const ocla_array *a, const char *format, ...)
{
    ocla_array view = {.context = a->context, .status = OCLA_ERROR_SHAPE, .is_view = true};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(view.fault, sizeof view.fault, format, arguments);
    va_end(arguments);
    return view;
}

static ocla_array bad_axis(const ocla_array *a, const char *name, int axis)
{
    return bad_view(a, "%s: axis %d is out of range for shape %s", name, axis, SHAPE_TEXT(a));
}

/* Turns the caller's copy of an array into a view. False if that is already the answer. */
static bool begin_view(ocla_array *a)
{
    a->is_view = true;
    return a->status == OCLA_OK && a->dtype != 0 && a->rank >= 0 && a->rank <= OCLA_MAX_RANK;
}

/* Like shape_check, but views leave the thread's message alone. */
static bool is_shape(const ocla_shape *shape)
{
    int64_t bytes = 16;
    for (int axis = 0; axis < shape->rank; axis++)
        if (axis == OCLA_MAX_RANK || shape->extents[axis] < 0 ||
            !checked_multiply(bytes, max64(shape->extents[axis], 1), &bytes))
            return false;
    return shape->rank >= 0;
}

static ocla_array bad_shape(const ocla_array *a, const char *name, const ocla_shape *shape)
{
    return bad_view(a, "%s: shape %s has a negative extent, or too many axes or elements", name,
                    shape_format((int)min64(shape->rank, OCLA_MAX_RANK), shape->extents).text);
}

static void drop_axis(ocla_array *a, int axis)
{
    for (a->rank--; axis < a->rank; axis++) {
        a->shape[axis] = a->shape[axis + 1];
        a->strides[axis] = a->strides[axis + 1];
    }
}

static int64_t slice_bound(int64_t bound, int64_t extent, int64_t step, bool is_start)
{
    const int64_t least = step > 0 ? 0 : -1, most = extent + least;
    if (bound == OCLA_NONE)
        return is_start == (step > 0) ? least : most;
    return clamp64(bound < 0 ? bound + extent : bound, least, most);
}

ocla_array ocla_slice(ocla_array a, int axis, int64_t start, int64_t stop, int64_t step)
{
    if (!begin_view(&a))
        return a;
    if (!axis_resolve(&axis, a.rank))
        return bad_axis(&a, "ocla_slice", axis);
    if (step == 0)
        return bad_view(&a, "ocla_slice: the step is 0");
    step = step == OCLA_NONE ? 1 : step;
    start = slice_bound(start, a.shape[axis], step, true);
    stop = slice_bound(stop, a.shape[axis], step, false);
    a.shape[axis] = divide_up(max64(step > 0 ? stop - start : start - stop, 0), abs64(step));
    if (a.shape[axis] > 0)
        a.offset += start * a.strides[axis];
    if (a.shape[axis] > 1)
        a.strides[axis] *= step;
    return a;
}

ocla_array ocla_select(ocla_array a, int axis, int64_t index)
{
    if (!begin_view(&a))
        return a;
    if (!axis_resolve(&axis, a.rank))
        return bad_axis(&a, "ocla_select", axis);
    if (index < -a.shape[axis] || index >= a.shape[axis])
        return bad_view(&a, "ocla_select: index %" PRId64 " is outside axis %d of shape %s", index,
                        axis, SHAPE_TEXT(&a));
    a.offset += (index < 0 ? index + a.shape[axis] : index) * a.strides[axis];
    drop_axis(&a, axis);
    return a;
}

ocla_array ocla_expand_dims(ocla_array a, int axis)
{
    if (!begin_view(&a))
        return a;
    if (a.rank == OCLA_MAX_RANK)
        return bad_view(&a, "ocla_expand_dims: the array already has %d axes", OCLA_MAX_RANK);
    if (!axis_resolve(&axis, a.rank + 1))
        return bad_axis(&a, "ocla_expand_dims", axis);
    for (int i = a.rank++; i > axis; i--) {
        a.shape[i] = a.shape[i - 1];
        a.strides[i] = a.strides[i - 1];
    }
    a.shape[axis] = 1;
    a.strides[axis] = 0;
    return a;
}

ocla_array ocla_permute(ocla_array a, const ocla_axes *order)
{
    if (!begin_view(&a))
        return a;
    if (!order || order->count != a.rank)
        return bad_view(&a, "ocla_permute: %d axes are listed for shape %s",
                        order ? order->count : 0, SHAPE_TEXT(&a));
    ocla_array view = a;
    bool seen[OCLA_MAX_RANK] = {false};
    for (int i = 0; i < a.rank; i++) {
        int axis = order->axes[i];
        if (!axis_resolve(&axis, a.rank))
            return bad_axis(&a, "ocla_permute", axis);
        if (seen[axis])
            return bad_view(&a, "ocla_permute: axis %d is listed twice", axis);
        seen[axis] = true;
        view.shape[i] = a.shape[axis];
        view.strides[i] = a.strides[axis];
    }
    return view;
}

ocla_array ocla_transpose(ocla_array a)
{
    if (!begin_view(&a))
        return a;
    ocla_axes order = {.count = a.rank};
    for (int i = 0; i < a.rank; i++)
        order.axes[i] = a.rank - 1 - i;
    return ocla_permute(a, &order);
}

ocla_array ocla_swap_axes(ocla_array a, int first, int second)
{
    if (!begin_view(&a))
        return a;
    if (!axis_resolve(&first, a.rank))
        return bad_axis(&a, "ocla_swap_axes", first);
    if (!axis_resolve(&second, a.rank))
        return bad_axis(&a, "ocla_swap_axes", second);
    const int64_t extent = a.shape[first], stride = a.strides[first];
    a.shape[first] = a.shape[second];
    a.strides[first] = a.strides[second];
    a.shape[second] = extent;
    a.strides[second] = stride;
    return a;
}

ocla_array ocla_conjugate(ocla_array a)
{
    if (begin_view(&a))
        a.conjugate = (a.dtype == OCLA_C64 || a.dtype == OCLA_C128) && !a.conjugate;
    return a;
}

ocla_array ocla_adjoint(ocla_array a)
{
    if (begin_view(&a) && a.rank < 2)
        return bad_view(&a, "ocla_adjoint: shape %s has fewer than two axes", SHAPE_TEXT(&a));
    return ocla_conjugate(ocla_swap_axes(a, -1, -2));
}

ocla_array ocla_broadcast(ocla_array a, ocla_shape shape)
{
    if (!begin_view(&a))
        return a;
    if (!is_shape(&shape))
        return bad_shape(&a, "ocla_broadcast", &shape);
    ocla_array view = a;
    bool fits = shape.rank >= a.rank;
    view.rank = shape.rank;
    for (int axis = 0; fits && axis < shape.rank; axis++) {
        const int own = axis - (shape.rank - a.rank);
        const bool repeated = own < 0 || a.shape[own] == 1;
        fits = repeated || a.shape[own] == shape.extents[axis];
        view.shape[axis] = shape.extents[axis];
        view.strides[axis] = repeated ? 0 : a.strides[own];
    }
    return fits ? view
                : bad_view(&a, "ocla_broadcast: shape %s does not broadcast to %s", SHAPE_TEXT(&a),
                           shape_format(shape.rank, shape.extents).text);
}

/* Deals a's axes out to the view's, from the last. `run` elements, `stride` apart, are in hand;
 * a further axis of a can join them only if it continues the same progression. */
static bool restride(const ocla_array *a, ocla_array *view)
{
    int own = a->rank - 1;
    int64_t run = 1, stride = 1;
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        for (; run % view->shape[axis] != 0; own--) {
            if (run == 1)
                stride = a->strides[own];
            else if (a->shape[own] != 1 && a->strides[own] != stride * run)
                return false;
            run *= a->shape[own];
        }
        view->strides[axis] = stride;
        stride *= view->shape[axis];
        run /= view->shape[axis];
    }
    return true;
}

ocla_array ocla_reshape(ocla_array a, ocla_shape shape)
{
    if (!begin_view(&a))
        return a;
    ocla_shape whole = shape;
    int unknown = (int)min64(shape.rank, OCLA_MAX_RANK) - 1;
    while (unknown >= 0 && shape.extents[unknown] != -1)
        unknown--;
    if (unknown >= 0)
        whole.extents[unknown] = 1;
    if (!is_shape(&whole))
        return bad_shape(&a, "ocla_reshape", &shape);
    const int64_t size = ocla_size(a), known = shape_size(whole.rank, whole.extents);
    if (unknown >= 0 ? known == 0 || size % known != 0 : size != known)
        return bad_view(&a, "ocla_reshape: the %" PRId64 " elements of shape %s do not make %s",
                        size, SHAPE_TEXT(&a), shape_format(shape.rank, shape.extents).text);
    if (unknown >= 0)
        whole.extents[unknown] = size / known;
    ocla_array view = a;
    strides_set_row_major(&view, &whole);
    if (size > 0 && !restride(&a, &view))
        return bad_view(&a, "ocla_reshape: no strides give this view of %s the shape %s; copy it",
                        SHAPE_TEXT(&a), SHAPE_TEXT(&view));
    return view;
}

ocla_array ocla_diagonal(ocla_array a, int64_t offset, int first, int second)
{
    if (!begin_view(&a))
        return a;
    if (!axis_resolve(&first, a.rank))
        return bad_axis(&a, "ocla_diagonal", first);
    if (!axis_resolve(&second, a.rank))
        return bad_axis(&a, "ocla_diagonal", second);
    if (first == second)
        return bad_view(&a, "ocla_diagonal: both axes are %d", first);
    a = ocla_slice(a, offset < 0 ? first : second, abs64(max64(offset, -INT64_MAX)), OCLA_NONE, 1);
    const int64_t extent = min64(a.shape[first], a.shape[second]);
    const int64_t stride = a.strides[first] + a.strides[second];
    drop_axis(&a, first > second ? first : second);
    drop_axis(&a, first > second ? second : first);
    a.shape[a.rank] = extent;
    a.strides[a.rank++] = stride;
    return a;
}

ocla_array ocla_as_strided(ocla_array a, ocla_shape shape, const int64_t *strides, int64_t offset)
{
    if (!begin_view(&a))
        return a;
    if (!is_shape(&shape))
        return bad_shape(&a, "ocla_as_strided", &shape);
    if (!strides && shape.rank > 0)
        return bad_view(&a, "ocla_as_strided: the strides are NULL");
    /* Strides and offsets that reach no element escape every check, so they are dropped. */
    const bool empty = shape_size(shape.rank, shape.extents) == 0;
    a.rank = shape.rank;
    for (int axis = 0; axis < shape.rank; axis++) {
        a.shape[axis] = shape.extents[axis];
        a.strides[axis] = shape.extents[axis] > 1 && !empty ? strides[axis] : 0;
    }
    element_span span;
    if (!checked_add(a.offset, empty ? 0 : offset, &a.offset) || !strides_span(&a, &span))
        return bad_view(&a, "ocla_as_strided: the offset and strides overflow 64 bits");
    return a;
}
