/* A pass in the CPU style. One work-item takes each task across all the slots of a tile, so that
 * slots which share cache lines are read together. With ROWS, the lanes lie across outputs whose
 * elements are one short run, and it finishes each slot before it starts the next. */
#include "reduce/cpu_load.cl"

/* Counts through the slots, and divides only when the second loop wraps. */
typedef struct {
    walk_position row; /* of the first loop's first step */
    long next, steps[2];
} slot_cursor;

INLINE walk_position moved(walk_position from, const long *strides, long steps)
{
    UNROLL
    for (int i = 0; i < WALK_OPERANDS; i++)
        from.at[i] += steps * strides[i];
    return from;
}

INLINE bool has_last_lanes(const reduce_pass *pass, int loop, long step)
{
    return pass->lane_axis == loop && step == pass->kept[loop].extent - 1;
}

INLINE long slot_step(const reduce_pass *pass, int loop, long slot)
{
    return walk_coordinate(pass->kept, pass->kept_axes, REDUCE_KEPT_AXES, loop, slot);
}

INLINE slot_cursor cursor_at(const reduce_pass *pass, long slot)
{
    slot_cursor cursor = {
        .next = slot,
        .steps = {slot_step(pass, 0, slot), pass->kept_axes > 1 ? slot_step(pass, 1, slot) : 0}};
    cursor.row = locate_slot(pass, slot - cursor.steps[0]);
    if (pass->lane_axis > 0 &&
        has_last_lanes(pass, pass->lane_axis, slot_step(pass, pass->lane_axis, slot)))
        cursor.row = moved(cursor.row, pass->lane_stride, -pass->lane_excess);
    return cursor;
}

INLINE walk_position next_slot(const reduce_pass *pass, slot_cursor *cursor)
{
    if (cursor->steps[0] == pass->kept[0].extent) {
        cursor->steps[0] = 0;
        if (++cursor->steps[1] < pass->kept[1].extent - 1)
            cursor->row = moved(cursor->row, pass->kept[1].stride, 1);
        else
            *cursor = cursor_at(pass, cursor->next);
    }
    cursor->next++;
    const long step = cursor->steps[0]++;
    const walk_position start = moved(cursor->row, pass->kept[0].stride, step);
    return has_last_lanes(pass, 0, step) ? moved(start, pass->lane_stride, -pass->lane_excess)
                                         : start;
}

INLINE block_indices indices_from(const reduce_pass *pass, long first)
{
    const block_indices indices = {first + lane_numbers() * pass->lane_stride[REDUCE_B],
                                   pass->run_stride[REDUCE_B], pass->spread};
    return indices;
}

#if ROWS
/* Lanes that are not neighbours are read out of order. So each block asks for as many elements as
 * it takes, in order from *wanted on. */
INLINE void load_short_block(const reduce_pass *pass, const operand *operands, block_place at,
                             long *wanted, values *block)
{
    if (pass->lane_stride[REDUCE_A] != CHUNK) {
        const int count = (int)min(at.left, (long)BLOCK) * WIDTH;
        UNROLL
        for (int j = 0; j < BLOCK; j++)
            prefetch_row(operands[REDUCE_A].base, *wanted + j * WIDTH, WIDTH, A_BYTES);
        *wanted += count;
    }
    load_block(pass, operands, at, block);
}

INLINE void run_pass(const reduce_pass *pass, const constants *given, const operand *operands,
                     local state *scratch)
{
    slot_cursor cursor = cursor_at(pass, group_index() * pass->rounds);
    const long end = min(cursor.next + pass->rounds, pass->slot_count);
    const long ahead = distance_ahead(pass);
    long wanted = 0;
    while (cursor.next < end) {
        const walk_position slot = next_slot(pass, &cursor);
        wanted = max(wanted, operands[REDUCE_A].offset + slot.at[REDUCE_A] + ahead);
        block_place at = {slot.at[REDUCE_A], slot.at[REDUCE_B], ROWS > 1 ? BLOCK : pass->run_extent,
                          ahead};
        values block[BLOCK];
        load_short_block(pass, operands, at, &wanted, block);
        state s = begin(block, indices_from(pass, 0), given);
        for (at.left = pass->run_extent - BLOCK; ROWS > 1 && at.left > 0; at.left -= BLOCK) {
            at.a += BLOCK * pass->run_stride[REDUCE_A];
            at.b += BLOCK * pass->run_stride[REDUCE_B];
            load_short_block(pass, operands, at, &wanted, block);
            s = absorb(s, block, indices_from(pass, at.b), given);
        }
        store_result(pass, given, operands[REDUCE_OUT], slot.at[REDUCE_OUT], s, WIDTH);
    }
}

#else
INLINE state absorb_task(const reduce_pass *pass, const constants *given, const operand *operands,
                         walk_position slot, walk_position task, long ahead, state s)
{
    const block_place at = {slot.at[REDUCE_A] + task.at[REDUCE_A],
                            slot.at[REDUCE_B] + task.at[REDUCE_B],
                            pass->run_extent - task.at[REDUCE_ALONG], ahead};
    values block[BLOCK];
    load_block(pass, operands, at, block);
    return absorb(s, block, indices_from(pass, task.at[REDUCE_B]), given);
}

INLINE void run_tile(const reduce_pass *pass, const constants *given, const operand *operands,
                     long first_slot, long split, long ahead)
{
    const int slots = (int)min((long)pass->tile_slots, pass->slot_count - first_slot);
    state states[REDUCE_CPU_SLOTS];
    walk_position starts[REDUCE_CPU_SLOTS];
    slot_cursor cursor = cursor_at(pass, first_slot);
    for (int i = 0; i < slots; i++) {
        states[i] = identity();
        starts[i] = next_slot(pass, &cursor);
    }
    global const state *partials = operands[REDUCE_A].base;
    const long end = min((split + 1) * pass->split_tasks, pass->task_count);
    for (long task = split * pass->split_tasks; task < end; task++) {
        const walk_position start = locate_task(pass, task);
        for (int i = 0; i < slots; i++)
            states[i] =
                PARTIALS
                    ? merge(states[i], partials[(first_slot + i) * pass->task_count + task], given)
                    : absorb_task(pass, given, operands, starts[i], start, ahead, states[i]);
    }
    for (int i = 0; i < slots; i++) {
        state s = states[i];
        if (pass->splits > 1) {
            ((global state *)operands[REDUCE_OUT].base)[(first_slot + i) * pass->splits + split] =
                s;
            continue;
        }
        const int results = pass->lane_axis < 0 ? 1 : WIDTH;
        for (int lanes = WIDTH; lanes > results; lanes /= 2)
            s = merge(half_of(s, false), half_of(s, true), given);
        store_result(pass, given, operands[REDUCE_OUT], starts[i].at[REDUCE_OUT], s, results);
    }
}

INLINE void run_pass(const reduce_pass *pass, const constants *given, const operand *operands,
                     local state *scratch)
{
    const long first = group_index() * pass->rounds, ahead = distance_ahead(pass);
    for (long job = first; job < min(first + pass->rounds, pass->tiles * pass->splits); job++) {
        const long split = pass->splits == 1 ? 0 : job / pass->tiles;
        run_tile(pass, given, operands, (job - split * pass->tiles) * pass->tile_slots, split,
                 ahead);
    }
}
#endif
