/* The type `vec`: LANES scalars in one of a CPU's registers. Only hardware f32 and f64 have more
 * than one lane, so a kernel written with the v_ operations serves every dtype. */
#ifndef COMMON_VECTOR_CL
#define COMMON_VECTOR_CL

#include "common/scalar.cl"

#if defined LANES /* the launcher chose */
#elif IS_COMPLEX || IS_INTEGER || !IS_BUILT_IN
#define LANES 1
#else
#define LANES REGISTER_REALS
#endif

#if LANES == 1
typedef scalar vec;
typedef scalar unaligned_vec;
#define v_splat(x) (x)
#define v_add s_add
#define v_sub s_sub
#define v_mul s_mul
#define v_mad s_mad
#else
typedef REAL_VECTOR(LANES) vec;
typedef vec unaligned_vec __attribute__((aligned(REAL_BYTES)));
#define v_splat(x) ((vec)(x))
#define v_add(x, y) ((x) + (y))
#define v_sub(x, y) ((x) - (y))
#define v_mul(x, y) ((x) * (y))
#define v_mad(x, y, z) ((x) * (y) + (z))
#endif

/* LANES consecutive scalars of an address space, at any alignment: VEC_AT(global, p) = v. */
#define VEC_AT(space, pointer) (*(space unaligned_vec *)(pointer))

typedef union {
    vec whole;
    scalar lane[LANES];
} vec_lanes;

/* The last `count` lanes, and 0 in the others. */
INLINE vec v_last(vec x, int count)
{
#if LANES == 1
    return count > 0 ? x : S(0);
#else
    vec_lanes index;
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        index.lane[lane] = lane;
    return select(v_splat(0), x, index.whole >= (scalar)(LANES - count));
#endif
}

/* The sum of the lanes, pairwise. */
INLINE scalar v_total(vec x)
{
    vec_lanes parts;
    parts.whole = x;
    UNROLL
    for (int width = LANES / 2; width > 0; width /= 2) {
        UNROLL
        for (int i = 0; i < LANES / 2; i++)
            if (i < width)
                parts.lane[i] = s_add(parts.lane[i], parts.lane[i + width]);
    }
    return parts.lane[0];
}

#endif
