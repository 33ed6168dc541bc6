/* A naive host reference for every kind of product, and control over who computes them. */
#ifndef TESTS_PRODUCTS_H
#define TESTS_PRODUCTS_H

#include "support/support.h"

/* A result in row-major order, and the same sums taken over the terms' magnitudes. */
typedef struct expectation {
    ocla_dtype dtype;
    ocla_shape shape;
    wide *values;
    long double *magnitudes;
    double roundings; /* the error allowed, in units of eps times the magnitude */
} expectation;

/* An einsum in `dtype`, by one loop over all its letters. The subscripts have "->" and no "...". */
expectation expect_sum(ocla_dtype dtype, const char *subscripts, int count,
                       const ocla_array *operands);
#define EXPECT_PAIR(subscripts, a, b) \
    expect_sum(ocla_promote((a).dtype, (b).dtype), subscripts, 2, (ocla_array[]){a, b})
/* alpha times an expectation, plus beta times the values that `old` has now. */
expectation expect_update(ocla_scalar alpha, expectation e, ocla_scalar beta, ocla_array old);
/* Integers must be exact. `what` names the case in the message. */
void require_expected(ocla_array got, expectation e, const char *what);

typedef enum test_route { ON_OWN, ON_CLBLAST, ON_CLBLAST_LARGE } test_route;

/* Reopens the test's context on a route. ON_CLBLAST_LARGE sends every gemm down CLBlast's path for
 * large matrices. Skips the test if CLBlast is wanted, and takes no f32 on this device. */
void test_use_route(test_route route);
/* Whether CLBlast takes this dtype on the test's device. */
bool test_clblast_takes(ocla_dtype dtype);
/* Replaces some of CLBlast's tunings, for every dtype. `names` are separated by spaces. */
void test_tune_clblast(const char *kernel, const char *names, const size_t *values);
ocla_counters test_counters(void);

#endif
