/* A pass in the GPU style: a team of work-items to each slot. Each load takes CHUNK neighbours. */

#define LOADS (BLOCK / CHUNK)

/* The block that starts at `at`, with `left` elements of the run from there on. */
INLINE void load_input(const int dtype, const reduce_pass *pass, const operand *operands,
                       const int input, long at, int left, values *block)
{
    const operand from = operands[input];
    const long step = pass->run_stride[input] * pass->spread;
    stored_bits chunks[LOADS];
    at += from.offset;
    UNROLL
    for (int i = 0; i < LOADS; i++, at += step)
        fetch_elements(dtype, from.base, at, CHUNK, i * pass->spread < left, &chunks[i]);
    UNROLL
    for (int j = 0; j < BLOCK; j++) {
        const scalar x = s_conj_if(pass->conjugates >> input & 1,
                                   load_private_element(dtype, &chunks[j / CHUNK], j % CHUNK));
        const bool is_padding = j / CHUNK * pass->spread >= left && !r_is_zero(PADDING.re);
        block[j] = choose(is_padding, PADDING, make_values(s_real(x), s_imag(x)));
    }
}

INLINE void load_block(const reduce_pass *pass, const operand *operands, long at_a, long at_b,
                       int left, values *block)
{
    load_input(A_DTYPE, pass, operands, REDUCE_A, at_a, left, block);
#if OPERATION == REDUCE_INNER
    values others[BLOCK];
    load_input(B_DTYPE, pass, operands, REDUCE_B, at_b, left, others);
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
        load_block(pass, operands, start.at[REDUCE_A], start.at[REDUCE_B],
                   slot < pass->slot_count ? (int)pass->run_extent : 0, blocks[i]);
    }
    const block_indices indices = {0, pass->run_stride[REDUCE_B], CHUNK};
    UNROLL
    for (int i = 0; i < ROWS; i++) {
        const state s = absorb(identity(), blocks[i], indices, given);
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
    const int left = (int)min(pass->run_extent - piece.at[REDUCE_ALONG], (long)INT_MAX) - along;
    values block[BLOCK];
    load_block(pass, operands, slot.at[REDUCE_A] + at_a, slot.at[REDUCE_B] + at_b, left, block);
    const block_indices indices = {at_b, pass->run_stride[REDUCE_B], pass->spread};
    return absorb(s, block, indices, given);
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
        global const state *partials = operands[REDUCE_A].base;
        for (long task = split * pass->split_tasks + member; task < end; task += pass->team)
            s = PARTIALS ? merge(s, partials[slot * pass->task_count + task], given)
                         : absorb_task(pass, given, operands, start, task, s);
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
