/* Plans, which need no device. */
#include "contraction/reference.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "layout/strides.h"

#include <stdio.h>

static device_traits traits_of(const char *name, ocla_device_type type)
{
    ocla_device_info device = {.type = type};
    snprintf(device.name, sizeof device.name, "%s", name);
    device_traits traits = {.compute_units = 64,
                            .max_group_size = 1024,
                            .vector_bytes = 32,
                            .local_memory = 48 << 10,
                            .max_allocation = INT64_C(1) << 32};
    REQUIRE_OK(profile_from_shipped(&device, &traits.profile));
    traits.cpu_kernels = traits.profile.cpu_kernels;
    traits.tensor_cores = traits.profile.tensor_cores;
    return traits;
}

/* A batch of row-major matrix products. */
static product matrices(ocla_dtype dtype, int64_t batch, int64_t m, int64_t n, int64_t k)
{
    contraction c = {.a_labels = {0, 1, 3}, .b_labels = {0, 3, 2}, .out_labels = {0, 1, 2}};
    c.a.dtype = c.b.dtype = c.out.dtype = dtype;
    strides_set_row_major(&c.a, &OCLA_SHAPE(batch, m, k));
    strides_set_row_major(&c.b, &OCLA_SHAPE(batch, k, n));
    strides_set_row_major(&c.out, &OCLA_SHAPE(batch, m, n));
    product p;
    REQUIRE_OK(product_from_contraction(&c, dtype_widened(dtype), &p));
    product_arrange(&p);
    return p;
}

static bool goes_to_clblast(const device_traits *traits, product p)
{
    return product_why_not_clblast(&p, traits) == NULL;
}

Test(plans, an_unmeasured_gpu_uses_clblast_where_it_has_parallelism)
{
    const device_traits unknown = traits_of("Some GPU", OCLA_DEVICE_GPU);
    cr_assert(goes_to_clblast(&unknown, matrices(OCLA_F32, 1, 1000, 1000, 1000)));
    cr_assert(goes_to_clblast(&unknown, matrices(OCLA_C128, 1, 8000, 1, 8000)));
    cr_assert_not(goes_to_clblast(&unknown, matrices(OCLA_F32, 1, 64, 64, 1 << 20)));
    cr_assert_not(goes_to_clblast(&unknown, matrices(OCLA_F32, 1 << 20, 4, 4, 4)));
    cr_assert_not(goes_to_clblast(&unknown, matrices(OCLA_F16, 1, 1000, 1000, 1000)));
    cr_assert_not(goes_to_clblast(&unknown, matrices(OCLA_I32, 1, 1000, 1000, 1000)));
    cr_assert_not(unknown.tensor_cores);
}

Test(plans, measured_devices_follow_their_profiles)
{
    const device_traits h100 = traits_of("NVIDIA H100 80GB HBM3", OCLA_DEVICE_GPU);
    const device_traits cpu = traits_of("pthread", OCLA_DEVICE_CPU);
    const product large = matrices(OCLA_F32, 1, 4096, 4096, 4096);
    cr_assert_not(goes_to_clblast(&h100, large) || goes_to_clblast(&cpu, large));
    cr_assert_eq(product_choose_kernel(&large, &h100, true), PRODUCT_WGMMA);
    cr_assert_eq(product_choose_kernel(&large, &h100, false), PRODUCT_TILED);
    cr_assert_eq(product_choose_kernel(&large, &cpu, false), PRODUCT_CPU);
    const product shallow = matrices(OCLA_F32, 1, 4096, 4096, SHORTEST_SPLIT_SUM - 1);
    cr_assert_eq(product_choose_kernel(&shallow, &h100, true), PRODUCT_TILED);
    cr_assert_not(traits_of("llvmpipe (LLVM 15)", OCLA_DEVICE_CPU).cpu_kernels);
}

static int64_t random_extent(int most_bits)
{
    return random_between(1, INT64_C(1) << random_between(0, most_bits));
}

Test(plans, every_plan_keeps_to_the_devices_limits)
{
    const char *const names[] = {"NVIDIA H100", "Some GPU", "llvmpipe", "pthread"};
    for (int device = 0; device < COUNT_OF(names); device++) {
        device_traits traits =
            traits_of(names[device], device < 2 ? OCLA_DEVICE_GPU : OCLA_DEVICE_CPU);
        for (int round = 0; round < 3000; round++) {
            if (!traits.tensor_cores) {
                traits.max_group_size = 1 << random_between(0, 10);
                traits.local_memory = 1 << random_between(14, 20);
                traits.soft_f64 = random_between(0, 1);
            }
            const ocla_dtype dtypes[] = {OCLA_F16, OCLA_F32, OCLA_F64, OCLA_I64};
            product p = matrices(dtypes[round % 4], random_extent(4), random_extent(14),
                                 random_extent(14), random_extent(22));
            product_plan plan;
            product_plan_work(&p, &traits, product_choose_kernel(&p, &traits, traits.tensor_cores),
                              &plan);
            const int64_t outputs = p.size[GROUP_M] * p.size[GROUP_N] * p.size[GROUP_BATCH];
            cr_assert(plan.group_size >= 1 && plan.group_size <= traits.max_group_size);
            cr_assert(plan.splits >= 1 && (plan.splits - 1) * plan.chunk < p.size[GROUP_K]);
            cr_assert(plan.splits == 1 ||
                      plan.splits * outputs * dtype_bytes(p.working) <= 32 << 20);
            cr_assert(traits.cpu_kernels || plan.chunk / plan.team < GPU_LOOP_BUDGET);
        }
    }
}

/* There is room for three splits of this output, which would leave a second wave nearly empty. */
Test(plans, splits_fill_waves_within_the_room_for_their_sums)
{
    device_traits h100 = traits_of("NVIDIA H100 80GB HBM3", OCLA_DEVICE_GPU);
    h100.compute_units = 132;
    product p = matrices(OCLA_C128, 1, 808, 492, 58195);
    product_plan plan;
    product_plan_work(&p, &h100, PRODUCT_MMA, &plan);
    const int64_t groups = divide_up(808, plan.tile.m) * divide_up(492, plan.tile.n) * plan.splits;
    cr_assert_geq(4 * groups, 3 * round_up(groups, h100.compute_units));
}
