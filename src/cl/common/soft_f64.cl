/* IEEE binary64 in integer arithmetic, for devices without fp64. Arithmetic and conversions round
 * to nearest even, and keep subnormals and signed zeros. An operation that makes a NaN, or meets
 * one, gives the default quiet NaN. There are no loops, so none of a kernel's loop budget is spent.
 */
#ifndef COMMON_SOFT_F64_CL
#define COMMON_SOFT_F64_CL

#include "common/soft/arithmetic.cl"
#include "common/soft/convert.cl"
#include "common/soft/exponential.cl"
#include "common/soft/trigonometric.cl"

#endif
