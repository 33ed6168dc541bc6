/* Launchers for the kernels in product/. */
#ifndef KERNELS_PRODUCT_H
#define KERNELS_PRODUCT_H

#include "plan/product_plan.h"
#include "runtime/call.h"

/* One launch's share of a product: plan->splits chunks of terms from k_first on. */
typedef struct product_pass {
    const product *product;
    const product_plan *plan;
    int64_t k_first;
    int64_t split_stride; /* between the splits' outputs */
    ocla_scalar alpha, beta;
    bool sums_b; /* direct kernel only: take every element of A as 1 */
} product_pass;

ocla_status launch_product(call_scope *call, const product_pass *pass);

#endif
