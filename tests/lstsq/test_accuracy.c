/* Accuracy and stability on every route. */
#include "base/arithmetic.h"
#include "lstsq/reference.h"

#include <math.h>

typedef struct sizes {
    int64_t m, n, k;
} sizes;

/* Refined, a well-conditioned solution is right to its last digit; unrefined, nearly. */
static void check_accurate(ocla_dtype dtype, sizes size)
{
    if (test_is_small() && size.m * size.n * (size.n + size.k) > 30000)
        return;
    const host_system s = make_system(dtype, size.m, size.n, size.k, size.n, 20, 0.5);
    const wide *expected = precise_solution(&s), *r = residuals_of(&s, expected);
    const ocla_array a = test_scatter(upload_a(&s)), b = test_scatter(upload_b(&s));
    const double eps = epsilon_of(dtype), condition = lapack_condition(&s);
    for (int skip = 0; skip < 2; skip++) {
        ocla_array x = {0}, norms = {0};
        ocla_lstsq_report report;
        const ocla_lstsq_options options = {.skip_refinement = skip, .residual_norms = &norms};
        REQUIRE_OK(ocla_lstsq(skip ? a : upload_a(&s), b, &options, &x, &report));
        const double error = relative_error(test_values(x), expected, s.n * s.k) / eps;
        cr_assert_leq(error, skip ? 400 : 1, "%s %ld x %ld, %ld sides, %s: error %g eps",
                      ocla_dtype_name(dtype), s.m, s.n, s.k, latest_route(), error);
        cr_assert_eq(report.rank, s.n);
        cr_assert_eq(report.refined, !skip);
        cr_assert(report.condition > condition / 4 && report.condition < condition * 1.01,
                  "condition %g, not %g", report.condition, condition);
        const wide *found = test_values(norms);
        double largest = 0;
        for (int64_t side = 0; side < s.k; side++) {
            const double slack = 30 * eps * norm_of(s.b + side, s.m, s.k);
            cr_assert_leq(fabsl(creall(found[side]) - norm_of(r + side, s.m, s.k)), slack);
            largest = fmax(largest, (double)creall(found[side]));
        }
        cr_assert_eq(report.residual_norm, largest);
    }
}

Test(accuracy, f64_on_both_sides_of_every_size)
{
    static const sizes cases[] = {
        {1, 1, 1},     {7, 1, 1},     {9, 4, 1},     {5, 5, 1},    {16, 8, 1},    {17, 9, 1},
        {63, 10, 2},   {64, 16, 1},   {65, 19, 1},   {129, 20, 3}, {90, 23, 1},   {90, 24, 1},
        {256, 39, 1},  {257, 64, 1},  {67, 67, 1},   {150, 71, 1}, {150, 72, 1},  {140, 135, 1},
        {140, 136, 1}, {300, 150, 3}, {50, 3, 200},  {3000, 1, 1}, {2500, 16, 1}, {40000, 7, 2},
        {1000, 50, 1}, {3100, 64, 4}, {1300, 99, 1}, {9000, 9, 3}, {9000, 9, 4},  {200, 130, 33}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        check_accurate(OCLA_F64, cases[i]);
}

static void check_each_route(ocla_dtype dtype)
{
    static const sizes cases[] = {
        {33, 13, 2}, {2400, 2, 1}, {2600, 12, 2}, {170, 137, 2}, {19, 10, 141}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        check_accurate(dtype, cases[i]);
}

Test(accuracy, f32_on_each_route)
{
    check_each_route(OCLA_F32);
}

Test(accuracy, c64_on_each_route)
{
    check_each_route(OCLA_C64);
}

Test(accuracy, c128_on_each_route)
{
    check_each_route(OCLA_C128);
}

static void check_stable(ocla_dtype dtype, sizes size, double condition, double noise)
{
    const host_system s =
        make_system(dtype, size.m, size.n, 1, min64(size.m, size.n), condition, noise);
    for (int skip = 0; skip < 2; skip++) {
        const ocla_lstsq_options options = {.has_tolerance = true, .skip_refinement = skip};
        ocla_array x = {0};
        REQUIRE_OK(ocla_lstsq(upload_a(&s), upload_b(&s), &options, &x, NULL));
        const double ratio = scaled_residual(&s, test_values(x));
        cr_assert_lt(ratio, 30, "%s %ld x %ld at condition %g, skip %d: ratio %g",
                     ocla_dtype_name(dtype), s.m, s.n, condition, skip, ratio);
    }
}

Test(accuracy, solutions_are_backward_stable_up_to_a_condition_of_one_over_epsilon)
{
    static const sizes cases[] = {
        {12, 12, 1}, {60, 14, 1}, {9, 14, 1}, {2600, 12, 1}, {150, 137, 1}};
    for (ocla_dtype dtype = OCLA_F32; dtype <= OCLA_F64; dtype++)
        for (int i = 0; i < (test_is_small() ? 2 : COUNT_OF(cases)); i++)
            for (int tenths = 0; tenths <= 10; tenths += tenths < 8 ? 4 : 1)
                for (int noisy = 0; noisy < 2; noisy++)
                    check_stable(dtype, cases[i], pow(epsilon_of(dtype), -tenths / 10.0), noisy);
}

/* Plain QR errs by condition^2 eps here, which is every digit. */
Test(accuracy, refinement_recovers_the_digits_that_a_large_residual_costs)
{
    static const sizes cases[] = {
        {60, 14, 1}, {2600, 12, 1}, {300, 137, 1}, {2600, 12, 5}, {300, 137, 5}};
    for (int i = 0; i < (test_is_small() ? 1 : COUNT_OF(cases)); i++) {
        const host_system s =
            make_system(OCLA_F32, cases[i].m, cases[i].n, cases[i].k, cases[i].n, 3e3, 0);
        const host_system noise = {
            s.dtype, s.m, s.n, s.k, s.a, test_values(test_random(OCLA_F32, OCLA_SHAPE(s.m, s.k)))};
        const wide *outside = residuals_of(&noise, precise_solution(&noise));
        for (int64_t at = 0; at < s.m * s.k; at++)
            s.b[at] = (float)creall(s.b[at] + outside[at]);
        const wide *expected = precise_solution(&s);
        ocla_array x = {0};
        ocla_lstsq_report report;
        const ocla_lstsq_options unrefined = {.skip_refinement = true};
        REQUIRE_OK(ocla_lstsq(upload_a(&s), upload_b(&s), &unrefined, &x, NULL));
        cr_assert_gt(relative_error(test_values(x), expected, s.n * s.k), 1e-3);
        REQUIRE_OK(ocla_lstsq(upload_a(&s), upload_b(&s), NULL, &x, &report));
        const double error = relative_error(test_values(x), expected, s.n * s.k);
        cr_assert_lt(error, 4 * epsilon_of(OCLA_F32), "case %d: error %g", i, error);
        cr_assert_geq(report.refinement_steps, 2);
    }
}

Test(accuracy, a_well_conditioned_system_takes_one_step)
{
    ocla_array x = {0};
    ocla_lstsq_report report;
    REQUIRE_OK(ocla_lstsq(test_random(OCLA_F64, OCLA_SHAPE(2500, 3)),
                          test_random(OCLA_F64, OCLA_SHAPE(2500)), NULL, &x, &report));
    cr_assert_eq(report.refinement_steps, 1);
}

/* Column j is scaled by 2^powers[j % 3], and b by 2^powers[3]. */
static void check_scaled(ocla_dtype dtype, sizes size, const int powers[4])
{
    const host_system s = make_system(dtype, size.m, size.n, 1, size.n, 20, 0.5);
    for (int64_t i = 0; i < s.m * s.n; i++)
        s.a[i] *= ldexpl(1, powers[i % s.n % 3]);
    for (int64_t i = 0; i < s.m; i++)
        s.b[i] *= ldexpl(1, powers[3]);
    const ocla_array a = upload_a(&s), b = upload_b(&s);
    const host_system stored = {dtype, s.m, s.n, 1, test_values(a), test_values(b)};
    wide *expected = precise_solution(&stored);
    const double residual = norm_of(residuals_of(&stored, expected), s.m, 1);
    ocla_array x = {0};
    ocla_lstsq_report report;
    REQUIRE_OK(ocla_lstsq(a, b, NULL, &x, &report));
    wide *found = test_values(x);
    for (int64_t j = 0; j < s.n; j++) {
        found[j] *= ldexpl(1, powers[j % 3]);
        expected[j] *= ldexpl(1, powers[j % 3]);
    }
    cr_assert_eq(report.rank, s.n);
    cr_assert_leq(relative_error(found, expected, s.n), epsilon_of(dtype), "%s, 2^%d, %s",
                  ocla_dtype_name(dtype), powers[0], latest_route());
    cr_assert_leq(fabs(report.residual_norm / residual - 1), 1000 * epsilon_of(dtype));
}

Test(accuracy, entries_near_either_end_of_the_range_solve)
{
    static const sizes cases[] = {{30, 12, 1}, {2600, 12, 1}, {170, 137, 1}};
    static const int singles[][4] = {{127, 127, 127, 125}, {-108, -108, -108, -108},
                                     {100, 0, -100, 0},    {0, 0, 0, -100},
                                     {0, 0, 0, 100},       {-13, 0, 29, -13}};
    static const int doubles[][4] = {
        {1023, 1023, 1023, 1021}, {-1028, -1028, -1028, -1028}, {900, 0, -900, 0}};
    for (int i = 0; i < (test_is_small() ? 1 : COUNT_OF(cases)); i++) {
        for (int j = 0; j < COUNT_OF(singles); j++)
            check_scaled(OCLA_F32, cases[i], singles[j]);
        for (int j = 0; j < COUNT_OF(doubles); j++)
            check_scaled(OCLA_F64, cases[i], doubles[j]);
    }
}
