#include "reference.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "runtime/context.h"
#include "support/files.h"

#include <lapacke.h>
#include <math.h>

/* LAPACK's solution by the singular value decomposition. */
static host_matrix gelsd(host_matrix a, host_matrix b, double tolerance, int64_t *rank)
{
    const int m = (int)a.rows, n = (int)a.columns, k = (int)b.columns;
    const int height = (int)max64(m, n);
    /* The spare columns are for OpenBLAS, whose zgemv reads one stride past a vector's end. */
    double complex *matrix = test_allocate((int64_t)m * (n + 1), sizeof *matrix);
    double complex *sides = test_allocate((int64_t)height * (k + 1), sizeof *sides);
    for (int i = 0; i < m * n; i++)
        matrix[i % n * m + i / n] = (double complex)a.values[i];
    for (int i = 0; i < m * k; i++)
        sides[i % k * height + i / k] = (double complex)b.values[i];
    lapack_int found = 0;
    cr_assert_eq(LAPACKE_zgelsd(LAPACK_COL_MAJOR, m, n, k, matrix, m, sides, height,
                                test_allocate(n, sizeof(double)), tolerance, &found),
                 0);
    *rank = found;
    const host_matrix x = host_zeros(n, k);
    for (int i = 0; i < n * k; i++)
        x.values[i] = sides[i % k * height + i / k];
    return x;
}

static double distance(host_matrix x, host_matrix expected)
{
    return host_norm(host_difference(x, expected)) / fmax(host_norm(expected), 1e-300);
}

/* Solves a batch at once, and compares each system with LAPACK. */
static void require_gelsd(ocla_array a, int64_t sides, double accuracy, const char *name)
{
    const int64_t batch = a.shape[0];
    const ocla_array b = test_random(a.dtype, OCLA_SHAPE(batch, a.shape[1], sides));
    ocla_array x = {0}, ranks = {0};
    REQUIRE_OK(ocla_lstsq(a, b, &(ocla_lstsq_options){.ranks = &ranks}, &x, NULL));
    for (int64_t s = 0; s < batch; s++) {
        int64_t rank = 0;
        const host_matrix expected =
            gelsd(host_download(a, s), host_download(b, s), 100 * dtype_epsilon(a.dtype), &rank);
        const double error = distance(host_download(x, s), expected);
        cr_assert(test_values(ranks)[s] == rank, "%s %d: rank %Lg, not %d", name, (int)s,
                  creall(test_values(ranks)[s]), (int)rank);
        cr_assert(error <= accuracy, "%s %d: off by %g", name, (int)s, error);
    }
}

Test(minimum_norm, matrix_market_problems_agree_with_gelsd)
{
    static const char *const names[] = {
        "mm/Tina_AskCal.mtx", "mm/Ragusa16.mtx",   "mm/GD98_a.mtx",   "mm/GD06_theory.mtx",
        "mm/lp_afiro.mtx",    "mm/lp_share1b.mtx", "mm/lp_e226.mtx",  "mm/lp_e226_transposed.mtx",
        "mm/west0067.mtx",    "mm/bcsstk01.mtx",   "mm/ash219.mtx",   "mm/ash958.mtx",
        "mm/illc1033.mtx",    "mm/well1033.mtx",   "mm/illc1850.mtx", "mm/well1850.mtx",
        "mm/young1c.mtx"};
    for (int i = 0; i < (test_is_small() ? 1 : COUNT_OF(names)); i++) {
        const io_array file = test_read_dense(names[i]);
        ocla_array stored = {0}, a = {0};
        REQUIRE_OK(ocla_upload(test_context(), file.dtype, file.shape, file.values, &stored));
        REQUIRE_OK(ocla_cast(stored, dtype_inexact(file.dtype), &a));
        require_gelsd(ocla_expand_dims(a, 0), 1, 1e-10, names[i]);
    }
}

static void round_to_small_numbers(host_matrix a)
{
    for (wide *z = a.values; z < &AT(a, a.rows, 0); z++)
        *z = roundl(4 * creall(*z)) + roundl(4 * cimagl(*z)) * I;
}

/* Products of small whole numbers have their rank exactly, whatever the units. */
static ocla_array batch_of_ranks(ocla_dtype dtype, int64_t m, int64_t n, int widest_unit)
{
    const int64_t p = min64(m, n), ranks[] = {p / 2, 0, 1, p - 3};
    const host_matrix all = host_zeros(COUNT_OF(ranks) * m, n);
    for (int s = 0; s < COUNT_OF(ranks); s++) {
        const host_matrix factors[] = {host_random(dtype, m, ranks[s]),
                                       host_random(dtype, ranks[s], n)};
        for (int f = 0; f < 2; f++)
            round_to_small_numbers(factors[f]);
        const host_matrix a = host_product(factors[0], factors[1]);
        for (int64_t j = 0; j < n; j++) {
            const long double unit = ldexpl(1, (int)random_between(0, widest_unit));
            for (int64_t i = 0; i < m; i++)
                AT(all, s * m + i, j) = unit * AT(a, i, j);
        }
    }
    return test_array(dtype, OCLA_SHAPE(COUNT_OF(ranks), m, n), all.values);
}

Test(minimum_norm, each_system_of_a_batch_has_its_own_rank)
{
    static const int64_t shapes[][2] = {{9, 6}, {5, 11}, {90, 70}, {40, 75}};
    for (int i = 0; i < (test_is_small() ? 2 : COUNT_OF(shapes)); i++) {
        const int64_t m = shapes[i][0], n = shapes[i][1];
        require_gelsd(batch_of_ranks(OCLA_F64, m, n, 0), 3, 1e-11, "like units");
        require_gelsd(batch_of_ranks(OCLA_F64, m, n, 10), 3, 1e-10, "unlike units");
        require_gelsd(batch_of_ranks(OCLA_C64, m, n, 0), 1, 1e-3, "complex, like units");
        require_gelsd(batch_of_ranks(OCLA_C64, m, n, 5), 1, 1e-3, "complex, unlike units");
    }
}

Test(minimum_norm, wide_systems_of_full_rank)
{
    const int64_t m = test_is_small() ? 4 : 40, n = test_is_small() ? 9 : 1100;
    require_gelsd(test_random(OCLA_C64, OCLA_SHAPE(2, m, n)), 2, 1e-5, "complex");
    ocla_array a = test_random(OCLA_F64, OCLA_SHAPE(2, m, n)), some = ocla_slice(a, 2, 0, n, 3);
    require_gelsd(a, 2, 1e-13, "like units");
    REQUIRE_OK(ocla_multiply(some, TEST_ARRAY(OCLA_F64, OCLA_SHAPE_0D, 1000), &some));
    REQUIRE_OK(ocla_fill(ocla_select(a, 2, 1), OCLA_REAL(0)));
    require_gelsd(a, 2, 1e-11, "unlike units");
}

/* With x = A' w and small whole numbers throughout, the data and the least solution are exact. */
static void check_long_rows(ocla_dtype dtype, int64_t m, int64_t n, int64_t sides)
{
    const host_matrix factors[] = {host_random(dtype, m, n), host_random(dtype, m, sides)};
    for (int f = 0; f < 2; f++)
        round_to_small_numbers(factors[f]);
    const host_matrix expected = host_product(host_adjoint(factors[0]), factors[1]);
    const ocla_array a = test_scatter(host_upload(dtype, factors[0]));
    const host_matrix b = host_product(factors[0], expected);
    ocla_array x = {0};
    ocla_lstsq_report report;
    REQUIRE_OK(ocla_lstsq(a, host_upload(dtype, b), NULL, &x, &report));
    cr_assert(report.rank == m && report.refinement_steps >= 1);
    cr_assert_lt(distance(host_download(x, 0), expected), 10 * dtype_epsilon(dtype));
    cr_assert_lt(report.residual_norm, dtype_epsilon(dtype) * host_norm(b));
}

Test(minimum_norm, rows_too_long_for_one_group_are_refined)
{
    check_long_rows(OCLA_F64, test_is_small() ? 2 : 23, 4200, 2);
    if (!test_is_small())
        check_long_rows(OCLA_C64, 7, 9001, 5);
}

/* Column j and column j + half are s and t times the same vector. If that vector's coefficient is
 * 1, the least x has s / (s^2 + t^2) and t / (s^2 + t^2). No SVD could find this. */
static void check_pairs(ocla_dtype dtype, int64_t m, int64_t half, int widest_unit)
{
    const host_matrix basis = host_random(dtype, m, half), a = host_zeros(m, 2 * half);
    const host_matrix b = host_zeros(m, 1), units = host_zeros(2, half);
    for (int64_t j = 0; j < half; j++) {
        AT(units, 0, j) = ldexpl(1, (int)(widest_unit * (j % 3 - 1)));
        AT(units, 1, j) = AT(units, 0, j) * (long double)(j + 2);
        for (int64_t i = 0; i < m; i++) {
            const long double entry = roundl(64 * creall(AT(basis, i, j)));
            AT(a, i, j) = entry * AT(units, 0, j);
            AT(a, i, j + half) = entry * AT(units, 1, j);
            b.values[i] += entry;
        }
    }
    ocla_array x = {0};
    ocla_lstsq_report report;
    REQUIRE_OK(ocla_lstsq(host_upload(dtype, a), host_upload(dtype, b), NULL, &x, &report));
    cr_assert_eq(report.rank, half);
    const wide *found = test_values(x);
    for (int64_t j = 0; j < 2 * half; j++) {
        const wide s = AT(units, 0, j % half), t = AT(units, 1, j % half);
        const long double error = cabsl(found[j] * (s * s + t * t) / units.values[j] - 1);
        cr_assert(error <= 1000 * dtype_epsilon(dtype), "units 2^%d: x[%d] is off by %Lg",
                  widest_unit, (int)j, error);
    }
}

Test(minimum_norm, units_decide_the_solution_but_not_the_rank)
{
    for (int64_t m = 9; m <= 20; m += 11) {
        check_pairs(OCLA_F64, m, 6, 30);
        check_pairs(OCLA_F64, m, 6, 900);
        check_pairs(OCLA_F32, m, 6, 30);
        check_pairs(OCLA_F32, m, 6, 100);
    }
    if (!test_is_small())
        check_pairs(OCLA_F64, 700, 90, 300);
}

Test(minimum_norm, a_dependent_column_in_a_tiny_unit_gets_nothing)
{
    const ocla_array a = TEST_ARRAY(OCLA_F32, OCLA_SHAPE(3, 4), 0x1p-100, 0, 0x1p100, 1, 0x3p-100,
                                    0, 0x3p100, 0, 0x5p-100, 0, 0x5p100, 2);
    ocla_array x = {0};
    REQUIRE_OK(ocla_lstsq(a, TEST_ARRAY(OCLA_F32, OCLA_SHAPE(3), 2, 3, 7), NULL, &x, NULL));
    const wide *found = test_values(x);
    cr_assert(found[0] == 0 && found[1] == 0);
    cr_assert(cabsl(found[2] * 0x1p100 - 1) < 1e-6 && cabsl(found[3] - 1) < 1e-6);
}

/* Its diagonal falls only to 0.002, and its columns all have unit norm, yet it is singular to
 * working precision. */
Test(minimum_norm, kahans_matrix_is_found_out)
{
    if (test_is_small())
        cr_skip_test("too large for a simulator");
    enum { N = 150 };
    const host_matrix a = host_zeros(N, N);
    for (int i = 0; i < N; i++)
        for (int j = i; j < N; j++)
            AT(a, i, j) = powl(0.96L, i) * (i == j ? 1 : -0.28L);
    require_gelsd(ocla_expand_dims(host_upload(OCLA_F64, a), 0), 1, 1e-9, "Kahan");
}

Test(minimum_norm, the_condition_is_that_of_the_independent_columns)
{
    for (int64_t rank = 7; rank <= 8; rank++) {
        const ocla_array a = host_upload(OCLA_F64, host_conditioned(OCLA_F64, 8, 12, rank, 1e6));
        ocla_array x = {0};
        ocla_lstsq_report report;
        REQUIRE_OK(ocla_lstsq(a, test_random(OCLA_F64, OCLA_SHAPE(8)), NULL, &x, &report));
        cr_assert(report.rank == rank && report.condition > 1e4 && report.condition < 1e7,
                  "rank %d, condition %g", (int)report.rank, report.condition);
    }
}

/* `gap` is how far the last row is from the first, and every other column is `unit` times larger.
 */
static void require_one_copy(double unit, double gap)
{
    enum { M = 160, N = 12000, FIXED_BYTES = 4 << 20 };
    ocla_context *context = test_context();
    const host_matrix values = host_random(OCLA_F64, M, N);
    for (int j = 0; j < N; j++) {
        AT(values, M - 1, j) = AT(values, 0, j) + gap * AT(values, M - 1, j);
        for (int i = 0; i < M && j % 2 == 0; i++)
            AT(values, i, j) *= unit;
    }
    const ocla_array a = host_upload(OCLA_F64, values), b = ocla_select(a, 1, 0);
    ocla_array x = {0};
    ocla_lstsq_report report;
    ocla_memory_usage before, after;
    REQUIRE_OK(ocla_trim(context, 0));
    REQUIRE_OK(ocla_reset_statistics(context));
    REQUIRE_OK(ocla_get_memory_usage(context, &before));
    REQUIRE_OK(ocla_lstsq(a, b, NULL, &x, &report));
    REQUIRE_OK(ocla_get_memory_usage(context, &after));
    const double copies =
        ((double)(after.peak - before.live) - FIXED_BYTES) / (M * N * sizeof(double));
    cr_assert_lt(copies, 1.5, "unit %g, gap %g: %g copies of a", unit, gap, copies);
    cr_assert_eq(report.rank, M);
    cr_assert_lt(report.residual_norm, 1e-13 * unit);
}

Test(minimum_norm, a_wide_system_of_full_rank_needs_one_copy_however_it_is_scaled)
{
    if (test_is_small())
        cr_skip_test("too large for a simulator");
    /* Split sums take room for each compute unit, which is no part of the copy. */
    test_context()->traits.compute_units = 2;
    require_one_copy(0x1p60, 1);
    require_one_copy(0x1p60, 1e-13);
    require_one_copy(1, 1e-13);
}
