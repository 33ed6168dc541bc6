/* Numbers to and from decimal text: exact, quick, and the same in every locale. */
#ifndef IO_DECIMAL_H
#define IO_DECIMAL_H

#include <oclinalg/core.h>

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Each reads the number that starts at `at` and returns its end, or NULL if there is none that the
 * type can hold. `mark` is the decimal mark. */

/* Correctly rounded. Takes nan, inf and infinity in any case, and Fortran's exponent letter D. */
const char *decimal_read_real(const char *at, const char *end, char mark, double *value);
/* An OCLA_I64 or OCLA_U64, as its bits. Whole numbers such as 2.0 and 1e3 count, below 2^53. */
const char *decimal_read_integer(const char *at, const char *end, char mark, ocla_dtype dtype,
                                 uint64_t *bits);

enum { DECIMAL_BYTES = 32 };

/* Each writes fewer than DECIMAL_BYTES bytes, with no terminator, and returns their end. */

/* Enough digits to read back exactly, as a float if `single`, and seldom one more. */
char *decimal_write_real(char *at, double value, bool single);
char *decimal_write_integer(char *at, uint64_t magnitude, bool negative);

#endif
