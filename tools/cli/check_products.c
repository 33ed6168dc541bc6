/* Checks of the products and of BLAS, but for its solves. */
#include "cli/check.h"

#include <math.h>

enum { N = CHECK_EXTENT };

enum { DOT, MATMUL, TENSORDOT, VDOT, CONTRACT, EINSUM };

static ocla_status run_product(int operation, const check_inputs *in, ocla_array *out)
{
    const ocla_array p = in->p, b = in->b;
    switch (operation) {
    case DOT: return ocla_dot(p, b, out);
    case MATMUL: return ocla_matmul(ocla_expand_dims(p, 1), ocla_expand_dims(b, 2), out);
    case TENSORDOT: return ocla_tensordot(p, b, OCLA_AXES(0), OCLA_AXES(1), out);
    case VDOT: return ocla_vdot(ocla_select(p, 0, 0), ocla_select(p, 0, 1), out);
    case CONTRACT: return ocla_contract(OCLA_REAL(2), p, "jk", b, "ki", OCLA_REAL(0), out, "ij");
    default: return ocla_einsum("ik,kj,jj->ij", 3, (ocla_array[]){p, b, p}, out);
    }
}

static check_value expect_product(int operation, const check_values *host, int i, int j)
{
    const check_value *p = (const check_value *)host->p, *b = (const check_value *)host->b;
    switch (operation) {
    case DOT: return check_inner(host->p[i], 1, false, b + j, N);
    case MATMUL: return check_inner(host->p[i], 1, false, host->b[i], 1);
    case TENSORDOT: return check_inner(p + i, N, false, host->b[j], 1);
    case VDOT: return check_inner(host->p[0], 1, true, host->p[1], 1);
    case CONTRACT: return 2 * check_inner(host->p[j], 1, false, b + i, N);
    default: return check_inner(host->p[i], 1, false, b + j, N) * host->p[j][j];
    }
}

const check_family product_checks = {
    (const check_operation[]){[DOT] = {"dot", GIVES_MATRIX},
                              [MATMUL] = {"matmul batched", GIVES_VECTOR},
                              [TENSORDOT] = {"tensordot", GIVES_MATRIX},
                              [VDOT] = {"vdot", GIVES_SCALAR},
                              [CONTRACT] = {"contract", GIVES_MATRIX},
                              [EINSUM] = {"einsum", GIVES_MATRIX},
                              {0}},
    .run = run_product, .expect = expect_product};

enum {
    DOTU,
    DOTC,
    AXPY,
    SCAL,
    SWAP,
    ASUM,
    NRM2,
    IAMAX,
    GEMV,
    GER,
    GEMM,
    GEMM_BATCHED,
    SYMM,
    HEMM,
    SYRK,
    HERK,
    TRMM
};

static ocla_status swap_with_copy(ocla_array x, ocla_array y)
{
    ocla_array copy = {0};
    TRY(ocla_copy(x, &copy));
    return ocla_swap(copy, y);
}

static ocla_status run_blas(int operation, const check_inputs *in, ocla_array *out)
{
    const ocla_array p = in->p, b = in->b, x = ocla_select(p, 0, 0), y = ocla_select(p, 0, 1);
    const ocla_scalar two = OCLA_REAL(2), zero = OCLA_REAL(0);
    if (operation == AXPY || operation == SCAL || operation == SWAP)
        TRY(ocla_copy(y, out));
    switch (operation) {
    case DOTU: return ocla_dotu(x, y, out);
    case DOTC: return ocla_dotc(x, y, out);
    case AXPY: return ocla_axpy(two, x, out);
    case SCAL: return ocla_scal(two, *out);
    case SWAP: return swap_with_copy(x, *out);
    case ASUM: return ocla_asum(ocla_select(b, 0, 0), out);
    case NRM2: return ocla_nrm2(x, out);
    case IAMAX: return ocla_iamax(ocla_select(in->a, 0, N / 2), out);
    case GEMV: return ocla_gemv(two, b, x, zero, out);
    case GER: return ocla_ger(two, x, y, out);
    case GEMM: return ocla_gemm(two, p, b, zero, out);
    case GEMM_BATCHED:
        return ocla_gemm_batched(two, ocla_expand_dims(p, 1),
                                 ocla_broadcast(b, OCLA_SHAPE(N, N, N)), zero, out);
    case SYMM: return ocla_symm(OCLA_LEFT, OCLA_UPPER, two, p, b, zero, out);
    case HEMM: return ocla_hemm(OCLA_LEFT, OCLA_UPPER, two, p, b, zero, out);
    case SYRK: return ocla_syrk(OCLA_UPPER, two, b, zero, out);
    case HERK: return ocla_herk(OCLA_UPPER, two, b, zero, out);
    default: return ocla_trmm(OCLA_LEFT, OCLA_UPPER, OCLA_NON_UNIT, two, p, b, out);
    }
}

/* Element (i, j) of p b, where the upper triangle of p stands for the whole. */
static check_value structured_product(int operation, const check_values *host, int i, int j)
{
    check_value sum = 0;
    for (int k = 0; k < N; k++) {
        check_value factor = k >= i ? host->p[i][k] : operation == TRMM ? 0 : host->p[k][i];
        if (operation == HEMM && k <= i)
            factor = k == i ? creall(factor) : conjl(factor);
        sum += factor * host->b[k][j];
    }
    return sum;
}

static check_value sum_of_parts(const check_value *x)
{
    long double sum = 0;
    for (int k = 0; k < N; k++)
        sum += fabsl(creall(x[k])) + fabsl(cimagl(x[k]));
    return sum;
}

static check_value expect_blas(int operation, const check_values *host, int i, int j)
{
    const check_value *x = host->p[0], *y = host->p[1], *b = (const check_value *)host->b;
    switch (operation) {
    case DOTU:
    case DOTC: return check_inner(x, 1, operation == DOTC, y, 1);
    case AXPY: return 2 * x[i] + y[i];
    case SCAL: return 2 * y[i];
    case SWAP: return x[i];
    case ASUM: return sum_of_parts(b);
    case NRM2: return csqrtl(check_inner(x, 1, true, x, 1));
    case IAMAX: return N >> 1;
    case GEMV: return 2 * check_inner(host->b[i], 1, false, x, 1);
    case GER: return 2 * x[i] * y[j];
    case GEMM:
    case GEMM_BATCHED: return 2 * check_inner(host->p[i], 1, false, b + j, N);
    case SYRK:
    case HERK: return i > j ? 0 : 2 * check_inner(host->b[j], 1, operation == HERK, host->b[i], 1);
    default: return 2 * structured_product(operation, host, i, j);
    }
}

const check_family blas_checks = {
    (const check_operation[]){[DOTU] = {"dotu", GIVES_SCALAR},
                              [DOTC] = {"dotc", GIVES_SCALAR},
                              [AXPY] = {"axpy", GIVES_VECTOR},
                              [SCAL] = {"scal", GIVES_VECTOR},
                              [SWAP] = {"swap", GIVES_VECTOR},
                              [ASUM] = {"asum", GIVES_SCALAR},
                              [NRM2] = {"nrm2", GIVES_SCALAR},
                              [IAMAX] = {"iamax", GIVES_SCALAR},
                              [GEMV] = {"gemv", GIVES_VECTOR},
                              [GER] = {"ger", GIVES_MATRIX},
                              [GEMM] = {"gemm", GIVES_MATRIX},
                              [GEMM_BATCHED] = {"gemm_batched", GIVES_MATRIX},
                              [SYMM] = {"symm", GIVES_MATRIX},
                              [HEMM] = {"hemm", GIVES_MATRIX},
                              [SYRK] = {"syrk", GIVES_MATRIX},
                              [HERK] = {"herk", GIVES_MATRIX},
                              [TRMM] = {"trmm", GIVES_MATRIX},
                              {0}},
    .floating_only = true, .run = run_blas, .expect = expect_blas};
