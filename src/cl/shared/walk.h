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

#endif
