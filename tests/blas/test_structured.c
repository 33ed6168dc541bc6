/* Symmetric, Hermitian and triangular matrices, with NaN in every part that must not be read. */
#include "support/products.h"

#include "base/dtype.h"
#include "runtime/context.h"

#include <math.h>

typedef enum kind { SYMMETRIC, HERMITIAN, TRIANGULAR, UNIT_TRIANGULAR } kind;

typedef struct structured {
    ocla_array stored, whole;
} structured;

static bool is_inside(ocla_triangle part, int64_t i, int64_t j)
{
    return part == OCLA_LOWER ? j <= i : j >= i;
}

static wide random_value(ocla_dtype dtype)
{
    return random_signed() + (dtype_is_complex(dtype) ? random_signed() : 0) * I;
}

/* Triangular ones are well conditioned. */
static structured random_structured(ocla_dtype dtype, int64_t n, kind which, ocla_triangle part)
{
    wide *stored = test_allocate(n * n, sizeof(wide)), *whole = test_allocate(n * n, sizeof(wide));
    for (int64_t at = 0; at < n * n; at++) {
        const int64_t i = at / n, j = at % n;
        const wide value = which < TRIANGULAR
                               ? random_value(dtype)
                               : (i == j) + random_value(dtype) / (long double)(n + 1);
        const bool is_one = which == UNIT_TRIANGULAR && i == j;
        stored[at] = is_inside(part, i, j) && !is_one ? value : NAN;
        if (!is_inside(part, i, j))
            continue;
        whole[j * n + i] = which == SYMMETRIC ? value : which == HERMITIAN ? conjl(value) : 0;
        whole[at] = is_one ? 1 : which == HERMITIAN && i == j ? creall(value) : value;
    }
    return (structured){test_scatter(test_array(dtype, OCLA_SHAPE(n, n), stored)),
                        test_array(dtype, OCLA_SHAPE(n, n), whole)};
}

static ocla_scalar random_factor(ocla_dtype dtype)
{
    const wide value = random_value(dtype);
    return OCLA_COMPLEX((double)creall(value), (double)cimagl(value));
}

static expectation expect_sided(ocla_side side, ocla_array a, ocla_array b)
{
    return EXPECT_PAIR(side == OCLA_LEFT ? "ik,kj->ij" : "kj,ik->ij", a, b);
}

static void check_multiply(ocla_dtype dtype, int64_t n, kind which, ocla_side side,
                           ocla_triangle part)
{
    const structured a = random_structured(dtype, n, which, part);
    const ocla_shape shape = side == OCLA_LEFT ? OCLA_SHAPE(n, 5) : OCLA_SHAPE(5, n);
    const ocla_array b = test_scatter(test_random(dtype, shape));
    ocla_array c = random_between(0, 1) ? b : test_scatter(test_random(dtype, shape));
    const ocla_scalar alpha = random_factor(dtype),
                      beta = which < TRIANGULAR ? random_factor(dtype) : OCLA_REAL(0);
    const expectation e = expect_update(alpha, expect_sided(side, a.whole, b), beta, c);
    if (which < TRIANGULAR)
        REQUIRE_OK(
            (which == SYMMETRIC ? ocla_symm : ocla_hemm)(side, part, alpha, a.stored, b, beta, &c));
    else
        REQUIRE_OK(ocla_trmm(side, part, which == TRIANGULAR ? OCLA_NON_UNIT : OCLA_UNIT, alpha,
                             a.stored, b, &c));
    require_expected(c, e, which < TRIANGULAR ? "symm or hemm" : "trmm");
    require_guards(c);
}

static void check_update(ocla_dtype dtype, int64_t n, kind which, ocla_triangle part)
{
    const ocla_array a = test_scatter(test_random(dtype, OCLA_SHAPE(n, 3)));
    ocla_array c = test_scatter(test_random(dtype, OCLA_SHAPE(n, n)));
    const ocla_dtype factors = which == HERMITIAN ? dtype_real(dtype) : dtype;
    const ocla_scalar alpha = random_factor(factors), beta = random_factor(factors);
    const ocla_array other = which == HERMITIAN ? ocla_conjugate(a) : a;
    const expectation e = expect_update(alpha, EXPECT_PAIR("ik,jk->ij", a, other), beta, c);
    const wide *before = test_values(c);
    for (int64_t at = 0; at < n * n; at++) {
        if (!is_inside(part, at / n, at % n)) {
            e.values[at] = before[at];
            e.magnitudes[at] = 0;
        } else if (which == HERMITIAN && at / n == at % n) {
            e.values[at] = creall(e.values[at]);
        }
    }
    REQUIRE_OK((which == SYMMETRIC ? ocla_syrk : ocla_herk)(part, alpha, a, beta, &c));
    require_expected(c, e, "syrk or herk");
    require_guards(c);
}

/* The residual of each equation is within rounding of |a| |x|. */
static void check_solve(ocla_dtype dtype, int64_t n, kind which, ocla_side side, ocla_triangle part)
{
    const structured a = random_structured(dtype, n, which, part);
    const ocla_diagonal_kind diagonal = which == TRIANGULAR ? OCLA_NON_UNIT : OCLA_UNIT;
    const ocla_array b =
        test_random(dtype, side == OCLA_LEFT ? OCLA_SHAPE(n, 5) : OCLA_SHAPE(5, n));
    ocla_array x = test_scatter(b), column = {0};
    REQUIRE_OK(ocla_trsm(side, part, diagonal, OCLA_REAL(-2), a.stored, x, &x));
    require_expected(
        b, expect_update(OCLA_REAL(-0.5), expect_sided(side, a.whole, x), OCLA_REAL(0), b), "trsm");
    require_guards(x);
    const ocla_array vector = ocla_select(b, side == OCLA_LEFT, 1);
    REQUIRE_OK(ocla_trsv(part, diagonal, a.stored, vector, &column));
    require_expected(vector, EXPECT_PAIR("ik,k->i", a.whole, column), "trsv");
}

static void check_all_forms(ocla_dtype dtype, int64_t n)
{
    for (kind which = SYMMETRIC; which <= UNIT_TRIANGULAR; which++) {
        for (ocla_triangle part = OCLA_UPPER; part <= OCLA_LOWER; part++) {
            for (ocla_side side = OCLA_LEFT; side <= OCLA_RIGHT; side++) {
                check_multiply(dtype, n, which, side, part);
                if (which >= TRIANGULAR && dtype != OCLA_F16)
                    check_solve(dtype, n, which, side, part);
            }
            if (which < TRIANGULAR)
                check_update(dtype, n, which, part);
        }
    }
}

Test(structured, every_form_on_our_kernels)
{
    test_use_route(ON_OWN);
    const int64_t n = test_is_small() ? 6 : 37;
    check_all_forms(OCLA_F16, n);
    check_all_forms(OCLA_F64, n);
    check_all_forms(OCLA_C64, n);
}

Test(structured, every_form_on_clblast)
{
    test_use_route(ON_CLBLAST);
    check_all_forms(OCLA_C64, test_is_small() ? 6 : 37);
    cr_assert_gt(test_counters().clblast_calls, 0);
}

Test(structured, triangles_of_several_blocks)
{
    if (test_is_small())
        cr_skip_test("the matrices are too large for a simulator");
    test_use_route(ON_OWN);
    const bool small_blocks = test_context()->traits.cpu_kernels;
    for (ocla_triangle part = OCLA_UPPER; part <= (small_blocks ? OCLA_LOWER : OCLA_UPPER);
         part++) {
        check_multiply(OCLA_C64, small_blocks ? 801 : 2100, UNIT_TRIANGULAR, OCLA_LEFT, part);
        check_multiply(OCLA_C64, small_blocks ? 801 : 2100, HERMITIAN, OCLA_RIGHT, part);
        check_update(OCLA_C64, small_blocks ? 801 : 2100, HERMITIAN, part);
    }
}

Test(structured, a_new_output_is_zero_in_its_other_half)
{
    ocla_array a = test_iota(OCLA_F32, OCLA_SHAPE(2, 2)), c = {0};
    REQUIRE_OK(ocla_syrk(OCLA_LOWER, OCLA_REAL(1), a, OCLA_REAL(5), &c));
    REQUIRE_VALUES(c, OCLA_SHAPE(2, 2), 1, 0, 3, 13);
    REQUIRE_OK(ocla_syrk(OCLA_LOWER, OCLA_REAL(1), a, OCLA_REAL(1), &a));
    REQUIRE_VALUES(a, OCLA_SHAPE(2, 2), 1, 1, 5, 16);
}

/* Inverting this matrix, whose inverse has entries near 4^15, would leave a large residual. */
Test(structured, an_ill_conditioned_solve_has_a_small_residual)
{
    test_reopen((ocla_options){.route = OCLA_ROUTE_CLBLAST});
    wide values[16 * 16];
    for (int at = 0; at < 16 * 16; at++)
        values[at] = at / 16 == at % 16 ? 1 : at / 16 > at % 16 ? random_signed() - 3 : 0;
    const ocla_array a = test_array(OCLA_F32, OCLA_SHAPE(16, 16), values);
    const ocla_array b =
        test_array(OCLA_F32, OCLA_SHAPE(16, 3),
                   EXPECT_PAIR("ik,kj->ij", a, test_random(OCLA_F32, OCLA_SHAPE(16, 3))).values);
    ocla_array x = {0};
    REQUIRE_OK(ocla_trsm(OCLA_LEFT, OCLA_LOWER, OCLA_NON_UNIT, OCLA_REAL(1), a, b, &x));
    require_expected(b, expect_sided(OCLA_LEFT, a, x), "trsm");
}

Test(structured, a_zero_pivot_gives_no_finite_answer)
{
    const ocla_array a = TEST_ARRAY(OCLA_F32, OCLA_SHAPE(2, 2), 1, 0, 1, 0);
    ocla_array x = {0};
    REQUIRE_OK(
        ocla_trsv(OCLA_LOWER, OCLA_NON_UNIT, a, TEST_ARRAY(OCLA_F32, OCLA_SHAPE(2), 1, 2), &x));
    REQUIRE_VALUES(x, OCLA_SHAPE(2), 1, INFINITY);
}

Test(structured, a_batch_of_f16_systems_is_solved_in_f32)
{
    const ocla_array a =
        TEST_ARRAY(OCLA_F16, OCLA_SHAPE(2, 2, 2), 1024, 0, 0, 512, 256, 256, 0, 256);
    ocla_array x = {0};
    REQUIRE_OK(ocla_trsm(OCLA_LEFT, OCLA_UPPER, OCLA_NON_UNIT, OCLA_REAL(1024), a,
                         TEST_ARRAY(OCLA_F16, OCLA_SHAPE(2, 1), 300, 100), &x));
    REQUIRE_VALUES(x, OCLA_SHAPE(2, 2, 1), 300, 200, 800, 400);
}
