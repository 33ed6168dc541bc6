#include "soft_f64/evaluate.h"

#include "base/arithmetic.h"
#include "runtime/context.h"
#include "runtime/source.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* clang-format off */
static const double specials[] = {
    0, INFINITY, NAN, 1, 2, 3, 0.5, DBL_MAX, DBL_MIN, DBL_TRUE_MIN, DBL_MIN - DBL_TRUE_MIN,
    1 + DBL_EPSILON, 1 - DBL_EPSILON / 2, DBL_EPSILON / 2, 0x1p53, 0x1p63, 0x1p64, 0x1p970, 0x1p1023,
    FLT_MAX, 0x1.ffffffp127, FLT_MIN, 0x1p-150,
    0x1.921fb54442d18p1,    /* pi */
    0x1.6ac5b262ca1ffp849,  /* the double nearest to a multiple of pi / 2 */
    0x1.62e42fefa39efp9,    /* exp overflows just above this */
    0x1.74910d52d3051p9};   /* and underflows just below minus this */
/* clang-format on */

static uint64_t random_word(void)
{
    return (uint64_t)random_between(INT64_MIN, INT64_MAX);
}

/* Runs of equal bits make the carries and ties that uniform bits seldom do. */
static uint64_t random_fraction(void)
{
    const uint64_t run = UINT64_MAX >> random_between(12, 63) << random_between(0, 51);
    switch (random_between(0, 4)) {
    case 0: return run;
    case 1: return ~run ^ (uint64_t)random_between(0, 3);
    case 2: return random_word() << random_between(0, 51);
    default: return random_word();
    }
}

static word random_near(int64_t exponent, int64_t spread)
{
    const int64_t field = clamp64(1023 + exponent + random_between(-spread, spread), 0, 2046);
    return (word){(uint64_t)random_between(0, 1) << 63 | (uint64_t)field << 52 |
                  (random_fraction() & ((UINT64_C(1) << 52) - 1))};
}

static word nudged(double value)
{
    word result = {.value = value};
    result.bits += (uint64_t)random_between(-2, 2);
    return result;
}

static operands random_operands(void)
{
    const int64_t anywhere = random_between(-1023, 1023),
                  edge = random_between(0, 1) ? 1023 : -1040;
    const word x = random_near(anywhere, 0), y = random_near(0, 2);
    switch (random_between(0, 9)) {
    case 0: return (operands){{random_word()}, {random_word()}, {random_word()}};
    case 1: return (operands){x, random_near(anywhere, 60), random_near(2 * anywhere, 120)};
    case 2: return (operands){x, y, nudged(-x.value * y.value)};
    case 3: return (operands){x, nudged(-x.value), y};
    case 4: return (operands){x, random_near(edge - anywhere, 30), random_near(edge, 30)};
    case 5: return (operands){random_near(edge, 30), random_near(edge, 30), y};
    case 6: return (operands){nudged(y.value * y.value), y, random_near(0, 3)};
    case 7: return (operands){random_near(0, 160), y, random_near(0, 160)};
    case 8: return (operands){x, y, {.value = -x.value * y.value * (1 + random_near(-6, 6).value)}};
    default: return (operands){random_near(0, 10), random_near(0, 10), random_near(0, 10)};
    }
}

static word special(int64_t index)
{
    const double magnitude = specials[index / 2 % COUNT_OF(specials)];
    return (word){.value = index % 2 ? -magnitude : magnitude};
}

operand_list make_operands(int arity, int64_t count)
{
    const int64_t kinds = 2 * COUNT_OF(specials);
    int64_t combinations = 1;
    for (int i = 0; i < arity; i++)
        combinations *= kinds;
    /* A simulator takes a sample of the triples. */
    const int64_t step = test_is_small() && arity == 3 ? 101 : 1;
    const int64_t fixed = combinations / step, total = fixed + (test_is_small() ? 500 : count);
    const operand_list list = {total, test_allocate(total, sizeof(operands))};
    for (int64_t i = 0; i < total; i++) {
        const int64_t code = i * step;
        list.items[i] = i < fixed ? (operands){special(code), special(code / kinds),
                                               special(code / kinds / kinds)}
                                  : random_operands();
    }
    return list;
}

static cl_program build(const char *const *expressions, int count)
{
    char kernel[4096];
    int used = snprintf(kernel, sizeof kernel,
                        "kernel void evaluate(global const f64 *in, global ulong *out) {\n"
                        "const long i = item_index();\n"
                        "const f64 x = in[3 * i], y = in[3 * i + 1], z = in[3 * i + 2];\n");
    for (int e = 0; e < count; e++)
        used += snprintf(kernel + used, sizeof kernel - (size_t)used, "out[%d * i + %d] = %s;\n",
                         count, e, expressions[e]);
    char *layer = NULL;
    REQUIRE_OK(source_expand("common/f64.cl", &layer));
    const ocla_context *context = test_context();
    cl_program program = clCreateProgramWithSource(
        context->driver_context, 3, (const char *[]){layer, kernel, "}"}, NULL, NULL);
    free(layer);
    const cl_int code =
        clBuildProgram(program, 1, &context->device,
                       "-cl-std=CL1.2 -DGROUP_SIZE=1 -DUSES_F64=1 -DSOFT_F64=1", NULL, NULL);
    char log[8192] = "";
    clGetProgramBuildInfo(program, context->device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    cr_assert_eq(code, CL_SUCCESS, "%s", log);
    return program;
}

const word *evaluate(const char *const *expressions, int expression_count, operand_list list)
{
    const ocla_context *context = test_context();
    const size_t count = (size_t)list.count,
                 bytes = count * (size_t)expression_count * sizeof(word);
    word *results = test_allocate(1, bytes);
    cl_program program = build(expressions, expression_count);
    cl_kernel kernel = clCreateKernel(program, "evaluate", NULL);
    cl_mem buffers[] = {
        clCreateBuffer(context->driver_context, CL_MEM_COPY_HOST_PTR, count * sizeof(operands),
                       list.items, NULL),
        clCreateBuffer(context->driver_context, CL_MEM_WRITE_ONLY, bytes, NULL, NULL)};
    for (cl_uint i = 0; i < 2; i++)
        cr_assert_eq(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]), CL_SUCCESS);
    for (size_t first = 0, one = 1; first < count; first += UINT16_MAX) {
        const size_t run = (size_t)min64((int64_t)(count - first), UINT16_MAX);
        cr_assert_eq(
            clEnqueueNDRangeKernel(context->queue, kernel, 1, &first, &run, &one, 0, NULL, NULL),
            CL_SUCCESS);
    }
    cr_assert_eq(
        clEnqueueReadBuffer(context->queue, buffers[1], CL_TRUE, 0, bytes, results, 0, NULL, NULL),
        CL_SUCCESS);
    clReleaseMemObject(buffers[0]);
    clReleaseMemObject(buffers[1]);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    return results;
}
