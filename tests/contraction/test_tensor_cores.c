/* The f32 product on tensor cores must be at least as good as the plain one. */
#include "contraction/reference.h"

#include "base/arithmetic.h"

#include <float.h>
#include <math.h>

enum { SIDE = 192 };

typedef double value_source(void);

static double positive(void)
{
    return (random_signed() + 1) / 2;
}

static double widely_scaled(void)
{
    return ldexp(random_signed(), (int)random_between(-20, 20));
}

static wide *draw(int64_t count, value_source *source)
{
    wide *values = test_allocate(count, sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)source();
    return values;
}

static const wide *multiply_on(product_kernel kernel, int64_t k, const wide *a, const wide *b)
{
    contraction c = random_contraction(OCLA_F32, "ac,cb->ab", (const int64_t[]){SIDE, SIDE, k});
    c.a = test_array(OCLA_F32, OCLA_SHAPE(SIDE, k), a);
    c.b = test_array(OCLA_F32, OCLA_SHAPE(k, SIDE), b);
    compute_on(kernel, &c);
    return test_values(c.out);
}

/* As an FMA loop gives it. */
static float plain_entry(int64_t k, const wide *a, const wide *b, int64_t at)
{
    float sum = 0;
    for (int64_t j = 0; j < k; j++)
        sum =
            fmaf((float)creall(a[at / SIDE * k + j]), (float)creall(b[j * SIDE + at % SIDE]), sum);
    return sum;
}

Test(tensor_accuracy, the_error_is_no_larger_than_a_plain_loops)
{
    require_tensor_cores(PRODUCT_WGMMA, OCLA_F32);
    value_source *const sources[] = {random_signed, positive, widely_scaled};
    for (int i = 0; i < COUNT_OF(sources); i++) {
        for (int64_t k = SHORTEST_SPLIT_SUM; k <= 8 * SHORTEST_SPLIT_SUM; k *= 8) {
            const wide *a = draw(SIDE * k, sources[i]), *b = draw(SIDE * k, sources[i]);
            const wide *got = multiply_on(PRODUCT_WGMMA, k, a, b);
            long double ours = 0, plain = 0;
            for (int64_t at = 0; at < SIDE * SIDE; at += 7) {
                long double exact = 0;
                for (int64_t j = 0; j < k; j++)
                    exact += creall(a[at / SIDE * k + j]) * creall(b[j * SIDE + at % SIDE]);
                ours = hypotl(ours, creall(got[at]) - exact);
                plain = hypotl(plain, plain_entry(k, a, b, at) - exact);
            }
            cr_expect_leq(ours, plain, "data %d, k = %lld: the error is %Lg times a plain loop's",
                          i, (long long)k, ours / plain);
        }
    }
}

static void require_same(const wide *got, const wide *expected)
{
    const ocla_shape shape = OCLA_SHAPE(SIDE, SIDE);
    require_values(test_array(OCLA_F32, shape, got), shape, expected, __LINE__);
}

static double any_finite(void)
{
    return ldexp(random_signed(), (int)random_between(-149, 127));
}

Test(tensor_accuracy, the_identity_changes_no_bit)
{
    require_tensor_cores(PRODUCT_WGMMA, OCLA_F32);
    wide *identity = test_allocate(SIDE * SIDE, sizeof *identity);
    for (int i = 0; i < SIDE; i++)
        identity[i * SIDE + i] = 1;
    value_source *const sources[] = {random_signed, widely_scaled, any_finite};
    for (int i = 0; i < COUNT_OF(sources); i++) {
        const wide *a = draw(SIDE * SIDE, sources[i]);
        require_same(multiply_on(PRODUCT_WGMMA, SIDE, a, identity), a);
        require_same(multiply_on(PRODUCT_WGMMA, SIDE, identity, a), a);
    }
}

Test(tensor_accuracy, special_values_get_the_plain_loops_answer)
{
    require_tensor_cores(PRODUCT_WGMMA, OCLA_F32);
    const float specials[] = {INFINITY,     -INFINITY,   NAN,    FLT_MAX,
                              -0x1.ffp127F, 0x1.8p-140F, FLT_MIN};
    for (int i = 0; i < 2 * COUNT_OF(specials); i++) {
        wide *a = draw(SIDE * SIDE, random_signed), *b = draw(SIDE * SIDE, random_signed);
        const int64_t line = random_between(0, SIDE - 1), term = random_between(0, SIDE - 1);
        *(i % 2 ? &a[line * SIDE + term] : &b[term * SIDE + line]) = specials[i / 2];
        const wide *got = multiply_on(PRODUCT_WGMMA, SIDE, a, b);
        for (int64_t other = 0; other < SIDE; other++) {
            const int64_t at = i % 2 ? line * SIDE + other : other * SIDE + line;
            const float expected = plain_entry(SIDE, a, b, at);
            cr_assert(creall(got[at]) == expected || (isnan(expected) && isnan(creall(got[at]))),
                      "with %g, entry %lld is %Lg, not %g", (double)specials[i / 2], (long long)at,
                      creall(got[at]), (double)expected);
        }
    }
}

static int planned_width(const contraction *c)
{
    product p;
    product_plan plan;
    REQUIRE_OK(product_from_contraction(c, OCLA_F32, &p));
    product_arrange(&p);
    product_plan_work(&p, test_traits(), PRODUCT_WGMMA, &plan);
    return plan.tile.n;
}

/* A subnormal in the last column of B sends some tiles to the plain kernel, and not others. */
Test(tensor_accuracy, tiles_of_every_width_are_right_and_can_be_repaired)
{
    require_tensor_cores(PRODUCT_WGMMA, OCLA_F32);
    test_traits()->compute_units = 1;
    static const int64_t cases[][2] = {{61, 64},  {64, 64},   {189, 96},
                                       {192, 96}, {251, 128}, {256, 128}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const int64_t n = cases[i][0], k = 600 + i;
        contraction c = random_contraction(OCLA_F32, "ac,cb->ab", (const int64_t[]){300, n, k});
        cr_assert_eq(planned_width(&c), cases[i][1]);
        check_on(PRODUCT_WGMMA, &c);
        ocla_array corner = ocla_select(ocla_select(c.b, 0, 0), 0, n - 1);
        REQUIRE_OK(ocla_fill(corner, OCLA_REAL(0x1p-140)));
        c.beta = OCLA_REAL(2);
        check_on(PRODUCT_WGMMA, &c);
    }
}

static double tiny(void)
{
    return ldexp(random_signed(), -70);
}

Test(tensor_accuracy, subnormal_results_are_the_plain_loops)
{
    require_tensor_cores(PRODUCT_WGMMA, OCLA_F32);
    const wide *a = draw(SIDE * SIDE, tiny), *b = draw(SIDE * SIDE, tiny);
    wide *expected = test_allocate(SIDE * SIDE, sizeof *expected);
    for (int64_t at = 0; at < SIDE * SIDE; at++)
        expected[at] = plain_entry(SIDE, a, b, at);
    require_same(multiply_on(PRODUCT_WGMMA, SIDE, a, b), expected);
}

/* Where the profile claims tensor cores that the device lacks, the self-test must say so. */
Test(tensor_fallback, a_false_claim_leaves_the_portable_kernel)
{
    if (test_traits()->profile.tensor_cores || test_traits()->soft_f64 || test_is_small())
        cr_skip_test("this needs fp64 hardware, no tensor cores, and a full-size product");
    test_reopen((ocla_options){.kernels = OCLA_KERNELS_GPU, .route = OCLA_ROUTE_OWN});
    test_traits()->tensor_cores = true;
    ocla_array ones = {0}, square = {0};
    REQUIRE_OK(ocla_full(test_context(), OCLA_F64, OCLA_SHAPE(SIDE, SIDE), OCLA_REAL(1), &ones));
    REQUIRE_OK(ocla_dot(ones, ones, &square));
    ocla_counters counters;
    REQUIRE_OK(ocla_get_counters(test_context(), &counters));
    cr_assert_str_eq(counters.route, "tiled product");
    const wide *got = test_values(square);
    for (int at = 0; at < SIDE * SIDE; at++)
        cr_assert(got[at] == SIDE);
}
