/* A context is one device, one in-order queue, and the arrays and kernels that live there.
 * Any thread may use any context; calls on one context take turns. */
#ifndef OCLINALG_CONTEXT_H
#define OCLINALG_CONTEXT_H

#include <oclinalg/core.h>

typedef struct ocla_context ocla_context;

/* How f64 and c128 are computed. */
typedef enum ocla_fp64_policy {
    OCLA_FP64_AUTO,    /* in hardware where there is any, else in software */
    OCLA_FP64_NATIVE,  /* in hardware, else OCLA_ERROR_UNSUPPORTED */
    OCLA_FP64_EMULATE, /* in software, on any device */
    OCLA_FP64_DEMOTE   /* in f32; arrays keep their dtype */
} ocla_fp64_policy;

/* Who serves the calls that both CLBlast and our kernels get right. */
typedef enum ocla_route {
    OCLA_ROUTE_AUTO, /* CLBlast, unless the shape or the device's profile favours our kernels */
    OCLA_ROUTE_CLBLAST,
    OCLA_ROUTE_OWN
} ocla_route;

/* Which family of our kernels runs. */
typedef enum ocla_kernel_style {
    OCLA_KERNELS_AUTO,
    OCLA_KERNELS_GPU, /* many work-items with little work each */
    OCLA_KERNELS_CPU  /* one work-item to a group, with vectors and long loops */
} ocla_kernel_style;

typedef enum ocla_vendor_policy {
    OCLA_VENDOR_AUTO, /* tensor cores, on the devices where they pass a self-test */
    OCLA_VENDOR_OFF   /* portable OpenCL C only */
} ocla_vendor_policy;

/* A zeroed field takes the environment variable named beside it, if that is set. */
typedef struct ocla_options {
    /* OCLA_DEVICE: an index, "gpu", "cpu", "accelerator", or part of a device's or platform's name
     * in any letter case. By default the best GPU, else a CPU. */
    const char *device;
    ocla_fp64_policy fp64;                  /* OCLA_FP64: auto, native, emulate, demote */
    ocla_route route;                       /* OCLA_ROUTE: auto, clblast, own */
    ocla_kernel_style kernels;              /* OCLA_KERNELS: auto, gpu, cpu */
    ocla_vendor_policy vendor_instructions; /* OCLA_VENDOR_INSTRUCTIONS: auto, off */
    uint64_t budget;                        /* OCLA_BUDGET: bytes of device memory; see memory.h */
    bool statistics;                        /* time every operation on the device */
} ocla_options;

/* Opens a device. `options` may be NULL. On failure *context is NULL. */
OCLA_API ocla_status ocla_open(const ocla_options *options, ocla_context **context);

/* Waits for queued work, then frees the context and every array in it. NULL is ignored. No other
 * thread may be using the context. */
OCLA_API void ocla_close(ocla_context *context);

/* Blocks until all queued work is done. */
OCLA_API ocla_status ocla_sync(ocla_context *context);

#endif
