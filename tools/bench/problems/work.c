#include "problems/work.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The words that set the context's options. */
static const struct {
    const char *word;
    ocla_options options;
} option_words[] = {
    {"fp64=emulate", {.fp64 = OCLA_FP64_EMULATE}},
    {"route=own", {.route = OCLA_ROUTE_OWN}},
    {"route=clblast", {.route = OCLA_ROUTE_CLBLAST}},
    {"vendor=off", {.vendor_instructions = OCLA_VENDOR_OFF}},
};

ocla_dtype dtype_named(const char *name)
{
    for (int dtype = OCLA_F16; dtype < DTYPE_LIMIT; dtype++)
        if (!strcmp(name, ocla_dtype_name((ocla_dtype)dtype)))
            return (ocla_dtype)dtype;
    return (ocla_dtype)0;
}

/* Reads 1000 or 2^20, and gives 0 for anything else. */
static int64_t read_extent(const char *text, char **end)
{
    double value = (double)strtoll(text, end, 10);
    if (**end == '^')
        value = pow(value, (double)strtol(*end + 1, end, 10));
    return value >= 1 && value <= 0x1p40 ? (int64_t)value : 0;
}

static fault parse_sizes(char *word, work *w)
{
    w->size_count = 0;
    do {
        const int64_t extent = read_extent(word, &word);
        if (!extent || (*word && *word != 'x') || w->size_count == MAX_AXES)
            return "sizes are up to 12 positive numbers, as in 100x2^20x3";
        w->sizes[w->size_count++] = extent;
    } while (*word++);
    return NULL;
}

static bool parse_option(const char *word, ocla_options *options)
{
    for (int i = 0; i < LENGTH(option_words); i++) {
        const ocla_options *set = &option_words[i].options;
        if (strcmp(word, option_words[i].word) != 0)
            continue;
        options->fp64 = set->fp64 ? set->fp64 : options->fp64;
        options->route = set->route ? set->route : options->route;
        options->vendor_instructions |= set->vendor_instructions;
        return true;
    }
    return false;
}

static fault parse_word(char *word, work *w)
{
    char *end;
    if (isdigit((unsigned char)*word))
        return parse_sizes(word, w);
    if (!strncmp(word, "batch=", 6)) {
        w->batch = read_extent(word + 6, &end);
        return w->batch && !*end ? NULL : "batch= takes a positive number";
    }
    if (!strncmp(word, "p=", 2)) {
        w->p = strtod(word + 2, &end);
        return end > word + 2 && !*end && !isnan(w->p) ? NULL : "p= takes a number, or inf";
    }
    if (!strncmp(word, "to=", 3)) {
        w->to = dtype_named(word + 3);
        return w->to ? NULL : "to= takes a dtype";
    }
    if (dtype_named(word))
        w->dtype = dtype_named(word);
    else if (strstr(word, "->") && strlen(word) < sizeof w->labels)
        append(w->labels, sizeof w->labels, "%s", word);
    else if (!word[strspn(word, "NTPSB")] && strlen(word) <= MAX_OPERANDS)
        append(w->layouts, sizeof w->layouts, "%s", word);
    else if (!parse_option(word, &w->options))
        return "a word is no dtype, labels, sizes, layouts or setting; see --help";
    return NULL;
}

fault work_parse(const char *text, work *parsed)
{
    char copy[WORK_TEXT] = "", *rest;
    if (strlen(text) >= sizeof copy)
        return "it is too long";
    append(copy, sizeof copy, "%s", text);
    const char *name = strtok_r(copy, " ", &rest);
    *parsed = (work){.operation = name ? operation_named(name) : NULL, .dtype = OCLA_F32, .p = 2};
    if (!parsed->operation)
        return "it names no row and no operation; see --help";
    for (char *word; (word = strtok_r(NULL, " ", &rest));)
        TRY(parse_word(word, parsed));
    return parsed->size_count ? NULL : "it has no sizes";
}

static void append_extent(work_text *to, const char *before, int64_t extent)
{
    if (extent >= 1 << 18 && !(extent & (extent - 1)))
        append(to->text, WORK_TEXT, "%s2^%d", before, ilogb((double)extent));
    else
        append(to->text, WORK_TEXT, "%s%" PRId64, before, extent);
}

work_text work_format(const work *w)
{
    work_text out = {""};
    append(out.text, WORK_TEXT, "%s %s", w->operation->name, ocla_dtype_name(w->dtype));
    if (*w->labels)
        append(out.text, WORK_TEXT, " %s", w->labels);
    for (int i = 0; i < w->size_count; i++)
        append_extent(&out, i ? "x" : " ", w->sizes[i]);
    if (w->layouts[strspn(w->layouts, "N")])
        append(out.text, WORK_TEXT, " %s", w->layouts);
    if (w->batch)
        append_extent(&out, " batch=", w->batch);
    if (w->p != 2)
        append(out.text, WORK_TEXT, " p=%g", w->p);
    if (w->to)
        append(out.text, WORK_TEXT, " to=%s", ocla_dtype_name(w->to));
    for (int i = 0; i < LENGTH(option_words); i++) {
        const ocla_options *set = &option_words[i].options;
        if ((set->fp64 && set->fp64 == w->options.fp64) ||
            (set->route && set->route == w->options.route) ||
            (set->vendor_instructions & w->options.vendor_instructions))
            append(out.text, WORK_TEXT, " %s", option_words[i].word);
    }
    return out;
}
