/* The steps of reading a table, after its survey. Each splits rows with `cells`. */
#ifndef IO_TABLE_H
#define IO_TABLE_H

#include "io/survey.h"

#define DECIMAL_ADVICE "pass --decimal point or --decimal comma"

/* What is done with a column of the file. */
typedef enum role { READ, IGNORED, EMPTY } role;

typedef struct table {
    const io_text *text;
    const io_options *options;
    io_array *array;
    layout layout;
    role *roles;
    notation style;
} table;

/* Sets the roles, and the array's names and places. */
ocla_status choose_columns(table *file, row *cells);
/* Sets the style, and makes the dtype complex if the first rows are. */
ocla_status choose_notation(table *file, row *cells);

/* Splits the row at *at, of which a remark makes an empty one, and sets *start to it. */
ocla_status next_row(const table *file, row *cells, const char **at, const char *end,
                     const char **start);
bool body_holds(const table *file, char c);

#endif
