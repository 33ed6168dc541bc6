#include "contraction/reference.h"

#include "base/dtype.h"
#include "engines/product.h"
#include "engines/tensor_cores.h"
#include "layout/shape.h"
#include "runtime/context.h"

#include <math.h>
#include <string.h>

device_traits *test_traits(void)
{
    return &test_context()->traits;
}

void require_tensor_cores(product_kernel kernel, ocla_dtype dtype)
{
    if (!test_traits()->tensor_cores || test_traits()->cpu_kernels)
        cr_skip_test("the device has no tensor cores");
    call_scope call;
    bool work = false;
    REQUIRE_OK(call_begin_in(&call, "test", test_context()));
    REQUIRE_OK(call_end(&call, tensor_cores_check(&call, kernel, dtype, &work)));
    cr_assert(work, "the tensor cores failed their self-test");
}

product_kernel portable_kernel(void)
{
    return test_traits()->cpu_kernels ? PRODUCT_CPU : PRODUCT_TILED;
}

static ocla_array random_term(ocla_dtype dtype, const char *term, const int64_t *extents,
                              uint8_t *labels)
{
    ocla_shape shape = {.rank = (int)strcspn(term, ",-")};
    for (int i = 0; i < shape.rank; i++) {
        labels[i] = (uint8_t)(term[i] - 'a');
        shape.extents[i] = extents[labels[i]];
    }
    return test_random(dtype, shape);
}

contraction random_contraction(ocla_dtype dtype, const char *spec, const int64_t *extents)
{
    contraction c = {.alpha = {1, 0}};
    c.a = random_term(dtype, spec, extents, c.a_labels);
    c.b = random_term(dtype, strchr(spec, ',') + 1, extents, c.b_labels);
    c.out = random_term(dtype, strchr(spec, '>') + 1, extents, c.out_labels);
    return c;
}

void compute_on(product_kernel kernel, const contraction *c)
{
    call_scope call;
    product p;
    REQUIRE_OK(call_begin(&call, "test", INPUTS(&c->a, &c->b, &c->out)));
    REQUIRE_OK(product_from_contraction(c, call_working_dtype(&call, c->out.dtype), &p));
    product_arrange(&p);
    REQUIRE_OK(call_end(&call, product_compute(&call, &p, kernel)));
}

/* For each label, its extent and its step in the row-major values of a, b and out. */
typedef struct label_steps {
    int64_t extent[CONTRACT_LABELS], step[CONTRACT_LABELS][3];
} label_steps;

static void add_steps(label_steps *steps, int operand, const ocla_array *a, const uint8_t *labels)
{
    int64_t step = 1;
    for (int i = a->rank - 1; i >= 0; step *= a->shape[i--]) {
        steps->extent[labels[i]] = a->shape[i];
        steps->step[labels[i]][operand] += step;
    }
}

/* The positions in a and b of every combination of the labels that are, or are not, summed. */
static int64_t list_positions(const label_steps *steps, bool summed, int64_t (**positions)[3])
{
    int64_t count = 1;
    for (int label = 0; label < CONTRACT_LABELS; label++)
        if (steps->extent[label] && (steps->step[label][2] == 0) == summed)
            count *= steps->extent[label];
    int64_t(*list)[3] = test_allocate(count, sizeof *list);
    int64_t filled = 1;
    for (int label = 0; label < CONTRACT_LABELS; label++) {
        if (!steps->extent[label] || (steps->step[label][2] == 0) != summed)
            continue;
        for (int64_t i = filled; i < filled * steps->extent[label]; i++)
            for (int operand = 0; operand < 3; operand++)
                list[i][operand] = list[i - filled][operand] + steps->step[label][operand];
        filled *= steps->extent[label];
    }
    *positions = list;
    return count;
}

static uint64_t wrapped(wide value)
{
    uint64_t bits = 0;
    element_store(OCLA_U64, &bits, 0, value);
    return bits;
}

static long double size_of(wide value)
{
    return cimagl(value) == 0 ? fabsl(creall(value)) : cabsl(value);
}

void check_on(product_kernel kernel, const contraction *c)
{
    const wide *a = test_values(c->a), *b = test_values(c->b), *before = test_values(c->out);
    compute_on(kernel, c);
    const wide *got = test_values(c->out);
    label_steps steps = {0};
    add_steps(&steps, 0, &c->a, c->a_labels);
    add_steps(&steps, 1, &c->b, c->b_labels);
    add_steps(&steps, 2, &c->out, c->out_labels);
    int64_t(*entries)[3] = NULL, (*terms)[3] = NULL;
    const int64_t count = list_positions(&steps, false, &entries);
    const int64_t k = list_positions(&steps, true, &terms);
    const wide alpha = c->alpha.real + c->alpha.imag * I, beta = c->beta.real + c->beta.imag * I;
    const ocla_dtype dtype = c->out.dtype;
    for (int64_t i = 0; i < count; i++) {
        const int64_t at = entries[i][2];
        wide sum = 0;
        long double size = 0;
        uint64_t exact = 0;
        for (int64_t j = 0; j < k; j++) {
            const wide x = a[entries[i][0] + terms[j][0]], y = b[entries[i][1] + terms[j][1]];
            sum += x * y;
            size += size_of(x * y);
            exact += dtype_is_integer(dtype) ? wrapped(x) * wrapped(y) : 0;
        }
        const wide expected = alpha * sum + beta * before[at];
        exact = wrapped(alpha) * exact +
                (dtype_is_integer(dtype) ? wrapped(beta) * wrapped(before[at]) : 0);
        const bool good = dtype_is_integer(dtype)
                              ? (exact ^ wrapped(got[at])) << (64 - 8 * dtype_bytes(dtype)) == 0
                              : size_of(got[at] - expected) <=
                                    fmax(8, sqrt((double)k)) * dtype_epsilon(dtype) *
                                        (size_of(alpha) * size + size_of(beta * before[at]));
        if (!good)
            cr_assert_fail("kernel %d, %s, %s by %s: entry %lld is %Lg, not %Lg", (int)kernel,
                           ocla_dtype_name(dtype), SHAPE_TEXT(&c->a), SHAPE_TEXT(&c->b),
                           (long long)at, creall(got[at]), creall(expected));
    }
}
