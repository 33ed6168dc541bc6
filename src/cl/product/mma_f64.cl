/* The inner product of mma.cl for f64 and c128. The instruction rounds as a chain of fused
 * multiply-adds does, so no value needs special care. */
#define SPARE_TERMS 4
#define SPARE_LINES (32 / SCALAR_BYTES)
#define STEP_TERMS (4 * LANES)
#define BLOCK_ROWS (8 * LANES)

typedef scalar element;
typedef double warp_sums[ITEM_M / BLOCK_ROWS][ITEM_N / 8][4];

/* The line and term from which this lane reads. */
INLINE uint2 lane_start(const int side)
{
    return (uint2)(local_index() / 4 & 7, local_index() & 3);
}

/* Negation would take a turn of the f64 units. */
INLINE double flip_sign(double x, bool flips)
{
    return as_double(as_ulong(x) ^ (ulong)flips << 63);
}

/* Adds STEP_TERMS terms. In each real block of 16 x 8, lane 4 g + t of a warp supplies terms t and
 * t + 4 of rows g and g + 8 and of column g, and holds the sums of those rows in columns 2 t and
 * 2 t + 1. For c128 the two terms are the parts of one, and the two rows the parts of one sum:
 *
 *     | a.x  -a.y | | b.x |
 *     | a.y   a.x | | b.y |,  whose second column changes sign to conjugate b. */
INLINE void add_terms(local const scalar *rows, local const scalar *columns, bool conjugate_b,
                      warp_sums sums)
{
    double from_b[ITEM_N / 8][2];
    UNROLL
    for (int j = 0; j < ITEM_N / 8; j++) {
        local const scalar *term = columns + j * 8 * LINE_PITCH(OPERAND_B);
        const scalar first = *term;
        from_b[j][0] = s_real(first);
        from_b[j][1] = IS_COMPLEX ? s_imag(first) : s_real(term[4 * TERM_PITCH(OPERAND_B)]);
    }
    UNROLL
    for (int i = 0; i < ITEM_M / BLOCK_ROWS; i++) {
        local const scalar *term = rows + i * BLOCK_ROWS * LINE_PITCH(OPERAND_A);
#if IS_COMPLEX
        const scalar z = *term;
        const double from_a[4] = {z.x, z.y, flip_sign(z.y, !conjugate_b),
                                  flip_sign(z.x, conjugate_b)};
#else
        const int down = 8 * LINE_PITCH(OPERAND_A), along = 4 * TERM_PITCH(OPERAND_A);
        const double from_a[4] = {term[0], term[down], term[along], term[down + along]};
#endif
        UNROLL
        for (int j = 0; j < ITEM_N / 8; j++) {
            double *sum = sums[i][j];
            __asm__("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
                    "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                    : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3])
                    : "d"(from_a[0]), "d"(from_a[1]), "d"(from_a[2]), "d"(from_a[3]),
                      "d"(from_b[j][0]), "d"(from_b[j][1]));
        }
    }
}

/* Sum n in the order of fragments.cl. */
INLINE scalar sum_of(warp_sums sums, const int n, bool conjugate)
{
    const int i = n / (ITEM_N / 2), j = n / 4 % (ITEM_N / 8), e = n % 4;
    const double *sum = IS_COMPLEX ? &sums[2 * i + e / 2][j][e % 2] : &sums[i][j][e];
    return conjugate_sum_if(conjugate, s_make(sum[0], sum[2 * IS_COMPLEX]));
}
