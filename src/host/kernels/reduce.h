#ifndef KERNELS_REDUCE_H
#define KERNELS_REDUCE_H

#include "plan/reduce.h"
#include "runtime/call.h"

/* The output is not empty, and does not overlap the inputs. */
typedef struct reduce_job {
    int operation; /* a REDUCE_ code */
    double p;      /* for REDUCE_NORM_P: finite, and not 0 */
    ocla_dtype working;
    const ocla_array *a, *b, *out; /* b is NULL but for REDUCE_INNER */
} reduce_job;

/* The loops fit, and are used up. */
ocla_status launch_reduce(call_scope *call, const reduce_job *job, reduce_loops *loops);

#endif
