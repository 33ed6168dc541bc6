/* Packs B as pieces.cl describes. A work-group takes half a block through local memory, and for
 * f32 records the smallness of the least value in it. */
#include "product/pieces.cl"

#if SPLITS_VALUES
typedef uint element;
#else
typedef ushort element;
#endif
#define COLUMNS (BLOCK_N / 2)
#define PACK_SPAN (IS_ALIGNED(OPERAND_B) ? PER_LOAD : 1)
#define LOADS (64 * 64 / PACK_SPAN / GROUP_SIZE)
/* The square keeps B's direction, and has an odd number of words in a row. */
#define PITCH (64 + PER_LOAD / 4)
#define PLACE(line, term) (B_ALONG_K ? (line)*PITCH + (term) : (term)*PITCH + (line))

/* wgmma wants terms 2 t, 2 t + 1, 2 t + 8 and 2 t + 9 of each 16 from lane t of a row's four, but
 * a lane reads A 16 bytes at a time. B's terms are permuted to match: this is the first of the two
 * that go to word t of a column's 16-byte chunk. */
INLINE int source_term(int chunk, int t)
{
    return SPLITS_VALUES ? chunk / 2 * 16 + 4 * t + chunk % 2 * 2
                         : chunk / 4 * 32 + 8 * t + chunk % 4 * 2;
}

INLINE void load_square(const product_shape *shape, global const element *b, long n, long k,
                        local element *square)
{
    const uint fast = (uint)local_index() * PACK_SPAN % 64,
               slow = (uint)local_index() * PACK_SPAN / 64;
    const uint apart = GROUP_SIZE * PACK_SPAN / 64;
    uint4 held[LOADS];
    UNROLL
    for (int i = 0; i < LOADS; i++) {
        const long column = n + (B_ALONG_K ? slow + i * apart : fast);
        const long term = k + (B_ALONG_K ? fast : slow + i * apart);
        global const element *from = b + locate(shape, GROUP_N, column).at[OPERAND_B] +
                                     locate(shape, GROUP_K, term).at[OPERAND_B];
        held[i] = 0;
        if (column < n + COLUMNS && column < shape->size[GROUP_N] && term < shape->k_end)
            held[i] = IS_ALIGNED(OPERAND_B) ? *(global const uint4 *)from : (uint4)(*from);
    }
    UNROLL
    for (int i = 0; i < LOADS; i++) {
        local element *to = square + (slow + i * apart) * PITCH + fast;
        if (IS_ALIGNED(OPERAND_B))
            vstore4(held[i], 0, (local uint *)to);
        else
            *to = held[i].x;
    }
}

/* Writes one chunk of one column of each block, and returns the least smallness in it. */
INLINE uint write_chunk(local const element *square, int line, int chunk, global uint4 *to)
{
    uint bits[8], smallest = UINT_MAX;
    UNROLL
    for (int i = 0; i < 8; i++)
        bits[i] = square[PLACE(line, source_term(chunk, i / 2) + i % 2)];
#if SPLITS_VALUES
    float x[8];
    UNROLL
    for (int i = 0; i < 8; i++) {
        x[i] = as_float(bits[i]);
        smallest = min(smallest, smallness(x[i]));
    }
    UNROLL
    for (int piece = 0; piece < 3; piece++)
        to[piece * BLOCK_BYTES / 16] =
            (uint4)(take_pieces(x, x + 1), take_pieces(x + 2, x + 3), take_pieces(x + 4, x + 5),
                    take_pieces(x + 6, x + 7));
#else
    *to = (uint4)(bits[0] | bits[1] << 16, bits[2] | bits[3] << 16, bits[4] | bits[5] << 16,
                  bits[6] | bits[7] << 16);
#endif
    return smallest;
}

KERNEL product(global uint4 *packed, long packed_offset, global uint *least, long least_offset,
               global const element *b, long b_offset, const product_shape shape)
{
    local element square[64 * PITCH] __attribute__((aligned(16)));
    local uint warps_least[GROUP_SIZE / 32];
    const uint me = local_index(), part = (uint)group_index() % PACKERS, block = part / 2;
    const uint across = (shape.size[GROUP_N] + TILE_N - 1) / TILE_N;
    const uint deep = (shape.k_end - shape.k_first + TILE_K - 1) / TILE_K;
    const uint tile = (uint)group_index() / PACKERS, batch = tile / across / deep;
    /* Neighbouring work-groups take neighbours in memory. */
    const uint tile_n = B_ALONG_K ? tile / deep % across : tile % across;
    const uint tile_k = B_ALONG_K ? tile % deep : tile / across % deep;
    const long n = (long)tile_n * TILE_N + block / 2 * 128 + part % 2 * COLUMNS;
    const long k = shape.k_first + (long)tile_k * TILE_K + block % 2 * 64;
    load_square(&shape, b + b_offset + locate(&shape, GROUP_BATCH, batch).at[OPERAND_B], n, k,
                square);
    barrier(CLK_LOCAL_MEM_FENCE);

    const long stage = stage_index(&shape, batch, n, k);
    packed += (stage * STAGE_BYTES + block * BLOCK_BYTES) / 16 + part % 2 * COLUMNS * 8;
    uint smallest = UINT_MAX;
    UNROLL
    for (uint first = 0; first < COLUMNS; first += GROUP_SIZE / 8) {
        const uint line = first + me / 8, chunk = me % 8;
        if (line < COLUMNS)
            smallest = min(
                smallest, write_chunk(square, line, chunk, packed + line * 8 + (chunk ^ line % 8)));
    }
#if SPLITS_VALUES
    smallest = warp_least(smallest);
    if (me % 32 == 0)
        warps_least[me / 32] = smallest;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < 32)
        smallest = warp_least(warps_least[me % (GROUP_SIZE / 32)]);
    if (me == 0)
        least[stage * PACKERS + part] = smallest;
#endif
}
