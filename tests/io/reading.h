/* Reads bytes as a file of a given name would be read. */
#ifndef TESTS_IO_READING_H
#define TESTS_IO_READING_H

#include "io/io.h"
#include "support/support.h"

/* A file's content, which may hold zero bytes. */
typedef struct content {
    const char *bytes;
    size_t size;
} content;
#define BYTES(literal) ((content){(literal), sizeof(literal) - 1})
content text_content(const char *text);

/* The caller frees the array. */
io_array read_content(const char *name, content file, const io_options *options);
/* The file is refused, with a message that contains `cause`. */
void require_refusal(const char *name, content file, const io_options *options, const char *cause);
/* The array has exactly these values, in row-major order. Frees it. */
void require_array(const char *label, io_array array, ocla_shape shape, const wide *values);
#define VALUES(...) ((const wide[]){__VA_ARGS__})

#endif
