/* OpenBLAS and LAPACKE, on the host. A routine that overwrites an input is timed with the plain
 * copy that preserves it; the change to column-major order that LAPACK wants is not timed. */
#include "runners/blas_form.h"
#include "runners/runner.h"

#include <cblas.h>
#include <lapacke.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct held_problem {
    blas_form form;
    size_t size; /* of an element */
    const char *a, *b;
    char *out;
    char *dense_a, *dense_b, *factor, *solution;
} held;

const char *openblas_version(void)
{
    static char text[64];
    const char *number = strchr(openblas_get_config(), ' ') + 1; /* after "OpenBLAS" */
    snprintf(text, sizeof text, "%.*s (%s kernels)", (int)strcspn(number, " "), number,
             openblas_get_corename());
    return text;
}

static bool accepts(const problem *p)
{
    blas_form form;
    return blas_form_of(p, &form) && form.dtype != OCLA_F16 &&
           !(form.routine == ROUTINE_SYMM && form.b.transposed);
}

static fault read_result(int64_t first, int64_t count, void *to)
{
    const size_t size = ocla_dtype_size(held.form.result_dtype);
    memcpy(to, held.out + (size_t)first * size, (size_t)count * size);
    return NULL;
}

static char *allocate(int64_t count)
{
    return memset(resize(NULL, count, held.size), 0, (size_t)count * held.size);
}

/* A dense copy of a batch of (rows, columns) matrices. */
static char *gather(const char *data, blas_operand from, int rows, int columns, bool by_columns)
{
    const int64_t row_step = from.transposed ? 1 : from.lead;
    const int64_t column_step = from.transposed ? from.lead : 1, size = (int64_t)held.size;
    char *dense = allocate((int64_t)held.form.batch * rows * columns);
    for (int64_t matrix = 0; matrix < held.form.batch; matrix++)
        for (int64_t i = 0; i < rows; i++)
            for (int64_t j = 0; j < columns; j++) {
                const int64_t place = by_columns ? j * rows + i : i * columns + j;
                const int64_t at = matrix * from.batch_stride + i * row_step + j * column_step;
                memcpy(dense + (matrix * rows * columns + place) * size, data + at * size,
                       held.size);
            }
    return dense;
}

static fault prepare(const problem *p, result *got)
{
    const blas_form *f = &held.form;
    held = (struct held_problem){.size = ocla_dtype_size(p->work.dtype)};
    blas_form_of(p, &held.form);
    *got = (result){f->result_dtype, read_result};
    held.a = (const char *)operand_values(p, 0) + (size_t)f->a.offset * held.size;
    held.b =
        (const char *)operand_values(p, p->operand_count - 1) + (size_t)f->b.offset * held.size;
    held.out = allocate((int64_t)p->results);
    if (f->routine == ROUTINE_GELS) {
        LAPACKE_set_nancheck(0);
        held.dense_a = gather(held.a, f->a, f->m, f->k, true);
        held.factor = allocate((int64_t)f->m * f->k);
        held.solution = allocate((int64_t)(f->m > f->k ? f->m : f->k) * f->n);
    }
    if (f->routine == ROUTINE_GELS || f->routine == ROUTINE_TRMM || f->routine == ROUTINE_TRSM)
        held.dense_b = gather(held.b, f->b, f->m, f->n, f->routine == ROUTINE_GELS);
    return NULL;
}

static fault least_squares(const blas_form *f, size_t matrix)
{
    const size_t m = (size_t)f->m, n = (size_t)f->n, k = (size_t)f->k, size = held.size;
    const size_t lead = m > k ? m : k;
    memcpy(held.factor, held.dense_a + matrix * m * k * size, m * k * size);
    for (size_t j = 0; j < n; j++)
        memcpy(held.solution + j * lead * size, held.dense_b + (matrix * n + j) * m * size,
               m * size);
    if (BY_DTYPE(f->dtype, LAPACKE_sgels, LAPACKE_dgels, LAPACKE_cgels, LAPACKE_zgels,
                 LAPACK_COL_MAJOR, 'N', f->m, f->k, f->n, (void *)held.factor, f->m,
                 (void *)held.solution, (int)lead))
        return "gels failed";
    for (size_t i = 0; i < k * n; i++)
        memcpy(held.out + (matrix * k * n + i) * size,
               held.solution + (i % n * lead + i / n) * size, size);
    return NULL;
}

/* Calls a routine whose factors are written scalar(x). */
#define SINGLE_COMPLEX(x) \
    &(float complex)      \
    {                     \
        x                 \
    }
#define DOUBLE_COMPLEX(x) \
    &(double complex)     \
    {                     \
        x                 \
    }
#define WITH_FACTORS(name, arguments)                                  \
    (f->dtype == OCLA_F32   ? cblas_s##name(arguments((float)))        \
     : f->dtype == OCLA_F64 ? cblas_d##name(arguments((double)))       \
     : f->dtype == OCLA_C64 ? cblas_c##name(arguments(SINGLE_COMPLEX)) \
                            : cblas_z##name(arguments(DOUBLE_COMPLEX)))

#define TRANSPOSE(x) (f->x.transposed ? CblasTrans : CblasNoTrans)
#define HALF (f->a.transposed ? CblasUpper : CblasLower)
#define A a, f->a.lead
#define B b, f->b.lead
#define GEMM(scalar) \
    CblasRowMajor, TRANSPOSE(a), TRANSPOSE(b), m, n, k, scalar(1), A, B, scalar(0), out, n
#define GEMV(scalar)                                                                             \
    CblasRowMajor, TRANSPOSE(a), f->a.transposed ? k : m, f->a.transposed ? m : k, scalar(1), A, \
        B, scalar(0), out, 1
#define SYMM(scalar) CblasRowMajor, CblasLeft, HALF, m, n, scalar(1), A, B, scalar(0), out, n
#define SYRK(scalar) CblasRowMajor, CblasLower, TRANSPOSE(a), n, k, scalar(1), A, scalar(0), out, n
#define TRIANGULAR(scalar) \
    CblasRowMajor, CblasLeft, HALF, TRANSPOSE(a), CblasUnit, m, n, scalar(1), A, out, n

static void reduce(const blas_form *f, const void *a, const void *b, void *out)
{
    const bool norm = f->routine == ROUTINE_NRM2;
    const int k = f->k;
    float *single = out;
    double *twice = out;
    switch (f->dtype) {
    case OCLA_F32: *single = norm ? cblas_snrm2(k, A) : cblas_sdot(k, A, B); break;
    case OCLA_F64: *twice = norm ? cblas_dnrm2(k, A) : cblas_ddot(k, A, B); break;
    case OCLA_C64:
        norm ? (void)(*single = cblas_scnrm2(k, A)) : cblas_cdotu_sub(k, A, B, out);
        break;
    default: norm ? (void)(*twice = cblas_dznrm2(k, A)) : cblas_zdotu_sub(k, A, B, out);
    }
}

static void multiply(const blas_form *f, const void *a, const void *b, void *out)
{
    const int m = f->m, n = f->n, k = f->k;
    if (held.dense_b)
        memcpy(out, held.dense_b, (size_t)m * (size_t)n * held.size);
    switch (f->routine) {
    case ROUTINE_GEMM: WITH_FACTORS(gemm, GEMM); break;
    case ROUTINE_GEMV: WITH_FACTORS(gemv, GEMV); break;
    case ROUTINE_SYMM: WITH_FACTORS(symm, SYMM); break;
    case ROUTINE_SYRK: WITH_FACTORS(syrk, SYRK); break;
    case ROUTINE_TRMM: WITH_FACTORS(trmm, TRIANGULAR); break;
    case ROUTINE_TRSM:
        if (n > 1)
            WITH_FACTORS(trsm, TRIANGULAR);
        else
            BY_DTYPE(f->dtype, cblas_strsv, cblas_dtrsv, cblas_ctrsv, cblas_ztrsv, CblasRowMajor,
                     HALF, TRANSPOSE(a), CblasUnit, m, A, out, 1);
        break;
    default: reduce(f, a, b, out);
    }
}

static fault call(void)
{
    const blas_form *f = &held.form;
    for (size_t i = 0; i < (size_t)f->batch; i++)
        if (f->routine == ROUTINE_GELS)
            TRY(least_squares(f, i));
        else
            multiply(f, held.a + i * (size_t)f->a.batch_stride * held.size,
                     held.b + i * (size_t)f->b.batch_stride * held.size,
                     held.out + i * (size_t)f->m * (size_t)f->n * held.size);
    return NULL;
}

static void release(void)
{
    free(held.out);
    free(held.dense_a);
    free(held.dense_b);
    free(held.factor);
    free(held.solution);
}

const runner openblas_runner = {accepts, prepare, call, NULL, release, NULL};
