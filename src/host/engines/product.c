#include "engines/product.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "engines/map.h"
#include "kernels/product.h"

ocla_status product_relocate(call_scope *call, product *p, int operand, int inner, int lanes,
                             ocla_dtype dtype)
{
    const ocla_array from = product_view(p, operand);
    const int64_t length = product_lay_out(p, operand, inner, lanes);
    TRY(call_temporary(call, dtype, OCLA_SHAPE(length), &p->operands[operand]));
    if (operand == OPERAND_OUT)
        return OCLA_OK;
    p->padded[operand] = lanes > 1;
    const ocla_array to = product_view(p, operand);
    const ocla_phase phase = call->phase;
    call->phase = OCLA_PHASE_PACK;
    TRY(map_copy(call, &from, &to));
    call->phase = phase;
    return OCLA_OK;
}

static ocla_status run_passes(call_scope *call, product_pass pass)
{
    const int64_t step = pass.plan->splits * pass.plan->chunk;
    for (; pass.k_first < pass.product->size[GROUP_K]; pass.k_first += step) {
        TRY(launch_product(call, &pass));
        pass.beta = OCLA_REAL(1);
    }
    return OCLA_OK;
}

/* Sends the splits of `p` to a temporary, and makes `total` the product that adds them up: its B is
 * that temporary, and its K counts the splits. */
static ocla_status stage_splits(call_scope *call, product *p, int64_t splits, int64_t *split_stride,
                                product *total)
{
    *total = *p;
    *split_stride = round_up(product_lay_out(p, OPERAND_OUT, GROUP_N, 1), 4);
    TRY(call_temporary(call, p->working, OCLA_SHAPE(splits, *split_stride),
                       &p->operands[OPERAND_OUT]));
    total->operands[OPERAND_A] = total->operands[OPERAND_B] = p->operands[OPERAND_OUT];
    for (int group = 0; group < GROUP_COUNT; group++) {
        for (int i = 0; i < p->groups[group].count; i++) {
            int64_t *stride = total->groups[group].axes[i].stride;
            stride[OPERAND_A] = 0;
            stride[OPERAND_B] = p->groups[group].axes[i].stride[OPERAND_OUT];
        }
    }
    for (walk *rows = &total->groups[GROUP_M], *columns = &total->groups[GROUP_N]; rows->count > 0;)
        columns->axes[columns->count++] = walk_remove(rows, 0);
    total->size[GROUP_N] *= total->size[GROUP_M];
    total->size[GROUP_M] = 1;
    total->groups[GROUP_K].count = 0;
    walk_append(&total->groups[GROUP_K], splits, 0, *split_stride, 0);
    total->size[GROUP_K] = splits;
    product_merge(total);
    return OCLA_OK;
}

static ocla_status run_staged(call_scope *call, product *p, product_plan *plan)
{
    product total;
    int64_t split_stride = 0;
    TRY(stage_splits(call, p, plan->splits, &split_stride, &total));
    product_plan_access(p, call->traits, plan);
    TRY(run_passes(call, (product_pass){p, plan, .split_stride = split_stride, .alpha = {1, 0}}));

    product_plan_work(&total, call->traits, PRODUCT_DIRECT, plan);
    plan->splits = 1;
    plan->chunk = total.size[GROUP_K];
    product_plan_access(&total, call->traits, plan);
    return run_passes(call, (product_pass){&total, plan, .alpha = total.alpha, .beta = total.beta,
                                           .sums_b = true});
}

/* The kernels do not conjugate B, so where they would, the whole equation is conjugated instead. */
static void spare_b_conjugation(product *p)
{
    if (!p->operands[OPERAND_B].conjugate)
        return;
    for (int operand = 0; operand < WALK_OPERANDS; operand++)
        p->operands[operand].conjugate = !p->operands[operand].conjugate;
    p->alpha.imag = -p->alpha.imag;
    p->beta.imag = -p->beta.imag;
}

static ocla_status plan_and_run(call_scope *call, product *p, product_kernel kernel)
{
    product_plan plan;
    product_plan_work(p, call->traits, kernel, &plan);
    for (int side = 0; side < 2; side++) {
        const ocla_dtype dtype = p->operands[side].dtype;
        if (plan.inputs[side].repack)
            TRY(product_relocate(call, p, side, plan.inputs[side].along_k ? GROUP_K : side,
                                 16 / (int)min64(dtype_bytes(dtype), dtype_bytes(p->working)),
                                 dtype));
    }
    product_merge(p);
    spare_b_conjugation(p);
    if (plan.staged)
        return run_staged(call, p, &plan);
    product_plan_access(p, call->traits, &plan);
    return run_passes(call, (product_pass){p, &plan, .alpha = p->alpha, .beta = p->beta});
}

static ocla_status run_any_dtype(call_scope *call, product *p, product_kernel kernel, bool as_real)
{
    if (as_real)
        TRY(product_make_real(call, p));
    return plan_and_run(call, p, kernel);
}

static ocla_status run_parted(call_scope *call, product *p, product_kernel kernel)
{
    if (p->size[GROUP_M] > p->size[GROUP_N])
        product_swap(p);
    const ocla_array out = product_view(p, OPERAND_OUT);
    const ocla_scalar beta = p->beta;
    ocla_array halves[2];
    ocla_scalar factors[2];
    TRY(product_part_rows(call, p, halves, factors));
    TRY(plan_and_run(call, p, kernel));
    TRY(map_combine(call, factors[0], &halves[0], beta, &out, &out));
    return map_combine(call, factors[1], &halves[1], OCLA_REAL(1), &out, &out);
}

ocla_status product_compute(call_scope *call, product *p, product_kernel kernel)
{
    if (product_gains_parted(p, call->traits, kernel))
        return run_parted(call, p, kernel);
    const bool as_real = product_gains_as_real(p, call->traits, kernel);
    const bool tangled = product_is_tangled(p, as_real);
    if (!tangled && !(as_real && p->beta.imag != 0))
        return run_any_dtype(call, p, kernel, as_real);

    /* The sums go to a dense temporary. Dense inputs as well leave few axes in any group. */
    if (tangled) {
        product_gather_repeats(p);
        for (int side = 0; side < 2; side++)
            TRY(product_relocate(call, p, side, side, 1, p->operands[side].dtype));
    }
    const ocla_array out = product_view(p, OPERAND_OUT);
    const ocla_scalar beta = p->beta;
    TRY(product_relocate(call, p, OPERAND_OUT, GROUP_N, 1, p->working));
    const ocla_array sums = product_view(p, OPERAND_OUT);
    p->beta = OCLA_REAL(0);
    product_merge(p);
    TRY(run_any_dtype(call, p, kernel, as_real));
    return map_combine(call, OCLA_REAL(1), &sums, beta, &out, &out);
}
