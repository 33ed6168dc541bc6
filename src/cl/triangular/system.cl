/* What the triangular kernels share: a batch of AXES loops, whose operands are t and b. */
#ifndef TRIANGULAR_SYSTEM_CL
#define TRIANGULAR_SYSTEM_CL

#include "common/scalar.cl"
#include "common/walk.cl"
#include "shared/triangular.h"

typedef struct {
    walk_axis axes[AXES];
} batch_walk;

/* Where one system starts, with the strides that make its triangle a lower one: an upper triangle
 * is read from its last row and column backwards. */
typedef struct {
    long t, t_row, t_column, b, b_row;
} lower_system;

INLINE lower_system lower_system_at(const batch_walk *batch, const triangular_layout *layout,
                                    long index)
{
    const walk_position p = walk_locate(batch->axes, AXES, index);
    const long last = layout->lower ? 0 : layout->rows - 1, sign = layout->lower ? 1 : -1;
    const lower_system system = {p.at[0] + last * (layout->t_row + layout->t_column),
                                 sign * layout->t_row, sign * layout->t_column,
                                 p.at[1] + last * layout->b_row, sign * layout->b_row};
    return system;
}

#endif
