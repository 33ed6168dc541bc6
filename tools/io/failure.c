#include "io/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[IO_MESSAGE_BYTES];

const char *io_last_error(void)
{
    return message;
}

void io_set_error(const char *format, ...)
{
    char text[IO_MESSAGE_BYTES] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, sizeof text);
}

io_excerpt io_excerpt_of(const char *text, size_t length)
{
    static const char ellipsis[] = "...";
    io_excerpt excerpt = {{0}};
    if (length >= sizeof excerpt.text) {
        length = sizeof excerpt.text - sizeof ellipsis;
        while (length > 0 && (text[length] & 0xc0) == 0x80) /* not within a UTF-8 character */
            length--;
        memcpy(excerpt.text + length, ellipsis, sizeof ellipsis);
    }
    memcpy(excerpt.text, text, length);
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)text[i] < ' ' || text[i] == 0x7f)
            excerpt.text[i] = '?';
    return excerpt;
}
