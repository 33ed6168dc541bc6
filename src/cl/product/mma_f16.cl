/* The inner product of mma.cl for f16, with sums in f32. */
#define SPARE_TERMS 8
#define SPARE_LINES 8
#define STEP_TERMS 16

typedef ushort element;
typedef float warp_sums[ITEM_M / 16][ITEM_N / 8][4];

/* The line and term from which this lane reads. ldmatrix takes four squares of A, or two of B, and
 * each run of eight lanes points to the eight rows of one as it is stored. */
INLINE uint2 lane_start(const int side)
{
    const uint row = local_index() & 7, odd = local_index() & 8, upper = local_index() / 2 & 8;
    const uint2 square = side == OPERAND_A ? (uint2)(odd, upper) : (uint2)(0, odd);
    return square + (ALONG_K(side) ? (uint2)(row, 0) : (uint2)(0, row));
}

#if A_ALONG_K
#define A_ORDER ""
#else
#define A_ORDER ".trans"
#endif
#if B_ALONG_K
#define B_ORDER ""
#else
#define B_ORDER ".trans"
#endif

INLINE void add_terms(local const element *rows, local const element *columns, bool conjugate_b,
                      warp_sums sums)
{
    uint from_b[ITEM_N / 8][2];
    UNROLL
    for (int j = 0; j < ITEM_N / 8; j++)
        PTX("ldmatrix.sync.aligned.m8n8.x2" B_ORDER ".shared.b16 {%0, %1}, [%2];"
            : "=r"(from_b[j][0]), "=r"(from_b[j][1])
            : "r"(LOCAL_ADDRESS(columns + 8 * j * LINE_PITCH(OPERAND_B)))
            : "memory");
    UNROLL
    for (int i = 0; i < ITEM_M / 16; i++) {
        uint from_a[4];
        PTX("ldmatrix.sync.aligned.m8n8.x4" A_ORDER ".shared.b16 {%0, %1, %2, %3}, [%4];"
            : "=r"(from_a[0]), "=r"(from_a[1]), "=r"(from_a[2]), "=r"(from_a[3])
            : "r"(LOCAL_ADDRESS(rows + 16 * i * LINE_PITCH(OPERAND_A)))
            : "memory");
        UNROLL
        for (int j = 0; j < ITEM_N / 8; j++) {
            float *sum = sums[i][j];
            __asm__("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                    "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                    : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
                    : "r"(from_a[0]), "r"(from_a[1]), "r"(from_a[2]), "r"(from_a[3]),
                      "r"(from_b[j][0]), "r"(from_b[j][1]));
        }
    }
}

/* Sum n in the order of fragments.cl. */
INLINE scalar sum_of(warp_sums sums, const int n, bool conjugate)
{
    return sums[n / (ITEM_N / 2)][n / 4 % (ITEM_N / 8)][n % 4];
}
