/* out = OPERATION(a, b) over a walk of AXES loops, whose operands are out, a and b. */
#include "common/storage.cl"
#include "common/walk.cl"
#include "shared/map_operators.h"

typedef struct {
    walk_axis axes[AXES];
} map_walk;

INLINE scalar apply(scalar a, scalar b, scalar alpha, scalar beta)
{
#if OPERATION == MAP_FILL
    return alpha;
#elif OPERATION == MAP_COPY
    return a;
#elif OPERATION == MAP_SCALE
    return s_times(alpha, a);
#elif OPERATION == MAP_ABS
    return s_from_real(s_abs(a));
#elif OPERATION == MAP_SQRT
    return r_sqrt(a);
#elif OPERATION == MAP_EXP
    return r_exp(a);
#elif OPERATION == MAP_LOG
    return r_log(a);
#elif OPERATION == MAP_ADD
    return s_add(a, b);
#elif OPERATION == MAP_SUBTRACT
    return s_sub(a, b);
#elif OPERATION == MAP_MULTIPLY
    return s_mul(a, b);
#elif OPERATION == MAP_DIVIDE
    return s_div(a, b);
#else
    return s_add(s_times(alpha, a), s_times(beta, b));
#endif
}

KERNEL map(global void *out, long out_offset, global const void *a, long a_offset,
           global const void *b, long b_offset, map_walk walk, long size, int conjugates,
           scalar alpha, scalar beta)
{
    const long first = group_index() * (GROUP_SIZE * PER_ITEM) + local_index();
    const long end = min(first + GROUP_SIZE * PER_ITEM, size);
    for (long i = first; i < end; i += GROUP_SIZE) {
        const walk_position p = walk_locate(walk.axes, AXES, i);
        scalar x = S(0), y = S(0);
        if (MAP_INPUTS(OPERATION) > 0)
            x = s_conj_if(conjugates & 2, load_element(A_DTYPE, a, a_offset + p.at[1]));
        if (MAP_INPUTS(OPERATION) > 1)
            y = s_conj_if(conjugates & 4, load_element(B_DTYPE, b, b_offset + p.at[2]));
        store_element(OUT_DTYPE, out, out_offset + p.at[0],
                      s_conj_if(conjugates & 1, apply(x, y, alpha, beta)));
    }
}
