/* The elementary functions against the host's long double ones. */
#include "soft_f64/evaluate.h"

#include <float.h>
#include <math.h>

enum { EXP, LOG, LOG1P, SIN, COS, ATAN2, HYPOT, FUNCTIONS };

static const char *const expressions[FUNCTIONS] = {
    "f64_exp(x).bits", "f64_log(x).bits",      "f64_log1p(x).bits",   "f64_sin(x).bits",
    "f64_cos(x).bits", "f64_atan2(x, y).bits", "f64_hypot(x, y).bits"};

static long double reference(int function, long double x, long double y)
{
    switch (function) {
    case EXP: return expl(x);
    case LOG: return logl(x);
    case LOG1P: return log1pl(x);
    case SIN: return sinl(x);
    case COS: return cosl(x);
    case ATAN2: return atan2l(x, y);
    default: return hypotl(x, y);
    }
}

/* Inf counts as 2^1024. A wrong sign, even of 0, or a wrong NaN is infinitely far off. */
static long double ulps(double got, long double exact)
{
    if (isnan(got) || isnan(exact))
        return isnan(got) && isnan(exact) ? 0 : INFINITY;
    if (!signbit(got) != !signbit(exact))
        return INFINITY;
    const long double size = fminl(fabsl(exact), 0x1p1024L);
    return ldexpl(fabsl(fminl(fabs(got), 0x1p1024L) - size), 52 - ilogbl(fmaxl(size, DBL_MIN)));
}

Test(soft_f64, elementary_functions_are_within_their_bounds)
{
    if (LDBL_MANT_DIG < 64)
        cr_skip_test("the host's long double is too narrow to be the reference");
    const operand_list list = make_operands(2, 200000);
    const word *got = evaluate(expressions, FUNCTIONS, list);
    for (int64_t i = 0; i < list.count; i++) {
        const double x = list.items[i].x.value, y = list.items[i].y.value;
        for (int function = 0; function < FUNCTIONS; function++) {
            const long double exact = reference(function, x, y);
            const double value = got[i * FUNCTIONS + function].value;
            if (!(ulps(value, exact) <= 0.52L))
                cr_assert_fail("%s with x = %a, y = %a gave %a, which is %Lg ulp from %La",
                               expressions[function], x, y, value, ulps(value, exact), exact);
        }
    }
}
