/* A pack is what one work-item computes on at once: a vector in the CPU style, else one scalar. A
 * vector of complex numbers holds them as memory does, with their parts in turn. */
#ifndef COMMON_PACK_CL
#define COMMON_PACK_CL

#include "common/scalar.cl"

#if CPU_KERNELS && IS_BUILT_IN && VECTOR_BYTES > SCALAR_BYTES
#include "common/pack_vector.cl"
#else
#define PACK 1
typedef scalar pack;
#define PACK_AT(space, pointer) (*(pointer))
#define p_splat(x) (x)
#define p_add s_add
#define p_sub s_sub
#define p_mul s_mul
#define p_mad s_mad
#define p_neg s_neg
#define p_conj s_conj
#define p_scale s_scale
#define p_times_i(x) s_make(r_neg(s_imag(x)), s_real(x))

/* These treat real and imaginary parts alike, as separate numbers. The fma rounds once. */
#define p_splat_parts(x) s_make(x, x)
#define p_real_parts(x) p_splat_parts(s_real(x))
#define p_imag_parts(x) p_splat_parts(s_imag(x))
#define p_abs_parts(x) s_make(r_abs(s_real(x)), r_abs(s_imag(x)))
INLINE pack p_fma_parts(pack x, pack y, pack z)
{
    return s_make(r_fma(s_real(x), s_real(y), s_real(z)), r_fma(s_imag(x), s_imag(y), s_imag(z)));
}
#endif

typedef union {
    pack whole;
    scalar lane[PACK];
} pack_lanes;

INLINE scalar p_first(pack x)
{
    pack_lanes parts;
    parts.whole = x;
    return parts.lane[0];
}

/* The sum of the lanes. */
INLINE scalar p_total(pack x)
{
    pack_lanes parts;
    parts.whole = x;
    UNROLL
    for (int i = PACK - 1; i > 0; i--)
        parts.lane[i / 2] = s_add(parts.lane[i / 2], parts.lane[i]);
    return parts.lane[0];
}

#endif
