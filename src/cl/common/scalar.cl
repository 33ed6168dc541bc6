/* The type `scalar`, which is DTYPE, and the s_ operations on it. Kernels do all their arithmetic
 * through these and the r_ operations, so that complex numbers and software f64 come free. */
#ifndef COMMON_SCALAR_CL
#define COMMON_SCALAR_CL

#include "common/real.cl"

/* clang-format off */
#if IS_COMPLEX
#if IS_DOUBLE
typedef c128 scalar;
#else
typedef float2 scalar;
#endif
#define SCALAR_BYTES (2 * REAL_BYTES)
INLINE scalar s_make(real re, real im) { scalar z; z.x = re; z.y = im; return z; }
INLINE real s_real(scalar z) { return z.x; }
INLINE real s_imag(scalar z) { return z.y; }
INLINE real s_abs(scalar z) { return r_hypot(z.x, z.y); }
INLINE real s_abs2(scalar z) { return r_mad(z.x, z.x, r_mul(z.y, z.y)); }
/* The larger magnitude of the two parts: within sqrt(2) of s_abs, and cheap. It drops NaN. */
INLINE real s_largest_part(scalar z) { return r_max(r_abs(z.x), r_abs(z.y)); }
INLINE scalar s_mul(scalar z, scalar w)
{
    return s_make(r_mad(z.x, w.x, r_neg(r_mul(z.y, w.y))), r_mad(z.x, w.y, r_mul(z.y, w.x)));
}
INLINE scalar s_mad(scalar z, scalar w, scalar sum)
{
    return s_make(r_mad(z.x, w.x, r_mad(r_neg(z.y), w.y, sum.x)),
                  r_mad(z.x, w.y, r_mad(z.y, w.x, sum.y)));
}
#else
typedef real scalar;
#define SCALAR_BYTES REAL_BYTES
INLINE scalar s_make(real re, real im) { return re; }
INLINE real s_real(scalar x) { return x; }
INLINE real s_imag(scalar x) { return R(0); }
INLINE real s_abs(scalar x) { return r_abs(x); }
INLINE real s_abs2(scalar x) { return r_mul(x, x); }
INLINE real s_largest_part(scalar x) { return r_abs(x); }
INLINE scalar s_mul(scalar x, scalar y) { return r_mul(x, y); }
INLINE scalar s_mad(scalar x, scalar y, scalar sum) { return r_mad(x, y, sum); }
#endif

#define S(constant) s_from_real(R(constant))
INLINE scalar s_from_real(real x) { return s_make(x, R(0)); }
INLINE scalar s_add(scalar x, scalar y) { return s_make(r_add(s_real(x), s_real(y)), r_add(s_imag(x), s_imag(y))); }
INLINE scalar s_sub(scalar x, scalar y) { return s_make(r_sub(s_real(x), s_real(y)), r_sub(s_imag(x), s_imag(y))); }
INLINE scalar s_scale(scalar x, real by) { return s_make(r_mul(s_real(x), by), r_mul(s_imag(x), by)); }
INLINE scalar s_neg(scalar x) { return s_make(r_neg(s_real(x)), r_neg(s_imag(x))); }
INLINE scalar s_conj(scalar x) { return s_make(s_real(x), r_neg(s_imag(x))); }
INLINE scalar s_conj_if(bool conjugate, scalar x) { return IS_COMPLEX && conjugate ? s_conj(x) : x; }
INLINE bool s_is_zero(scalar x) { return r_is_zero(s_real(x)) && r_is_zero(s_imag(x)); }
/* factor x, in which a part of the factor that is 0 is left out: i (Inf + 0i) holds no NaN. */
INLINE scalar s_times(scalar factor, scalar x)
{
    if (r_is_zero(s_imag(factor)))
        return s_scale(x, s_real(factor));
    return r_is_zero(s_real(factor)) ? s_scale(s_make(r_neg(s_imag(x)), s_real(x)), s_imag(factor)) : s_mul(factor, x);
}

#if !IS_INTEGER
INLINE bool s_is_finite(scalar x) { return r_is_finite(s_real(x)) && r_is_finite(s_imag(x)); }
INLINE scalar s_ldexp(scalar x, int n) { return s_make(r_ldexp(s_real(x), n), r_ldexp(s_imag(x), n)); }
/* clang-format on */

/* Complex division is Smith's, which never squares the divisor. It chooses among parts, and not
 * among whole numbers, so that a CPU's compiler can vectorise it. */
INLINE scalar s_div(scalar x, scalar y)
{
#if IS_COMPLEX
    real re = x.x, im = x.y, size = y.x;
    if (!r_is_zero(y.y)) {
        const bool turn = r_less(r_abs(y.x), r_abs(y.y)); /* both, by -i */
        real a = turn ? x.y : x.x, b = turn ? r_neg(x.x) : x.y;
        real c = turn ? y.y : y.x, d = turn ? r_neg(y.x) : y.y;
        const real top = r_two_to(REAL_MAX_EXPONENT);
        if (r_less_equal(top, r_abs(a)) || r_less_equal(top, r_abs(b)) ||
            r_less_equal(top, r_abs(c))) {
            const real shrink = R(0.5f); /* so that the sums below cannot overflow */
            a = r_mul(a, shrink), b = r_mul(b, shrink), c = r_mul(c, shrink), d = r_mul(d, shrink);
        }
        const real ratio = r_div(d, c);
        re = r_mad(b, ratio, a);
        im = r_mad(r_neg(a), ratio, b);
        size = r_mad(d, ratio, c);
    }
    return s_make(r_div(re, size), r_div(im, size));
#else
    return r_div(x, y);
#endif
}
#endif

#endif
