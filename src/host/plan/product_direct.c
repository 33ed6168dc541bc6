/* Planning for the direct kernel. B is the input that streams through it. */
#include "plan/product_plan.h"

#include "base/arithmetic.h"
#include "base/dtype.h"

/* Work-items that keep one compute unit of a GPU busy. */
enum { ITEMS_PER_UNIT = 2048 };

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
    if (!cpu && gathers)
        plan->lanes = 1; /* neighbouring work-items then read neighbours */

    const int width = along_k ? 1 : plan->lanes;
    const int64_t vectors = n / width;
    tile_shape *tile = &plan->tile;
    tile->item_m = m == 1 ? 1 : 4;
    if (cpu)
        tile->item_n = vectors < 3 ? 1 : m == 1 && !along_k && vectors >= 64 ? 16 : 4;
    else
        tile->item_n = along_k && m > 1 && n > 1 ? 4 : 1;
    tile->m = tile->item_m;
    tile->n = tile->item_n * width;
}

static int choose_team(const product *p, const product_plan *plan, int64_t items, int64_t wanted)
{
    const int64_t k = p->size[GROUP_K], shortfall = divide_up(wanted, items);
    int64_t team = 1;
    if (plan->inputs[OPERAND_B].along_k && !plan->batch_first) {
        /* A single sum has no other reuse to lose, so its team covers whole lines of memory. */
        const int64_t for_coalescing = p->size[GROUP_M] == 1 || k > 64 ? 32 : 1;
        team = min64(max64(shortfall, for_coalescing), k / (2 * plan->lanes));
    } else {
        team = min64(min64(shortfall, k / 8), plan->group_size / min64(items, 32));
    }
    return (int)power_of_two_below(clamp64(team, 1, plan->group_size));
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
    /* A's terms are read again for every few columns, so gathering them once soon pays. */
    const bool gathers_a =
        plan->inputs[OPERAND_B].along_k && product_run(p, GROUP_K, OPERAND_A) < plan->lanes;
    if (gathers_a && p->size[GROUP_N] >= 64 &&
        product_input_size(p, OPERAND_B) >= 1 << (traits->cpu_kernels ? 17 : 24))
        plan->inputs[OPERAND_A] = (operand_plan){.repack = true, .along_k = true};
    plan->group_size = traits_group_size(traits);
    const int64_t k = p->size[GROUP_K];
    const int64_t items = divide_up(p->size[GROUP_M], plan->tile.m) *
                          divide_up(p->size[GROUP_N], plan->tile.n) * p->size[GROUP_BATCH];
    if (traits->cpu_kernels) {
        plan->splits = min64(4 * traits->compute_units / items, k * plan->tile.n >> 16);
        return;
    }
    const int64_t result_bytes = plan->tile.m * plan->tile.n * dtype_bytes(p->working);
    while (result_bytes * plan->group_size > traits->local_memory)
        plan->group_size /= 2;
    const int64_t wanted = (int64_t)traits->compute_units * ITEMS_PER_UNIT;
    plan->team = choose_team(p, plan, items, wanted);
    /* Many registers an item leave room for few groups, and small ones are replaced sooner. */
    if (plan->tile.item_m > 1)
        plan->group_size = (int)min64(plan->group_size, max64(plan->team, 64));
    /* A second launch costs about as much as 64 more steps for each work-item. */
    const int64_t steps = k / plan->team / (plan->inputs[OPERAND_B].along_k ? plan->lanes : 1);
    plan->splits = steps > 64 ? min64(wanted / (items * plan->team), steps / 16) : 1;
}
