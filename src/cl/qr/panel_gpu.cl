/* A panel of at most WIDTH columns, on a GPU. A group holds a whole leaf in its registers: each
 * work-item has every ACROSS-th column of every SLICES-th row, DEPTH rows in all. */
#include "qr/leaf.cl"

#define COLUMNS (WIDTH / ACROSS)
#define SLICES (GROUP_SIZE / ACROSS)
/* A work-item's first TOP rows may lie in the leaf's top square. */
#define TOP ((WIDTH + SLICES - 1) / SLICES)
#define PADDING (16 / SCALAR_BYTES)
#define SHARES (GROUP_SIZE / WIDTH)

INLINE int my_lane(void)
{
    return local_index() % ACROSS;
}

INLINE int my_slice(void)
{
    return local_index() / ACROSS;
}

/* Registers cannot be indexed by a variable. So after every ACROSS steps a work-item rotates its
 * columns, and the pivot is always in x[0]. In step j, x[k] is its column from this set. */
INLINE int set_in(int k, int j)
{
    return (uint)(k + j / ACROSS) % COLUMNS;
}

INLINE void rotate_columns(scalar x[COLUMNS][DEPTH])
{
    UNROLL
    for (int i = 0; i < DEPTH; i++) {
        const scalar first = x[0][i];
        UNROLL
        for (int k = 0; k < COLUMNS; k++)
            x[k][i] = k + 1 < COLUMNS ? x[(k + 1) % COLUMNS][i] : first;
    }
}

typedef struct {
    scalar column[SLICES][DEPTH + PADDING]; /* column j below row j */
    scalar sums[COLUMNS][GROUP_SIZE + ACROSS], shares[WIDTH][SHARES + PADDING];
    scalar row[WIDTH], factors[WIDTH];
} step_exchange;

INLINE void publish(local step_exchange *shared, scalar x[COLUMNS][DEPTH], bool is_deep, int j)
{
    const int lane = my_lane(), slice = my_slice();
    if (lane == j % ACROSS) {
        UNROLL
        for (int i = 0; i < DEPTH; i++)
            if (i < DEPTH / 2 || is_deep)
                shared->column[slice][i] = i >= TOP || i * SLICES + slice > j ? x[0][i] : S(0);
    }
}

/* Leaves this work-item's part of each column's product with u, and of row j. */
INLINE void multiply(local step_exchange *shared, scalar x[COLUMNS][DEPTH], scalar *u, bool is_deep,
                     int j)
{
    scalar sums[COLUMNS];
    UNROLL
    for (int k = 0; k < COLUMNS; k++)
        sums[k] = S(0);
    UNROLL
    for (int i = 0; i < TOP; i++) {
        if (i * SLICES + my_slice() == j) {
            UNROLL
            for (int k = 0; k < COLUMNS; k++)
                shared->row[set_in(k, j) * ACROSS + my_lane()] = x[k][i];
        }
    }
    UNROLL_IN_REGISTERS
    for (int first = 0; first < DEPTH; first += DEPTH / 2) {
        if (first == 0 || is_deep) {
            UNROLL_IN_REGISTERS
            for (int e = 0; e < DEPTH / 2 * COLUMNS; e++) {
                const int i = first + e / COLUMNS, k = e % COLUMNS;
                if (k == 0)
                    u[i] = shared->column[my_slice()][i];
                sums[k] = s_mad(s_conj(u[i]), x[k][i], sums[k]);
            }
        }
    }
    UNROLL
    for (int k = 0; k < COLUMNS; k++)
        shared->sums[set_in(k, j)][local_index()] = sums[k];
}

/* Up to 16 values, a power of two, added in pairs. */
INLINE scalar total(local const scalar *values, const int stride, const int count)
{
    scalar sums[16];
    UNROLL
    for (int i = 0; i < 16; i++)
        sums[i] = i < count ? values[i * stride] : S(0);
    UNROLL
    for (int e = 0; e < 4 * 8; e++) {
        const int gap = 8 >> e / 8, i = e % 8;
        if (gap < count && i < gap)
            sums[i] = s_add(sums[i], sums[i + gap]);
    }
    return sums[0];
}

INLINE void gather_shares(local step_exchange *shared)
{
    const int c = local_index() % WIDTH, share = local_index() / WIDTH;
    shared->shares[c][share] =
        total(&shared->sums[c / ACROSS][share * COLUMNS * ACROSS + c % ACROSS], ACROSS, COLUMNS);
}

INLINE void reflect(local const step_exchange *shared, scalar x[COLUMNS][DEPTH], const scalar *u,
                    bool is_deep, int j)
{
    scalar factors[COLUMNS];
    UNROLL
    for (int k = 0; k < COLUMNS; k++)
        factors[k] = shared->factors[set_in(k, j) * ACROSS + my_lane()];
    UNROLL_IN_REGISTERS
    for (int first = 0; first < DEPTH; first += DEPTH / 2) {
        if (first == 0 || is_deep) {
            UNROLL_IN_REGISTERS
            for (int e = 0; e < DEPTH / 2 * COLUMNS; e++) {
                const int i = first + e % (DEPTH / 2), k = e / (DEPTH / 2);
                x[k][i] = s_mad(u[i], factors[k], x[k][i]);
            }
        }
    }
}

/* Loads and stores are straight code that runs once, so fetching it costs more than running it.
 * They are written to be short. */
INLINE void load_leaf(const leaf *l, scalar x[COLUMNS][DEPTH])
{
    const int rows = l->width > 0 ? l->rows - my_slice() : 0;
    const long stride = l->layout->body.row;
    UNROLL
    for (int k = 0; k < COLUMNS; k++) {
        const int c = min(k * ACROSS + my_lane(), l->width - 1); /* a repeat does no harm */
        global const scalar *entry =
            l->body + (TOP * SLICES + my_slice() - l->layout->head_rows) * stride + c;
        UNROLL
        for (int i = 0; i < DEPTH; i++)
            x[k][i] = i < TOP && i * SLICES < rows ? leaf_row(l, i * SLICES + my_slice())[c] : S(0);
        UNROLL
        for (int i = TOP; i < DEPTH; i++, entry += SLICES * stride)
            if (i * SLICES < rows)
                x[k][i] = *entry;
    }
}

/* This work-item's part of the finished column c. */
INLINE void store_reflector(const leaf *l, const scalar *x, int c, scalar scale)
{
    const int rows = c < l->width ? l->rows - my_slice() : 0;
    const long stride = l->layout->body.row;
    global scalar *entry =
        l->body + (TOP * SLICES + my_slice() - l->layout->head_rows) * stride + c;
    UNROLL_IN_REGISTERS
    for (int i = 0; i < TOP; i++) {
        const int row = i * SLICES + my_slice();
        if (i * SLICES < rows)
            leaf_row(l, row)[c] = reflector_entry(row, c, x[i], scale);
    }
    UNROLL_IN_REGISTERS
    for (int i = TOP; i < DEPTH; i++, entry += SLICES * stride)
        if (i * SLICES < rows)
            *entry = s_mul(x[i], scale);
}

/* While WIDTH work-items find the step's factors, as many others extend T for the step before. */
INLINE void take_step(const leaf *l, local step_exchange *shared, local leaf_history *history,
                      scalar x[COLUMNS][DEPTH], int j)
{
    const int me = local_index();
    const bool is_deep = l->rows > DEPTH / 2 * SLICES;
    publish(shared, x, is_deep, j);
    barrier(CLK_LOCAL_MEM_FENCE);
    scalar u[DEPTH];
    multiply(shared, x, u, is_deep, j);
    barrier(CLK_LOCAL_MEM_FENCE);
    gather_shares(shared);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < WIDTH) {
        const scalar product = total(shared->shares[me], 1, SHARES), entry = shared->row[me];
        const reflector h =
            reflector_for(shared->row[j], s_real(total(shared->shares[j], 1, SHARES)));
        shared->factors[me] = step_column(l, history, h, j, me, entry, product);
    } else if (me >= GROUP_SIZE - WIDTH && me % WIDTH < j) {
        extend_t(l, history, j - 1, me % WIDTH);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    reflect(shared, x, u, is_deep, j);
}

/* A leaf's first group factors it. Any others clear above it. */
KERNEL factor_leaves(PANEL_PARAMETERS)
{
    local step_exchange shared __attribute__((aligned(16)));
    local leaf_history history __attribute__((aligned(16)));
    leaf l = MY_LEAF;
    if (l.part > 0) {
        clear_above(&l, (l.part - 1) * GROUP_SIZE + local_index(),
                    (int)(layout.parts - 1) * GROUP_SIZE);
        l.width = 0;
    }
    scalar x[COLUMNS][DEPTH];
    load_leaf(&l, x);
    start_history(&history, WIDTH);
    barrier(CLK_GLOBAL_MEM_FENCE); /* a repeated column is read before its owner writes it */
    for (int first = 0; first < l.width; first += ACROSS) {
        _Pragma("unroll 1") for (int j = first; j < min(first + ACROSS, l.width); j++)
            take_step(&l, &shared, &history, x, j);
        store_reflector(&l, x[0], first + my_lane(), history.scale[first + my_lane()]);
        rotate_columns(x);
    }
    if (local_index() < l.width)
        extend_t(&l, &history, l.width - 1, local_index());
}

#define TILE_ITEMS (WIDTH * WIDTH / GROUP_SIZE)

/* A work-item's share of a square tile: its column of every SHARES-th row. */
INLINE void fetch_tile(global const scalar *from, long stride, int rows, int width, scalar *values)
{
    const int c = local_index() % WIDTH;
    UNROLL
    for (int e = 0; e < TILE_ITEMS; e++) {
        const int i = e * SHARES + local_index() / WIDTH;
        values[e] = i < rows && c < width ? from[i * stride + c] : S(0);
    }
}

INLINE void share_tile(local scalar tile[WIDTH][WIDTH], const scalar *values)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int e = 0; e < TILE_ITEMS; e++)
        tile[e * SHARES + local_index() / WIDTH][local_index() % WIDTH] = values[e];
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
        values[e] = s_mad(tile[e * SHARES + local_index() / WIDTH][j], column[j], values[e]);
    }
}

/* V becomes [M; 0] - V (T U M), where r holds M, and U is the adjoint of V's top square. A leaf's
 * groups share out its tiles. */
KERNEL expand_leaves(PANEL_PARAMETERS)
{
    local scalar tile[WIDTH][WIDTH] __attribute__((aligned(16)));
    const leaf l = MY_LEAF;
    const int c = local_index() % WIDTH, down = local_index() / WIDTH;
    const int start = l.part * WIDTH, step = (int)layout.parts * WIDTH;
    scalar m[TILE_ITEMS], t_part[TILE_ITEMS], left[TILE_ITEMS], next[TILE_ITEMS];
    scalar product[TILE_ITEMS], column[WIDTH];
    fetch_tile(l.r, layout.r.row, l.width, l.width, m);
    fetch_tile(l.t, layout.t.row, l.width, l.width, t_part);
    UNROLL
    for (int e = 0; e < TILE_ITEMS; e++) {
        left[e] = top_adjoint(&l, e * SHARES + down, c);
        next[e] = e * SHARES + down <= c ? t_part[e] : S(0);
        product[e] = m[e];
    }
    /* The first two turns multiply by U and by T. */
    for (int first = start - 2 * step; first < l.rows; first += step) {
        const int ahead = first + 2 * step;
        share_tile(tile, product);
        if (first <= start)
            take_column(tile, column);
        share_tile(tile, left);
        UNROLL
        for (int e = 0; e < TILE_ITEMS; e++)
            left[e] = next[e];
        fetch_tile(l.body + ahead * layout.body.row, layout.body.row, l.rows - ahead, l.width,
                   next);
        multiply_tile(tile, column, product);
        UNROLL
        for (int e = 0; e < TILE_ITEMS; e++) {
            const int row = first + e * SHARES + down;
            if (first >= 0 && row < l.rows && c < l.width)
                l.body[row * layout.body.row + c] = s_sub(first == 0 ? m[e] : S(0), product[e]);
        }
    }
}
