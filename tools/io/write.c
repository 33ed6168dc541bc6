/* A file is written as a draft beside its place, and renamed once it is safely on the disk. */
#include "io/formats.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char draft[PATH_MAX];

ocla_status io_format_of(const char *path, io_format *format)
{
    const char *dot = strrchr(path, '.');
    const int index = dot ? io_find_word(dot, ".npy|.mtx|.csv|.tsv") : -1;
    if (index < 0)
        return FAIL(OCLA_ERROR_ARGUMENT, "%s: the name must end in .npy, .mtx, .csv or .tsv", path);
    *format = (io_format)index;
    return OCLA_OK;
}

/* While there is a draft, a signal that ends the process removes it first. The handlers that are
 * displaced may be a driver's. */
enum { SIGNALS = 4 };
static const int signals[SIGNALS] = {SIGINT, SIGTERM, SIGHUP, SIGXFSZ};
static struct sigaction displaced[SIGNALS];

static void abandon_draft(int number)
{
    unlink(draft);
    raise(number);
}

static void guard_draft(void)
{
    const struct sigaction guard = {.sa_handler = abandon_draft, .sa_flags = (int)SA_RESETHAND};
    for (int i = 0; i < SIGNALS; i++)
        if (sigaction(signals[i], NULL, &displaced[i]) == 0 && displaced[i].sa_handler != SIG_IGN)
            sigaction(signals[i], &guard, NULL);
}

static void unguard_draft(void)
{
    for (int i = 0; i < SIGNALS; i++)
        sigaction(signals[i], &displaced[i], NULL);
}

/* A file that is replaced keeps its permissions. */
static mode_t permissions(const char *path)
{
    struct stat old;
    if (stat(path, &old) == 0)
        return old.st_mode & 0777;
    const mode_t mask = umask(077);
    umask(mask);
    return 0666 & ~mask;
}

static FILE *open_draft(const char *place)
{
    const char *slash = strrchr(place, '/');
    snprintf(draft, sizeof draft, "%.*s.oclinalg-XXXXXX", slash ? (int)(slash + 1 - place) : 0,
             place);
    const int file = mkstemp(draft);
    if (file < 0)
        return NULL;
    fchmod(file, permissions(place));
    FILE *stream = fdopen(file, "wb");
    if (!stream) {
        close(file);
        unlink(draft);
    }
    return stream;
}

static ocla_status fill_draft(FILE *stream, io_format format, const io_array *array,
                              const io_labels *labels, io_progress *progress)
{
    if (format == IO_NPY)
        npy_write(stream, array, progress);
    else if (format == IO_MARKET)
        TRY(market_write(stream, array, progress));
    else
        TRY(io_print(stream, array, labels, format == IO_CSV ? ',' : '\t', progress));
    return fflush(stream) == 0 && !ferror(stream) && fsync(fileno(stream)) == 0
               ? OCLA_OK
               : FAIL(OCLA_ERROR_FILE, "%s", strerror(errno));
}

ocla_status io_write(const char *path, const io_array *array, const io_labels *labels,
                     io_progress *progress)
{
    io_format format = IO_NPY;
    TRY(io_format_of(path, &format));
    if (format != IO_NPY && array->shape.rank > 2)
        return FAIL(OCLA_ERROR_SHAPE,
                    "%s: the result has %d axes, and only .npy holds more than two", path,
                    array->shape.rank);
    char resolved[PATH_MAX];
    const char *place = realpath(path, resolved) ? resolved : path; /* through any link */
    struct stat old;
    if (stat(place, &old) == 0 && (!S_ISREG(old.st_mode) || access(place, W_OK) != 0))
        return FAIL(OCLA_ERROR_FILE, "%s: this is not a regular file that may be replaced", path);
    FILE *stream = open_draft(place);
    if (!stream)
        return FAIL(OCLA_ERROR_FILE, "%s: %s", path, strerror(errno));
    guard_draft();
    ocla_status status = fill_draft(stream, format, array, labels, progress);
    if (fclose(stream) != 0 || (status == OCLA_OK && rename(draft, place) != 0))
        status = FAIL(OCLA_ERROR_FILE, "%s", strerror(errno));
    if (status != OCLA_OK)
        unlink(draft);
    unguard_draft();
    return status == OCLA_OK ? OCLA_OK : FAIL(status, "%s: %s", path, io_last_error());
}
