/* Planning for the kernel whose tile is cut to the shape. */
#include "plan/product_plan.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "layout/strides.h"

enum {
    LARGEST_MATRIX = 88,
    THIN = 32,
    ITEM_SIDE = 4,
    OVERHANG = 2 * ITEM_SIDE, /* how far past an input the lines of an item may reach */
    UNIT_ITEMS = 512,         /* that a compute unit holds at once */
    MOST_SUMS = 49,           /* of a work-item */
    USUAL_ROOM = 24 << 10, /* the bytes of local memory that leave a compute unit enough groups */
    WHOLE_SUM = 80,        /* the most terms that a tile of one matrix holds */
    WHOLE_INPUTS = 9728,   /* the most elements of its inputs */
    TURN_TERMS = 32,       /* those of a longer sum that it holds at a time */
    ROOM_GRAIN = 2 << 10,  /* kernels are built for multiples of this many bytes of local memory */
};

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

static fit_divisor divisor_of(int64_t count)
{
    return (fit_divisor){(uint32_t)count, (uint32_t)divide_up(INT64_C(1) << 31, max64(count, 1))};
}

/* The groups along which an operand's tile moves, from the smallest stride, and how many. */
static int list_groups(const product *p, const product_fit *fit, int operand, int groups[3])
{
    int count = 0;
    for (int group = 0; group < GROUP_COUNT; group++) {
        const int64_t stride = abs64(stride_of(p, group, operand));
        if (stride == 0 || fit->tile[group] == 1)
            continue;
        int place = count++;
        for (; place > 0 && abs64(stride_of(p, groups[place - 1], operand)) > stride; place--)
            groups[place] = groups[place - 1];
        groups[place] = group;
    }
    return count;
}

/* The least stride in local memory that leaves a gap after `length` scalars, and keeps places
 * within vectors. One that is a multiple of 8 would put a warp's lines in few banks. */
static int32_t local_stride_after(int32_t length, int32_t global_stride, int span)
{
    const int32_t least = length + span - 1,
                  stride = least + ((global_stride - least) & (span - 1));
    return stride % 8 == 0 ? stride + span : stride;
}

static bool moves_in_vectors(const product *p, int operand, int64_t run_stride, int lanes)
{
    return run_stride == 1 && product_fits_one_load(p, operand, lanes);
}

/* Returns the scalars of local memory that the block takes. */
static int32_t describe_block(const product *p, int operand, int cut, int lanes, product_fit *fit)
{
    fit_block *block = &fit->blocks[operand];
    int groups[3], axis = -1;
    const int count = list_groups(p, fit, operand, groups);
    const int span =
        count > 0 && moves_in_vectors(p, operand, stride_of(p, groups[0], operand), lanes) ? lanes
                                                                                           : 1;
    int32_t length = 1;
    *block = (fit_block){0};
    for (int i = 0; i < COUNT_OF(block->axes); i++)
        block->axes[i].extent = 1;
    for (int i = 0; i < count; i++) {
        const int32_t stride = (int32_t)stride_of(p, groups[i], operand),
                      extent = fit->tile[groups[i]];
        const bool continues_run = axis == 0 && !block->axes[0].shrink &&
                                   (length % 8 != 0 || groups[i] == GROUP_BATCH) &&
                                   stride == length * block->axes[0].global_stride;
        const int32_t step =
            i == 0 || continues_run ? length : local_stride_after(length, stride, span);
        if (!continues_run)
            block->axes[++axis] = (fit_axis){1, 0, stride, step};
        block->axes[axis].shrink = groups[i] == cut ? block->axes[axis].extent : 0;
        block->axes[axis].extent *= extent;
        block->local_steps[groups[i]] = step;
        length += step * (extent - 1);
    }
    block->moves[0] = divisor_of(divide_up(block->axes[0].extent + span - 1, span));
    block->moves[1] = divisor_of(block->axes[1].extent);
    block->move_count =
        (int32_t)block->moves[0].count * block->axes[1].extent * block->axes[2].extent;
    return (int32_t)round_up(length + span - 1, lanes);
}

static int group_to_cut(const product *p)
{
    const int longer = p->size[GROUP_M] > p->size[GROUP_N] ? GROUP_M : GROUP_N;
    if (p->size[longer] > LARGEST_MATRIX)
        return longer;
    const int64_t inputs = (p->size[GROUP_M] + p->size[GROUP_N]) * p->size[GROUP_K];
    return p->size[GROUP_K] > WHOLE_SUM || inputs > WHOLE_INPUTS ? GROUP_K : GROUP_BATCH;
}

static product_fit lay_out_blocks(const product *p, const product_plan *plan)
{
    const tile_shape *tile = &plan->tile;
    const int cut = group_to_cut(p);
    product_fit fit = {.tile = {tile->m, tile->n, tile->k, plan->matrices},
                       .items = {divisor_of(divide_up(tile->m, tile->item_m)),
                                 divisor_of(divide_up(tile->n, tile->item_n))}};
    const int32_t for_a = describe_block(p, OPERAND_A, cut, plan->lanes, &fit);
    const int32_t for_b = describe_block(p, OPERAND_B, cut, plan->lanes, &fit);
    const int32_t for_out = describe_block(p, OPERAND_OUT, cut, plan->lanes, &fit);
    fit.blocks[OPERAND_B].start = for_a;
    fit.room = (int32_t)round_up(max64(for_a + for_b + OVERHANG, for_out),
                                 ROOM_GRAIN / dtype_bytes(p->working));
    return fit;
}

static void encode_tiles(const product *p, int group, int64_t count, int64_t step,
                         int64_t split_stride, walk_axis *encoded)
{
    walk tiles;
    tiles.count = 0;
    walk_append(&tiles, count, step * stride_of(p, group, OPERAND_A),
                step * stride_of(p, group, OPERAND_B),
                step * stride_of(p, group, OPERAND_OUT) + split_stride);
    walk_encode(&tiles, encoded);
}

product_fit product_fit_of(const product *p, const product_plan *plan, int64_t terms,
                           int64_t split_stride)
{
    product_fit fit = lay_out_blocks(p, plan);
    const int cut = group_to_cut(p);
    const int64_t size = cut == GROUP_K ? terms : p->size[cut],
                  tiles = divide_up(size, fit.tile[cut]);
    fit.turns = cut == GROUP_K ? (int32_t)(plan->chunk / fit.tile[cut]) : 1;
    fit.last_turns = (int32_t)((tiles - 1) % fit.turns + 1);
    fit.missing = (int32_t)(tiles * fit.tile[cut] - size);
    encode_tiles(p, cut, divide_up(tiles, fit.turns), (int64_t)fit.turns * fit.tile[cut],
                 cut == GROUP_K ? split_stride : 0, &fit.tiles[0]);
    encode_tiles(p, GROUP_BATCH, cut == GROUP_BATCH ? 1 : p->size[GROUP_BATCH], 1, 0,
                 &fit.tiles[1]);
    for (int side = 0; side < 2; side++) {
        const ocla_array view = product_view(p, side);
        fit.blocks[side].end = strides_end(&view);
        fit.blocks[side].turn_stride = fit.tile[GROUP_K] * stride_of(p, GROUP_K, side);
    }
    return fit;
}

static int64_t items_of(const tile_shape *tile)
{
    return divide_up(tile->m, tile->item_m) * divide_up(tile->n, tile->item_n);
}

/* As much of the group that is cut as there are work-items and local memory for. */
static void fill_tile(const product *p, const device_traits *traits, int cut, product_plan *plan)
{
    int *extent = cut == GROUP_M ? &plan->tile.m : cut == GROUP_N ? &plan->tile.n : &plan->matrices;
    const int64_t step = cut == GROUP_BATCH ? 1
                         : cut == GROUP_M   ? plan->tile.item_m
                                            : plan->tile.item_n;
    const int64_t room = min64(USUAL_ROOM, traits->local_memory) / dtype_bytes(p->working);
    for (int64_t count = plan->group_size / items_of(&plan->tile);; count -= divide_up(count, 8)) {
        *extent = (int)min64(count * step, p->size[cut]);
        if (count == 1 || lay_out_blocks(p, plan).room <= room)
            break;
    }
}

/* Beside a long side, larger items spread the cost of starting and of locating their lines. */
static void shape_thin_item(int cut, tile_shape *tile)
{
    const int narrow = tile->m * tile->n;
    const int along = narrow > 8 ? 6 : ITEM_SIDE, across = narrow > 16 ? 5 : ITEM_SIDE;
    tile->item_m = cut == GROUP_M ? along : across;
    tile->item_n = cut == GROUP_M ? across : along;
}

/* Grows the item, if need be, until the group covers the tile. Of those that do, it takes the one
 * with least to do for each term: reading local memory costs as much as four multiplications. */
static bool shape_item(int group_size, tile_shape *tile)
{
    if (items_of(tile) <= group_size)
        return true;
    tile_shape trial = *tile;
    int least = 0;
    for (trial.item_m = ITEM_SIDE; trial.item_m <= 2 * ITEM_SIDE; trial.item_m++) {
        for (trial.item_n = ITEM_SIDE; trial.item_n <= 2 * ITEM_SIDE; trial.item_n++) {
            const int sums = trial.item_m * trial.item_n;
            const int cost = sums + 4 * (trial.item_m + trial.item_n);
            if (sums <= MOST_SUMS && items_of(&trial) <= group_size && (!least || cost <= least)) {
                *tile = trial;
                least = cost;
            }
        }
    }
    return least > 0;
}

/* Twice as many where they lie side by side, if there is room, since their ends waste loads. */
static int64_t turn_terms(const product *p)
{
    const bool along_k = product_fastest_group(p, OPERAND_A) == GROUP_K ||
                         product_fastest_group(p, OPERAND_B) == GROUP_K;
    const bool fits = (p->size[GROUP_M] + p->size[GROUP_N]) * 2 * TURN_TERMS <= WHOLE_INPUTS;
    return along_k && fits ? 2 * TURN_TERMS : TURN_TERMS;
}

void plan_fitted(const product *p, const device_traits *traits, product_plan *plan)
{
    const int64_t k = p->size[GROUP_K];
    const int cut = group_to_cut(p);
    tile_shape *tile = &plan->tile;
    *tile = (tile_shape){cut == GROUP_M ? 1 : (int)p->size[GROUP_M],
                         cut == GROUP_N ? 1 : (int)p->size[GROUP_N],
                         (int)(cut == GROUP_K ? divide_up(k, divide_up(k, turn_terms(p))) : k),
                         ITEM_SIDE, ITEM_SIDE};
    plan->lanes = product_max_lanes(p, traits, 16);
    plan->group_size = 128;
    if (cut == GROUP_M || cut == GROUP_N)
        shape_thin_item(cut, tile);
    while (!shape_item(plan->group_size, tile))
        plan->group_size *= 2;
    const int64_t resident = UNIT_ITEMS / plan->group_size * (int64_t)traits->compute_units;
    plan->splits =
        cut == GROUP_K ? min64(resident / p->size[GROUP_BATCH], k / SHORTEST_SPLIT_SUM) : 1;
    if (cut != GROUP_K)
        fill_tile(p, traits, cut, plan);
}

void plan_fitted_access(const product *p, product_plan *plan)
{
    const product_fit fit = lay_out_blocks(p, plan);
    int access[WALK_OPERANDS];
    for (int operand = 0; operand < WALK_OPERANDS; operand++)
        access[operand] =
            moves_in_vectors(p, operand, fit.blocks[operand].axes[0].global_stride, plan->lanes)
                ? RUNS_ALIGNED
                : RUNS_SCATTERED;
    for (int side = 0; side < 2; side++)
        plan->inputs[side] = (operand_plan){.along_k = fit.blocks[side].local_steps[GROUP_K] == 1,
                                            .access = access[side]};
    plan->out_access = access[OPERAND_OUT];
}

bool suits_fitted(const product *p, const device_traits *traits)
{
    const int64_t k = p->size[GROUP_K], narrow = min64(p->size[GROUP_M], p->size[GROUP_N]);
    const int64_t wide = max64(p->size[GROUP_M], p->size[GROUP_N]);
    const int lanes = product_max_lanes(p, traits, 16);
    /* Long sums are better left to tiled.cl, unless it would waste much of a tile. */
    const bool small = wide <= LARGEST_MATRIX && (k <= WHOLE_SUM || (narrow > 48 && wide > 64));
    const bool thin = narrow <= THIN && k <= THIN;
    if (traits->cpu_kernels || lanes == 1 || narrow < 3 || k < 3 || !(small || thin) ||
        narrow * wide * k * p->size[GROUP_BATCH] < 1 << 23 || traits->max_group_size < 256)
        return false;
    /* Positions within a tile have 32 bits. */
    for (int group = 0; group < GROUP_COUNT; group++)
        for (int operand = 0; operand < WALK_OPERANDS; operand++)
            if (p->groups[group].count > 1 ||
                abs64(stride_of(p, group, operand)) > INT32_MAX / 16 / min64(p->size[group], 1024))
                return false;
    if (is_regular(p, lanes))
        return false;
    if (wide > LARGEST_MATRIX) /* it can be cut to fit */
        return true;
    product_plan plan = {.matrices = 1};
    plan_fitted(p, traits, &plan);
    return lay_out_blocks(p, &plan).room * dtype_bytes(p->working) < traits->local_memory;
}
