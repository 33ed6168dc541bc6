/* The block has DEPTH rows, a multiple of 16, and stays in the first-level cache. Vectors run along
 * its rows, so no sum crosses their lanes. */
#define TEAM 1
#define BLOCK_ROWS DEPTH
#define PACKS ((WIDTH + PACK - 1) / PACK)
#define TRIANGLE_SIZE (WIDTH * PACKS * PACK)
#define STRIP 8 /* rows whose entries of u are held in registers */

typedef struct {
    pack block[DEPTH][PACKS], dots[PACKS], factors[PACKS];
} fold_scratch;

INLINE int triangle_row(int i, int width)
{
    return i * (PACKS * PACK);
}

/* Loads `count` rows, and pads them with zeros to whole strips and packs. */
INLINE void load_block(const system_rows *s, long first, int count, int packs,
                       local fold_scratch *scratch)
{
    const int n = (int)s->layout.columns, width = n + (int)s->layout.sides;
    for (int row = 0; row < count; row += PACK) {
        for (int p = 0; p * PACK < n; p++) {
            pack rows[PACK];
            a_square(s, first + row, p * PACK, false, rows);
            UNROLL
            for (int i = 0; i < PACK; i++)
                scratch->block[row + i][p] = p_mul(rows[i], scratch->factors[p]);
        }
        for (int i = row; i < min(row + PACK, count); i++) {
            local scalar *entries = (local scalar *)scratch->block[i];
            for (int p = (n + PACK - 1) / PACK; p < packs; p++)
                scratch->block[i][p] = p_splat(S(0));
            for (int j = n; j < width; j++)
                entries[j] =
                    s_mul(b_entry(s, first + i, j - n), ((local scalar *)scratch->factors)[j]);
        }
    }
    for (int i = count; i % STRIP != 0; i++)
        for (int p = 0; p < packs; p++)
            scratch->block[i][p] = p_splat(S(0));
}

INLINE void load_strip(local const pack *strip, int j, pack u[STRIP])
{
    UNROLL
    for (int i = 0; i < STRIP; i++)
        u[i] = p_splat(((local const scalar *)(strip + i * PACKS))[j]);
}

INLINE void fold_step(int j, int count, int packs, local scalar *row, local fold_scratch *scratch)
{
    local pack *dots = scratch->dots, *block = scratch->block[0], *end = block + count * PACKS;
    pack u[STRIP];
    for (int p = j / PACK; p < packs; p++)
        dots[p] = p_splat(S(0));
    for (local pack *strip = block; strip < end; strip += STRIP * PACKS) {
        load_strip(strip, j, u);
        for (long p = j / PACK; p < packs; p++) {
            pack sum = p_mul(strip[p], p_conj(u[0]));
            UNROLL
            for (int i = 1; i < STRIP; i++)
                sum = p_mad(strip[i * PACKS + p], p_conj(u[i]), sum);
            dots[p] = p_add(dots[p], sum);
        }
    }
    const reflection h = reflect(s_real(row[j]), s_real(((local scalar *)dots)[j]));
    for (int p = j / PACK; p < packs; p++)
        dots[p] = reflect_row(h, dots[p], row + p * PACK);
    for (local pack *strip = block; strip < end; strip += STRIP * PACKS) {
        load_strip(strip, j, u);
        for (long p = (j + 1) / PACK; p < packs; p++) {
            const pack weight = dots[p];
            UNROLL
            for (int i = 0; i < STRIP; i++)
                strip[i * PACKS + p] = p_mad(u[i], weight, strip[i * PACKS + p]);
        }
    }
}

INLINE void fold_rows(const system_rows *s, long first, long end, long span, int steps, int me,
                      local scalar *triangle, local fold_scratch *scratch)
{
    const int width = (int)(s->layout.columns + s->layout.sides), packs = (width + PACK - 1) / PACK;
    for (int i = 0; i < triangle_row(steps, width); i++)
        triangle[i] = S(0);
    for (int j = 0; j < packs * PACK; j++)
        ((local scalar *)scratch->factors)[j] = j < width ? s_from_real(column_factor(s, j)) : S(0);
    for (; first < end; first += DEPTH) {
        const int count = (int)min(end - first, (long)DEPTH);
        const int ahead = (count + steps - 1) / steps;
        load_block(s, first, count, packs, scratch);
        for (int j = 0; j < steps; j++) {
            prefetch_rows(s, first + count + j * ahead, ahead);
            fold_step(j, count, packs, triangle + triangle_row(j, width), scratch);
        }
    }
}
