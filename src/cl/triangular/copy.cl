/* b = the triangle t, with zeros elsewhere. A work-item takes up to RUN elements of one row. */
#include "common/storage.cl"
#include "triangular/system.cl"

KERNEL copy_triangle(global const void *t, long t_offset, global void *b, long b_offset,
                     batch_walk batch, triangular_layout layout, long runs, long total)
{
    if (item_index() >= total)
        return;
    const long line = item_index() / runs, first = item_index() % runs * RUN;
    const long i = line % layout.rows;
    const walk_position p = walk_locate(batch.axes, AXES, line / layout.rows);
    for (long j = first; j < min(first + RUN, layout.columns); j++) {
        scalar x = i == j ? S(1) : S(0);
        if (i == j ? !layout.unit : (j < i) == layout.lower)
            x = load_element(T_DTYPE, t,
                             t_offset + p.at[0] + i * layout.t_row + j * layout.t_column);
        store_element(B_DTYPE, b, b_offset + p.at[1] + i * layout.b_row + j * layout.b_column,
                      s_conj_if(layout.conjugate, x));
    }
}
