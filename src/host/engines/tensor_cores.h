/* The self-test that stands between a profile's claim of tensor cores and their use. */
#ifndef ENGINES_TENSOR_CORES_H
#define ENGINES_TENSOR_CORES_H

#include "plan/product_plan.h"
#include "runtime/call.h"

/* Whether a tensor-core kernel computes products of a dtype here. The first call for each pair
 * blocks to run a product with an exact answer, unless the disk cache has the verdict. Only a lack
 * of memory is an error. */
ocla_status tensor_cores_check(call_scope *call, product_kernel kernel, ocla_dtype dtype,
                               bool *work);

#endif
