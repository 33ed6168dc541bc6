/* From a contraction to a product that CLBlast or one of our kernels can take. */
#include "engines/contract.h"

#include "base/dtype.h"
#include "blas/gemm.h"
#include "engines/map.h"
#include "engines/product.h"
#include "engines/tensor_cores.h"

static const char *const route_names[] = {
    [PRODUCT_DIRECT] = "direct product",   [PRODUCT_TILED] = "tiled product",
    [PRODUCT_FITTED] = "fitted product",   [PRODUCT_CPU] = "CPU product",
    [PRODUCT_MMA] = "tensor-core product", [PRODUCT_WGMMA] = "tensor-core product"};

static ocla_status run_own(call_scope *call, product *p, const char *reason)
{
    product_kernel kernel = product_choose_kernel(p, call->traits, call->traits->tensor_cores);
    bool allowed = true;
    if (product_uses_tensor_cores(kernel))
        TRY(tensor_cores_check(call, kernel, p->operands[OPERAND_A].dtype, &allowed));
    if (!allowed)
        kernel = product_choose_kernel(p, call->traits, false);
    call_note_route(call, route_names[kernel], reason);
    if (!product_uses_tensor_cores(kernel) && kernel != PRODUCT_FITTED)
        return product_compute(call, p, kernel);
    /* These may be refused, when the driver builds them, but before they have written anything. */
    product spare = *p;
    const ocla_status status = product_compute(call, p, kernel);
    return status == OCLA_ERROR_UNSUPPORTED ? product_compute(call, &spare, PRODUCT_TILED) : status;
}

static ocla_status run(call_scope *call, const contraction *request)
{
    contraction c = *request;
    if (ocla_size(c.out) == 0)
        return OCLA_OK;
    if (ocla_size(c.a) == 0 || ocla_size(c.b) == 0 || scalar_equals(c.alpha, 0))
        return map_combine(call, OCLA_REAL(0), NULL, c.beta, &c.out, &c.out);
    TRY(map_detach(call, &c.a, &c.out));
    TRY(map_detach(call, &c.b, &c.out));
    product p;
    TRY(product_from_contraction(&c, call_working_dtype(call, c.out.dtype), &p));
    product_arrange(&p);

    const char *reason = product_why_not_clblast(&p, call->traits);
    if (reason)
        return run_own(call, &p, reason);
    const ocla_array a = product_matrices(&p, OPERAND_A), b = product_matrices(&p, OPERAND_B);
    const ocla_array out = product_matrices(&p, OPERAND_OUT);
    if (!clblast_serves_gemm(call, &a, &b, &out))
        return run_own(call, &p, "CLBlast cannot take these layouts safely on this device");
    const ocla_status status = clblast_gemm(call, c.alpha, &a, &b, c.beta, &out);
    return status == OCLA_ERROR_UNSUPPORTED ? run_own(call, &p, "CLBlast refused") : status;
}

ocla_status contract(call_scope *call, const contraction *request)
{
    const uint32_t mark = call_mark(call);
    TRY(run(call, request));
    call_release(call, mark);
    return OCLA_OK;
}

ocla_status contract_matrices(call_scope *call, ocla_scalar alpha, const ocla_array *a,
                              const ocla_array *b, ocla_scalar beta, const ocla_array *out)
{
    /* An axis's label is its distance from the end, but for the one summed over. */
    enum { SUMMED = OCLA_MAX_RANK };
    contraction c = {.a = *a, .b = *b, .out = *out, .alpha = alpha, .beta = beta};
    for (int axis = 0; axis < OCLA_MAX_RANK; axis++) {
        c.a_labels[axis] = (uint8_t)(axis == a->rank - 1 ? SUMMED : a->rank - 1 - axis);
        c.b_labels[axis] = (uint8_t)(axis == b->rank - 2 ? SUMMED : b->rank - 1 - axis);
        c.out_labels[axis] = (uint8_t)(out->rank - 1 - axis);
    }
    return contract(call, &c);
}
