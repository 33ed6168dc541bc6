#ifndef KERNELS_SYMMETRIC_H
#define KERNELS_SYMMETRIC_H

#include "runtime/call.h"

/* to = from + beta to, on one triangle of two square matrices that do not overlap. */
typedef struct symmetric_job {
    ocla_array from, to;
    ocla_scalar beta;
    bool lower;
    bool hermitian; /* the diagonal loses its imaginary part, and the mirror conjugates */
    bool mirror;    /* the other triangle of `to` is written too, from the same values */
} symmetric_job;

ocla_status launch_symmetric(call_scope *call, const symmetric_job *job);

#endif
