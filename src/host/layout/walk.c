#include "layout/walk.h"

#include "base/arithmetic.h"

#include <string.h>

static const walk_axis unit_axis = {.extent = 1};

void walk_append(walk *w, int64_t extent, int64_t stride0, int64_t stride1, int64_t stride2)
{
    if (extent != 1)
        w->axes[w->count++] = (walk_axis){.extent = extent, .stride = {stride0, stride1, stride2}};
}

void walk_insert(walk *w, int index, walk_axis axis)
{
    memmove(w->axes + index + 1, w->axes + index, (size_t)(w->count++ - index) * sizeof axis);
    w->axes[index] = axis;
}

walk_axis walk_remove(walk *w, int index)
{
    if (index >= w->count)
        return unit_axis;
    const walk_axis axis = w->axes[index];
    w->count--;
    memmove(w->axes + index, w->axes + index + 1, (size_t)(w->count - index) * sizeof axis);
    return axis;
}

int64_t walk_size(const walk *w)
{
    int64_t size = 1;
    for (int i = 0; i < w->count; i++)
        size *= w->axes[i].extent;
    return size;
}

walk_axis walk_coarsen(walk_axis axis, int64_t extent, int64_t steps)
{
    axis.extent = extent;
    for (int operand = 0; operand < WALK_OPERANDS; operand++)
        axis.stride[operand] *= steps;
    return axis;
}

static int64_t sort_key(const walk_axis *axis, int operand)
{
    return axis->stride[operand] == 0 ? INT64_MAX : abs64(axis->stride[operand]);
}

void walk_sort(walk *w, int operand)
{
    for (int i = 1; i < w->count; i++) {
        const walk_axis axis = w->axes[i];
        int place = i;
        for (; place > 0 && sort_key(&w->axes[place - 1], operand) > sort_key(&axis, operand);
             place--)
            w->axes[place] = w->axes[place - 1];
        w->axes[place] = axis;
    }
}

void walk_orient(walk *w, int operand, int64_t offsets[WALK_OPERANDS])
{
    for (walk_axis *axis = w->axes; axis < w->axes + w->count; axis++) {
        if (axis->stride[operand] >= 0)
            continue;
        for (int i = 0; i < WALK_OPERANDS; i++)
            offsets[i] += (axis->extent - 1) * axis->stride[i];
        *axis = walk_coarsen(*axis, axis->extent, -1);
    }
}

int walk_find_long(const walk *w, int64_t extent)
{
    int best = 0;
    for (int i = 1; i < w->count && w->axes[best].extent < extent; i++)
        if (w->axes[i].extent > w->axes[best].extent)
            best = i;
    return best;
}

static bool continues(const walk_axis *inner, const walk_axis *outer)
{
    for (int operand = 0; operand < WALK_OPERANDS; operand++)
        if (outer->stride[operand] != inner->stride[operand] * inner->extent)
            return false;
    return true;
}

void walk_merge(walk *w)
{
    for (int i = w->count - 1; i > 0; i--)
        if (continues(&w->axes[i - 1], &w->axes[i]))
            w->axes[i - 1].extent *= walk_remove(w, i).extent;
}

void walk_locate(const walk *w, int64_t index, int64_t offsets[WALK_OPERANDS])
{
    for (int i = 0; i < w->count; i++) {
        for (int operand = 0; operand < WALK_OPERANDS; operand++)
            offsets[operand] += index % w->axes[i].extent * w->axes[i].stride[operand];
        index /= w->axes[i].extent;
    }
}

void walk_split(walk *w, int keep, walk *outer)
{
    outer->count = 0;
    while (w->count > keep)
        outer->axes[outer->count++] = walk_remove(w, keep);
}

/* Granlund and Montgomery's reciprocal: with shift = ceil(log2 extent), the magic number is
 * floor(2^64 (2^shift - extent) / extent) + 1, here by long division. */
static void set_reciprocal(walk_axis *axis)
{
    const uint64_t extent = (uint64_t)axis->extent;
    axis->shift = 0;
    while (UINT64_C(1) << axis->shift < extent)
        axis->shift++;
    uint64_t remainder = (UINT64_C(1) << axis->shift) - extent, quotient = 0;
    const int digit = extent <= UINT32_MAX ? 32 : 4;
    for (int bits = 0; bits < 64; bits += digit) {
        remainder <<= digit;
        quotient = quotient << digit | remainder / extent;
        remainder %= extent;
    }
    axis->magic = quotient + 1;
}

int walk_encode_unpadded(const walk *w, walk_axis *encoded)
{
    for (int i = 0; i < w->count; i++) {
        encoded[i] = w->axes[i];
        set_reciprocal(&encoded[i]);
    }
    return w->count;
}

int walk_encode(const walk *w, walk_axis *encoded)
{
    const int count = (int)(w->count <= 4 ? max64(w->count, 1) : power_of_two_above(w->count));
    for (int i = walk_encode_unpadded(w, encoded); i < count; i++) {
        encoded[i] = unit_axis;
        set_reciprocal(&encoded[i]);
    }
    return count;
}
