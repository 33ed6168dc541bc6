/* Reading the scaled rows of one system [A b], whose dtypes are A_DTYPE and B_DTYPE. */
#ifndef LSTSQ_ROWS_CL
#define LSTSQ_ROWS_CL

#include "common/pack.cl"
#include "common/prefetch.cl"
#include "common/storage.cl"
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
    return r_two_to(-(column < n ? a_exponent(s, column) : b_exponent(s, column - n)));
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

/* Any column of [A b], from some row on. */
typedef struct {
    global const void *base;
    long at, stride;
    bool in_a, conjugate;
} column_reader;

INLINE column_reader read_column(const system_rows *s, long row, int column)
{
    const bool in_a = column < (int)s->layout.columns;
    const long stride = in_a ? s->layout.a.row_stride : s->layout.b.row_stride;
    const long top = in_a ? s->a_at + column * s->layout.a.column_stride
                          : s->b_at + (column - s->layout.columns) * s->layout.b.column_stride;
    const column_reader reader = {in_a ? s->a : s->b, top + row * stride, stride, in_a,
                                  in_a ? s->layout.a.conjugate : s->layout.b.conjugate};
    return reader;
}

INLINE scalar column_entry(const column_reader *reader, int row)
{
    const long at = reader->at + row * reader->stride;
    return s_conj_if(reader->conjugate, A_DTYPE == B_DTYPE || reader->in_a
                                            ? load_element(A_DTYPE, reader->base, at)
                                            : load_element(B_DTYPE, reader->base, at));
}

/* Rows are read in bursts between long computations, which a CPU does not foresee. They may lie
 * past A's end. */
INLINE void prefetch_rows(const system_rows *s, long first, int count)
{
    const long stride = s->layout.a.row_stride, n = s->layout.columns;
    if (A_DTYPE == DTYPE && s->layout.a.column_stride == 1 && stride >= n &&
        stride <= min(2 * n, 1024L))
        prefetch_row(s->a, s->a_at + first * stride, count * (int)stride, SCALAR_BYTES);
}

#if PACK > 1 && A_DTYPE == DTYPE
/* a_square with vector loads, if the layout allows them. They may run on into the next row. */
INLINE bool load_square(const system_rows *s, long row, int column, bool down, pack lines[PACK])
{
    const long m = s->layout.rows, n = s->layout.columns;
    const long row_stride = s->layout.a.row_stride, column_stride = s->layout.a.column_stride;
    const bool by_rows = column_stride == 1 &&
                         (column + PACK <= n || (m - row - PACK) * max(row_stride, 0L) >= PACK);
    if (!by_rows && !(row_stride == 1 && row + PACK <= m))
        return false;
    global const scalar *corner =
        (global const scalar *)s->a + s->a_at + row * row_stride + column * column_stride;
    const long stride = by_rows ? row_stride : column_stride;
    const long last = by_rows ? m - 1 - row : n - 1 - column;
    UNROLL
    for (int i = 0; i < PACK; i++) {
        const pack line = PACK_AT(global const, corner + min((long)i, last) * stride);
        lines[i] = s->layout.a.conjugate ? p_conj(line) : line;
    }
    if (by_rows == down)
        p_transpose(lines);
    return true;
}
#else
#define load_square(s, row, column, down, lines) false
#endif

/* The PACK x PACK entries of A from one that it has, as packs that run `down` its columns or else
 * along its rows. Those outside A are arbitrary. */
INLINE void a_square(const system_rows *s, long row, int column, bool down, pack lines[PACK])
{
#if PACK == 1
    lines[0] = a_entry(s, row, column);
#else
    if (load_square(s, row, column, down, lines))
        return;
    pack_lanes square[PACK];
    UNROLL
    for (int i = 0; i < PACK; i++)
        square[i].whole = p_splat(S(0));
    for (int i = 0; i < min(s->layout.rows - row, (long)PACK); i++)
        for (int j = 0; j < min(s->layout.columns - column, (long)PACK); j++)
            square[down ? j : i].lane[down ? i : j] = a_entry(s, row + i, column + j);
    UNROLL
    for (int i = 0; i < PACK; i++)
        lines[i] = square[i].whole;
#endif
}

#endif
