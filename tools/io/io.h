/* Arrays in files: .npy, Matrix Market and tables. Nothing here needs a device, and nothing
 * depends on the locale. */
#ifndef IO_IO_H
#define IO_IO_H

#include <oclinalg/core.h>

#include <stdio.h>

/* Why this thread's latest failure here happened: "FILE:LINE: cause". */
const char *io_last_error(void);

/* The most elements that a file may claim, sparse or not. */
#define IO_MOST_ELEMENTS (INT64_C(1) << 58)

/* A file's bytes, mapped where that is possible. */
typedef struct io_bytes {
    char *data;
    size_t size;
    bool mapped;
} io_bytes;

/* An array on the host, which io_free releases. */
typedef struct io_array {
    ocla_dtype dtype;
    ocla_shape shape;
    bool column_major; /* the first axis varies fastest */
    void *values;      /* may be a read-only mapping of the file */

    /* A sparse matrix has `entries` values, at these positions, counted from 0. Duplicates add. */
    bool sparse;
    int64_t entries;
    int64_t *rows, *columns;

    /* A table's columns: what its header calls them, if it has one, and where they stand in the
     * file, counted from 1. */
    int64_t column_count;
    char **names;
    int64_t *places;

    io_bytes file; /* holds `values`, where they were not copied */
} io_array;

/* Told what fraction of a long read or write is done, from any thread. */
typedef void io_progress(double fraction);

#define IO_NO_HEADER (-1)

/* Zeroed fields are worked out from the file. All but `progress` concern only tables. */
typedef struct io_options {
    io_progress *progress;
    ocla_dtype dtype;           /* an integer or complex dtype has the cells read as such */
    char delimiter;             /* ' ' stands for any run of spaces and tabs */
    char decimal;               /* '.' or ',' */
    int64_t header_line;        /* counted from 1, or IO_NO_HEADER */
    const char *const *ignored; /* columns to leave out, by name or number; ends with NULL */
    const char *target;         /* a column that `ignored` must not name */
    bool finite; /* refuse NaN, which many programs write for a missing value, and infinity */
} io_options;

/* Reads a file, or standard input for "-", in the format that its content shows. `options` may be
 * NULL. On failure *array is zeroed.
 *
 * Matrix Market's real and pattern fields give f64, integer i64, and complex c128. Its array form
 * is column-major, and its coordinate form sparse. Symmetric forms come with both triangles.
 * A table gives f64, or c128 if it has complex cells; a single row or column is a vector. */
ocla_status io_read(const char *path, const io_options *options, io_array *array);

/* Finds a table's column by its name or, failing that, by its place in the file. */
ocla_status io_find_column(const io_array *array, const char *wanted, int64_t *column);

/* Turns a sparse or column-major array into a dense row-major one. */
ocla_status io_make_row_major(io_array *array);

/* Rounds to a floating dtype, but refuses an overflow, a fraction for an integer dtype, and an
 * imaginary part for a real one. */
ocla_status io_convert(io_array *array, ocla_dtype dtype);

/* A row-major array whose values are unspecified. */
ocla_status io_allocate(ocla_dtype dtype, ocla_shape shape, io_array *array);
void io_free(io_array *array);

int64_t io_size(const io_array *array);

/* 'f', 'c', 'i' or 'u', as NumPy has them. */
char io_kind(ocla_dtype dtype);
/* Number i in memory of a floating dtype, in which a complex element is two numbers. */
double io_real(ocla_dtype dtype, const void *values, int64_t i);

typedef struct io_integer {
    uint64_t magnitude;
    bool negative;
} io_integer;
io_integer io_integer_at(ocla_dtype dtype, const void *values, int64_t i);

/* What follows takes dense, row-major arrays. */

/* Element i as text that reads back exactly. */
typedef struct io_numeral {
    char text[72];
} io_numeral;
io_numeral io_numeral_of(const io_array *array, int64_t i);

/* Text round a table's numbers: a name before each row, and a heading over every column, that of
 * the names included. */
typedef struct io_labels {
    const char *const *rows, *const *headings;
} io_labels;

/* Prints a table; a vector is a column, and more axes than two give one table after another.
 * `labels` and `progress` may be NULL, here and below. */
ocla_status io_print(FILE *stream, const io_array *array, const io_labels *labels, char delimiter,
                     io_progress *progress);

typedef enum io_format { IO_NPY, IO_MARKET, IO_CSV, IO_TSV } io_format;
/* The format that the path's extension names. */
ocla_status io_format_of(const char *path, io_format *format);

/* The file appears whole or not at all, and any earlier one lasts until it does. Only tables have
 * labels. One thread at a time may call this. */
ocla_status io_write(const char *path, const io_array *array, const io_labels *labels,
                     io_progress *progress);

#endif
