#ifndef SHARED_WALK_H
#define SHARED_WALK_H

#include "shared/types.h"

#define WALK_OPERANDS 3

/* One loop of a walk. For n >= 0, n / extent is (mul_hi(n, magic) + n) >> shift. */
typedef struct walk_axis {
    int64_t extent;
    int64_t stride[WALK_OPERANDS];
    uint64_t magic;
    uint64_t shift;
} walk_axis;

/* A row of a table in a kernel's argument. Mesa gets the size of a two-dimensional array wrong, and
 * then refuses the argument. */
typedef struct walk_steps {
    int64_t of[WALK_OPERANDS];
} walk_steps;

#endif
