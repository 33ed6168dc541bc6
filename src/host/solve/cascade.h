/* The R factor of rows that come in blocks. Every merge rounds R once more, so a long run of blocks
 * is merged up a tree: each level takes a few dozen from below, and then passes its own on. */
#ifndef SOLVE_CASCADE_H
#define SOLVE_CASCADE_H

#include "runtime/call.h"

enum { CASCADE_LEVELS = 4 };

/* The R factor of some scaled rows of [A b]. */
typedef struct partial_factor {
    ocla_array r;         /* (1, up to steps, n + k), with zeros below the diagonal */
    ocla_array exponents; /* (1, n + k) */
} partial_factor;

typedef struct cascade_state {
    int merges[CASCADE_LEVELS]; /* 0 for an empty level */
    int slots[CASCADE_LEVELS], spare;
    int64_t heights[CASCADE_LEVELS]; /* the rows in use, of each level's slot */
} cascade_state;

typedef struct cascade {
    /* (levels + 1, steps, n + k) and (levels + 1, n + k). A merge is written to the spare slot, so
     * that one which fails changes nothing. */
    ocla_array triangles, exponents;
    int64_t columns;
    int levels;
    cascade_state state;
} cascade;

/* The number of levels that suits this many blocks. */
int cascade_levels(int64_t blocks);
/* An empty cascade over two row-major arrays, whose contents do not matter. */
cascade cascade_over(const ocla_array *triangles, const ocla_array *exponents, int64_t columns);

/* Makes the temporaries of a factor that has the cascade's shape. */
ocla_status cascade_make_factor(call_scope *call, const cascade *tree, partial_factor *factor);
/* Factors a block: (m, n) and (m, k) views of any dtypes, with m above 0. */
ocla_status cascade_factor_block(call_scope *call, const cascade *tree, const ocla_array *a,
                                 const ocla_array *b, partial_factor *factor);
ocla_status cascade_add(call_scope *call, cascade *tree, const partial_factor *factor);
/* The factor of all the rows so far, at its full height: temporaries, or views of the cascade's own
 * arrays. */
ocla_status cascade_total(call_scope *call, const cascade *tree, partial_factor *total);

#endif
