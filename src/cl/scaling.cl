/* Between the sizes of columns, their exponents, and the factors that scale them. Each array is
 * (systems, n); DTYPE is real. */
#include "common/scalar.cl"

/* Both 2^e and 2^-e are normal numbers up to this exponent. */
#define LARGEST_SCALING (REAL_MAX_EXPONENT - 1)

typedef struct {
    long system, column;
} pair_strides;

INLINE long position(pair_strides strides, long n, long at)
{
    return at / n * strides.system + at % n * strides.column;
}

KERNEL find_exponents(global const real *largest, long largest_offset, global int *exponents,
                      long exponents_offset, pair_strides strides, long n, long count, int run)
{
    for (long at = item_index() * run; at < min((item_index() + 1) * run, count); at++) {
        const real size = r_max(largest[largest_offset + at], r_two_to(-LARGEST_SCALING));
        exponents[exponents_offset + position(strides, n, at)] =
            r_exponent(r_min(size, r_two_to(LARGEST_SCALING)));
    }
}

/* 2^(up - down), where an absent array of exponents counts as zeros. */
KERNEL make_factors(global const int *up, long up_offset, pair_strides up_strides, int has_up,
                    global const int *down, long down_offset, pair_strides down_strides,
                    int has_down, global real *factors, long factors_offset, long n, long count,
                    int run)
{
    for (long at = item_index() * run; at < min((item_index() + 1) * run, count); at++) {
        const int exponent = (has_up ? up[up_offset + position(up_strides, n, at)] : 0) -
                             (has_down ? down[down_offset + position(down_strides, n, at)] : 0);
        factors[factors_offset + at] = exponent < -LARGEST_SCALING ? R(0) : r_two_to(exponent);
    }
}
