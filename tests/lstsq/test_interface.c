/* Shapes, dtypes, outputs, errors and memory. */
#include "base/arithmetic.h"
#include "lstsq/reference.h"

#include <math.h>
#include <string.h>

static void require_shape(ocla_array a, ocla_shape shape)
{
    cr_assert_eq(a.rank, shape.rank);
    for (int axis = 0; axis < a.rank; axis++)
        cr_assert_eq(a.shape[axis], shape.extents[axis]);
}

/* x, as (batch, n, k), against each system solved on the host. */
static void check_batch(ocla_array a, ocla_array b, ocla_shape batch, ocla_array x, double bound)
{
    const int64_t m = a.shape[a.rank - 2], n = a.shape[a.rank - 1], k = b.shape[b.rank - 1];
    ocla_shape shape = batch;
    shape.extents[shape.rank++] = m;
    shape.extents[shape.rank++] = n;
    wide *a_values = test_values(ocla_broadcast(a, shape));
    shape.extents[shape.rank - 1] = k;
    wide *b_values = test_values(ocla_broadcast(b, shape));
    const wide *found = test_values(x);
    for (int64_t i = 0; i < ocla_size(x) / (n * k); i++) {
        const host_system s = system_in(x.dtype, m, n, k, a_values, b_values, i);
        int64_t rank = 0;
        const wide *expected = m < n ? lapack_solution(&s, 1e-10, &rank) : precise_solution(&s);
        cr_assert_leq(relative_error(found + i * n * k, expected, n * k), bound, "system %ld", i);
    }
}

Test(interface, leading_axes_broadcast_on_every_route)
{
    static const int64_t cases[][2] = {{12, 4}, {4, 7}, {2500, 3}, {160, 137}};
    for (int i = 0; i < (test_is_small() ? 2 : COUNT_OF(cases)); i++) {
        const int64_t m = cases[i][0], n = cases[i][1];
        const ocla_array a = test_scatter(test_random(OCLA_F64, OCLA_SHAPE(2, 1, m, n)));
        const ocla_array b = test_scatter(test_random(OCLA_F64, OCLA_SHAPE(3, m, 2)));
        ocla_array x = test_scatter(test_random(OCLA_F64, OCLA_SHAPE(2, 3, n, 2))), norms = {0};
        REQUIRE_OK(ocla_lstsq(a, b, &(ocla_lstsq_options){.residual_norms = &norms}, &x, NULL));
        require_shape(norms, OCLA_SHAPE(2, 3, 2));
        require_guards(x);
        check_batch(a, b, OCLA_SHAPE(2, 3), x, m < n ? 1e-14 : epsilon_of(OCLA_F64));
    }
}

Test(interface, one_large_a_is_factored_once_for_a_batch_of_b)
{
    if (test_is_small())
        cr_skip_test("too large for a simulator");
    const ocla_array a = test_random(OCLA_F64, OCLA_SHAPE(160, 137));
    const ocla_array b = test_scatter(test_random(OCLA_F64, OCLA_SHAPE(2, 3, 160, 2)));
    ocla_array x = {0}, ranks = {0}, norms = {0}, errors = {0};
    ocla_lstsq_options options = {
        .ranks = &ranks, .residual_norms = &norms, .standard_errors = &errors};
    REQUIRE_OK(ocla_lstsq(a, b, &options, &x, NULL));
    check_batch(a, b, OCLA_SHAPE(2, 3), x, epsilon_of(OCLA_F64));
    REQUIRE_VALUES(ranks, OCLA_SHAPE(2, 3), 137, 137, 137, 137, 137, 137);
    const wide *all_norms = test_values(norms), *all_errors = test_values(errors);
    options.ranks = NULL;
    x = norms = errors = (ocla_array){0};
    REQUIRE_OK(ocla_lstsq(a, ocla_select(ocla_select(b, 0, 1), 0, 1), &options, &x, NULL));
    cr_assert_lt(relative_error(all_norms + 4 * 2, test_values(norms), 2), 1e-14);
    cr_assert_lt(relative_error(all_errors + 4 * 137 * 2, test_values(errors), 137 * 2), 1e-12);
}

Test(interface, very_many_sides_are_refined_in_turns)
{
    if (test_is_small())
        cr_skip_test("too large for a simulator");
    const host_system s = make_system(OCLA_F64, 3, 2, 23000, 2, 10, 1);
    const ocla_array a = upload_a(&s), b = upload_b(&s);
    ocla_array x = {0};
    REQUIRE_OK(ocla_lstsq(a, b, NULL, &x, NULL));
    check_batch(a, b, OCLA_SHAPE_0D, x, epsilon_of(OCLA_F64));
}

Test(interface, b_may_be_one_vector_or_one_for_each_system)
{
    const int64_t count = test_is_small() ? 11 : 1001;
    const ocla_array a = test_random(OCLA_F32, OCLA_SHAPE(count, 16, 8));
    const ocla_array b = test_random(OCLA_F32, OCLA_SHAPE(count, 16));
    for (int shared = 0; shared < 2; shared++) {
        const ocla_array given = shared ? ocla_select(b, 0, 5) : b;
        ocla_array x = {0};
        REQUIRE_OK(ocla_lstsq(a, given, NULL, &x, NULL));
        require_shape(x, OCLA_SHAPE(count, 8));
        check_batch(a, ocla_expand_dims(given, -1), OCLA_SHAPE(count), x, epsilon_of(OCLA_F32));
    }
}

Test(interface, dtypes_promote)
{
    static const ocla_dtype cases[][3] = {{OCLA_I8, OCLA_U8, OCLA_F64},
                                          {OCLA_F16, OCLA_F16, OCLA_F16},
                                          {OCLA_F32, OCLA_C64, OCLA_C64}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const ocla_array a = test_random(cases[i][0], OCLA_SHAPE(30, 4));
        const ocla_array b = test_random(cases[i][1], OCLA_SHAPE(30, 2));
        ocla_array x = {0};
        REQUIRE_OK(ocla_lstsq(a, b, NULL, &x, NULL));
        cr_assert_eq(x.dtype, cases[i][2]);
        check_batch(a, b, OCLA_SHAPE_0D, x, epsilon_of(x.dtype));
    }
}

Test(interface, the_demote_policy_solves_in_f32_and_refuses_what_that_cannot_hold)
{
    test_reopen((ocla_options){.fp64 = OCLA_FP64_DEMOTE});
    const ocla_array a = test_random(OCLA_F64, OCLA_SHAPE(30, 4));
    const ocla_array b = test_random(OCLA_F64, OCLA_SHAPE(30, 1));
    ocla_array x = {0};
    REQUIRE_OK(ocla_lstsq(a, b, NULL, &x, NULL));
    cr_assert_eq(x.dtype, OCLA_F64);
    check_batch(a, b, OCLA_SHAPE_0D, x, 10 * epsilon_of(OCLA_F32));
    REQUIRE_ERROR(ocla_lstsq(TEST_ARRAY(OCLA_F64, OCLA_SHAPE(2, 1), 1, 1e300),
                             ocla_slice(b, 0, 0, 2, 1), NULL, &(ocla_array){0}, NULL),
                  OCLA_ERROR_NOT_FINITE, "1e+300 at index (1, 0), which is too large for f32");
}

Test(interface, x_may_overwrite_b_and_the_inputs_are_otherwise_untouched)
{
    const host_system s = make_system(OCLA_F64, 6, 6, 2, 6, 10, 0);
    const ocla_array a = upload_a(&s);
    ocla_array b = upload_b(&s), x = {0};
    REQUIRE_OK(ocla_lstsq(a, b, NULL, &x, NULL));
    require_values(b, OCLA_SHAPE(6, 2), s.b, __LINE__);
    REQUIRE_OK(ocla_lstsq(a, b, NULL, &b, NULL));
    require_values(a, OCLA_SHAPE(6, 6), s.a, __LINE__);
    require_values(b, OCLA_SHAPE(6, 2), test_values(x), __LINE__);
}

Test(interface, empty_problems_follow_numpy)
{
    ocla_array x = {0}, y = {0}, z = {0}, none = {0}, ranks = {0};
    ocla_lstsq_report report;
    REQUIRE_OK(ocla_lstsq(test_iota(OCLA_F64, OCLA_SHAPE(0, 2)), test_iota(OCLA_F64, OCLA_SHAPE(0)),
                          NULL, &x, &report));
    REQUIRE_VALUES(x, OCLA_SHAPE(2), 0, 0);
    cr_assert(report.rank == 0 && report.residual_norm == 0);
    REQUIRE_OK(ocla_lstsq(test_iota(OCLA_F64, OCLA_SHAPE(2, 0)),
                          TEST_ARRAY(OCLA_F64, OCLA_SHAPE(2), 3, 4), NULL, &y, &report));
    require_shape(y, OCLA_SHAPE(0));
    cr_assert(report.rank == 0 && report.residual_norm == 5);
    REQUIRE_OK(ocla_lstsq(test_iota(OCLA_F64, OCLA_SHAPE(4, 3)),
                          test_iota(OCLA_F64, OCLA_SHAPE(4, 0)), NULL, &z, &report));
    require_shape(z, OCLA_SHAPE(3, 0));
    cr_assert_eq(report.rank, 2);
    REQUIRE_OK(ocla_lstsq(test_iota(OCLA_F64, OCLA_SHAPE(0, 4, 3)),
                          test_iota(OCLA_F64, OCLA_SHAPE(4)),
                          &(ocla_lstsq_options){.ranks = &ranks}, &none, NULL));
    require_shape(none, OCLA_SHAPE(0, 3));
    require_shape(ranks, OCLA_SHAPE(0));
}

Test(interface, bad_arguments_are_named)
{
    const ocla_array a = test_random(OCLA_F64, OCLA_SHAPE(2, 5, 3));
    const ocla_array b = test_random(OCLA_F64, OCLA_SHAPE(3, 5, 1)),
                     vector = ocla_select(ocla_select(b, 2, 0), 0, 0);
    ocla_array x = {0}, wrong = test_random(OCLA_F32, OCLA_SHAPE(2, 3));
    REQUIRE_ERROR(ocla_lstsq(vector, vector, NULL, &x, NULL), OCLA_ERROR_SHAPE,
                  "at least two axes");
    REQUIRE_ERROR(ocla_lstsq(a, b, NULL, &x, NULL), OCLA_ERROR_SHAPE, "do not broadcast");
    REQUIRE_ERROR(ocla_lstsq(a, ocla_slice(vector, 0, 0, 4, 1), NULL, &x, NULL), OCLA_ERROR_SHAPE,
                  "a has 5 rows and b has 4");
    REQUIRE_ERROR(ocla_lstsq(a, vector, NULL, &wrong, NULL), OCLA_ERROR_DTYPE, "the result is f64");
    REQUIRE_ERROR(ocla_lstsq(a, vector, NULL, NULL, NULL), OCLA_ERROR_ARGUMENT, "NULL");
    REQUIRE_ERROR(ocla_lstsq(a, vector, &(ocla_lstsq_options){.tolerance = 1e-3}, &x, NULL),
                  OCLA_ERROR_ARGUMENT, "has_tolerance is false");
    const ocla_lstsq_options undefined = {.has_tolerance = true, .tolerance = NAN};
    REQUIRE_ERROR(ocla_lstsq(a, vector, &undefined, &x, NULL), OCLA_ERROR_ARGUMENT, "at least 0");
    cr_assert_null(x.context);
}

Test(interface, outputs_may_interleave_but_not_overlap)
{
    const ocla_array a = TEST_ARRAY(OCLA_F64, OCLA_SHAPE(3, 2), 1, 0, 0, 1, 0, 0);
    const ocla_array b = TEST_ARRAY(OCLA_F64, OCLA_SHAPE(3), 5, 6, 2);
    ocla_array x = {0};
    REQUIRE_ERROR(ocla_lstsq(a, b, &(ocla_lstsq_options){.standard_errors = &x}, &x, NULL),
                  OCLA_ERROR_ARGUMENT, "the outputs x and standard_errors overlap");
    cr_assert_null(x.context);

    const ocla_array table = test_iota(OCLA_F64, OCLA_SHAPE(2, 2));
    ocla_array errors = ocla_select(table, 1, 1), corner = ocla_select(errors, 0, 1);
    x = ocla_select(table, 1, 0);
    ocla_lstsq_options options = {.standard_errors = &errors, .residual_norms = &corner};
    REQUIRE_ERROR(ocla_lstsq(a, b, &options, &x, NULL), OCLA_ERROR_ARGUMENT,
                  "residual_norms and standard_errors overlap");
    REQUIRE_VALUES(table, OCLA_SHAPE(2, 2), 0, 1, 2, 3);
    options.residual_norms = NULL;
    REQUIRE_OK(ocla_lstsq(a, b, &options, &x, NULL));
    REQUIRE_VALUES(table, OCLA_SHAPE(2, 2), 5, 2, 6, 2);
}

Test(interface, nan_and_inf_are_refused_with_their_position)
{
    static const int64_t cases[][2] = {{12, 4}, {4, 7}, {2500, 3}, {160, 137}};
    for (int i = 0; i < (test_is_small() ? 2 : COUNT_OF(cases)); i++) {
        const int64_t m = cases[i][0], n = cases[i][1];
        for (int trial = 0; trial < 8; trial++) {
            const bool in_b = trial & 1, infinite = trial & 2;
            const ocla_lstsq_options options = {.skip_refinement = trial & 4};
            const ocla_array a = test_random(OCLA_F64, OCLA_SHAPE(m, n));
            const ocla_array b = test_random(OCLA_F64, OCLA_SHAPE(m));
            const ocla_array row = ocla_select(a, 0, 3);
            REQUIRE_OK(ocla_fill(row, OCLA_REAL(0)));
            REQUIRE_OK(ocla_fill(in_b ? ocla_select(b, 0, 3) : ocla_select(row, 0, 2),
                                 OCLA_REAL(infinite ? -INFINITY : NAN)));
            static const char *const messages[] = {
                "a holds NaN at index (3, 2)", "b holds NaN at index (3,)",
                "a holds Inf at index (3, 2)", "b holds Inf at index (3,)"};
            ocla_array x = test_iota(OCLA_F64, OCLA_SHAPE(n));
            const wide *before = test_values(x);
            REQUIRE_ERROR(ocla_lstsq(a, b, &options, &x, NULL), OCLA_ERROR_NOT_FINITE,
                          messages[trial & 3]);
            require_values(x, OCLA_SHAPE(n), before, __LINE__);
        }
    }
}

Test(interface, a_solution_beyond_the_range_is_an_error)
{
    ocla_array x = {0};
    REQUIRE_ERROR(ocla_lstsq(TEST_ARRAY(OCLA_F32, OCLA_SHAPE(2, 1), 1e-30, 1e-30),
                             TEST_ARRAY(OCLA_F32, OCLA_SHAPE(2), 1e30, 1e30), NULL, &x, NULL),
                  OCLA_ERROR_NOT_FINITE, "the solution overflows f32");
    cr_assert_null(x.context);
}

Test(interface, a_warm_solve_repeats_its_bits_and_creates_nothing)
{
    const ocla_array a = test_random(OCLA_F64, OCLA_SHAPE(2500, 3));
    const ocla_array b = test_random(OCLA_F64, OCLA_SHAPE(2500));
    ocla_array x = test_iota(OCLA_F64, OCLA_SHAPE(3));
    ocla_counters before, after;
    REQUIRE_OK(ocla_lstsq(a, b, NULL, &x, NULL));
    const wide *first = test_values(x);
    REQUIRE_OK(ocla_get_counters(test_context(), &before));
    REQUIRE_OK(ocla_lstsq(a, b, NULL, &x, NULL));
    REQUIRE_OK(ocla_get_counters(test_context(), &after));
    cr_assert_eq(after.buffers_created, before.buffers_created);
    cr_assert_eq(after.compilations, before.compilations);
    require_values(x, OCLA_SHAPE(3), first, __LINE__);
}

/* Repeating every row changes no solution. */
static void check_repeated(host_system s, int64_t times)
{
    if (test_is_small())
        cr_skip_test("too large for a simulator");
    ocla_array a = {0}, b = {0}, x = {0};
    REQUIRE_OK(ocla_copy(ocla_broadcast(upload_a(&s), OCLA_SHAPE(times, s.m, s.n)), &a));
    REQUIRE_OK(ocla_copy(ocla_broadcast(upload_b(&s), OCLA_SHAPE(times, s.m, s.k)), &b));
    REQUIRE_OK(ocla_lstsq(ocla_reshape(a, OCLA_SHAPE(-1, s.n)),
                          ocla_reshape(b, OCLA_SHAPE(-1, s.k)), NULL, &x, NULL));
    cr_assert_leq(relative_error(test_values(x), precise_solution(&s), s.n * s.k),
                  epsilon_of(OCLA_F64));
}

/* More sides than a triangle in local memory holds, and more rows than are copied at once. */
Test(interface, a_large_problem_with_many_sides_goes_by_blocks)
{
    check_repeated(make_system(OCLA_F64, 10, 2, 140, 2, 10, 1), 2400);
}

Test(interface, a_tall_problem_with_many_sides_is_refined)
{
    check_repeated(make_system(OCLA_F64, 41, 17, 19, 17, 1000, 1), 203);
}
