#include "lstsq/reference.h"

#include "base/arithmetic.h"
#include "base/dtype.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

static wide random_value(ocla_dtype dtype)
{
    const double real = random_signed();
    return dtype_is_complex(dtype) ? real + I * random_signed() : real;
}

static wide rounded(ocla_dtype dtype, wide value)
{
    double complex stored = 0;
    element_store(dtype, &stored, 0, value);
    return element_load(dtype, &stored, 0);
}

/* Makes the first `count` of `total` vectors orthonormal, and takes their span out of the rest.
 * Row i of the (count, total) result holds what was taken along vector i. */
static wide *orthogonalise(wide *vectors, int64_t length, int64_t count, int64_t total)
{
    wide *r = test_allocate(count * total, sizeof *r);
    for (int64_t i = 0; i < count; i++) {
        wide *q = vectors + i * length;
        const long double norm = norm_of(q, length, 1);
        r[i * total + i] = norm;
        for (int64_t at = 0; at < length; at++)
            q[at] /= norm;
        long double squares = 0;
        for (int64_t at = 0; at < length; at++)
            squares += creall(q[at] * conjl(q[at]));
        for (int64_t j = i + 1; j < total; j++) {
            wide *v = vectors + j * length, dot = 0;
            for (int64_t at = 0; at < length; at++)
                dot += conjl(q[at]) * v[at];
            r[i * total + j] = dot /= squares;
            for (int64_t at = 0; at < length; at++)
                v[at] -= dot * q[at];
        }
    }
    return r;
}

static wide *random_basis(ocla_dtype dtype, int64_t length, int64_t count)
{
    wide *vectors = test_allocate(length * count, sizeof *vectors);
    for (int64_t i = 0; i < length * count; i++)
        vectors[i] = random_value(dtype);
    orthogonalise(vectors, length, count, count);
    return vectors;
}

host_system make_system(ocla_dtype dtype, int64_t m, int64_t n, int64_t k, int64_t rank,
                        double condition, double noise)
{
    const host_system s = {
        dtype, m, n, k, test_allocate(m * n, sizeof(wide)), test_allocate(m * k, sizeof(wide))};
    const wide *u = random_basis(dtype, m, rank), *v = random_basis(dtype, n, rank);
    for (int64_t p = 0; p < rank; p++) {
        const long double sigma = pow(condition, -(double)p / (double)max64(rank - 1, 1));
        for (int64_t i = 0; i < m; i++)
            for (int64_t j = 0; j < n; j++)
                s.a[i * n + j] += sigma * u[p * m + i] * v[p * n + j];
    }
    for (int64_t i = 0; i < m * n; i++)
        s.a[i] = rounded(dtype, s.a[i]);
    for (int64_t j = 0; j < n; j++) {
        for (int64_t side = 0; side < k; side++) {
            const wide x = random_value(dtype);
            for (int64_t i = 0; i < m; i++)
                s.b[i * k + side] += s.a[i * n + j] * x;
        }
    }
    for (int64_t i = 0; i < m * k; i++)
        s.b[i] = rounded(dtype, s.b[i] + noise / sqrt((double)m) * random_value(dtype));
    return s;
}

host_system system_in(ocla_dtype dtype, int64_t m, int64_t n, int64_t k, wide *a, wide *b,
                      int64_t index)
{
    return (host_system){dtype, m, n, k, a + index * m * n, b + index * m * k};
}

ocla_array upload_a(const host_system *s)
{
    return test_array(s->dtype, OCLA_SHAPE(s->m, s->n), s->a);
}

ocla_array upload_b(const host_system *s)
{
    return test_array(s->dtype, OCLA_SHAPE(s->m, s->k), s->b);
}

wide *precise_solution(const host_system *s)
{
    const int64_t m = s->m, n = s->n, k = s->k, width = n + k;
    wide *columns = test_allocate(m * width, sizeof *columns), *x = test_allocate(n * k, sizeof *x);
    for (int64_t i = 0; i < m; i++)
        for (int64_t j = 0; j < width; j++)
            columns[j * m + i] = j < n ? s->a[i * n + j] : s->b[i * k + j - n];
    const wide *r = orthogonalise(columns, m, n, width);
    for (int64_t side = 0; side < k; side++) {
        for (int64_t i = n - 1; i >= 0; i--) {
            wide rest = r[i * width + n + side];
            for (int64_t j = i + 1; j < n; j++)
                rest -= r[i * width + j] * x[j * k + side];
            x[i * k + side] = rest / r[i * width + i];
        }
    }
    return x;
}

/* Solves with A's columns divided by `norms`, if given, and leaves the singular values. */
static wide *run_gelsd(const host_system *s, const double *norms, double tolerance, int64_t *rank,
                       double *sigma)
{
    const ocla_dtype dtype = dtype_is_complex(s->dtype) ? OCLA_C128 : OCLA_F64;
    const lapack_int m = (lapack_int)s->m, n = (lapack_int)s->n, k = (lapack_int)s->k;
    void *a = test_allocate(s->m * n, ocla_dtype_size(dtype));
    void *b = test_allocate(max64(m, n) * k, ocla_dtype_size(dtype));
    for (int64_t i = 0; i < s->m * n; i++)
        element_store(dtype, a, i, s->a[i] / (norms ? norms[i % n] : 1));
    for (int64_t i = 0; i < s->m * k; i++)
        element_store(dtype, b, i, s->b[i]);
    lapack_int found = 0;
    cr_assert_eq(
        dtype == OCLA_F64
            ? LAPACKE_dgelsd(LAPACK_ROW_MAJOR, m, n, k, a, n, b, k, sigma, tolerance, &found)
            : LAPACKE_zgelsd(LAPACK_ROW_MAJOR, m, n, k, a, n, b, k, sigma, tolerance, &found),
        0);
    *rank = found;
    wide *x = test_allocate(s->n * k, sizeof *x);
    for (int64_t i = 0; i < s->n * k; i++)
        x[i] = element_load(dtype, b, i);
    return x;
}

wide *lapack_solution(const host_system *s, double tolerance, int64_t *rank)
{
    return run_gelsd(s, NULL, tolerance, rank, test_allocate(s->n, sizeof(double)));
}

double lapack_condition(const host_system *s)
{
    double *norms = test_allocate(s->n, sizeof *norms), *sigma = test_allocate(s->n, sizeof *sigma);
    int64_t rank = 0;
    for (int64_t j = 0; j < s->n; j++)
        norms[j] = norm_of(s->a + j, s->m, s->n);
    run_gelsd(s, norms, 0, &rank, sigma);
    return sigma[0] / sigma[min64(s->m, s->n) - 1];
}

double epsilon_of(ocla_dtype dtype)
{
    return dtype_epsilon(dtype);
}

static long double squares_of(const wide *values, int64_t count, int64_t stride)
{
    long double squares = 0;
    for (int64_t i = 0; i < count; i++)
        squares += creall(values[i * stride] * conjl(values[i * stride]));
    return squares;
}

double norm_of(const wide *values, int64_t count, int64_t stride)
{
    return (double)sqrtl(squares_of(values, count, stride));
}

double relative_error(const wide *x, const wide *expected, int64_t count)
{
    wide *difference = test_allocate(count, sizeof *difference);
    for (int64_t i = 0; i < count; i++)
        difference[i] = x[i] - expected[i];
    const long double error = squares_of(difference, count, 1);
    return error == 0 ? 0 : (double)sqrtl(error / squares_of(expected, count, 1));
}

wide *residuals_of(const host_system *s, const wide *x)
{
    wide *r = test_allocate(s->m * s->k, sizeof *r);
    memcpy(r, s->b, (size_t)(s->m * s->k) * sizeof *r);
    for (int64_t i = 0; i < s->m; i++)
        for (int64_t j = 0; j < s->n; j++)
            for (int64_t side = 0; side < s->k; side++)
                r[i * s->k + side] -= s->a[i * s->n + j] * x[j * s->k + side];
    return r;
}

double scaled_residual(const host_system *s, const wide *x)
{
    const wide *r = residuals_of(s, x);
    wide *gradient = test_allocate(s->n * s->k, sizeof *gradient);
    for (int64_t i = 0; i < s->m; i++)
        for (int64_t j = 0; j < s->n; j++)
            for (int64_t side = 0; side < s->k; side++)
                gradient[j * s->k + side] += conjl(s->a[i * s->n + j]) * r[i * s->k + side];
    const double a_norm = norm_of(s->a, s->m * s->n, 1);
    const double size = a_norm * norm_of(x, s->n * s->k, 1) + norm_of(s->b, s->m * s->k, 1);
    return norm_of(gradient, s->n * s->k, 1) / (a_norm * size * epsilon_of(s->dtype));
}

const char *latest_route(void)
{
    ocla_counters counters;
    REQUIRE_OK(ocla_get_counters(test_context(), &counters));
    return counters.route;
}
