/* Rank, and minimum-norm solutions. */
#include "base/arithmetic.h"
#include "lstsq/reference.h"

#include <math.h>
#include <string.h>

static void check_case(ocla_array a, ocla_array b, const wide *expected, int64_t rank,
                       double squared_residual)
{
    ocla_array x = {0};
    ocla_lstsq_report report;
    REQUIRE_OK(ocla_lstsq(a, b, NULL, &x, &report));
    cr_assert(x.rank == 1 && x.shape[0] == a.shape[1]);
    cr_assert_leq(relative_error(test_values(x), expected, x.shape[0]), 1e-15);
    cr_assert_eq(report.rank, rank);
    cr_assert_leq(fabs(report.residual_norm - sqrt(squared_residual)), 2e-15);
}

#define MATRIX(m, n, ...) TEST_ARRAY(OCLA_F64, OCLA_SHAPE(m, n), __VA_ARGS__)
#define THREE(...) TEST_ARRAY(OCLA_F64, OCLA_SHAPE(3), __VA_ARGS__)

Test(rank, small_cases_with_known_answers)
{
    check_case(MATRIX(3, 3, 1, 0, 1, 0, 1, 1, 1, 1, 2), THREE(1, 2, 3), (wide[]){0, 1, 1}, 2, 0);
    check_case(MATRIX(3, 2, 1, 2, 2, 4, 3, 6), THREE(1, 2, 4), (wide[]){17.0L / 70, 17.0L / 35}, 1,
               5.0 / 14);
    /* The full-rank solve leaves its values in the temporaries that the next one gets. */
    check_case(MATRIX(3, 3, 2, 1, 0, 1, 3, 1, 0, 1, 4), THREE(3, 5, 5), (wide[]){1, 1, 1}, 3, 0);
    check_case(MATRIX(3, 3, 0, 2, 0, 0, 0, 4, 0, 0, 0), THREE(2, 2, 2), (wide[]){0, 1, 0.5}, 2, 4);
    check_case(MATRIX(3, 2, 0, 0, 0, 0, 0, 0), THREE(2, 3, 6), (wide[]){0, 0}, 0, 49);
    check_case(MATRIX(3, 2, 1, 0, 0, 1, 1, 1), THREE(0, 0, 0), (wide[]){0, 0}, 2, 0);
    check_case(TEST_ARRAY(OCLA_C128, OCLA_SHAPE(3, 2), 1, 0, 0, I, I, 1),
               TEST_ARRAY(OCLA_C128, OCLA_SHAPE(3), 1, 2, 3 * I), (wide[]){7.0L / 3, -2.0L * I / 3},
               2, 16.0 / 3);
}

static void check_minimum_norm(ocla_dtype dtype, int64_t m, int64_t n, int64_t rank)
{
    const host_system s = make_system(dtype, m, n, 2, rank, 10, 0.5);
    ocla_array x = {0};
    ocla_lstsq_report report;
    REQUIRE_OK(ocla_lstsq(test_scatter(upload_a(&s)), upload_b(&s), NULL, &x, &report));
    int64_t lapack_rank = 0;
    const double error =
        relative_error(test_values(x), lapack_solution(&s, 1e-4, &lapack_rank), 2 * n);
    cr_assert(report.rank == rank && lapack_rank == rank, "%ld x %ld: rank %ld", m, n, report.rank);
    cr_assert_lt(error, 200 * epsilon_of(dtype), "%ld x %ld: error %g", m, n, error);
}

Test(rank, wide_and_deficient_systems_agree_with_lapack)
{
    static const int64_t cases[][3] = {{1, 5, 1},      {7, 12, 7},     {7, 12, 4},
                                       {12, 12, 11},   {40, 12, 3},    {2600, 12, 10},
                                       {20, 5000, 20}, {150, 137, 100}};
    for (int i = 0; i < (test_is_small() ? 3 : COUNT_OF(cases)); i++)
        check_minimum_norm(OCLA_F64, cases[i][0], cases[i][1], cases[i][2]);
    check_minimum_norm(OCLA_C64, 3, 5, 3);
    check_minimum_norm(OCLA_C64, 14, 6, 3);
}

Test(rank, units_change_the_minimum_norm_solution_but_not_the_rank)
{
    /* The columns are u, v and (u + v) times 1, 2^-200 and 2^20. */
    const wide tiny = 0x1p-200L, big = 0x1p20L;
    const ocla_array a = MATRIX(3, 3, 1, 0, big, 0, tiny, big, 1, tiny, 2 * big);
    ocla_array x = {0};
    ocla_lstsq_report report;
    REQUIRE_OK(ocla_lstsq(a, THREE(1, 2, 3), NULL, &x, &report));
    cr_assert_eq(report.rank, 2);
    const wide *found = test_values(x);
    cr_assert_lt(relative_error(found, (wide[]){-1}, 1), 1e-14);
    cr_assert_lt(relative_error(found + 2, (wide[]){2 / big}, 1), 1e-14);
    cr_assert_lt(cabsl(found[1]), 1e-14);
}

Test(rank, the_tolerance_can_be_set_and_deficiency_refused)
{
    const ocla_array a = MATRIX(3, 2, 1, 1, 1, 1 + 1e-6, 1, 1), b = THREE(1, 2, 3);
    ocla_array x = {0};
    ocla_lstsq_report report;
    ocla_lstsq_options options = {.require_full_rank = true};
    REQUIRE_OK(ocla_lstsq(a, b, &options, &x, &report));
    cr_assert_eq(report.rank, 2);
    const wide *before = test_values(x);
    options.has_tolerance = true;
    options.tolerance = 1e-5;
    REQUIRE_ERROR(ocla_lstsq(a, b, &options, &x, &report), OCLA_ERROR_RANK,
                  "3 x 2, and has rank 1");
    require_values(x, OCLA_SHAPE(2), before, __LINE__);
    REQUIRE_OK(ocla_lstsq(ocla_transpose(MATRIX(3, 2, 1, 0, 0, 1, 1, 1)), ocla_slice(b, 0, 0, 2, 1),
                          &options, &(ocla_array){0}, NULL));
    options.require_full_rank = false;
    REQUIRE_OK(ocla_lstsq(a, b, &options, &x, &report));
    cr_assert_eq(report.rank, 1);
    cr_assert_lt(relative_error(test_values(x), (wide[]){1, 1}, 2), 1e-5);
}

/* An intercept beside dummy variables that add up to it. Sums of equal terms round alike, so this
 * is where error would build up along the rows. */
Test(rank, the_default_tolerance_suits_millions_of_f32_rows)
{
    if (test_is_small())
        cr_skip_test("too large for a simulator");
    enum { M = 3000000, N = 5 };
    float *values = test_allocate(M * N, sizeof *values);
    for (int64_t i = 0; i < M; i++) {
        values[i * N] = 1;
        values[i * N + 1] = (float)(1 + 1e-4 * random_signed());
        values[i * N + 2 + i % 3] = 1;
    }
    ocla_array a = {0};
    REQUIRE_OK(ocla_upload(test_context(), OCLA_F32, OCLA_SHAPE(M, N), values, &a));
    for (int64_t n = N - 1; n <= N; n++) {
        ocla_array x = {0};
        ocla_lstsq_report report;
        REQUIRE_OK(ocla_lstsq(ocla_slice(a, 1, 0, n, 1), ocla_select(a, 1, 1), NULL, &x, &report));
        cr_assert_eq(report.rank, N - 1);
        cr_assert_lt(cabsl(test_values(x)[1] - 1), 1e-4);
    }
}

Test(rank, the_default_tolerance_suits_combinations_of_a_thousand_columns)
{
    if (test_is_small())
        cr_skip_test("too large for a simulator");
    enum { M = 2000, N = 1000, RANK = 980 };
    ocla_array a = {0}, x = {0};
    REQUIRE_OK(ocla_matmul(test_random(OCLA_F32, OCLA_SHAPE(M, RANK)),
                           test_random(OCLA_F32, OCLA_SHAPE(RANK, N)), &a));
    ocla_lstsq_report report;
    REQUIRE_OK(ocla_lstsq(a, test_random(OCLA_F32, OCLA_SHAPE(M)), NULL, &x, &report));
    cr_assert_eq(report.rank, RANK);
}

/* The last column is the sum of the others, but for a little more or less than the tolerance. The
 * smallest singular value is in doubt either way. */
Test(rank, a_column_just_clear_of_the_tolerance_needs_no_pivoting)
{
    if (test_is_small())
        cr_skip_test("too large for a simulator");
    enum { M = 170, N = 150 };
    const double tolerance = 1e-9, raised = tolerance * sqrt(N) / 8;
    for (int clear = 0; clear < 2; clear++) {
        const host_system s = make_system(OCLA_F64, M, N, 1, N, 1, 0);
        const double distance = (clear ? 1.1 : 0.9) * raised;
        for (int64_t i = 0; i < M; i++) {
            wide *row = s.a + i * N, sum = 0;
            for (int64_t j = 0; j < N - 1; j++)
                sum += row[j];
            row[N - 1] = (double)creall(1e3L * (sum / sqrtl(N - 1) + distance * row[N - 1]));
        }
        const ocla_lstsq_options options = {.has_tolerance = true, .tolerance = tolerance};
        ocla_array x = {0};
        ocla_lstsq_report report;
        REQUIRE_OK(ocla_lstsq(upload_a(&s), upload_b(&s), &options, &x, &report));
        cr_assert_eq(strcmp(latest_route(), "minimum norm") != 0, clear, "%s", latest_route());
        if (clear) {
            cr_assert_eq(report.rank, N);
            cr_assert_gt(report.condition, 0.5 / tolerance);
            cr_assert_lt(relative_error(test_values(x), precise_solution(&s), N), 1e-7);
        }
    }
}

Test(rank, each_system_of_a_batch_is_judged_alone)
{
    enum { M = 9, N = 4 };
    const int64_t inner = test_is_small() ? 2 : 14, count = 5 * inner, deficient = 4 * inner + 1;
    wide *a = test_values(test_random(OCLA_F64, OCLA_SHAPE(count, M, N)));
    const ocla_array b = test_random(OCLA_F64, OCLA_SHAPE(count, M));
    for (int64_t i = 0; i < M; i++) {
        a[(deficient * M + i) * N + 2] = 2 * a[(deficient * M + i) * N];
        for (int64_t j = 0; j < N; j++)
            a[(3 * M + i) * N + j] *= 0x1p-600L;
    }
    const ocla_array batch =
        ocla_reshape(test_array(OCLA_F64, OCLA_SHAPE(count, M, N), a), OCLA_SHAPE(5, inner, M, N));
    const ocla_array sides = ocla_reshape(b, OCLA_SHAPE(5, inner, M));
    ocla_array x = {0}, ranks = {0}, conditions = {0}, errors = {0};
    ocla_lstsq_report report;
    ocla_lstsq_options options = {.ranks = &ranks, .conditions = &conditions};
    REQUIRE_OK(ocla_lstsq(batch, sides, &options, &x, &report));
    cr_assert_eq(report.rank, N - 1);
    const wide *found = test_values(x), *found_ranks = test_values(ranks);
    for (int64_t i = 0; i < count; i++) {
        const host_system s = system_in(OCLA_F64, M, N, 1, a, test_values(b), i);
        int64_t rank = 0;
        cr_assert_lt(relative_error(found + i * N, lapack_solution(&s, 1e-10, &rank), N), 1e-13);
        cr_assert_eq(found_ranks[i], rank);
    }
    options = (ocla_lstsq_options){.standard_errors = &errors};
    REQUIRE_OK(ocla_lstsq(batch, sides, &options, &x, NULL));
    found = test_values(errors);
    for (int64_t i = 0; i < count * N; i++)
        cr_assert(i / N == deficient ? isnan(creall(found[i])) : creall(found[i]) > 0);
    options.require_full_rank = true;
    REQUIRE_ERROR(ocla_lstsq(batch, sides, &options, &x, NULL), OCLA_ERROR_RANK, "system (4, 1)");
}
