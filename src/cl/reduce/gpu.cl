/* A pass in the GPU style: a team of work-items to each slot, or for short rows just one. */
#include "reduce/gpu_load.cl"

#if STAGED && ROWS > 0
#include "reduce/staged_rows.cl"
#elif ROWS > 0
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
#if STAGED
#include "reduce/staged_lines.cl"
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

INLINE long first_slot_of(const reduce_pass *pass, long tile)
{
    return tile * pass->tile_slots;
}

/* A member's share of a split. */
INLINE state absorb_share(const reduce_pass *pass, const constants *given, const operand *operands,
                          long split, long first_slot, int seat, int member, local state *scratch)
{
    state s = identity();
    const long slot = first_slot + seat;
    if (seat >= pass->tile_slots || slot >= pass->slot_count)
        return s;
    const long end = min((split + 1) * pass->split_tasks, pass->task_count);
    long task = split * pass->split_tasks + member;
#if PARTIALS
    global const state *partials =
        (global const state *)operands[REDUCE_A].base + slot * pass->task_count;
    for (; task < end; task += BLOCK * pass->team)
        s = merge_partials(partials + task, (int)(end - task), pass->team, given, s);
#else
    const walk_position start = locate_slot(pass, slot);
    for (; task < end; task += pass->team)
        s = absorb_task(pass, given, operands, start, task, s);
#endif
    return s;
}
#endif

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
                     local scratch_entry *room)
{
    local state *scratch = (local state *)room;
    const long split = pass->splits == 1 ? 0 : group_index() / pass->tiles;
    const long first_slot = first_slot_of(pass, group_index() - split * pass->tiles);
    const uint me = local_index(), row = me / pass->near, rank = row / pass->team;
    const int member = row - rank * pass->team, seat = me - (row - rank) * pass->near;

    state s = absorb_share(pass, given, operands, split, first_slot, seat, member, room);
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
