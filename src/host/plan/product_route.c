/* Choosing between CLBlast and our product kernels, and among those. */
#include "plan/product_plan.h"

#include "base/arithmetic.h"
#include "base/dtype.h"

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
    if (p->size[GROUP_K] >= 4096 &&
        product_output_size(p) < (is_gemv ? 64 : 1024) * traits->compute_units)
        return "the output is too small to fill the device, and CLBlast does not split sums";
    if (p->size[GROUP_BATCH] > 1 && (is_gemv || max64(m, n) <= 16))
        return "the matrices of the batch are smaller than CLBlast's tiles";
    return NULL;
}

/* Whether the matrices are too small for a GPU's tiles. Without vectors the direct kernel loads
 * more for each multiplication, so tiles are better until half of each would be empty. */
static bool wastes_tiles(const product *p, const device_traits *traits)
{
    const int64_t m = p->size[GROUP_M], n = p->size[GROUP_N], k = p->size[GROUP_K];
    if (product_max_lanes(p, traits, 16) > 1 || traits_emulate(traits, p->working))
        return max64(m, n) <= 16 || (min64(m, n) <= 16 && k <= 16);
    return k <= (max64(m, n) <= 40 ? 64 : 16) && round_up(m, 16) * round_up(n, 16) >= 2 * m * n;
}

static bool suits_direct(const product *p, const device_traits *traits)
{
    const int64_t k = p->size[GROUP_K], narrow = min64(p->size[GROUP_M], p->size[GROUP_N]);
    const int64_t wide = max64(p->size[GROUP_M], p->size[GROUP_N]);
    if (narrow <= 4 || k <= 2)
        return true;
    if (traits->cpu_kernels)
        return wide <= 16 || (wide <= 32 && k <= 64);
    const int64_t tiny = dtype_is_double(p->working) ? TINY_PRODUCT / 4 : TINY_PRODUCT;
    return wastes_tiles(p, traits) || product_output_size(p) * k <= tiny ||
           (p->size[GROUP_BATCH] >= 32 && product_fastest_group(p, OPERAND_OUT) == GROUP_BATCH &&
            wide <= 32);
}

/* For f32 and c64. Compares estimates of the times on an H100, in microseconds. */
static bool repays_splitting(const product *p, ocla_dtype dtype)
{
    const int64_t m = p->size[GROUP_M], n = p->size[GROUP_N];
    const int64_t parts = dtype_is_complex(dtype) ? 2 : 1;
    const double work = (double)(p->size[GROUP_K] * p->size[GROUP_BATCH] * parts * parts);
    const double plain = work * (double)round_up(m, 32) * (double)round_up(n, 32) / 18e6;
    const double multiplying = work * (double)round_up(m, 128) * (double)round_up(n, 128) / 50e6;
    const double packing = work * (double)(min64(m, n) * 10 + max64(m, n) * 4) / 2e6;
    const double launching = 12 * (double)parts;
    return parts * p->size[GROUP_K] >= SHORTEST_SPLIT_SUM &&
           launching + multiplying + packing < plain;
}

static bool repays_mma_f16(const product *p)
{
    const int64_t k = p->size[GROUP_K];
    return k >= 32 && product_output_size(p) >= (1 << 25) / k;
}

/* wgmma.cl multiplies f16 faster than mma.cl, but packs an input first. */
static bool repays_packing_f16(const product *p)
{
    const int64_t k = p->size[GROUP_K];
    return min64(p->size[GROUP_M], p->size[GROUP_N]) >= 256 && k >= 128 &&
           product_output_size(p) >= (INT64_C(1) << 31) / k;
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
        return traits->soft_f64 ? PRODUCT_TILED : PRODUCT_MMA;
    const bool half = dtype == OCLA_F16;
    const product_kernel unpacked = half && repays_mma_f16(p) ? PRODUCT_MMA : PRODUCT_TILED;
    for (int i = 0; i < p->groups[GROUP_K].count; i++) /* wgmma.cl reads A's terms as one run */
        if (!p->groups[GROUP_K].axes[i].stride[OPERAND_A] ||
            !p->groups[GROUP_K].axes[i].stride[OPERAND_B])
            return unpacked;
    return (half ? repays_packing_f16(p) : repays_splitting(p, dtype)) ? PRODUCT_WGMMA : unpacked;
}

bool product_gains_as_real(const product *p, const device_traits *traits, product_kernel kernel)
{
    if (!dtype_is_complex(p->working) || traits_emulate(traits, p->working))
        return false;
    if (kernel != PRODUCT_DIRECT)
        return kernel == PRODUCT_CPU || kernel == PRODUCT_WGMMA;
    /* On a CPU, a large input that runs along K is then read in vectors. */
    const int large = p->size[GROUP_M] > p->size[GROUP_N] ? OPERAND_A : OPERAND_B;
    return traits->cpu_kernels && p->size[large] >= 64 && product_run(p, GROUP_K, large) >= 16 &&
           p->operands[large].dtype == p->working && product_input_size(p, large) >= 1 << 18;
}

/* It reads in vectors a large input that runs along its own side. The sums must take no more
 * memory than that input does. */
bool product_gains_parted(const product *p, const device_traits *traits, product_kernel kernel)
{
    const int large = p->size[GROUP_M] > p->size[GROUP_N] ? OPERAND_A : OPERAND_B;
    const int64_t few = p->size[1 - large];
    return (kernel == PRODUCT_DIRECT || kernel == PRODUCT_CPU) && traits->cpu_kernels &&
           dtype_is_complex(p->working) && !traits_emulate(traits, p->working) &&
           p->operands[large].dtype == p->working && product_run(p, large, large) >= 4 * few &&
           p->size[GROUP_K] >= 2 * few && product_input_size(p, large) >= 1 << 16 &&
           !product_is_tangled(p, true);
}
