/* Dividing a product's K, and deciding how its operands are read. */
#include "plan/product_plan.h"

#include "base/arithmetic.h"
#include "base/dtype.h"

/* What the sums of splits may take, and packed pieces beyond twice the output's size. */
enum { STAGING_BYTES = 20 << 20, PIECES_BYTES = 32 << 20 };

int product_max_lanes(const product *p, const device_traits *traits, int bytes)
{
    const bool has_vectors =
        p->working == OCLA_F32 || (p->working == OCLA_F64 && !traits->soft_f64);
    return has_vectors ? bytes / (int)dtype_bytes(p->working) : 1;
}

int product_input_lanes(const product *p, int side, const product_plan *plan)
{
    return product_uses_tensor_cores(plan->kernel) ? 16 / (int)dtype_bytes(p->operands[side].dtype)
                                                   : plan->lanes;
}

bool product_fits_one_load(const product *p, int operand, int lanes)
{
    return lanes * dtype_bytes(p->operands[operand].dtype) <= 16;
}

/* The most terms in one chunk. */
static int64_t chunk_limit(const product *p, const device_traits *traits, const product_plan *plan)
{
    const int64_t for_watchdog = traits->profile.launch_flops /
                                 (traits_emulate(traits, p->working) ? 64 : 2) /
                                 product_output_size(p);
    int64_t limit = max64(for_watchdog / plan->splits, 256);
    if (!traits->cpu_kernels)
        limit = min64(limit, (int64_t)traits->profile.depth * plan->team);
    if (plan->kernel == PRODUCT_WGMMA) {
        const int64_t room =
            max64(PIECES_BYTES, 2 * product_output_size(p) * dtype_bytes(p->working));
        const int64_t per_term = round_up(p->size[GROUP_N], plan->tile.n) * p->size[GROUP_BATCH] *
                                 (p->operands[OPERAND_B].dtype == OCLA_F16 ? 2 : 6);
        limit = min64(limit, max64(room / per_term / plan->splits, 512));
    }
    return min64(limit, 1 << 20); /* far short of the 2^24 at which a sum of ones stalls */
}

int64_t product_most_splits(const product *p)
{
    return max64(STAGING_BYTES / (product_output_size(p) * dtype_bytes(p->working)), 1);
}

static void divide_k(const product *p, const device_traits *traits, product_plan *plan)
{
    const int64_t k = p->size[GROUP_K],
                  out_bytes = product_output_size(p) * dtype_bytes(p->working);
    const int64_t most = min64(product_most_splits(p), traits->max_allocation / out_bytes);
    plan->splits = clamp64(min64(plan->splits, most), 1, traits->profile.depth);
    const int64_t passes = divide_up(divide_up(k, plan->splits), chunk_limit(p, traits, plan));
    const int64_t grain = plan->kernel == PRODUCT_DIRECT ? plan->lanes : plan->tile.k;
    plan->chunk = round_up(divide_up(k, passes * plan->splits), grain);
    plan->splits = min64(plan->splits, divide_up(k, plan->chunk));
    /* Sums that return to memory on their way must not be rounded to a narrower dtype there. */
    const bool revisits = passes > 1 || (plan->kernel == PRODUCT_CPU && k > plan->tile.k);
    plan->staged = plan->splits > 1 || (revisits && p->operands[OPERAND_OUT].dtype == OCLA_F16);
}

void product_plan_work(product *p, const device_traits *traits, product_kernel kernel,
                       product_plan *plan)
{
    *plan = (product_plan){.kernel = kernel, .matrices = 1, .team = 1};
    if (kernel == PRODUCT_DIRECT)
        plan_direct(p, traits, plan);
    else if (kernel == PRODUCT_FITTED)
        plan_fitted(p, traits, plan);
    else
        plan_tiles(p, traits, plan);
    divide_k(p, traits, plan);
}

int product_aligned_access(const product *p, int group, int operand, int lanes, bool padded)
{
    const int64_t run = product_run(p, group, operand);
    const bool whole = run % lanes == 0 || (padded && run == p->size[group]);
    return whole && product_is_aligned(p, group, operand, lanes) ? RUNS_ALIGNED : RUNS_SCATTERED;
}

static void plan_tile_access(const product *p, product_plan *plan)
{
    const bool wgmma = plan->kernel == PRODUCT_WGMMA;
    for (int side = 0; side < 2; side++) {
        operand_plan *input = &plan->inputs[side];
        const bool streams = wgmma && side == OPERAND_A;
        const int lanes = product_input_lanes(p, side, plan);
        input->along_k = streams || product_fastest_group(p, side) != side;
        /* mma.cl cuts a long load short at the edge. */
        const bool padded = (plan->kernel == PRODUCT_MMA && lanes > 2) ||
                            (p->padded[side] && (streams || !input->along_k));
        input->access =
            !product_fits_one_load(p, side, lanes)
                ? RUNS_SCATTERED
                : product_aligned_access(p, input->along_k ? GROUP_K : side, side, lanes, padded);
    }
    plan->out_access = product_aligned_access(p, GROUP_N, OPERAND_OUT, plan->lanes, false);
    /* After the long sums of mma.cl, aligned pairs are written fast enough from where they are. */
    const bool in_place = !wgmma && plan->lanes > 1 && plan->out_access && plan->chunk >= 256;
    plan->out_by_rows = product_uses_tensor_cores(plan->kernel) && !in_place &&
                        min64(plan->tile.n, product_run(p, GROUP_N, OPERAND_OUT)) >= 32;
}

void product_plan_access(const product *p, const device_traits *traits, product_plan *plan)
{
    if (plan->kernel == PRODUCT_DIRECT)
        plan_direct_access(p, traits, plan);
    else if (plan->kernel == PRODUCT_CPU) /* it finds the vectors as it runs */
        plan->inputs[OPERAND_A].along_k = product_fastest_group(p, OPERAND_A) != GROUP_M;
    else if (plan->kernel == PRODUCT_FITTED)
        plan_fitted_access(p, plan);
    else
        plan_tile_access(p, plan);
}

product_plan product_plan_repair(const product *p, const product_plan *plan)
{
    product_plan repair = *plan;
    repair.kernel = PRODUCT_TILED;
    repair.tile = plan->tile.n == 128
                      ? (tile_shape){plan->tile.m, 128, 8, 8, 8}
                      : (tile_shape){plan->tile.m, plan->tile.n, 8, 4, plan->tile.n / 8};
    repair.lanes = 4;
    plan_tile_access(p, &repair);
    return repair;
}
