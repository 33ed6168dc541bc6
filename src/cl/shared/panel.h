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
    int64_t leaves, taller_leaves; /* the first few have a row more than `least_rows` */
    int32_t least_rows, width, head_rows, rows_above;
    int64_t parts; /* the groups for each leaf */
} panel_layout;

#endif
