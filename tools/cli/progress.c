/* A thread draws the line, so that it ticks while a driver compiles or a kernel runs. */
#include "cli/progress.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { TICKS_A_SECOND = 10, QUIET_TICKS = 5, NANOSECONDS = 1000000000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t stopped = PTHREAD_COND_INITIALIZER;
static pthread_t painter;
static bool running;
static char label[60]; /* short enough that the line never wraps */
static double done;    /* negative if unknown */

static void wait_a_tick(void)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += NANOSECONDS / TICKS_A_SECOND;
    until.tv_sec += until.tv_nsec / NANOSECONDS;
    until.tv_nsec %= NANOSECONDS;
    while (running && pthread_cond_timedwait(&stopped, &lock, &until) == 0)
        continue;
}

static void *paint(void *unused)
{
    pthread_mutex_lock(&lock);
    int ticks = 0;
    for (; running; ticks++) {
        if (ticks >= QUIET_TICKS && done >= 0)
            fprintf(stderr, "\r%s: %.0f%% (%d s)\033[K", label, 100 * done, ticks / TICKS_A_SECOND);
        else if (ticks >= QUIET_TICKS)
            fprintf(stderr, "\r%s (%d s)\033[K", label, ticks / TICKS_A_SECOND);
        wait_a_tick();
    }
    if (ticks > QUIET_TICKS)
        fputs("\r\033[K", stderr);
    pthread_mutex_unlock(&lock);
    return unused;
}

void progress_begin(const char *format, ...)
{
    pthread_mutex_lock(&lock);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(label, sizeof label, format, arguments);
    va_end(arguments);
    done = -1;
    if (!running && isatty(STDERR_FILENO))
        running = pthread_create(&painter, NULL, paint, NULL) == 0;
    pthread_mutex_unlock(&lock);
}

void progress_set(double fraction)
{
    pthread_mutex_lock(&lock);
    done = fraction;
    pthread_mutex_unlock(&lock);
}

void progress_end(void)
{
    pthread_mutex_lock(&lock);
    const bool was_running = running;
    running = false;
    pthread_cond_signal(&stopped);
    pthread_mutex_unlock(&lock);
    if (was_running)
        pthread_join(painter, NULL);
}
