/* How a GPU's work-item loads a block. Each load takes CHUNK aligned neighbours. With RAGGED a run
 * may start and end inside a chunk, whose other elements are loaded and then dropped. */

/* A block starts at `at` in each input. Counted from there, its run is from `first` to `end`. */
typedef struct {
    long at[2];
    int first, end;
} block_place;

/* The block that starts `along` elements into the chunks that cover a run. */
INLINE block_place place_block(const reduce_pass *pass, const operand *operands, long at_a,
                               long at_b, long along)
{
    const int skew = RAGGED ? (int)(operands[REDUCE_A].offset + at_a) & (CHUNK - 1) : 0;
    const block_place place = {{at_a - skew, at_b - skew},
                               along == 0 ? skew : 0,
                               (int)min(pass->run_extent + skew - along, (long)INT_MAX)};
    return place;
}

#define LOADS (BLOCK / CHUNK)

/* The chunk at `at`, in which the input ends. Its buffer may end there too. */
INLINE uint4 fetch_last_chunk(const int dtype, global const void *base, long at, long end)
{
    global const uchar *first = (global const uchar *)base + at * DTYPE_BYTES(dtype);
    union {
        uchar bytes[16];
        uint4 whole;
    } chunk;
    UNROLL
    for (int i = 0; i < 16; i++)
        chunk.bytes[i] = i / DTYPE_BYTES(dtype) < (int)(end - at) ? first[i] : 0;
    return chunk.whole;
}

/* Chunks `spread` apart. Those that start past the run's end are 0. */
INLINE void fetch_chunks(const int dtype, const reduce_pass *pass, operand from, const int input,
                         block_place place, int spread, stored_bits *chunks)
{
    const long start = from.offset + place.at[input], last = pass->span_end[input] & -CHUNK;
    const long stride = CHUNK > 1 ? 1 : pass->run_stride[input];
    const int end = RAGGED ? (int)min(max(last - start, -1L), (long)place.end) : place.end;
    UNROLL
    for (int i = 0; i < LOADS; i++)
        fetch_elements(dtype, from.base, start + i * spread * stride, CHUNK, i * spread < end,
                       &chunks[i]);
    if (RAGGED && end < place.end && end < LOADS * spread) {
        const uint4 rest = fetch_last_chunk(dtype, from.base, last, pass->span_end[input]);
        UNROLL
        for (int i = 0; i < LOADS; i++)
            chunks[i].sixteen = i * spread == end ? rest : chunks[i].sixteen;
    }
}

INLINE values values_of(const reduce_pass *pass, const int input, scalar stored)
{
    const scalar x = s_conj_if(pass->conjugates >> input & 1, stored);
    return make_values(s_real(x), s_imag(x));
}

INLINE void convert_chunks(const int dtype, const reduce_pass *pass, const int input,
                           block_place place, const stored_bits *chunks, values *block)
{
    UNROLL
    for (int j = 0; j < BLOCK; j++) {
        block[j] =
            values_of(pass, input, load_private_element(dtype, &chunks[j / CHUNK], j % CHUNK));
    }
    if (RAGGED ? place.first > 0 || place.end < (LOADS - 1) * pass->spread + CHUNK
               : !r_is_zero(PADDING.re)) {
        UNROLL
        for (int j = 0; j < BLOCK; j++) {
            const bool before = j < CHUNK && j < place.first;
            const bool after = place.end - j / CHUNK * pass->spread <= (RAGGED ? j % CHUNK : 0);
            block[j] = choose(before || after, PADDING, block[j]);
        }
    }
}

INLINE void load_input(const int dtype, const reduce_pass *pass, const operand *operands,
                       const int input, block_place place, values *block)
{
    stored_bits chunks[LOADS];
    fetch_chunks(dtype, pass, operands[input], input, place, pass->spread, chunks);
    convert_chunks(dtype, pass, input, place, chunks, block);
}

INLINE void load_block(const reduce_pass *pass, const operand *operands, block_place place,
                       values *block)
{
    load_input(A_DTYPE, pass, operands, REDUCE_A, place, block);
#if OPERATION == REDUCE_INNER
    values others[BLOCK];
    load_input(B_DTYPE, pass, operands, REDUCE_B, place, others);
    UNROLL
    for (int j = 0; j < BLOCK; j++)
        block[j] = values_mul(block[j], others[j]);
#endif
}
