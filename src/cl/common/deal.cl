/* Transposition in a CPU's registers. */
#ifndef COMMON_DEAL_CL
#define COMMON_DEAL_CL

#include "common/kernel.cl"

/* Deals the lanes of `count` vectors out like cards: lane i of them all, in order, goes to vector
 * i % count. The count is a constant power of two. */
#define DEAL_LANES(type, vectors, count) DEAL_BY(type, vectors, count, even, odd)

/* The same for cards of several lanes, which the two swizzles pick in turn: s0145 and s2367. */
#define DEAL_BY(type, vectors, count, evens, odds)                                             \
    UNROLL                                                                                     \
    for (int span = 1; span < (count); span *= 2) {                                            \
        type dealt[count];                                                                     \
        UNROLL                                                                                 \
        for (int i = 0; i < (count) / 2; i++) {                                                \
            dealt[i] = (type)((vectors)[2 * i].evens, (vectors)[2 * i + 1].evens);             \
            dealt[i + (count) / 2] = (type)((vectors)[2 * i].odds, (vectors)[2 * i + 1].odds); \
        }                                                                                      \
        UNROLL                                                                                 \
        for (int i = 0; i < (count); i++)                                                      \
            (vectors)[i] = dealt[i];                                                           \
    }

#endif
