/* Planning that the tile kernels share, and that of the portable one for GPUs. */
#include "plan/product_tiles.h"

#include "base/arithmetic.h"
#include "base/dtype.h"

bool is_unaligned(const product *p, int operand, int lanes)
{
    return !product_aligned_access(p, product_fastest_group(p, operand), operand, lanes, false);
}

int64_t tile_count(const product *p, const tile_shape *tile)
{
    return divide_up(p->size[GROUP_M], tile->m) * divide_up(p->size[GROUP_N], tile->n) *
           p->size[GROUP_BATCH];
}

int64_t choose_splits(const product *p, const tile_shape *tile, int64_t slots, int64_t overhead)
{
    const int64_t k = p->size[GROUP_K], tiles = tile_count(p, tile);
    const int64_t most = clamp64(k / overhead, 1, product_most_splits(p));
    int64_t best = 1, least = divide_up(tiles, slots) * (k + overhead);
    for (int64_t waves = 1; waves <= 4; waves++) {
        const int64_t splits = clamp64(waves * slots / tiles, 1, most);
        const int64_t cost =
            divide_up(tiles * splits, slots) * (k / splits + overhead) + SUM_OF_SPLITS;
        if (cost < least) {
            best = splits;
            least = cost;
        }
    }
    return best;
}

/* Edges and idle compute units favour small tiles. Loading a line costs as much as `load_cost` of
 * its outputs, which favours large ones. */
void fit_tile(const product *p, const device_traits *traits, product_plan *plan)
{
    static const int sides[] = {256, 128, 96, 64, 32, 16};
    const bool mma = plan->kernel == PRODUCT_MMA;
    /* The portable kernel needs two work-groups on a compute unit to hide its latencies. */
    const int64_t units = traits->compute_units * (mma ? 1 : 2);
    const int64_t load_cost = (mma ? 40 : 20) / (dtype_is_complex(p->working) ? 2 : 1);
    /* The larger the output, the longer a split must be to repay writing and reading it. */
    const int64_t split_terms = clamp64(p->size[GROUP_M] * p->size[GROUP_N] / 128, 256, 1024);
    const int64_t splits =
        clamp64(p->size[GROUP_K] / split_terms, 1, min64(units, product_most_splits(p)));
    const tile_shape most = plan->tile;
    double least = 0;
    for (int i = 0; i < COUNT_OF(sides) * COUNT_OF(sides); i++) {
        tile_shape tile = most;
        tile.m = sides[i / COUNT_OF(sides)];
        tile.n = sides[i % COUNT_OF(sides)];
        if (tile.m * tile.n > most.m * most.n || tile.m > max64(most.m, 128) ||
            tile.n > max64(most.n, 128) || (!mma && (tile.m == 96 || tile.n == 96)))
            continue;
        /* A work-item of a slender tile would have more loads in flight than it has registers. */
        if (!mma && max64(tile.m, tile.n) > 2 * min64(tile.m, tile.n) &&
            (tile.m != most.m || tile.n != most.n))
            continue;
        /* In long sums, the portable kernel's middling tiles are behind both their neighbours. */
        if (!mma && splits >= 8 && tile.m * tile.n > 64 * 64 && tile.m * tile.n < most.m * most.n)
            continue;
        /* Many splits can be made to fill whole waves. */
        const int64_t tiles = tile_count(p, &tile) * splits;
        const double cost = (double)(splits >= 8 ? max64(tiles, units) : round_up(tiles, units)) *
                            (double)(tile.m * tile.n + load_cost * (tile.m + tile.n));
        if (least == 0 || cost <= least) {
            plan->tile = tile;
            least = cost;
        }
    }
}

static int64_t local_bytes(const product *p, const tile_shape *tile)
{
    return (2 * tile->k * dtype_bytes(p->working) + 24) * (tile->m + tile->n + 8);
}

static void plan_portable(const product *p, const device_traits *traits, product_plan *plan)
{
    tile_shape *tile = &plan->tile;
    *tile = profile_for(&traits->profile, p->working)->gpu_tile;
    plan->lanes = product_max_lanes(p, traits, 16);
    if (traits_emulate(traits, p->working))
        *tile = (tile_shape){32, 32, 4, 2, 2}; /* arithmetic is all that costs, and is long */
    /* Short sums that are written one by one need more groups on a compute unit. */
    const bool writes_vectors =
        plan->lanes > 1 && product_run(p, GROUP_N, OPERAND_OUT) % plan->lanes == 0;
    if (p->size[GROUP_K] < 256 && !writes_vectors) {
        tile->m = (int)min64(tile->m, 64);
        tile->n = (int)min64(tile->n, 64);
    }
    fit_tile(p, traits, plan);
    if (tile->m * tile->n < 128 * 128 || p->size[GROUP_K] < 256)
        tile->item_m = (int)min64(tile->item_m, 8);
    while (tile->m * tile->n < 128 * tile->item_m * tile->item_n &&
           max64(tile->item_m, tile->item_n) > 4)
        *(tile->item_n >= tile->item_m ? &tile->item_n : &tile->item_m) /= 2;
    /* The smallest tiles still need enough work-items to hide their loads. */
    while (tile->m * tile->n < 64 * tile->item_m * tile->item_n && tile->item_m > 2)
        *(tile->item_n >= tile->item_m ? &tile->item_n : &tile->item_m) /= 2;
    plan->lanes = (int)min64(plan->lanes, min64(tile->item_m, tile->item_n));
    /* A smaller tile has the registers for more terms, and needs them in flight. */
    const int64_t k = p->size[GROUP_K];
    if (tile->m * tile->n <= (dtype_bytes(p->working) == 4 ? 64 * 64 : 32 * 16))
        tile->k = 16;
    if (round_up(k, 8) * 9 < round_up(k, tile->k) * 8)
        tile->k = 8;
    const int most = traits_group_size(traits);
    while (local_bytes(p, tile) > traits->local_memory && tile->k > 8)
        tile->k /= 2;
    while ((tile->m / tile->item_m) * (tile->n / tile->item_n) > most ||
           (local_bytes(p, tile) > traits->local_memory && tile->m > tile->item_m))
        *(tile->m / tile->item_m >= tile->n / tile->item_n ? &tile->m : &tile->n) /= 2;
    plan->group_size = (tile->m / tile->item_m) * (tile->n / tile->item_n);
    /* Further groups on a compute unit hide latency, but share its arithmetic. Four groups of 128
     * do not always have the registers. */
    const int64_t most_resident =
        plan->group_size == 128 ? 3 : max64(512 / max64(plan->group_size, 64), 1);
    const int64_t resident = k < 2048 ? max64(256 / plan->group_size, 1) : most_resident;
    plan->splits = choose_splits(p, tile, traits->compute_units * resident, 96);
}

/* Puts a short run of a side's innermost axis first, and its input's fastest axis second. */
static void twist_side(product *p, int side, int lines, operand_plan *input)
{
    walk *w = &p->groups[side], by_input = *w;
    const walk_axis first = walk_remove(w, 0);
    int run = 1;
    for (input->twist = 0; first.extent % (2 * run) == 0 && 2 * run * run < lines; input->twist++)
        run *= 2;
    if (run < 4) {
        *w = by_input;
        input->twist = 0;
        return;
    }
    walk_sort(w, side);
    by_input.count = 0;
    walk_append(&by_input, run, first.stride[0], first.stride[1], first.stride[2]);
    by_input.axes[by_input.count++] = walk_remove(w, 0);
    walk_append(&by_input, first.extent / run, first.stride[0] * run, first.stride[1] * run,
                first.stride[2] * run);
    while (w->count > 0)
        by_input.axes[by_input.count++] = walk_remove(w, 0);
    *w = by_input;
}

static bool is_f16_mma(const product *p, const product_plan *plan)
{
    return plan->kernel == PRODUCT_MMA && p->operands[OPERAND_A].dtype == OCLA_F16;
}

/* The uses of each element that repay copying an input to align it. In long sums the f64 tensor
 * cores mind only a large tile whose inputs are both read singly along K, for lack of registers. */
static int64_t uses_to_align(const product *p, int side, const product_plan *plan)
{
    if (plan->kernel == PRODUCT_CPU || !is_unaligned(p, side, product_input_lanes(p, side, plan)))
        return INT64_MAX;
    if (is_f16_mma(p, plan))
        return 64;
    if (plan->kernel != PRODUCT_MMA || p->size[GROUP_K] < 256)
        return 1024;
    const bool crowded = plan->tile.m * plan->tile.n == 128 * 128 &&
                         is_unaligned(p, OPERAND_B, plan->lanes) &&
                         product_fastest_group(p, OPERAND_A) == GROUP_K &&
                         product_fastest_group(p, OPERAND_B) == GROUP_K;
    return crowded && side == OPERAND_A ? 256 : INT64_MAX;
}

/* The output set the order of a side's axes. Where the input wants another, one of them gives way,
 * or the input is copied, whichever moves least memory. */
static void settle_side(product *p, const device_traits *traits, int side, product_plan *plan)
{
    operand_plan *input = &plan->inputs[side];
    const int64_t k = p->size[GROUP_K], uses = p->size[1 - side];
    const int fastest = product_fastest_group(p, side);
    const bool output_cares = side == product_fastest_group(p, OPERAND_OUT);
    if (fastest == side && (!output_cares || k >= 8 * uses) && product_run(p, side, side) == 1 &&
        (output_cares || uses < 8 * k)) {
        walk_sort(&p->groups[side], side);
        walk_merge(&p->groups[side]);
    }
    if (plan->kernel == PRODUCT_WGMMA)
        return;
    const int64_t run = product_run(p, fastest, side);
    const bool scattered = fastest == GROUP_BATCH || (run < 4 && p->groups[fastest].count > 1);
    const bool worth_a_launch = product_input_size(p, side) * uses >= 1 << (scattered ? 24 : 30);
    const bool twistable = scattered && fastest == side;

    input->repack = worth_a_launch && uses >= (twistable   ? 256
                                               : scattered ? 1
                                                           : uses_to_align(p, side, plan));
    input->along_k = is_f16_mma(p, plan) && fastest == GROUP_K; /* transposing f16 is slow */
    if (twistable && !input->repack && (side == OPERAND_A ? plan->tile.m : plan->tile.n) != 96)
        twist_side(p, side,
                   traits->cpu_kernels ? 16 * plan->lanes
                   : side == OPERAND_A ? plan->tile.m
                                       : plan->tile.n,
                   input);
}

void plan_tiles(product *p, const device_traits *traits, product_plan *plan)
{
    if (plan->kernel == PRODUCT_TILED)
        plan_portable(p, traits, plan);
    else if (plan->kernel == PRODUCT_MMA)
        plan_mma(p, traits, plan);
    else if (plan->kernel == PRODUCT_CPU)
        plan_cpu(p, traits, plan);
    settle_side(p, traits, OPERAND_A, plan);
    settle_side(p, traits, OPERAND_B, plan);
    if (plan->kernel == PRODUCT_WGMMA)
        plan_wgmma(p, traits, plan);
}
