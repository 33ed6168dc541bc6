#ifndef LSTSQ_POWER_OF_TWO_CL
#define LSTSQ_POWER_OF_TWO_CL

#include "common/scalar.cl"

/* Both 2^e and 2^-e are normal numbers up to this exponent. */
#define LARGEST_SCALING (REAL_MAX_EXPONENT - 1)

#define power_of_two r_two_to

#endif
