/* The type `real`, which is DTYPE or the type of its parts, and the r_ operations on it.
 * DTYPE is a widened dtype: never f16 or an integer under 32 bits. */
#ifndef COMMON_REAL_CL
#define COMMON_REAL_CL

#include "common/f64.cl"

#define IS_COMPLEX (DTYPE == C64 || DTYPE == C128)
#define IS_DOUBLE (DTYPE == F64 || DTYPE == C128)
#define IS_INTEGER (DTYPE >= I8)
/* Whether `real` is a type of the language, with operators and vectors. */
#define IS_BUILT_IN (!(IS_DOUBLE && SOFT_F64))

/* clang-format off */
#if IS_DOUBLE
typedef f64 real;
#define REAL_DTYPE F64
#define REAL_BYTES 8
#define REAL_DIGITS 53
#define REAL_MAX_EXPONENT 1023
#define REAL_FUNCTION(name) f64_##name
INLINE real r_from_float(float x) { return f64_from_float(x); }
INLINE real r_from_long(long x) { return f64_from_long(x); }
INLINE real r_from_ulong(ulong x) { return f64_from_ulong(x); }
INLINE real r_add(real x, real y) { return f64_add(x, y); }
INLINE real r_sub(real x, real y) { return f64_sub(x, y); }
INLINE real r_mul(real x, real y) { return f64_mul(x, y); }
INLINE real r_div(real x, real y) { return f64_div(x, y); }
/* x y + z, fused or not, whichever is faster. */
INLINE real r_mad(real x, real y, real z) { return f64_mad(x, y, z); }
INLINE real r_neg(real x) { return f64_neg(x); }

#elif IS_INTEGER
#if DTYPE == I32
typedef int real;
#elif DTYPE == U32
typedef uint real;
#elif DTYPE == I64
typedef long real;
#else
typedef ulong real;
#endif
#define REAL_DTYPE DTYPE
/* Signed overflow is undefined, so arithmetic is done on the unsigned twin. */
#if DTYPE == I32 || DTYPE == U32
typedef uint wrapping;
#define REAL_BYTES 4
#else
typedef ulong wrapping;
#define REAL_BYTES 8
#endif
INLINE real r_from_float(float x)
{
    return isnan(x) ? 0 : DTYPE == U64 && x > 0 ? (real)convert_ulong_sat(x) : (real)convert_long_sat(x);
}
INLINE real r_from_long(long x) { return (real)x; }
INLINE real r_from_ulong(ulong x) { return (real)x; }
INLINE real r_add(real x, real y) { return (real)((wrapping)x + (wrapping)y); }
INLINE real r_sub(real x, real y) { return (real)((wrapping)x - (wrapping)y); }
INLINE real r_mul(real x, real y) { return (real)((wrapping)x * (wrapping)y); }
INLINE real r_mad(real x, real y, real z) { return r_add(r_mul(x, y), z); }
INLINE real r_neg(real x) { return r_sub(0, x); }
INLINE real r_abs(real x) { return (real)abs(x); }
INLINE real r_max(real x, real y) { return max(x, y); }
INLINE real r_min(real x, real y) { return min(x, y); }
INLINE bool r_is_nan(real x) { return false; }

#else
typedef float real;
#define REAL_DTYPE F32
#define REAL_BYTES 4
#define REAL_DIGITS 24
#define REAL_MAX_EXPONENT 127
#define REAL_FUNCTION(name) name
INLINE real r_from_float(float x) { return x; }
INLINE real r_from_long(long x) { return convert_float(x); }
INLINE real r_from_ulong(ulong x) { return convert_float(x); }
INLINE real r_add(real x, real y) { return x + y; }
INLINE real r_sub(real x, real y) { return x - y; }
INLINE real r_mul(real x, real y) { return x * y; }
INLINE real r_div(real x, real y) { return x / y; }
INLINE real r_mad(real x, real y, real z) { return x * y + z; }
INLINE real r_neg(real x) { return -x; }
#endif

#if IS_DOUBLE
INLINE bool r_less(real x, real y) { return f64_less(x, y); }
INLINE bool r_less_equal(real x, real y) { return f64_less_equal(x, y); }
INLINE bool r_equal(real x, real y) { return f64_equal(x, y); }
#else
INLINE bool r_less(real x, real y) { return x < y; }
INLINE bool r_less_equal(real x, real y) { return x <= y; }
INLINE bool r_equal(real x, real y) { return x == y; }
#endif

#if IS_INTEGER
#define R(constant) ((real)(constant))
#else
/* A constant that a float holds exactly: R(0), R(0.5f), R(INFINITY). */
#define R(constant) r_from_float((float)(constant))
/* x y + z with one rounding. */
INLINE real r_fma(real x, real y, real z) { return REAL_FUNCTION(fma)(x, y, z); }
INLINE real r_sqrt(real x) { return REAL_FUNCTION(sqrt)(x); }
INLINE real r_abs(real x) { return REAL_FUNCTION(fabs)(x); }
/* These two drop NaN. */
INLINE real r_max(real x, real y) { return REAL_FUNCTION(fmax)(x, y); }
INLINE real r_min(real x, real y) { return REAL_FUNCTION(fmin)(x, y); }
INLINE real r_copysign(real x, real y) { return REAL_FUNCTION(copysign)(x, y); }
INLINE bool r_is_nan(real x) { return REAL_FUNCTION(isnan)(x); }
INLINE bool r_is_finite(real x) { return REAL_FUNCTION(isfinite)(x); }
/* 2^n, where that is normal. */
#if IS_DOUBLE
INLINE real r_two_to(int n) { return f64_from_bits((ulong)(n + REAL_MAX_EXPONENT) << (REAL_DIGITS - 1)); }
#else
INLINE real r_two_to(int n) { return as_float((n + REAL_MAX_EXPONENT) << (REAL_DIGITS - 1)); }
#endif
/* The built-in ldexp can be a slow call, so it is left only what one multiplication cannot do. */
INLINE real r_ldexp(real x, int n)
{
    return IS_BUILT_IN && abs(n) < REAL_MAX_EXPONENT ? r_mul(x, r_two_to(n)) : REAL_FUNCTION(ldexp)(x, n);
}
/* floor(log2 |x|), for finite x other than 0. */
INLINE int r_exponent(real x) { return REAL_FUNCTION(ilogb)(x); }
INLINE real r_hypot(real x, real y) { return REAL_FUNCTION(hypot)(x, y); }
INLINE real r_exp(real x) { return REAL_FUNCTION(exp)(x); }
INLINE real r_log(real x) { return REAL_FUNCTION(log)(x); }
INLINE real r_log1p(real x) { return REAL_FUNCTION(log1p)(x); }
INLINE real r_sin(real x) { return REAL_FUNCTION(sin)(x); }
INLINE real r_cos(real x) { return REAL_FUNCTION(cos)(x); }
INLINE real r_atan2(real y, real x) { return REAL_FUNCTION(atan2)(y, x); }
#endif

INLINE bool r_is_zero(real x) { return r_equal(x, R(0)); }
/* clang-format on */

/* The type of a vector of built-in floating reals, and the literal count that fills a register. */
#if IS_DOUBLE
#define REAL_VECTOR(count) JOIN(double, count)
#else
#define REAL_VECTOR(count) JOIN(float, count)
#endif
#if VECTOR_BYTES / REAL_BYTES == 16
#define REGISTER_REALS 16
#elif VECTOR_BYTES / REAL_BYTES == 8
#define REGISTER_REALS 8
#elif VECTOR_BYTES / REAL_BYTES == 4
#define REGISTER_REALS 4
#else
#define REGISTER_REALS 2
#endif

#endif
