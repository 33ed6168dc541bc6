/* Planning for the tile kernel of CPUs. */
#include "plan/product_tiles.h"

#include "base/arithmetic.h"
#include "base/dtype.h"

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

void plan_cpu(product *p, const device_traits *traits, product_plan *plan)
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
