/* A row of a table as cells, and a cell as a number. */
#ifndef IO_CELLS_H
#define IO_CELLS_H

#include "io/text.h"

#include <csv.h>

/* Splits rows, through libcsv. Start it zeroed. */
typedef struct row {
    int64_t count;  /* cells up to the last that is not empty */
    int64_t listed; /* all of them */
    bool malformed; /* a quote is out of place, or never closes */

    struct csv_parser parser;
    char delimiter;
    bool ended, quoted_nothing;
    ocla_status status;
    char *text; /* the cells, each with a terminator */
    int64_t *starts;
    int64_t text_used, text_room, starts_room;
} row;

/* Splits the row at *at, and moves *at past it. */
ocla_status row_split(row *cells, char delimiter, const char **at, const char *end);
/* Without its quotes and surrounding blanks; "" beyond the last. */
const char *row_cell(const row *cells, int64_t column);
/* A row that is just "" is not empty: it is how a single column shows a missing value. */
bool row_is_empty(const row *cells);
void row_free(row *cells);

/* The length of whichever of `marks`, which are separated by '|', starts the text; or 0. */
size_t leading_mark(const char *text, const char *marks);

/* How a table writes its numbers. */
typedef struct notation {
    char decimal; /* '.' or ',' */
    bool grouped; /* the other of the two may separate thousands */
} notation;

/* Reads the number at `at` as an f64, c128, i64 or u64, and returns its end, or NULL. A complex
 * number is written as 1+2j or 1+2i. */
const char *number_read(const char *at, const char *end, char decimal, ocla_dtype dtype,
                        void *value);

/* Reads a whole cell, which may also have a typeset minus sign and separated thousands. */
bool cell_read(const char *cell, notation style, ocla_dtype dtype, void *value);
/* Whether it is a number, perhaps complex, in this notation. */
bool cell_fits(const char *cell, notation style);
/* Whether it is one in any notation. */
bool cell_is_number(const char *cell);
/* Whether it is empty, or what programs write for a missing value. */
bool cell_is_missing(const char *cell);

#endif
