/* What planning needs to know of a device, with the context's options applied. */
#ifndef PLAN_TRAITS_H
#define PLAN_TRAITS_H

#include "base/dtype.h"
#include "plan/profile.h"

/* No work-item of a GPU-style kernel runs more loop iterations than this in one launch, counting
 * all its loops. llvmpipe cuts loops short at 65535, and display watchdogs kill long kernels. */
enum { GPU_LOOP_BUDGET = 1 << 15 };

typedef struct device_traits {
    bool cpu_kernels;  /* one work-item to a group, with vectors and long loops */
    bool soft_f64;     /* f64 arithmetic, where it is allowed, is done in software */
    bool tensor_cores; /* the profile names them, and the options allow them */
    bool llvmpipe;     /* Mesa's software device, which has faults of its own */
    int compute_units;
    int max_group_size; /* a power of two, and perhaps 1 */
    int vector_bytes;   /* 16, 32 or 64 */
    int64_t local_memory, max_allocation;
    ocla_route route;
    device_profile profile;
} device_traits;

/* The group size that suits most kernels: 1 for the CPU style, else up to 256. */
static inline int traits_group_size(const device_traits *traits)
{
    return traits->cpu_kernels ? 1 : traits->max_group_size < 256 ? traits->max_group_size : 256;
}

/* Whether arithmetic in a working dtype is software f64. */
static inline bool traits_emulate(const device_traits *traits, ocla_dtype working)
{
    return traits->soft_f64 && dtype_is_double(working);
}

#endif
