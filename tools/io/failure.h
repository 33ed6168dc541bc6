/* How failures travel up through the tools. */
#ifndef IO_FAILURE_H
#define IO_FAILURE_H

#include "io/io.h"

#define IO_PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

enum { IO_MESSAGE_BYTES = 1024 };

#define TRY(expression)                         \
    do {                                        \
        const ocla_status tried = (expression); \
        if (tried != OCLA_OK)                   \
            return tried;                       \
    } while (0)

/* Sets io_last_error() and yields the status. The arguments may include io_last_error(). */
#define FAIL(status, ...) (io_set_error(__VA_ARGS__), (ocla_status)(status))
#define OUT_OF_MEMORY() FAIL(OCLA_ERROR_MEMORY, "the host has run out of memory")
void io_set_error(const char *format, ...) IO_PRINTF_LIKE(1, 2);

/* The start of a user's text, fit to print: control characters become '?'. */
typedef struct io_excerpt {
    char text[64];
} io_excerpt;
io_excerpt io_excerpt_of(const char *text, size_t length);

#endif
