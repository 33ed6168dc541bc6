#include "problems/operations.h"

#include "support.h"

#include <oclinalg/oclinalg.h>

#include <string.h>

#define ONE OCLA_REAL(1)
#define ZERO OCLA_REAL(0)
#define A (c->in[0])
#define B (c->in[1])
#define OUT (&c->out)
#define LOWER_UNIT OCLA_LOWER, OCLA_UNIT

#define CALL(name, ...)                               \
    static ocla_status call_##name(call_arguments *c) \
    {                                                 \
        return ocla_##name(__VA_ARGS__);              \
    }

static ocla_matrix_norm_kind operator_norm_kind(double p)
{
    return p == 1 ? OCLA_NORM_1 : p == 2 ? OCLA_NORM_2 : OCLA_NORM_INF;
}

CALL(gemm, ONE, A, B, ZERO, OUT)
CALL(gemm_batched, ONE, A, B, ZERO, OUT)
CALL(gemv, ONE, A, B, ZERO, OUT)
CALL(ger, ONE, A, B, OUT)
CALL(symm, OCLA_LEFT, OCLA_LOWER, ONE, A, B, ZERO, OUT)
CALL(syrk, OCLA_LOWER, ONE, A, ZERO, OUT)
CALL(trmm, OCLA_LEFT, LOWER_UNIT, ONE, A, B, OUT)
CALL(trsm, OCLA_LEFT, LOWER_UNIT, ONE, A, B, OUT)
CALL(trsv, LOWER_UNIT, A, B, OUT)
CALL(dotu, A, B, OUT)
CALL(dotc, A, B, OUT)
CALL(axpy, ONE, A, OUT)
CALL(scal, OCLA_REAL(-1), c->out)
CALL(asum, A, OUT)
CALL(nrm2, A, OUT)
CALL(iamax, A, OUT)
CALL(dot, A, B, OUT)
CALL(matmul, A, B, OUT)
CALL(vdot, A, B, OUT)
CALL(tensordot, A, B, OCLA_AXES(1), OCLA_AXES(0), OUT)
CALL(contract, ONE, A, "ik", B, "kj", ZERO, OUT, "ij")
CALL(einsum, c->labels, c->count, c->in, OUT)
CALL(sum, A, &c->axes, OUT)
CALL(prod, A, &c->axes, OUT)
CALL(mean, A, &c->axes, OUT)
CALL(min, A, &c->axes, OUT)
CALL(max, A, &c->axes, OUT)
CALL(argmin, A, &c->axes, OUT)
CALL(argmax, A, &c->axes, OUT)
CALL(norm, A, c->p, &c->axes, OUT)
CALL(matrix_norm, A, operator_norm_kind(c->p), OUT)
CALL(lstsq, A, B, NULL, OUT, NULL)
CALL(copy, A, OUT)
CALL(cast, A, c->to, OUT)
CALL(fill, c->out, ONE)
CALL(add, A, B, OUT)
CALL(subtract, A, B, OUT)
CALL(multiply, A, B, OUT)
CALL(divide, A, B, OUT)
CALL(abs, A, OUT)
CALL(sqrt, A, OUT)
CALL(exp, A, OUT)
CALL(log, A, OUT)
CALL(upload, A.context, A.dtype, ocla_shape_of(A), c->host, OUT)
CALL(download, A, c->host, (size_t)ocla_size(A) * ocla_dtype_size(A.dtype))

static ocla_status call_qr_solve(call_arguments *c)
{
    ocla_qr *qr;
    ocla_status status = ocla_qr_factor(A, NULL, &qr, NULL);
    if (status == OCLA_OK)
        status = ocla_qr_solve(qr, B, NULL, OUT, NULL);
    ocla_qr_free(qr);
    return status;
}

/* The rows arrive in four blocks. */
static ocla_status call_accumulate(call_arguments *c)
{
    ocla_accumulator *rows;
    ocla_status status = ocla_accumulator_create(A.context, A.dtype, A.shape[1],
                                                 B.rank == 1 ? OCLA_VECTOR : B.shape[1], &rows);
    const int64_t block = (A.shape[0] + 3) / 4;
    for (int64_t first = 0; first < A.shape[0] && status == OCLA_OK; first += block)
        status = ocla_accumulator_add(rows, ocla_slice(A, 0, first, first + block, 1),
                                      ocla_slice(B, 0, first, first + block, 1));
    if (status == OCLA_OK)
        status = ocla_accumulator_solve(rows, NULL, OUT, NULL);
    ocla_accumulator_free(rows);
    return status;
}

#define NAMED(name) #name, call_##name
#define PRODUCT .family = FAMILY_PRODUCT
#define MATRICES .forms = {"ik,kj->ij"}
#define REDUCTION(what) .family = FAMILY_REDUCTION, .rule = (what), .inputs = 1
#define MAP(what, count) .family = FAMILY_MAP, .rule = (what), .inputs = (count)
#define TRANSFER .family = FAMILY_TRANSFER, .rule = RULE_COPY, .forms = {"i->i"}
#define LEAST_SQUARES FAMILY_LEAST_SQUARES, .forms = {"ij,i->j", "ij,ik->jk"}, BLAS(ROUTINE_GELS)
#define BLAS(which) .routine = (which), .floating_only = true

const operation operations[] = {
    {NAMED(gemm), PRODUCT, MATRICES, BLAS(ROUTINE_GEMM)},
    {NAMED(gemm_batched), PRODUCT, MATRICES, BLAS(ROUTINE_GEMM), .batched = true},
    {NAMED(matmul), PRODUCT, MATRICES, .routine = ROUTINE_GEMM, .batched = true},
    {NAMED(dot), PRODUCT, MATRICES, .routine = ROUTINE_GEMM},
    {NAMED(tensordot), PRODUCT, MATRICES, .routine = ROUTINE_GEMM},
    {NAMED(contract), PRODUCT, MATRICES, .routine = ROUTINE_GEMM},
    {NAMED(gemv), PRODUCT, .forms = {"ij,j->i"}, BLAS(ROUTINE_GEMV)},
    {NAMED(dotu), PRODUCT, .forms = {"i,i->"}, BLAS(ROUTINE_DOT)},
    {NAMED(dotc), PRODUCT, .rule = RULE_CONJUGATE_SUM, .forms = {"i,i->"}, .floating_only = true},
    {NAMED(vdot), PRODUCT, .rule = RULE_CONJUGATE_SUM, .forms = {"i,i->", "ij,ij->"}},
    {NAMED(einsum), PRODUCT},
    {NAMED(ger), PRODUCT, .forms = {"i,j->ij"}, .start = START_ZERO, .floating_only = true},
    {NAMED(symm), PRODUCT, MATRICES, BLAS(ROUTINE_SYMM)},
    {NAMED(trmm), PRODUCT, MATRICES, BLAS(ROUTINE_TRMM)},
    {NAMED(syrk), PRODUCT, .forms = {"ik,jk->ij"}, BLAS(ROUTINE_SYRK)},
    {NAMED(trsm), FAMILY_SUBSTITUTION, .forms = {"ik,ij->kj"}, BLAS(ROUTINE_TRSM)},
    {NAMED(trsv), FAMILY_SUBSTITUTION, .forms = {"ik,i->k"}, BLAS(ROUTINE_TRSM)},
    {NAMED(lstsq), LEAST_SQUARES, .batched = true},
    {NAMED(qr_solve), LEAST_SQUARES, .batched = true},
    {NAMED(accumulate), LEAST_SQUARES},
    {NAMED(sum), REDUCTION(RULE_SUM)},
    {NAMED(prod), REDUCTION(RULE_PROD)},
    {NAMED(mean), REDUCTION(RULE_MEAN)},
    {NAMED(min), REDUCTION(RULE_MIN)},
    {NAMED(max), REDUCTION(RULE_MAX)},
    {NAMED(argmin), REDUCTION(RULE_ARGMIN)},
    {NAMED(argmax), REDUCTION(RULE_ARGMAX)},
    {NAMED(norm), REDUCTION(RULE_NORM), .routine = ROUTINE_NRM2},
    {NAMED(nrm2), REDUCTION(RULE_NORM), .forms = {"i->"}, BLAS(ROUTINE_NRM2)},
    {NAMED(asum), REDUCTION(RULE_ASUM), .forms = {"i->"}, .floating_only = true},
    {NAMED(iamax), REDUCTION(RULE_IAMAX), .forms = {"i->"}, .floating_only = true},
    {NAMED(matrix_norm), FAMILY_OPERATOR_NORM, .forms = {"ij->"}, .batched = true},
    {NAMED(copy), MAP(RULE_COPY, 1)},
    {NAMED(cast), MAP(RULE_COPY, 1)},
    {NAMED(fill), MAP(RULE_ONE, 1), .start = START_ZERO},
    {NAMED(add), MAP(RULE_ADD, 2)},
    {NAMED(subtract), MAP(RULE_SUBTRACT, 2)},
    {NAMED(multiply), MAP(RULE_MULTIPLY, 2)},
    {NAMED(divide), MAP(RULE_DIVIDE, 2)},
    {NAMED(abs), MAP(RULE_ABS, 1)},
    {NAMED(sqrt), MAP(RULE_SQRT, 1)},
    {NAMED(exp), MAP(RULE_EXP, 1)},
    {NAMED(log), MAP(RULE_LOG, 1)},
    {NAMED(axpy), MAP(RULE_ADD, 2), .start = START_LAST_OPERAND, .floating_only = true},
    {NAMED(scal), MAP(RULE_NEGATE, 1), .start = START_LAST_OPERAND, .floating_only = true},
    {NAMED(upload), TRANSFER},
    {NAMED(download), TRANSFER, .downloads = true},
    {"upload_pinned", call_upload, TRANSFER, .pinned = true},
    {"download_pinned", call_download, TRANSFER, .pinned = true, .downloads = true},
};
const int operation_count = LENGTH(operations);

const operation *operation_named(const char *name)
{
    for (int i = 0; i < operation_count; i++)
        if (!strcmp(operations[i].name, name))
            return &operations[i];
    return NULL;
}
