/* Substitution for many right-hand sides, in triangles of at most ROWS rows. A work-item keeps one
 * column of b in its registers, or on a CPU a strip of columns in vectors. */
#include "triangular/system.cl"

#if CPU_KERNELS
#include "common/pack.cl"
#define VECTORS (STRIP / PACK)

typedef union {
    pack vectors[VECTORS];
    scalar lanes[STRIP];
} strip_row;

INLINE void solve_strip(global const scalar *t, global scalar *b, const lower_system *system,
                        const triangular_layout *layout, int columns)
{
    strip_row x[ROWS];
    for (int i = 0; i < layout->rows; i++, t += system->t_row, b += system->b_row) {
        for (int c = 0; c < STRIP; c++)
            x[i].lanes[c] = c < columns ? b[c * layout->b_column] : S(0);
        strip_row row = x[i];
        for (int j = 0; j < i; j++) {
            const pack factor =
                p_splat(s_neg(s_conj_if(layout->conjugate, t[j * system->t_column])));
            UNROLL
            for (int v = 0; v < VECTORS; v++)
                row.vectors[v] = p_mad(x[j].vectors[v], factor, row.vectors[v]);
        }
        x[i] = row;
        if (!layout->unit) {
            const scalar diagonal = s_conj_if(layout->conjugate, t[i * system->t_column]);
            for (int c = 0; c < STRIP; c++)
                x[i].lanes[c] = s_div(x[i].lanes[c], diagonal);
        }
        for (int c = 0; c < columns; c++)
            b[c * layout->b_column] = x[i].lanes[c];
    }
}
#else
INLINE void solve_strip(global const scalar *t, global scalar *b, const lower_system *system,
                        const triangular_layout *layout, int columns)
{
    scalar x[ROWS];
    UNROLL
    for (int i = 0; i < ROWS; i++)
        x[i] = i < layout->rows ? b[i * system->b_row] : S(0);
    UNROLL
    for (int i = 0; i < ROWS; i++) {
        if (i < layout->rows) {
            global const scalar *row = t + i * system->t_row;
            UNROLL
            for (int j = 0; j < ROWS; j++)
                if (j < i)
                    x[i] = s_mad(s_neg(s_conj_if(layout->conjugate, row[j * system->t_column])),
                                 x[j], x[i]);
            if (!layout->unit)
                x[i] = s_div(x[i], s_conj_if(layout->conjugate, row[i * system->t_column]));
        }
    }
    UNROLL
    for (int i = 0; i < ROWS; i++)
        if (i < layout->rows)
            b[i * system->b_row] = x[i];
}
#endif

/* Each system has `strips` strips of STRIP columns, and the batch has `total` of them. */
KERNEL solve_columns(global const scalar *restrict t, long t_offset, global scalar *b,
                     long b_offset, batch_walk batch, triangular_layout layout, long strips,
                     long total)
{
    if (item_index() >= total)
        return;
    const lower_system system = lower_system_at(&batch, &layout, item_index() / strips);
    const long column = item_index() % strips * STRIP;
    solve_strip(t + t_offset + system.t, b + b_offset + system.b + column * layout.b_column,
                &system, &layout, (int)min(layout.columns - column, (long)STRIP));
}
