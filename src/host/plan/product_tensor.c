/* Planning for the kernels that use tensor cores. */
#include "plan/product_tiles.h"

#include "base/arithmetic.h"
#include "base/dtype.h"

/* Starting and finishing an f32 tile of wgmma.cl costs about as much as this many of its terms. */
enum { WGMMA_OVERHEAD = 192 };

/* Short sums need several work-groups on a compute unit, so that one's writes overlap. Two groups
 * of the middle size fit only if they move whole vectors, and so need fewer registers. */
static tile_shape largest_mma_tile(const product *p, int lanes)
{
    const int64_t k = p->size[GROUP_K];
    bool aligned = true;
    for (int operand = 0; operand < WALK_OPERANDS; operand++)
        aligned &= !is_unaligned(p, operand, lanes);
    if (k >= (aligned ? 256 : 96))
        return (tile_shape){.m = 128, .n = 64 * lanes};
    return (tile_shape){.m = 64, .n = aligned ? 64 * lanes : 64};
}

/* As many as local memory has room for, or for f16 that is loaded singly, the registers. */
static int mma_stage_terms(const product *p, int area)
{
    const int64_t k = p->size[GROUP_K];
    if (p->working == OCLA_C128)
        return area > 64 * 64 ? 16 : 8;
    if (p->working == OCLA_F64)
        return k >= 512 ? 32 : round_up(k, 8) * 9 < round_up(k, 16) * 8 ? 8 : 16;
    if (is_unaligned(p, OPERAND_A, 8) || is_unaligned(p, OPERAND_B, 8))
        return k < 96 ? 16 : 32;
    return k >= 512 ? 64 : 32;
}

void plan_mma(const product *p, const device_traits *traits, product_plan *plan)
{
    const int64_t k = p->size[GROUP_K];
    tile_shape *tile = &plan->tile;
    plan->lanes = dtype_is_complex(p->working) ? 1 : 2;
    *tile = largest_mma_tile(p, plan->lanes);
    fit_tile(p, traits, plan);
    const int area = tile->m * tile->n;
    tile->item_m = tile->m == 96 ? 48 : area >= 128 * 96 ? 64 : (int)min64(tile->m, 32);
    tile->item_n = tile->n == 96 ? 24 : (int)min64(tile->n, 32);
    /* A side of 96 spaces a work-item's loads unevenly, which takes registers, so it has fewer. */
    const int warps = tile->m == 96 || tile->n == 96 ? 8 : 4;
    while (area < warps * tile->item_m * tile->item_n && tile->item_n % 16 == 0)
        tile->item_n /= 2;
    tile->k = mma_stage_terms(p, area);
    plan->stages = 3;
    plan->group_size = 32 * area / (tile->item_m * tile->item_n);
    const int64_t resident = k >= 512 ? 256 / (tile->m + tile->n) : 2;
    plan->splits = choose_splits(p, tile, traits->compute_units * resident, 96);
}

/* Whether wgmma.cl can read a side as A where it lies. */
static bool streams_as_rows(const product *p, int side)
{
    const int lanes = 16 / (int)dtype_bytes(p->operands[side].dtype);
    if (p->groups[GROUP_K].count > 1)
        return false;
    if (product_aligned_access(p, GROUP_K, side, lanes, false))
        return true;
    /* Single values load slowly, so a copy pays if each is used often. */
    const int64_t run = max64(product_run(p, side, side), product_run(p, GROUP_K, side));
    return p->operands[side].dtype == OCLA_F32 && run >= 8 && p->size[1 - side] <= 1280;
}

/* In terms of the widest tile. A third of its time goes on A, whatever its width. */
static int64_t wgmma_cost(const product *p, const tile_shape *tile, int64_t splits, int64_t units)
{
    const int64_t each = p->size[GROUP_K] / splits * (tile->n + 64) / 192 + WGMMA_OVERHEAD;
    return divide_up(tile_count(p, tile) * splits, units) * each + (splits > 1 ? SUM_OF_SPLITS : 0);
}

/* Narrower f32 tiles may fill the device better, if by enough to repay compiling them. */
static void narrow_wgmma(const product *p, const device_traits *traits, product_plan *plan)
{
    const int64_t units = traits->compute_units;
    int64_t least = wgmma_cost(p, &plan->tile, plan->splits, units) * 31 / 32;
    for (int n = 96; n >= 64; n -= 32) {
        tile_shape tile = plan->tile;
        tile.n = tile.item_n = n;
        const int64_t splits = choose_splits(p, &tile, units, WGMMA_OVERHEAD);
        const int64_t cost = wgmma_cost(p, &tile, splits, units);
        if (cost < least) {
            plan->tile = tile;
            plan->splits = splits;
            least = cost;
        }
    }
}

void plan_wgmma(product *p, const device_traits *traits, product_plan *plan)
{
    const bool half = p->operands[OPERAND_A].dtype == OCLA_F16;
    /* In bytes moved for each element, packing B costs 10 and repacking A costs 8. */
    const int64_t m = p->size[GROUP_M], n = p->size[GROUP_N];
    const int64_t as_is = 10 * n + (streams_as_rows(p, OPERAND_A) ? 0 : 8 * m);
    const int64_t swapped = 10 * m + (streams_as_rows(p, OPERAND_B) ? 0 : 8 * n);
    if ((as_is - swapped) * p->size[GROUP_K] > 4 * m * n)
        product_swap(p);
    plan->tile = half ? (tile_shape){128, 256, 128, 16, 256} : (tile_shape){128, 128, 64, 16, 128};
    plan->stages = half ? 3 : 4;
    plan->lanes = 2;
    plan->group_size = 256;
    plan->splits =
        choose_splits(p, &plan->tile, traits->compute_units, half ? 512 : WGMMA_OVERHEAD);
    if (!half)
        narrow_wgmma(p, traits, plan);
    plan->inputs[OPERAND_A] =
        (operand_plan){.repack = !streams_as_rows(p, OPERAND_A), .along_k = true};
    const int fastest = product_fastest_group(p, OPERAND_B);
    plan->inputs[OPERAND_B].repack =
        fastest == GROUP_BATCH || product_run(p, fastest, OPERAND_B) < 4;
}
