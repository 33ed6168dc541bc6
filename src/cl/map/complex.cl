/* Complex abs, sqrt, exp and log, with the branch cuts and special values of C's Annex G, as in
 * NumPy.
 */
#include "common/scalar.cl"

INLINE bool is_infinite(real x)
{
    return r_equal(r_abs(x), R(INFINITY));
}

/* A CPU's hypot is a call, which keeps a loop from vectors. */
INLINE real complex_abs(scalar z)
{
#if CPU_KERNELS && IS_BUILT_IN
#if IS_DOUBLE
    const real edge = 0x1p400, step = 0x1p600;
#else
    const real edge = 0x1p40f, step = 0x1p90f;
#endif
    const real x = r_abs(z.x), y = r_abs(z.y), larger = x < y ? y : x;
    const real inward = larger > edge ? 1 / step : larger < 1 / edge ? step : 1;
    const real outward = larger > edge ? step : larger < 1 / edge ? 1 / step : 1;
    const real size = r_sqrt(s_abs2(s_scale(z, inward))) * outward;
    return x == INFINITY || y == INFINITY ? INFINITY : size;
#else
    return s_abs(z);
#endif
}

/* The even power of two that moves a finite z away from both ends of the range. */
INLINE int safe_shift(scalar z)
{
    const real x = r_abs(z.x), y = r_abs(z.y), larger = r_less(x, y) ? y : x;
    if (r_less(larger, r_two_to(REAL_DIGITS - REAL_MAX_EXPONENT)))
        return 2 * REAL_DIGITS;
    return r_less(larger, r_two_to(REAL_MAX_EXPONENT - 1)) ? 0 : -2;
}

INLINE scalar complex_sqrt(scalar z)
{
    if (is_infinite(z.y))
        return s_make(R(INFINITY), z.y);
    if (s_is_zero(z))
        return s_make(R(0), z.y);
    const int shift = safe_shift(z);
    const scalar w = s_scale(z, r_two_to(shift));
    /* The larger part of the root needs no subtraction, and gives the smaller. */
    const real larger =
        r_mul(r_sqrt(r_mul(r_add(r_abs(w.x), complex_abs(w)), R(0.5f))), r_two_to(-shift / 2));
    const real smaller = r_div(r_abs(z.y), r_add(larger, larger));
    return r_less(z.x, R(0)) ? s_make(smaller, r_copysign(larger, z.y))
                             : s_make(larger, r_copysign(smaller, z.y));
}

INLINE scalar complex_exp(scalar z)
{
    if (is_infinite(z.x) && !r_is_finite(z.y))
        return r_less(z.x, R(0)) ? s_make(R(0), r_copysign(R(0), z.y)) : s_make(z.x, R(NAN));
    const real size = r_exp(z.x);
    if (r_is_zero(z.y))
        return s_make(size, z.y);
    const scalar turn = s_make(r_cos(z.y), r_sin(z.y));
    if (!is_infinite(size))
        return s_scale(turn, size);
    /* A part may be in range where the size is not. */
    const real root = r_exp(r_mul(z.x, R(0.25f)));
    return s_scale(s_scale(s_scale(s_scale(turn, root), root), root), root);
}

/* |z|^2 - 1, with the roundings of the squares put back. */
INLINE real excess_over_one(scalar z)
{
    const real x = s_largest_part(z), y = r_min(r_abs(z.x), r_abs(z.y));
    const real xx = r_fma(x, x, R(0)), yy = r_fma(y, y, R(0));
    const real lost = r_add(r_fma(x, x, r_neg(xx)), r_fma(y, y, r_neg(yy)));
    return r_add(r_add(r_sub(xx, R(1)), yy), lost);
}

INLINE scalar complex_log(scalar z)
{
    const int shift = safe_shift(z);
    const real size = complex_abs(s_scale(z, r_two_to(shift))), angle = r_atan2(z.y, z.x);
    if (r_less(R(0.75f), size) && r_less(size, R(1.5f)))
        return s_make(r_mul(r_log1p(excess_over_one(z)), R(0.5f)), angle);
    const real logarithm = r_log(size);
    return s_make(
        shift == 0 ? logarithm : r_mad(r_from_float((float)-shift), r_log(R(2)), logarithm), angle);
}
