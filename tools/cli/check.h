/* The operations of `oclinalg check`: how each is called, and what the host expects of it. */
#ifndef CLI_CHECK_H
#define CLI_CHECK_H

#include "cli/command.h"

#include <complex.h>

/* The inputs are square, and a little larger than a kernel's tile. */
enum { CHECK_EXTENT = 67, CHECK_FEW = 7 };

typedef long double complex check_value;
typedef check_value check_matrix[CHECK_EXTENT][CHECK_EXTENT];

/* Three matrices, on the device and on the host. The real parts of `a` and `p` are positive, `a`
 * has a dominant diagonal, and `b` has both signs. */
typedef struct check_inputs {
    ocla_array a, b, p;
} check_inputs;

typedef struct check_values {
    check_matrix a, b, p;
    check_value result[CHECK_EXTENT * CHECK_EXTENT]; /* row-major */
} check_values;

/* The number of elements in a result. */
typedef enum check_size {
    GIVES_SCALAR = 1,
    GIVES_FEW = CHECK_FEW,
    GIVES_VECTOR = CHECK_EXTENT,
    GIVES_MATRIX = CHECK_EXTENT * CHECK_EXTENT
} check_size;

typedef struct check_operation {
    const char *name;
    check_size size;
} check_operation;

/* Operations are numbered by their place in `operations`, which ends with a NULL name. */
typedef struct check_family {
    const check_operation *operations;
    bool floating_only;
    /* The arrays that it makes are freed for it. */
    ocla_status (*run)(int operation, const check_inputs *in, ocla_array *out);
    /* Element (i, j) of the result; j is 0 unless that is a matrix. */
    check_value (*expect)(int operation, const check_values *host, int i, int j);
} check_family;

extern const check_family elementwise_checks, reduction_checks, product_checks, blas_checks,
    triangular_checks, least_squares_checks, qr_checks;

/* Seeded values that the dtype holds exactly, and their copies on the device. */
ocla_status check_make_inputs(ocla_context *context, ocla_dtype dtype, check_values *host,
                              check_inputs *in);
/* Fills host->result. */
ocla_status check_download(ocla_array result, check_values *host);
/* The digits of a floating dtype's significand, or 0 for an integer. */
int check_digits(ocla_dtype dtype);

/* Sums of CHECK_EXTENT terms: of x, and of x y, in which x is conjugated if asked. */
check_value check_sum(const check_value *x, int step);
check_value check_inner(const check_value *x, int x_step, bool conjugate, const check_value *y,
                        int y_step);

#endif
