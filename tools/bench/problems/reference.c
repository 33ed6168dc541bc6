#include "problems/reference.h"

#include <lapacke.h>
#include <math.h>
#include <stdlib.h>

enum { RUN = 256 };

/* What a walk over the summed axes has gathered. */
typedef struct tally {
    long double complex total;
    double squares;
    double complex best;
    int64_t count, best_index;
} tally;

static inline double square(double complex x)
{
    return creal(x) * creal(x) + cimag(x) * cimag(x);
}

static inline bool precedes(double complex x, double complex y)
{
    return creal(x) < creal(y) || (creal(x) == creal(y) && cimag(x) < cimag(y));
}

static double complex map_value(element_rule rule, double complex a, double complex b)
{
    switch (rule) {
    case RULE_ONE: return 1;
    case RULE_NEGATE: return -a;
    case RULE_ADD: return a + b;
    case RULE_SUBTRACT: return a - b;
    case RULE_MULTIPLY: return a * b;
    case RULE_DIVIDE: return a / b;
    case RULE_ABS: return cabs(a);
    case RULE_SQRT: return csqrt(a);
    case RULE_EXP: return cexp(a);
    case RULE_LOG: return clog(a);
    default: return a;
    }
}

/* Turns elements into the terms that are summed or compared. */
static void make_terms(const work *w, double complex *run, int64_t count)
{
    const element_rule rule = w->operation->rule;
    const double p = w->p;
    for (int64_t i = 0; i < count && (rule == RULE_ASUM || rule == RULE_IAMAX); i++)
        run[i] = fabs(creal(run[i])) + fabs(cimag(run[i]));
    for (int64_t i = 0; i < count && rule == RULE_NORM; i++) {
        const double x = cimag(run[i]) == 0 ? fabs(creal(run[i])) : sqrt(square(run[i]));
        run[i] = p == 1 || isinf(p) ? x
                 : p == 2           ? x * x
                 : p == 3           ? x * x * x
                 : p == 0           ? x != 0
                                    : pow(x, p);
    }
}

/* 1 if the greatest term is sought, -1 if the least, else 0. */
static int direction(const work *w)
{
    switch (w->operation->rule) {
    case RULE_MIN:
    case RULE_ARGMIN: return -1;
    case RULE_MAX:
    case RULE_ARGMAX:
    case RULE_IAMAX: return 1;
    default: return (w->p == INFINITY) - (w->p == -INFINITY);
    }
}

static void gather(const work *w, const double complex *run, int64_t count, tally *t)
{
    const int sought = direction(w);
    if (sought) {
        for (int64_t i = 0; i < count; i++)
            if (!(t->count + i) ||
                (sought > 0 ? precedes(t->best, run[i]) : precedes(run[i], t->best))) {
                t->best = run[i];
                t->best_index = t->count + i;
            }
    } else if (w->operation->rule == RULE_PROD) {
        for (int64_t i = 0; i < count; i++)
            t->total *= run[i];
    } else {
        double complex sum = 0;
        double squares = 0;
        for (int64_t i = 0; i < count; i++) {
            sum += run[i];
            squares += square(run[i]);
        }
        t->total += sum;
        t->squares += squares;
    }
    t->count += count;
}

static reference conclude(const work *w, const tally *t)
{
    const double complex total = (double complex)t->total;
    const double root = sqrt((double)t->count), size = fmax(sqrt(t->squares), cabs(total));
    switch (w->operation->rule) {
    case RULE_MIN:
    case RULE_MAX: return (reference){t->best, 0};
    case RULE_ARGMIN:
    case RULE_ARGMAX:
    case RULE_IAMAX: return (reference){(double)t->best_index, 0};
    case RULE_MEAN: return (reference){total / (double)t->count, size / root};
    case RULE_PROD: return (reference){total, cabs(total) * (double)t->count / 8};
    case RULE_NORM: {
        const double p = w->p;
        const double norm = isinf(p) ? creal(t->best) : pow(creal(total), p == 0 ? 1 : 1 / p);
        return (reference){norm, norm * root * (p == 0 ? 1 : fmax(1, 1 / fabs(p)))};
    }
    default: return (reference){total, size * root};
    }
}

/* Replaces what lies on and above the diagonal, in a run of the first operand's row. */
static void apply_structure(const problem *p, const void *data, int64_t row, int64_t first,
                            int64_t count, double complex *run)
{
    const blas_routine routine = p->work.operation->routine;
    const operand *a = &p->operands[0];
    if (routine < ROUTINE_SYMM || routine == ROUTINE_SYRK)
        return;
    for (int64_t k = row > first ? row : first; k < first + count; k++)
        if (routine == ROUTINE_SYMM)
            values_load(p->work.dtype, data, a->offset + k * a->strides[0] + row * a->strides[1], 0,
                        1, &run[k - first]);
        else
            run[k - first] = k == row;
}

static int64_t position(const problem *p, int operand_index, int first, int end, int64_t index)
{
    int64_t at = 0;
    for (int axis = end - 1; axis >= first; index /= p->extents[axis--])
        at += index % p->extents[axis] * p->operands[operand_index].steps[axis];
    return at;
}

int64_t reference_start(const problem *p, int operand_index, int64_t index)
{
    return p->operands[operand_index].offset + position(p, operand_index, 0, p->kept, index);
}

/* The products of the operands along the last summed axis, on one line of the others. */
static void load_products(const problem *p, const void *const *data, int64_t index, int64_t line,
                          int64_t first, int64_t count, double complex *run)
{
    const int last = p->axis_count - 1;
    double complex factors[RUN];
    for (int o = 0; o < p->operand_count; o++) {
        const int64_t step = last >= p->kept ? p->operands[o].steps[last] : 0;
        const int64_t start = reference_start(p, o, index) + position(p, o, p->kept, last, line);
        values_load(p->work.dtype, data[o], start + first * step, step, count, o ? factors : run);
        if (!o && p->kept)
            apply_structure(p, data[0], index / ((int64_t)p->results / p->extents[0]), first, count,
                            run);
        const bool conjugate = p->work.operation->rule == RULE_CONJUGATE_SUM;
        for (int64_t i = 0; o && i < count; i++)
            run[i] = (conjugate ? conj(run[i]) : run[i]) * factors[i];
    }
}

static reference fold(const problem *p, const void *const *data, int64_t index)
{
    const int64_t length = p->axis_count > p->kept ? p->extents[p->axis_count - 1] : 1;
    int64_t lines = 1;
    for (int axis = p->kept; axis < p->axis_count - 1; axis++)
        lines *= p->extents[axis];
    tally t = {.total = p->work.operation->rule == RULE_PROD};
    double complex run[RUN] = {0};
    for (int64_t line = 0; line < lines; line++)
        for (int64_t first = 0; first < length; first += RUN) {
            const int64_t count = length - first < RUN ? length - first : RUN;
            load_products(p, data, index, line, first, count, run);
            make_terms(&p->work, run, count);
            gather(&p->work, run, count, &t);
        }
    return conclude(&p->work, &t);
}

/* Of a column-major matrix, which is destroyed. */
static double largest_singular_value(double complex *a, int m, int n, bool is_complex)
{
    double *values = resize(NULL, m < n ? m : n, sizeof(double)), *reals = (double *)a;
    for (int64_t i = 0; !is_complex && i < (int64_t)m * n; i++)
        reals[i] = reals[2 * i];
    const int status =
        is_complex
            ? LAPACKE_zgesdd(LAPACK_COL_MAJOR, 'N', m, n, a, m, values, NULL, 1, NULL, 1)
            : LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'N', m, n, reals, m, values, NULL, 1, NULL, 1);
    const double largest = status ? NAN : values[0];
    free(values);
    return largest;
}

static reference operator_norm(const problem *p, const void *data, int64_t index)
{
    const int m = (int)p->work.sizes[0], n = (int)p->work.sizes[1];
    const int64_t *steps = p->operands[0].steps + p->kept, start = reference_start(p, 0, index);
    /* OpenBLAS 0.3.21 reads one step past the end of a complex row. */
    double complex *transposed = resize(NULL, (int64_t)(m + 1) * n, sizeof *transposed);
    for (int64_t i = 0; i < m; i++)
        values_load(p->work.dtype, data, start + i * steps[0], steps[1], n, transposed + i * n);
    const double norm =
        p->work.p == 2
            ? largest_singular_value(transposed, n, m, dtype_is_complex(p->work.dtype))
            : LAPACKE_zlange(LAPACK_COL_MAJOR, p->work.p == 1 ? 'I' : '1', n, m, transposed, n);
    free(transposed);
    /* The 2-norm is promised to 1e-5 in f32 and 1e-12 in f64. */
    const double promised = dtype_epsilon(p->work.dtype) > 1e-10 ? 10 : 560;
    return (reference){norm, norm * (p->work.p == 2 ? promised : sqrt(fmax(m, n)))};
}

reference reference_at(const problem *p, const void *const *data, int64_t index)
{
    const operation *op = p->work.operation;
    if (op->family == FAMILY_OPERATOR_NORM)
        return operator_norm(p, data[0], index);
    if (op->family != FAMILY_MAP && op->family != FAMILY_TRANSFER)
        return fold(p, data, index);
    double complex in[2] = {0};
    for (int o = 0; o < p->operand_count; o++)
        values_load(p->work.dtype, data[o], reference_start(p, o, index), 0, 1, &in[o]);
    double complex value = map_value(op->rule, in[0], in[1]);
    if (p->work.to && !dtype_is_complex(p->work.to))
        value = dtype_is_integer(p->work.to) ? trunc(creal(value)) : creal(value);
    return (reference){value, op->rule == RULE_LOG ? 1 : 0};
}
