/* Chooses the operator's file. Each defines:
 *
 *     state      what is known of some elements
 *     PADDING    an element that changes nothing
 *     identity   the state of no elements
 *     absorb     adds a block of BLOCK elements to a state
 *     merge      joins two states
 *     half_of    the odd or the even lanes of a state
 *     finish     the result */
#include "reduce/lanes.cl"
#include "shared/reduce_operators.h"

#define GIVES_INDEX REDUCE_GIVES_INDEX(OPERATION)

/* The element that is k further along the run than the first of a block has the index
 * first + k step. */
typedef struct {
    longs first;
    long step;
    int spread;
} block_indices;

typedef struct {
    long count;              /* the elements behind each output */
    long scale_mask;         /* the bits of its peak that a norm scales by; 0 for no scaling */
    real p[2], inverse_p[2]; /* each the sum of two parts */
} constants;

#if OPERATION == REDUCE_PRODUCT
#include "reduce/product.cl"
#elif OPERATION == REDUCE_NORM_P
#include "reduce/norm.cl"
#elif OPERATION == REDUCE_MIN || OPERATION == REDUCE_MAX || GIVES_INDEX || \
    OPERATION == REDUCE_NORM_INF || OPERATION == REDUCE_NORM_MINUS_INF
#include "reduce/extreme.cl"
#else
#include "reduce/sum.cl"
#endif

/* The state of one block. */
INLINE state begin(const values *block, block_indices indices, const constants *given)
{
#if OPERATION == REDUCE_NORM_P
    return absorb_after(false, identity(), block, given);
#else
    return absorb(identity(), block, indices, given);
#endif
}
