#include "problems/problem.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { BATCH_LABEL = 'Z', LABEL_LIMIT = 128 };

/* A square matrix has two labels and one size: this one copies i's. */
static int tied_label(const operation *op)
{
    return op->routine == ROUTINE_SYRK ? 'j' : op->routine >= ROUTINE_SYMM ? 'k' : '\0';
}

/* Gives each label its size, and says whether there were as many labels as sizes. */
static bool assign_sizes(const work *w, const char *labels, int64_t size_of[LABEL_LIMIT])
{
    const int tied = tied_label(w->operation);
    int used = 0;
    for (int label = 'a'; label <= 'z'; label++) {
        if (!strchr(labels, label))
            continue;
        if (label != tied && used == w->size_count)
            return false;
        size_of[label] = label == tied ? size_of['i'] : w->sizes[used++];
    }
    size_of[BATCH_LABEL] = w->batch;
    return used == w->size_count;
}

/* The user's labels, else the operation's form for this many sizes, else "abc,abc->abc". */
static fault choose_labels(const work *w, char *labels, size_t room, int64_t size_of[LABEL_LIMIT])
{
    const operation *op = w->operation;
    const char *const all = "abcdefghijkl";
    if (op->forms[0]) {
        if (*w->labels)
            return "this operation takes no labels";
        const bool second = op->forms[1] && assign_sizes(w, op->forms[1], size_of);
        append(labels, room, "%s", op->forms[second]);
    } else if (*w->labels) {
        append(labels, room, "%s", w->labels);
    } else if (op->inputs) {
        for (int i = 0; i < op->inputs; i++)
            append(labels, room, "%s%.*s", i ? "," : "", w->size_count, all);
        append(labels, room, "->%.*s", op->family == FAMILY_MAP ? w->size_count : 0, all);
    } else {
        return "it needs labels, as in ik,kj->ij";
    }
    return assign_sizes(w, labels, size_of) ? NULL : "it has the wrong number of sizes";
}

static void add_batch_label(const char *labels, problem *p)
{
    for (const char *at = labels;; at++) {
        if (p->work.batch && (at == labels || at[-1] == ',' || at[-1] == '>'))
            append(p->labels, sizeof p->labels, "%c", BATCH_LABEL);
        if (!*at)
            return;
        append(p->labels, sizeof p->labels, "%c", *at);
    }
}

/* Lists the loop nest's labels in `nest`. */
static fault order_axes(problem *p, const int64_t size_of[LABEL_LIMIT], char *nest)
{
    const char *arrow = strstr(p->labels, "->");
    for (const char *at = arrow + 2; *at; at++) {
        if (!isalpha((unsigned char)*at) || !size_of[(int)*at] || strchr(nest, *at) ||
            strchr(p->labels, *at) > arrow)
            return "the result's labels must be distinct small letters that the operands have";
        nest[p->axis_count++] = *at;
    }
    p->kept = p->axis_count;
    for (int label = 'a'; label <= 'z'; label++)
        if (strchr(p->labels, label) && !strchr(nest, label))
            nest[p->axis_count++] = (char)label;
    for (int axis = 0; axis < p->axis_count; axis++)
        p->extents[axis] = size_of[(int)nest[axis]];
    if (p->work.operation->family == FAMILY_MAP && p->kept < p->axis_count)
        return "the result of an elementwise operation needs every label";
    return NULL;
}

static fault read_shapes(problem *p, const char *nest, const char *terms[MAX_OPERANDS])
{
    for (const char *at = p->labels;; at++) {
        if (p->operand_count == MAX_OPERANDS)
            return "it has more than 4 operands";
        terms[p->operand_count] = at;
        ocla_shape *shape = &p->operands[p->operand_count++].shape;
        for (; *at != ',' && *at != '-'; at++) {
            if (!strchr(nest, *at) || shape->rank > MAX_AXES)
                return "an operand's labels are up to 12 small letters";
            shape->extents[shape->rank++] = p->extents[strchr(nest, *at) - nest];
        }
        if (*at == '-')
            break;
    }
    const int inputs = p->work.operation->inputs;
    return inputs && inputs != p->operand_count ? "it has the wrong number of operands" : NULL;
}

static double product_of(const int64_t *extents, int count)
{
    double product = 1;
    for (int i = 0; i < count; i++)
        product *= (double)extents[i];
    return product;
}

/* The conventional count of real operations; 0 where only the bytes matter. */
static double count_flops(const problem *p)
{
    const work *w = &p->work;
    const blas_routine routine = w->operation->routine;
    const double nest = product_of(p->extents, p->axis_count);
    const double weight = dtype_is_complex(w->dtype) ? 8 : 2;
    switch (w->operation->family) {
    case FAMILY_PRODUCT:
    case FAMILY_SUBSTITUTION: return weight * nest / (routine > ROUTINE_SYMM ? 2 : 1);
    case FAMILY_OPERATOR_NORM:
    case FAMILY_LEAST_SQUARES: {
        const double m = (double)w->sizes[0], n = (double)w->sizes[1], least = fmin(m, n);
        const double factor = fmax(1, (double)w->batch) * least * least * (fmax(m, n) - least / 3);
        return routine == ROUTINE_GELS ? weight * (factor + 2 * nest) : w->p == 2 ? 4 * factor : 0;
    }
    default: return 0;
    }
}

static void measure_size(problem *p)
{
    const operation *op = p->work.operation;
    p->results = p->largest_array = product_of(p->extents, p->kept);
    double read = op->start == START_ZERO && op->rule != RULE_ONE ? p->results : 0;
    for (int i = 0; i < p->operand_count; i++) {
        const ocla_shape *shape = &p->operands[i].shape;
        const double count = product_of(shape->extents, shape->rank);
        p->largest_array = fmax(p->largest_array, count);
        if (op->rule != RULE_ONE && op->family != FAMILY_TRANSFER)
            read += count;
    }
    p->bytes = read * (double)ocla_dtype_size(p->work.dtype) +
               p->results * (double)ocla_dtype_size(p->work.to ? p->work.to : p->work.dtype);
    p->flops = count_flops(p);
}

static void lay_out(operand *o, layout kind)
{
    const int rank = o->shape.rank;
    const bool swapped = kind == LAYOUT_TRANSPOSED && rank >= 2;
    int64_t stride = kind == LAYOUT_STEPPED ? 2 : 1;
    for (int place = rank - 1; place >= (kind == LAYOUT_BROADCAST); place--) {
        const int axis = swapped && place >= rank - 2 ? 2 * rank - 3 - place : place;
        o->strides[axis] = stride;
        stride *= o->shape.extents[axis] + (kind == LAYOUT_PADDED && place == rank - 1 ? 3 : 0);
    }
    o->offset = kind == LAYOUT_PADDED;
    o->span = o->offset + stride;
}

static stream stream_for(const operation *op, int index)
{
    if (op->rule == RULE_SQRT || op->rule == RULE_LOG || (op->rule == RULE_DIVIDE && index))
        return STREAM_POSITIVE;
    if (op->rule == RULE_PROD)
        return STREAM_NEAR_ONE;
    if (op->family == FAMILY_SUBSTITUTION && !index)
        return STREAM_SMALL;
    return op->routine == ROUTINE_SYRK ? STREAM_SIGNED : (stream)(STREAM_SIGNED + index);
}

static void place_operand(problem *p, int index, const char *term, const char *nest)
{
    const operation *op = p->work.operation;
    operand *o = &p->operands[index];
    o->source = stream_for(op, index);
    lay_out(o, (layout)p->work.layouts[op->routine == ROUTINE_SYRK ? 0 : index]);
    for (int axis = 0; axis < o->shape.rank; axis++)
        o->steps[strchr(nest, term[axis]) - nest] += o->strides[axis];
    if (op->inputs) { /* these calls have no labels, so they get a view of the whole nest */
        o->shape.rank = p->axis_count;
        memcpy(o->shape.extents, p->extents, sizeof p->extents);
        memcpy(o->strides, o->steps, sizeof o->steps);
    }
}

static fault check_settings(const work *w)
{
    const operation *op = w->operation;
    if (w->batch && !op->batched)
        return "this operation takes no batch";
    if (!w->to != (strcmp(op->name, "cast") != 0))
        return "to= goes with cast, which needs it";
    if (op->family == FAMILY_TRANSFER && *w->layouts)
        return "a transfer takes no layout";
    if (op->family == FAMILY_OPERATOR_NORM)
        return w->p == 1 || w->p == 2 || w->p == INFINITY ? NULL : "p must be 1, 2 or inf";
    return w->p == 2 || !strcmp(op->name, "norm") ? NULL : "this operation takes no p";
}

fault problem_from(const work *w, problem *made)
{
    int64_t size_of[LABEL_LIMIT] = {0};
    char labels[sizeof w->labels] = "", nest[MAX_AXES + 2] = "";
    const char *terms[MAX_OPERANDS];
    *made = (problem){.work = *w};
    TRY(check_settings(w));
    TRY(choose_labels(w, labels, sizeof labels, size_of));
    add_batch_label(labels, made);
    TRY(order_axes(made, size_of, nest));
    TRY(read_shapes(made, nest, terms));
    measure_size(made);
    if (made->largest_array > 0x1p33)
        return "an array would have more than 2^33 elements";
    for (int i = 0; i < made->operand_count; i++)
        place_operand(made, i, terms[i], nest);
    return NULL;
}

const void *operand_values(const problem *p, int index)
{
    return stream_values(p->operands[index].source, p->work.dtype, p->operands[index].span);
}
