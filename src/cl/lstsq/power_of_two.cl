#ifndef LSTSQ_POWER_OF_TWO_CL
#define LSTSQ_POWER_OF_TWO_CL

#include "common/scalar.cl"

/* Both 2^e and 2^-e are normal numbers up to this exponent. */
#define LARGEST_SCALING (REAL_MAX_EXPONENT - 1)

INLINE real power_of_two(int exponent)
{
#if IS_DOUBLE
    return f64_from_bits((ulong)(REAL_MAX_EXPONENT + exponent) << 52);
#else
    return as_float((REAL_MAX_EXPONENT + exponent) << 23);
#endif
}

#endif
