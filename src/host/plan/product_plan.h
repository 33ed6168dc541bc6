/* How a product is to be computed by our kernels: which one, on what tiles, in how many parts. */
#ifndef PLAN_PRODUCT_PLAN_H
#define PLAN_PRODUCT_PLAN_H

#include "plan/product.h"
#include "plan/traits.h"
#include "shared/product_fit.h"

/* The fewest f32 terms for which the tensor cores are as accurate as a plain loop. */
enum { SHORTEST_SPLIT_SUM = 256 };
/* The most multiplications that take a GPU less time than their launch. */
enum { TINY_PRODUCT = 1 << 21 };

typedef enum product_kernel {
    PRODUCT_DIRECT,
    PRODUCT_TILED,
    PRODUCT_CPU,
    PRODUCT_MMA,   /* tensor cores, on f16, f64 or c128 as it lies */
    PRODUCT_WGMMA, /* tensor cores, on f16 or f32 with B packed */
    PRODUCT_FITTED
} product_kernel;

static inline bool product_uses_tensor_cores(product_kernel kernel)
{
    return kernel == PRODUCT_MMA || kernel == PRODUCT_WGMMA;
}

typedef struct operand_plan {
    bool repack;  /* copy it first, in the direction that `along_k` then gives */
    bool along_k; /* neighbouring loads differ in k, not in m or n */
    int access;   /* a RUNS_ value */
    /* Where the output wants one axis innermost and this input another, 2^twist steps of the first
     * come innermost and the second follows. The loads then take the lines in the other order. */
    int twist;
} operand_plan;

typedef struct product_plan {
    product_kernel kernel;
    tile_shape tile; /* for the direct kernel, m and n are one work-item's */
    int lanes, group_size;
    int stages;       /* tensor cores: panels in flight */
    int panel_n;      /* CPU: the most columns that tile.n may be with the same kernel */
    int matrices;     /* of the batch, in one tile */
    int team;         /* direct: work-items that share a sum */
    int ahead;        /* direct: the steps of a sum that are loaded before they are needed */
    bool batch_first; /* direct: neighbouring work-items differ in their place in the batch */
    operand_plan inputs[2];
    int out_access;
    bool out_by_rows; /* tensor cores: a warp writes one row at a time */
    /* K is summed in passes, one launch each, of `splits` parallel chunks of `chunk` terms. If
     * `staged`, the splits are summed apart in the working dtype, and then added in order. */
    int64_t splits, chunk;
    bool staged;
} product_plan;

/* Why our kernels should take a product; NULL if it goes to CLBlast where CLBlast can serve. */
const char *product_why_not_clblast(const product *p, const device_traits *traits);

/* The kernel for an arranged product, which may take a complex one in its real form.
 * `tensor_cores` allows them. */
product_kernel product_choose_kernel(const product *p, const device_traits *traits,
                                     bool tensor_cores);

/* Whether it is complex, and the kernel would run its real form faster. */
bool product_gains_as_real(const product *p, const device_traits *traits, product_kernel kernel);
/* Likewise for the real form that keeps the parts of the smaller input apart. */
bool product_gains_parted(const product *p, const device_traits *traits, product_kernel kernel);

/* Plans everything but how the operands are read, and may rearrange the product to suit. */
void product_plan_work(product *p, const device_traits *traits, product_kernel kernel,
                       product_plan *plan);
/* Completes the plan, once the inputs have been repacked as it asks. */
void product_plan_access(const product *p, const device_traits *traits, product_plan *plan);

/* The portable kernel on the tiles of an f32 tensor-core plan, for those that it refuses. */
product_plan product_plan_repair(const product *p, const product_plan *plan);

/* For a pass over this many terms, whose splits' outputs lie `split_stride` apart. */
product_fit product_fit_of(const product *p, const product_plan *plan, int64_t terms,
                           int64_t split_stride);

bool suits_fitted(const product *p, const device_traits *traits);
/* The parts of product_plan_work. Each sets `splits` to the number that would fill the device. */
void plan_direct(product *p, const device_traits *traits, product_plan *plan);
void plan_fitted(const product *p, const device_traits *traits, product_plan *plan);
void plan_tiles(product *p, const device_traits *traits, product_plan *plan);
/* RUNS_ALIGNED if an operand can be read or written along a group in aligned vectors. With `padded`
 * the last of them may pass the group's end. */
int product_aligned_access(const product *p, int group, int operand, int lanes, bool padded);
/* Two kernels' parts of product_plan_access. */
void plan_direct_access(const product *p, const device_traits *traits, product_plan *plan);
void plan_fitted_access(const product *p, product_plan *plan);
/* The most splits whose sums there is room for. */
int64_t product_most_splits(const product *p);
/* The elements of an input that a tile kernel would load at once. */
int product_input_lanes(const product *p, int side, const product_plan *plan);
/* Whether a GPU loads this many of an operand's elements at once. */
bool product_fits_one_load(const product *p, int operand, int lanes);
/* The most lanes that the scalar layer has for the working dtype in `bytes`. */
int product_max_lanes(const product *p, const device_traits *traits, int bytes);

#endif
