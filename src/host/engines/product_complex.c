/* Complex products as real ones, so that they reach the vector and tensor-core kernels. */
#include "engines/product.h"

#include "base/dtype.h"
#include "engines/map.h"
#include "layout/strides.h"

/* Adds an innermost axis of extent 2 to a group. */
static void add_pair(product *p, int group, int64_t in_a, int64_t in_b, int64_t in_out)
{
    walk_insert(&p->groups[group], 0, (walk_axis){.extent = 2, .stride = {in_a, in_b, in_out}});
    p->size[group] *= 2;
}

/* i alpha, or with `conjugate` -i alpha: the factor of A's imaginary parts. */
static ocla_scalar times_i(ocla_scalar alpha, bool conjugate)
{
    const double turn = conjugate ? -1 : 1;
    return OCLA_COMPLEX(-turn * alpha.imag, turn * alpha.real);
}

/* Makes the operands real, with twice the columns. A's parts still need an axis. */
static void take_parts(product *p)
{
    for (int operand = 0; operand < WALK_OPERANDS; operand++) {
        p->operands[operand].rank = 0;
        p->operands[operand] = array_parts(&p->operands[operand]);
        for (int group = 0; group < GROUP_COUNT; group++)
            for (int i = 0; i < p->groups[group].count; i++)
                p->groups[group].axes[i].stride[operand] *= 2;
    }
    add_pair(p, GROUP_N, 0, 1, 1);
    p->padded[OPERAND_A] = false;
    p->alpha = OCLA_REAL(1);
    p->working = dtype_real(p->working);
}

/* The columns of B, not counting those that a broadcast repeats. */
static int64_t stored_columns(const product *p)
{
    const walk *columns = &p->groups[GROUP_N];
    int64_t count = 1;
    for (int i = 0; i < columns->count; i++)
        if (columns->axes[i].stride[OPERAND_B] != 0)
            count *= columns->axes[i].extent;
    return count;
}

/* Replaces B by the two arrays alpha B and i alpha B, interleaved along K. */
static ocla_status expand_b(call_scope *call, product *p, int64_t *pair_stride)
{
    const bool flip_all = p->operands[OPERAND_OUT].conjugate;
    const ocla_scalar alpha = {p->alpha.real, flip_all ? -p->alpha.imag : p->alpha.imag};
    ocla_array from = product_view(p, OPERAND_B);
    from.conjugate ^= flip_all;
    const int64_t length = product_lay_out(p, OPERAND_B, GROUP_N, 1);
    *pair_stride = stored_columns(p);
    for (int group = GROUP_K; group <= GROUP_BATCH; group++)
        for (int i = 0; i < p->groups[group].count; i++)
            p->groups[group].axes[i].stride[OPERAND_B] *= 2;
    TRY(call_temporary(call, p->working, OCLA_SHAPE(2, length), &p->operands[OPERAND_B]));
    ocla_array to = product_view(p, OPERAND_B);
    TRY(map_combine(call, alpha, &from, OCLA_REAL(0), NULL, &to));
    to.offset += *pair_stride;
    return map_combine(call, times_i(alpha, p->operands[OPERAND_A].conjugate != flip_all), &from,
                       OCLA_REAL(0), NULL, &to);
}

/* (x + i y) b = x b + y (i b): so A's parts, as twice the terms, times B and i B, give the
 * output's parts as twice the columns. Only the smaller input is copied. */
ocla_status product_make_real(call_scope *call, product *p)
{
    if (p->size[GROUP_N] > 4 * p->size[GROUP_M])
        product_swap(p);
    if (p->operands[OPERAND_A].dtype != p->working)
        TRY(product_relocate(call, p, OPERAND_A, GROUP_K, 1, p->working));
    int64_t pair_stride = 0;
    TRY(expand_b(call, p, &pair_stride));
    take_parts(p);
    add_pair(p, GROUP_K, 1, 2 * pair_stride, 0);
    product_arrange(p);
    return OCLA_OK;
}

/* Alternatively B's parts are twice the columns and A's twice the rows, which gives x b and y b
 * apart. No input is copied. */
ocla_status product_part_rows(call_scope *call, product *p, ocla_array halves[2],
                              ocla_scalar factors[2])
{
    if (p->operands[OPERAND_A].dtype != p->working)
        TRY(product_relocate(call, p, OPERAND_A, GROUP_K, 1, p->working));
    factors[0] = p->alpha;
    factors[1] = times_i(p->alpha, p->operands[OPERAND_A].conjugate);
    const int64_t length = product_lay_out(p, OPERAND_OUT, GROUP_N, 1);
    TRY(call_temporary(call, p->working, OCLA_SHAPE(2, length), &p->operands[OPERAND_OUT]));
    for (int i = 0; i < 2; i++) {
        halves[i] = product_view(p, OPERAND_OUT);
        halves[i].offset += i * length;
        halves[i].conjugate = p->operands[OPERAND_B].conjugate;
    }
    take_parts(p);
    add_pair(p, GROUP_M, 1, 0, 2 * length);
    p->beta = OCLA_REAL(0);
    product_arrange(p);
    return OCLA_OK;
}
