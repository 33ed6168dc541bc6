/* Householder's reflector H = I - tau v v', for which H' takes the column (alpha, tail) to
 * (beta, 0) with beta real. v is (1, scale tail). */
#ifndef QR_REFLECTOR_CL
#define QR_REFLECTOR_CL

#include "lstsq/power_of_two.cl"

typedef struct {
    scalar tau, scale;
    real beta;
} reflector;

/* Columns start with norms near 1. What is left of one may be so small that its squares underflow;
 * then it is far below the rounding errors already made, and is dropped. */
INLINE bool is_negligible(real squared_norm)
{
    return r_less(squared_norm, power_of_two(REAL_DIGITS + 12 - REAL_MAX_EXPONENT));
}

INLINE reflector reflector_for(scalar alpha, real tail_squared)
{
    const real squared = r_add(s_abs2(alpha), tail_squared);
    const bool negligible = is_negligible(squared);
    const real beta = r_neg(r_copysign(r_sqrt(negligible ? R(1) : squared), s_real(alpha)));
    const scalar head = s_sub(alpha, s_from_real(beta));
    const scalar reciprocal = s_div(S(1), s_scale(head, beta));
    const scalar inverse = negligible ? S(0) : reciprocal;
    reflector h;
    h.tau = s_neg(s_mul(s_mul(head, inverse), head));
    h.scale = s_scale(inverse, beta);
    h.beta = negligible ? s_real(alpha) : beta;
    return h;
}

#endif
