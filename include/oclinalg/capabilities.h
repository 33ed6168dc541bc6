/* What the library does on a context's device, with that context's options. */
#ifndef OCLINALG_CAPABILITIES_H
#define OCLINALG_CAPABILITIES_H

#include <oclinalg/context.h>

typedef enum ocla_support {
    OCLA_SUPPORT_NATIVE,
    OCLA_SUPPORT_EMULATED, /* it computes in software f64 */
    OCLA_SUPPORT_DEMOTED,  /* it computes in f32 where f64 is due, as the policy asks */
    OCLA_SUPPORT_NONE      /* the call is refused */
} ocla_support;

typedef enum ocla_family {
    OCLA_FAMILY_ELEMENTWISE,
    OCLA_FAMILY_REDUCTIONS,
    OCLA_FAMILY_NORMS,
    OCLA_FAMILY_PRODUCTS,
    OCLA_FAMILY_BLAS,
    OCLA_FAMILY_LEAST_SQUARES,
    OCLA_FAMILY_COUNT
} ocla_family;

/* "emulated", "least squares" and so on; "invalid" for a value that is none. */
OCLA_API const char *ocla_support_name(ocla_support support);
OCLA_API const char *ocla_family_name(ocla_family family);

typedef struct ocla_settings {
    ocla_support f64;          /* how f64 and c128 are computed */
    ocla_kernel_style kernels; /* never OCLA_KERNELS_AUTO */
    bool tensor_cores;         /* products use them, if a self-test passes */
    char profile[128];         /* the name of the tuning in use */
} ocla_settings;

OCLA_API ocla_status ocla_context_settings(ocla_context *context, ocla_settings *settings);

/* The text lasts as long as the library is loaded. */
typedef struct ocla_capability {
    ocla_support support;
    const char *route; /* the algorithm, or "none" */
    const char *reason;
} ocla_capability;

/* How a family of operations serves operands of one dtype. The route is that of the family's
 * typical call on 1024 x 1024 matrices: ocla_add, ocla_sum, ocla_norm, ocla_matmul, ocla_gemm or
 * ocla_lstsq. Nothing is compiled or run. For any other call, see ocla_rehearsal_begin. */
OCLA_API ocla_status ocla_context_capability(ocla_context *context, ocla_family family,
                                             ocla_dtype dtype, ocla_capability *capability);

#endif
