/* Level 1, and the complex forms of the general products. */
#include "support/products.h"

#include "base/arithmetic.h"
#include "base/dtype.h"

#include <math.h>

static const ocla_dtype dtypes[] = {OCLA_F16, OCLA_F32, OCLA_F64, OCLA_C64, OCLA_C128};

static ocla_scalar random_factor(ocla_dtype dtype)
{
    return OCLA_COMPLEX(random_signed(), dtype_is_complex(dtype) ? random_signed() : 0);
}

static expectation expect_same(ocla_array x)
{
    return expect_sum(x.dtype, "i->i", 1, &x);
}

static void check_measures(ocla_array x)
{
    const wide *values = test_values(x);
    long double sum = 0, squares = 0, greatest = -1;
    int64_t first = 0;
    for (int64_t i = 0; i < x.shape[0]; i++) {
        const long double size = fabsl(creall(values[i])) + fabsl(cimagl(values[i]));
        sum += size;
        squares += creall(values[i] * conjl(values[i]));
        first = size > greatest ? i : first;
        greatest = fmaxl(greatest, size);
    }
    ocla_array got = {0}, index = {0};
    long double size = sum;
    wide value = size;
    const expectation e = {dtype_real(x.dtype), OCLA_SHAPE_0D, &value, &size, 8};
    REQUIRE_OK(ocla_asum(x, &got));
    require_expected(got, e, "asum");
    value = size = sqrtl(squares);
    REQUIRE_OK(ocla_nrm2(x, &got));
    require_expected(got, e, "nrm2");
    REQUIRE_OK(ocla_iamax(x, &index));
    REQUIRE_VALUES(index, OCLA_SHAPE_0D, first);
}

static void check_level_one(ocla_dtype dtype, int64_t n)
{
    const ocla_array x = test_scatter(test_random(dtype, OCLA_SHAPE(n)));
    ocla_array y = test_scatter(test_random(dtype, OCLA_SHAPE(n))),
               sum = test_scatter(test_random(dtype, OCLA_SHAPE_0D));
    REQUIRE_OK(ocla_dotu(x, y, &sum));
    require_expected(sum, EXPECT_PAIR("i,i->", x, y), "dotu");
    REQUIRE_OK(ocla_dotc(x, y, &sum));
    require_expected(sum, EXPECT_PAIR("i,i->", ocla_conjugate(x), y), "dotc");

    const ocla_scalar alpha = random_factor(dtype);
    expectation e = expect_update(alpha, expect_same(x), OCLA_REAL(1), y);
    REQUIRE_OK(ocla_axpy(alpha, x, &y));
    require_expected(y, e, "axpy");
    e = expect_update(alpha, expect_same(x), OCLA_REAL(0), x);
    REQUIRE_OK(ocla_scal(alpha, x));
    require_expected(x, e, "scal");

    const wide *old_x = test_values(x), *old_y = test_values(y);
    REQUIRE_OK(ocla_swap(x, y));
    require_values(x, OCLA_SHAPE(n), old_y, __LINE__);
    require_values(y, OCLA_SHAPE(n), old_x, __LINE__);
    check_measures(x);
    require_guards(x);
    require_guards(y);
    require_guards(sum);
}

static void check_level_one_on(test_route route)
{
    test_use_route(route);
    for (int i = 0; i < COUNT_OF(dtypes); i++)
        for (int round = 0; round < (test_is_small() ? 2 : 30); round++)
            check_level_one(dtypes[i], 300);
    cr_assert_eq(test_counters().clblast_calls > 0, route == ON_CLBLAST);
}

Test(vectors, own_level_one)
{
    check_level_one_on(ON_OWN);
}

Test(vectors, clblast_level_one)
{
    check_level_one_on(ON_CLBLAST);
}

Test(vectors, overlapping_operands_are_read_before_they_are_written)
{
    for (test_route route = ON_OWN; route <= ON_CLBLAST; route++) {
        test_use_route(route);
        const ocla_array x = test_iota(OCLA_F32, OCLA_SHAPE(4));
        ocla_array tail = ocla_slice(x, 0, 1, 4, 1), first = ocla_select(x, 0, 0);
        REQUIRE_OK(ocla_axpy(OCLA_REAL(10), ocla_slice(x, 0, 0, 3, 1), &tail));
        REQUIRE_VALUES(x, OCLA_SHAPE(4), 0, 1, 12, 23);
        REQUIRE_OK(ocla_swap(x, ocla_slice(x, 0, OCLA_NONE, OCLA_NONE, -1)));
        REQUIRE_VALUES(x, OCLA_SHAPE(4), 23, 12, 1, 0);
        REQUIRE_OK(ocla_dotu(x, x, &first));
        REQUIRE_VALUES(x, OCLA_SHAPE(4), 674, 12, 1, 0);
    }
}

Test(vectors, arrays_of_any_rank_pair_their_elements_by_index)
{
    for (test_route route = ON_OWN; route <= ON_CLBLAST; route++) {
        test_use_route(route);
        const ocla_array x = test_iota(OCLA_F32, OCLA_SHAPE(2, 2));
        ocla_array y = {0};
        REQUIRE_OK(ocla_axpy(OCLA_REAL(10), x, &y));
        REQUIRE_OK(ocla_axpy(OCLA_REAL(1), ocla_transpose(x), &y));
        REQUIRE_OK(ocla_scal(OCLA_REAL(2), ocla_transpose(y)));
        REQUIRE_VALUES(y, OCLA_SHAPE(2, 2), 0, 24, 42, 66);
    }
}

/* Bit 0 of `form` transposes, and bit 1 conjugates. */
static ocla_array random_matrix(ocla_dtype dtype, int64_t rows, int64_t columns, int form)
{
    const ocla_array a = form & 1 ? ocla_transpose(test_random(dtype, OCLA_SHAPE(columns, rows)))
                                  : test_random(dtype, OCLA_SHAPE(rows, columns));
    return form & 2 ? ocla_conjugate(a) : a;
}

static void check_complex_forms(ocla_dtype dtype, int64_t m, int64_t k, int64_t n)
{
    for (int forms = 0; forms < 64; forms += test_is_small() ? 7 : 1) {
        const ocla_array a = random_matrix(dtype, m, k, forms),
                         b = random_matrix(dtype, k, n, forms / 4);
        ocla_array c = random_matrix(dtype, m, n, forms / 16);
        const ocla_scalar alpha = random_factor(dtype),
                          beta = k == 1 ? OCLA_REAL(1) : random_factor(dtype);
        const expectation e = expect_update(alpha, EXPECT_PAIR("ik,kj->ij", a, b), beta, c);
        REQUIRE_OK(ocla_gemm(alpha, a, b, beta, &c));
        require_expected(c, e, "a complex product");
    }
}

/* A column, a row and an outer product reach gemv and ger. */
Test(vectors, every_operand_may_be_transposed_and_conjugated)
{
    for (test_route route = ON_OWN; route <= ON_CLBLAST_LARGE; route++) {
        test_use_route(route);
        check_complex_forms(OCLA_C64, 19, 13, 21);
        check_complex_forms(OCLA_C64, 19, 13, 1);
        check_complex_forms(OCLA_C64, 1, 13, 21);
        check_complex_forms(OCLA_C64, 19, 1, 21);
        if (route != ON_CLBLAST_LARGE)
            check_complex_forms(OCLA_C128, 19, 13, 21);
        cr_assert_eq(test_counters().clblast_calls > 0, route != ON_OWN);
    }
}

Test(vectors, a_wider_output_takes_the_sum_in_its_dtype)
{
    const ocla_array a = TEST_ARRAY(OCLA_F16, OCLA_SHAPE(1, 2), 300, 400);
    ocla_array c = TEST_ARRAY(OCLA_F32, OCLA_SHAPE(1, 1), 1);
    REQUIRE_OK(ocla_gemm(OCLA_REAL(1), a, ocla_transpose(a), OCLA_REAL(1), &c));
    REQUIRE_VALUES(c, OCLA_SHAPE(1, 1), 250001);
}

Test(vectors, bad_input_is_named_and_changes_nothing)
{
    const ocla_scalar one = OCLA_REAL(1);
    const ocla_array a = test_iota(OCLA_F32, OCLA_SHAPE(2, 3)),
                     whole = test_iota(OCLA_I32, OCLA_SHAPE(2, 2));
    ocla_array x = test_iota(OCLA_F32, OCLA_SHAPE(2)), out = {0},
               c = test_iota(OCLA_F32, OCLA_SHAPE(2, 2));
    REQUIRE_ERROR(ocla_gemm(one, a, a, one, &out), OCLA_ERROR_SHAPE,
                  "ocla_gemm: shapes (2, 3) and (2, 3) do not align: 3 (axis 1) != 2 (axis 0)");
    REQUIRE_ERROR(ocla_gemm(one, a, x, one, &out), OCLA_ERROR_SHAPE,
                  "b has shape (2,), but must be a matrix");
    REQUIRE_ERROR(ocla_gemv(one, a, x, one, &out), OCLA_ERROR_SHAPE, "do not align");
    REQUIRE_ERROR(ocla_ger(one, a, x, &out), OCLA_ERROR_SHAPE, "must be a vector");
    REQUIRE_ERROR(ocla_gemm(one, whole, whole, one, &out), OCLA_ERROR_DTYPE, "not i32");
    REQUIRE_ERROR(ocla_gemm(OCLA_COMPLEX(0, 1), c, c, one, &out), OCLA_ERROR_DTYPE, "alpha");
    REQUIRE_ERROR(ocla_gemm(one, c, c, one, NULL), OCLA_ERROR_ARGUMENT, "NULL");
    REQUIRE_ERROR(ocla_gemm(one, c, whole, one, &c), OCLA_ERROR_DTYPE, "the result is f64");
    REQUIRE_ERROR(ocla_dotu(a, x, &out), OCLA_ERROR_SHAPE, "shapes (2, 3) and (2,) differ");
    REQUIRE_ERROR(ocla_axpy(one, a, &x), OCLA_ERROR_SHAPE, "the output has shape (2,)");
    REQUIRE_ERROR(ocla_swap(c, whole), OCLA_ERROR_DTYPE, "f32 and i32 differ");
    REQUIRE_ERROR(ocla_scal(one, ocla_broadcast(x, OCLA_SHAPE(2, 2))), OCLA_ERROR_SHAPE,
                  "overlaps itself");
    REQUIRE_ERROR(ocla_symm(OCLA_LEFT, OCLA_UPPER, one, a, a, one, &out), OCLA_ERROR_SHAPE,
                  "must be square");
    REQUIRE_ERROR(ocla_trmm((ocla_side)7, OCLA_UPPER, OCLA_UNIT, one, c, c, &c),
                  OCLA_ERROR_ARGUMENT, "the side is 7");
    REQUIRE_ERROR(ocla_trsm(OCLA_RIGHT, OCLA_UPPER, OCLA_UNIT, one, c, a, &out), OCLA_ERROR_SHAPE,
                  "do not align");
    REQUIRE_ERROR(ocla_herk(OCLA_UPPER, OCLA_COMPLEX(0, 1), a, one, &c), OCLA_ERROR_ARGUMENT,
                  "must be real");
    cr_assert_null(out.context);
    REQUIRE_VALUES(c, OCLA_SHAPE(2, 2), 0, 1, 2, 3);
}
