/* BLAS's products of general matrices. The contraction engine chooses who computes them. */
#include <oclinalg/blas.h>

#include "engines/contract.h"
#include "ops/operands.h"

#include <oclinalg/views.h>

static ocla_status gemm(call_scope *call, int most_axes, ocla_scalar alpha, const ocla_array *a,
                        const ocla_array *b, ocla_scalar beta, ocla_array *c)
{
    TRY(check_rank("a", a, 2, most_axes));
    TRY(check_rank("b", b, 2, most_axes));
    ocla_shape shape = {0};
    TRY(matrix_product_shape(a, b, &shape));
    TRY(updated_output(call, c, ocla_promote(a->dtype, b->dtype), &shape, alpha, &beta));
    TRY(check_floating(c->dtype));
    return contract_matrices(call, alpha, a, b, beta, c);
}

ocla_status ocla_gemm(ocla_scalar alpha, ocla_array a, ocla_array b, ocla_scalar beta,
                      ocla_array *c)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_gemm", INPUTS(&a, &b)));
    return call_end(&call, gemm(&call, 2, alpha, &a, &b, beta, c));
}

ocla_status ocla_gemm_batched(ocla_scalar alpha, ocla_array a, ocla_array b, ocla_scalar beta,
                              ocla_array *c)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_gemm_batched", INPUTS(&a, &b)));
    return call_end(&call, gemm(&call, OCLA_MAX_RANK, alpha, &a, &b, beta, c));
}

static ocla_status gemv(call_scope *call, ocla_scalar alpha, const ocla_array *a,
                        const ocla_array *x, ocla_scalar beta, ocla_array *y)
{
    TRY(check_rank("a", a, 2, 2));
    TRY(check_rank("x", x, 1, 1));
    TRY(axes_align(a, 1, x, 0));
    TRY(updated_output(call, y, ocla_promote(a->dtype, x->dtype), &OCLA_SHAPE(a->shape[0]), alpha,
                       &beta));
    TRY(check_floating(y->dtype));
    return contract(call, &(contraction){*a, *x, *y, {0, 1}, {1}, {0}, alpha, beta});
}

ocla_status ocla_gemv(ocla_scalar alpha, ocla_array a, ocla_array x, ocla_scalar beta,
                      ocla_array *y)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_gemv", INPUTS(&a, &x)));
    return call_end(&call, gemv(&call, alpha, &a, &x, beta, y));
}

static ocla_status ger(call_scope *call, ocla_scalar alpha, const ocla_array *x,
                       const ocla_array *y, ocla_array *a)
{
    TRY(check_rank("x", x, 1, 1));
    TRY(check_rank("y", y, 1, 1));
    const ocla_array column = ocla_expand_dims(*x, 1), row = ocla_expand_dims(*y, 0);
    return gemm(call, 2, alpha, &column, &row, OCLA_REAL(1), a);
}

ocla_status ocla_ger(ocla_scalar alpha, ocla_array x, ocla_array y, ocla_array *a)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_ger", INPUTS(&x, &y)));
    return call_end(&call, ger(&call, alpha, &x, &y, a));
}
