/* A panel of at most WIDTH columns, on a CPU. One work-item takes a leaf of up to DEPTH rows, each
 * a few vectors long. */
#include "common/pack.cl"
#include "qr/leaf.cl"

#define VECTORS (WIDTH / PACK)

typedef union {
    pack vectors[VECTORS];
    scalar lanes[WIDTH];
} panel_row;

INLINE void clear_row(panel_row *row)
{
    UNROLL
    for (int v = 0; v < VECTORS; v++)
        row->vectors[v] = p_splat(S(0));
}

INLINE void load_row(global const scalar *from, int width, local panel_row *row)
{
    if (width == WIDTH) {
        UNROLL
        for (int v = 0; v < VECTORS; v++)
            row->vectors[v] = PACK_AT(global, from + v * PACK);
    } else {
        for (int c = 0; c < WIDTH; c++)
            row->lanes[c] = c < width ? from[c] : S(0);
    }
}

INLINE void store_row(const pack *row, int width, global scalar *to)
{
    if (width == WIDTH) {
        UNROLL
        for (int v = 0; v < VECTORS; v++)
            PACK_AT(global, to + v * PACK) = row[v];
    } else {
        panel_row staged;
        UNROLL
        for (int v = 0; v < VECTORS; v++)
            staged.vectors[v] = row[v];
        for (int c = 0; c < width; c++)
            to[c] = staged.lanes[c];
    }
}

INLINE void add_multiple(local panel_row *row, scalar multiple, const panel_row *factors)
{
    UNROLL
    for (int v = 0; v < VECTORS; v++)
        row->vectors[v] = p_mad(p_splat(multiple), factors->vectors[v], row->vectors[v]);
}

/* One pass finishes step j - 1, by adding `factors` times its column, and gathers the products of
 * every column with column j, below row j. */
INLINE void sweep(local panel_row *x, int rows, int j, const panel_row factors, panel_row *found)
{
    const int before = max(j - 1, 0);
    add_multiple(&x[j], x[j].lanes[before], &factors);
    panel_row products;
    clear_row(&products);
    for (int i = j + 1; i < rows; i++) {
        add_multiple(&x[i], x[i].lanes[before], &factors);
        const pack u = p_splat(s_conj(x[i].lanes[j]));
        UNROLL
        for (int v = 0; v < VECTORS; v++)
            products.vectors[v] = p_mad(x[i].vectors[v], u, products.vectors[v]);
    }
    *found = products;
}

KERNEL factor_leaves(PANEL_PARAMETERS)
{
    local panel_row x[DEPTH];
    local leaf_history history;
    const leaf l = MY_LEAF;
    const int width = layout.width;
    for (int i = 0; i < l.rows; i++)
        load_row(leaf_row(&l, i), width, &x[i]);
    start_history(&history, width);
    panel_row factors, scales, products;
    clear_row(&factors);
    clear_row(&scales);
    for (int j = 0; j < width; j++) {
        sweep(x, l.rows, j, factors, &products);
        const reflector h = reflector_for(x[j].lanes[j], s_real(products.lanes[j]));
        for (int c = 0; c < width; c++)
            factors.lanes[c] = step_column(&l, &history, h, j, c, x[j].lanes[c], products.lanes[c]);
        scales.lanes[j] = h.scale;
        for (int i = 0; i <= j; i++)
            extend_t(&l, &history, j, i);
    }
    for (int i = 0; i < width; i++)
        for (int c = 0; c < width; c++)
            leaf_row(&l, i)[c] = reflector_entry(i, c, x[i].lanes[c], scales.lanes[c]);
    for (int i = width; i < l.rows; i++) {
        pack row[VECTORS];
        UNROLL
        for (int v = 0; v < VECTORS; v++)
            row[v] = p_mul(x[i].vectors[v], scales.vectors[v]);
        store_row(row, width, leaf_row(&l, i));
    }
    clear_above(&l, 0, 1);
}

INLINE void add_row(scalar factor, local const panel_row *row, pack *sum)
{
    UNROLL
    for (int v = 0; v < VECTORS; v++)
        sum[v] = p_mad(p_splat(factor), row->vectors[v], sum[v]);
}

/* V becomes [M; 0] - V (T U M), where r holds M, and U is the adjoint of V's top square. */
KERNEL expand_leaves(PANEL_PARAMETERS)
{
    local panel_row m[WIDTH], product[WIDTH];
    const leaf l = MY_LEAF;
    for (int i = 0; i < l.width; i++) {
        load_row(l.r + i * layout.r.row, l.width, &m[i]);
        product[i] = m[i];
    }
    for (int turn = 0; turn < 2 * l.width; turn++) {
        const int i = turn % l.width;
        panel_row sum;
        clear_row(&sum);
        for (int j = i; j < l.width; j++)
            add_row(turn < l.width ? top_adjoint(&l, i, j) : s_neg(l.t[i * layout.t.row + j]),
                    &product[j], sum.vectors);
        product[i] = sum;
    }
    for (int i = 0; i < l.rows; i++) {
        global scalar *row = l.body + i * layout.body.row;
        pack sum[VECTORS];
        UNROLL
        for (int v = 0; v < VECTORS; v++)
            sum[v] = i < l.width ? m[i].vectors[v] : p_splat(S(0));
        for (int j = 0; j < l.width; j++)
            add_row(row[j], &product[j], sum);
        store_row(sum, l.width, row);
    }
}
