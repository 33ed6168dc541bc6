/* From a path to bytes, and from bytes to the reader that suits them. */
#include "io/formats.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static ocla_status cannot_read(const char *name)
{
    return FAIL(OCLA_ERROR_FILE, "%s: %s", name, strerror(errno));
}

static ocla_status load(const char *name, int file, io_bytes *bytes)
{
    struct stat facts;
    if (fstat(file, &facts) == 0 && S_ISREG(facts.st_mode) && lseek(file, 0, SEEK_CUR) == 0) {
        void *data = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, file, 0);
        if (data != MAP_FAILED) {
            *bytes = (io_bytes){data, (size_t)facts.st_size, true};
            return OCLA_OK;
        }
    }
    for (size_t room = 0;;) { /* a pipe */
        if (bytes->size == room) {
            room = 2 * room + BUFSIZ;
            TRY(resize(&bytes->data, (int64_t)room, 1));
        }
        const ssize_t got = read(file, bytes->data + bytes->size, room - bytes->size);
        if (got <= 0)
            return got == 0 ? OCLA_OK : cannot_read(name);
        bytes->size += (size_t)got;
    }
}

static bool starts_with(const io_bytes *bytes, const char *mark)
{
    return bytes->size >= strlen(mark) && memcmp(bytes->data, mark, strlen(mark)) == 0;
}

static ocla_status convert_utf16(const char *name, io_bytes *bytes)
{
    size_t left = bytes->size, room = bytes->size / 2 * 3;
    io_bytes utf8 = {0};
    TRY(resize(&utf8.data, (int64_t)room, 1));
    char *from = bytes->data, *to = utf8.data;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter != -1) {
        iconv(converter, &from, &left, &to, &room);
        iconv_close(converter);
    }
    utf8.size = (size_t)(to - utf8.data);
    bytes_release(bytes);
    *bytes = utf8;
    const io_text text = {name, utf8.data, to};
    return left ? FAIL_AT(&text, to, "this is not UTF-16, as the file's first bytes say") : OCLA_OK;
}

bool has_extension(const char *name, const char *extension)
{
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

static ocla_status parse_text(const char *name, io_bytes *bytes, const io_options *options,
                              io_array *array)
{
    if (starts_with(bytes, "PK\3\4"))
        return FAIL(OCLA_ERROR_FILE,
                    "%s: this is a zip archive; unzip an .npz, or save a spreadsheet as CSV", name);
    if (starts_with(bytes, "\37\213"))
        return FAIL(OCLA_ERROR_FILE, "%s: this is compressed; gunzip it first", name);
    if (starts_with(bytes, "\377\376") || starts_with(bytes, "\376\377"))
        TRY(convert_utf16(name, bytes));
    const io_text text = {name, bytes->data + (starts_with(bytes, "\357\273\277") ? 3 : 0),
                          bytes->data + bytes->size};
    if (text.begin == text.end)
        return FAIL(OCLA_ERROR_FILE, "%s: the file is empty", name);
    const char *nul = memchr(
        text.begin, 0, text.end - text.begin < BUFSIZ ? (size_t)(text.end - text.begin) : BUFSIZ);
    if (nul)
        return FAIL_AT(&text, nul, "a zero byte: this is neither an .npy file nor UTF-8 text");
    if (market_recognises(&text) || has_extension(name, ".mtx"))
        return market_read(&text, options->progress, array);
    return table_read(&text, options, array);
}

ocla_status io_parse(const char *name, io_bytes bytes, const io_options *options, io_array *array)
{
    *array = (io_array){0};
    ocla_status status = OCLA_OK;
    if (starts_with(&bytes, NPY_MAGIC) || has_extension(name, ".npy")) {
        array->file = bytes;
        status = npy_read(name, array);
    } else {
        status = parse_text(name, &bytes, options ? options : &(const io_options){0}, array);
        bytes_release(&bytes);
    }
    if (status != OCLA_OK)
        io_free(array);
    return status;
}

ocla_status io_read(const char *path, const io_options *options, io_array *array)
{
    *array = (io_array){0};
    const bool piped = strcmp(path, "-") == 0;
    const char *name = piped ? "standard input" : path;
    const int file = piped ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    if (file < 0)
        return cannot_read(name);
    io_bytes bytes = {0};
    const ocla_status status = load(name, file, &bytes);
    close(file);
    if (status == OCLA_OK)
        return io_parse(name, bytes, options, array);
    bytes_release(&bytes);
    return status;
}
