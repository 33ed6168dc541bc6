#include "engines/einsum.h"

#include "base/dtype.h"
#include "engines/contract.h"
#include "engines/map.h"
#include "engines/reduce.h"
#include "layout/shape.h"
#include "layout/strides.h"

#include <string.h>

_Static_assert((int)EINSUM_LABELS <= (int)CONTRACT_LABELS, "labels go to the engine as they are");

/* An array with a different label on each axis. */
typedef struct labelled {
    ocla_array array;
    einsum_term term;
} labelled;

/* Memory for intermediate results, used again once its value has been consumed. */
typedef struct workspace {
    ocla_handle buffer;
    int64_t size;
    int place; /* whose value it holds, or VACANT */
} workspace;

enum { VACANT = -1 };

typedef struct evaluation {
    call_scope *call;
    const einsum_spec *spec;
    ocla_dtype working; /* of the intermediate results */
    labelled places[OCLA_MAX_OPERANDS];
    int workspace_count;
    workspace workspaces[2 * OCLA_MAX_OPERANDS];
} evaluation;

static int axis_of(const einsum_term *term, int label)
{
    const uint8_t *found = memchr(term->labels, label, (size_t)term->rank);
    return found ? (int)(found - term->labels) : -1;
}

/* The view of an operand with one axis for each of the `held` labels: its diagonals are taken, and
 * the axes along which it is constant are dropped. */
static void take_view(const ocla_array *operand, const einsum_term *term, label_set held,
                      labelled *view)
{
    view->array = *operand;
    view->term.rank = 0;
    for (int axis = 0; axis < term->rank; axis++) {
        if (!set_has(held, term->labels[axis]))
            continue;
        const int earlier = axis_of(&view->term, term->labels[axis]), next = view->term.rank;
        if (earlier >= 0) {
            view->array.strides[earlier] += operand->strides[axis];
            continue;
        }
        view->array.shape[next] = operand->shape[axis];
        view->array.strides[next] = operand->strides[axis];
        view->term.labels[view->term.rank++] = term->labels[axis];
    }
    view->array.rank = view->term.rank;
}

/* An operand holds the labels along which it varies, so that no intermediate result repeats a
 * broadcast value. A summed label along which none varies still counts, so one of them holds it. */
static void find_held(const einsum_spec *spec, const ocla_array *operands, label_set *held)
{
    label_set covered = {{0}};
    for (int axis = 0; axis < spec->output.rank; axis++)
        set_add(&covered, spec->output.labels[axis]);
    memset(held, 0, (size_t)spec->count * sizeof *held);
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < spec->count; i++) {
            for (int axis = 0; axis < operands[i].rank; axis++) {
                const int label = spec->inputs[i].labels[axis];
                const bool holds =
                    pass == 0 ? operands[i].strides[axis] != 0 : !set_has(covered, label);
                if (holds && operands[i].shape[axis] > 1) {
                    set_add(&held[i], label);
                    set_add(&covered, label);
                }
            }
        }
    }
}

/* Sums over the labels that `to` lacks. Each of its own is one of from's, or has extent 1. */
static ocla_status sum_into(call_scope *call, const labelled *from, const labelled *to)
{
    ocla_array aligned = to->array;
    uint32_t summed = 0;
    aligned.rank = from->term.rank;
    for (int axis = 0; axis < aligned.rank; axis++) {
        const int own = axis_of(&to->term, from->term.labels[axis]);
        aligned.shape[axis] = own < 0 ? 1 : to->array.shape[own];
        aligned.strides[axis] = own < 0 ? 0 : to->array.strides[own];
        summed |= (uint32_t)(own < 0) << axis;
    }
    return summed ? reduce(call, REDUCE_SUM, &from->array, summed, &aligned)
                  : map_copy(call, &from->array, &aligned);
}

static ocla_status contract_into(call_scope *call, ocla_scalar alpha, const labelled *a,
                                 const labelled *b, ocla_scalar beta, const labelled *out)
{
    contraction request = {a->array, b->array, out->array, .alpha = alpha, .beta = beta};
    memcpy(request.a_labels, a->term.labels, (size_t)a->term.rank);
    memcpy(request.b_labels, b->term.labels, (size_t)b->term.rank);
    memcpy(request.out_labels, out->term.labels, (size_t)out->term.rank);
    return contract(call, &request);
}

/* The kept labels as a batch of matrices has them: the shared ones, then a's, then b's. */
static ocla_status arrange_result(const einsum_term *a, const einsum_term *b, label_set kept,
                                  einsum_term *result)
{
    result->rank = 0;
    for (int pass = 0; pass < 3; pass++) {
        const einsum_term *term = pass < 2 ? a : b;
        for (int axis = 0; axis < term->rank; axis++) {
            const uint8_t label = term->labels[axis];
            if (!set_has(kept, label) || axis_of(result, label) >= 0 ||
                (pass == 0 && axis_of(b, label) < 0))
                continue;
            if (result->rank == OCLA_MAX_RANK)
                return FAIL(OCLA_ERROR_SHAPE, "an intermediate result would have more than %d axes",
                            OCLA_MAX_RANK);
            result->labels[result->rank++] = label;
        }
    }
    return OCLA_OK;
}

/* Makes room for the value of a step, which is about to consume the values in its places. */
static ocla_status make_intermediate(evaluation *e, const einsum_step *step, labelled *made)
{
    TRY(arrange_result(&e->places[step->left].term, &e->places[step->right].term, step->kept,
                       &made->term));
    const ocla_shape shape = einsum_shape(e->spec, &made->term);
    TRY(shape_check(shape.rank, shape.extents));
    const int64_t size = shape_size(shape.rank, shape.extents);
    workspace *chosen = NULL;
    for (workspace *w = e->workspaces; w < e->workspaces + e->workspace_count; w++) {
        if (w->place == VACANT && w->size >= size && (!chosen || w->size < chosen->size))
            chosen = w;
        if (w->place == step->left || w->place == step->right)
            w->place = VACANT;
    }
    if (!chosen) {
        TRY(call_temporary(e->call, e->working, shape, &made->array));
        chosen = &e->workspaces[e->workspace_count++];
        *chosen = (workspace){made->array.buffer, .size = size};
    }
    chosen->place = step->left;
    made->array = (ocla_array){e->call->context, chosen->buffer, .dtype = e->working};
    strides_set_row_major(&made->array, &shape);
    return OCLA_OK;
}

/* Sums each operand over the labels that nothing else has. */
static ocla_status sum_lone_labels(evaluation *e, const label_set *held, const einsum_order *order)
{
    for (int i = 0; i < e->spec->count; i++) {
        if (memcmp(&held[i], &order->kept[i], sizeof held[i]) == 0)
            continue;
        labelled sum;
        TRY(make_intermediate(e, &(einsum_step){i, i, order->kept[i]}, &sum));
        TRY(sum_into(e->call, &e->places[i], &sum));
        e->places[i] = sum;
    }
    return OCLA_OK;
}

static ocla_status contract_in_order(evaluation *e, const einsum_order *order, ocla_scalar alpha,
                                     ocla_scalar beta, const labelled *out)
{
    const einsum_step *step = order->steps;
    labelled result;
    for (; step < order->steps + e->spec->count - 2; step++) {
        TRY(make_intermediate(e, step, &result));
        TRY(contract_into(e->call, OCLA_REAL(1), &e->places[step->left], &e->places[step->right],
                          OCLA_REAL(0), &result));
        e->places[step->left] = result;
    }
    const labelled *a = &e->places[step->left], *b = &e->places[step->right];
    if (e->workspace_count == 0 || e->working == out->array.dtype)
        return contract_into(e->call, alpha, a, b, beta, out);
    /* The engine would round the intermediate results to the output's f16, which may overflow. */
    result.term = out->term;
    TRY(call_temporary(e->call, e->working, ocla_shape_of(out->array), &result.array));
    TRY(contract_into(e->call, alpha, a, b, OCLA_REAL(0), &result));
    return map_combine(e->call, OCLA_REAL(1), &result.array, beta, &out->array, &out->array);
}

static bool has_empty_operand(const einsum_spec *spec, const ocla_array *operands)
{
    for (int i = 0; i < spec->count; i++)
        if (shape_size(operands[i].rank, operands[i].shape) == 0)
            return true;
    return false;
}

ocla_status einsum(call_scope *call, const einsum_spec *spec, ocla_scalar alpha,
                   const ocla_array *operands, ocla_scalar beta, const ocla_array *out)
{
    if (scalar_equals(alpha, 0) || has_empty_operand(spec, operands))
        return map_combine(call, OCLA_REAL(0), NULL, beta, out, out);
    evaluation e;
    e.call = call;
    e.spec = spec;
    e.working = out->dtype == OCLA_F16 ? OCLA_F32 : out->dtype;
    e.workspace_count = 0;
    label_set held[OCLA_MAX_OPERANDS];
    find_held(spec, operands, held);
    if (spec->count == 1)
        for (int axis = 0; axis < out->rank; axis++)
            set_add(&held[0], spec->output.labels[axis]);
    for (int i = 0; i < spec->count; i++)
        take_view(&operands[i], &spec->inputs[i], held[i], &e.places[i]);
    const labelled result = {*out, spec->output};
    if (spec->count == 1)
        return sum_into(call, &e.places[0], &result);
    einsum_order order;
    einsum_choose_order(spec, held, &order);
    TRY(sum_lone_labels(&e, held, &order));
    return contract_in_order(&e, &order, alpha, beta, &result);
}
