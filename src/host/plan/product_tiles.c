/* Planning for the kernels that work on tiles. */
#include "plan/product_plan.h"

#include "base/arithmetic.h"
#include "base/dtype.h"

/* Adding up splits takes a launch, which costs about as much as this many terms of a tile. */
enum { SUM_OF_SPLITS = 256 };
/* Likewise for starting and finishing an f32 tile of wgmma.cl. */
enum { WGMMA_OVERHEAD = 192 };

static int64_t tile_count(const product *p, const tile_shape *tile)
{
    return divide_up(p->size[GROUP_M], tile->m) * divide_up(p->size[GROUP_N], tile->n) *
           p->size[GROUP_BATCH];
}

/* The number of splits that finishes soonest, if `slots` tiles run at once, and starting and
 * finishing a tile costs as much as `overhead` terms. */
static int64_t choose_splits(const product *p, const tile_shape *tile, int64_t slots,
                             int64_t overhead)
{
    const int64_t k = p->size[GROUP_K], tiles = tile_count(p, tile);
    int64_t best = 1, least = divide_up(tiles, slots) * (k + overhead);
    for (int64_t waves = 1; waves <= 4; waves++) {
        const int64_t splits = clamp64(waves * slots / tiles, 1, max64(k / overhead, 1));
        const int64_t cost =
            divide_up(tiles * splits, slots) * (k / splits + overhead) + SUM_OF_SPLITS;
        if (cost < least) {
            best = splits;
            least = cost;
        }
    }
    return best;
}

/* Replaces a tile by the one, no larger, that finishes soonest. Edges and idle compute units favour
 * small tiles; loading a line costs as much as `load_cost` of its outputs, which favours large. */
static void fit_tile(const product *p, const device_traits *traits, product_plan *plan)
{
    static const int sides[] = {256, 128, 96, 64, 32, 16};
    const bool mma = plan->kernel == PRODUCT_MMA;
    /* The portable kernel needs two work-groups on a compute unit to hide its latencies. */
    const int64_t load_cost = mma ? 40 : 20, units = traits->compute_units * (mma ? 1 : 2);
    const int64_t splits = clamp64(p->size[GROUP_K] / 1024, 1, units);
    const tile_shape most = plan->tile;
    double least = 0;
    for (int i = 0; i < COUNT_OF(sides) * COUNT_OF(sides); i++) {
        tile_shape tile = most;
        tile.m = sides[i / COUNT_OF(sides)];
        tile.n = sides[i % COUNT_OF(sides)];
        if (tile.m * tile.n > most.m * most.n || tile.m > max64(most.m, 128) ||
            tile.n > max64(most.n, 128) || (!mma && (tile.m == 96 || tile.n == 96)))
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
    /* A smaller tile has the registers for more terms, and needs them in flight. */
    const int64_t k = p->size[GROUP_K];
    if (tile->m * tile->n <= 64 * 64 && dtype_bytes(p->working) == 4)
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
    const int64_t resident = k < 2048 ? 1 : most_resident;
    plan->splits = choose_splits(p, tile, traits->compute_units * resident, 96);
}

static void plan_mma(const product *p, const device_traits *traits, product_plan *plan)
{
    const int64_t k = p->size[GROUP_K];
    tile_shape *tile = &plan->tile;
    /* Short sums need several work-groups on a compute unit, so that one's writes overlap. */
    *tile = k < 256 ? (tile_shape){.m = 64, .n = 128} : (tile_shape){.m = 128, .n = 128};
    fit_tile(p, traits, plan);
    const int area = tile->m * tile->n;
    tile->item_m = tile->m == 96 ? 48 : area >= 128 * 96 ? 64 : (int)min64(tile->m, 32);
    tile->item_n = tile->n == 96 ? 24 : (int)min64(tile->n, 32);
    /* A side of 96 spaces a work-item's loads unevenly, which takes registers, so it has fewer. */
    const int warps = tile->m == 96 || tile->n == 96 ? 8 : 4;
    while (area < warps * tile->item_m * tile->item_n && tile->item_n % 16 == 0)
        tile->item_n /= 2;
    tile->k = k >= 512 ? 32 : round_up(k, 8) * 9 < round_up(k, 16) * 8 ? 8 : 16;
    plan->lanes = 2;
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
    if (product_run(p, GROUP_K, side) % lanes == 0 && product_is_aligned(p, GROUP_K, side, lanes))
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

static void plan_wgmma(product *p, const device_traits *traits, product_plan *plan)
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

/* What it costs, in values moved singly, to put a side along the CPU kernel's vectors. */
static int64_t cost_as_columns(const product *p, int side, int lanes)
{
    const int64_t k = p->size[GROUP_K], columns = p->size[side], rows = p->size[1 - side];
    const int64_t packing =
        product_fastest_group(p, side) == side ? 0 : k * columns * divide_up(rows, 768);
    const int64_t writing =
        product_fastest_group(p, OPERAND_OUT) == side ? 0 : 2 * rows * columns * divide_up(k, 256);
    /* Fewer than two vectors in a row leave the multipliers waiting. */
    const int64_t multiplying = rows * k * max64(divide_up(columns, lanes), 2) / 2;
    return packing + writing + multiplying;
}

static void plan_cpu(product *p, const device_traits *traits, product_plan *plan)
{
    plan->lanes = product_max_lanes(p, traits, traits->vector_bytes);
    if (cost_as_columns(p, OPERAND_A, plan->lanes) < cost_as_columns(p, OPERAND_B, plan->lanes))
        product_swap(p);
    const int64_t m = p->size[GROUP_M], n = p->size[GROUP_N], bytes = dtype_bytes(p->working);
    tile_shape *tile = &plan->tile;
    *tile = profile_for(&traits->profile, p->working)->cpu_tile;
    plan->group_size = 1;
    /* A narrower vector is better than one that the output's runs cut in two. */
    const int64_t run = product_run(p, GROUP_N, OPERAND_OUT);
    if (plan->lanes >= 8 && run % plan->lanes != 0 && run % (plan->lanes / 2) == 0 &&
        (run < n ? p->size[GROUP_K] <= 128 : n < plan->lanes))
        plan->lanes /= 2;
    /* Only the widest vectors come with 32 registers. */
    if (traits->vector_bytes < 64 || plan->lanes == 1)
        tile->item_n = (int)min64(tile->item_n, 2);
    while (tile->item_n > 1 && round_up(n, tile->item_n * plan->lanes / 2) * 5 <
                                   round_up(n, tile->item_n * plan->lanes) * 4)
        tile->item_n /= 2;
    if (traits_emulate(traits, p->working))
        tile->item_m = 2;
    const int strip = tile->item_n * plan->lanes;
    while ((tile->n + 8 * tile->item_m + 1) * (tile->k + plan->lanes) * bytes >
               traits->local_memory &&
           tile->k > 16)
        *(tile->n > strip && tile->n >= tile->k ? &tile->n : &tile->k) /= 2;
    plan->panel_n = tile->n;

    /* Even tiles, in a number that the compute units share evenly unless there are many. */
    const int64_t units = traits->compute_units, work = m * n * p->size[GROUP_K];
    int64_t down = divide_up(m, tile->m), across = divide_up(n, tile->n);
    for (;;) {
        tile->m = (int)round_up(divide_up(m, down), tile->item_m);
        tile->n = (int)round_up(divide_up(n, across), strip);
        const int64_t tiles = tile_count(p, tile);
        if (tiles * 8 >= round_up(tiles, units) * 7 || work < 1 << 19 || tile->m <= 64 ||
            (p->size[GROUP_K] >= 16 * max64(m, n) && tiles < units))
            break;
        down++;
    }
    plan->splits = choose_splits(p, tile, units, max64(256, (1 << 20) / (tile->m * tile->n)));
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

static bool is_unaligned(const product *p, int side, int lanes)
{
    const int fastest = product_fastest_group(p, side);
    return product_run(p, fastest, side) % lanes != 0 ||
           !product_is_aligned(p, fastest, side, lanes);
}

/* The uses of each element that repay copying an input to align it. In long sums the f64 tensor
 * cores mind only a large tile whose inputs are both read singly along K, for lack of registers. */
static int64_t uses_to_align(const product *p, int side, const product_plan *plan)
{
    if (plan->kernel == PRODUCT_CPU || !is_unaligned(p, side, plan->lanes))
        return INT64_MAX;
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
