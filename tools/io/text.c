#include "io/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

int io_find_word(const char *word, const char *words)
{
    for (int index = 0; *words; index++) {
        const size_t length = strcspn(words, "|");
        if (strlen(word) == length && strncasecmp(word, words, length) == 0)
            return index;
        words += length + (words[length] == '|');
    }
    return -1;
}

static bool breaks_line(const char *at)
{
    return (at[0] == '\n') | ((at[0] == '\r') & (at[1] != '\n'));
}

int64_t count_line_breaks(const char *at, const char *end)
{
    enum { BLOCK = 224 }; /* whole vectors, whose count fits in a byte */
    int64_t count = 0;
    for (; end - at > BLOCK; at += BLOCK) {
        uint8_t in_block = 0;
        for (int i = 0; i < BLOCK; i++)
            in_block += breaks_line(at + i);
        count += in_block;
    }
    for (; end - at > 1; at++)
        count += breaks_line(at);
    return count + (at < end && at_line_end(at, end));
}

long long line_number(const io_text *text, const char *at)
{
    return count_line_breaks(text->begin, at) + 1;
}

void set_error_at(const io_text *text, const char *at, const char *format, ...)
{
    char cause[IO_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    io_set_error("%s:%lld: %s", text->name, line_number(text, at), cause);
}
