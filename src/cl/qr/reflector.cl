/* Householder's reflector H = I - tau v v', for which H' takes the column (alpha, tail) to
 * (beta, 0) with beta real. v is (1, scale tail). */
#ifndef QR_REFLECTOR_CL
#define QR_REFLECTOR_CL

#include "common/scalar.cl"

typedef struct {
    scalar tau, scale;
    real beta;
} reflector;

/* Columns start with norms near 1. What is left of one may be so small that its squares underflow;
 * then it is far below the rounding errors already made, and is dropped. */
INLINE bool is_negligible(real squared_norm)
{
    return r_less(squared_norm, r_two_to(REAL_DIGITS + 12 - REAL_MAX_EXPONENT));
}

INLINE reflector reflector_for(scalar alpha, real tail_squared)
{
    const real squared = r_add(s_abs2(alpha), tail_squared);
    const bool negligible = is_negligible(squared);
    const real beta = r_neg(r_copysign(r_sqrt(negligible ? R(1) : squared), s_real(alpha)));
    const scalar head = s_sub(alpha, s_from_real(beta));
    /* tau is -head / beta and scale is 1 / head, with as few divisions as the range allows. */
    const real inverse = r_div(R(1), IS_COMPLEX ? s_abs2(head) : r_mul(s_real(head), beta));
    const scalar scale =
        IS_COMPLEX ? s_scale(s_conj(head), inverse) : s_from_real(r_mul(beta, inverse));
    const real over_beta = IS_COMPLEX ? r_div(R(1), beta) : r_mul(s_real(head), inverse);
    reflector h;
    h.tau = negligible ? S(0) : s_neg(s_scale(head, over_beta));
    h.scale = negligible ? S(0) : scale;
    h.beta = negligible ? s_real(alpha) : beta;
    return h;
}

#endif
