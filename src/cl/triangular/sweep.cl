/* Substitution for few right-hand sides on a CPU, in triangles of at most ROWS rows. A work-item
 * solves for one column of b, reading the triangle in the order in which it is stored. The batch
 * includes the columns of b. */
#include "common/pack.cl"
#include "triangular/system.cl"

/* The sum of line[j stride] x[j] for j in [from, to). */
INLINE scalar line_product(global const scalar *line, long stride, const scalar *x, int from,
                           int to)
{
    pack sums[4] = {p_splat(S(0)), p_splat(S(0)), p_splat(S(0)), p_splat(S(0))};
    int j = from;
    for (; stride == 1 && j + 4 * PACK <= to; j += 4 * PACK) {
        UNROLL
        for (int u = 0; u < 4; u++)
            sums[u] = p_mad(PACK_AT(global, line + j + u * PACK),
                            PACK_AT(private, x + j + u * PACK), sums[u]);
    }
    for (; stride == 1 && j + PACK <= to; j += PACK)
        sums[0] = p_mad(PACK_AT(global, line + j), PACK_AT(private, x + j), sums[0]);
    scalar sum = p_total(p_add(p_add(sums[0], sums[1]), p_add(sums[2], sums[3])));
    for (; j < to; j++)
        sum = s_mad(line[j * stride], x[j], sum);
    return sum;
}

/* x[j] += factor line[j] for j in [from, to). */
INLINE void add_line(global const scalar *line, scalar factor, scalar *x, int from, int to)
{
    int j = from;
    for (; j + PACK <= to; j += PACK)
        PACK_AT(private, x + j) =
            p_mad(PACK_AT(global, line + j), p_splat(factor), PACK_AT(private, x + j));
    for (; j < to; j++)
        x[j] = s_mad(line[j], factor, x[j]);
}

KERNEL solve_sweep(global const scalar *t, long t_offset, global scalar *b, long b_offset,
                   batch_walk batch, triangular_layout layout, long parts, long total)
{
    const walk_position p = walk_locate(batch.axes, AXES, item_index());
    const int n = (int)layout.rows;
    const bool by_columns = layout.t_row == 1;
    t += t_offset + p.at[0];
    b += b_offset + p.at[1];
    scalar x[ROWS]; /* conj(t) x = b is t conj(x) = conj(b) */
    for (int i = 0; i < n; i++)
        x[i] = s_conj_if(layout.conjugate, b[i * layout.b_row]);
    for (int step = 0; step < n; step++) {
        const int i = layout.lower ? step : n - 1 - step;
        if (!by_columns)
            x[i] = s_sub(x[i], line_product(t + i * layout.t_row, layout.t_column, x,
                                            layout.lower ? 0 : i + 1, layout.lower ? i : n));
        if (!layout.unit)
            x[i] = s_div(x[i], t[i * (layout.t_row + layout.t_column)]);
        if (by_columns)
            add_line(t + i * layout.t_column, s_neg(x[i]), x, layout.lower ? i + 1 : 0,
                     layout.lower ? n : i);
    }
    for (int i = 0; i < n; i++)
        b[i * layout.b_row] = s_conj_if(layout.conjugate, x[i]);
}
