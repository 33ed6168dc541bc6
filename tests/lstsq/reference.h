/* Test problems, and solutions to compare with. Matrices are row-major. */
#ifndef TESTS_LSTSQ_REFERENCE_H
#define TESTS_LSTSQ_REFERENCE_H

#include "support/support.h"

/* One system on the host, whose values are exact in `dtype`. */
typedef struct host_system {
    ocla_dtype dtype;
    int64_t m, n, k;
    wide *a, *b;
} host_system;

/* A's singular values fall geometrically from 1 to 1 / condition, and then to 0 from `rank` on. b
 * is A times a random x, plus random values of size `noise`. */
host_system make_system(ocla_dtype dtype, int64_t m, int64_t n, int64_t k, int64_t rank,
                        double condition, double noise);
/* System number `index` of (..., m, n) and (..., m, k) values. */
host_system system_in(ocla_dtype dtype, int64_t m, int64_t n, int64_t k, wide *a, wide *b,
                      int64_t index);
ocla_array upload_a(const host_system *s);
ocla_array upload_b(const host_system *s);

/* For full column rank, by Gram-Schmidt in long double. */
wide *precise_solution(const host_system *s);
/* By LAPACK's gelsd in double precision, with the rank that it finds. */
wide *lapack_solution(const host_system *s, double tolerance, int64_t *rank);
/* Of A with unit columns, by LAPACK's SVD. */
double lapack_condition(const host_system *s);

double epsilon_of(ocla_dtype dtype);
double norm_of(const wide *values, int64_t count, int64_t stride);
/* |x - expected| / |expected| */
double relative_error(const wide *x, const wide *expected, int64_t count);
/* b - A x, with b's shape. */
wide *residuals_of(const host_system *s, const wide *x);
/* |A' r| / (|A| (|A| |x| + |b|) eps), which is small for any backward stable solution. It is
 * LAPACK's test ratio without the allowance for size. */
double scaled_residual(const host_system *s, const wide *x);

const char *latest_route(void);

#endif
