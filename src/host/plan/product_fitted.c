/* Planning for the kernel whose tile is cut to the shape. */
#include "plan/product_plan.h"

#include "base/arithmetic.h"
#include "base/dtype.h"

enum { LARGEST_MATRIX = 88, THIN = 32 };

static int64_t stride_of(const product *p, int group, int operand)
{
    return p->groups[group].count ? p->groups[group].axes[0].stride[operand] : 0;
}

/* Whether the other kernels read and write all of it in vectors, on tiles with little waste. */
static bool is_regular(const product *p, int lanes)
{
    for (int operand = 0; operand < WALK_OPERANDS; operand++) {
        const int group = product_fastest_group(p, operand);
        if (product_run(p, group, operand) % lanes != 0 ||
            !product_is_aligned(p, group, operand, lanes))
            return false;
    }
    for (int side = 0; side < 2; side++)
        if (p->size[side] > 16 && p->size[side] < 128 &&
            p->size[side] * 4 < power_of_two_above(p->size[side]) * 3)
            return false;
    return true;
}

bool suits_fitted(const product *p, const device_traits *traits)
{
    const int64_t k = p->size[GROUP_K], narrow = min64(p->size[GROUP_M], p->size[GROUP_N]);
    const int64_t wide = max64(p->size[GROUP_M], p->size[GROUP_N]);
    const int lanes = product_max_lanes(p, traits, 16);
    /* Long sums, and a side that nearly fills a tile of 64, gain from tiled.cl's prefetching. */
    const bool small = wide <= LARGEST_MATRIX && k <= 256 && (narrow <= 48 || narrow > 64);
    const bool thin = narrow <= THIN && k <= THIN;
    if (traits->cpu_kernels || lanes == 1 || narrow < 3 || wide <= 4 || k < 3 || !(small || thin) ||
        narrow * wide * k * p->size[GROUP_BATCH] < 1 << 23 || traits->max_group_size < 256 ||
        traits->local_memory <
            FIT_ROOM * dtype_bytes(p->working) * (wide > 64 && small ? 256 : 128))
        return false;
    /* Positions within a tile have 32 bits. */
    for (int group = 0; group < GROUP_COUNT; group++)
        for (int operand = 0; operand < WALK_OPERANDS; operand++)
            if (p->groups[group].count > 1 ||
                abs64(stride_of(p, group, operand)) > INT32_MAX / 16 / min64(p->size[group], 1024))
                return false;
    return !is_regular(p, lanes);
}

/* An odd number of vectors to a row spreads transposing stores over the banks. */
static int64_t pitch_for(int64_t lines, int item)
{
    return round_up(lines, item) | 4;
}

void plan_fitted(const product *p, const device_traits *traits, product_plan *plan)
{
    const int64_t k = p->size[GROUP_K];
    int64_t m = p->size[GROUP_M], n = p->size[GROUP_N];
    const bool thin = max64(m, n) > LARGEST_MATRIX;
    tile_shape *tile = &plan->tile;
    tile->item_m = !thin && m * n > 32 * 32 ? 8 : 4;
    tile->item_n = 4;
    plan->lanes = product_max_lanes(p, traits, 16);
    plan->group_size = !thin && divide_up(m, tile->item_m) * divide_up(n, 4) > 128 ? 256 : 128;
    const int64_t room = FIT_ROOM * plan->group_size;
    if (thin) {
        const int64_t narrow = min64(m, n), by_room = room / k - pitch_for(narrow, 4) - 4;
        *(m > n ? &m : &n) = min64(plan->group_size / divide_up(narrow, 4), by_room / 4) * 4;
    }
    /* As many matrices as there are work-items for, but short sums are not cut up for more. */
    const int64_t items = divide_up(m, tile->item_m) * divide_up(n, 4);
    const int64_t per_term = pitch_for(m, tile->item_m) + pitch_for(n, 4);
    const int64_t matrices = min64(plan->group_size / items, room / per_term / min64(k, THIN));
    plan->matrices = (int)clamp64(matrices, 1, p->size[GROUP_BATCH]);
    tile->m = (int)m;
    tile->n = (int)n;
    tile->k = (int)divide_up(k, divide_up(k, room / per_term / plan->matrices));
    plan->splits = 1;
}

static uint32_t reciprocal(int64_t divisor)
{
    return (uint32_t)divide_up(INT64_C(1) << 31, divisor);
}

/* The three axes hold their global stride, their local stride and their group. */
static fit_block describe_block(walk *axes, int group_size)
{
    walk_sort(axes, 0);
    const bool flat = axes->axes[2].extent == 1;
    fit_block block;
    for (int i = 0; i < COUNT_OF(block.axes); i++) {
        const walk_axis *axis = &axes->axes[flat && i > 0 ? 3 - i : i];
        block.axes[i] =
            (fit_axis){(int32_t)axis->stride[2], (int32_t)axis->extent, reciprocal(axis->extent),
                       (int32_t)axis->stride[0], (int32_t)axis->stride[1]};
    }
    block.layers = (int32_t)clamp64(group_size / (block.axes[0].extent * block.axes[1].extent), 1,
                                    block.axes[2].extent);
    block.layers_reciprocal = reciprocal(block.layers);
    return block;
}

product_fit product_fit_of(const product *p, const product_plan *plan)
{
    const tile_shape *tile = &plan->tile;
    const int32_t height = (int32_t)round_up(tile->m, tile->item_m);
    product_fit fit = {.batch = p->size[GROUP_BATCH],
                       .tile = {tile->m, tile->n, tile->k, plan->matrices},
                       .pitch = {(int32_t)pitch_for(tile->m, tile->item_m),
                                 (int32_t)pitch_for(tile->n, 4), (int32_t)round_up(tile->n, 4)}};
    for (int operand = 0; operand < WALK_OPERANDS; operand++) {
        const bool is_out = operand == OPERAND_OUT;
        const int groups[] = {is_out ? GROUP_N : operand, is_out ? GROUP_M : GROUP_K, GROUP_BATCH};
        const int32_t local[] = {1, fit.pitch[operand],
                                 fit.pitch[operand] * (is_out ? height : tile->k)};
        walk axes = {.count = COUNT_OF(groups)};
        for (int i = 0; i < axes.count; i++) {
            const int32_t extent = fit.tile[groups[i]];
            axes.axes[i] = (walk_axis){
                .extent = extent,
                .stride = {extent > 1 ? stride_of(p, groups[i], operand) : 0, local[i], groups[i]}};
        }
        fit.blocks[operand] = describe_block(&axes, plan->group_size);
    }
    return fit;
}
