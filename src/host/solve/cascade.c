#include "solve/cascade.h"

#include "engines/map.h"
#include "engines/reduce.h"
#include "engines/triangular.h"
#include "layout/blocks.h"
#include "solve/scaling.h"
#include "solve/triangulate.h"

#include <oclinalg/views.h>

enum { MERGES_PER_LEVEL = 32 };

int cascade_levels(int64_t blocks)
{
    int levels = 1;
    for (; blocks > MERGES_PER_LEVEL && levels < CASCADE_LEVELS; blocks /= MERGES_PER_LEVEL)
        levels++;
    return levels;
}

cascade cascade_over(const ocla_array *triangles, const ocla_array *exponents, int64_t columns)
{
    const int levels = (int)triangles->shape[0] - 1;
    cascade tree = {*triangles, *exponents, columns, levels, .state = {.spare = levels}};
    for (int level = 0; level < levels; level++)
        tree.state.slots[level] = level;
    return tree;
}

static partial_factor slot_of(const cascade *tree, int slot)
{
    return (partial_factor){array_range(&tree->triangles, 0, slot, slot + 1),
                            array_range(&tree->exponents, 0, slot, slot + 1)};
}

ocla_status cascade_make_factor(call_scope *call, const cascade *tree, partial_factor *factor)
{
    const partial_factor model = slot_of(tree, 0);
    TRY(call_temporary(call, model.r.dtype, ocla_shape_of(model.r), &factor->r));
    return call_temporary(call, OCLA_I32, ocla_shape_of(model.exponents), &factor->exponents);
}

static ocla_status triangulate_into(call_scope *call, const scaled_rows *rows,
                                    const ocla_array *out)
{
    triangle r = {0};
    TRY(triangulate(call, rows, out->shape[1], &r.matrix));
    const ocla_array top = array_range(out, 1, 0, r.matrix.shape[1]);
    const ocla_array rest = array_range(out, 1, r.matrix.shape[1], OCLA_NONE);
    TRY(map_fill(call, OCLA_REAL(0), &rest));
    return triangular_copy(call, &r, &top);
}

ocla_status cascade_factor_block(call_scope *call, const cascade *tree, const ocla_array *a,
                                 const ocla_array *b, partial_factor *factor)
{
    scaled_rows rows = {ocla_expand_dims(*a, 0), ocla_expand_dims(*b, 0),
                        .working = tree->triangles.dtype};
    TRY(call_temporary(call, rows.working, ocla_shape_of(slot_of(tree, 0).r), &factor->r));
    TRY(rows_scale(call, &rows, &factor->exponents));
    const uint32_t mark = call_mark(call);
    TRY(triangulate_into(call, &rows, &factor->r));
    call_release(call, mark);
    return OCLA_OK;
}

/* Brings the factors to their columns' greatest exponents, stacks them, and factors the stack. */
static ocla_status merge(call_scope *call, const cascade *tree, const partial_factor *factors,
                         int count, const partial_factor *out)
{
    call->phase = OCLA_PHASE_FACTOR;
    if (count == 1) {
        TRY(map_copy(call, &factors->exponents, &out->exponents));
        return map_copy(call, &factors->r, &out->r);
    }
    const int64_t steps = out->r.shape[1], width = out->r.shape[2];
    const uint32_t mark = call_mark(call);
    ocla_array exponents, stack;
    TRY(call_temporary(call, OCLA_I32, OCLA_SHAPE(count, width), &exponents));
    TRY(call_temporary(call, out->r.dtype, OCLA_SHAPE(1, count * steps, width), &stack));
    for (int i = 0; i < count; i++) {
        const ocla_array row = array_range(&exponents, 0, i, i + 1);
        TRY(map_copy(call, &factors[i].exponents, &row));
    }
    TRY(reduce(call, REDUCE_MAX, &exponents, 1, &out->exponents));
    for (int i = 0; i < count; i++) {
        const ocla_array part = array_range(&stack, 1, i * steps, (i + 1) * steps);
        TRY(scaling_change(call, &factors[i].r, &factors[i].exponents, &out->exponents, &part));
    }
    const scaled_rows rows = rows_of_matrix(&stack, tree->columns);
    TRY(triangulate_into(call, &rows, &out->r));
    call_release(call, mark);
    return OCLA_OK;
}

/* Lists the factors of the levels up to `top` that are not empty, and returns how many. */
static int list_levels(const cascade *tree, int top, partial_factor *factors)
{
    int count = 0;
    for (int level = top; level >= 0; level--)
        if (tree->state.merges[level] > 0)
            factors[count++] = slot_of(tree, tree->state.slots[level]);
    return count;
}

ocla_status cascade_add(call_scope *call, cascade *tree, const partial_factor *factor)
{
    int top = 0;
    while (top + 1 < tree->levels && tree->state.merges[top] == MERGES_PER_LEVEL)
        top++;
    partial_factor factors[CASCADE_LEVELS + 1];
    const int count = list_levels(tree, top, factors), written = tree->state.spare;
    factors[count] = *factor;
    const partial_factor out = slot_of(tree, written);
    TRY(merge(call, tree, factors, count + 1, &out));
    tree->state.spare = tree->state.slots[top];
    tree->state.slots[top] = written;
    tree->state.merges[top] += tree->state.merges[top] < MERGES_PER_LEVEL;
    for (int level = 0; level < top; level++)
        tree->state.merges[level] = 0;
    return OCLA_OK;
}

ocla_status cascade_total(call_scope *call, const cascade *tree, partial_factor *total)
{
    partial_factor factors[CASCADE_LEVELS];
    const int count = list_levels(tree, tree->levels - 1, factors);
    if (count == 1) {
        *total = factors[0];
        return OCLA_OK;
    }
    TRY(cascade_make_factor(call, tree, total));
    if (count > 1)
        return merge(call, tree, factors, count, total);
    TRY(map_fill(call, OCLA_REAL(0), &total->r));
    return scaling_find(call, &total->r, total->r.dtype, &total->exponents);
}
