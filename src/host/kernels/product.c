#include "kernels/product.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "runtime/launch.h"

#include <string.h>

/* Tiles are visited in bands of this many rows, so that neighbours in time share their inputs. */
enum { BAND_ROWS = 8 };
/* About the most loads that a work-item of the fitted kernel has in flight. */
enum { FIT_BURST = 20 };

/* The parameters that PRODUCT_PARAMETERS declares. */
#define PRODUCT_ARGUMENTS(pass, b, shape)                                                          \
    WRITES(&(pass)->product->operands[OPERAND_OUT]), READS(&(pass)->product->operands[OPERAND_A]), \
        READS(b), BYTES(&(shape), shape_bytes(pass)),                                              \
        SCALAR((pass)->alpha, (pass)->product->working),                                           \
        SCALAR((pass)->beta, (pass)->product->working)

static void encode_axis(int64_t extent, int64_t m, int64_t n, int64_t batch, walk_axis *encoded)
{
    walk one;
    one.count = 0;
    walk_append(&one, extent, m, n, batch);
    walk_encode(&one, encoded);
}

static void encode_tiles(const product_pass *pass, const tile_shape *tile, product_shape *shape)
{
    const product *p = pass->product;
    const int64_t down = divide_up(p->size[GROUP_M], tile->m), batch = p->size[GROUP_BATCH];
    const int64_t across = divide_up(p->size[GROUP_N], tile->n);
    const bool banded =
        (pass->plan->kernel == PRODUCT_TILED || product_uses_tensor_cores(pass->plan->kernel)) &&
        p->size[GROUP_K] >= 128;
    const int64_t bands = banded ? divide_up(down, BAND_ROWS) : down, rows = divide_up(down, bands);
    const bool batch_first = pass->plan->batch_first;
    encode_axis(batch_first ? batch : rows, batch_first ? 0 : tile->m, 0, batch_first,
                &shape->tiles[0]);
    encode_axis(across, 0, tile->n, 0, &shape->tiles[1]);
    encode_axis(bands, rows * tile->m, 0, 0, &shape->tiles[2]);
    encode_axis(batch_first ? 1 : batch, 0, 0, 1, &shape->tiles[3]);
    encode_axis(rows * across * bands * batch, 0, 0, 0, &shape->per_split);
    shape->tile_count = shape->per_split.extent * pass->plan->splits;
}

/* The term after the last that a pass sums. */
static int64_t pass_end(const product_pass *pass)
{
    return min64(pass->k_first + pass->plan->splits * pass->plan->chunk,
                 pass->product->size[GROUP_K]);
}

static void encode_shape(const product_pass *pass, const tile_shape *tile, product_shape *shape)
{
    const product *p = pass->product;
    const product_plan *plan = pass->plan;
    *shape =
        (product_shape){.size = {p->size[GROUP_M], p->size[GROUP_N]},
                        .k_first = pass->k_first,
                        .k_end = pass_end(pass),
                        .k_chunk = plan->chunk,
                        .split_stride = pass->split_stride,
                        .twist = {plan->inputs[OPERAND_A].twist, plan->inputs[OPERAND_B].twist}};
    for (int operand = 0; operand < WALK_OPERANDS; operand++)
        shape->conjugates |= p->operands[operand].conjugate << operand;
    uint8_t used = 0;
    for (int turn = 0; turn < GROUP_COUNT; turn++) {
        const int group = (GROUP_K + turn) % GROUP_COUNT;
        const walk *w = &p->groups[group];
        shape->inner_first[group] = used;
        for (int i = 0; i < w->count; i++) {
            const int64_t *stride = w->axes[i].stride;
            if (i + 1 < w->count)
                encode_axis(w->axes[i].extent, stride[0], stride[1], stride[2],
                            &shape->inner[used++]);
            else
                memcpy(shape->outer_stride[group].of, stride, sizeof shape->outer_stride[group]);
        }
        shape->inner_end[group] = used;
    }
    encode_tiles(pass, tile, shape);
}

/* The CPU kernel keeps tables of positions, so one form of it serves all numbers of axes. */
static bool is_flat(const product *p, const product_plan *plan)
{
    return plan->kernel != PRODUCT_CPU && p->groups[GROUP_M].count <= 1 &&
           p->groups[GROUP_N].count <= 1 && p->groups[GROUP_BATCH].count <= 1;
}

static int64_t k_axes(const product *p, const product_plan *plan)
{
    return plan->kernel == PRODUCT_CPU ? 0 : max64(p->groups[GROUP_K].count, 1);
}

static size_t shape_bytes(const product_pass *pass)
{
    const bool plain = is_flat(pass->product, pass->plan) && k_axes(pass->product, pass->plan) == 1;
    return plain ? offsetof(product_shape, inner) + sizeof(walk_axis) : sizeof(product_shape);
}

/* A spec with the defines that every product kernel takes, followed by `more`. */
static kernel_spec spec_for(const product *p, const product_plan *plan, const char *file,
                            const kernel_define *more)
{
    kernel_spec spec = {file, "product", plan->group_size,
                        .defines = {{"DTYPE", p->working},
                                    {"A_DTYPE", p->operands[OPERAND_A].dtype},
                                    {"B_DTYPE", p->operands[OPERAND_B].dtype},
                                    {"OUT_DTYPE", p->operands[OPERAND_OUT].dtype},
                                    {"LANES", plan->lanes},
                                    {"FLAT", is_flat(p, plan)},
                                    {"K_AXES", k_axes(p, plan)},
                                    {"A_ALONG_K", plan->inputs[OPERAND_A].along_k},
                                    {"B_ALONG_K", plan->inputs[OPERAND_B].along_k},
                                    {"A_RUNS", plan->inputs[OPERAND_A].access},
                                    {"B_RUNS", plan->inputs[OPERAND_B].access},
                                    {"OUT_RUNS", plan->out_access},
                                    {"TILE_K", plan->kernel == PRODUCT_FITTED ? 0 : plan->tile.k},
                                    {"ITEM_M", plan->tile.item_m},
                                    {"ITEM_N", plan->tile.item_n}}};
    kernel_define *next = spec.defines;
    while (next->name)
        next++;
    while (more->name)
        *next++ = *more++;
    return spec;
}

#define SPEC(p, plan, file, ...) \
    spec_for(p, plan, file, (const kernel_define[]){__VA_ARGS__, {NULL, 0}})

static ocla_status launch_direct(call_scope *call, const product_pass *pass)
{
    const product_plan *plan = pass->plan;
    const kernel_spec spec =
        SPEC(pass->product, pass->plan, "product/direct.cl", {"TEAMS", plan->team > 1},
             {"AHEAD", plan->ahead}, {"HAS_A", !pass->sums_b});
    device_kernel kernel;
    TRY(kernel_prepare(call, &spec, &kernel));
    product_shape shape;
    encode_shape(pass, &plan->tile, &shape);
    const int team = (int)min64(plan->team, kernel.group_size), seats = kernel.group_size / team;
    const bool adjacent = plan->inputs[OPERAND_B].along_k && !plan->batch_first;
    /* A CPU's work-item takes enough tiles to outweigh its start. */
    const int64_t tile_work = plan->chunk * plan->tile.m * plan->tile.n;
    const int32_t per_item =
        call->traits->cpu_kernels ? (int32_t)divide_up(1 << 16, tile_work + 64) : 1;
    return launch_prepared(
        call, &kernel, divide_up(shape.tile_count, (int64_t)seats * per_item),
        ARGUMENTS(PRODUCT_ARGUMENTS(pass, &pass->product->operands[OPERAND_B], shape), INT32(team),
                  INT32(adjacent ? 1 : seats), INT32(per_item)));
}

/* With `wanted`, computes only the tiles that it marks, which must keep the plan's size. */
static ocla_status launch_tiled(call_scope *call, const product_pass *pass,
                                const ocla_array *wanted)
{
    const product_plan *plan = pass->plan;
    tile_shape tile = plan->tile;
    const int across = tile.n / tile.item_n;
    const bool interleave =
        plan->out_access == RUNS_SCATTERED && plan->lanes > 1 && plan->chunk < 256;
    kernel_spec spec = SPEC(pass->product, pass->plan, "product/tiled.cl", {"ACROSS", across},
                            {"INTERLEAVE", interleave}, {"REPAIR", wanted != NULL});
    spec.exact = wanted != NULL;
    device_kernel kernel;
    TRY(kernel_prepare(call, &spec, &kernel));
    tile.n = (int)min64(across, kernel.group_size) * tile.item_n;
    tile.m = (int)max64(kernel.group_size / across, 1) * tile.item_m;
    product_shape shape;
    encode_shape(pass, &tile, &shape);
    return launch_prepared(
        call, &kernel, shape.tile_count,
        ARGUMENTS(PRODUCT_ARGUMENTS(pass, &pass->product->operands[OPERAND_B], shape),
                  READS(wanted)));
}

static int64_t line_spacing(const product_fit *fit, int side)
{
    return fit->turns == 1 && fit->blocks[side].local_steps[side] == 1 ? fit->items[side].count : 0;
}

static ocla_status launch_fitted(call_scope *call, const product_pass *pass)
{
    const product *p = pass->product;
    const product_fit fit =
        product_fit_of(p, pass->plan, pass_end(pass) - pass->k_first, pass->split_stride);
    ocla_array inputs[2];
    for (int side = 0; side < 2; side++) {
        inputs[side] = p->operands[side];
        inputs[side].offset += pass->k_first / fit.tile[GROUP_K] * fit.blocks[side].turn_stride;
    }
    int one_run = 0;
    for (int operand = 0; operand < WALK_OPERANDS; operand++)
        one_run |= (fit.blocks[operand].axes[1].extent == 1) << operand;
    const int64_t a_moves = divide_up(fit.blocks[OPERAND_A].move_count, pass->plan->group_size);
    const int64_t b_moves = divide_up(fit.blocks[OPERAND_B].move_count, pass->plan->group_size);
    const int64_t bursts = divide_up(a_moves + b_moves, FIT_BURST);
    kernel_spec spec = SPEC(
        p, pass->plan, "product/fitted.cl", {"ONE_RUN", one_run},
        {"CUTS_K", fit.tile[GROUP_K] < p->size[GROUP_K]}, {"ROOM", fit.room}, {"BURSTS", bursts},
        {"A_BURST", divide_up(a_moves, bursts)}, {"B_BURST", divide_up(b_moves, bursts)},
        {"A_SPACING", line_spacing(&fit, OPERAND_A)}, {"B_SPACING", line_spacing(&fit, OPERAND_B)});
    spec.exact = true;
    return launch(call, &spec, fit.tiles[0].extent * fit.tiles[1].extent,
                  ARGUMENTS(WRITES(&p->operands[OPERAND_OUT]), READS(&inputs[OPERAND_A]),
                            READS(&inputs[OPERAND_B]), SCALAR(pass->alpha, p->working),
                            SCALAR(pass->beta, p->working), VALUE(fit)));
}

static ocla_status launch_cpu(call_scope *call, const product_pass *pass)
{
    const tile_shape *tile = &pass->plan->tile;
    const kernel_spec spec =
        SPEC(pass->product, pass->plan, "product/cpu.cl", {"TILE_N", pass->plan->panel_n});
    product_shape shape;
    encode_shape(pass, tile, &shape);
    return launch(call, &spec, shape.tile_count,
                  ARGUMENTS(PRODUCT_ARGUMENTS(pass, &pass->product->operands[OPERAND_B], shape),
                            INT32(tile->m), INT32(tile->n)));
}

/* A kernel that cannot be built is OCLA_ERROR_UNSUPPORTED. */
static ocla_status prepare_for_tensor_cores(call_scope *call, const product *p,
                                            const product_plan *plan, const char *file, bool hopper,
                                            device_kernel *kernel)
{
    kernel_spec spec = SPEC(p, plan, file, {"TILE_M", plan->tile.m}, {"TILE_N", plan->tile.n},
                            {"STAGES", plan->stages}, {"BY_ROWS", plan->out_by_rows});
    spec.exact = true;
    spec.hopper = hopper;
    const ocla_status status = kernel_prepare(call, &spec, kernel);
    return status == OCLA_ERROR_DEVICE ? OCLA_ERROR_UNSUPPORTED : status;
}

static ocla_status launch_mma(call_scope *call, const product_pass *pass)
{
    device_kernel kernel;
    TRY(prepare_for_tensor_cores(call, pass->product, pass->plan, "product/mma.cl", false,
                                 &kernel));
    product_shape shape;
    encode_shape(pass, &pass->plan->tile, &shape);
    return launch_prepared(
        call, &kernel, shape.tile_count,
        ARGUMENTS(PRODUCT_ARGUMENTS(pass, &pass->product->operands[OPERAND_B], shape)));
}

/* Packs B, multiplies, and for f32 lets the portable kernel make good the tiles refused. */
static ocla_status launch_wgmma(call_scope *call, const product_pass *pass)
{
    const product *p = pass->product;
    const tile_shape *tile = &pass->plan->tile;
    const bool splits_values = p->operands[OPERAND_B].dtype == OCLA_F32;
    product_shape shape;
    encode_shape(pass, tile, &shape);
    const int64_t stages = p->size[GROUP_BATCH] * divide_up(p->size[GROUP_N], tile->n) *
                           divide_up(shape.k_end - shape.k_first, tile->k);
    const int64_t packers = stages * (splits_values ? 2 : 8);
    const uint32_t mark = call_mark(call);
    ocla_array packed, least, refused;
    TRY(call_temporary(call, OCLA_U16, OCLA_SHAPE(stages, splits_values ? 3 : 1, tile->n, tile->k),
                       &packed));
    TRY(call_temporary(call, OCLA_U32, OCLA_SHAPE(packers), &least));
    TRY(call_temporary(call, OCLA_I32, OCLA_SHAPE(shape.tile_count), &refused));

    /* Each kernel is built without regard to the input that only the other reads. */
    product_plan packing = *pass->plan, multiplying = *pass->plan;
    packing.inputs[OPERAND_A] = multiplying.inputs[OPERAND_B] = (operand_plan){0};
    packing.out_access = RUNS_SCATTERED;
    packing.out_by_rows = false;
    device_kernel pack, multiply;
    TRY(prepare_for_tensor_cores(call, p, &packing, "product/pack_pieces.cl", false, &pack));
    TRY(prepare_for_tensor_cores(call, p, &multiplying, "product/wgmma.cl", true, &multiply));
    const ocla_phase phase = call->phase;
    call->phase = OCLA_PHASE_PACK;
    TRY(launch_prepared(call, &pack, packers,
                        ARGUMENTS(WRITES(&packed), WRITES(&least), READS(&p->operands[OPERAND_B]),
                                  BYTES(&shape, shape_bytes(pass)))));
    call->phase = phase;
    TRY(launch_prepared(
        call, &multiply, shape.tile_count,
        ARGUMENTS(PRODUCT_ARGUMENTS(pass, &packed, shape), READS(&least), WRITES(&refused))));
    if (splits_values) {
        const product_plan plain = product_plan_repair(p, pass->plan);
        product_pass repair = *pass;
        repair.plan = &plain;
        TRY(launch_tiled(call, &repair, &refused));
    }
    call_release(call, mark);
    return OCLA_OK;
}

ocla_status launch_product(call_scope *call, const product_pass *pass)
{
    switch (pass->plan->kernel) {
    case PRODUCT_DIRECT: return launch_direct(call, pass);
    case PRODUCT_TILED: return launch_tiled(call, pass, NULL);
    case PRODUCT_FITTED: return launch_fitted(call, pass);
    case PRODUCT_CPU: return launch_cpu(call, pass);
    case PRODUCT_MMA: return launch_mma(call, pass);
    default: return launch_wgmma(call, pass);
    }
}
