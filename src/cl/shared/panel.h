#ifndef SHARED_PANEL_H
#define SHARED_PANEL_H

#include "shared/types.h"

/* Of a batch of matrices whose rows are contiguous. */
typedef struct panel_strides {
    int64_t batch, row;
} panel_strides;

/* The arrays are those of kernels/panel.h. */
typedef struct panel_layout {
    panel_strides head, body, r, t;
    int64_t body_rows, leaves;
    int32_t width, head_rows, rows_above, unused;
} panel_layout;

#endif
