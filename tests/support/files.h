/* Reference data, through the tool's readers, and scratch files. */
#ifndef TESTS_FILES_H
#define TESTS_FILES_H

#include "io/io.h"

/* A file below $OCLA_DATA, such as "mm/ash219.mtx", which lasts until the test ends. Skips the test
 * if the file is absent. Matrix Market files give f64, c128 or i64. */
io_array test_read_dense(const char *name);  /* row-major */
io_array test_read_sparse(const char *name); /* a coordinate file's entries */

/* Makes an empty folder the working one, and removes it when the test ends. */
void test_enter_folder(void);
void test_write_file(const char *path, const char *text);
/* The file's bytes and a terminator, which last until the test ends. */
const char *test_file_text(const char *path);

#endif
