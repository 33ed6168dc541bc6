/* The devices that the OpenCL loader offers. */
#ifndef OCLINALG_DEVICE_H
#define OCLINALG_DEVICE_H

#include <oclinalg/context.h>

typedef enum ocla_device_type {
    OCLA_DEVICE_GPU,
    OCLA_DEVICE_CPU,
    OCLA_DEVICE_ACCELERATOR
} ocla_device_type;

/* "gpu", "cpu" or "accelerator"; "invalid" for a value that is no type. */
OCLA_API const char *ocla_device_type_name(ocla_device_type type);

/* What a device's driver says of it. <oclinalg/capabilities.h> says what the library makes of that.
 */
typedef struct ocla_device_info {
    int index; /* its place among the devices of all platforms; what OCLA_DEVICE=N selects */
    ocla_device_type type;
    char name[128], vendor[128], platform[128], version[128], driver[128];
    uint64_t global_memory, max_allocation, local_memory; /* bytes */
    int compute_units, clock_mhz, max_group_size;
    int vector_bytes;   /* the width of its native float vectors */
    bool shared_memory; /* it works in the host's memory */
    bool fp64, fp16, f32_subnormals;
    bool f32_exact_division; /* its f32 division and square root can round correctly */
    const char *obstacle;    /* why the library cannot use it, or NULL; never freed */
} ocla_device_info;

/* Counts the devices of every working platform. Finding none is OCLA_ERROR_NO_DEVICE. */
OCLA_API ocla_status ocla_device_count(int *count);
OCLA_API ocla_status ocla_device_describe(int index, ocla_device_info *info);
/* The index of the device that ocla_open chooses when its option `device` is `selector`. */
OCLA_API ocla_status ocla_device_find(const char *selector, int *index);
OCLA_API ocla_status ocla_context_device(ocla_context *context, ocla_device_info *info);

#endif
