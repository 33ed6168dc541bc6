#ifndef KERNELS_MAP_H
#define KERNELS_MAP_H

#include "base/dtype.h"
#include "runtime/call.h"

/* The inputs that the operation reads have the output's shape, which is not empty. Each either
 * coincides with the output or does not overlap it. */
typedef struct map_job {
    int operation; /* a MAP_ code */
    ocla_dtype working;
    scalar_bits alpha, beta; /* in the working dtype */
    ocla_array inputs[2], out;
} map_job;

ocla_status launch_map(call_scope *call, const map_job *job);

/* Whether one launch can move an input that lies across the output in tiles, and also do the
 * operation. No input may overlap the output. */
bool map_can_work_in_tiles(const call_scope *call, const map_job *job, int input);
ocla_status launch_map_in_tiles(call_scope *call, const map_job *job, int input);

#endif
