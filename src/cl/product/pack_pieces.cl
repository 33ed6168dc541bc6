/* Packs B as pieces.cl describes. A work-group takes 32 columns by 64 terms, and for f32 records
 * the smallness of the least value among them. */
#include "product/pieces.cl"

/* wgmma wants terms 2 t, 2 t + 1, 2 t + 8 and 2 t + 9 of each 16 from lane t of a row's four, but
 * a lane reads A 16 bytes at a time. B's terms are permuted to match: this is the first of the two
 * that go to word t of a column's 16-byte chunk. */
INLINE int source_term(int chunk, int t)
{
    return SPLITS_VALUES ? chunk / 2 * 16 + 4 * t + chunk % 2 * 2
                         : chunk / 4 * 32 + 8 * t + chunk % 4 * 2;
}

KERNEL product(global uint4 *packed, long packed_offset, global uint *least, long least_offset,
               global const void *b, long b_offset, const product_shape shape)
{
    local uint warps_least[GROUP_SIZE / 32];
    const uint me = local_index(), part = (uint)group_index() % PACKERS;
    const uint across = (shape.size[GROUP_N] + TILE_N - 1) / TILE_N;
    const uint deep = (shape.k_end - shape.k_first + TILE_K - 1) / TILE_K;
    const uint tile = (uint)group_index() / PACKERS, batch = tile / across / deep;
    const uint block = part / 4, line = part % 4 * 32 + me / 64 * 8 + me / 4 % 8;
    const uint chunk = me / 32 % 2 * 4 + me % 4;
    const long n = (long)(tile % across) * TILE_N + block / 2 * 128 + line;
    const long k = shape.k_first + (long)(tile / across % deep) * TILE_K + block % 2 * 64;
    const long column = b_offset + locate(&shape, GROUP_BATCH, batch).at[OPERAND_B] +
                        locate(&shape, GROUP_N, n).at[OPERAND_B];

    uint bits[8];
    UNROLL
    for (int i = 0; i < 8; i++) {
        const long term = k + source_term(chunk, i / 2) + i % 2;
        const long at = column + locate(&shape, GROUP_K, term).at[OPERAND_B];
        bits[i] = 0;
        if (n < shape.size[GROUP_N] && term < shape.k_end)
            bits[i] = SPLITS_VALUES ? ((global const uint *)b)[at] : ((global const ushort *)b)[at];
    }
    const long stage = stage_index(&shape, batch, n, k);
    packed += (stage * STAGE_BYTES + block * BLOCK_BYTES) / 16 + line * 8 + (chunk ^ line % 8);
#if SPLITS_VALUES
    float x[8];
    uint smallest = UINT_MAX;
    UNROLL
    for (int i = 0; i < 8; i++) {
        x[i] = as_float(bits[i]);
        smallest = min(smallest, smallness(x[i]));
    }
    UNROLL
    for (int piece = 0; piece < 3; piece++)
        packed[piece * BLOCK_BYTES / 16] =
            (uint4)(take_pieces(x, x + 1), take_pieces(x + 2, x + 3), take_pieces(x + 4, x + 5),
                    take_pieces(x + 6, x + 7));
    smallest = warp_least(smallest);
    if (me % 32 == 0)
        warps_least[me / 32] = smallest;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < 32)
        smallest = warp_least(warps_least[me % (GROUP_SIZE / 32)]);
    if (me == 0)
        least[stage * PACKERS + part] = smallest;
#else
    *packed = (uint4)(bits[0] | bits[1] << 16, bits[2] | bits[3] << 16, bits[4] | bits[5] << 16,
                      bits[6] | bits[7] << 16);
#endif
}
