/* A device's profile: what was measured on it, as data. Profiles are JSON, and are applied in
 * layers, each of which sets only what it names. */
#ifndef PLAN_PROFILE_H
#define PLAN_PROFILE_H

#include <oclinalg/device.h>

enum { PROFILE_FORMAT = 1 };
#define TUNED_PROFILE_NAME "tuned"

/* A work-group sums m x n outputs, k terms at a time, and a work-item item_m x item_n of them.
 * In the CPU style item_n counts vectors. */
typedef struct tile_shape {
    int m, n, k, item_m, item_n;
} tile_shape;

typedef struct dtype_profile {
    bool own_gemm, own_gemv; /* our kernels are faster than CLBlast's */
    tile_shape gpu_tile, cpu_tile;
} dtype_profile;

typedef struct device_profile {
    char name[32]; /* of the last layer: a shipped file's, or TUNED_PROFILE_NAME */
    bool cpu_kernels;
    bool tensor_cores;    /* Hopper's. Only a shipped profile can set this */
    int depth;            /* the most terms that a GPU-style work-item adds in one launch */
    int64_t launch_flops; /* the most work in one launch, to stay clear of display watchdogs */
    dtype_profile dtypes[OCLA_C128 - OCLA_F32 + 1];
} device_profile;

/* The entry for f32, f64, c64 or c128; integers take that of the real dtype of their size. */
const dtype_profile *profile_for(const device_profile *profile, ocla_dtype working);

/* Applies each shipped profile that matches the device. */
ocla_status profile_from_shipped(const ocla_device_info *device, device_profile *profile);
/* Applies a tuned profile. False, with nothing changed, if it is damaged, of a later format, or
 * for another device. */
bool profile_apply_tuned(const ocla_device_info *device, const char *text, size_t length,
                         device_profile *profile);
/* The text of a tuned profile, for the caller to free; NULL if memory ran out. */
char *profile_format(const ocla_device_info *device, const device_profile *profile);

#endif
