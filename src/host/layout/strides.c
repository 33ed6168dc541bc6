#include "layout/strides.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "layout/shape.h"

void strides_set_row_major(ocla_array *a, const ocla_shape *shape)
{
    int64_t stride = 1;
    a->rank = shape->rank;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        a->shape[axis] = shape->extents[axis];
        a->strides[axis] = stride;
        stride *= max64(shape->extents[axis], 1);
    }
}

bool strides_are_row_major(const ocla_array *a)
{
    int64_t stride = 1;
    for (int axis = a->rank - 1; axis >= 0; axis--) {
        if (a->shape[axis] != 1 && a->strides[axis] != stride)
            return shape_size(a->rank, a->shape) == 0;
        stride *= a->shape[axis];
    }
    return true;
}

void strides_order(const ocla_array *a, int order[OCLA_MAX_RANK])
{
    for (int count = 0; count < a->rank; count++) {
        const int axis = a->rank - 1 - count;
        int place = count;
        for (; place > 0 && abs64(a->strides[order[place - 1]]) > abs64(a->strides[axis]); place--)
            order[place] = order[place - 1];
        order[place] = axis;
    }
}

bool strides_span(const ocla_array *a, element_span *span)
{
    *span = (element_span){0, 0};
    if (shape_size(a->rank, a->shape) == 0)
        return true;
    span->first = span->end = a->offset;
    for (int axis = 0; axis < a->rank; axis++) {
        int64_t reach = 0, *side = a->strides[axis] < 0 ? &span->first : &span->end;
        if (!checked_multiply(a->shape[axis] - 1, a->strides[axis], &reach) ||
            !checked_add(*side, reach, side))
            return false;
    }
    return checked_add(span->end, 1, &span->end);
}

int64_t strides_end(const ocla_array *a)
{
    element_span span;
    strides_span(a, &span);
    return span.end;
}

/* Both kinds of overlap ask whether sum(step[i] x[i]) = target has a solution with each x[i] in
 * [0, most[i]]. Terms are kept from the largest step down. */
typedef struct overlap_sum {
    int count;
    struct {
        int64_t step, most;
    } terms[2 * OCLA_MAX_RANK + 1];
} overlap_sum;

static void add_term(overlap_sum *sum, int64_t step, int64_t most)
{
    if (step == 0 || most == 0)
        return;
    int place = 0;
    while (place < sum->count && sum->terms[place].step > step)
        place++;
    if (place == sum->count || sum->terms[place].step != step) {
        for (int i = sum->count++; i > place; i--)
            sum->terms[i] = sum->terms[i - 1];
        sum->terms[place].step = step;
        sum->terms[place].most = 0;
    }
    sum->terms[place].most += most;
}

/* A depth-first search, in which nested layouts leave a term one or two candidates. */
static bool may_reach(const overlap_sum *sum, int64_t target)
{
    enum { TERMS = COUNT_OF(sum->terms), SEARCH_STEPS = 1 << 16 };
    int64_t rest[TERMS + 1], left[TERMS + 1], x[TERMS + 1];
    rest[sum->count] = 0;
    for (int i = sum->count - 1; i >= 0; i--)
        rest[i] = rest[i + 1] + sum->terms[i].step * sum->terms[i].most;
    if (target < 0 || target > rest[0])
        return false;
    left[0] = target;
    x[0] = INT64_MAX;
    for (int i = 0, steps = 0; i >= 0; steps++) {
        if (i == sum->count || steps == SEARCH_STEPS)
            return true;
        x[i] = min64(x[i] - 1, min64(sum->terms[i].most, left[i] / sum->terms[i].step));
        left[i + 1] = left[i] - x[i] * sum->terms[i].step;
        if (x[i] < 0 || left[i + 1] > rest[i + 1])
            i--;
        else
            x[++i] = INT64_MAX;
    }
    return false;
}

bool arrays_may_overlap(const ocla_array *a, const ocla_array *b)
{
    element_span in_a, in_b;
    if (a->buffer.storage != b->buffer.storage || !strides_span(a, &in_a) ||
        !strides_span(b, &in_b) || in_a.end == 0 || in_b.end == 0)
        return false;
    /* Count up from a's first byte and down from b's last, so that every step is positive. */
    const int64_t a_bytes = dtype_bytes(a->dtype), b_bytes = dtype_bytes(b->dtype);
    overlap_sum sum = {0};
    for (int axis = 0; axis < a->rank; axis++)
        add_term(&sum, abs64(a->strides[axis]) * a_bytes, a->shape[axis] - 1);
    for (int axis = 0; axis < b->rank; axis++)
        add_term(&sum, abs64(b->strides[axis]) * b_bytes, b->shape[axis] - 1);
    add_term(&sum, 1, a_bytes + b_bytes - 2);
    return may_reach(&sum, in_b.end * b_bytes - 1 - in_a.first * a_bytes);
}

bool array_overlaps_itself(const ocla_array *a)
{
    if (strides_are_row_major(a))
        return false;
    int order[OCLA_MAX_RANK];
    strides_order(a, order);
    /* Two indices collide when a forward move along one axis is undone by moves, in either
     * direction, along those with smaller strides. */
    overlap_sum below = {0};
    int64_t reach = 0;
    for (int i = 0; i < a->rank; i++) {
        const int64_t stride = abs64(a->strides[order[i]]), moves = a->shape[order[i]] - 1;
        if (moves > 0 && stride <= reach) {
            overlap_sum sum = below;
            add_term(&sum, stride, moves - 1);
            if (stride == 0 || may_reach(&sum, reach - stride))
                return true;
        }
        add_term(&below, stride, 2 * moves);
        reach += stride * moves;
    }
    return false;
}

bool arrays_coincide(const ocla_array *a, const ocla_array *b)
{
    if (a->buffer.storage != b->buffer.storage || a->offset != b->offset || a->rank != b->rank ||
        dtype_bytes(a->dtype) != dtype_bytes(b->dtype))
        return false;
    for (int axis = 0; axis < a->rank; axis++)
        if (a->shape[axis] != b->shape[axis] ||
            (a->shape[axis] > 1 && a->strides[axis] != b->strides[axis]))
            return false;
    return true;
}

ocla_array array_parts(const ocla_array *a)
{
    ocla_array parts = *a;
    parts.dtype = dtype_real(a->dtype);
    parts.conjugate = false;
    parts.is_view = true;
    parts.offset *= 2;
    for (int axis = 0; axis < a->rank; axis++)
        parts.strides[axis] *= 2;
    parts.shape[parts.rank] = 2;
    parts.strides[parts.rank++] = 1;
    return parts;
}
