#include "options.h"

#include "problems/operations.h"
#include "support.h"

#include <popt.h>
#include <stdlib.h>
#include <time.h>

static const char filter_help[] =
    "\nA FILTER is a letter (P), a row (P4) or a case (P4a, P9a.12) of the table:\n"
    "  P products, R reductions, S least squares, T transfers   the default on a GPU\n"
    "  C the rows for a CPU                                     the default there\n"
    "  M memory, F the cost of software f64                     by default on both\n"
    "  E the contraction suite beside NumPy\n"
    "or a piece of work, in quotes: OPERATION [DTYPE] [LABELS] SIZES [LAYOUTS] [SETTING...]\n"
    "  'gemm f64 1000x2000x2^12 NT'    'einsum c64 bij,bjk->kib 8x100x200x300'\n"
    "  'norm ij->i 2^20x8 p=inf'       'lstsq f64 256x64 batch=1000'\n"
    "Sizes are m, n and k, or belong to the labels in alphabetical order. Each operand's layout\n"
    "is N (row-major), T (transposed), P (padded, unaligned), S (stepped) or B (broadcast).\n"
    "Settings: batch=N p=P to=DTYPE fp64=emulate route=own route=clblast vendor=off\n"
    "Peers: clblast cuda torch openblas numpy plain pinned copy empty nrm2 hardware\n"
    "Operations:";

static options given;
static int help;
static poptContext parser; /* it owns the filters */

static const struct poptOption table[] = {
    {"json", 0, POPT_ARG_NONE, &given.json, 0, "print a JSON object a line, and no table", NULL},
    {"log", 0, POPT_ARG_STRING, &given.log, 0, "add the JSON to a file, and print the table",
     "FILE"},
    {"list", 0, POPT_ARG_NONE, &given.list, 0, "print the cases without running them", NULL},
    {"device", 0, POPT_ARG_STRING, &given.device, 0, "as $OCLA_DEVICE", "NAME"},
    {"data", 0, POPT_ARG_STRING, &given.data, 0, "where the suites are; by default $OCLA_DATA",
     "FOLDER"},
    {"near", 0, POPT_ARG_NONE, &given.near, 0, "time each row's neighbours instead", NULL},
    {"sweep", 0, POPT_ARG_INT, &given.sweep, 0, "time freshly drawn work", "COUNT"},
    {"survey", 0, POPT_ARG_NONE, &given.survey, 0,
     "draw small and large work for every operation and dtype", NULL},
    {"seed", 0, POPT_ARG_LONGLONG, &given.seed, 0, "repeat a draw", "NUMBER"},
    {"match", 0, POPT_ARG_STRING, &given.match, 0, "keep only work whose text matches", "REGEX"},
    {"cap", 0, POPT_ARG_DOUBLE, &given.cap, 0, "shrink work to arrays of this size", "ELEMENTS"},
    {"peers", 0, POPT_ARG_STRING, &given.peers, 0, "time only these peers, or none", "NAME,..."},
    {"skip", 0, POPT_ARG_STRING, &given.skip, 0, "leave these peers out", "NAME,..."},
    {"seconds", 0, POPT_ARG_DOUBLE, &given.seconds, 0,
     "for each timing; by default 0.02, or 0.2 on a CPU", "TIME"},
    {"jobs", 0, POPT_ARG_INT, &given.jobs, 0, "first compile the kernels in parallel", "PROCESSES"},
    {"first-call", 0, POPT_ARG_STRING | POPT_ARGFLAG_DOC_HIDDEN, &given.first_call, 0, NULL, NULL},
    {"help", 'h', POPT_ARG_NONE, &help, 0, "print this", NULL},
    POPT_TABLEEND};

static void print_help(void)
{
    poptSetOtherOptionHelp(parser, "[OPTION...] [FILTER...]");
    poptPrintHelp(parser, stdout, 0);
    fputs(filter_help, stdout);
    for (int i = 0; i < operation_count; i++)
        printf("%s%s", i % 12 ? " " : "\n  ", operations[i].name);
    putchar('\n');
}

const options *options_parse(int count, char **words)
{
    given.seed = time(NULL) % 1000000;
    given.data = getenv("OCLA_DATA");
    parser = poptGetContext(NULL, count, (void *)words, table, 0);
    const int status = poptGetNextOpt(parser);
    if (status < -1)
        quit(EXIT_USAGE, "%s: %s", poptBadOption(parser, 0), poptStrerror(status));
    if (help) {
        print_help();
        exit(EXIT_SUCCESS);
    }
    if (given.sweep < 0 || given.sweep > 100000 || given.jobs < 0 || given.jobs > MAX_JOBS)
        quit(EXIT_USAGE, "--sweep takes up to 100000 cases, and --jobs up to 256 processes");
    if (!(given.seconds >= 0) || !(given.cap == 0 || (given.cap >= 100 && given.cap <= 0x1p32)))
        quit(EXIT_USAGE, "--seconds must be positive, and --cap between 100 and 2^32");
    given.filters = poptGetArgs(parser);
    return &given;
}
