#include "plan/product.h"

#include "base/arithmetic.h"
#include "base/error.h"

#include <string.h>

/* The two groups of an operand's matrices: its rows, then its columns. */
static const int matrix_groups[WALK_OPERANDS][2] = {[OPERAND_A] = {GROUP_M, GROUP_K},
                                                    [OPERAND_B] = {GROUP_K, GROUP_N},
                                                    [OPERAND_OUT] = {GROUP_M, GROUP_N}};

typedef struct label_table {
    int count;
    uint8_t place[CONTRACT_LABELS]; /* 1 more than the label's index in `axes`; 0 if unseen */
    walk_axis axes[CONTRACT_LABELS];
} label_table;

static void add_labels(label_table *table, int operand, const ocla_array *a, const uint8_t *labels)
{
    for (int i = a->rank - 1; i >= 0; i--) {
        if (a->shape[i] == 1)
            continue;
        if (!table->place[labels[i]]) {
            table->axes[table->count++] = (walk_axis){.extent = a->shape[i]};
            table->place[labels[i]] = (uint8_t)table->count;
        }
        table->axes[table->place[labels[i]] - 1].stride[operand] += a->strides[i];
    }
}

ocla_status product_from_contraction(const contraction *c, ocla_dtype working, product *p)
{
    label_table table;
    table.count = 0;
    memset(table.place, 0, sizeof table.place);
    add_labels(&table, OPERAND_OUT, &c->out, c->out_labels);
    const int kept = table.count;
    add_labels(&table, OPERAND_A, &c->a, c->a_labels);
    add_labels(&table, OPERAND_B, &c->b, c->b_labels);

    for (int group = 0; group < GROUP_COUNT; group++) {
        p->groups[group].count = 0;
        p->size[group] = 1;
    }
    int64_t work = 16; /* so that any count of elements also fits as bytes */
    for (int i = 0; i < table.count; i++) {
        const walk_axis *axis = &table.axes[i];
        const int group = i >= kept                      ? GROUP_K
                          : axis->stride[OPERAND_B] == 0 ? GROUP_M
                          : axis->stride[OPERAND_A] == 0 ? GROUP_N
                                                         : GROUP_BATCH;
        if (!checked_multiply(work, max64(axis->extent, 1), &work))
            return FAIL(OCLA_ERROR_SHAPE, "the product has 2^59 terms or more");
        p->groups[group].axes[p->groups[group].count++] = *axis;
        p->size[group] *= axis->extent;
    }
    p->operands[OPERAND_A] = c->a;
    p->operands[OPERAND_B] = c->b;
    p->operands[OPERAND_OUT] = c->out;
    p->padded[OPERAND_A] = p->padded[OPERAND_B] = false;
    p->working = working;
    p->alpha = c->alpha;
    p->beta = c->beta;
    return OCLA_OK;
}

#define EXCHANGE(type, x, y)   \
    do {                       \
        const type held = (x); \
        (x) = (y);             \
        (y) = held;            \
    } while (0)

void product_swap(product *p)
{
    EXCHANGE(ocla_array, p->operands[OPERAND_A], p->operands[OPERAND_B]);
    EXCHANGE(walk, p->groups[GROUP_M], p->groups[GROUP_N]);
    EXCHANGE(int64_t, p->size[GROUP_M], p->size[GROUP_N]);
    EXCHANGE(bool, p->padded[OPERAND_A], p->padded[OPERAND_B]);
    for (int group = 0; group < GROUP_COUNT; group++)
        for (int i = 0; i < p->groups[group].count; i++)
            EXCHANGE(int64_t, p->groups[group].axes[i].stride[OPERAND_A],
                     p->groups[group].axes[i].stride[OPERAND_B]);
}

void product_merge(product *p)
{
    for (int group = 0; group < GROUP_COUNT; group++)
        walk_merge(&p->groups[group]);
}

static int64_t least_stride(const walk *w, int operand)
{
    int64_t least = INT64_MAX;
    for (int i = 0; i < w->count; i++)
        if (w->axes[i].stride[operand] != 0)
            least = min64(least, abs64(w->axes[i].stride[operand]));
    return least;
}

int product_fastest_group(const product *p, int operand)
{
    int fastest = GROUP_BATCH;
    for (int group = 0; group < GROUP_BATCH; group++)
        if (least_stride(&p->groups[group], operand) < least_stride(&p->groups[fastest], operand))
            fastest = group;
    return fastest;
}

int64_t product_output_size(const product *p)
{
    return p->size[GROUP_M] * p->size[GROUP_N] * p->size[GROUP_BATCH];
}

int64_t product_input_size(const product *p, int side)
{
    return p->size[side] * p->size[GROUP_K] * p->size[GROUP_BATCH];
}

void product_arrange(product *p)
{
    /* K follows the larger input, unless only the other one runs along it. */
    int leader = p->size[GROUP_M] > p->size[GROUP_N] ? OPERAND_A : OPERAND_B;
    if (product_fastest_group(p, leader) != GROUP_K &&
        product_fastest_group(p, 1 - leader) == GROUP_K)
        leader = 1 - leader;
    for (int group = 0; group < GROUP_COUNT; group++)
        walk_sort(&p->groups[group], group == GROUP_K ? leader : OPERAND_OUT);
    product_merge(p);
    if (least_stride(&p->groups[GROUP_M], OPERAND_OUT) <
        least_stride(&p->groups[GROUP_N], OPERAND_OUT))
        product_swap(p);
}

bool product_is_tangled(const product *p, bool as_real)
{
    /* Planning may cut an axis of M and one of N in two, and the sum of splits joins M to N. */
    int inner_axes = as_real ? 5 : 3;
    for (int group = 0; group < GROUP_COUNT; group++)
        inner_axes += (int)max64(p->groups[group].count - 1, 0);
    return inner_axes > PRODUCT_INNER_AXES;
}

int64_t product_run(const product *p, int group, int operand)
{
    const walk *w = &p->groups[group];
    int64_t run = 1;
    for (int i = 0; i < w->count && w->axes[i].stride[operand] == run; i++)
        run *= w->axes[i].extent;
    return run;
}

bool product_is_aligned(const product *p, int group, int operand, int lanes)
{
    const int64_t run = product_run(p, group, operand);
    int64_t starts = p->operands[operand].offset;
    for (int other = 0; other < GROUP_COUNT; other++) {
        int64_t passed = 1;
        for (int i = 0; i < p->groups[other].count; passed *= p->groups[other].axes[i++].extent)
            if (other != group || passed >= run)
                starts |= p->groups[other].axes[i].stride[operand];
    }
    return starts % lanes == 0;
}

ocla_array product_view(const product *p, int operand)
{
    ocla_array view = p->operands[operand];
    view.rank = 0;
    for (int group = GROUP_COUNT - 1; group >= 0; group--) {
        for (int i = p->groups[group].count - 1; i >= 0; i--) {
            const walk_axis *axis = &p->groups[group].axes[i];
            if (axis->stride[operand] != 0) {
                view.shape[view.rank] = axis->extent;
                view.strides[view.rank++] = axis->stride[operand];
            }
        }
    }
    return view;
}

ocla_array product_matrices(const product *p, int operand)
{
    const int groups[] = {GROUP_BATCH, matrix_groups[operand][0], matrix_groups[operand][1]};
    ocla_array view = p->operands[operand];
    view.rank = 0;
    for (int i = p->size[GROUP_BATCH] > 1 ? 0 : 1; i < COUNT_OF(groups); i++) {
        const walk *w = &p->groups[groups[i]];
        view.shape[view.rank] = p->size[groups[i]];
        view.strides[view.rank++] = w->count ? w->axes[0].stride[operand] : 1;
    }
    return view;
}

int64_t product_lay_out(product *p, int operand, int inner, int lanes)
{
    const int *pair = matrix_groups[operand];
    const int order[] = {inner, pair[0] == inner ? pair[1] : pair[0], GROUP_BATCH};
    int64_t length = 1;
    for (int step = 0; step < COUNT_OF(order); step++) {
        walk *w = &p->groups[order[step]];
        for (int i = 0; i < w->count; i++) {
            if (w->axes[i].stride[operand] == 0)
                continue;
            w->axes[i].stride[operand] = length;
            length *= w->axes[i].extent;
        }
        length = round_up(length, lanes);
    }
    return length;
}

void product_gather_repeats(product *p)
{
    for (int group = 0; group < GROUP_COUNT; group++) {
        walk *w = &p->groups[group];
        for (int side = 0; side < 2; side++) {
            for (int i = w->count - 1; i >= 0; i--) {
                if (w->axes[i].stride[side] == 0) {
                    const walk_axis repeat = walk_remove(w, i);
                    w->axes[w->count++] = repeat;
                }
            }
        }
    }
}
