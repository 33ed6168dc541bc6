/* A file's content as lines, which end in LF, CRLF or CR. */
#ifndef IO_TEXT_H
#define IO_TEXT_H

#include "io/failure.h"

typedef struct io_text {
    const char *name; /* for messages */
    const char *begin, *end;
} io_text;

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool at_line_end(const char *at, const char *end)
{
    return at == end || *at == '\n' || *at == '\r';
}

static inline const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && is_blank(*at))
        at++;
    return at;
}

static inline const char *line_end(const char *at, const char *end)
{
    while (!at_line_end(at, end))
        at++;
    return at;
}

static inline const char *next_line(const char *at, const char *end)
{
    at = line_end(at, end);
    return at + (at < end) + (end - at > 1 && at[0] == '\r' && at[1] == '\n');
}

/* The place of `word`, in any case, among `words`, which are separated by '|'; or -1. */
int io_find_word(const char *word, const char *words);

int64_t count_line_breaks(const char *at, const char *end);

/* The line that holds `at`, counted from 1. */
long long line_number(const io_text *text, const char *at);

/* Fails with "FILE:LINE: cause". */
#define FAIL_AT(text, at, ...) (set_error_at(text, at, __VA_ARGS__), (ocla_status)OCLA_ERROR_FILE)
void set_error_at(const io_text *text, const char *at, const char *format, ...)
    IO_PRINTF_LIKE(3, 4);

#endif
