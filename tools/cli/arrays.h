/* Operands from files to the device, and results from the device to wherever the options say. */
#ifndef CLI_ARRAYS_H
#define CLI_ARRAYS_H

#include "cli/command.h"

/* An empty array on the host, which lasts until release_arrays. */
io_array *new_array(void);
void release_arrays(void);

/* Reads a file as it is, apart from any --dtype. */
ocla_status read_operand(const invocation *call, const char *path, io_array *array);
/* Refuses an --ignore that had no table to act on. */
ocla_status check_ignored(invocation *call, bool any_table);

/* A sparse matrix stays sparse. An array that can be shared is, and must then be kept. */
ocla_status upload_matrix(const invocation *call, const io_array *array, ocla_matrix *matrix);
ocla_status upload_dense(const invocation *call, const io_array *array, ocla_array *dense);

/* Reads the files that the operands name, from `first` on, opens the device and uploads them. */
ocla_status upload_operands(invocation *call, int first, ocla_array *uploaded);

ocla_status download(ocla_array array, io_array *host);

/* Refuses, before any work is done, an output that cannot be written or would replace an input. */
ocla_status check_output(invocation *call, const char *path);
/* Whether two paths, however they are spelt, name one file, which need not exist yet. */
bool same_output(const char *first, const char *second);
ocla_status write_output(const char *path, const io_array *array, const io_labels *labels);

/* Nested lists, in which a complex number is [real, imaginary]. */
json_t *json_from_array(const io_array *array);

/* Writes the result to the output file, or else prints it. */
ocla_status deliver(const invocation *call, ocla_array result);

#endif
