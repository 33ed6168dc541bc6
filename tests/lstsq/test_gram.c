/* Tall systems that are solved through A' A, and those that must not be. */
#include "base/arithmetic.h"
#include "lstsq/reference.h"
#include "runtime/context.h"

#include <math.h>
#include <string.h>

static void require_hardware_f64(void)
{
    if (test_is_small() || test_context()->traits.soft_f64)
        cr_skip_test("it needs a fast device with hardware f64");
}

TestSuite(gram, .init = require_hardware_f64);

static bool took_gram(void)
{
    return strcmp(latest_route(), "Cholesky QR") == 0;
}

/* The error in epsilons. The reference has 11 more bits, and loses as many as A's condition has. */
static double solve(const host_system *s, bool scatter)
{
    const ocla_array a = upload_a(s), b = upload_b(s);
    ocla_array x = {0};
    ocla_lstsq_report report;
    REQUIRE_OK(ocla_lstsq(scatter ? test_scatter(a) : a, scatter ? test_scatter(b) : b, NULL, &x,
                          &report));
    cr_assert(report.rank == s->n && report.refined);
    const bool gram = took_gram();
    const double condition = lapack_condition(s);
    cr_assert(report.condition > condition / 4 && report.condition < condition * 1.01);
    cr_assert_eq(gram, condition < 1e4, "%ld x %ld at condition %g", s->m, s->n, condition);
    return relative_error(test_values(x), precise_solution(s), s->n * s->k) / epsilon_of(s->dtype);
}

Test(gram, solutions_are_right_to_the_last_digit)
{
    static const int64_t cases[][3] = {{5500, 24, 1}, {4400, 48, 2}, {4300, 49, 1},
                                       {4200, 96, 1}, {4200, 97, 3}, {640, 207, 1}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const host_system s = make_system(i % 3 == 2 ? OCLA_C128 : OCLA_F64, cases[i][0],
                                          cases[i][1], cases[i][2], cases[i][1], 20, 0.5);
        cr_assert_leq(solve(&s, i % 2), 1, "case %d", i);
    }
}

Test(gram, an_ill_conditioned_system_is_left_to_householder_qr)
{
    static const double conditions[] = {1e2, 3e3, 2e5, 1e8, 1e12};
    for (int i = 0; i < COUNT_OF(conditions); i++) {
        const host_system s = make_system(OCLA_F64, 4500, 30, 1, 30, conditions[i], 0);
        const double allowed =
            1 + conditions[i] / 256 + pow(conditions[i], 2) * epsilon_of(s.dtype);
        cr_assert_leq(solve(&s, false), allowed, "condition %g", conditions[i]);
    }
}

/* Sums of equal terms round alike, and copies of the rows leave the solution as it was. */
Test(gram, many_repeated_rows_lose_nothing)
{
    enum { M = 60, N = 24, COPIES = 1200 };
    const host_system s = make_system(OCLA_C128, M, N, 1, N, 300, 0.01);
    ocla_array a = {0}, b = {0}, x = {0};
    REQUIRE_OK(ocla_copy(ocla_broadcast(upload_a(&s), OCLA_SHAPE(COPIES, M, N)), &a));
    REQUIRE_OK(ocla_copy(ocla_broadcast(upload_b(&s), OCLA_SHAPE(COPIES, M, 1)), &b));
    REQUIRE_OK(ocla_lstsq(ocla_reshape(a, OCLA_SHAPE(-1, N)), ocla_reshape(b, OCLA_SHAPE(-1, 1)),
                          NULL, &x, NULL));
    cr_assert(took_gram());
    cr_assert_leq(relative_error(test_values(x), precise_solution(&s), N), 4 * epsilon_of(s.dtype));
}

Test(gram, a_budget_that_suits_only_householder_qr_is_enough)
{
    enum { M = 20000, N = 30 };
    const host_system s = make_system(OCLA_C128, M, N, 1, N, 20, 0.5);
    const ocla_array a = upload_a(&s), b = upload_b(&s);
    ocla_array x = {0};
    test_context()->traits.compute_units = 2; /* a larger device folds more parts at once */
    REQUIRE_OK(ocla_set_budget(test_context(), 12 << 20));
    REQUIRE_OK(ocla_lstsq(a, b, NULL, &x, NULL));
    cr_assert_str_empty(ocla_last_error());
    cr_assert_leq(relative_error(test_values(x), precise_solution(&s), N), epsilon_of(s.dtype));
}

Test(gram, extreme_sizes_a_short_rank_and_nan_are_noticed)
{
    enum { M = 4500, N = 30 };
    const host_system s = make_system(OCLA_F64, M, N, 1, N, 20, 0.5);
    const wide *expected = precise_solution(&s);
    const ocla_array a = upload_a(&s), b = upload_b(&s);
    ocla_array x = {0};
    for (int power = -530; power <= 530; power += 1060) {
        wide *values = test_values(a);
        for (int64_t i = 0; i < M; i++)
            values[i * N] *= ldexpl(1, power);
        const ocla_array scaled = test_array(OCLA_F64, OCLA_SHAPE(M, N), values);
        REQUIRE_OK(ocla_lstsq(scaled, b, NULL, &x, NULL));
        wide *found = test_values(x);
        found[0] *= ldexpl(1, power);
        cr_assert_leq(relative_error(found, expected, N), epsilon_of(OCLA_F64));
    }
    ocla_array last = ocla_select(a, 1, N - 1);
    ocla_lstsq_report report;
    REQUIRE_OK(ocla_copy(ocla_select(a, 1, 0), &last));
    REQUIRE_OK(ocla_lstsq(a, b, NULL, &x, &report));
    cr_assert_eq(report.rank, N - 1);
    REQUIRE_OK(ocla_fill(ocla_slice(last, 0, 7, 8, 1), OCLA_REAL(NAN)));
    REQUIRE_ERROR(ocla_lstsq(a, b, NULL, &x, NULL), OCLA_ERROR_NOT_FINITE, "(7, 29)");
}
