/* Facts about dtypes, and host scalars in a dtype's own bits. */
#ifndef BASE_DTYPE_H
#define BASE_DTYPE_H

#include <oclinalg/core.h>

ocla_status dtype_check(ocla_dtype dtype);

/* All of these take a valid dtype. */
bool dtype_is_complex(ocla_dtype dtype);
bool dtype_is_integer(ocla_dtype dtype);
bool dtype_is_unsigned(ocla_dtype dtype);
/* f64 or c128. */
bool dtype_is_double(ocla_dtype dtype);
/* ocla_dtype_size, as the signed type that extents and strides have. */
int64_t dtype_bytes(ocla_dtype dtype);
/* The dtype of a complex element's parts; any other dtype is its own. */
ocla_dtype dtype_real(ocla_dtype dtype);
/* f64 for integers; any other dtype is its own. */
ocla_dtype dtype_inexact(ocla_dtype dtype);
/* The dtype that arithmetic is done in: f32 for f16, and at least 32 bits for integers. */
ocla_dtype dtype_widened(ocla_dtype dtype);
/* The unsigned integer of 1, 2, 4 or 8 bytes. */
ocla_dtype dtype_of_bits(int64_t bytes);
/* The gap between 1 and the next value of a floating dtype. */
double dtype_epsilon(ocla_dtype dtype);
/* The greatest finite value of a floating dtype. */
double dtype_largest(ocla_dtype dtype);

static inline bool scalar_equals(ocla_scalar value, double real)
{
    return value.real == real && value.imag == 0;
}

/* Refuses a scalar, called `name` in the message, that has no meaning in the dtype: an imaginary
 * part for a real dtype, or for an integer dtype a fraction or a value beyond 64 bits. */
ocla_status scalar_check(const char *name, ocla_scalar value, ocla_dtype dtype);
/* The same for a value to be stored, which an integer dtype must also hold without wrapping. */
ocla_status scalar_check_element(ocla_scalar value, ocla_dtype dtype);

typedef union scalar_bits {
    float f32[2];
    double f64[2];
    uint32_t u32;
    uint64_t u64;
} scalar_bits;

/* A checked scalar as one element of a widened dtype. Integers wrap. */
scalar_bits scalar_encode(ocla_scalar value, ocla_dtype dtype);

#endif
