/* Works out how a table is laid out, from its first rows. */
#ifndef IO_SURVEY_H
#define IO_SURVEY_H

#include "io/cells.h"

typedef struct layout {
    char delimiter;
    const char *header; /* the row that names the columns, or NULL */
    int shift;          /* the name of column c is the header's cell c + shift */
    const char *body;   /* the first row of values */
    int64_t width;
    int64_t margin; /* empty columns to the left of the table */
} layout;

/* Splits rows with `cells`, which the caller frees. */
ocla_status survey_table(const io_text *text, const io_options *options, row *cells, layout *found);

/* Whether the line is a comment or a rule, and so no row. */
bool is_remark(const char *line, const char *end);

#endif
