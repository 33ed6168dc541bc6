#include "problems/check.h"

#include "problems/reference.h"

#include <float.h>
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SAMPLES = 200, SAMPLED_SYSTEMS = 8 };

/* The multiple of the expected rounding error beyond which a result is wrong. */
static const double tolerance = 8;

typedef struct samples {
    int count;
    int64_t indices[MAX_SAMPLES];
    reference expected[MAX_SAMPLES];
} samples;

/* The last, the first, then scattered ones. */
static int64_t sample_index(int sample, int64_t count)
{
    return sample == 0 ? count - 1 : (int64_t)(scramble((uint64_t)sample - 1) % (uint64_t)count);
}

static void draw_samples(const problem *p, const void *const *data, samples *s)
{
    double terms = 1;
    for (int axis = p->kept; axis < p->axis_count; axis++)
        terms *= (double)p->extents[axis];
    const double affordable = p->work.operation->family == FAMILY_OPERATOR_NORM ? 2e4 : 4e6;
    s->count = (int)fmin(fmin(p->results, MAX_SAMPLES), 2 + affordable / terms);
    for (int i = 0; i < s->count; i++) {
        int64_t index = sample_index(i, (int64_t)p->results);
        const int64_t n = p->extents[0];
        if (p->work.operation->routine == ROUTINE_SYRK && index % n > index / n)
            index = index % n * n + index / n;
        s->indices[i] = index;
        s->expected[i] = reference_at(p, data, index);
    }
}

/* f16 accumulates in f32, and integers that give floating results in f64. */
static double working_epsilon(ocla_dtype dtype)
{
    return fmax(DBL_EPSILON, fmin(FLT_EPSILON, dtype_epsilon(dtype)));
}

static double difference(ocla_dtype dtype, double complex got, double complex expected)
{
    if (dtype_is_integer(dtype))
        return fabs(fmod(creal(got - expected), ldexp(1, 8 * (int)ocla_dtype_size(dtype))));
    if (dtype == OCLA_F16 && isinf(creal(got)) && fabs(creal(expected)) > 65504)
        return 0;
    return got == expected ? 0 : cabs(got - expected);
}

static verdict compare(const samples *s, ocla_dtype dtype, const double complex *got)
{
    const double least = dtype == OCLA_F16 ? 0x1p-24 : dtype_part(dtype) == OCLA_F32 ? FLT_MIN : 0;
    double errors = 0, sizes = DBL_MIN;
    bool right = true;
    for (int i = 0; i < s->count; i++) {
        const double size = cabs(s->expected[i].value);
        const double error = difference(dtype, got[i], s->expected[i].value);
        const double rounding =
            dtype_epsilon(dtype) * size + working_epsilon(dtype) * s->expected[i].noise + least;
        right &= error <= (dtype_is_integer(dtype) ? 0 : tolerance * rounding);
        errors += error * error;
        sizes += size * size;
    }
    return (verdict){sqrt(errors / sizes), right};
}

static fault check_elements(const problem *p, const result *got, verdict *found)
{
    static samples kept;
    static work_text kept_for;
    const work_text name = work_format(&p->work);
    if (strcmp(name.text, kept_for.text) != 0) {
        const void *data[MAX_OPERANDS];
        for (int i = 0; i < p->operand_count; i++)
            data[i] = operand_values(p, i);
        draw_samples(p, data, &kept);
        kept_for = name;
    }
    double complex values[MAX_SAMPLES], stored;
    for (int i = 0; i < kept.count; i++) {
        TRY(got->read(kept.indices[i], 1, &stored));
        values_load(got->dtype, &stored, 0, 0, 1, &values[i]);
    }
    *found = compare(&kept, got->dtype, values);
    return NULL;
}

/* Multiplies the solution x back, as "ik,kj->ij", and compares that with b. */
static verdict judge_substitution(const problem *p, const void *x)
{
    const int64_t m = p->work.sizes[0], n = (int64_t)p->results / m;
    const operand *b = &p->operands[1];
    const work product = {.operation = operation_named("trmm"),
                          .dtype = p->work.dtype,
                          .size_count = 2,
                          .sizes = {m, n},
                          .layouts = {p->work.layouts[0]},
                          .p = 2};
    problem back;
    problem_from(&product, &back);
    samples s;
    draw_samples(&back, (const void *[]){operand_values(p, 0), x}, &s);
    double complex values[MAX_SAMPLES];
    for (int i = 0; i < s.count; i++) {
        const int64_t at = s.indices[i] / n * b->strides[0] + s.indices[i] % n * b->strides[1];
        values_load(p->work.dtype, operand_values(p, 1), b->offset + at, 0, 1, &values[i]);
        s.expected[i].noise += dtype_epsilon(p->work.dtype) / working_epsilon(p->work.dtype);
    }
    return compare(&s, p->work.dtype, values);
}

static int64_t side_count(const problem *p)
{
    return p->work.size_count > 2 ? p->work.sizes[2] : 1;
}

static double length(const double complex *x, int64_t count)
{
    double squares = 0;
    for (int64_t i = 0; i < count; i++)
        squares += creal(x[i]) * creal(x[i]) + cimag(x[i]) * cimag(x[i]);
    return sqrt(squares);
}

/* |A' r| / (|A| (|r| + |A| |x|)) for r = b - A x, which a stable solver keeps near epsilon. The
 * solution's column starts at element `first` of x, whose dtype may be wider than A's. */
static double backward_error(const problem *p, ocla_dtype dtype, const void *x, int64_t first)
{
    const int64_t m = p->work.sizes[0], n = p->work.sizes[1];
    const int64_t a_start = reference_start(p, 0, first), b_start = reference_start(p, 1, first);
    const int64_t *a_strides = p->operands[0].strides + (p->work.batch > 0);
    const void *a = operand_values(p, 0), *b = operand_values(p, 1);
    double complex *solution = resize(NULL, 3 * n, sizeof *solution);
    double complex *row = solution + n, *gradient = memset(row + n, 0, (size_t)n * sizeof *row);
    double a_squares = 0, r_squares = 0;
    values_load(dtype, x, first, side_count(p), n, solution);
    for (int64_t i = 0; i < m; i++) {
        double complex r;
        values_load(p->work.dtype, a, a_start + i * a_strides[0], a_strides[1], n, row);
        values_load(p->work.dtype, b, b_start + i * p->operands[1].steps[p->kept], 0, 1, &r);
        long double complex fitted = 0; /* the errors of a long sum would pass for the solver's */
        for (int64_t j = 0; j < n; j++)
            fitted += row[j] * solution[j];
        r = (double complex)(r - fitted);
        for (int64_t j = 0; j < n; j++)
            gradient[j] += conj(row[j]) * r;
        a_squares += pow(length(row, n), 2);
        r_squares += pow(length(&r, 1), 2);
    }
    const double error =
        length(gradient, n) / (sqrt(a_squares * r_squares) + a_squares * length(solution, n));
    free(solution);
    return error;
}

/* Of all the solutions of a wide system, the shortest is wanted. LAPACK gives its length: read by
 * columns, A's rows are the adjoint of conj(A), so the conjugate system is solved. */
static bool is_shortest(const problem *p, ocla_dtype dtype, const void *x, int64_t first)
{
    const int m = (int)p->work.sizes[0], n = (int)p->work.sizes[1];
    const int64_t *a_strides = p->operands[0].strides + (p->work.batch > 0);
    double complex *rows = resize(NULL, (int64_t)(m + 1) * n, sizeof *rows);
    double complex *side = memset(rows + (int64_t)m * n, 0, (size_t)n * sizeof *rows);
    for (int64_t i = 0; i < m; i++)
        values_load(p->work.dtype, operand_values(p, 0),
                    reference_start(p, 0, first) + i * a_strides[0], a_strides[1], n, rows + i * n);
    values_load(p->work.dtype, operand_values(p, 1), reference_start(p, 1, first),
                p->operands[1].steps[p->kept], m, side);
    LAPACKE_zlacgv(m, side, 1);
    const int status = LAPACKE_zgels(LAPACK_COL_MAJOR, 'C', n, m, 1, rows, n, side, n);
    const double least = length(side, n);
    values_load(dtype, x, first, side_count(p), n, side);
    const bool shortest = !status && length(side, n) <= least * (1 + sqrt(dtype_epsilon(dtype)));
    free(rows);
    return shortest;
}

static verdict judge_least_squares(const problem *p, ocla_dtype dtype, const void *x)
{
    const int64_t columns = side_count(p);
    const int64_t n = p->work.sizes[1], systems = (int64_t)p->results / n;
    verdict found = {0, true};
    for (int i = 0; i < SAMPLED_SYSTEMS && i < systems; i++) {
        const int64_t system = sample_index(i, systems);
        const int64_t first = system / columns * n * columns + system % columns;
        const double error = backward_error(p, dtype, x, first);
        if (!i && p->work.sizes[0] < n)
            found.right = is_shortest(p, dtype, x, first);
        found.right &= error <= tolerance * dtype_epsilon(dtype);
        found.error = fmax(found.error, error);
    }
    return found;
}

fault check_result(const problem *p, const result *got, verdict *found)
{
    const operation_family family = p->work.operation->family;
    if (family != FAMILY_SUBSTITUTION && family != FAMILY_LEAST_SQUARES)
        return check_elements(p, got, found);
    void *x = resize(NULL, (int64_t)p->results, ocla_dtype_size(got->dtype));
    const fault failed = got->read(0, (int64_t)p->results, x);
    if (!failed)
        *found = family == FAMILY_SUBSTITUTION ? judge_substitution(p, x)
                                               : judge_least_squares(p, got->dtype, x);
    free(x);
    return failed;
}

bool check_calls_lapack(const problem *p)
{
    const work *w = &p->work;
    return (w->operation->family == FAMILY_OPERATOR_NORM && w->p == 2) ||
           (w->operation->family == FAMILY_LEAST_SQUARES && w->sizes[0] < w->sizes[1]);
}
