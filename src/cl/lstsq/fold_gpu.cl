/* The block is in registers. Its rows and columns are dealt out in turn to DOWN x ACROSS
 * work-items, each of which holds DEPTH rows of SLOTS columns. */
#define ACROSS (TILE_ACROSS < GROUP_SIZE ? TILE_ACROSS : GROUP_SIZE)
#define DOWN (TILE_DOWN < GROUP_SIZE / ACROSS ? TILE_DOWN : GROUP_SIZE / ACROSS)
#define SLOTS ((WIDTH + ACROSS - 1) / ACROSS)
#define TEAM (ACROSS * DOWN)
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

INLINE void load_block(const system_rows *s, long first, long end, int me, scalar x[SLOTS][DEPTH])
{
    const int n = (int)s->layout.columns, width = n + (int)s->layout.sides;
    const long row = first + me / ACROSS;
    const int left = (int)clamp(end - row, 0L, (long)BLOCK_ROWS);
    UNROLL
    for (int slot = 0; slot < SLOTS; slot++) {
        const int column = slot * ACROSS + me % ACROSS;
        UNROLL
        for (int i = 0; i < DEPTH; i++) {
            x[slot][i] = S(0);
            if (i * DOWN < left && column < n)
                x[slot][i] = a_entry(s, row + i * DOWN, column);
        }
        if (column >= n && column < width) {
            UNROLL
            for (int i = 0; i < DEPTH; i++)
                if (i * DOWN < left)
                    x[slot][i] = b_entry(s, row + i * DOWN, column - n);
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
    scalar sums[2] = {scratch->dots[0][column], DOWN > 1 ? scratch->dots[1 % DOWN][column] : S(0)};
    UNROLL
    for (int i = 2; i < DOWN; i++)
        sums[i % 2] = s_add(sums[i % 2], scratch->dots[i][column]);
    return DOWN > 1 ? s_add(sums[0], sums[1]) : sums[0];
}

/* Clears column j, which is in slot 0. */
INLINE void fold_step(int j, int width, int me, scalar x[SLOTS][DEPTH], local scalar *row,
                      local fold_scratch *scratch)
{
    const int down = me / ACROSS, base = j & -ACROSS, mine = base + me % ACROSS;
    if (mine == j) {
        UNROLL
        for (int i = 0; i < DEPTH; i++)
            scratch->pivot[down][i] = x[0][i];
    }
    team_barrier();
    const real diagonal = s_real(row[j]);
    scalar u[DEPTH];
    UNROLL
    for (int i = 0; i < DEPTH; i++)
        u[i] = scratch->pivot[down][i];
    UNROLL
    for (int slot = 0; slot < SLOTS; slot++) {
        if (base + slot * ACROSS < width) {
            scalar sums[2] = {s_mul(s_conj(u[0]), x[slot][0]), s_mul(s_conj(u[1]), x[slot][1])};
            UNROLL
            for (int i = 2; i < DEPTH; i++)
                sums[i % 2] = s_mad(s_conj(u[i]), x[slot][i], sums[i % 2]);
            scratch->dots[down][mine + slot * ACROSS] = s_add(sums[0], sums[1]);
        }
    }
    team_barrier();
    if (j + me < width) {
        const reflection h = reflect(diagonal, s_real(total_dot(scratch, j)));
        UNROLL
        for (int turn = 0; turn < (WIDTH + TEAM - 1) / TEAM; turn++) {
            const int column = j + me + turn * TEAM;
            if (column < width)
                scratch->weights[column] = reflect_row(h, total_dot(scratch, column), row + column);
        }
    }
    team_barrier();
    UNROLL
    for (int slot = 0; slot < SLOTS; slot++) {
        if (base + slot * ACROSS < width) {
            const scalar weight = scratch->weights[mine + slot * ACROSS];
            UNROLL
            for (int i = 0; i < DEPTH; i++)
                x[slot][i] = s_mad(u[i], weight, x[slot][i]);
        }
    }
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
        int j = 0;
        do {
            fold_step(j, width, me, x, triangle + triangle_row(j, width), scratch);
            /* Registers cannot be indexed, so a finished slot is shifted out. */
            if (j % ACROSS == ACROSS - 1) {
                UNROLL
                for (int slot = 0; slot + 1 < SLOTS; slot++) {
                    UNROLL
                    for (int i = 0; i < DEPTH; i++)
                        x[slot][i] = x[slot + 1][i];
                }
            }
        } while (++j < steps);
    } while ((done += BLOCK_ROWS) < span);
    team_barrier();
}
