/* What a command of the tool is, and what the frame gives it. A command is one file that defines a
 * `command`, and one line in commands.c.
 *
 * A command returns a status, from the library through TRY, or its own through FAIL or
 * USAGE_ERROR. The frame prints the message, closes the context and chooses the exit status. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "io/failure.h"

#include <oclinalg/oclinalg.h>

#include <jansson.h>
#include <popt.h>

/* The groups of options that commands share. */
enum {
    TAKES_JSON = 1,   /* --json */
    TAKES_DEVICE = 2, /* --device, --fp64, --budget, --stats */
    TAKES_FILES = 4,  /* -o, --dtype, and how to read tables */
    TAKES_ALL = TAKES_JSON | TAKES_DEVICE | TAKES_FILES
};

/* One run of a command. */
typedef struct invocation {
    const char *const *operands;
    int operand_count;
    bool json;
    ocla_options device;
    io_options reading;    /* its dtype is --dtype */
    const char *output;    /* NULL for standard output */
    ocla_context *context; /* NULL until open_device */
    bool misused;          /* the failure is one of usage */
} invocation;

typedef struct command {
    const char *name, *operands, *summary; /* for the help */
    int least_operands, most_operands;
    unsigned takes;
    struct poptOption *options; /* its own, or NULL */
    ocla_status (*run)(invocation *call);
} command;

/* Ends with NULL. */
extern const command *const commands[];

#define USAGE_ERROR(call, ...) ((call)->misused = true, FAIL(OCLA_ERROR_ARGUMENT, __VA_ARGS__))

/* Opens call->context with call->device. */
ocla_status open_device(invocation *call);
/* A GPU's driver takes as long to start as a large file takes to read, so another thread reads
 * meanwhile. It may not call the library. */
typedef ocla_status file_reader(invocation *call, void *files);
ocla_status open_device_and_read(invocation *call, file_reader *read, void *files);

/* Finds `text`, the value of `option`, among `words`, which are separated by '|'. */
ocla_status choose_word(invocation *call, const char *option, const char *text, const char *words,
                        int *index);

/* Prints the value on standard output, and releases it. NULL, which Jansson gives when memory runs
 * out, is an error. */
ocla_status print_json(json_t *value);
/* JSON has no NaN or infinity, so they become the strings "nan", "inf" and "-inf". */
json_t *json_from_double(double value);
/* The object with one more member; it takes over both, and gives NULL if either is NULL. */
json_t *json_with(json_t *object, const char *key, json_t *value);

#endif
