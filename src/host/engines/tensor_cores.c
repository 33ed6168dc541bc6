#include "engines/tensor_cores.h"

#include "base/dtype.h"
#include "engines/product.h"
#include "engines/product_trial.h"
#include "runtime/context.h"
#include "runtime/source.h"

#include <stdlib.h>

/* More than one tile each way, with ragged edges. In f32, A's values need all three pieces. */
static ocla_status self_test(call_scope *call, product_kernel kernel, ocla_dtype dtype,
                             bool *passed)
{
    product_trial trial;
    TRY(trial_prepare(call, dtype, 136, 264, dtype == OCLA_F16 ? 15 : 123000, &trial));
    product p;
    TRY(product_from_contraction(&trial.request, call_working_dtype(call, dtype), &p));
    product_arrange(&p);
    TRY(product_compute(call, &p, kernel));
    return trial_check(call, &trial, passed);
}

/* A verdict holds for one text of the kernel, on one device and driver. */
static ocla_status find_verdict(call_scope *call, product_kernel kernel, ocla_dtype dtype,
                                bool *passed)
{
    char *source = NULL;
    TRY(source_expand(kernel == PRODUCT_MMA ? "product/mma.cl" : "product/wgmma.cl", &source));
    const cache_key key = disk_cache_key(call->context, source, ocla_dtype_name(dtype));
    free(source);
    size_t bytes = 0;
    char *stored = disk_cache_load(call->context, key, &bytes);
    const bool known = stored != NULL;
    *passed = known && stored[0] == 'y';
    free(stored);
    if (!known) {
        const uint32_t mark = call_mark(call);
        const ocla_status status = self_test(call, kernel, dtype, passed);
        call_release(call, mark);
        if (status == OCLA_ERROR_MEMORY)
            return status;
        *passed = *passed && status == OCLA_OK;
        disk_cache_store(call->context, key, *passed ? "y" : "n", 1);
    }
    return OCLA_OK;
}

ocla_status tensor_cores_check(call_scope *call, product_kernel kernel, ocla_dtype dtype,
                               bool *work)
{
    ocla_context *context = call->context;
    if (dtype == OCLA_C64) /* it runs as a real product */
        dtype = OCLA_F32;
    const uint32_t bit = UINT32_C(1) << (2 * dtype + (kernel == PRODUCT_MMA));
    *work = call->traits->tensor_cores && !call->traits->cpu_kernels &&
            (!dtype_is_double(dtype) || call_computes_natively(call, dtype));
    if (*work && context->tensor_cores_tested & bit) {
        *work = (context->tensor_cores_passed & bit) != 0;
    } else if (*work && !call_is_rehearsal(call)) {
        TRY(find_verdict(call, kernel, dtype, work));
        context->tensor_cores_tested |= bit;
        context->tensor_cores_passed |= *work ? bit : 0;
    }
    return OCLA_OK;
}
