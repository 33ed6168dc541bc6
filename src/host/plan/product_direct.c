/* Planning for the direct kernel. B is the input that streams through it. */
#include "plan/product_plan.h"

#include "base/arithmetic.h"
#include "base/dtype.h"

enum {
    ITEMS_PER_UNIT = 2048, /* the work-items that keep one compute unit of a GPU busy */
    RESIDENT_ITEMS = 1024, /* those that it holds at once, when each sums a vector of columns */
    CPU_SUMS = 25,         /* that stay in registers beside their factors */
};

/* On a GPU such work takes as long as one work-item's share of it, so that is kept small. */
static bool is_tiny(const product *p, const device_traits *traits, int64_t multiplications)
{
    return !traits->cpu_kernels &&
           product_input_size(p, OPERAND_B) * p->size[GROUP_M] <= multiplications;
}

static int64_t step_bytes(const product *p, const product_plan *plan)
{
    return plan->lanes * dtype_bytes(p->working);
}

static void choose_item(const product *p, const device_traits *traits, product_plan *plan)
{
    const int64_t m = p->size[GROUP_M], n = p->size[GROUP_N];
    const bool cpu = traits->cpu_kernels;
    plan->batch_first =
        p->size[GROUP_BATCH] > 1 && product_fastest_group(p, OPERAND_B) == GROUP_BATCH;
    const bool along_k = product_fastest_group(p, OPERAND_B) == GROUP_K || n == 1;
    const int group = along_k ? GROUP_K : GROUP_N;
    plan->inputs[OPERAND_B].along_k = along_k;

    /* Few widths are used, so that few kernels are compiled. */
    const int most = product_max_lanes(p, traits, cpu ? traits->vector_bytes : 16);
    const int64_t run = product_run(p, group, OPERAND_B);
    const bool gathers = run < p->size[group] && run % most != 0;
    plan->lanes = p->size[group] >= most && !(cpu && gathers) ? most
                  : p->size[group] >= 4                       ? (int)min64(most, 4)
                                                              : 1;
    const bool single_loads =
        along_k && m == 1 && !product_aligned_access(p, GROUP_K, OPERAND_B, plan->lanes, false);
    if (!cpu && (gathers || single_loads))
        plan->lanes = 1; /* neighbouring work-items then read neighbours */

    const int width = along_k ? 1 : plan->lanes;
    const int64_t vectors = n / width;
    tile_shape *tile = &plan->tile;
    tile->item_m = m == 1 || is_tiny(p, traits, TINY_PRODUCT / 4) ? 1 : m == 2 ? 2 : 4;
    if (cpu)
        tile->item_n = vectors < 3 ? 1 : m <= 2 && !along_k && vectors >= 64 ? 16 / (int)m : 4;
    else if (!along_k || n == 1)
        tile->item_n = 1;
    else if (tile->item_m > 1)
        tile->item_n = 4;
    else
        tile->item_n = is_tiny(p, traits, TINY_PRODUCT) ? 1 : step_bytes(p, plan) <= 4 ? 4 : 2;
    tile->m = tile->item_m;
    tile->n = tile->item_n * width;
}

/* In a large batch of matrices whose sums fit a CPU's registers, a work-item takes whole ones. That
 * repays a kernel for each shape. */
static void fit_item_to_matrix(const product *p, const device_traits *traits, product_plan *plan)
{
    const int64_t m = p->size[GROUP_M], n = p->size[GROUP_N];
    const int most = product_max_lanes(p, traits, traits->vector_bytes);
    if (most == 1 || min64(m, n) == 1 || m * n > CPU_SUMS || p->size[GROUP_K] > 8 ||
        p->size[GROUP_BATCH] < 4096)
        return;
    plan->inputs[OPERAND_B].along_k = false;
    plan->lanes = n >= 4 && product_run(p, GROUP_N, OPERAND_B) == n ? (int)min64(most, 4) : 1;
    const int vectors = (int)divide_up(n, plan->lanes);
    plan->tile =
        (tile_shape){.m = (int)m, .n = vectors * plan->lanes, .item_m = (int)m, .item_n = vectors};
}

/* Shares out long sums on a GPU: within a work-group first, since splits need a second launch. */
static void share_sums(const product *p, const device_traits *traits, int64_t items,
                       product_plan *plan)
{
    const int64_t k = p->size[GROUP_K], wanted = (int64_t)traits->compute_units * ITEMS_PER_UNIT;
    const bool along_k = plan->inputs[OPERAND_B].along_k, single = plan->tile.item_m == 1;
    const bool tiny = is_tiny(p, traits, TINY_PRODUCT);
    int64_t team = divide_up(wanted, items);
    bool fills_device = false;
    if (along_k && !plan->batch_first) {
        /* A single sum has no other reuse to lose, so its team covers whole lines of memory. */
        const int64_t for_coalescing = single && k >= 4096 ? 128
                                       : k >= 2048         ? 64
                                       : single || k > 64  ? 32
                                                           : 1;
        /* Where the device is full anyway, each member should repay its start. */
        const int64_t repaid = single ? k / (8 * plan->lanes) : for_coalescing;
        team = min64(max64(team, min64(for_coalescing, repaid)), k / (2 * plan->lanes));
    } else {
        /* Eight aligned vectors are a line of memory, and two groups can keep a unit busy. */
        fills_device = single && !tiny && 2 * items >= 3 * 8 * traits->compute_units &&
                       plan->lanes > 1 &&
                       product_is_aligned(p, GROUP_N, OPERAND_B, 8 * plan->lanes);
        team = min64(tiny ? team : divide_up(3 * wanted, 4 * items),
                     tiny ? max64(k / 4, min64((k - 1) / 2, 32))
                          : min64(k / 8, plan->group_size / min64(items, fills_device ? 8 : 32)));
    }
    plan->team = (int)power_of_two_below(clamp64(team, 1, plan->group_size));
    /* Groups that hold many registers, or run long, are better small: they are replaced sooner. */
    if (!single || (along_k && plan->team >= 32))
        plan->group_size = (int)min64(plan->group_size, max64(plan->team, 64));
    else if (along_k && !tiny)
        plan->group_size = (int)min64(plan->group_size, 128);
    /* A second launch costs about as much as 64 more steps for each work-item. */
    const int64_t steps = k / plan->team / (along_k ? plan->lanes : 1);
    /* Single columns keep as much of A as of B in flight, which leaves registers for fewer. */
    const int64_t per_unit = along_k ? ITEMS_PER_UNIT : RESIDENT_ITEMS / (plan->lanes > 1 ? 1 : 2);
    const int64_t resident = traits->compute_units * per_unit;
    plan->splits =
        steps > 64 && !fills_device ? min64(resident / (items * plan->team), steps / 16) : 1;
}

/* The steps that keep about 128 bytes of B in flight for each work-item of a GPU. */
static int steps_ahead(const product *p, const device_traits *traits, const product_plan *plan)
{
    if (traits->cpu_kernels || traits_emulate(traits, p->working))
        return 0;
    const bool along_k = plan->inputs[OPERAND_B].along_k;
    const int64_t depth = along_k || plan->inputs[OPERAND_A].access ? plan->lanes : 1;
    if (plan->tile.item_m > 1)
        return along_k ? 2 : depth > 1 ? 1 : 4;
    const int64_t vectors = along_k ? plan->tile.item_n : depth;
    const int64_t most = min64(128 / step_bytes(p, plan), along_k ? 16 : 8);
    const int64_t steps = divide_up(plan->chunk, depth * plan->team);
    return (int)clamp64(most / vectors, 1, steps > 4 ? 8 : 4);
}

/* The direct kernel also takes runs that are not aligned. A CPU does not tell the two apart. */
static int direct_access(const product *p, const device_traits *traits, int group, int operand,
                         int lanes)
{
    if (!traits->cpu_kernels && product_aligned_access(p, group, operand, lanes, false))
        return RUNS_ALIGNED;
    const int64_t run = product_run(p, group, operand);
    return run % lanes == 0 || (run == p->size[group] && run > lanes) ? RUNS_DENSE : RUNS_SCATTERED;
}

void plan_direct_access(const product *p, const device_traits *traits, product_plan *plan)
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
    plan->ahead = steps_ahead(p, traits, plan);
}

void plan_direct(product *p, const device_traits *traits, product_plan *plan)
{
    if (p->size[GROUP_N] <= 4 && p->size[GROUP_M] > 16)
        product_swap(p);
    if (p->size[GROUP_M] <= 4 && p->size[GROUP_K] >= 4 * p->size[GROUP_M]) {
        walk_sort(&p->groups[GROUP_N], OPERAND_B);
        product_merge(p);
    }
    choose_item(p, traits, plan);
    if (traits->cpu_kernels)
        fit_item_to_matrix(p, traits, plan);
    /* A's terms are read again for every few columns, so gathering them once soon pays. */
    const bool gathers_a =
        plan->inputs[OPERAND_B].along_k && product_run(p, GROUP_K, OPERAND_A) < plan->lanes;
    if (gathers_a && p->size[GROUP_N] >= 64 &&
        product_input_size(p, OPERAND_B) >= 1 << (traits->cpu_kernels ? 17 : 24))
        plan->inputs[OPERAND_A] = (operand_plan){.repack = true, .along_k = true};

    plan->group_size = traits_group_size(traits);
    const int64_t result_bytes = plan->tile.m * plan->tile.n * dtype_bytes(p->working);
    while (plan->group_size > 1 && result_bytes * plan->group_size > traits->local_memory)
        plan->group_size /= 2;
    const int64_t items = divide_up(p->size[GROUP_M], plan->tile.m) *
                          divide_up(p->size[GROUP_N], plan->tile.n) * p->size[GROUP_BATCH];
    if (traits->cpu_kernels)
        plan->splits =
            min64(4 * traits->compute_units / items, p->size[GROUP_K] * plan->tile.n >> 16);
    else
        share_sums(p, traits, items, plan);
}
