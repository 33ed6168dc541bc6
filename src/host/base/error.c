#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_BYTES = 2048 };

static _Thread_local char message[MESSAGE_BYTES];
static _Thread_local const char *current_call = "oclinalg";

const char *ocla_last_error(void)
{
    return message;
}

void error_begin(const char *call_name)
{
    current_call = call_name;
    error_clear();
}

void error_rename(const char *call_name)
{
    current_call = call_name;
    const char *cause = strstr(message, ": ");
    if (cause)
        error_set("%s", cause + 2);
}

void error_clear(void)
{
    message[0] = '\0';
}

void error_set(const char *format, ...)
{
    char text[MESSAGE_BYTES];
    const size_t prefix = (size_t)snprintf(text, sizeof text, "%.64s: ", current_call);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + prefix, sizeof text - prefix, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}
