/* A panel of at most WIDTH columns, on a GPU. A group holds a whole leaf in its registers: each
 * work-item has every ACROSS-th column of every SLICES-th row, DEPTH rows in all. */
#include "qr/leaf.cl"

#define COLUMNS (WIDTH / ACROSS)
#define SLICES (GROUP_SIZE / ACROSS)
/* A work-item's first TOP rows may lie in the leaf's top square. */
#define TOP ((WIDTH + SLICES - 1) / SLICES)
/* Rows are skipped, in a short leaf, this many at a time. */
#define CHUNK 4
#define PADDING (16 / SCALAR_BYTES)

typedef struct {
    scalar column[SLICES][DEPTH + PADDING]; /* column j below row j */
    scalar sums[COLUMNS][GROUP_SIZE + ACROSS];
    scalar row[WIDTH], factors[WIDTH];
} step_exchange;

INLINE void publish(local step_exchange *shared, scalar x[COLUMNS][DEPTH], int j)
{
    const int lane = local_index() % ACROSS, slice = local_index() / ACROSS;
    UNROLL
    for (int k = 0; k < COLUMNS; k++) {
        if (k * ACROSS + lane == j) {
            UNROLL
            for (int i = 0; i < DEPTH; i++)
                shared->column[slice][i] = i >= TOP || i * SLICES + slice > j ? x[k][i] : S(0);
        }
    }
    UNROLL
    for (int i = 0; i < TOP; i++) {
        if (i * SLICES + slice == j) {
            UNROLL
            for (int k = 0; k < COLUMNS; k++)
                shared->row[k * ACROSS + lane] = x[k][i];
        }
    }
}

INLINE void multiply(local step_exchange *shared, scalar x[COLUMNS][DEPTH], const scalar *u,
                     int rows)
{
    scalar sums[COLUMNS];
    UNROLL
    for (int k = 0; k < COLUMNS; k++)
        sums[k] = S(0);
    UNROLL_IN_REGISTERS
    for (int first = 0; first < DEPTH; first += CHUNK) {
        if (first * SLICES < rows) {
            UNROLL_IN_REGISTERS
            for (int e = 0; e < CHUNK * COLUMNS; e++) {
                const int i = first + e / COLUMNS, k = e % COLUMNS;
                sums[k] = s_mad(s_conj(u[i]), x[k][i], sums[k]);
            }
        }
    }
    UNROLL
    for (int k = 0; k < COLUMNS; k++)
        shared->sums[k][local_index()] = sums[k];
}

INLINE scalar column_total(local const step_exchange *shared, int c)
{
    local const scalar *sums = &shared->sums[c / ACROSS][c % ACROSS];
    scalar parts[4];
    UNROLL_IN_REGISTERS
    for (int slice = 0; slice < SLICES; slice++)
        parts[slice % 4] =
            slice < 4 ? sums[slice * ACROSS] : s_add(parts[slice % 4], sums[slice * ACROSS]);
    return s_add(s_add(parts[0], parts[1]), s_add(parts[2], parts[3]));
}

INLINE void reflect(local const step_exchange *shared, scalar x[COLUMNS][DEPTH], const scalar *u,
                    int rows, int j)
{
    scalar factors[COLUMNS];
    UNROLL
    for (int k = 0; k < COLUMNS; k++)
        factors[k] = shared->factors[k * ACROSS + local_index() % ACROSS];
    UNROLL_IN_REGISTERS
    for (int k = 0; k < COLUMNS; k++) {
        if ((k + 1) * ACROSS - 1 > j) {
            UNROLL_IN_REGISTERS
            for (int i = 0; i < DEPTH; i++)
                if (i < DEPTH / 2 || DEPTH / 2 * SLICES < rows)
                    x[k][i] = s_mad(u[i], factors[k], x[k][i]);
        }
    }
}

INLINE bool is_inside(const leaf *l, int i, int k)
{
    return i * SLICES < l->rows - local_index() / ACROSS &&
           k * ACROSS < l->layout->width - local_index() % ACROSS;
}

/* Where this work-item's row i starts. Past the top square it is in the body. */
INLINE global scalar *my_row(const leaf *l, int i)
{
    const int lane = local_index() % ACROSS, slice = local_index() / ACROSS;
    const long stride = l->layout->body.row;
    return i < TOP ? leaf_row(l, i * SLICES + slice) + lane
                   : l->body + (slice - l->layout->head_rows) * stride + lane + i * SLICES * stride;
}

INLINE void store_reflectors(const leaf *l, local const leaf_history *history,
                             scalar x[COLUMNS][DEPTH])
{
    scalar scales[COLUMNS];
    UNROLL
    for (int k = 0; k < COLUMNS; k++)
        scales[k] = history->scale[k * ACROSS + local_index() % ACROSS];
    UNROLL_IN_REGISTERS
    for (int i = 0; i < DEPTH; i++) {
        global scalar *row = my_row(l, i);
        const int place = i < TOP ? i * SLICES + local_index() / ACROSS : WIDTH;
        UNROLL_IN_REGISTERS
        for (int k = 0; k < COLUMNS; k++)
            if (is_inside(l, i, k))
                row[k * ACROSS] =
                    reflector_entry(place, k * ACROSS + local_index() % ACROSS, x[k][i], scales[k]);
    }
}

KERNEL factor_leaves(PANEL_PARAMETERS)
{
    local step_exchange shared __attribute__((aligned(16)));
    local leaf_history history;
    const leaf l = PANEL_LEAF(group_index());
    const int me = local_index(), slice = me / ACROSS;
    scalar x[COLUMNS][DEPTH];
    UNROLL
    for (int i = 0; i < DEPTH; i++) {
        global const scalar *row = my_row(&l, i);
        UNROLL
        for (int k = 0; k < COLUMNS; k++)
            x[k][i] = is_inside(&l, i, k) ? row[k * ACROSS] : S(0);
    }
    start_history(&history);
    for (int j = 0; j < layout.width; j++) {
        publish(&shared, x, j);
        barrier(CLK_LOCAL_MEM_FENCE);
        scalar u[DEPTH];
        UNROLL
        for (int i = 0; i < DEPTH; i++)
            u[i] = shared.column[slice][i];
        multiply(&shared, x, u, l.rows);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < WIDTH) {
            const scalar product = column_total(&shared, me);
            const reflector h = reflector_for(shared.row[j], s_real(column_total(&shared, j)));
            shared.factors[me] = step_column(&l, &history, h, j, me, shared.row[me], product);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        reflect(&shared, x, u, l.rows, j);
    }
    store_reflectors(&l, &history, x);
    finish_leaf(&l, &history);
}

#define TILE_ITEMS (WIDTH * WIDTH / GROUP_SIZE)
#define TILE_STEP (GROUP_SIZE / WIDTH)

/* A work-item's share of a square tile: its column of every TILE_STEP-th row. */
INLINE void fetch_tile(global const scalar *from, long stride, int rows, int width, scalar *values)
{
    const int c = local_index() % WIDTH;
    UNROLL
    for (int e = 0; e < TILE_ITEMS; e++) {
        const int i = e * TILE_STEP + local_index() / WIDTH;
        values[e] = i < rows && c < width ? from[i * stride + c] : S(0);
    }
}

INLINE void share_tile(local scalar tile[WIDTH][WIDTH], const scalar *values)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int e = 0; e < TILE_ITEMS; e++)
        tile[e * TILE_STEP + local_index() / WIDTH][local_index() % WIDTH] = values[e];
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void take_column(local scalar tile[WIDTH][WIDTH], scalar *column)
{
    UNROLL
    for (int i = 0; i < WIDTH; i++)
        column[i] = tile[i][local_index() % WIDTH];
}

INLINE void multiply_tile(local scalar tile[WIDTH][WIDTH], const scalar *column, scalar *values)
{
    UNROLL
    for (int e = 0; e < TILE_ITEMS; e++)
        values[e] = S(0);
    UNROLL_IN_REGISTERS
    for (int k = 0; k < WIDTH * TILE_ITEMS; k++) {
        const int e = k % TILE_ITEMS, j = k / TILE_ITEMS;
        values[e] = s_mad(tile[e * TILE_STEP + local_index() / WIDTH][j], column[j], values[e]);
    }
}

/* V becomes [M; 0] - V (K M), where r holds M and t holds K. `parts` groups share a leaf. */
KERNEL expand_leaves(PANEL_PARAMETERS, int parts)
{
    local scalar tile[WIDTH][WIDTH] __attribute__((aligned(16)));
    const leaf l = PANEL_LEAF(group_index() / parts);
    const int width = layout.width, c = local_index() % WIDTH;
    const int start = (int)(group_index() % parts) * WIDTH;
    scalar m[TILE_ITEMS], values[TILE_ITEMS], v[TILE_ITEMS], column[WIDTH];
    fetch_tile(l.r, layout.r.row, width, width, m);
    fetch_tile(l.t, layout.t.row, width, width, values);
    fetch_tile(l.body + start * layout.body.row, layout.body.row, l.rows - start, width, v);
    share_tile(tile, m);
    take_column(tile, column);
    share_tile(tile, values);
    multiply_tile(tile, column, values);
    share_tile(tile, values);
    take_column(tile, column);
    for (int first = start; first < l.rows; first += parts * WIDTH) {
        const int next = first + parts * WIDTH;
        share_tile(tile, v);
        fetch_tile(l.body + next * layout.body.row, layout.body.row, l.rows - next, width, v);
        multiply_tile(tile, column, values);
        UNROLL
        for (int e = 0; e < TILE_ITEMS; e++) {
            const int row = first + e * TILE_STEP + local_index() / WIDTH;
            if (row < l.rows && c < width)
                l.body[row * layout.body.row + c] = s_sub(first == 0 ? m[e] : S(0), values[e]);
        }
    }
}
