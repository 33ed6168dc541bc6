/* Very wide systems, which are solved without a stored Q where that is as accurate. */
#include "lstsq/reference.h"
#include "support/workloads.h"

#include <math.h>

enum { M = 3, SIDES = 8, N = 90001 };

TestSuite(few_rows, .init = skip_on_a_slow_device);

static void check_against_lapack(const host_system *s, double condition, int64_t rank,
                                 const char *route)
{
    ocla_array x = {0};
    ocla_lstsq_report report;
    REQUIRE_OK(ocla_lstsq(test_scatter(upload_a(s)), upload_b(s), NULL, &x, &report));
    cr_assert_str_eq(latest_route(), route);
    int64_t lapack_rank = 0;
    const wide *found = test_values(x),
               *expected = lapack_solution(s, 0.01 / condition, &lapack_rank);
    const double error = relative_error(found, expected, s->n * s->k) / epsilon_of(s->dtype);
    cr_assert(report.rank == rank && lapack_rank == rank, "rank %ld", report.rank);
    cr_assert_lt(error, 200 * condition, "condition %g: error %g", condition, error);
    cr_assert_lt(scaled_residual(s, found), 30);
    cr_assert(report.refined);
    const double reported = rank == s->m ? report.condition / lapack_condition(s) : 1;
    cr_assert(reported > 0.25 && reported < 4, "condition %g: estimate %g times LAPACK's",
              condition, reported);
}

Test(few_rows, agree_with_lapack_at_any_condition)
{
    for (int digits = 0; digits <= 12; digits += 6) {
        const host_system s = make_system(OCLA_F64, M, N, SIDES, M, pow(10, digits), 1);
        check_against_lapack(&s, pow(10, digits), M,
                             digits < 8 ? "semi-normal equations" : "minimum norm");
    }
    const host_system s = make_system(OCLA_C64, M, N, SIDES, M, 100, 1);
    check_against_lapack(&s, 100, M, "semi-normal equations");
}

Test(few_rows, of_short_rank_or_extreme_size_take_the_other_route)
{
    const host_system deficient = make_system(OCLA_F64, M, N, SIDES, M - 1, 2, 1);
    check_against_lapack(&deficient, 2, M - 1, "minimum norm");
    const host_system huge = make_system(OCLA_F64, M, N, SIDES, M, 2, 1);
    for (int i = 0; i < M * N; i++)
        huge.a[i] *= 0x1p600L;
    check_against_lapack(&huge, 2, M, "minimum norm");
}

Test(few_rows, refuse_nan_with_its_position)
{
    const ocla_array a = test_random(OCLA_F64, OCLA_SHAPE(M, N));
    const ocla_array b = test_random(OCLA_F64, OCLA_SHAPE(M, SIDES));
    ocla_array x = {0};
    REQUIRE_OK(ocla_fill(ocla_select(ocla_select(b, 0, 1), 0, 5), OCLA_REAL(INFINITY)));
    REQUIRE_ERROR(ocla_lstsq(a, b, NULL, &x, NULL), OCLA_ERROR_NOT_FINITE,
                  "b holds Inf at index (1, 5)");
    REQUIRE_OK(ocla_fill(ocla_select(ocla_select(a, 0, 2), 0, 777), OCLA_REAL(NAN)));
    REQUIRE_ERROR(ocla_lstsq(a, b, NULL, &x, NULL), OCLA_ERROR_NOT_FINITE,
                  "a holds NaN at index (2, 777)");
}

Test(few_rows, solve_within_a_budget_of_a_x_and_32_mib)
{
    enum { COLUMNS = 1500001 };
    const ocla_array a = test_random(OCLA_F64, OCLA_SHAPE(1, COLUMNS));
    REQUIRE_OK(ocla_set_budget(test_context(), 2 * sizeof(double) * COLUMNS + (32 << 20)));
    ocla_array x = {0}, fitted = {0};
    REQUIRE_OK(ocla_lstsq(a, TEST_ARRAY(OCLA_F64, OCLA_SHAPE(1), 5), NULL, &x, NULL));
    REQUIRE_OK(ocla_vdot(ocla_select(a, 0, 0), x, &fitted));
    cr_assert_lt(relative_error(test_values(fitted), (wide[]){5}, 1), 1e-15);
}
