/* The block is in registers. Its rows and columns are dealt out in turn to DOWN x ACROSS
 * work-items, each of which holds DEPTH rows of SLOTS columns. */
#define ACROSS (TILE_ACROSS < GROUP_SIZE ? TILE_ACROSS : GROUP_SIZE)
#define DOWN (TILE_DOWN < GROUP_SIZE / ACROSS ? TILE_DOWN : GROUP_SIZE / ACROSS)
#define SLOTS ((WIDTH + ACROSS - 1) / ACROSS)
#define TEAM (ACROSS * DOWN)
#define TURNS ((WIDTH + TEAM - 1) / TEAM)
#define BLOCK_ROWS (DOWN * DEPTH)
#define TRIANGLE_SIZE (WIDTH * (WIDTH + 1) / 2)

typedef struct {
    /* Padded, so that 16-byte loads of different rows meet in no bank. */
    scalar pivot[DOWN][DEPTH + 16 / SCALAR_BYTES] __attribute__((aligned(16)));
    scalar dots[DOWN][SLOTS * ACROSS];
    scalar weights[SLOTS * ACROSS];
} fold_scratch;

INLINE int triangle_row(int i, int width)
{
    return i * (2 * width - i - 1) / 2;
}

/* Rows and columns past the end repeat others, so that no load is conditional. */
INLINE void load_block(const system_rows *s, long first, long end, int me, scalar x[SLOTS][DEPTH])
{
    const int width = (int)(s->layout.columns + s->layout.sides);
    const int count = (int)clamp(end - first, 0L, (long)BLOCK_ROWS);
    UNROLL
    for (int slot = 0; slot < SLOTS; slot++) {
        const int column = min(slot * ACROSS + me % ACROSS, width - 1);
        const column_reader reader = read_column(s, min(first, end - 1), column);
        UNROLL
        for (int i = 0; i < DEPTH; i++) {
            const int row = i * DOWN + me / ACROSS;
            const scalar entry = column_entry(&reader, row < count ? row : 0);
            x[slot][i] = row < count ? entry : S(0);
        }
    }
    if (s->layout.scaled) {
        UNROLL
        for (int slot = 0; slot < SLOTS; slot++) {
            const real factor = column_factor(s, min(slot * ACROSS + me % ACROSS, width - 1));
            UNROLL
            for (int i = 0; i < DEPTH; i++)
                x[slot][i] = s_scale(x[slot][i], factor);
        }
    }
}

INLINE scalar total_dot(local const fold_scratch *scratch, int column)
{
    scalar sums[DOWN];
    UNROLL
    for (int i = 0; i < DOWN; i++)
        sums[i] = scratch->dots[i][column];
    UNROLL
    for (int i = DOWN - 1; i > 0; i--)
        sums[(i - 1) / 2] = s_add(sums[(i - 1) / 2], sums[i]);
    return sums[0];
}

/* Updates the triangle's row j, and leaves each column's weight. */
INLINE void reflect_columns(const int first, int j, int width, int me, real diagonal,
                            local scalar *row, local fold_scratch *scratch)
{
    scalar dots[TURNS];
    UNROLL
    for (int turn = 0; turn < TURNS; turn++)
        if (first * ACROSS + turn * TEAM < WIDTH)
            dots[turn] = total_dot(scratch, min(j + me + turn * TEAM, width - 1));
    const reflection h = reflect(diagonal, s_real(total_dot(scratch, j)));
    UNROLL
    for (int turn = 0; turn < TURNS; turn++) {
        const int column = j + me + turn * TEAM;
        if (first * ACROSS + turn * TEAM < WIDTH && column < width)
            scratch->weights[column] = reflect_row(h, dots[turn], row + column);
    }
}

/* Clears column j, which is in slot `first`. That is a constant, since registers cannot be indexed,
 * and so the later slots' work overlaps with no branch between. A width of 0 spares the triangle.
 */
INLINE void fold_step(const int first, int j, int width, int me, scalar x[SLOTS][DEPTH],
                      local scalar *triangle, local fold_scratch *scratch)
{
    const int down = me / ACROSS, across = me % ACROSS;
    local scalar *row = triangle + triangle_row(j, width);
    if (first * ACROSS + across == j) {
        UNROLL
        for (int i = 0; i < DEPTH; i++)
            scratch->pivot[down][i] = x[first][i];
    }
    team_barrier();
    const real diagonal = j < width ? s_real(row[j]) : R(0);
    scalar u[DEPTH];
    UNROLL
    for (int i = 0; i < DEPTH; i++)
        u[i] = scratch->pivot[down][i];
    UNROLL
    for (int slot = 0; slot < SLOTS; slot++) {
        if (slot >= first) {
            scalar sums[2] = {s_mul(s_conj(u[0]), x[slot][0]), s_mul(s_conj(u[1]), x[slot][1])};
            UNROLL
            for (int i = 2; i < DEPTH; i++)
                sums[i % 2] = s_mad(s_conj(u[i]), x[slot][i], sums[i % 2]);
            scratch->dots[down][slot * ACROSS + across] = s_add(sums[0], sums[1]);
        }
    }
    team_barrier();
    if (j + me < width)
        reflect_columns(first, j, width, me, diagonal, row, scratch);
    team_barrier();
    UNROLL
    for (int slot = 0; slot < SLOTS; slot++) {
        if (slot >= first) {
            const scalar weight = scratch->weights[slot * ACROSS + across];
            UNROLL
            for (int i = 0; i < DEPTH; i++)
                x[slot][i] = s_mad(u[i], weight, x[slot][i]);
        }
    }
}

/* A slot beyond the last step takes an idle one, so that no barrier is conditional. */
INLINE void fold_slot(const int slot, int steps, int width, int me, scalar x[SLOTS][DEPTH],
                      local scalar *triangle, local fold_scratch *scratch)
{
    if (slot >= SLOTS)
        return;
    int j = slot * ACROSS;
    do
        fold_step(slot, j, j < steps ? width : 0, me, x, triangle, scratch);
    while (++j < min((slot + 1) * ACROSS, steps));
}

INLINE void fold_rows(const system_rows *s, long first, long end, long span, int steps, int me,
                      local scalar *triangle, local fold_scratch *scratch)
{
    const int width = (int)(s->layout.columns + s->layout.sides);
    for (int i = me; i < width * (width + 1) / 2; i += TEAM)
        triangle[i] = S(0);
    for (int i = me; i < SLOTS * ACROSS; i += TEAM)
        scratch->weights[i] = S(0);
    long done = 0;
    do {
        scalar x[SLOTS][DEPTH];
        load_block(s, first + done, end, me, x);
        /* Written out, because compilers warn that they cannot unroll it. Only a group smaller
         * than planned has more than five slots. */
        fold_slot(0, steps, width, me, x, triangle, scratch);
        fold_slot(1, steps, width, me, x, triangle, scratch);
        fold_slot(2, steps, width, me, x, triangle, scratch);
        fold_slot(3, steps, width, me, x, triangle, scratch);
        fold_slot(4, steps, width, me, x, triangle, scratch);
        for (int slot = 5; slot < SLOTS; slot++)
            fold_slot(slot, steps, width, me, x, triangle, scratch);
    } while ((done += BLOCK_ROWS) < span);
    team_barrier();
}
