/* A pack is what one work-item computes on at once: a vector in the CPU style, else one scalar. */
#ifndef LSTSQ_PACK_CL
#define LSTSQ_PACK_CL

#include "common/vector.cl"

#if CPU_KERNELS && LANES > 1
#define PACK LANES
typedef vec pack;
#define PACK_AT VEC_AT
#define p_splat v_splat
#define p_add v_add
#define p_sub v_sub
#define p_mul v_mul
#define p_mad v_mad
#define p_neg(x) (-(x))
#define p_conj(x) (x)
#define p_scale(x, by) ((x) * (by))
#define p_fma_parts fma

/* Each round moves one bit of a lane's number into the number of its pack. */
INLINE void p_transpose(pack lines[PACK])
{
    UNROLL
    for (int bit = 1; bit < PACK; bit *= 2) {
        pack dealt[PACK];
        UNROLL
        for (int i = 0; i < PACK / 2; i++) {
            dealt[i] = (pack)(lines[2 * i].even, lines[2 * i + 1].even);
            dealt[i + PACK / 2] = (pack)(lines[2 * i].odd, lines[2 * i + 1].odd);
        }
        UNROLL
        for (int i = 0; i < PACK; i++)
            lines[i] = dealt[i];
    }
}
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
/* x y + z with one rounding, for the real and the imaginary parts separately. */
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

#endif
