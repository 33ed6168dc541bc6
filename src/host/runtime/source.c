#include "runtime/source.h"

#include "base/embedded.h"
#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_INCLUDE_DEPTH = 16 };

typedef struct open_file {
    const char *path, *rest;
    int line;
} open_file;

/* Where `text` is NULL, only the length is counted. */
typedef struct text_sink {
    char *text;
    size_t length;
} text_sink;

static void emit(text_sink *sink, const char *text, size_t length)
{
    if (sink->text)
        memcpy(sink->text + sink->length, text, length);
    sink->length += length;
}

/* Makes the compiler's messages name the file and line that a reader can open. */
static void emit_position(text_sink *sink, const open_file *file)
{
    char line[256];
    emit(sink, line,
         (size_t)snprintf(line, sizeof line, "#line %d \"%.200s\"\n", file->line, file->path));
}

static ocla_status open_embedded(const char *path, size_t length, open_file *file)
{
    for (const embedded_file *entry = embedded_kernels; entry->path; entry++) {
        if (strlen(entry->path) == length && memcmp(entry->path, path, length) == 0) {
            *file = (open_file){entry->path, entry->text, 1};
            return OCLA_OK;
        }
    }
    return FAIL(OCLA_ERROR_DEVICE, "kernel file %.*s is not in the library", (int)length, path);
}

static ocla_status expand(const char *path, text_sink *sink)
{
    static const char directive[] = "#include \"";
    open_file stack[MAX_INCLUDE_DEPTH];
    TRY(open_embedded(path, strlen(path), &stack[0]));
    emit_position(sink, &stack[0]);
    for (int depth = 0; depth >= 0;) {
        open_file *file = &stack[depth];
        const char *line = file->rest;
        const size_t length = strcspn(line, "\n");
        file->rest += length + (line[length] != '\0');
        file->line++;
        if (*line == '\0') {
            if (--depth >= 0)
                emit_position(sink, &stack[depth]);
        } else if (strncmp(line, directive, strlen(directive)) == 0) {
            const char *name = line + strlen(directive);
            if (++depth == MAX_INCLUDE_DEPTH)
                return FAIL(OCLA_ERROR_DEVICE, "the includes of %s nest too deeply", path);
            TRY(open_embedded(name, strcspn(name, "\""), &stack[depth]));
            emit_position(sink, &stack[depth]);
        } else {
            emit(sink, line, length);
            emit(sink, "\n", 1);
        }
    }
    return OCLA_OK;
}

ocla_status source_expand(const char *file, char **source)
{
    text_sink sink = {0};
    TRY(expand(file, &sink));
    *source = calloc(sink.length + 1, 1);
    if (!*source)
        return FAIL_HOST_MEMORY();
    return expand(file, &(text_sink){.text = *source});
}
