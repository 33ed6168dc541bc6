#include "cli/options.h"

#include "io/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define FP64_POLICIES "auto|native|emulate|demote"
#define DELIMITERS "comma|semicolon|tab|space"
#define DECIMAL_MARKS "point|comma"

/* As the user wrote them. */
static struct {
    int help, json, stats;
    char *device, *fp64, *budget, *output, *dtype, *delimiter, *decimal, *header;
    const char **ignored;
} given;

static struct poptOption json_options[] = {
    {"json", 0, POPT_ARG_NONE, &given.json, 0, "print JSON", NULL}, POPT_TABLEEND};

static struct poptOption device_options[] = {
    {"device", 0, POPT_ARG_STRING, &given.device, 0, "an index, gpu, cpu, or part of a name",
     "DEVICE"},
    {"fp64", 0, POPT_ARG_STRING, &given.fp64, 0, "how to compute in f64: " FP64_POLICIES, "POLICY"},
    {"budget", 0, POPT_ARG_STRING, &given.budget, 0, "device memory to use, such as 512M or 2G",
     "BYTES"},
    {"stats", 0, POPT_ARG_NONE, &given.stats, 0, "report times and memory on standard error", NULL},
    POPT_TABLEEND};

static struct poptOption file_options[] = {
    {"output", 'o', POPT_ARG_STRING, &given.output, 0, "write a .npy, .mtx, .csv or .tsv file",
     "FILE"},
    {"dtype", 0, POPT_ARG_STRING, &given.dtype, 0, "convert the inputs to f32, f64, c128, i32, ...",
     "DTYPE"},
    {"ignore", 0, POPT_ARG_ARGV, &given.ignored, 0, "leave out a table's column; may be repeated",
     "COLUMN"},
    {"header", 0, POPT_ARG_STRING, &given.header, 0,
     "the line that names a table's columns, or none", "LINE"},
    {"delimiter", 0, POPT_ARG_STRING, &given.delimiter, 0, DELIMITERS, "NAME"},
    {"decimal", 0, POPT_ARG_STRING, &given.decimal, 0, "a table's decimal mark: " DECIMAL_MARKS,
     "MARK"},
    POPT_TABLEEND};

static struct poptOption no_options[] = {POPT_TABLEEND};

ocla_status choose_word(invocation *call, const char *option, const char *text, const char *words,
                        int *index)
{
    *index = io_find_word(text, words);
    if (*index >= 0)
        return OCLA_OK;
    return USAGE_ERROR(call, "%s is \"%s\", but must be %s", option, text, words);
}

/* 1000000, 1e6, 64K, 1.5G, 512MiB, 512MB: the units are powers of 1024. */
static ocla_status parse_budget(invocation *call, const char *text)
{
    static const char units[] = "KMGT";
    char *rest = NULL;
    double bytes = strtod(text, &rest);
    for (int i = 0; units[i]; i++)
        if (strncasecmp(rest, units + i, 1) == 0) {
            bytes *= (double)(INT64_C(1024) << 10 * i);
            rest += rest[1] == 'i' ? 2 : 1;
            break;
        }
    if (!(bytes >= 1 && bytes < 0x1p63) || (*rest && strcasecmp(rest, "B") != 0))
        return USAGE_ERROR(call, "--budget is \"%s\", but must be a size such as 512M or 2G", text);
    call->device.budget = (uint64_t)bytes;
    return OCLA_OK;
}

static ocla_status parse_dtype(invocation *call, const char *text)
{
    char names[128] = "";
    size_t length = 0;
    for (ocla_dtype dtype = OCLA_F16; ocla_dtype_size(dtype); dtype++)
        length += (size_t)snprintf(names + length, sizeof names - length, "%s%s", length ? "|" : "",
                                   ocla_dtype_name(dtype));
    int index = 0;
    TRY(choose_word(call, "--dtype", text, names, &index));
    call->reading.dtype = (ocla_dtype)(OCLA_F16 + index);
    return OCLA_OK;
}

static ocla_status parse_header(invocation *call, const char *text)
{
    char *rest = NULL;
    errno = 0;
    call->reading.header_line = strtoll(text, &rest, 10);
    if (strcasecmp(text, "none") == 0)
        call->reading.header_line = IO_NO_HEADER;
    else if (errno || *rest || call->reading.header_line < 1)
        return USAGE_ERROR(call, "--header is \"%s\", but must be a line's number or none", text);
    return OCLA_OK;
}

/* The option's value is one of `words`, or the character that the word stands for. */
static ocla_status parse_mark(invocation *call, const char *option, const char *text,
                              const char *words, const char *marks, char *mark)
{
    int index = 0;
    if (strlen(text) == 1 && strchr(marks, *text))
        index = (int)(strchr(marks, *text) - marks);
    else
        TRY(choose_word(call, option, text, words, &index));
    *mark = marks[index];
    return OCLA_OK;
}

static ocla_status interpret(invocation *call)
{
    call->json = given.json;
    call->output = given.output;
    call->device.device = given.device;
    call->device.statistics = given.stats;
    call->reading.ignored = given.ignored;
    if (given.fp64) {
        int policy = 0;
        TRY(choose_word(call, "--fp64", given.fp64, FP64_POLICIES, &policy));
        call->device.fp64 = (ocla_fp64_policy)policy;
        /* To the library a zero means "as the environment says", which the option overrides. */
        unsetenv("OCLA_FP64");
    }
    if (given.budget)
        TRY(parse_budget(call, given.budget));
    if (given.dtype)
        TRY(parse_dtype(call, given.dtype));
    if (given.header)
        TRY(parse_header(call, given.header));
    if (given.delimiter)
        TRY(parse_mark(call, "--delimiter", given.delimiter, DELIMITERS, ",;\t ",
                       &call->reading.delimiter));
    if (given.decimal)
        TRY(parse_mark(call, "--decimal", given.decimal, DECIMAL_MARKS, ".,",
                       &call->reading.decimal));
    return OCLA_OK;
}

static ocla_status run_with(poptContext parser, const command *chosen, invocation *call)
{
    const int outcome = poptGetNextOpt(parser);
    if (outcome < -1)
        return USAGE_ERROR(call, "%s: %s", poptBadOption(parser, POPT_BADOPTION_NOALIAS),
                           poptStrerror(outcome));
    if (given.help) {
        poptPrintHelp(parser, stdout, 0);
        return OCLA_OK;
    }
    call->operands = poptGetArgs(parser) + 1; /* the first is the command's name */
    while (call->operands[call->operand_count])
        call->operand_count++;
    if (call->operand_count < chosen->least_operands || call->operand_count > chosen->most_operands)
        return USAGE_ERROR(call, "%s takes %s, but was given %d operand%s", chosen->name,
                           chosen->most_operands ? chosen->operands : "no operands",
                           call->operand_count, call->operand_count == 1 ? "" : "s");
    TRY(interpret(call));
    return chosen->run(call);
}

static struct poptOption group(struct poptOption *options, bool wanted, const char *heading)
{
    return (struct poptOption){.argInfo = POPT_ARG_INCLUDE_TABLE,
                               .arg = wanted ? options : no_options,
                               .descrip = wanted ? heading : NULL};
}

ocla_status parse_and_run(const command *chosen, int count, const char **words, invocation *call)
{
    const struct poptOption options[] = {
        {"help", 'h', POPT_ARG_NONE, &given.help, 0, "print this help", NULL},
        group(json_options, chosen->takes & TAKES_JSON, NULL),
        group(chosen->options, chosen->options != NULL, NULL),
        group(file_options, chosen->takes & TAKES_FILES, "Files:"),
        group(device_options, chosen->takes & TAKES_DEVICE, "Device:"),
        POPT_TABLEEND};
    char usage[256];
    snprintf(usage, sizeof usage, "oclinalg %s [OPTION...] %s\n%s\n", chosen->name,
             chosen->operands ? chosen->operands : "", chosen->summary);
    poptContext parser = poptGetContext(NULL, count, words, options, POPT_CONTEXT_KEEP_FIRST);
    poptSetOtherOptionHelp(parser, usage);
    const ocla_status status = run_with(parser, chosen, call);
    poptFreeContext(parser);
    return status;
}
