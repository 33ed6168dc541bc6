#include "blas/gemm.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "blas/library.h"
#include "kernels/map.h"
#include "layout/strides.h"
#include "shared/map_operators.h"

#include <math.h>

/* Each entry is one running sum, which in f32 loses whole terms as it nears 2^24 of them. */
enum { MAX_SINGLE_TERMS = 1 << 20 };

/* A product in CLBlast's terms: c is column-major and not conjugated. */
typedef struct gemm_problem {
    ocla_dtype dtype;
    size_t m, n, k, batches;
    clblast_operand a, b, c;
    clblast_scalar alpha, beta;
} gemm_problem;

/* The leading dimension of x as a column-major matrix whose columns lie along `axis`, or 0 if it
 * is not one. The stride of an axis of extent 1 means nothing. */
static size_t leading_dimension(const ocla_array *x, int axis)
{
    const int other = 2 * x->rank - 3 - axis;
    const int64_t length = x->shape[axis], step = x->shape[other] > 1 ? x->strides[other] : length;
    return (length == 1 || x->strides[axis] == 1) && step >= length ? (size_t)step : 0;
}

/* Describes x, or its transpose if `swap`. CLBlast conjugates only what it also transposes. */
static bool describe(const ocla_array *x, bool swap, bool conjugate, clblast_operand *operand)
{
    const int64_t batch_stride = x->rank == 3 && x->shape[0] > 1 ? x->strides[0] : 0;
    *operand = (clblast_operand){.array = x,
                                 .offset = (size_t)x->offset,
                                 .step = conjugate ? 0 : leading_dimension(x, x->rank - 2 + swap),
                                 .batch_stride = (size_t)batch_stride,
                                 .transpose = CLBlastTransposeNo};
    if (operand->step == 0) {
        operand->step = leading_dimension(x, x->rank - 1 - swap);
        operand->transpose = conjugate ? CLBlastTransposeConjugate : CLBlastTransposeYes;
    }
    return operand->step != 0 && batch_stride >= 0;
}

/* With `swap`, the product is c^T = b^T a^T. A conjugated c conjugates everything else. */
static bool arrange_as(const ocla_array *a, const ocla_array *b, const ocla_array *c, bool swap,
                       gemm_problem *p)
{
    const ocla_array *left = swap ? b : a, *right = swap ? a : b;
    *p = (gemm_problem){.dtype = c->dtype,
                        .m = (size_t)c->shape[c->rank - 2 + swap],
                        .n = (size_t)c->shape[c->rank - 1 - swap],
                        .k = (size_t)a->shape[a->rank - 1],
                        .batches = c->rank == 3 ? (size_t)c->shape[0] : 1};
    return describe(c, swap, false, &p->c) && p->c.transpose == CLBlastTransposeNo &&
           describe(left, swap, left->conjugate != c->conjugate, &p->a) &&
           describe(right, swap, right->conjugate != c->conjugate, &p->b);
}

static bool arrange(const ocla_array *a, const ocla_array *b, const ocla_array *c, gemm_problem *p)
{
    return arrange_as(a, b, c, false, p) || arrange_as(a, b, c, true, p);
}

/* The increment along the rows or the columns of an operand, after its transposition. */
static clblast_operand as_vector(clblast_operand x, bool is_column)
{
    if (is_column == (x.transpose == CLBlastTransposeNo))
        x.step = 1;
    return x;
}

/* Turns a product with one row or column into y = a x, with x in b and y in c. */
static bool arrange_gemv(gemm_problem *p)
{
    if (p->batches > 1)
        return false;
    if (p->n == 1 && p->b.transpose != CLBlastTransposeConjugate) {
        p->b = as_vector(p->b, true);
        p->c = as_vector(p->c, true);
        return true;
    }
    if (p->m > 1 || p->a.transpose == CLBlastTransposeConjugate ||
        p->b.transpose == CLBlastTransposeConjugate)
        return false;
    const clblast_operand x = as_vector(p->a, false);
    p->a = p->b;
    p->a.transpose =
        p->b.transpose == CLBlastTransposeNo ? CLBlastTransposeYes : CLBlastTransposeNo;
    p->b = x;
    p->m = p->n;
    p->n = 1;
    return true;
}

/* The bytes of scratch that gemm wants. It has two paths: small products run as one kernel and want
 * none, and large ones pad or transpose each operand that is not already as the kernel likes it. */
static CLBlastStatusCode scratch_bytes(call_scope *call, const gemm_problem *p, size_t *bytes)
{
#define SIZE(P)                                                                                 \
    CLBlast##P##GemmTempBufferSize(CLBlastLayoutColMajor, p->a.transpose, p->b.transpose, p->m, \
                                   p->n, p->k, p->a.offset, p->a.step, p->b.offset, p->b.step,  \
                                   p->c.offset, p->c.step, &call->context->queue, bytes)
    return BY_PREFIX(p->dtype, SIZE);
}

/* The scratch for dense operands in the order that the usual kernel likes, all at `offset`. CLBlast
 * has no call that reads its tunings, but these sizes give them away. */
static size_t probe(call_scope *call, ocla_dtype dtype, size_t m, size_t n, size_t k, size_t offset)
{
    const gemm_problem p = {.dtype = dtype,
                            .m = m,
                            .n = n,
                            .k = k,
                            .a = {.offset = offset, .step = m, .transpose = CLBlastTransposeNo},
                            .b = {.offset = offset, .step = n, .transpose = CLBlastTransposeYes},
                            .c = {.offset = offset, .step = m}};
    size_t bytes = 0;
    return scratch_bytes(call, &p, &bytes) == CLBlastSuccess ? bytes : SIZE_MAX;
}

/* The large path's tuning: MWG, NWG, KWG, and whether GEMMK is 1. */
typedef struct large_tuning {
    size_t m, n, k;
    bool rotated;
} large_tuning;

/* On a cube of whole tiles, one more row, column or term pads two operands by a tile. Only the
 * rotated kernel needs to copy such operands when they have no offset. */
static large_tuning find_tuning(call_scope *call, const gemm_problem *p)
{
    const double work = (double)p->m * (double)p->n * (double)p->k;
    const size_t side = (size_t)round_up((int64_t)cbrt(work) + 1, 512);
    const size_t cube = probe(call, p->dtype, side, side, side, 1),
                 line = 2 * side * ocla_dtype_size(p->dtype);
    return (large_tuning){(probe(call, p->dtype, side + 1, side, side, 1) - cube) / line,
                          (probe(call, p->dtype, side, side + 1, side, 1) - cube) / line,
                          (probe(call, p->dtype, side, side, side + 1, 1) - cube) / line,
                          probe(call, p->dtype, side, side, side, 0) != 0};
}

static bool large_path_is_safe(call_scope *call, const gemm_problem *p)
{
    enum {
        VERSION =
            CLBLAST_VERSION_MAJOR * 10000 + CLBLAST_VERSION_MINOR * 100 + CLBLAST_VERSION_PATCH
    };
    const large_tuning tile = find_tuning(call, p);
    const bool writes_out_of_bounds = VERSION < 10603 && tile.rotated && tile.m != tile.n;
    /* What it needs if it keeps both tiles in local memory, as its defaults do. */
    const uint64_t local_bytes = (tile.m + tile.n) * tile.k * ocla_dtype_size(p->dtype);
    return !writes_out_of_bounds && local_bytes <= (uint64_t)call->traits->local_memory;
}

bool clblast_serves_gemm(call_scope *call, const ocla_array *a, const ocla_array *b,
                         const ocla_array *c)
{
    gemm_problem p;
    if (a->dtype != c->dtype || b->dtype != c->dtype || !clblast_takes(call, a) ||
        !clblast_takes(call, b) || !clblast_takes(call, c) || !arrange(a, b, c, &p) ||
        arrays_may_overlap(a, c) || arrays_may_overlap(b, c) ||
        (!dtype_is_double(p.dtype) && p.k > MAX_SINGLE_TERMS))
        return false;
    if (arrange_gemv(&p))
        return true;
    const uint64_t most_scratch = probe(call, p.dtype, p.m, p.n, p.k, 1);
    const int64_t room = min64(call->traits->max_allocation, INT32_MAX * dtype_bytes(p.dtype));
    return most_scratch == 0 || (most_scratch <= (uint64_t)room && large_path_is_safe(call, &p));
}

/* Each routine gets the memory of a, b and c, and gemm that of its scratch too. */
#define A OPERAND(memory[0], p->a)
#define B OPERAND(memory[1], p->b)
#define OUT OPERAND(memory[2], p->c)

static ocla_status gemv(cl_command_queue queue, const cl_mem *memory, void *user)
{
    const gemm_problem *p = user;
    const bool plain = p->a.transpose == CLBlastTransposeNo;
#define GEMV(P)                                                                  \
    CLBlast##P##gemv(CLBlastLayoutColMajor, p->a.transpose, plain ? p->m : p->k, \
                     plain ? p->k : p->m, p->alpha.P, A, B, p->beta.P, OUT, &queue, NULL)
    return clblast_status(BY_PREFIX(p->dtype, GEMV), "gemv");
}

static ocla_status ger(cl_command_queue queue, const cl_mem *memory, void *user)
{
    const gemm_problem *p = user;
#define CLBlastSgeru CLBlastSger
#define CLBlastDgeru CLBlastDger
#define GER(P) \
    CLBlast##P##geru(CLBlastLayoutColMajor, p->m, p->n, p->alpha.P, A, B, OUT, &queue, NULL)
    return clblast_status(BY_PREFIX(p->dtype, GER), "ger");
}

static ocla_status batched_gemm(cl_command_queue queue, const cl_mem *memory, void *user)
{
    const gemm_problem *p = user;
#define BATCHED(P)                                                                              \
    CLBlast##P##gemmStridedBatched(CLBlastLayoutColMajor, p->a.transpose, p->b.transpose, p->m, \
                                   p->n, p->k, p->alpha.P, A, p->a.batch_stride, B,             \
                                   p->b.batch_stride, p->beta.P, OUT, p->c.batch_stride,        \
                                   p->batches, &queue, NULL)
    return clblast_status(BY_PREFIX(p->dtype, BATCHED), "batched gemm");
}

static ocla_status gemm(cl_command_queue queue, const cl_mem *memory, void *user)
{
    const gemm_problem *p = user;
#define GEMM(P)                                                                                 \
    CLBlast##P##gemmWithTempBuffer(CLBlastLayoutColMajor, p->a.transpose, p->b.transpose, p->m, \
                                   p->n, p->k, p->alpha.P, A, B, p->beta.P, OUT, &queue, NULL,  \
                                   memory[3])
    return clblast_status(BY_PREFIX(p->dtype, GEMM), "gemm");
}

static ocla_status run(call_scope *call, foreign_work routine, gemm_problem *p,
                       const ocla_array *scratch)
{
    return clblast_launch(
        call, ARGUMENTS(READS(p->a.array), READS(p->b.array), WRITES(p->c.array), WRITES(scratch)),
        routine, p);
}

static ocla_status run_each_gemm(call_scope *call, gemm_problem *p)
{
    for (size_t i = 0; i < p->batches; i++) {
        const uint32_t mark = call_mark(call);
        size_t bytes = 0;
        TRY(clblast_status(scratch_bytes(call, p, &bytes), "gemm"));
        ocla_array scratch;
        if (bytes != 0)
            TRY(call_temporary(call, OCLA_U8, OCLA_SHAPE((int64_t)bytes), &scratch));
        TRY(run(call, gemm, p, bytes != 0 ? &scratch : NULL));
        call_release(call, mark);
        p->a.offset += p->a.batch_stride;
        p->b.offset += p->b.batch_stride;
        p->c.offset += p->c.batch_stride;
    }
    return OCLA_OK;
}

ocla_status clblast_gemm(call_scope *call, ocla_scalar alpha, const ocla_array *a,
                         const ocla_array *b, ocla_scalar beta, const ocla_array *c)
{
    gemm_problem p;
    arrange(a, b, c, &p);
    p.alpha = clblast_factor(alpha, c);
    p.beta = clblast_factor(beta, c);
    if (arrange_gemv(&p)) {
        call_note_route(call, "CLBlast gemv", "a matrix and a vector that BLAS can express");
        /* Its gemv multiplies y by beta, even when that is 0 and y holds NaN. */
        if (scalar_equals(beta, 0))
            TRY(launch_map(call,
                           &(map_job){.operation = MAP_FILL, .working = c->dtype, .out = *c}));
        return run(call, gemv, &p, NULL);
    }
    if (p.k == 1 && p.batches == 1 && scalar_equals(beta, 1) &&
        p.a.transpose != CLBlastTransposeConjugate && p.b.transpose != CLBlastTransposeConjugate) {
        call_note_route(call, "CLBlast ger", "a rank-one update that BLAS can express");
        p.a = as_vector(p.a, true);
        p.b = as_vector(p.b, false);
        return run(call, ger, &p, NULL);
    }
    /* On the large path, its batched routine ignores offsets and strides, and pads wrongly. */
    if (p.batches > 1 && probe(call, p.dtype, p.m, p.n, p.k, 1) == 0) {
        call_note_route(call, "CLBlast batched gemm", "small matrices, evenly spaced");
        return run(call, batched_gemm, &p, NULL);
    }
    call_note_route(call, "CLBlast gemm", "matrices that BLAS can express");
    return run_each_gemm(call, &p);
}
