/* libFuzzer's target for einsum's parser and planner. The input is the subscripts, and then a line
 * for each operand with a character for each of its extents. */
#include "plan/einsum.h"
#include "base/error.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds)
{
    if (!holds)
        abort();
}

/* Every axis has a label whose extent it fits, and every output axis comes from an input. */
static void check_spec(const einsum_spec *spec, int count, const ocla_array *operands)
{
    label_set used = {{0}}, in_output = {{0}};
    require(spec->count == count && spec->output.rank <= OCLA_MAX_RANK);
    for (int i = 0; i < count; i++) {
        require(spec->inputs[i].rank == operands[i].rank);
        for (int axis = 0; axis < operands[i].rank; axis++) {
            const int label = spec->inputs[i].labels[axis];
            require(label < EINSUM_LABELS && (operands[i].shape[axis] == 1 ||
                                              operands[i].shape[axis] == spec->extents[label]));
            set_add(&used, label);
        }
    }
    for (int axis = 0; axis < spec->output.rank; axis++) {
        const int label = spec->output.labels[axis];
        require(set_has(used, label) && !set_has(in_output, label));
        set_add(&in_output, label);
    }
}

/* Each step joins two places that are still in use. */
static void check_order(const einsum_spec *spec, const ocla_array *operands)
{
    label_set held[OCLA_MAX_OPERANDS] = {{{0}}};
    for (int i = 0; i < spec->count; i++)
        for (int axis = 0; axis < operands[i].rank; axis++) {
            if (operands[i].shape[axis] == 0)
                return;
            if (operands[i].shape[axis] > 1)
                set_add(&held[i], spec->inputs[i].labels[axis]);
        }
    einsum_order order;
    einsum_choose_order(spec, held, &order);
    bool spent[OCLA_MAX_OPERANDS] = {false};
    for (const einsum_step *step = order.steps; step < order.steps + spec->count - 1; step++) {
        require(step->left != step->right && step->left < spec->count &&
                step->right < spec->count && !spent[step->left] && !spent[step->right]);
        spent[step->right] = true;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static ocla_array operands[OCLA_MAX_OPERANDS];
    const uint8_t *newline = memchr(data, '\n', size);
    if (!newline)
        return 0;
    int count = 0;
    for (const uint8_t *at = newline; at < data + size; at++)
        if (*at == '\n' && count < OCLA_MAX_OPERANDS)
            operands[count++] = (ocla_array){.dtype = OCLA_F32};
        else if (count > 0 && operands[count - 1].rank < OCLA_MAX_RANK)
            operands[count - 1].shape[operands[count - 1].rank++] = *at % 4;
    char *subscripts = strndup((const char *)data, (size_t)(newline - data));
    require(subscripts != NULL);
    einsum_spec spec;
    error_begin("ocla_einsum");
    if (einsum_parse(subscripts, count, operands, &spec) == OCLA_OK) {
        check_spec(&spec, count, operands);
        check_order(&spec, operands);
    } else {
        require(*ocla_last_error() != '\0');
    }
    free(subscripts);
    return 0;
}
