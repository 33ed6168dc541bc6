/* The type f64 and its operations, from the hardware or from software, with the same bits. */
#ifndef COMMON_F64_CL
#define COMMON_F64_CL

#include "common/kernel.cl"

#if USES_F64 && SOFT_F64
#include "common/soft_f64.cl"
#elif USES_F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double f64;
typedef double2 c128;

#define f64_from_bits(x) as_double((ulong)(x))
#define f64_bits(x) as_ulong(x)
/* A cast, because NVIDIA's compiler does not fold convert_double of a constant. */
#define f64_from_float(x) ((double)(x))
#define f64_from_long(x) convert_double((long)(x))
#define f64_from_ulong(x) convert_double((ulong)(x))
#define f64_to_float(x) convert_float(x)
/* Towards zero and saturating; NaN gives 0. */
#define f64_to_long(x) (isnan(x) ? 0 : convert_long_sat(x))
#define f64_to_ulong(x) (isnan(x) ? 0 : convert_ulong_sat(x))

#define f64_add(x, y) ((x) + (y))
#define f64_sub(x, y) ((x) - (y))
#define f64_mul(x, y) ((x) * (y))
#define f64_div(x, y) ((x) / (y))
#define f64_mad(x, y, z) ((x) * (y) + (z))
#define f64_neg(x) (-(x))
#define f64_less(x, y) ((x) < (y))
#define f64_less_equal(x, y) ((x) <= (y))
#define f64_equal(x, y) ((x) == (y))

#define f64_fma fma
#define f64_sqrt sqrt
#define f64_fabs fabs
#define f64_fmax fmax
#define f64_fmin fmin
#define f64_copysign copysign
#define f64_isnan isnan
#define f64_isfinite isfinite
#define f64_ldexp ldexp
#define f64_ilogb ilogb
#define f64_hypot hypot
#define f64_exp exp
#define f64_log log
#define f64_log1p log1p
#define f64_sin sin
#define f64_cos cos
#define f64_atan2 atan2
#endif

#endif
