/* What the formats provide, and what they share. A reader starts from a zeroed array, and leaves
 * its caller to free it after a failure. */
#ifndef IO_FORMATS_H
#define IO_FORMATS_H

#include "io/text.h"

#define NPY_MAGIC "\223NUMPY"

/* Reads array->file, and keeps it if the values can stay there. */
ocla_status npy_read(const char *name, io_array *array);
void npy_write(FILE *stream, const io_array *array, io_progress *progress);

/* Whether the text starts like a Matrix Market file. */
bool market_recognises(const io_text *text);
ocla_status market_read(const io_text *text, io_progress *progress, io_array *array);
ocla_status market_write(FILE *stream, const io_array *array, io_progress *progress);

ocla_status table_read(const io_text *text, const io_options *options, io_array *array);

/* Reads the bytes of a file called `name`, and takes them over. */
ocla_status io_parse(const char *name, io_bytes bytes, const io_options *options, io_array *array);

/* Whether the name ends in this extension, in any case. */
bool has_extension(const char *name, const char *extension);

/* Whether the shape's nonzero extents multiply to at most IO_MOST_ELEMENTS. */
bool shape_fits(ocla_shape shape);

/* Gives *block, which may be NULL, room for `count` items. */
ocla_status resize(void *block_address, int64_t count, size_t item_bytes);

void bytes_release(io_bytes *bytes);
/* Frees the array's values, and takes over others. */
void replace_values(io_array *array, void *values);

/* f64, c128, i64 or u64. */
ocla_dtype widest_of_kind(ocla_dtype dtype);

#endif
