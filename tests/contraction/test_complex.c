/* Kernels rearrange a complex product, which must change neither its value nor its special ones. */
#include "contraction/reference.h"

#include "base/arithmetic.h"

#include <math.h>

/* m, n and k. On a CPU these take different real forms. */
static const int64_t shapes[][3] = {{67, 38, 21}, {301, 3, 230}};

static void check_conjugates(product_kernel kernel, ocla_dtype dtype)
{
    for (int mix = 0; mix < 8 * COUNT_OF(shapes); mix++) {
        contraction c = random_contraction(dtype, "ca,cb->ab", shapes[mix / 8]);
        c.a.conjugate = mix & 1;
        c.b.conjugate = mix & 2;
        c.out.conjugate = mix & 4;
        c.alpha = OCLA_COMPLEX(-3, 1);
        c.beta = OCLA_COMPLEX(2, 1);
        check_on(kernel, &c);
    }
}

/* Every element is `usual` but the first. */
static ocla_array filled_like(ocla_array like, wide usual, wide first)
{
    wide *values = test_allocate(ocla_size(like), sizeof *values);
    for (int64_t i = 0; i < ocla_size(like); i++)
        values[i] = i == 0 ? first : usual;
    return test_array(like.dtype, ocla_shape_of(like), values);
}

static void check_infinities(product_kernel kernel, ocla_dtype dtype)
{
    const wide usual = 1 + I, infinite = INFINITY;
    for (int i = 0; i < 2 * COUNT_OF(shapes); i++) {
        contraction c = random_contraction(dtype, "ca,cb->ab", shapes[i / 2]);
        c.a = filled_like(c.a, usual, i % 2 ? usual : infinite);
        c.b = filled_like(c.b, usual, i % 2 ? infinite : usual);
        compute_on(kernel, &c);
        const wide first = test_values(c.out)[0];
        cr_assert(creall(first) == INFINITY && cimagl(first) == INFINITY, "case %d gave %Lg%+Lgi",
                  i, creall(first), cimagl(first));
    }
}

static void check_zeros(product_kernel kernel, ocla_dtype dtype)
{
    for (int mix = 0; mix < 4; mix++) {
        contraction c = random_contraction(dtype, "ca,cb->ab", shapes[0]);
        c.a = filled_like(c.a, -1, -1);
        c.b = filled_like(c.b, 2, 2);
        c.a.conjugate = mix & 1;
        c.b.conjugate = mix & 2;
        compute_on(kernel, &c);
        const wide first = test_values(c.out)[0];
        cr_assert(creall(first) == -2 * shapes[0][2] && cimagl(first) == 0);
        cr_assert_not(signbit(cimagl(first)), "mix %d gave an imaginary part of -0", mix);
    }
}

static void check_kernel(product_kernel kernel, ocla_dtype dtype)
{
    check_conjugates(kernel, dtype);
    check_infinities(kernel, dtype);
    check_zeros(kernel, dtype);
}

Test(complex_products, direct_kernel)
{
    check_kernel(PRODUCT_DIRECT, OCLA_C64);
}

Test(complex_products, tile_kernel)
{
    check_kernel(portable_kernel(), OCLA_C64);
}

Test(complex_products, c64_on_tensor_cores)
{
    require_tensor_cores(PRODUCT_WGMMA, OCLA_C64);
    check_kernel(PRODUCT_WGMMA, OCLA_C64);
}

Test(complex_products, c128_on_tensor_cores)
{
    require_tensor_cores(PRODUCT_MMA, OCLA_C128);
    check_kernel(PRODUCT_MMA, OCLA_C128);
}
