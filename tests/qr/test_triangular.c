#include "reference.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "engines/triangular.h"

#include <math.h>

static void solve(triangle t, ocla_array b)
{
    call_scope call;
    REQUIRE_OK(call_begin(&call, "solve", INPUTS(&t.matrix, &b)));
    REQUIRE_OK(call_end(&call, triangular_solve(&call, &t, &b)));
}

/* Triangles whose unread part is NaN. */
static ocla_array random_triangles(ocla_dtype dtype, int64_t batch, int64_t n, bool lower,
                                   bool unit)
{
    const host_matrix t = host_random(dtype, batch * n, n);
    for (int64_t row = 0; row < batch * n; row++) {
        const int64_t i = row % n;
        for (int64_t j = 0; j < n; j++)
            AT(t, row, j) = (j < i) == lower || i == j ? AT(t, row, j) / sqrtl(n) : NAN;
        AT(t, row, i) = unit ? NAN : AT(t, row, i) + 2;
    }
    return test_array(dtype, OCLA_SHAPE(batch, n, n), t.values);
}

/* Substitution leaves |b - t x| below n eps |t| |x| in every entry. */
static void require_solved(const triangle *system, host_matrix t, host_matrix x, host_matrix b)
{
    const double bound = (double)(t.rows + 4) * dtype_epsilon(system->matrix.dtype);
    for (int64_t i = 0; i < x.rows; i++) {
        for (int64_t c = 0; c < x.columns; c++) {
            wide residual = AT(b, i, c);
            long double size = 0;
            for (int64_t j = system->lower ? 0 : i; j < (system->lower ? i + 1 : x.rows); j++) {
                const wide term = (system->unit && i == j ? 1 : AT(t, i, j)) * AT(x, j, c);
                residual -= term;
                size += fabsl(creall(term)) + fabsl(cimagl(term));
            }
            if (!(cabsl(residual) <= bound * size))
                cr_assert_fail("%d x %d: entry (%d, %d)", (int)x.rows, (int)x.columns, (int)i,
                               (int)c);
        }
    }
}

static void check(ocla_dtype dtype, int64_t batch, int64_t n, int64_t k, bool scatter)
{
    triangle t = {.lower = random_between(0, 1), .unit = random_between(0, 1)};
    t.matrix = random_triangles(dtype, batch, n, t.lower, t.unit);
    if (scatter)
        t.matrix = test_scatter(t.matrix);
    if (random_between(0, 1))
        t = triangle_adjoint(t);
    ocla_array x = test_random(dtype, OCLA_SHAPE(batch, n, k));
    if (scatter)
        x = test_scatter(x);
    wide *before = test_values(x);
    solve(t, x);
    wide *matrices = test_values(t.matrix), *after = test_values(x);
    for (int64_t s = 0; s < batch; s++)
        require_solved(&t, (host_matrix){n, n, matrices + s * n * n},
                       (host_matrix){n, k, after + s * n * k},
                       (host_matrix){n, k, before + s * n * k});
    if (scatter)
        require_guards(x);
}

Test(triangular, sizes_round_every_block)
{
    static const int64_t sizes[] = {1, 7, 16, 17, 63, 64, 65, 150};
    for (int d = 0; d < COUNT_OF(solver_dtypes); d++) {
        for (int i = 0; i < (test_is_small() ? 4 : COUNT_OF(sizes)); i++) {
            check(solver_dtypes[d], 1, sizes[i], 1, false);
            check(solver_dtypes[d], 1, sizes[i], 37, false);
        }
    }
}

Test(triangular, any_view_of_a_batch)
{
    for (int turn = 0; turn < (test_is_small() ? 3 : 16); turn++)
        check(OCLA_C64, 3, random_between(2, 70), turn % 2 ? 1 : 9, true);
}

Test(triangular, long_vectors_and_very_many_columns)
{
    for (int turn = 0; turn < (test_is_small() ? 1 : 4); turn++)
        check(OCLA_F32, 1, test_is_small() ? 140 : 1100, 1, false);
    check(OCLA_F32, 1, 35, test_is_small() ? 70 : 2500, false);
}

Test(triangular, extreme_pivots_divide_and_a_zero_one_shows)
{
    enum { N = 40 };
    const host_matrix t = host_zeros(N, N), b = host_zeros(N, 1);
    for (int i = 0; i < N; i++) {
        AT(t, i, i) = ldexp(i + 41, i == 3 ? -100 : i == 5 ? 120 : 0);
        b.values[i] = 3 * AT(t, i, i);
    }
    AT(t, N - 1, N - 1) = 0;
    const ocla_array x = host_upload(OCLA_F32, b);
    solve((triangle){host_upload(OCLA_F32, t), .lower = true}, x);
    const wide *values = test_values(x);
    for (int i = 0; i < N - 1; i++)
        cr_assert(cabsl(values[i] - 3) <= 3 * dtype_epsilon(OCLA_F32), "unknown %d", i);
    cr_assert(isinf(creall(values[N - 1])));
}

Test(triangular, broadcasts_converts_and_may_overlap)
{
    const ocla_array b = TEST_ARRAY(OCLA_F16, OCLA_SHAPE(2, 2, 1), 4, 8, 3, 4);
    solve((triangle){.matrix = TEST_ARRAY(OCLA_I32, OCLA_SHAPE(2, 2), 2, 1, 99, 4)}, b);
    REQUIRE_VALUES(b, OCLA_SHAPE(2, 2, 1), 1, 2, 1, 1);
    const ocla_array both = TEST_ARRAY(OCLA_F32, OCLA_SHAPE(2, 2), 2, 1, 0, 4);
    solve((triangle){.matrix = both}, both);
    REQUIRE_VALUES(both, OCLA_SHAPE(2, 2), 1, 0, 0, 1);
}

Test(triangular, copies_one_triangle)
{
    const ocla_array a = test_iota(OCLA_F32, OCLA_SHAPE(2, 3));
    const ocla_array out = ocla_transpose(test_random(OCLA_F32, OCLA_SHAPE(3, 2)));
    call_scope call;
    REQUIRE_OK(call_begin(&call, "copy", INPUTS(&a)));
    REQUIRE_OK(triangular_copy(&call, &(triangle){a, .lower = true, .unit = true}, &out));
    REQUIRE_OK(call_end(&call, triangular_copy(&call, &(triangle){.matrix = a}, &a)));
    REQUIRE_VALUES(out, OCLA_SHAPE(2, 3), 1, 0, 0, 3, 1, 0);
    REQUIRE_VALUES(a, OCLA_SHAPE(2, 3), 0, 1, 2, 0, 4, 5);
}
