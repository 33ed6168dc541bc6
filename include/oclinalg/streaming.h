/* Least squares on data in the host's memory, which need not fit on the device. */
#ifndef OCLINALG_STREAMING_H
#define OCLINALG_STREAMING_H

#include <oclinalg/lstsq.h>

/* Describes dense host data, such as a mapped file, and owns nothing. */
typedef struct ocla_host_array {
    ocla_dtype dtype;
    ocla_shape shape;
    const void *data;
    bool column_major; /* the first axis varies fastest */
} ocla_host_array;

/* Told that `done` of the `rows` have reached the device. Reading 0 is for the factorisation, and
 * each later one for a step of refinement. Returning false cancels the solve, which then gives
 * OCLA_ERROR_CANCELLED. It runs in the caller's thread. */
typedef bool ocla_progress(int reading, int64_t done, int64_t rows, void *user);

/* {0}, like NULL, gives the defaults. */
typedef struct ocla_streaming {
    ocla_progress *progress;
    void *user;
    ocla_dtype dtype;   /* if not 0, the floating dtype to solve in and to give x */
    int64_t block_rows; /* if not 0, stream in blocks of this many rows, even if all would fit */
} ocla_streaming;

/* ocla_lstsq on host data. A problem that fits the budget and the device's largest buffer is
 * uploaded whole. Otherwise, if it is one system and not a batch, its rows are streamed in blocks,
 * each crossing to the device while the one before is factored, and are read again for refinement.
 * The device then needs room only for a few triangles of A's columns, and the result agrees with
 * ocla_lstsq's to rounding. `options`, `streaming` and `report` may be NULL. Blocks. */
OCLA_API ocla_status ocla_lstsq_host(ocla_context *context, ocla_host_array a, ocla_host_array b,
                                     const ocla_lstsq_options *options,
                                     const ocla_streaming *streaming, ocla_array *x,
                                     ocla_lstsq_report *report);

#endif
