/* Products on a chosen kernel, checked against a loop in extended precision. */
#ifndef TESTS_CONTRACTION_REFERENCE_H
#define TESTS_CONTRACTION_REFERENCE_H

#include "plan/product_plan.h"
#include "support/support.h"

/* The test's context's traits, which a test may change to reach other plans. */
device_traits *test_traits(void);
/* Skips the test unless the device has tensor cores for the dtype. */
void require_tensor_cores(product_kernel kernel, ocla_dtype dtype);
/* The tile kernel of the device's style. */
product_kernel portable_kernel(void);

/* A contraction of random row-major arrays, as in "ab,bc->ac". Letter 'a' + i has extents[i]. */
contraction random_contraction(ocla_dtype dtype, const char *spec, const int64_t *extents);
void compute_on(product_kernel kernel, const contraction *c);
/* Computes, and requires each entry's error to be at most
 * max(8, sqrt(k)) eps (|alpha| |A| |B| + |beta| |C|), and 0 for integers. */
void check_on(product_kernel kernel, const contraction *c);

#endif
