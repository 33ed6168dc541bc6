/* What OPERATION makes of one element of each input. */
#include "common/scalar.cl"
#include "shared/map_operators.h"

#if IS_COMPLEX && OPERATION >= MAP_ABS && OPERATION <= MAP_LOG
#include "map/complex.cl"
#endif

INLINE scalar apply(scalar a, scalar b, scalar alpha, scalar beta)
{
#if OPERATION == MAP_FILL
    return alpha;
#elif OPERATION == MAP_COPY
    return a;
#elif OPERATION == MAP_SCALE
    return s_times(alpha, a);
#elif OPERATION == MAP_ABS && IS_COMPLEX
    return s_from_real(complex_abs(a));
#elif OPERATION == MAP_ABS
    return s_from_real(s_abs(a));
#elif OPERATION == MAP_SQRT && IS_COMPLEX
    return complex_sqrt(a);
#elif OPERATION == MAP_EXP && IS_COMPLEX
    return complex_exp(a);
#elif OPERATION == MAP_LOG && IS_COMPLEX
    return complex_log(a);
#elif OPERATION == MAP_SQRT
    return r_sqrt(a);
#elif OPERATION == MAP_EXP
    return r_exp(a);
#elif OPERATION == MAP_LOG
    return r_log(a);
#elif OPERATION == MAP_ADD
    return s_add(a, b);
#elif OPERATION == MAP_SUBTRACT
    return s_sub(a, b);
#elif OPERATION == MAP_MULTIPLY
    return s_mul(a, b);
#elif OPERATION == MAP_DIVIDE
    return s_div(a, b);
#else
    return s_add(s_times(alpha, a), s_times(beta, b));
#endif
}
