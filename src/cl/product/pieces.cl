/* The packed form of B that wgmma.cl reads, and the split of f32 values into bf16 pieces.
 *
 * B is packed as [batch][tile of N][TILE_K terms], and each of those is a stage: BLOCKS blocks of
 * BLOCK_N columns by 64 two-byte terms, in wgmma's 128-byte swizzle. For f32 the blocks are the
 * three pieces. For f16 they are [half of N][half of the terms]. */
#ifndef PRODUCT_PIECES_CL
#define PRODUCT_PIECES_CL

#include "product/operands.cl"

#define PTX __asm__ volatile
#define SPLITS_VALUES (B_DTYPE == F32)
#define ELEMENT_BYTES (SPLITS_VALUES ? 4 : 2)
#define PER_LOAD (16 / ELEMENT_BYTES)
#define BLOCKS (SPLITS_VALUES ? 3 : 4)
#define BLOCK_N (SPLITS_VALUES ? TILE_N : 128)
#define BLOCK_BYTES (BLOCK_N * 64 * 2)
#define STAGE_BYTES (BLOCKS * BLOCK_BYTES)
/* Work-groups that pack one stage. */
#define PACKERS (SPLITS_VALUES ? 2 : 8)

/* Rounds two values to bf16, returns those as one word, and leaves what remains of the values.
 * Three rounds leave nothing of a finite f32 of at least 2^-102, unless the first overflows. */
INLINE uint take_pieces(float *first, float *second)
{
    uint word;
    __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(*second), "f"(*first));
    *first -= as_float(word << 16);
    *second -= as_float(word & 0xffff0000u);
    return word;
}

/* Orders values by magnitude, with 0 above all others. The top byte is the biased exponent. */
INLINE uint smallness(float x)
{
    return 2 * as_uint(x) - 1;
}

INLINE uint warp_least(uint value)
{
    PTX("redux.sync.min.u32 %0, %0, 0xffffffff;" : "+r"(value));
    return value;
}

/* The stage that holds a tile's columns from term k on. */
INLINE long stage_index(const product_shape *shape, long batch, long column, long k)
{
    const long across = (shape->size[GROUP_N] + TILE_N - 1) / TILE_N;
    const long deep = (shape->k_end - shape->k_first + TILE_K - 1) / TILE_K;
    return (batch * across + column / TILE_N) * deep + (k - shape->k_first) / TILE_K;
}

#endif
