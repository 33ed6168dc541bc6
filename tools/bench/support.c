#include "support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void quit(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("oclinalg-bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(status);
}

void append(char *text, size_t room, const char *format, ...)
{
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, room - used, format, arguments);
    va_end(arguments);
}

void *resize(void *memory, int64_t count, size_t size)
{
    void *resized = realloc(memory, (size_t)(count > 0 ? count : 1) * size);
    if (!resized)
        quit(EXIT_FAILURE, "no host memory for %.3g bytes", (double)count * (double)size);
    return resized;
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void wait_for_blas_threads(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 120000000}, NULL);
}
