/* Elementwise operations, with NumPy's broadcasting and promotion. A 0-d array serves as a scalar.
 * Integers wrap. Outputs follow the rule in <oclinalg/array.h>. */
#ifndef OCLINALG_ELEMENTWISE_H
#define OCLINALG_ELEMENTWISE_H

#include <oclinalg/array.h>

/* Copies every bit. `a` is broadcast to a supplied output. */
OCLA_API ocla_status ocla_copy(ocla_array a, ocla_array *out);
/* NumPy's astype: complex to real drops the imaginary part, and floating to integer rounds
 * towards zero, saturates at 64 bits and then wraps. NaN becomes 0. */
OCLA_API ocla_status ocla_cast(ocla_array a, ocla_dtype dtype, ocla_array *out);
/* Sets every element of an existing array or view. */
OCLA_API ocla_status ocla_fill(ocla_array a, ocla_scalar value);

OCLA_API ocla_status ocla_add(ocla_array a, ocla_array b, ocla_array *out);
OCLA_API ocla_status ocla_subtract(ocla_array a, ocla_array b, ocla_array *out);
OCLA_API ocla_status ocla_multiply(ocla_array a, ocla_array b, ocla_array *out);
/* True division: two integer operands give f64. */
OCLA_API ocla_status ocla_divide(ocla_array a, ocla_array b, ocla_array *out);

/* Complex input gives a real result. */
OCLA_API ocla_status ocla_abs(ocla_array a, ocla_array *out);
/* Integers of 8, 16 and more bits give f16, f32 and f64, as in NumPy. */
OCLA_API ocla_status ocla_sqrt(ocla_array a, ocla_array *out);
OCLA_API ocla_status ocla_exp(ocla_array a, ocla_array *out);
OCLA_API ocla_status ocla_log(ocla_array a, ocla_array *out);

#endif
