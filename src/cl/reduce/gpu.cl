/* A pass in the GPU style: a team of work-items to each slot. Each load takes CHUNK aligned
 * neighbours. With RAGGED a run may start and end inside a chunk, whose other elements are loaded
 * and then dropped. */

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

/* Chunks that start past the run's end are 0. */
INLINE void fetch_chunks(const int dtype, const reduce_pass *pass, operand from, const int input,
                         block_place place, stored_bits *chunks)
{
    const long start = from.offset + place.at[input], last = pass->span_end[input] & -CHUNK;
    const long stride = CHUNK > 1 ? 1 : pass->run_stride[input];
    const int end = RAGGED ? (int)min(max(last - start, -1L), (long)place.end) : place.end;
    UNROLL
    for (int i = 0; i < LOADS; i++)
        fetch_elements(dtype, from.base, start + i * pass->spread * stride, CHUNK,
                       i * pass->spread < end, &chunks[i]);
    if (RAGGED && end < place.end && end < LOADS * pass->spread) {
        const uint4 rest = fetch_last_chunk(dtype, from.base, last, pass->span_end[input]);
        UNROLL
        for (int i = 0; i < LOADS; i++)
            chunks[i].sixteen = i * pass->spread == end ? rest : chunks[i].sixteen;
    }
}

INLINE void load_input(const int dtype, const reduce_pass *pass, const operand *operands,
                       const int input, block_place place, values *block)
{
    stored_bits chunks[LOADS];
    fetch_chunks(dtype, pass, operands[input], input, place, chunks);
    UNROLL
    for (int j = 0; j < BLOCK; j++) {
        const scalar x = s_conj_if(pass->conjugates >> input & 1,
                                   load_private_element(dtype, &chunks[j / CHUNK], j % CHUNK));
        block[j] = make_values(s_real(x), s_imag(x));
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

#if ROWS > 0
/* Where one block holds all of an output's elements, a work-item loads the blocks of ROWS slots
 * together, to keep as many loads in flight as longer rows do. */
INLINE void run_pass(const reduce_pass *pass, const constants *given, const operand *operands,
                     local state *scratch)
{
    const long first = group_index() * (GROUP_SIZE * ROWS) + local_index();
    values blocks[ROWS][BLOCK];
    long targets[ROWS];
    UNROLL
    for (int i = 0; i < ROWS; i++) {
        const long slot = first + i * GROUP_SIZE;
        const walk_position start = locate_slot(pass, slot);
        targets[i] = start.at[REDUCE_OUT];
        block_place place = place_block(pass, operands, start.at[REDUCE_A], start.at[REDUCE_B], 0);
        place.end = slot < pass->slot_count ? place.end : 0;
        load_block(pass, operands, place, blocks[i]);
    }
    const block_indices indices = {0, pass->run_stride[REDUCE_B], CHUNK};
    UNROLL
    for (int i = 0; i < ROWS; i++) {
        const state s = begin(blocks[i], indices, given);
        if (first + i * GROUP_SIZE < pass->slot_count)
            store_result(pass, given, operands[REDUCE_OUT], targets[i], s, 1);
    }
}

#else
/* The low bits of a task choose among neighbouring blocks, whose loads interleave. */
INLINE state absorb_task(const reduce_pass *pass, const constants *given, const operand *operands,
                         walk_position slot, long task, state s)
{
    const walk_position piece = locate_task(pass, task >> pass->neighbour_bits);
    const int along = ((int)task & ((1 << pass->neighbour_bits) - 1)) * CHUNK;
    const long at_a = piece.at[REDUCE_A] + along * pass->run_stride[REDUCE_A];
    const long at_b = piece.at[REDUCE_B] + along * pass->run_stride[REDUCE_B];
    const block_place place = place_block(pass, operands, slot.at[REDUCE_A] + at_a,
                                          slot.at[REDUCE_B] + at_b, piece.at[REDUCE_ALONG] + along);
    values block[BLOCK];
    load_block(pass, operands, place, block);
    const block_indices indices = {at_b, pass->run_stride[REDUCE_B], pass->spread};
    return absorb(s, block, indices, given);
}

/* Merges up to BLOCK partial results, `apart` apart, of the `left` that there are. */
INLINE state merge_partials(global const state *partials, int left, int apart,
                            const constants *given, state s)
{
    state loaded[BLOCK];
    UNROLL
    for (int i = 0; i < BLOCK; i++)
        loaded[i] = partials[i * apart < left ? i * apart : 0];
    UNROLL
    for (int i = 0; i < BLOCK; i++)
        if (i * apart < left)
            s = merge(s, loaded[i], given);
    return s;
}

/* Merges each team's states, which lie tile_slots apart. Work-item i gets the result for slot i. */
INLINE state merge_teams(const reduce_pass *pass, const constants *given, local state *scratch)
{
    const int me = local_index();
    for (int members = pass->team; members > 1; members = (members + 1) / 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < members / 2 * pass->tile_slots)
            scratch[me] =
                merge(scratch[me], scratch[me + (members + 1) / 2 * pass->tile_slots], given);
    }
    return me < pass->tile_slots ? scratch[me] : identity();
}

INLINE void run_pass(const reduce_pass *pass, const constants *given, const operand *operands,
                     local state *scratch)
{
    const long split = pass->splits == 1 ? 0 : group_index() / pass->tiles;
    const long first_slot = (group_index() - split * pass->tiles) * pass->tile_slots;
    const uint me = local_index(), row = me / pass->near, rank = row / pass->team;
    const int member = row - rank * pass->team, seat = me - (row - rank) * pass->near;

    state s = identity();
    if (seat < pass->tile_slots && first_slot + seat < pass->slot_count) {
        const long slot = first_slot + seat;
        const walk_position start = locate_slot(pass, slot);
        const long end = min((split + 1) * pass->split_tasks, pass->task_count);
        long task = split * pass->split_tasks + member;
#if PARTIALS
        global const state *partials =
            (global const state *)operands[REDUCE_A].base + slot * pass->task_count;
        for (; task < end; task += BLOCK * pass->team)
            s = merge_partials(partials + task, (int)(end - task), pass->team, given, s);
#else
        for (; task < end; task += pass->team)
            s = absorb_task(pass, given, operands, start, task, s);
#endif
    }
    if (pass->team > 1) {
        if (seat < pass->tile_slots)
            scratch[member * pass->tile_slots + seat] = s;
        s = merge_teams(pass, given, scratch);
    }

    const long slot = first_slot + me;
    if (me < pass->tile_slots && slot < pass->slot_count) {
        if (pass->splits > 1)
            ((global state *)operands[REDUCE_OUT].base)[slot * pass->splits + split] = s;
        else
            store_result(pass, given, operands[REDUCE_OUT], locate_slot(pass, slot).at[REDUCE_OUT],
                         s, 1);
    }
}
#endif
