/* Checks of the elementwise operations, reductions and norms. */
#include "cli/check.h"

#include <math.h>

enum { N = CHECK_EXTENT };

enum { COPY, CAST, FILL, ADD, SUBTRACT, MULTIPLY, DIVIDE, ABS, SQRT, EXP, LOG };

static ocla_status run_elementwise(int operation, const check_inputs *in, ocla_array *out)
{
    switch (operation) {
    case COPY: return ocla_copy(ocla_transpose(in->b), out);
    case CAST: return ocla_cast(in->b, OCLA_I32, out);
    case FILL: return ocla_full(in->a.context, in->a.dtype, OCLA_SHAPE(N, N), OCLA_REAL(7), out);
    case ADD: return ocla_add(in->p, ocla_select(in->b, 0, 0), out);
    case SUBTRACT: return ocla_subtract(in->p, in->b, out);
    case MULTIPLY: return ocla_multiply(in->p, in->b, out);
    case DIVIDE: return ocla_divide(in->b, in->p, out);
    case ABS: return ocla_abs(in->b, out);
    case SQRT: return ocla_sqrt(in->p, out);
    case EXP: return ocla_exp(in->b, out);
    default: return ocla_log(in->a, out);
    }
}

static check_value expect_elementwise(int operation, const check_values *host, int i, int j)
{
    const check_value b = host->b[i][j], p = host->p[i][j];
    switch (operation) {
    case COPY: return host->b[j][i];
    case CAST: return truncl(creall(b));
    case FILL: return 7;
    case ADD: return p + host->b[0][j];
    case SUBTRACT: return p - b;
    case MULTIPLY: return p * b;
    case DIVIDE: return b / p;
    case ABS: return cabsl(b);
    case SQRT: return csqrtl(p);
    case EXP: return cexpl(b);
    default: return clogl(host->a[i][j]);
    }
}

const check_family elementwise_checks = {
    (const check_operation[]){[COPY] = {"copy", GIVES_MATRIX},
                              [CAST] = {"cast", GIVES_MATRIX},
                              [FILL] = {"fill", GIVES_MATRIX},
                              [ADD] = {"add", GIVES_MATRIX},
                              [SUBTRACT] = {"subtract", GIVES_MATRIX},
                              [MULTIPLY] = {"multiply", GIVES_MATRIX},
                              [DIVIDE] = {"divide", GIVES_MATRIX},
                              [ABS] = {"abs", GIVES_MATRIX},
                              [SQRT] = {"sqrt", GIVES_MATRIX},
                              [EXP] = {"exp", GIVES_MATRIX},
                              [LOG] = {"log", GIVES_MATRIX},
                              {0}},
    .run = run_elementwise, .expect = expect_elementwise};

enum {
    SUM,
    PROD,
    MEAN,
    MIN,
    MAX,
    ARGMIN,
    ARGMAX,
    NORM_1,
    NORM_2,
    NORM_3,
    NORM_INF,
    FROBENIUS,
    MATRIX_1,
    MATRIX_2,
    MATRIX_INF
};

static ocla_status run_reduction(int operation, const check_inputs *in, ocla_array *out)
{
    switch (operation) {
    case SUM: return ocla_sum(in->p, NULL, out);
    case PROD: return ocla_prod(ocla_slice(in->p, 1, 0, 3, 1), OCLA_AXES(1), out);
    case MEAN: return ocla_mean(in->p, OCLA_AXES(0), out);
    case MIN: return ocla_min(in->b, OCLA_AXES(1), out);
    case MAX: return ocla_max(in->b, OCLA_AXES(1), out);
    case ARGMIN: return ocla_argmin(in->b, OCLA_AXES(1), out);
    case ARGMAX: return ocla_argmax(in->b, OCLA_AXES(1), out);
    case NORM_1: return ocla_norm(in->b, 1, OCLA_AXES(1), out);
    case NORM_2: return ocla_norm(in->b, 2, OCLA_AXES(1), out);
    case NORM_3: return ocla_norm(in->b, 3, OCLA_AXES(1), out);
    case NORM_INF: return ocla_norm(in->b, INFINITY, OCLA_AXES(1), out);
    case FROBENIUS: return ocla_matrix_norm(in->b, OCLA_NORM_FROBENIUS, out);
    case MATRIX_1: return ocla_matrix_norm(in->b, OCLA_NORM_1, out);
    case MATRIX_2: return ocla_matrix_norm(in->p, OCLA_NORM_2, out);
    default: return ocla_matrix_norm(in->b, OCLA_NORM_INF, out);
    }
}

static long double norm(const check_value *x, int step, long double p)
{
    long double total = 0;
    for (int k = 0; k < N; k++, x += step)
        total = isinf(p) ? fmaxl(total, cabsl(*x)) : total + powl(cabsl(*x), p);
    return isinf(p) ? total : powl(total, 1 / p);
}

/* The place of the first greatest of sign x, by real and then imaginary parts. */
static int extreme(const check_value *x, int sign)
{
    int best = 0;
    for (int k = 1; k < N; k++) {
        const check_value lead = sign * (x[k] - x[best]);
        if (creall(lead) > 0 || (creall(lead) == 0 && cimagl(lead) > 0))
            best = k;
    }
    return best;
}

/* By power iteration, which is quick on a positive matrix. */
static long double largest_singular_value(const check_value *p)
{
    check_value x[N], y[N];
    for (int i = 0; i < N; i++)
        y[i] = 1;
    for (int step = 0; step < 20; step++) {
        for (int i = 0; i < N; i++)
            x[i] = check_inner(p + i, N, true, y, 1);
        const long double size = norm(x, 1, 2);
        for (int i = 0; i < N; i++)
            y[i] = check_inner(p + i * N, 1, false, x, 1) / size;
    }
    return norm(y, 1, 2);
}

/* A figure for the whole matrix, from one for each row or column. */
static check_value expect_total(int operation, const check_values *host)
{
    const check_value *b = (const check_value *)host->b;
    check_value parts[N];
    for (int i = 0; i < N; i++)
        parts[i] = operation == SUM        ? check_sum(host->p[i], 1)
                   : operation == MATRIX_1 ? norm(b + i, N, 1)
                                           : norm(host->b[i], 1, operation == FROBENIUS ? 2 : 1);
    return operation == SUM ? check_sum(parts, 1)
                            : norm(parts, 1, operation == FROBENIUS ? 2 : INFINITY);
}

static check_value expect_reduction(int operation, const check_values *host, int i, int j)
{
    const check_value *row = host->b[i], *p = (const check_value *)host->p;
    switch (operation) {
    case PROD: return host->p[i][j] * host->p[i][1] * host->p[i][2];
    case MEAN: return check_sum(p + i, N) / N;
    case MIN: return row[extreme(row, -1)];
    case MAX: return row[extreme(row, 1)];
    case ARGMIN: return extreme(row, -1);
    case ARGMAX: return extreme(row, 1);
    case NORM_1: return norm(row, 1, 1);
    case NORM_2: return norm(row, 1, 2);
    case NORM_3: return norm(row, 1, 3);
    case NORM_INF: return norm(row, 1, INFINITY);
    case MATRIX_2: return largest_singular_value(p);
    default: return expect_total(operation, host);
    }
}

const check_family reduction_checks = {
    (const check_operation[]){[SUM] = {"sum", GIVES_SCALAR},
                              [PROD] = {"prod", GIVES_VECTOR},
                              [MEAN] = {"mean", GIVES_VECTOR},
                              [MIN] = {"min", GIVES_VECTOR},
                              [MAX] = {"max", GIVES_VECTOR},
                              [ARGMIN] = {"argmin", GIVES_VECTOR},
                              [ARGMAX] = {"argmax", GIVES_VECTOR},
                              [NORM_1] = {"norm 1", GIVES_VECTOR},
                              [NORM_2] = {"norm 2", GIVES_VECTOR},
                              [NORM_3] = {"norm 3", GIVES_VECTOR},
                              [NORM_INF] = {"norm inf", GIVES_VECTOR},
                              [FROBENIUS] = {"matrix_norm fro", GIVES_SCALAR},
                              [MATRIX_1] = {"matrix_norm 1", GIVES_SCALAR},
                              [MATRIX_2] = {"matrix_norm 2", GIVES_SCALAR},
                              [MATRIX_INF] = {"matrix_norm inf", GIVES_SCALAR},
                              {0}},
    .run = run_reduction, .expect = expect_reduction};
