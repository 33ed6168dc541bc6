#include "base/arithmetic.h"
#include "lstsq/reference.h"

#include <math.h>

static ocla_accumulator *create(ocla_context *context, ocla_dtype dtype, int64_t n, int64_t sides)
{
    ocla_accumulator *made = NULL;
    REQUIRE_OK(ocla_accumulator_create(context, dtype, n, sides, &made));
    return made;
}

static void add_rows(ocla_accumulator *to, ocla_array a, ocla_array b, int64_t first, int64_t end)
{
    REQUIRE_OK(
        ocla_accumulator_add(to, ocla_slice(a, 0, first, end, 1), ocla_slice(b, 0, first, end, 1)));
}

static void require_solution(const ocla_accumulator *accumulator, const host_system *s)
{
    ocla_array x = {0};
    ocla_lstsq_report report;
    int64_t rows = 0, rank = 0;
    REQUIRE_OK(ocla_accumulator_rows(accumulator, &rows));
    REQUIRE_OK(ocla_accumulator_solve(accumulator, NULL, &x, &report));
    const wide *expected = lapack_solution(s, 1e-4, &rank), *r = residuals_of(s, expected);
    const double bound = 200 * epsilon_of(s->dtype);
    double residual = 0;
    for (int64_t side = 0; side < s->k; side++)
        residual = fmax(residual, norm_of(r + side, s->m, s->k));
    cr_assert(rows == s->m && report.rank == rank && !report.refined);
    cr_assert_lt(relative_error(test_values(x), expected, s->n * s->k), bound);
    cr_assert_lt(fabs(report.residual_norm - residual), bound * norm_of(s->b, s->m * s->k, 1));
}

static void check_blocks(ocla_dtype dtype, int64_t m, int64_t n, int64_t longest)
{
    const host_system s = make_system(dtype, m, n, 2, n, 10, 0.5);
    const ocla_array a = test_scatter(upload_a(&s)), b = upload_b(&s);
    ocla_accumulator *accumulator = create(test_context(), dtype, n, 2);
    host_system so_far = s;
    add_rows(accumulator, a, b, 0, so_far.m = 3);
    require_solution(accumulator, &so_far);
    for (int64_t first = 3, end = 0; first < m; first = end)
        add_rows(accumulator, a, b, first, end = first + random_between(0, longest));
    require_solution(accumulator, &s);
    ocla_accumulator_free(accumulator);
}

Test(accumulator, blocks_of_any_size_give_the_whole_solution)
{
    check_blocks(OCLA_F64, test_is_small() ? 12 : 100, 6, 4);
    if (test_is_small())
        return;
    check_blocks(OCLA_C64, 60, 12, 20);
    check_blocks(OCLA_F64, 500, 137, 250);
    check_blocks(OCLA_C64, 300, 140, 12);
}

Test(accumulator, a_long_run_of_single_rows_keeps_the_rank)
{
    const ocla_array a = TEST_ARRAY(OCLA_F32, OCLA_SHAPE(3, 3), 1, 1, 0, 1, 0, 1, 1, 0, 1);
    const ocla_array b = TEST_ARRAY(OCLA_F32, OCLA_SHAPE(3), 3, 0, 0);
    ocla_accumulator *accumulator = create(test_context(), OCLA_F32, 3, OCLA_VECTOR);
    for (int64_t i = 0; i < (test_is_small() ? 6 : 1200); i++)
        add_rows(accumulator, a, b, i % 3, i % 3 + 1);
    ocla_array x = {0};
    ocla_lstsq_report report;
    REQUIRE_OK(ocla_accumulator_solve(accumulator, NULL, &x, &report));
    cr_assert(report.rank == 2 && x.rank == 1);
    cr_assert_lt(relative_error(test_values(x), (wide[]){1, 2, -1}, 3), 2e-6);
    ocla_accumulator_free(accumulator);
}

Test(accumulator, a_long_run_of_short_blocks_keeps_the_rank_of_many_columns)
{
    if (test_is_small())
        cr_skip_test("too large for a simulator");
    enum { M = 600, N = 140, RANK = 130, BLOCK = 2 };
    wide *values = test_values(test_random(OCLA_F32, OCLA_SHAPE(M, N)));
    for (int i = 0; i < M * N; i++) /* each of the last columns adds up 13 of the others */
        values[i] = i % N < RANK ? roundl(64 * creall(values[i])) : 0;
    for (int i = 0; i < M * RANK; i++)
        values[i / RANK * N + RANK + i % (N - RANK)] += values[i / RANK * N + i % RANK];
    const ocla_array a = test_array(OCLA_F32, OCLA_SHAPE(M, N), values);
    ocla_accumulator *accumulator = create(test_context(), OCLA_F32, N, OCLA_VECTOR);
    for (int first = 0; first < M; first += BLOCK)
        add_rows(accumulator, a, ocla_select(a, 1, 0), first, first + BLOCK);
    ocla_lstsq_report report;
    REQUIRE_OK(ocla_accumulator_solve(accumulator, NULL, &(ocla_array){0}, &report));
    cr_assert_eq(report.rank, RANK);
    ocla_accumulator_free(accumulator);
}

Test(accumulator, parts_merge_within_a_context_across_contexts_and_through_bytes)
{
    const host_system s = make_system(OCLA_F64, 80, 6, 1, 6, 10, 0.5);
    for (int64_t i = 0; i < s.m * s.n; i++) /* so that the parts are scaled differently */
        s.a[i] *= i < 20 * s.n ? 0x1p-980L : i < 40 * s.n ? 0x1p-1000L : 0x1p-983L;
    for (int64_t i = 0; i < s.m; i++)
        s.b[i] *= 0x1p-500L;
    const ocla_array a = upload_a(&s), b = upload_b(&s);
    ocla_context *elsewhere = NULL;
    REQUIRE_OK(ocla_open(NULL, &elsewhere));
    ocla_accumulator *parts[4], *empty = create(test_context(), OCLA_F64, s.n, 1);
    for (int i = 0; i < 4; i++) {
        ocla_context *context = i == 3 ? elsewhere : test_context();
        ocla_array own_a = {0}, own_b = {0};
        REQUIRE_OK(ocla_copy_to(context, a, &own_a));
        REQUIRE_OK(ocla_copy_to(context, b, &own_b));
        add_rows(parts[i] = create(context, OCLA_F64, s.n, 1), own_a, own_b, 20 * i, 20 * i + 20);
    }
    const size_t size = ocla_accumulator_state_size(parts[2]);
    void *state = test_allocate(1, size);
    REQUIRE_OK(ocla_accumulator_export(parts[2], state, size));
    REQUIRE_OK(ocla_accumulator_merge(parts[0], empty));
    REQUIRE_OK(ocla_accumulator_merge(parts[0], parts[1]));
    REQUIRE_OK(ocla_accumulator_import(parts[0], state, size));
    REQUIRE_OK(ocla_accumulator_merge(parts[0], parts[3]));
    require_solution(parts[0], &s);
    ocla_close(elsewhere);
    REQUIRE_ERROR(ocla_accumulator_merge(parts[0], parts[3]), OCLA_ERROR_HANDLE, "closed");
    for (int i = 0; i < 4; i++)
        ocla_accumulator_free(parts[i]);
    ocla_accumulator_free(empty);
}

Test(accumulator, what_is_refused_changes_nothing)
{
    const host_system s = make_system(OCLA_F64, 20, 6, 1, 6, 10, 0.5);
    const ocla_array a = upload_a(&s), b = upload_b(&s), bad = upload_b(&s);
    ocla_accumulator *accumulator = create(test_context(), OCLA_F64, s.n, 1), *none = NULL;
    ocla_accumulator *narrow = create(test_context(), OCLA_F64, 5, 1);
    add_rows(accumulator, a, b, 0, s.m);
    REQUIRE_OK(ocla_fill(ocla_select(bad, 0, 7), OCLA_REAL(NAN)));
    REQUIRE_ERROR(ocla_accumulator_add(accumulator, a, bad), OCLA_ERROR_NOT_FINITE,
                  "b holds NaN at index (7, 0)");
    REQUIRE_ERROR(ocla_accumulator_add(accumulator, b, b), OCLA_ERROR_SHAPE, "(20, 6) and (20, 1)");
    REQUIRE_ERROR(ocla_accumulator_add(accumulator, a, test_iota(OCLA_C64, OCLA_SHAPE(20, 1))),
                  OCLA_ERROR_DTYPE, "complex");
    REQUIRE_ERROR(ocla_accumulator_merge(accumulator, narrow), OCLA_ERROR_SHAPE, "6 columns");
    REQUIRE_ERROR(ocla_accumulator_create(test_context(), OCLA_I32, 2, 1, &none), OCLA_ERROR_DTYPE,
                  "floating");
    const size_t size = ocla_accumulator_state_size(accumulator);
    char *state = test_allocate(1, size);
    REQUIRE_ERROR(ocla_accumulator_export(accumulator, state, size - 1), OCLA_ERROR_ARGUMENT,
                  "room");
    REQUIRE_OK(ocla_accumulator_export(accumulator, state, size));
    REQUIRE_ERROR(ocla_accumulator_import(narrow, state, size), OCLA_ERROR_SHAPE, "5 columns");
    REQUIRE_ERROR(ocla_accumulator_import(accumulator, state, size - 4), OCLA_ERROR_ARGUMENT,
                  "cut short");
    state[size / 2] ^= 1;
    REQUIRE_ERROR(ocla_accumulator_import(accumulator, state, size), OCLA_ERROR_ARGUMENT,
                  "damaged");
    REQUIRE_OK(ocla_rehearsal_begin(test_context()));
    add_rows(accumulator, a, b, 0, s.m);
    REQUIRE_OK(ocla_rehearsal_end(test_context(), NULL));
    require_solution(accumulator, &s);

    ocla_array x = {0};
    ocla_lstsq_report report;
    REQUIRE_OK(ocla_accumulator_solve(narrow, NULL, &x, &report));
    REQUIRE_VALUES(x, OCLA_SHAPE(5, 1), 0, 0, 0, 0, 0);
    cr_assert_eq(report.rank, 0);
    ocla_accumulator_free(accumulator);
    ocla_accumulator_free(narrow);
}
