/* dot, gemv, ger, gemm and batched gemm over every combination of layout, factors and output. */
#include "support/products.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "runtime/context.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum routine { DOT, GEMV, GER, GEMM, BATCHED } routine;

typedef struct problem {
    routine routine;
    int64_t batches, m, k, n;
} problem;

/* The bits of a layout's number. The placement's bits are shared by a case's operands. */
enum { COLUMN_ORDER = 1, TRANSPOSED = 2, ORIENTATIONS = 4 };
enum { INNER_OFFSET = 1, OUTER_OFFSET = 2, OFFSETS = 4, PLACEMENTS = 4 * OFFSETS };

static const int64_t steps[] = {1, 2, -1, -2};
static const double factors[] = {0, 1, -1, 0.6};

/* A batch of matrices in a buffer that is otherwise NaN, and the host's copy of that buffer. */
typedef struct placed {
    ocla_array buffer, view;
    void *bytes;
    size_t size;
} placed;

typedef struct sweep {
    problem p;
    ocla_dtype dtype;
    const wide *a, *b, *c;
    expectation product;
    void *read_back;
} sweep;

static int64_t position(const ocla_array *view, int64_t batch, int64_t row, int64_t column)
{
    return view->offset + batch * view->strides[0] + row * view->strides[1] +
           column * view->strides[2];
}

static ocla_array cut_view(ocla_array parent, int orientation, int placement)
{
    const int64_t step = steps[placement / OFFSETS];
    parent = ocla_slice(parent, 1, (placement & OUTER_OFFSET) != 0, OCLA_NONE, 1);
    parent = ocla_slice(parent, 2, (placement & INNER_OFFSET) != 0, OCLA_NONE, 1);
    for (int axis = 0; axis < 3; axis++)
        parent =
            ocla_slice(parent, axis, OCLA_NONE, OCLA_NONE, axis == 0 ? step / abs64(step) : step);
    if (orientation & COLUMN_ORDER)
        parent = ocla_swap_axes(parent, 1, 2);
    return orientation & TRANSPOSED ? ocla_swap_axes(parent, 1, 2) : parent;
}

static placed place(const sweep *s, const wide *values, int64_t rows, int64_t columns,
                    int orientation, int placement)
{
    const bool is_across = orientation == COLUMN_ORDER || orientation == TRANSPOSED;
    const int64_t spread = abs64(steps[placement / OFFSETS]);
    const ocla_shape shape = OCLA_SHAPE(
        s->p.batches, (is_across ? columns : rows) * spread + ((placement & OUTER_OFFSET) != 0),
        (is_across ? rows : columns) * spread + ((placement & INNER_OFFSET) != 0));
    placed x = {0};
    REQUIRE_OK(ocla_empty(test_context(), s->dtype, shape, &x.buffer));
    x.view = cut_view(x.buffer, orientation, placement);
    x.size = (size_t)ocla_size(x.buffer) * ocla_dtype_size(s->dtype);
    x.bytes = memset(test_allocate((int64_t)x.size, 1), 0xff, x.size);
    for (int64_t batch = 0; batch < s->p.batches; batch++)
        for (int64_t i = 0; i < rows * columns; i++)
            element_store(s->dtype, x.bytes, position(&x.view, batch, i / columns, i % columns),
                          *values++);
    REQUIRE_OK(ocla_upload(test_context(), s->dtype, shape, x.bytes, &x.buffer));
    return x;
}

/* The view that a routine takes of a batch: which of its last two axes each operand keeps. */
static ocla_array as_operand(routine which, int operand, ocla_array x)
{
    static const char *const kept[][3] = {[DOT] = {"-k", "k-", "--"},
                                          [GEMV] = {"mk", "k-", "m-"},
                                          [GER] = {"m-", "-n", "mn"},
                                          [GEMM] = {"mk", "kn", "mn"}};
    for (int axis = 2; which != BATCHED && axis >= 0; axis--)
        if (axis == 0 || kept[which][operand][axis - 1] == '-')
            x = ocla_select(x, axis, 0);
    return x;
}

static ocla_status run(routine which, double alpha, ocla_array a, ocla_array b, double beta,
                       ocla_array *c)
{
    a = as_operand(which, 0, a);
    b = as_operand(which, 1, b);
    switch (which) {
    case DOT: return ocla_dotu(a, b, c);
    case GEMV: return ocla_gemv(OCLA_REAL(alpha), a, b, OCLA_REAL(beta), c);
    case GER: return ocla_ger(OCLA_REAL(alpha), a, b, c);
    case GEMM: return ocla_gemm(OCLA_REAL(alpha), a, b, OCLA_REAL(beta), c);
    default: return ocla_gemm_batched(OCLA_REAL(alpha), a, b, OCLA_REAL(beta), c);
    }
}

/* Checks each entry of a buffer that was read back, and overwrites it with `old`'s if that is
 * given. */
static void check_entries(const sweep *s, const ocla_array *view, double alpha, double beta,
                          const void *old)
{
    const long double unit = s->product.roundings * dtype_epsilon(s->dtype);
    float *singles = s->read_back;
    double *doubles = s->read_back;
    for (int64_t row = 0, i = 0; row < s->p.batches * s->p.m; row++) {
        int64_t at = position(view, row / s->p.m, row % s->p.m, 0);
        for (int64_t column = 0; column < s->p.n; column++, i++, at += view->strides[2]) {
            const long double got = s->dtype == OCLA_F32 ? singles[at] : doubles[at];
            const long double kept = beta * creall(s->c[i]),
                              wanted = alpha * creall(s->product.values[i]) + kept;
            if (!(fabsl(got - wanted) <=
                  unit * (fabs(alpha) * s->product.magnitudes[i] + fabsl(kept))))
                cr_assert_fail("routine %d by %s, alpha %g, beta %g: %s entry %lld is %Lg, not %Lg",
                               (int)s->p.routine, test_counters().route, alpha, beta,
                               ocla_dtype_name(s->dtype), (long long)i, got, wanted);
            if (old && s->dtype == OCLA_F32)
                singles[at] = ((const float *)old)[at];
            else if (old)
                doubles[at] = ((const double *)old)[at];
        }
    }
}

static void check_supplied(const sweep *s, double alpha, ocla_array a, ocla_array b, double beta,
                           placed *c)
{
    ocla_array out = as_operand(s->p.routine, 2, c->view);
    REQUIRE_OK(
        ocla_upload(test_context(), s->dtype, ocla_shape_of(c->buffer), c->bytes, &c->buffer));
    REQUIRE_OK(run(s->p.routine, alpha, a, b, beta, &out));
    REQUIRE_OK(ocla_download(c->buffer, s->read_back, c->size));
    check_entries(s, &c->view, alpha, beta, c->bytes);
    if (memcmp(s->read_back, c->bytes, c->size) != 0)
        cr_assert_fail("%s wrote outside its output", test_counters().route);
}

static void check_allocated(const sweep *s, double alpha, ocla_array a, ocla_array b, double beta)
{
    ocla_array out = {0};
    REQUIRE_OK(run(s->p.routine, alpha, a, b, beta, &out));
    REQUIRE_OK(ocla_download(out, s->read_back, SIZE_MAX));
    const ocla_array whole = ocla_reshape(out, OCLA_SHAPE(s->p.batches, s->p.m, s->p.n));
    check_entries(s, &whole, alpha, 0, NULL);
    REQUIRE_OK(ocla_free(&out));
}

/* How many orientations each operand has, and how many values each factor. */
typedef struct choices {
    int a, b, alphas, betas;
} choices;

static choices choices_for(routine which)
{
    switch (which) {
    case DOT: return (choices){2, 2, 1, 1};
    case GEMV: return (choices){ORIENTATIONS, 2, COUNT_OF(factors), COUNT_OF(factors)};
    case GER: return (choices){2, 2, COUNT_OF(factors), 1};
    default: return (choices){ORIENTATIONS, ORIENTATIONS, COUNT_OF(factors), COUNT_OF(factors)};
    }
}

/* Runs one case in every `sample`, on average. The outputs are in row order, in column order and
 * allocated. */
static void sweep_placement(const sweep *s, int placement, int sample)
{
    const routine which = s->p.routine;
    const choices n = choices_for(which);
    placed a[ORIENTATIONS], b[ORIENTATIONS], c[2];
    for (int i = 0; i < ORIENTATIONS; i++) {
        a[i] = place(s, s->a, s->p.m, s->p.k, i, placement);
        b[i] = place(s, s->b, s->p.k, s->p.n, i, placement);
    }
    for (int i = 0; i < 2; i++)
        c[i] = place(s, s->c, s->p.m, s->p.n, i, placement);
    for (int layouts = 0; layouts < n.a * n.b * 3; layouts++) {
        const ocla_array left = a[layouts / 3 % n.a].view, right = b[layouts / 3 / n.a].view;
        for (int i = 0; i < n.alphas * n.betas; i++) {
            const double alpha = n.alphas > 1 ? factors[i % n.alphas] : 1,
                         beta = n.betas > 1 ? factors[i / n.alphas] : which == GER;
            if (random_between(1, sample) != 1)
                continue;
            if (layouts % 3 == 2)
                check_allocated(s, alpha, left, right, beta);
            else
                check_supplied(s, alpha, left, right, beta, &c[layouts % 3]);
        }
    }
}

static void sweep_problem(test_route route, problem p, ocla_dtype dtype, int sample)
{
    const ocla_array a = test_random(dtype, OCLA_SHAPE(p.batches, p.m, p.k));
    const ocla_array b = test_random(dtype, OCLA_SHAPE(p.batches, p.k, p.n));
    const sweep s = {p,
                     dtype,
                     test_values(a),
                     test_values(b),
                     test_values(test_random(dtype, OCLA_SHAPE(p.batches, p.m, p.n))),
                     EXPECT_PAIR("bik,bkj->bij", a, b),
                     test_allocate(p.batches * (2 * p.m + 1) * (2 * p.n + 1), sizeof(double))};
    const uint64_t calls = test_counters().clblast_calls;
    for (int placement = 0; placement < PLACEMENTS; placement++)
        sweep_placement(&s, placement, sample);
    const bool used_clblast = test_counters().clblast_calls > calls;
    cr_assert(sample > 1 || used_clblast == (route != ON_OWN && test_clblast_takes(dtype)));
}

/* `sample` thins out the cases of the problems that only repeat a routine at another size. */
static void sweep_route(test_route route, routine which)
{
    static const struct {
        problem p;
        int sample;
    } problems[] = {
        {{DOT, 1, 1, 1, 1}, 1},        {{DOT, 1, 1, 256, 1}, 1},      {{DOT, 1, 1, 1337, 1}, 1},
        {{GEMV, 1, 100, 128, 1}, 1},   {{GEMV, 1, 1, 1, 1}, 8},       {{GEMV, 1, 256, 256, 1}, 8},
        {{GER, 1, 100, 1, 128}, 1},    {{GER, 1, 4, 1, 5}, 1},        {{GEMM, 1, 48, 15, 32}, 1},
        {{GEMM, 1, 1, 1, 1}, 32},      {{GEMM, 1, 64, 64, 64}, 32},   {{BATCHED, 1, 24, 7, 16}, 8},
        {{BATCHED, 17, 24, 7, 16}, 1}, {{BATCHED, 31, 24, 7, 16}, 16}};
    test_use_route(route);
    /* A call takes milliseconds on llvmpipe, and up to seconds on a simulator. */
    const int most_cases = test_is_small()                   ? (which == DOT ? 1 : 4)
                           : test_context()->traits.llvmpipe ? 40
                                                             : 0;
    const choices n = choices_for(which);
    const int cases = PLACEMENTS * n.a * n.b * 3 * n.alphas * n.betas;
    for (int i = 0; i < COUNT_OF(problems); i++) {
        const problem p = problems[i].p;
        int sample = problems[i].sample * (route == ON_CLBLAST_LARGE ? (int)p.batches : 1);
        if (most_cases > 0)
            sample = cases / most_cases * problems[i].sample;
        if (p.routine != which || (test_is_small() && p.batches * p.m * p.k * p.n > 50000))
            continue;
        sweep_problem(route, p, OCLA_F32, sample);
        sweep_problem(route, p, OCLA_F64, sample);
    }
}

Test(sweep, own_dot_gemv_ger)
{
    for (routine which = DOT; which <= GER; which++)
        sweep_route(ON_OWN, which);
}

Test(sweep, clblast_dot_gemv_ger)
{
    for (routine which = DOT; which <= GER; which++)
        sweep_route(ON_CLBLAST, which);
}

Test(sweep, own_gemm)
{
    sweep_route(ON_OWN, GEMM);
    sweep_route(ON_OWN, BATCHED);
}

Test(sweep, clblast_gemm)
{
    sweep_route(ON_CLBLAST, GEMM);
    sweep_route(ON_CLBLAST, BATCHED);
}

Test(sweep, clblast_large_gemm)
{
    sweep_route(ON_CLBLAST_LARGE, GEMM);
    sweep_route(ON_CLBLAST_LARGE, BATCHED);
}
