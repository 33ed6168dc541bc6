/* Random inputs, made once for each dtype and shared by all cases, and reading any dtype. */
#ifndef BENCH_VALUES_H
#define BENCH_VALUES_H

#include <oclinalg/core.h>

#include <complex.h>

enum { DTYPE_LIMIT = OCLA_U64 + 1, MAX_OPERANDS = 4 };

/* Independent streams. The first MAX_OPERANDS are uniform in [-1, 1), or small integers. */
typedef enum stream {
    STREAM_SIGNED,
    STREAM_POSITIVE = MAX_OPERANDS, /* for logarithms, roots and divisors */
    STREAM_NEAR_ONE,                /* long products stay in range */
    STREAM_SMALL,                   /* a unit triangular matrix of these is well conditioned */
    STREAM_COUNT
} stream;

/* The stream's first `count` values. A longer request may move them. */
const void *stream_values(stream source, ocla_dtype dtype, int64_t count);

/* to[i] = data[first + i step]. A u64 is read as an i64, so that wrapped results stay exact. */
void values_load(ocla_dtype dtype, const void *data, int64_t first, int64_t step, int64_t count,
                 double complex *to);

bool dtype_is_complex(ocla_dtype dtype);
bool dtype_is_integer(ocla_dtype dtype);
/* The dtype of a complex number's parts; any other is its own. */
ocla_dtype dtype_part(ocla_dtype dtype);
/* The gap above 1; 0 for integers. */
double dtype_epsilon(ocla_dtype dtype);

#endif
