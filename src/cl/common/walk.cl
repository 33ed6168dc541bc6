/* From a flat index to each operand's position: the device's side of layout/walk.h. */
#ifndef COMMON_WALK_CL
#define COMMON_WALK_CL

#include "common/kernel.cl"
#include "shared/walk.h"

typedef struct {
    long at[WALK_OPERANDS];
} walk_position;

INLINE long walk_divide(long index, const walk_axis *axis)
{
    return (long)((mul_hi((ulong)index, axis->magic) + (ulong)index) >> axis->shift);
}

/* `count` is at most the compile-time constant `most`, so that the axes stay in the argument
 * registers. The outermost axis takes whatever is left of the index, so a single axis costs no
 * division. */
INLINE walk_position walk_follow(const walk_axis *axes, int count, const int most, long index)
{
    walk_position position = {{0, 0, 0}};
    FOR_BELOW (i, count, most) {
        const long outer = i + 1 < count ? walk_divide(index, &axes[i]) : 0;
        const long step = index - outer * axes[i].extent;
        position.at[0] += step * axes[i].stride[0];
        position.at[1] += step * axes[i].stride[1];
        position.at[2] += step * axes[i].stride[2];
        index = outer;
    }
    return position;
}

/* For a count that is a compile-time constant. */
INLINE walk_position walk_locate(const walk_axis *axes, const int count, long index)
{
    return walk_follow(axes, count, count, index);
}

/* For a count that is known only at run time, with short cuts for the usual ones. */
INLINE walk_position walk_locate_counted(const walk_axis *axes, int count, const int most,
                                         long index)
{
    if (count <= 1)
        return walk_locate(axes, 1, index);
    return count == 2 ? walk_locate(axes, 2, index) : walk_follow(axes, count, most, index);
}

/* The step that a flat index has reached in one loop. */
INLINE long walk_coordinate(const walk_axis *axes, int count, const int most, int loop, long index)
{
    if (count <= 1)
        return index;
    long step = 0;
    FOR_BELOW (i, loop + 1, most) {
        const long outer = i + 1 < count ? walk_divide(index, &axes[i]) : 0;
        step = index - outer * axes[i].extent;
        index = outer;
    }
    return step;
}

#endif
