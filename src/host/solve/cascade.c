#include "solve/cascade.h"

#include "engines/map.h"
#include "engines/triangular.h"
#include "layout/blocks.h"
#include "solve/merge.h"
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

ocla_status cascade_factor_block(call_scope *call, const cascade *tree, const ocla_array *a,
                                 const ocla_array *b, partial_factor *factor)
{
    scaled_rows rows = {ocla_expand_dims(*a, 0), ocla_expand_dims(*b, 0),
                        .working = tree->triangles.dtype};
    ocla_array r;
    TRY(call_temporary(call, rows.working, ocla_shape_of(slot_of(tree, 0).r), &factor->r));
    TRY(rows_scale(call, &rows, &factor->exponents));
    const uint32_t mark = call_mark(call);
    TRY(triangulate(call, &rows, factor->r.shape[1], &r));
    factor->r = array_range(&factor->r, 1, 0, r.shape[1]);
    TRY(triangular_copy(call, &(triangle){.matrix = r}, &factor->r));
    call_release(call, mark);
    return OCLA_OK;
}

static ocla_status copy_factor(call_scope *call, const partial_factor *factor, partial_factor *out)
{
    out->r = array_range(&out->r, 1, 0, factor->r.shape[1]);
    TRY(map_copy(call, &factor->exponents, &out->exponents));
    return map_copy(call, &factor->r, &out->r);
}

/* Merges from the last factor back, so that the smallest meet first. */
static ocla_status merge(call_scope *call, const cascade *tree, const partial_factor *factors,
                         int count, partial_factor *out)
{
    call->phase = OCLA_PHASE_FACTOR;
    if (count == 1)
        return copy_factor(call, factors, out);
    const uint32_t mark = call_mark(call);
    partial_factor later = factors[count - 1];
    for (int i = count - 2; i > 0; i--) {
        partial_factor merged;
        TRY(cascade_make_factor(call, tree, &merged));
        TRY(merge_factors(call, &factors[i], &later, tree->columns, &merged));
        later = merged;
    }
    TRY(merge_factors(call, factors, &later, tree->columns, out));
    call_release(call, mark);
    return OCLA_OK;
}

/* Lists the factors of the levels up to `top` that are not empty, and returns how many. */
static int list_levels(const cascade *tree, int top, partial_factor *factors)
{
    int count = 0;
    for (int level = top; level >= 0; level--) {
        if (tree->state.merges[level] > 0) {
            partial_factor *factor = &factors[count++];
            *factor = slot_of(tree, tree->state.slots[level]);
            factor->r = array_range(&factor->r, 1, 0, tree->state.heights[level]);
        }
    }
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
    partial_factor out = slot_of(tree, written);
    TRY(merge(call, tree, factors, count + 1, &out));
    tree->state.spare = tree->state.slots[top];
    tree->state.slots[top] = written;
    tree->state.heights[top] = out.r.shape[1];
    tree->state.merges[top] += tree->state.merges[top] < MERGES_PER_LEVEL;
    for (int level = 0; level < top; level++)
        tree->state.merges[level] = 0;
    return OCLA_OK;
}

ocla_status cascade_total(call_scope *call, const cascade *tree, partial_factor *total)
{
    partial_factor factors[CASCADE_LEVELS];
    const int count = list_levels(tree, tree->levels - 1, factors);
    if (count == 1 && factors[0].r.shape[1] == tree->triangles.shape[1]) {
        *total = factors[0];
        return OCLA_OK;
    }
    TRY(cascade_make_factor(call, tree, total));
    if (count == 0) {
        TRY(map_fill(call, OCLA_REAL(0), &total->r));
        return scaling_find(call, &total->r, total->r.dtype, &total->exponents);
    }
    partial_factor filled = *total;
    TRY(merge(call, tree, factors, count, &filled));
    const ocla_array rest = array_range(&total->r, 1, filled.r.shape[1], OCLA_NONE);
    return map_fill(call, OCLA_REAL(0), &rest);
}
