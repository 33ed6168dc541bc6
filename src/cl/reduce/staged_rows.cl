/* Short rows that lie end to end, one to a work-item. The group reads them as one run, in whole
 * lines of memory, and they pass through local memory. */

/* A gap after every eight chunks sends neighbouring rows to different banks. */
#define STAGE_AT(chunk) ((chunk) + (chunk) / 8)
#define SCRATCH_SIZE STAGE_AT(LOADS *GROUP_SIZE + LOADS)
typedef uint4 scratch_entry;

INLINE void run_pass(const reduce_pass *pass, const constants *given, const operand *operands,
                     local uint4 *stage)
{
    const long first = group_index() * GROUP_SIZE;
    const int me = local_index(), length = (int)pass->run_extent;
    const int count = (int)min(pass->slot_count - first, (long)GROUP_SIZE);
    block_place place = place_block(pass, operands, first * length, 0, 0);
    const uint start = place.first + me * length;
    place.at[REDUCE_A] += me * CHUNK;
    place.end = place.first + count * length - me * CHUNK;
    stored_bits chunks[LOADS];
    fetch_chunks(A_DTYPE, pass, operands[REDUCE_A], REDUCE_A, place, GROUP_SIZE * CHUNK, chunks);
    UNROLL
    for (uint i = 0; i < LOADS; i++)
        stage[STAGE_AT(i * GROUP_SIZE + me)] = chunks[i].sixteen;
    barrier(CLK_LOCAL_MEM_FENCE);

    place.first = RAGGED ? start % CHUNK : 0;
    place.end = place.first + length;
    stored_bits row[LOADS];
    UNROLL
    for (int i = 0; i < LOADS; i++)
        row[i].sixteen = stage[STAGE_AT(start / CHUNK + i)];
    values block[BLOCK];
    convert_chunks(A_DTYPE, pass, REDUCE_A, place, row, block);
    const block_indices indices = {0, pass->run_stride[REDUCE_B], CHUNK};
    const state s = begin(block, indices, given);
    if (me < count)
        store_result(pass, given, operands[REDUCE_OUT],
                     locate_slot(pass, first + me).at[REDUCE_OUT], s, 1);
}
