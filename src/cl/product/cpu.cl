/* The CPU product. One work-item takes a tile of `tile_m` rows and up to TILE_N columns. For each
 * TILE_K terms it packs a panel of B, which stays in the second-level cache, and then blocks of A,
 * and sums ITEM_M rows by ITEM_N vectors in registers. */
#include "common/deal.cl"
#include "product/segments.cl"

#define STRIP (ITEM_N * LANES)
#define BLOCK_M (8 * ITEM_M)
/* A's block keeps the direction that A has in memory, so that packing it is a plain copy. */
#define ROW_PITCH (A_ALONG_K ? TILE_K + LANES : 1)
#define TERM_PITCH (A_ALONG_K ? 1 : BLOCK_M)

/* The panel is [strip][term][column of the strip]. */
static void pack_panel(const product_shape *shape, global const void *b, long origin,
                       const index_table *columns, const index_table *terms, local scalar *panel)
{
    const int depth = terms->count, width = (columns->count + STRIP - 1) / STRIP * STRIP;
    if (columns->run[0][0] >= min(4, LANES) || columns->run[0][min(4, columns->count - 1)] >= 4) {
        for (int k = 0; k < depth; k++) {
            for (int n = 0; n < width; n += STRIP) {
                local scalar *to = panel + n * depth + k * STRIP;
                const long row = origin + terms->at[1][k];
                const bool whole = columns->run[0][n] >= STRIP;
                UNROLL
                for (int j = 0; j < STRIP; j += LANES)
                    VEC_AT(local, to + j) =
                        whole ? load_run(shape, OPERAND_B, b, row + columns->at[0][n] + j)
                              : v_splat(S(0));
                if (!whole)
                    copy_entries(shape, OPERAND_B, b, row, columns, n,
                                 min(n + STRIP, columns->count), to);
            }
        }
        return;
    }
    for (int n = 0; n < width; n += LANES) {
        long column[LANES];
        for (int lane = 0; lane < LANES; lane++)
            column[lane] = origin + columns->at[0][min(n + lane, columns->count - 1)];
        local scalar *to = panel + n / STRIP * depth * STRIP + n % STRIP;
        for (int k = 0; k < depth; k++) {
#if LANES > 1
            if (terms->run[1][k] >= LANES) {
                vec square[LANES];
                UNROLL
                for (int lane = 0; lane < LANES; lane++)
                    square[lane] = load_run(shape, OPERAND_B, b, column[lane] + terms->at[1][k]);
                DEAL_LANES(vec, square, LANES)
                UNROLL
                for (int step = 0; step < LANES; step++)
                    VEC_AT(local, to + (k + step) * STRIP) = square[step];
                k += LANES - 1;
                continue;
            }
#endif
            vec_lanes run;
            UNROLL
            for (int lane = 0; lane < LANES; lane++)
                run.lane[lane] = load_one(shape, OPERAND_B, b, column[lane] + terms->at[1][k]);
            VEC_AT(local, to + k * STRIP) = run.whole;
        }
    }
}

/* Rows past the last are 0, not whatever was there, which could be slow to multiply. */
static void pack_block(const product_shape *shape, global const void *a, long origin,
                       const index_table *rows, const index_table *terms, local scalar *block)
{
#if A_ALONG_K
    for (int m = 0; m < rows->count; m++)
        copy_entries(shape, OPERAND_A, a, origin + rows->at[0][m], terms, 0, terms->count,
                     block + m * ROW_PITCH);
#else
    for (int k = 0; k < terms->count; k++)
        copy_entries(shape, OPERAND_A, a, origin + terms->at[0][k], rows, 0, rows->count,
                     block + k * TERM_PITCH);
#endif
    for (int m = rows->count; m % ITEM_M != 0; m++)
        for (int k = 0; k < terms->count; k++)
            block[m * ROW_PITCH + k * TERM_PITCH] = S(0);
}

INLINE void sum_in_registers(local const scalar *rows, local const vec *strip, int depth,
                             scalar alpha, vec result[ITEM_M][ITEM_N])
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
        result[i / ITEM_N][i % ITEM_N] = times(alpha, sums[i / ITEM_N][i % ITEM_N]);
}

/* out = sums + beta out, in segments along the rows. `adds` says that beta is not 0. */
INLINE void write_sums(const product_shape *shape, global void *out, long origin,
                       const index_table *rows, int m, const index_table *columns, int n,
                       vec sums[ITEM_M][ITEM_N], const bool adds, scalar beta)
{
    const int height = min(ITEM_M, rows->count - m), width = min(STRIP, columns->count - n);
    const long *row_at = rows->at[1] + m;
    for (int j = 0, count; j < width; j += count) {
        const long at = origin + columns->at[1][n + j];
        const scalar *from = (const scalar *)sums + j;
        count = min(min(columns->run[1][n + j], width - j), LANES);
        if (count == LANES) {
            for (int i = 0; i < height; i++)
                update_run(shape, out, at + row_at[i], VEC_AT(private, from + i * STRIP), S(1),
                           adds ? beta : S(0));
        } else if (count == 1) {
            for (int i = 0; i < height; i++)
                update_one(shape, out, at + row_at[i], from[i * STRIP], S(1), adds ? beta : S(0));
        } else {
            for (int i = 0; i < height; i++)
                update_segment(shape, out, at + row_at[i], count, from + i * STRIP, adds, beta);
        }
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
                                     panel + n / LANES * terms.count, terms.count, alpha, sums);
                    if (s_is_zero(beta))
                        write_sums(&shape, out, tile.origin[OPERAND_OUT], &rows, m, &columns, n,
                                   sums, false, beta);
                    else
                        write_sums(&shape, out, tile.origin[OPERAND_OUT], &rows, m, &columns, n,
                                   sums, true, beta);
                }
            }
        }
        beta = S(1);
        k += TILE_K;
    } while (k < tile.k_end);
}
