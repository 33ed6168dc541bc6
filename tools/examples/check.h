/* The examples give up at the first failure. */
#ifndef EXAMPLES_CHECK_H
#define EXAMPLES_CHECK_H

#include <oclinalg/oclinalg.h>

#include <stdio.h>
#include <stdlib.h>

static inline void check(ocla_status status)
{
    if (status == OCLA_OK)
        return;
    fprintf(stderr, "%s\n", ocla_last_error());
    exit(status == OCLA_ERROR_UNSUPPORTED ? 77 : EXIT_FAILURE);
}

#endif
