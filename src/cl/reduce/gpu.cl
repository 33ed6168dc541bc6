/* A pass in the GPU style: a team of work-items to each slot. Each load takes CHUNK neighbours. */

#define LOADS (BLOCK / CHUNK)

/* The block that starts at `at`, with `left` elements of the run from there on. */
INLINE void load_block(const int dtype, operand from, long at, long stride, int spread, int left,
                       values *block)
{
    at += from.offset;
    UNROLL
    for (int i = 0; i < LOADS; i++, at += stride * spread) {
        union {
            uint4 bits;
            scalar element[CHUNK];
        } chunk;
        UNROLL
        for (int k = 0; k < CHUNK; k++)
            chunk.element[k] = s_make(PADDING.re, PADDING.im);
        if (i * spread < left) {
            if (CHUNK > 1)
                chunk.bits = *(global const uint4 *)((global const scalar *)from.base + at);
            else
                chunk.element[0] = load_element(dtype, from.base, at);
        }
        UNROLL
        for (int k = 0; k < CHUNK; k++)
            block[i * CHUNK + k] = make_values(s_real(chunk.element[k]), s_imag(chunk.element[k]));
    }
}

INLINE state absorb_task(const reduce_pass *pass, const constants *given, const operand *operands,
                         walk_position slot, long task, state s)
{
    const walk_position start = locate_task(pass, task);
    const int left = (int)min(pass->run_extent - start.at[REDUCE_ALONG], (long)INT_MAX);
    values block[BLOCK], others[BLOCK];
    load_block(A_DTYPE, operands[REDUCE_A], slot.at[REDUCE_A] + start.at[REDUCE_A],
               pass->run_stride[REDUCE_A], pass->spread, left, block);
    if (OPERATION == REDUCE_INNER)
        load_block(B_DTYPE, operands[REDUCE_B], slot.at[REDUCE_B] + start.at[REDUCE_B],
                   pass->run_stride[REDUCE_B], pass->spread, left, others);
    UNROLL
    for (int j = 0; j < BLOCK; j++)
        if (j / CHUNK * pass->spread < left)
            block[j] = take(pass, block[j], OPERATION == REDUCE_INNER ? others[j] : block[j]);
    const block_indices indices = {start.at[REDUCE_B], pass->run_stride[REDUCE_B] * pass->spread};
    return absorb(s, block, indices, given);
}

/* Merges each team's states, which lie tile_slots apart. Work-item i gets the result for slot i. */
INLINE state merge_teams(const reduce_pass *pass, const constants *given, local state *scratch)
{
    const int me = local_index();
    for (int members = pass->team / 2; members > 0; members /= 2) {
        const int gap = members * pass->tile_slots;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < gap)
            scratch[me] = merge(scratch[me], scratch[me + gap], given);
    }
    return me < pass->tile_slots ? scratch[me] : identity();
}

INLINE void run_pass(const reduce_pass *pass, const constants *given, const operand *operands,
                     local state *scratch, const bool from_partials)
{
    const long split = pass->splits == 1 ? 0 : group_index() / pass->tiles;
    const long first_slot = (group_index() - split * pass->tiles) * pass->tile_slots;
    const uint me = local_index(), row = me / pass->near;
    const int member = row & (pass->team - 1);
    const int seat = (row >> (31 - clz(pass->team))) * pass->near + me - row * pass->near;

    state s = identity();
    if (seat < pass->tile_slots && first_slot + seat < pass->slot_count) {
        const long slot = first_slot + seat;
        const walk_position start = locate_slot(pass, slot);
        const long end = min((split + 1) * pass->split_tasks, pass->task_count);
        global const state *partials = operands[REDUCE_A].base;
        for (long task = split * pass->split_tasks + member; task < end; task += pass->team)
            s = from_partials ? merge(s, partials[slot * pass->task_count + task], given)
                              : absorb_task(pass, given, operands, start, task, s);
    }
    if (pass->team > 1) {
        if (seat < pass->tile_slots)
            scratch[member * pass->tile_slots + seat] = s;
        s = merge_teams(pass, given, scratch);
    }

    const long slot = first_slot + me;
    if (me >= pass->tile_slots || slot >= pass->slot_count)
        return;
    if (pass->splits > 1)
        ((global state *)operands[REDUCE_OUT].base)[slot * pass->splits + split] = s;
    else
        store_result(pass, given, operands[REDUCE_OUT], locate_slot(pass, slot).at[REDUCE_OUT], s,
                     1);
}
