/* The capability report. It rehearses real calls, so it cannot disagree with what they do. */
#include "base/arithmetic.h"
#include "base/dtype.h"
#include "runtime/context.h"

#include <oclinalg/oclinalg.h>

#include <stdio.h>

enum { TYPICAL_EXTENT = 1024 };

const char *ocla_support_name(ocla_support support)
{
    static const char *const names[] = {"native", "emulated", "demoted", "unsupported"};
    return (unsigned)support < COUNT_OF(names) ? names[support] : "invalid";
}

const char *ocla_family_name(ocla_family family)
{
    static const char *const names[OCLA_FAMILY_COUNT] = {
        "elementwise", "reductions", "norms", "products", "BLAS", "least squares"};
    return (unsigned)family < OCLA_FAMILY_COUNT ? names[family] : "invalid";
}

static ocla_support f64_support(const ocla_context *context)
{
    if (context->options.fp64 == OCLA_FP64_DEMOTE)
        return OCLA_SUPPORT_DEMOTED;
    if (!context->traits.soft_f64)
        return OCLA_SUPPORT_NATIVE;
    return context->options.fp64 == OCLA_FP64_NATIVE ? OCLA_SUPPORT_NONE : OCLA_SUPPORT_EMULATED;
}

ocla_status ocla_context_settings(ocla_context *context, ocla_settings *settings)
{
    TRY(context_enter("ocla_context_settings", context)); /* ocla_tune changes the traits */
    if (!settings)
        return context_leave(context,
                             FAIL(OCLA_ERROR_ARGUMENT, "the place for the settings is NULL"));
    const device_traits *traits = &context->traits;
    *settings =
        (ocla_settings){.f64 = f64_support(context),
                        .kernels = traits->cpu_kernels ? OCLA_KERNELS_CPU : OCLA_KERNELS_GPU,
                        .tensor_cores = traits->tensor_cores && !traits->cpu_kernels};
    snprintf(settings->profile, sizeof settings->profile, "%s", traits->profile.name);
    return context_leave(context, OCLA_OK);
}

static ocla_status typical_call(ocla_context *context, ocla_family family, ocla_dtype dtype,
                                ocla_array *out)
{
    ocla_array a = {0}, b = {0};
    TRY(ocla_empty(context, dtype, OCLA_SHAPE(TYPICAL_EXTENT, TYPICAL_EXTENT), &a));
    TRY(ocla_empty(context, dtype, ocla_shape_of(a), &b));
    switch (family) {
    case OCLA_FAMILY_ELEMENTWISE: return ocla_add(a, b, out);
    case OCLA_FAMILY_REDUCTIONS: return ocla_sum(a, NULL, out);
    case OCLA_FAMILY_NORMS: return ocla_norm(a, 2, NULL, out);
    case OCLA_FAMILY_PRODUCTS: return ocla_matmul(a, b, out);
    case OCLA_FAMILY_BLAS: return ocla_gemm(OCLA_REAL(1), a, b, OCLA_REAL(0), out);
    default: return ocla_lstsq(a, ocla_select(b, 0, 0), NULL, out, NULL);
    }
}

ocla_status ocla_context_capability(ocla_context *context, ocla_family family, ocla_dtype dtype,
                                    ocla_capability *capability)
{
    error_begin("ocla_context_capability");
    TRY(context_check(context));
    TRY(dtype_check(dtype));
    if ((unsigned)family >= OCLA_FAMILY_COUNT)
        return FAIL(OCLA_ERROR_ARGUMENT, "%d is not a family of operations", (int)family);
    if (!capability)
        return FAIL(OCLA_ERROR_ARGUMENT, "the place for the capability is NULL");

    ocla_array out = {0};
    ocla_rehearsal rehearsal;
    TRY(ocla_rehearsal_begin(context));
    const ocla_status status = typical_call(context, family, dtype, &out);
    char message[512];
    snprintf(message, sizeof message, "%s", ocla_last_error());
    TRY(ocla_rehearsal_end(context, &rehearsal));
    error_begin("ocla_context_capability");

    const ocla_route_taken *first = rehearsal.routes.count ? &rehearsal.routes.taken[0] : NULL;
    if (status == OCLA_ERROR_DTYPE)
        *capability = (ocla_capability){OCLA_SUPPORT_NONE, "none", "it takes no such dtype"};
    else if (status == OCLA_ERROR_UNSUPPORTED)
        *capability =
            (ocla_capability){OCLA_SUPPORT_NONE, "none", "the device lacks what it needs"};
    else if (status == OCLA_OK)
        *capability = (ocla_capability){
            dtype_is_double(out.dtype) ? f64_support(context) : OCLA_SUPPORT_NATIVE,
            first ? first->route : "own kernel", first ? first->reason : "it has one route"};
    else
        return FAIL(status, "%s", message);
    return OCLA_OK;
}
