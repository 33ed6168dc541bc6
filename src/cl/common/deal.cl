/* Transposition in a CPU's registers. */
#ifndef COMMON_DEAL_CL
#define COMMON_DEAL_CL

#include "common/kernel.cl"

/* Deals the lanes of `count` vectors out like cards: lane i of them all, in order, goes to vector
 * i % count. The count is a constant power of two. */
#define DEAL_LANES(type, vectors, count)                                                     \
    UNROLL                                                                                   \
    for (int span = 1; span < (count); span *= 2) {                                          \
        type dealt[count];                                                                   \
        UNROLL                                                                               \
        for (int i = 0; i < (count) / 2; i++) {                                              \
            dealt[i] = (type)((vectors)[2 * i].even, (vectors)[2 * i + 1].even);             \
            dealt[i + (count) / 2] = (type)((vectors)[2 * i].odd, (vectors)[2 * i + 1].odd); \
        }                                                                                    \
        UNROLL                                                                               \
        for (int i = 0; i < (count); i++)                                                    \
            (vectors)[i] = dealt[i];                                                         \
    }

#endif
