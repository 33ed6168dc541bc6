#ifndef SHARED_TRIANGULAR_H
#define SHARED_TRIANGULAR_H

#include "shared/types.h"

/* One triangle t of `rows` rows, and a matrix b of as many rows and `columns` columns. */
typedef struct triangular_layout {
    int64_t rows, columns;
    int64_t t_row, t_column, b_row, b_column; /* strides */
    int32_t lower, unit, conjugate, unused;
} triangular_layout;

#endif
