/* Every reduction beside a long double reference. */
#ifndef TESTS_REDUCE_REFERENCE_H
#define TESTS_REDUCE_REFERENCE_H

#include "support/support.h"

typedef enum reduction_kind { SUM, PROD, MEAN, MIN, MAX, ARGMIN, ARGMAX, NORM } reduction_kind;

typedef struct reduction {
    reduction_kind kind;
    ocla_dtype dtype;
    double p;
} reduction;

ocla_status reduction_run(reduction what, ocla_array a, const ocla_axes *axes, ocla_array *out);

/* Reduces `a`, requires the documented accuracy of every output, and returns them. */
ocla_array reduction_check(reduction what, ocla_array a, const ocla_axes *axes);

#endif
