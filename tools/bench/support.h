/* Small things that the whole benchmark uses. */
#ifndef BENCH_SUPPORT_H
#define BENCH_SUPPORT_H

#include <stddef.h>
#include <stdint.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* NULL for success, else the reason for a failure. */
typedef const char *fault;

#define TRY(expression)                   \
    do {                                  \
        const fault tried = (expression); \
        if (tried)                        \
            return tried;                 \
    } while (0)

enum { EXIT_USAGE = 2 };

/* Prints a message and exits. */
_Noreturn void quit(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Adds to the string in `text`, cutting it short where the room ends. */
void append(char *text, size_t room, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* realloc, which quits when memory runs out. */
void *resize(void *memory, int64_t count, size_t size);

double seconds_now(void);
/* OpenBLAS's threads spin for a while after a call, on the cores that the next timing needs. */
void wait_for_blas_threads(void);

/* Mixes a counter into 64 random bits. */
static inline uint64_t scramble(uint64_t x)
{
    x *= 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 32) * 0xd6e8feb86659fd93U;
    x = (x ^ x >> 32) * 0xd6e8feb86659fd93U;
    return x ^ x >> 32;
}

#endif
