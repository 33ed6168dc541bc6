/* The frame: picks the command, and turns its status into a message and an exit status. */
#include "cli/arrays.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "cli/statistics.h"

#include <errno.h>
#include <string.h>

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_UNSUPPORTED = 77 };

static void print_commands(FILE *stream)
{
    fputs("Usage: oclinalg COMMAND [OPTION...] [OPERAND...]\n"
          "Dense linear algebra on any OpenCL device.\n\n",
          stream);
    for (const command *const *each = commands; *each; each++)
        fprintf(stream, "  %-7s%-15s%s\n", (*each)->name,
                (*each)->operands ? (*each)->operands : "", (*each)->summary);
    fputs("\nFiles are .npy, Matrix Market or tables of text; - is standard input.\n"
          "`oclinalg COMMAND --help` lists a command's options.\n",
          stream);
}

static int run(const command *chosen, int count, const char **words)
{
    invocation call = {.reading.progress = progress_set};
    ocla_status status = parse_and_run(chosen, count, words, &call);
    progress_end();
    fflush(stdout);
    if (status == OCLA_OK && call.context && call.device.statistics)
        status = print_statistics(call.context);
    if (status != OCLA_OK)
        fprintf(stderr, "oclinalg: %s\n", *io_last_error() ? io_last_error() : ocla_last_error());
    ocla_close(call.context); /* which may be sharing the arrays */
    release_arrays();
    if (call.misused) {
        fprintf(stderr, "Try `oclinalg %s --help`.\n", chosen->name);
        return EXIT_USAGE;
    }
    if (status == OCLA_ERROR_UNSUPPORTED)
        return EXIT_UNSUPPORTED;
    return status == OCLA_OK ? EXIT_DONE : EXIT_FAILED;
}

static int dispatch(int count, const char **words)
{
    const char *name = count > 0 ? words[0] : "";
    for (const command *const *each = commands; *each; each++)
        if (strcmp(name, (*each)->name) == 0)
            return run(*each, count, words);
    if (strcmp(name, "--version") == 0) {
        puts("oclinalg " OCLA_VERSION);
        return EXIT_DONE;
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_commands(stdout);
        return EXIT_DONE;
    }
    if (count > 0)
        fprintf(stderr, "oclinalg: \"%s\" is not a command\n", name);
    print_commands(stderr);
    return EXIT_USAGE;
}

int main(int argc, const char **argv)
{
    const int exit_status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return exit_status;
    fprintf(stderr, "oclinalg: cannot write to standard output: %s\n", strerror(errno));
    return EXIT_FAILED;
}
