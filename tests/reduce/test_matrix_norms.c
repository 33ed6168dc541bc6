#include "support/files.h"
#include "support/support.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "layout/shape.h"
#include "runtime/context.h"

#include <lapacke.h>
#include <math.h>

static long double reference(ocla_matrix_norm_kind kind, const wide *a, int m, int n)
{
    static const char codes[] = {
        [OCLA_NORM_FROBENIUS] = 'F', [OCLA_NORM_1] = '1', [OCLA_NORM_INF] = 'I'};
    double complex *copy = test_allocate((int64_t)m * n, sizeof *copy);
    for (int i = 0; i < m * n; i++) /* column-major */
        copy[i] = (double complex)a[i % m * n + i / m];
    if (kind != OCLA_NORM_2)
        return LAPACKE_zlange(LAPACK_COL_MAJOR, codes[kind], m, n, copy, m);
    double *values = test_allocate(2 * min64(m, n), sizeof *values);
    cr_assert_eq(LAPACKE_zgesvd(LAPACK_COL_MAJOR, 'N', 'N', m, n, copy, m, values, NULL, 1, NULL, 1,
                                values + min64(m, n)),
                 0);
    return values[0];
}

static void check(ocla_array a, ocla_matrix_norm_kind kind)
{
    ocla_array out = {0};
    REQUIRE_OK(ocla_matrix_norm(a, kind, &out));
    cr_assert(out.rank == a.rank - 2 && out.dtype == dtype_real(dtype_inexact(a.dtype)));
    const int m = (int)a.shape[a.rank - 2], n = (int)a.shape[a.rank - 1];
    const long double stated = dtype_is_double(out.dtype) ? 1e-12 : 1e-5;
    const long double tolerance =
        fmaxl(kind == OCLA_NORM_2 ? stated : 0, 8 * dtype_epsilon(out.dtype));
    const wide *values = test_values(a), *got = test_values(out);
    for (int64_t i = 0; i < ocla_size(out); i++) {
        const long double expected = reference(kind, values + i * m * n, m, n);
        cr_assert(cabsl(got[i] - expected) <= tolerance * expected,
                  "kind %d, %s %s, matrix %lld: %.17Lg, not %.17Lg", kind, ocla_dtype_name(a.dtype),
                  SHAPE_TEXT(&a), (long long)i, creall(got[i]), expected);
    }
}

Test(matrix_norms, agree_with_lapack_on_batches_of_views)
{
    static const ocla_dtype dtypes[] = {OCLA_F32, OCLA_C64};
    const ocla_shape shapes[] = {OCLA_SHAPE(2, 3, 7, 5), OCLA_SHAPE(4, 9), OCLA_SHAPE(3, 1, 6)};
    for (int i = 0; i < COUNT_OF(dtypes); i++)
        for (int k = 0; k < COUNT_OF(shapes); k++)
            for (ocla_matrix_norm_kind kind = OCLA_NORM_FROBENIUS; kind <= OCLA_NORM_INF; kind++)
                check(test_scatter(test_random(dtypes[i], shapes[k])), kind);
    check(test_random(OCLA_I8, OCLA_SHAPE(6, 6)), OCLA_NORM_2);
}

/* Singular values 1 and, n - 1 times over, 1 - gap, behind a reflection from each side. */
static void fill_cluster(int n, long double gap, long double scale, wide *a)
{
    long double *u = test_allocate(n, sizeof *u), *v = test_allocate(n, sizeof *v), uu = 0, vv = 0;
    for (int i = 0; i < n; i++) {
        u[i] = i == 0 ? 1 - sqrtl(n) : 1; /* spreads the top vector evenly, where it hides best */
        v[i] = u[i] + random_signed() / 8;
        uu += u[i] * u[i];
        vv += v[i] * v[i];
    }
    for (int i = 0; i < n * n; i++)
        for (int k = 0; k < n; k++)
            a[i] += ((i / n == k) - 2 * u[i / n] * u[k] / uu) * scale * (k == 0 ? 1 : 1 - gap) *
                    ((i % n == k) - 2 * v[i % n] * v[k] / vv);
}

static void check_clusters(int n, int count)
{
    for (ocla_dtype dtype = OCLA_F32; dtype <= OCLA_F64; dtype++) {
        const long double nearest = dtype == OCLA_F32 ? 1e-6L : 1e-13L;
        const int range = dtype == OCLA_F32 ? 100 : 900;
        wide *values = test_allocate(count * n * n, sizeof *values);
        for (int i = 0; i < count; i++)
            fill_cluster(n,
                         i == 0   ? 0
                         : i == 1 ? 1
                                  : nearest * powl(1.5L, i),
                         ldexpl(1, (int)random_between(-range, range)), values + i * n * n);
        const ocla_array a = test_array(dtype, OCLA_SHAPE(count, n, n), values);
        check(a, OCLA_NORM_2);
        /* A few small matrices are squared in one launch. */
        for (int i = 0; n <= 16 && i < count; i += 3)
            check(ocla_slice(a, 0, i, i + 3, 1), OCLA_NORM_2);
    }
}

Test(matrix_norms, the_2_norm_needs_no_gap_and_takes_any_scale)
{
    check_clusters(test_is_small() ? 4 : 40, test_is_small() ? 3 : 24);
    if (!test_is_small())
        check_clusters(16, 24);
}

/* A CPU squares these in bands. */
Test(matrix_norms, the_2_norm_of_larger_matrices)
{
    const int64_t n = test_is_small() ? 9 : 401;
    check(test_random(OCLA_C64, OCLA_SHAPE(2, n, n + 5)), OCLA_NORM_2);
    check(test_random(OCLA_F64, OCLA_SHAPE(n + 5, n)), OCLA_NORM_2);
}

/* Equal terms are the worst for a plain sum, and near-equal columns let its error pick the wrong
 * one. */
Test(matrix_norms, the_2_norm_of_very_long_matrices)
{
    const int64_t m = test_is_small() ? 400 : 400000;
    wide *values = test_allocate(3 * m, sizeof *values);
    for (int round = 0; round < 4; round++) {
        for (int64_t i = 0; i < m; i++) {
            values[3 * i] = 0.1L + round * 0.17L;
            values[3 * i + 1] = i % 2 ? 0
                                      : values[3 * i] * sqrtl(2) * (i % 4 ? 1 : -1) *
                                            (1 + (round % 2 ? 3e-5L : -3e-5L));
            values[3 * i + 2] = random_signed() / 100;
        }
        const ocla_array a = test_array(OCLA_F32, OCLA_SHAPE(m, 3), values);
        check(round < 2 ? a : ocla_transpose(a), OCLA_NORM_2);
    }
}

Test(matrix_norms, zero_empty_and_not_finite_matrices)
{
    const ocla_array a = TEST_ARRAY(OCLA_F32, OCLA_SHAPE(4, 2, 2), 0, 0, 0, 0, 1, NAN, INFINITY, 1,
                                    1, 2, -INFINITY, 4, 0, 0, 0, -2);
    for (ocla_matrix_norm_kind kind = OCLA_NORM_FROBENIUS; kind <= OCLA_NORM_INF; kind++) {
        ocla_array out = {0}, of_empty = {0};
        REQUIRE_OK(ocla_matrix_norm(a, kind, &out));
        REQUIRE_VALUES(out, OCLA_SHAPE(4), 0, NAN, INFINITY, 2);
        REQUIRE_OK(ocla_matrix_norm(test_iota(OCLA_F32, OCLA_SHAPE(2, 0, 3)), kind, &of_empty));
        REQUIRE_VALUES(of_empty, OCLA_SHAPE(2), 0, 0);
    }
    ocla_array out = {0};
    REQUIRE_ERROR(ocla_matrix_norm(test_iota(OCLA_F32, OCLA_SHAPE(3)), OCLA_NORM_2, &out),
                  OCLA_ERROR_SHAPE, "shape (3,) has fewer than two axes");
    REQUIRE_ERROR(ocla_matrix_norm(a, (ocla_matrix_norm_kind)9, &out), OCLA_ERROR_ARGUMENT,
                  "9 is not a kind");
}

/* The values are SciPy's, to ten digits. */
Test(matrix_norms, of_published_matrices)
{
    static const struct {
        const char *name;
        double two, frobenius;
    } cases[] = {
        {"mm/illc1033.mtx", 2.144354511, 17.88854382},
        {"mm/illc1850.mtx", 2.123342643, 26.68332813},
        {"mm/well1033.mtx", 1.80651102, 17.88854382},
        {"mm/well1850.mtx", 1.79432799, 26.68332813},
        {"mm/ash958.mtx", 4.238275215, 43.77213726},
        {"mm/bcsstk01.mtx", 3015179090, 7521821564},
        {"mm/lp_afiro.mtx", 6.78112715, 11.19347739},
        {"mm/ash219.mtx", 3.48457174, 20.92844954},
        {"mm/lp_share1b.mtx", 2284.656339, 6386.698035},
        {"mm/lp_e226.mtx", 1985.289589, 3499.966156},
        {"mm/lp_e226_transposed.mtx", 1985.289589, 3499.966156},
        {"mm/Ragusa16.mtx", 10.71951435, 15.39480432},
        {"mm/GD98_a.mtx", 3.940169769, 7.071067812},
        {"mm/GD06_theory.mtx", 6.782329983, 19.49358869},
        {"mm/Tina_AskCal.mtx", 3.545524314, 5.385164807},
        {"mm/west0067.mtx", 4.060711309, 13.12166897},
        {"mm/young1c.mtx", 470.1960548, 6484.533199},
    };
    const bool is_gpu =
        test_context()->info.type == OCLA_DEVICE_GPU && !test_context()->traits.soft_f64;
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const io_array file = test_read_dense(cases[i].name);
        const int64_t order = min64(file.shape.extents[0], file.shape.extents[1]);
        const bool fast = test_context()->traits.cpu_kernels && !test_context()->traits.soft_f64;
        if (order > (test_is_small() ? 12 : is_gpu ? 1000 : fast ? 320 : 50))
            continue;
        ocla_array a = {0}, two = {0}, frobenius = {0};
        REQUIRE_OK(ocla_upload(test_context(), file.dtype, file.shape, file.values, &a));
        REQUIRE_OK(ocla_matrix_norm(a, OCLA_NORM_2, &two));
        REQUIRE_OK(ocla_matrix_norm(a, OCLA_NORM_FROBENIUS, &frobenius));
        cr_expect(cabsl(test_values(two)[0] / cases[i].two - 1) < 1e-9, "%s", cases[i].name);
        cr_expect(cabsl(test_values(frobenius)[0] / cases[i].frobenius - 1) < 1e-9, "%s",
                  cases[i].name);
    }
}
