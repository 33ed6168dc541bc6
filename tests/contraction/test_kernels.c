/* Each product kernel, on the layouts and plans that take it down different paths. */
#include "contraction/reference.h"
#include "support/workloads.h"

#include "base/arithmetic.h"
#include "base/dtype.h"

#include <stdlib.h>

typedef struct product_case {
    const char *spec;
    int64_t extents[16];
} product_case;

static const product_case tile_cases[] = {
    {"ac,cb->ab", {136, 132, 72}},
    {"ca,bc->ab", {131, 70, 37}},        /* transposed, and no vector fits */
    {"dac,dcb->dab", {20, 36, 1100, 2}}, /* split sums */
    {"adb,cd->cba", {16, 12, 24, 20}},   /* B and the output run along different axes */
    {"aged,cbfg->fedcba", {6, 4, 2, 4, 3, 5, 8}},
    {"cad,dbc->ab", {24, 28, 12, 8}}, /* the inputs run along different summed axes */
    {"acegikmo,bdfhjlno->abcdefghijklmn", {2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3}},
};

static const product_case direct_cases[] = {
    {"ab,b->a", {37, 1030}},
    {"ba,b->a", {1100, 132}},
    {"a,a->", {70001}},
    {"dac,dcb->dab", {4, 4, 4, 50}},
    {"acd,cbd->abd", {3, 5, 7, 40}}, /* the batch is innermost */
    {"ac,bc->ab", {9, 7, 300}},
    {"ac,cb->ab", {130, 16, 16}},
    {"aac,b->ab", {5, 19, 3}}, /* a diagonal, and an axis that one input lacks */
};

static void check_case(product_kernel kernel, ocla_dtype dtype, const product_case *one,
                       bool scatter)
{
    contraction c = random_contraction(dtype, one->spec, one->extents);
    if (scatter) {
        c.a = test_scatter(c.a);
        c.b = test_scatter(c.b);
        c.out = test_scatter(c.out);
        c.alpha = OCLA_COMPLEX(-3, dtype_is_complex(dtype));
        c.beta = OCLA_COMPLEX(2, dtype_is_complex(dtype) && random_between(0, 1));
    }
    check_on(kernel, &c);
    if (scatter)
        require_guards(c.out);
}

/* Every case compiles kernels, so a dtype takes one case in `stride`, unless OCLA_TEST_ALL is set.
 */
static void check_cases(product_kernel kernel, ocla_dtype dtype, int stride)
{
    const bool direct = kernel == PRODUCT_DIRECT, all = getenv("OCLA_TEST_ALL") != NULL;
    const product_case *cases = direct ? direct_cases : tile_cases;
    const int count = direct ? COUNT_OF(direct_cases) : COUNT_OF(tile_cases);
    for (int i = 0; i < count; i++) {
        if (all || (i + (int)dtype) % stride == 0)
            check_case(kernel, dtype, &cases[i], false);
        if (all || (i + (int)dtype) % (2 * stride) == 1)
            check_case(kernel, dtype, &cases[i], true);
    }
}

#define PORTABLE_TESTS(name, dtype, stride)            \
    Test(direct_kernel, name)                          \
    {                                                  \
        check_cases(PRODUCT_DIRECT, dtype, stride);    \
    }                                                  \
    Test(tile_kernel, name)                            \
    {                                                  \
        check_cases(portable_kernel(), dtype, stride); \
    }

PORTABLE_TESTS(f32, OCLA_F32, 1)
PORTABLE_TESTS(f64, OCLA_F64, 3)
PORTABLE_TESTS(f16, OCLA_F16, 4)
PORTABLE_TESTS(c64, OCLA_C64, 3)
PORTABLE_TESTS(i16, OCLA_I16, 7)

Test(direct_kernel, large_batches_of_tiny_matrices)
{
    static const product_case cases[] = {{"dac,dcb->dab", {3, 5, 3, 4097}},
                                         {"dca,dbc->dab", {5, 3, 2, 4097}}};
    skip_on_a_slow_device();
    for (int i = 0; i < COUNT_OF(cases); i++)
        check_case(PRODUCT_DIRECT, OCLA_F32, &cases[i], false);
}

/* Long enough for several rows to a work-item, and for a last few steps that fill no whole turn. */
Test(direct_kernel, large_matrices_times_vectors)
{
    static const product_case cases[] = {
        {"ab,b->a", {8201, 259}}, {"ab,b->a", {1031, 2052}}, {"ba,b->a", {8200, 259}}};
    skip_on_a_slow_device();
    for (int i = 0; i < COUNT_OF(cases); i++)
        check_case(PRODUCT_DIRECT, OCLA_F32, &cases[i], false);
}

static void require_fitted_kernel(void)
{
    if (test_traits()->max_group_size < 256 || test_traits()->local_memory < 32 << 10)
        cr_skip_test("these shapes need groups of 256 and 32 KiB of local memory");
    test_traits()->cpu_kernels = false;
}

TestSuite(fitted_kernel, .init = require_fitted_kernel);

Test(fitted_kernel, awkward_small_and_thin_shapes)
{
    static const product_case cases[] = {
        {"dac,dcb->dab", {5, 3, 7, 150}}, {"dca,dbc->dab", {19, 13, 45, 11}},
        {"acd,cbd->abd", {6, 7, 3, 70}},  {"ac,cb->ab", {1001, 17, 19}},
        {"ca,cb->ba", {301, 31, 32}},     {"dac,dcb->dab", {45, 51, 70, 3}},
        {"ca,cb->ab", {87, 73, 600}},     {"dac,dcb->dab", {16, 24, 8, 37}},
        {"dac,dcb->dab", {9, 333, 5, 3}}, {"ac,b->ab", {301, 9, 5}}};
    for (int i = 0; i < 2 * COUNT_OF(cases); i++)
        check_case(PRODUCT_FITTED, OCLA_F32, &cases[i / 2], i % 2);
    if (!test_traits()->soft_f64)
        check_case(PRODUCT_FITTED, OCLA_F64, &cases[1], true);
    test_traits()->profile.launch_flops = 1; /* several launches */
    test_traits()->compute_units = 1;
    check_case(PRODUCT_FITTED, OCLA_F32, &(product_case){"dac,dbc->dab", {37, 41, 1301, 2}}, false);
}

/* Each draw compiles a kernel. */
Test(fitted_kernel, drawn_shapes_and_layouts)
{
    static const char *const specs[] = {"dac,dcb->dab", "dca,dcb->dab", "dac,dbc->dab",
                                        "dca,dbc->dba"};
    static const int64_t longest[][4] = {
        {7, 7, 7, 400}, {24, 24, 40, 40}, {2000, 32, 32, 3}, {32, 900, 32, 1}, {50, 50, 700, 2}};
    for (int round = 0; round < (getenv("OCLA_TEST_ALL") ? 60 : 5); round++) {
        product_case one = {.spec = specs[random_between(0, 3)]};
        for (int i = 0; i < 4; i++)
            one.extents[i] = random_between(i < 3 ? 2 : 1, longest[round % 5][i]);
        check_case(PRODUCT_FITTED, round % 7 == 6 ? OCLA_F16 : OCLA_F32, &one,
                   random_between(0, 1));
    }
}

Test(tile_kernel, long_sums_take_several_launches)
{
    test_traits()->profile.launch_flops = 1;
    const product_case long_sum = {"ac,cb->ab", {36, 20, 3000}};
    check_case(portable_kernel(), OCLA_F32, &long_sum, true);
    test_traits()->compute_units = 1;
    check_case(portable_kernel(), OCLA_F16, &long_sum, false);
}

#define TENSOR_TEST(name, kernel, dtype)     \
    Test(tensor_kernel, name)                \
    {                                        \
        require_tensor_cores(kernel, dtype); \
        check_cases(kernel, dtype, 1);       \
    }

TENSOR_TEST(f16, PRODUCT_WGMMA, OCLA_F16)
TENSOR_TEST(f32, PRODUCT_WGMMA, OCLA_F32)
TENSOR_TEST(c64, PRODUCT_WGMMA, OCLA_C64)
TENSOR_TEST(f16_unpacked, PRODUCT_MMA, OCLA_F16)
TENSOR_TEST(f64, PRODUCT_MMA, OCLA_F64)
TENSOR_TEST(c128, PRODUCT_MMA, OCLA_C128)

Test(tensor_kernel, f16_into_f32)
{
    static const product_kernel kernels[] = {PRODUCT_WGMMA, PRODUCT_MMA};
    for (int i = 0; i < COUNT_OF(kernels); i++) {
        require_tensor_cores(kernels[i], OCLA_F16);
        contraction c = random_contraction(OCLA_F16, "ac,cb->ab", (const int64_t[]){131, 270, 300});
        c.out = test_random(OCLA_F32, OCLA_SHAPE(131, 270));
        c.beta = OCLA_REAL(2);
        check_on(kernels[i], &c);
    }
}

/* Random values, in rows that start aligned but are followed by others that must not be used. */
static ocla_array with_aligned_rows(ocla_array like)
{
    const ocla_array whole =
        test_random(like.dtype, OCLA_SHAPE(like.shape[0], round_up(like.shape[1], 8)));
    return ocla_slice(whole, 1, 0, like.shape[1], 1);
}

/* With few compute units, these shapes get tiles of most sizes. */
static void check_drawn_on_mma(ocla_dtype dtype)
{
    static const char *const specs[] = {"ac,cb->ab", "ca,cb->ab", "ac,bc->ab", "ca,bc->ba"};
    require_tensor_cores(PRODUCT_MMA, dtype);
    for (int round = 0; round < (getenv("OCLA_TEST_ALL") ? 12 : 3); round++) {
        test_traits()->compute_units = (int)random_between(1, 4);
        const int64_t extents[] = {random_between(5, 260), random_between(5, 260),
                                   random_between(3, 600)};
        contraction c = random_contraction(dtype, specs[random_between(0, 3)], extents);
        ocla_array *const operands[] = {&c.a, &c.b, &c.out};
        for (int i = 0; i < COUNT_OF(operands); i++)
            if (random_between(0, 2))
                *operands[i] = with_aligned_rows(*operands[i]);
        c.beta = OCLA_REAL(round % 2);
        check_on(PRODUCT_MMA, &c);
    }
}

Test(tensor_kernel, drawn_f16)
{
    check_drawn_on_mma(OCLA_F16);
}

Test(tensor_kernel, drawn_f64)
{
    check_drawn_on_mma(OCLA_F64);
}

Test(tensor_kernel, drawn_c128)
{
    check_drawn_on_mma(OCLA_C128);
}
