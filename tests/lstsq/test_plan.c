/* What the kernels rely on, for devices that are not at hand. */
#include "base/dtype.h"
#include "plan/lstsq.h"
#include "shared/lstsq.h"
#include "support/support.h"

static int64_t random_size(int bits)
{
    return random_between(1, INT64_C(1) << random_between(0, bits));
}

static void check_fold(const device_traits *traits, lstsq_sizes sizes)
{
    const fold_tile tile = plan_fold_tile(traits, &sizes, false);
    const int64_t width = sizes.columns + sizes.sides;
    cr_assert(tile.width >= width && tile.depth >= 2);
    cr_assert_leq(tile.across * tile.down * tile.teams, traits->max_group_size);
    cr_assert_leq(width * (width + 1) / 2 * dtype_bytes(sizes.dtype), traits->local_memory);
    const int64_t span = plan_fold_span(traits, &sizes, &tile, width);
    cr_assert(span == sizes.rows || span > 2 * width, "the tree of triangles would not narrow");
}

Test(plan, every_problem_gets_a_plan_that_its_device_can_run)
{
    for (int trial = 0; trial < 2000; trial++) {
        const device_traits traits = {.cpu_kernels = trial % 3 == 0,
                                      .soft_f64 = trial % 5 == 0,
                                      .compute_units = (int)random_size(8),
                                      .max_group_size = 1 << random_between(0, 10),
                                      .vector_bytes = 16 << random_between(0, 2),
                                      .local_memory = (16 << 10) * random_size(5),
                                      .max_allocation = (128 << 20) * random_size(8)};
        const lstsq_sizes sizes = {random_size(12), random_size(32), random_size(10),
                                   random_size(6), (ocla_dtype)random_between(OCLA_F32, OCLA_C128)};
        const lstsq_plan plan = plan_lstsq(&traits, &sizes, trial % 2);
        cr_assert_geq(plan.systems, 1);
        cr_assert_eq(plan.route == LSTSQ_WIDE || plan.route == LSTSQ_FEW_ROWS,
                     sizes.rows < sizes.columns);
        cr_assert(plan.route != LSTSQ_SMALL || trial % 2 == 0);
        if (plan.route == LSTSQ_FOLD)
            check_fold(&traits, sizes);
        const int group = traits_group_size(&traits);
        const residual_plan residual = plan_residual(&traits, &sizes, group);
        cr_assert(residual.parts >= 1 && residual.lanes >= 1 && residual.lanes <= group);
        cr_assert(residual.block_rows %
                      (residual.kind == RESIDUAL_LONG_ROWS ? LONG_ROWS : SIDES_DEPTH) ==
                  0);
        cr_assert(residual.kind != RESIDUAL_BY_TILES ||
                  residual.longest_span % residual.tile_rows == 0);
    }
}
