/* Measuring a device, so that products take its fastest routes and tiles. */
#ifndef OCLINALG_TUNE_H
#define OCLINALG_TUNE_H

#include <oclinalg/context.h>

/* Told of each step before it starts, as in "f32 tile 128 x 64", and of the fraction of all that is
 * done. Returning false cancels the tuning, which then gives OCLA_ERROR_CANCELLED. */
typedef bool ocla_tune_progress(const char *step, double done, void *user);

/* {0}, like NULL, gives the defaults. */
typedef struct ocla_tune_options {
    ocla_dtype dtype; /* tune only this one of f32, f64, c64 and c128 */
    int64_t max_size; /* of the square matrices that are timed: 64 to 4096, the default */
    ocla_tune_progress *progress;
    void *user;
} ocla_tune_options;

/* Rates are in GFLOP/s, and 0 for a route that failed or gave a wrong result. */
typedef struct ocla_tuned_dtype {
    ocla_dtype dtype;
    int64_t size;
    double own_gemm, clblast_gemm, own_gemv, clblast_gemv;
    int tile_m, tile_n, tile_k;
    int rejected; /* tiles that failed or gave a wrong result */
} ocla_tuned_dtype;

typedef struct ocla_tune_report {
    char path[4096]; /* of the profile */
    int count;
    ocla_tuned_dtype dtypes[4];
} ocla_tune_report;

/* Times CLBlast and our tiles in each dtype that the device computes in hardware, checks every
 * result, and saves the winners as the device's profile. This context and those opened later use
 * it. Blocks, for up to a few minutes. On failure nothing changes. `report` may be NULL. */
OCLA_API ocla_status ocla_tune(ocla_context *context, const ocla_tune_options *options,
                               ocla_tune_report *report);

#endif
