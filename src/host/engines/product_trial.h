/* A square product of small integers, whose exact answer the host can check. The tensor cores'
 * self-test and the tuner both run one. */
#ifndef ENGINES_PRODUCT_TRIAL_H
#define ENGINES_PRODUCT_TRIAL_H

#include "plan/product.h"
#include "runtime/call.h"

typedef struct product_trial {
    contraction request; /* its arrays are temporaries of the call */
    int32_t largest;
} product_trial;

/* A is size x size, with parts of at most `largest`, and B is size x columns, with parts of at most
 * 1. The dtype, and f32 too, must hold any sum of them exactly. */
ocla_status trial_prepare(call_scope *call, ocla_dtype dtype, int64_t size, int64_t columns,
                          int32_t largest, product_trial *trial);
/* Whether the output is A B. It is then spoilt, so that the next run must write all of it again.
 * Blocks. */
ocla_status trial_check(call_scope *call, const product_trial *trial, bool *right);

#endif
