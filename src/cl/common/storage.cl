/* Loads and stores that convert between an array's dtype and `scalar`. `dtype` is a compile-time
 * constant, so each switch folds to one case. An array whose dtype is DTYPE needs none of this:
 * it is a plain `global scalar *`. */
#ifndef COMMON_STORAGE_CL
#define COMMON_STORAGE_CL

#include "common/scalar.cl"

#if USES_F64
INLINE real r_from_f64(f64 x)
{
#if IS_DOUBLE
    return x;
#elif IS_INTEGER
    return DTYPE == U64 && f64_bits(x) >> 63 == 0 ? (real)f64_to_ulong(x) : (real)f64_to_long(x);
#else
    return f64_to_float(x);
#endif
}

/* Rounds to odd, so that a second rounding, to f16, gives what a single one would. */
INLINE float f64_to_odd_float(f64 x)
{
    const float nearest = f64_to_float(x);
    const f64 back = f64_from_float(nearest);
    if (f64_equal(back, x) || !isfinite(nearest))
        return nearest;
    return as_float((as_uint(nearest) - (f64_less(f64_fabs(x), f64_fabs(back)) ? 1 : 0)) | 1);
}
#endif

#define LOAD_NAME load_element
#define LOAD_SPACE global
#include "common/load.cl"

#define LOAD_NAME load_private_element
#define LOAD_SPACE private
#include "common/load.cl"

#define DTYPE_BYTES(dtype) \
    ((dtype) >= I8 ? 1 << ((dtype) + 2) % 4 : (dtype) >= C64 ? 8 << (dtype) % 2 : 1 << (dtype))

/* Up to 16 bytes of elements as they are stored. A GPU that converts an element under the same
 * condition as it loads it waits for that load alone, so kernels fetch first and convert later. */
typedef union {
    uchar byte;
    ushort two;
    uint four;
    ulong eight;
    uint4 sixteen;
} stored_bits;

/* `count` elements from i on, aligned to their whole size; or zeros, unless `wanted`. */
INLINE void fetch_elements(const int dtype, global const void *base, long i, const int count,
                           bool wanted, stored_bits *bits)
{
    global const uchar *first = (global const uchar *)base + i * DTYPE_BYTES(dtype);
    switch (DTYPE_BYTES(dtype) * count) {
    case 1: bits->byte = wanted ? *first : 0; break;
    case 2: bits->two = wanted ? *(global const ushort *)first : 0; break;
    case 4: bits->four = wanted ? *(global const uint *)first : 0; break;
    case 8: bits->eight = wanted ? *(global const ulong *)first : 0; break;
    default: bits->sixteen = wanted ? *(global const uint4 *)first : (uint4)0;
    }
}

/* To any integer dtype, wrapping. */
INLINE void store_integer(const int dtype, global void *base, long i, ulong x)
{
    if (dtype == I8 || dtype == U8)
        ((global uchar *)base)[i] = (uchar)x;
    else if (dtype == I16 || dtype == U16)
        ((global ushort *)base)[i] = (ushort)x;
    else if (dtype == I32 || dtype == U32)
        ((global uint *)base)[i] = (uint)x;
    else
        ((global ulong *)base)[i] = x;
}

#if IS_INTEGER
#define store_element store_integer
#else
#if IS_DOUBLE
#define r_to_f64(x) (x)
#define r_to_float f64_to_float
#define r_to_odd_float f64_to_odd_float
#else
#define r_to_f64 f64_from_float
#define r_to_float(x) (x)
#define r_to_odd_float(x) (x)
#endif

/* To any floating dtype; a real one takes the real part. */
INLINE void store_element(const int dtype, global void *base, long i, scalar x)
{
    switch (dtype) {
    case F16: vstore_half_rte(r_to_odd_float(s_real(x)), i, (global half *)base); break;
    case F32: ((global float *)base)[i] = r_to_float(s_real(x)); break;
    case C64:
        ((global float2 *)base)[i] = (float2)(r_to_float(s_real(x)), r_to_float(s_imag(x)));
        break;
#if USES_F64
    case F64: ((global f64 *)base)[i] = r_to_f64(s_real(x)); break;
    case C128: {
        c128 z;
        z.x = r_to_f64(s_real(x));
        z.y = r_to_f64(s_imag(x));
        ((global c128 *)base)[i] = z;
        break;
    }
#endif
    }
}
#endif

#endif
