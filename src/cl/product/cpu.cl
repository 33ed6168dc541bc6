/* The CPU product. One work-item takes a tile of `tile_m` rows and up to TILE_N columns. For each
 * TILE_K terms it packs a panel of B, which stays in the second-level cache, and then blocks of A,
 * and sums ITEM_M rows by ITEM_N vectors in registers. */
#include "product/operands.cl"

#define STRIP (ITEM_N * LANES)
#define BLOCK_M (8 * ITEM_M)
/* A's block keeps the direction that A has in memory, so that packing it is a plain copy. */
#define ROW_PITCH (A_ALONG_K ? TILE_K + LANES : 1)
#define TERM_PITCH (A_ALONG_K ? 1 : BLOCK_M)

/* Where lines or terms lie in two operands, and which runs of LANES are vectors in each. */
#define INDEX_SIZE ((TILE_N > TILE_K ? TILE_N : TILE_K) + BLOCK_M + LANES)
typedef struct {
    int count;
    long at[2][INDEX_SIZE];
    bool is_run[2][INDEX_SIZE / LANES];
} index_table;

static void tabulate(const product_shape *shape, int group, long first, int count,
                     index_table *table)
{
    const int one = group == GROUP_K ? OPERAND_A : group;
    const int other = group == GROUP_K ? OPERAND_B : OPERAND_OUT;
    table->count = count;
    for (int i = 0; i < count; i++) {
        const walk_position position = locate(shape, group, first + i);
        table->at[0][i] = position.at[one];
        table->at[1][i] = position.at[other];
    }
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < count; i += LANES) {
            long strays = i + LANES > count;
            for (int lane = 1; lane < LANES && i + LANES <= count; lane++)
                strays |= table->at[side][i + lane] - table->at[side][i] - lane;
            table->is_run[side][i / LANES] = strays == 0;
        }
    }
}

/* Copies entries `first` to `first + LANES` of a table's side, with 0 past its end. */
INLINE void copy_run(const product_shape *shape, const int operand, global const void *base,
                     long origin, const index_table *table, const int side, int first,
                     local scalar *to)
{
    if (first < table->count && table->is_run[side][first / LANES]) {
        VEC_AT(local, to) = load_run(shape, operand, base, origin + table->at[side][first]);
        return;
    }
    VEC_AT(local, to) = v_splat(S(0));
    for (int lane = 0; lane < min(LANES, table->count - first); lane++)
        to[lane] = load_one(shape, operand, base, origin + table->at[side][first + lane]);
}

/* The panel is [strip][term][column of the strip]. */
static void pack_panel(const product_shape *shape, global const void *b, long origin,
                       const index_table *columns, const index_table *terms, local scalar *panel)
{
    const int depth = terms->count, width = (columns->count + STRIP - 1) / STRIP * STRIP;
    if (columns->is_run[0][0]) {
        for (int k = 0; k < depth; k++)
            for (int n = 0; n < width; n += LANES)
                copy_run(shape, OPERAND_B, b, origin + terms->at[1][k], columns, 0, n,
                         panel + (n / STRIP * depth + k) * STRIP + n % STRIP);
        return;
    }
    for (int n = 0; n < width; n += LANES) {
        long column[LANES];
        for (int lane = 0; lane < LANES; lane++)
            column[lane] = origin + columns->at[0][min(n + lane, columns->count - 1)];
        for (int k = 0; k < depth; k++) {
            vec_lanes run;
            UNROLL
            for (int lane = 0; lane < LANES; lane++)
                run.lane[lane] = load_one(shape, OPERAND_B, b, column[lane] + terms->at[1][k]);
            VEC_AT(local, panel + (n / STRIP * depth + k) * STRIP + n % STRIP) = run.whole;
        }
    }
}

static void pack_block(const product_shape *shape, global const void *a, long origin,
                       const index_table *rows, const index_table *terms, local scalar *block)
{
    const int height = (rows->count + ITEM_M - 1) / ITEM_M * ITEM_M;
#if A_ALONG_K
    for (int m = 0; m < height; m++)
        for (int k = 0; k < terms->count; k += LANES)
            copy_run(shape, OPERAND_A, a, origin + rows->at[0][min(m, rows->count - 1)], terms, 0,
                     k, block + m * ROW_PITCH + k);
#else
    for (int k = 0; k < terms->count; k++)
        for (int m = 0; m < height; m += LANES)
            copy_run(shape, OPERAND_A, a, origin + terms->at[0][k], rows, 0, m,
                     block + k * TERM_PITCH + m);
#endif
}

INLINE void sum_in_registers(local const scalar *rows, local const vec *strip, int depth,
                             vec result[ITEM_M][ITEM_N])
{
    vec sums[ITEM_M][ITEM_N];
    UNROLL
    for (int i = 0; i < ITEM_M * ITEM_N; i++)
        sums[i / ITEM_N][i % ITEM_N] = v_splat(S(0));
    for (int k = 0; k < depth; k++, rows += TERM_PITCH, strip += ITEM_N) {
        UNROLL
        for (int i = 0; i < ITEM_M; i++) {
            const vec factor = v_splat(rows[i * ROW_PITCH]);
            UNROLL
            for (int j = 0; j < ITEM_N; j++)
                sums[i][j] = v_mad(factor, strip[j], sums[i][j]);
        }
    }
    UNROLL
    for (int i = 0; i < ITEM_M * ITEM_N; i++)
        result[i / ITEM_N][i % ITEM_N] = sums[i / ITEM_N][i % ITEM_N];
}

INLINE void write_sums(const product_shape *shape, global void *out, long origin,
                       const index_table *rows, int m, const index_table *columns, int n,
                       vec sums[ITEM_M][ITEM_N], scalar alpha, scalar beta)
{
    const int height = min(ITEM_M, rows->count - m);
    for (int j = 0; j < ITEM_N && n < columns->count; j++, n += LANES) {
        if (columns->is_run[1][n / LANES]) {
            for (int i = 0; i < height; i++)
                update_run(shape, out, origin + rows->at[1][m + i] + columns->at[1][n], sums[i][j],
                           alpha, beta);
            continue;
        }
        for (int i = 0; i < height; i++)
            for (int lane = 0; lane < min(LANES, columns->count - n); lane++)
                update_one(shape, out, origin + rows->at[1][m + i] + columns->at[1][n + lane],
                           ((const scalar *)&sums[i][j])[lane], alpha, beta);
    }
}

KERNEL product(PRODUCT_PARAMETERS, int tile_m, int tile_n)
{
    local vec panel[TILE_K * TILE_N / LANES];
    local vec block[BLOCK_M * (TILE_K + LANES) / LANES + 1];
    index_table rows, columns, terms;
    const product_tile tile = FIND_TILE(group_index());
    const long m_end = min(tile.first[GROUP_M] + tile_m, shape.size[GROUP_M]);
    tabulate(&shape, GROUP_N, tile.first[GROUP_N],
             (int)min((long)tile_n, shape.size[GROUP_N] - tile.first[GROUP_N]), &columns);
    long k = tile.k_first;
    do {
        tabulate(&shape, GROUP_K, k, (int)min((long)TILE_K, tile.k_end - k), &terms);
        pack_panel(&shape, b, tile.origin[OPERAND_B], &columns, &terms, (local scalar *)panel);
        for (long first = tile.first[GROUP_M]; first < m_end; first += BLOCK_M) {
            tabulate(&shape, GROUP_M, first, (int)min((long)BLOCK_M, m_end - first), &rows);
            pack_block(&shape, a, tile.origin[OPERAND_A], &rows, &terms, (local scalar *)block);
            for (int m = 0; m < rows.count; m += ITEM_M) {
                for (int n = 0; n < columns.count; n += STRIP) {
                    vec sums[ITEM_M][ITEM_N];
                    sum_in_registers((local const scalar *)block + m * ROW_PITCH,
                                     panel + n / LANES * terms.count, terms.count, sums);
                    write_sums(&shape, out, tile.origin[OPERAND_OUT], &rows, m, &columns, n, sums,
                               alpha, beta);
                }
            }
        }
        beta = S(1);
        k += TILE_K;
    } while (k < tile.k_end);
}
