/* Reading the scaled rows of one system [A b], whose dtypes are A_DTYPE and B_DTYPE. */
#ifndef LSTSQ_ROWS_CL
#define LSTSQ_ROWS_CL

#include "common/storage.cl"
#include "lstsq/pack.cl"
#include "lstsq/power_of_two.cl"
#include "shared/lstsq.h"

#define ROWS_PARAMETERS                                                                        \
    global const void *a, long a_offset, global const void *b, long b_offset,                  \
        global const int *a_exponents, long a_exponents_offset, global const int *b_exponents, \
        long b_exponents_offset, rows_layout layout

/* In a kernel that has those parameters, the rows of one of its systems. */
#define ROWS_OF(system)                                                             \
    {                                                                               \
        a, b, a_exponents, b_exponents, a_offset + (system)*layout.a.system_stride, \
            b_offset + (system)*layout.b.system_stride,                             \
            a_exponents_offset + (system)*layout.a_exponent_stride,                 \
            b_exponents_offset + (system)*layout.b_exponent_stride, layout          \
    }

typedef struct {
    global const void *a, *b;
    global const int *a_exponents, *b_exponents;
    long a_at, b_at, a_exponents_at, b_exponents_at;
    rows_layout layout;
} system_rows;

/* Work-items that share a system's work form a team. All teams of a group meet at each barrier.
 * Loops around barriers are do-while: PoCL copies the rest of a kernel for each one that might be
 * skipped, which takes exponential time. */
INLINE void team_barrier(void)
{
#if GROUP_SIZE > 1
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

INLINE int a_exponent(const system_rows *s, int column)
{
    return s->layout.scaled ? s->a_exponents[s->a_exponents_at + column] : 0;
}

INLINE int b_exponent(const system_rows *s, long side)
{
    return s->layout.scaled ? s->b_exponents[s->b_exponents_at + side] : 0;
}

/* The factor that scales a column of [A b]. */
INLINE real column_factor(const system_rows *s, int column)
{
    const int n = (int)s->layout.columns;
    return power_of_two(-(column < n ? a_exponent(s, column) : b_exponent(s, column - n)));
}

/* These give entries as they are stored, before scaling. */
INLINE scalar a_entry(const system_rows *s, long row, int column)
{
    const long at = s->a_at + row * s->layout.a.row_stride + column * s->layout.a.column_stride;
    return s_conj_if(s->layout.a.conjugate, load_element(A_DTYPE, s->a, at));
}

INLINE scalar b_entry(const system_rows *s, long row, long side)
{
    const long at = s->b_at + row * s->layout.b.row_stride + side * s->layout.b.column_stride;
    return s_conj_if(s->layout.b.conjugate, load_element(B_DTYPE, s->b, at));
}

/* PACK neighbouring entries of a row of A. Past the row's end, the last is repeated. */
INLINE pack a_across(const system_rows *s, long row, int column)
{
    const int last = (int)s->layout.columns - 1;
#if PACK > 1 && A_DTYPE == DTYPE
    if (s->layout.a.column_stride == 1 && column + PACK - 1 <= last)
        return PACK_AT(global const, (global const scalar *)s->a + s->a_at +
                                         row * s->layout.a.row_stride + column);
#endif
    pack_lanes entries;
    UNROLL
    for (int i = 0; i < PACK; i++)
        entries.lane[i] = a_entry(s, row, PACK > 1 ? min(column + i, last) : column);
    return entries.whole;
}

#endif
