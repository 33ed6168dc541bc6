#include "plan/einsum.h"

#include "base/error.h"
#include "layout/shape.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { UNSEEN = -1, NO_DOTS = -1 };

typedef struct parser {
    const char *text, *at;
    einsum_spec *spec;
    const ocla_array *operands;
    int dots_rank; /* the most axes that "..." stands for in any operand */
    int uses[EINSUM_LABELS];
    int source[EINSUM_LABELS]; /* the operand that gave a label its extent */
} parser;

/* A term as it is written. */
typedef struct written_term {
    const char *start;
    int count, dots; /* the letters, and how many of them come before "..." */
    uint8_t letters[OCLA_MAX_RANK];
    const char *places[OCLA_MAX_RANK];
} written_term;

static void point_at(const parser *p, const char *place, const char *format, ...) PRINTF_LIKE(3, 4);
#define FAIL_AT(status, p, place, ...) (point_at(p, place, __VA_ARGS__), (status))

static void point_at(const parser *p, const char *place, const char *format, ...)
{
    char why[768];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why, sizeof why, format, arguments);
    va_end(arguments);
    if (*place)
        error_set("at character %td (\"%.8s\") of \"%.400s\": %s", place - p->text + 1, place,
                  p->text, why);
    else
        error_set("at the end of \"%.400s\": %s", p->text, why);
}

/* Not isalpha, which depends on the locale. */
static int label_of(char letter)
{
    if (letter >= 'A' && letter <= 'Z')
        return letter - 'A';
    return letter >= 'a' && letter <= 'z' ? letter - 'a' + 26 : UNSEEN;
}

static bool at_arrow(const parser *p)
{
    return p->at[0] == '-' && p->at[1] == '>';
}

/* Reads up to a comma, an arrow or the end. */
static ocla_status read_term(parser *p, written_term *term)
{
    *term = (written_term){.start = p->at, .dots = NO_DOTS};
    for (; *p->at && *p->at != ',' && !at_arrow(p); p->at++) {
        const int label = label_of(*p->at);
        if (label != UNSEEN) {
            if (term->count == OCLA_MAX_RANK)
                return FAIL_AT(OCLA_ERROR_ARGUMENT, p, p->at, "a term has more than %d letters",
                               OCLA_MAX_RANK);
            term->places[term->count] = p->at;
            term->letters[term->count++] = (uint8_t)label;
        } else if (strncmp(p->at, "...", 3) == 0) {
            if (term->dots != NO_DOTS)
                return FAIL_AT(OCLA_ERROR_ARGUMENT, p, p->at, "a term has a second \"...\"");
            term->dots = term->count;
            p->at += 2;
        } else if (*p->at != ' ') {
            return FAIL_AT(OCLA_ERROR_ARGUMENT, p, p->at,
                           "expected an ASCII letter, \"...\", \",\" or \"->\"");
        }
    }
    return OCLA_OK;
}

/* Labels `rank` axes: those that the letters leave over belong to "...". */
static void expand(const written_term *written, int rank, einsum_term *term)
{
    const int before = written->dots == NO_DOTS ? written->count : written->dots;
    term->rank = 0;
    for (int i = 0; i < before; i++)
        term->labels[term->rank++] = written->letters[i];
    for (int back = rank - written->count - 1; back >= 0; back--)
        term->labels[term->rank++] = (uint8_t)(EINSUM_LETTERS + back);
    for (int i = before; i < written->count; i++)
        term->labels[term->rank++] = written->letters[i];
}

/* Where a label first stands in a term; the term's start for the axes of "...". */
static const char *place_of(const written_term *written, int label)
{
    const uint8_t *found = memchr(written->letters, label, (size_t)written->count);
    return found ? written->places[found - written->letters] : written->start;
}

/* An extent of 1 broadcasts between operands, but not along one operand's diagonal. */
static ocla_status bind_axis(parser *p, const written_term *written, int index, int axis)
{
    const ocla_array *operand = &p->operands[index];
    const uint8_t *labels = p->spec->inputs[index].labels, label = labels[axis];
    const int64_t extent = operand->shape[axis], known = p->spec->extents[label];
    for (int earlier = 0; earlier < axis; earlier++)
        if (labels[earlier] == label && operand->shape[earlier] != extent)
            return FAIL_AT(OCLA_ERROR_SHAPE, p, place_of(written, label),
                           "operand %d, of shape %s, has no diagonal: %" PRId64
                           " (axis %d) != %" PRId64 " (axis %d)",
                           index, SHAPE_TEXT(operand), operand->shape[earlier], earlier, extent,
                           axis);
    p->uses[label]++;
    if (known == 1) {
        p->spec->extents[label] = extent;
        p->source[label] = index;
    } else if (extent != 1 && extent != known) {
        return FAIL_AT(OCLA_ERROR_SHAPE, p, place_of(written, label),
                       "axis %d of operand %d, of shape %s, does not match operand %d, of shape "
                       "%s: %" PRId64 " != %" PRId64,
                       axis, index, SHAPE_TEXT(operand), p->source[label],
                       SHAPE_TEXT(&p->operands[p->source[label]]), extent, known);
    }
    return OCLA_OK;
}

static ocla_status read_input(parser *p, int index)
{
    const ocla_array *operand = &p->operands[index];
    written_term written;
    TRY(read_term(p, &written));
    const int left_over = operand->rank - written.count;
    if (left_over < 0 || (left_over > 0 && written.dots == NO_DOTS))
        return FAIL_AT(OCLA_ERROR_SHAPE, p, written.start,
                       "the term has %d letter%s, but operand %d has shape %s", written.count,
                       written.count == 1 ? "" : "s", index, SHAPE_TEXT(operand));
    if (left_over > p->dots_rank)
        p->dots_rank = left_over;
    expand(&written, operand->rank, &p->spec->inputs[index]);
    for (int axis = 0; axis < operand->rank; axis++)
        TRY(bind_axis(p, &written, index, axis));
    return OCLA_OK;
}

static ocla_status read_explicit_output(parser *p, written_term *written)
{
    TRY(read_term(p, written));
    if (*p->at)
        return FAIL_AT(OCLA_ERROR_ARGUMENT, p, p->at, "only one term may follow \"->\"");
    for (int i = 0; i < written->count; i++) {
        const char *place = written->places[i];
        if (p->uses[written->letters[i]] == 0)
            return FAIL_AT(OCLA_ERROR_ARGUMENT, p, place, "no operand has the letter %c", *place);
        if (place_of(written, written->letters[i]) != place)
            return FAIL_AT(OCLA_ERROR_ARGUMENT, p, place, "the output has %c twice", *place);
    }
    if (p->dots_rank > 0 && written->dots == NO_DOTS)
        return FAIL_AT(OCLA_ERROR_SHAPE, p, written->start,
                       "the output needs a \"...\" for the operands' unlettered axes");
    return OCLA_OK;
}

static ocla_status read_output(parser *p)
{
    written_term written = {.start = p->at};
    int rank = p->dots_rank;
    if (at_arrow(p)) {
        p->at += 2;
        TRY(read_explicit_output(p, &written));
        rank += written.count;
    } else {
        for (int label = 0; label < EINSUM_LETTERS; label++)
            if (p->uses[label] == 1 && ++rank <= OCLA_MAX_RANK)
                written.letters[written.count++] = (uint8_t)label;
    }
    if (rank > OCLA_MAX_RANK)
        return FAIL_AT(OCLA_ERROR_SHAPE, p, written.start,
                       "the output would have %d axes; the limit is %d", rank, OCLA_MAX_RANK);
    expand(&written, rank, &p->spec->output);
    return OCLA_OK;
}

ocla_status einsum_parse(const char *subscripts, int count, const ocla_array *operands,
                         einsum_spec *spec)
{
    parser p = {.text = subscripts, .at = subscripts, .spec = spec, .operands = operands};
    spec->count = count;
    for (int label = 0; label < EINSUM_LABELS; label++)
        spec->extents[label] = 1;
    for (int index = 0; index < count; index++) {
        TRY(read_input(&p, index));
        const bool more_terms = *p.at == ',';
        if (more_terms != (index + 1 < count))
            return FAIL_AT(OCLA_ERROR_ARGUMENT, &p, p.at,
                           "there are %s terms than the %d operand%s",
                           more_terms ? "more" : "fewer", count, count == 1 ? "" : "s");
        p.at += more_terms;
    }
    return read_output(&p);
}

ocla_shape einsum_shape(const einsum_spec *spec, const einsum_term *term)
{
    ocla_shape shape = {.rank = term->rank};
    for (int axis = 0; axis < term->rank; axis++)
        shape.extents[axis] = spec->extents[term->labels[axis]];
    return shape;
}
