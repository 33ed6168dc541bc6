/* Choosing a product's kernel, dividing its K, and deciding how its operands are read. */
#include "plan/product_plan.h"

#include "base/arithmetic.h"
#include "base/dtype.h"

/* What the sums of splits may take, and packed pieces beyond twice the output's size. */
enum { STAGING_BYTES = 20 << 20, PIECES_BYTES = 32 << 20 };

static int64_t output_size(const product *p)
{
    return p->size[GROUP_M] * p->size[GROUP_N] * p->size[GROUP_BATCH];
}

const char *product_why_not_clblast(const product *p, const device_traits *traits)
{
    const int64_t m = p->size[GROUP_M], n = p->size[GROUP_N];
    if (traits->route == OCLA_ROUTE_OWN)
        return "our kernels were asked for";
    for (int operand = 0; operand < WALK_OPERANDS; operand++)
        if (p->operands[operand].dtype != p->working || dtype_is_integer(p->working))
            return "CLBlast does not compute in these dtypes";
    for (int group = 0; group < GROUP_COUNT; group++)
        if (p->groups[group].count > 1)
            return "the axes do not merge into matrices";
    if (traits->route == OCLA_ROUTE_CLBLAST)
        return NULL;
    const dtype_profile *profile = profile_for(&traits->profile, p->working);
    const bool is_gemv = m == 1 || n == 1;
    if (is_gemv ? profile->own_gemv : profile->own_gemm)
        return "the device's profile says that our kernels are faster";
    if (p->size[GROUP_K] >= 4096 && output_size(p) < (is_gemv ? 64 : 1024) * traits->compute_units)
        return "the output is too small to fill the device, and CLBlast does not split sums";
    if (p->size[GROUP_BATCH] > 1 && (is_gemv || max64(m, n) <= 16))
        return "the matrices of the batch are smaller than CLBlast's tiles";
    return NULL;
}

static bool suits_direct(const product *p, const device_traits *traits)
{
    const int64_t k = p->size[GROUP_K], narrow = min64(p->size[GROUP_M], p->size[GROUP_N]);
    const int64_t wide = max64(p->size[GROUP_M], p->size[GROUP_N]);
    if (narrow <= 4 || wide <= 16 || k <= 2)
        return true;
    if (traits->cpu_kernels)
        return wide <= 32 && k <= 64;
    return (narrow <= 16 && k <= 16) || output_size(p) * k <= TINY_PRODUCT ||
           (p->size[GROUP_BATCH] >= 32 && product_fastest_group(p, OPERAND_OUT) == GROUP_BATCH &&
            wide <= 32);
}

/* Compares estimates of the times on an H100, in microseconds. */
static bool packing_pays(const product *p, ocla_dtype dtype)
{
    const int64_t m = p->size[GROUP_M], n = p->size[GROUP_N];
    const double terms = (double)(p->size[GROUP_K] * p->size[GROUP_BATCH]);
    const double work = terms * (dtype_is_complex(dtype) ? 4 : 1);
    const double plain = work * (double)round_up(m, 32) * (double)round_up(n, 32) / 18e6;
    const double multiplying = work * (double)round_up(m, 128) * (double)round_up(n, 128) /
                               (dtype == OCLA_F16 ? 200e6 : 50e6);
    const double packing = work * (double)(min64(m, n) * 10 + max64(m, n) * 4) / 2e6;
    return 12 + multiplying + packing < plain;
}

/* Likewise for c128 as a real product, which first writes out one input twice. */
static bool expanding_pays(const product *p)
{
    const int64_t m = p->size[GROUP_M], n = p->size[GROUP_N];
    const double terms = (double)(p->size[GROUP_K] * p->size[GROUP_BATCH]);
    const double plain = terms * (double)round_up(m, 32) * (double)round_up(n, 32) / 2.2e6;
    return 30 + plain / 2 + terms * (double)min64(m, n) / 25e3 < plain;
}

product_kernel product_choose_kernel(const product *p, const device_traits *traits,
                                     bool tensor_cores)
{
    const bool has_mma = tensor_cores && p->working == OCLA_F64;
    if (suits_fitted(p, traits) && !(has_mma && min64(p->size[GROUP_M], p->size[GROUP_N]) > 32))
        return PRODUCT_FITTED;
    if (suits_direct(p, traits))
        return PRODUCT_DIRECT;
    if (traits->cpu_kernels)
        return PRODUCT_CPU;
    const ocla_dtype dtype = p->operands[OPERAND_A].dtype, out = p->operands[OPERAND_OUT].dtype;
    if (!tensor_cores || p->operands[OPERAND_B].dtype != dtype ||
        (out != dtype && out != p->working) || dtype_is_integer(dtype) ||
        dtype_widened(dtype) != p->working)
        return PRODUCT_TILED;
    if (dtype_is_double(dtype))
        return traits->soft_f64 || (dtype == OCLA_C128 && !expanding_pays(p)) ? PRODUCT_TILED
                                                                              : PRODUCT_MMA;
    for (int i = 0; i < p->groups[GROUP_K].count; i++) /* wgmma.cl reads A's terms as one run */
        if (!p->groups[GROUP_K].axes[i].stride[OPERAND_A] ||
            !p->groups[GROUP_K].axes[i].stride[OPERAND_B])
            return PRODUCT_TILED;
    const int64_t parts = dtype_is_complex(dtype) ? 2 : 1;
    const bool long_enough =
        parts * p->size[GROUP_K] >= (dtype == OCLA_F16 ? 32 : SHORTEST_SPLIT_SUM);
    return long_enough && packing_pays(p, dtype) ? PRODUCT_WGMMA : PRODUCT_TILED;
}

bool product_gains_as_real(const product *p, const device_traits *traits, product_kernel kernel)
{
    if (!dtype_is_complex(p->working) || traits_emulate(traits, p->working))
        return false;
    if (kernel != PRODUCT_DIRECT)
        return kernel != PRODUCT_TILED;
    /* On a CPU, a large input that runs along K is then read in vectors. */
    const int large = p->size[GROUP_M] > p->size[GROUP_N] ? OPERAND_A : OPERAND_B;
    return traits->cpu_kernels && p->size[large] >= 64 && product_run(p, GROUP_K, large) >= 16 &&
           p->operands[large].dtype == p->working && product_input_size(p, large) >= 1 << 18;
}

int product_max_lanes(const product *p, const device_traits *traits, int bytes)
{
    const bool has_vectors =
        p->working == OCLA_F32 || (p->working == OCLA_F64 && !traits->soft_f64);
    return has_vectors ? bytes / (int)dtype_bytes(p->working) : 1;
}

bool product_fits_one_load(const product *p, int operand, int lanes)
{
    return lanes * dtype_bytes(p->operands[operand].dtype) <= 16;
}

/* The most terms in one chunk. */
static int64_t chunk_limit(const product *p, const device_traits *traits, const product_plan *plan)
{
    const int64_t for_watchdog = traits->profile.launch_flops /
                                 (traits_emulate(traits, p->working) ? 64 : 2) / output_size(p);
    int64_t limit = max64(for_watchdog / plan->splits, 256);
    if (!traits->cpu_kernels)
        limit = min64(limit, (int64_t)traits->profile.depth * plan->team);
    if (plan->kernel == PRODUCT_WGMMA) {
        const int64_t room = max64(PIECES_BYTES, 2 * output_size(p) * dtype_bytes(p->working));
        const int64_t per_term = round_up(p->size[GROUP_N], plan->tile.n) * p->size[GROUP_BATCH] *
                                 (p->operands[OPERAND_B].dtype == OCLA_F16 ? 2 : 6);
        limit = min64(limit, max64(room / per_term / plan->splits, 512));
    }
    return min64(limit, 1 << 20); /* far short of the 2^24 at which a sum of ones stalls */
}

static void divide_k(const product *p, const device_traits *traits, product_plan *plan)
{
    const int64_t k = p->size[GROUP_K], out_bytes = output_size(p) * dtype_bytes(p->working);
    const int64_t room = min64(STAGING_BYTES, traits->max_allocation);
    plan->splits = clamp64(min64(plan->splits, room / out_bytes), 1, traits->profile.depth);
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

/* RUNS_ALIGNED if an operand can be read or written along a group in aligned vectors. With `padded`
 * the last of them may pass the group's end. */
static int aligned_access(const product *p, int group, int operand, int lanes, bool padded)
{
    const int64_t run = product_run(p, group, operand);
    const bool whole = run % lanes == 0 || (padded && run == p->size[group]);
    return whole && product_is_aligned(p, group, operand, lanes) ? RUNS_ALIGNED : RUNS_SCATTERED;
}

/* The direct kernel also takes runs that are not aligned. A CPU does not tell the two apart. */
static int direct_access(const product *p, const device_traits *traits, int group, int operand,
                         int lanes)
{
    if (!traits->cpu_kernels && aligned_access(p, group, operand, lanes, false))
        return RUNS_ALIGNED;
    const int64_t run = product_run(p, group, operand);
    return run % lanes == 0 || (run == p->size[group] && run > lanes) ? RUNS_DENSE : RUNS_SCATTERED;
}

static void plan_direct_access(const product *p, const device_traits *traits, product_plan *plan)
{
    const bool along_k = plan->inputs[OPERAND_B].along_k;
    const int lanes = plan->lanes, a_access = direct_access(p, traits, GROUP_K, OPERAND_A, lanes);
    plan->inputs[OPERAND_A].along_k = false;
    plan->inputs[OPERAND_A].access =
        along_k || a_access == RUNS_ALIGNED ? a_access : RUNS_SCATTERED;
    plan->inputs[OPERAND_B].access =
        direct_access(p, traits, along_k ? GROUP_K : GROUP_N, OPERAND_B, lanes);
    plan->out_access =
        along_k ? RUNS_SCATTERED : direct_access(p, traits, GROUP_N, OPERAND_OUT, lanes);
}

static void plan_tile_access(const product *p, product_plan *plan)
{
    const bool wgmma = plan->kernel == PRODUCT_WGMMA;
    for (int side = 0; side < 2; side++) {
        operand_plan *input = &plan->inputs[side];
        const bool streams = wgmma && side == OPERAND_A;
        const int lanes = wgmma ? 16 / (int)dtype_bytes(p->operands[side].dtype) : plan->lanes;
        input->along_k = streams || product_fastest_group(p, side) != side;
        input->access = !product_fits_one_load(p, side, lanes)
                            ? RUNS_SCATTERED
                            : aligned_access(p, input->along_k ? GROUP_K : side, side, lanes,
                                             p->padded[side] && (streams || !input->along_k));
    }
    plan->out_access = aligned_access(p, GROUP_N, OPERAND_OUT, plan->lanes, false);
    plan->out_by_rows = wgmma && product_run(p, GROUP_N, OPERAND_OUT) >= 32;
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
