/* Runs the built programs as a user does, in the test's own folder. */
#ifndef TESTS_CLI_RUNNING_H
#define TESTS_CLI_RUNNING_H

#include "support/files.h"
#include "support/support.h"

#include <jansson.h>

typedef struct outcome {
    int status;
    const char *out, *err;
} outcome;

/* Where the programs are: beside this one. */
const char *program_folder(void);

/* Whether matrices of hundreds of columns take seconds in f64, rather than minutes. */
bool device_is_quick(void);

/* A line for the shell, with the programs first on its PATH. */
__attribute__((format(printf, 1, 2))) outcome run(const char *format, ...);

/* The line succeeds, and prints this and nothing else. */
void require_output(const char *line, const char *expected);
/* It gives this exit status, prints nothing, and has `cause` in its message. */
void require_failure(const char *line, int status, const char *cause);
/* What a successful run printed. It lasts until the next call. */
const json_t *json_of(outcome result);

/* A member, or item `index` of it if that is not negative. */
double number_in(const json_t *object, const char *key, int index);
#define REQUIRE_CLOSE(value, expected, tolerance) \
    require_close(value, expected, tolerance, __LINE__)
void require_close(double value, double expected, double relative_tolerance, int line);

#endif
