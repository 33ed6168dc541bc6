/* The operations of common/pack.cl on a vector register. */
#include "common/deal.cl"

#define PACK (VECTOR_BYTES / SCALAR_BYTES)

/* The swizzles that treat a register's reals as pairs. */
#if REGISTER_REALS == 16
#define EACH_PAIR(z) z, z, z, z, z, z, z, z
#define FIRSTS s0022446688aaccee
#define SECONDS s1133557799bbddff
#define SWAPPED s1032547698badcfe
#define EVEN_PAIRS s014589cd
#define ODD_PAIRS s2367abef
#elif REGISTER_REALS == 8
#define EACH_PAIR(z) z, z, z, z
#define FIRSTS s00224466
#define SECONDS s11335577
#define SWAPPED s10325476
#define EVEN_PAIRS s0145
#define ODD_PAIRS s2367
#elif REGISTER_REALS == 4
#define EACH_PAIR(z) z, z
#define FIRSTS s0022
#define SECONDS s1133
#define SWAPPED s1032
#define EVEN_PAIRS s01
#define ODD_PAIRS s23
#endif

typedef REAL_VECTOR(REGISTER_REALS) pack;
typedef pack unaligned_pack __attribute__((aligned(REAL_BYTES)));

#define PACK_AT(space, pointer) (*(space unaligned_pack *)(pointer))
#define p_add(x, y) ((x) + (y))
#define p_sub(x, y) ((x) - (y))
#define p_neg(x) (-(x))
#define p_scale(x, by) ((x) * (by))
#define p_splat_parts(x) ((pack)(x))
#define p_abs_parts fabs
#define p_fma_parts fma

#if IS_COMPLEX
#define EVEN_LANES EVEN_PAIRS
#define ODD_LANES ODD_PAIRS
#define p_real_parts(x) ((x).FIRSTS)
#define p_imag_parts(x) ((x).SECONDS)

INLINE pack p_splat(scalar z)
{
    return (pack)(EACH_PAIR(z));
}

INLINE pack p_conj(pack x)
{
    return x * p_splat(s_make(R(1), R(-1)));
}

INLINE pack p_times_i(pack x)
{
    return x.SWAPPED * p_splat(s_make(R(-1), R(1)));
}

/* Both are quickest in a loop if y is the factor that stays the same. */
INLINE pack p_mul(pack x, pack y)
{
    return p_real_parts(x) * y + p_imag_parts(x) * p_times_i(y);
}

INLINE pack p_mad(pack x, pack y, pack z)
{
    return p_real_parts(x) * y + (p_imag_parts(x) * p_times_i(y) + z);
}
#else
#define EVEN_LANES even
#define ODD_LANES odd
#define p_splat p_splat_parts
#define p_conj(x) (x)
#define p_mul(x, y) ((x) * (y))
#define p_mad(x, y, z) ((x) * (y) + (z))
#endif

INLINE void p_transpose(pack lines[PACK])
{
    DEAL_BY(pack, lines, PACK, EVEN_LANES, ODD_LANES)
}
