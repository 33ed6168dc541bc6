/* The self-test that stands between a profile's claim of tensor cores and their use. */
#ifndef ENGINES_TENSOR_CORES_H
#define ENGINES_TENSOR_CORES_H

#include "runtime/call.h"

/* Whether tensor cores compute products of f16, f32 or f64 here. The first call for a dtype blocks
 * to run a product with an exact answer, unless the disk cache has the verdict. Only a lack of
 * memory is an error. */
ocla_status tensor_cores_check(call_scope *call, ocla_dtype dtype, bool *work);

#endif
