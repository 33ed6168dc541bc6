/* The thread's message, and the way that failures travel up. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <oclinalg/core.h>

#ifdef __GNUC__
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#else
#define PRINTF_LIKE(string, first)
#endif

#define TRY(expression)                         \
    do {                                        \
        const ocla_status tried = (expression); \
        if (tried != OCLA_OK)                   \
            return tried;                       \
    } while (0)

/* Sets the message and yields the status: return FAIL(OCLA_ERROR_SHAPE, "why", ...). */
#define FAIL(status, ...) (error_set(__VA_ARGS__), (status))
#define FAIL_HOST_MEMORY() FAIL(OCLA_ERROR_MEMORY, "out of host memory")

/* Starts a public call: clears the message, and puts `call_name` before the next one. */
void error_begin(const char *call_name);
/* Takes over from a public call that was made on behalf of another: its message, if it left one,
 * and the next one name `call_name`. */
void error_rename(const char *call_name);
void error_clear(void);
/* The arguments may include ocla_last_error(). */
void error_set(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
