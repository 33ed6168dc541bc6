/* Neighbouring outputs whose elements are neighbours, where single loads would be slow. The
 * work-items' elements j lie side by side, and are line j of a turn: part of a row, or `team` whole
 * rows. The group reads each line in aligned chunks, and it passes through local memory. */
#define LOAD_NAME load_local_element
#define LOAD_SPACE local
#include "common/load.cl"

#define LINE_CHUNKS (GROUP_SIZE / CHUNK)
#define LINES (REDUCE_LINE_BLOCKS * BLOCK)
#define SCRATCH_SIZE (LINES * LINE_CHUNKS)
typedef uint4 scratch_entry;

/* A row's last tile steps back to fit, and so gives some results again. */
INLINE long first_slot_of(const reduce_pass *pass, long tile)
{
    const long row = pass->kept[0].extent, across = (row + pass->near - 1) / pass->near;
    return tile / across * row + min(tile % across * pass->near, row - pass->near);
}

/* Brings the lines from `at` on into local memory. `left` is the distance to the tile's end. */
INLINE void stage_lines(const reduce_pass *pass, const operand *operands, long at, long left,
                        int stride, local uint4 *stage)
{
    const int line = (uint)local_index() / LINE_CHUNKS;
    const int along = (uint)local_index() % LINE_CHUNKS * CHUNK;
    block_place place = place_block(pass, operands, at + line * stride, 0, 0);
    const bool inside = along < place.first + pass->near * pass->team;
    place.at[REDUCE_A] += along;
    stored_bits chunks[LINES / CHUNK];
    UNROLL
    for (int i = 0; i < REDUCE_LINE_BLOCKS; i++, place.at[REDUCE_A] += BLOCK * stride) {
        place.end = inside ? (int)min(at + left - place.at[REDUCE_A], (long)INT_MAX) : 0;
        fetch_chunks(A_DTYPE, pass, operands[REDUCE_A], REDUCE_A, place, CHUNK * stride,
                     chunks + i * LOADS);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int i = 0; i < LINES / CHUNK; i++)
        stage[i * GROUP_SIZE + local_index()] = chunks[i].sixteen;
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* This work-item's elements of BLOCK lines, of which the first starts at `at`. Only those whose
 * rows are under `rows` away exist. */
INLINE void pick_block(const reduce_pass *pass, long at, int stride, long rows,
                       local const uint4 *lines, values *block)
{
    const int me = min(local_index(), pass->near * pass->team - 1);
    UNROLL
    for (int j = 0; j < BLOCK; j++) {
        const int skew = (int)(at + j % CHUNK * stride) & (CHUNK - 1);
        block[j] = values_of(pass, REDUCE_A,
                             load_local_element(A_DTYPE, lines + j * LINE_CHUNKS, me + skew));
    }
    if (rows <= (BLOCK - 1) * pass->team) {
        UNROLL
        for (int j = 0; j < BLOCK; j++)
            block[j] = choose(j * pass->team < (int)rows, block[j], PADDING);
    }
}

/* A member's share of a split. The whole group must call this. */
INLINE state absorb_share(const reduce_pass *pass, const constants *given, const operand *operands,
                          long split, long first_slot, int seat, int member, local uint4 *stage)
{
    const long pitch = pass->run_stride[REDUCE_A], step = pass->run_stride[REDUCE_B];
    const long origin = locate_slot(pass, first_slot).at[REDUCE_A];
    const int team = pass->team, stride = team * (int)pitch;
    long row = split * pass->split_tasks * LINES;
    const long end = min(row + pass->split_tasks * LINES, pass->run_extent);
    state s = identity();
    do {
        const long at = origin + row * pitch;
        stage_lines(pass, operands, at, (end - row - 1) * pitch + pass->near, stride, stage);
        _Pragma("unroll 1") for (int i = 0; i < REDUCE_LINE_BLOCKS && row < end;
                                 i++, row += BLOCK * team)
        {
            values block[BLOCK];
            pick_block(pass, operands[REDUCE_A].offset + at, stride, end - row - member,
                       stage + i * BLOCK * LINE_CHUNKS, block);
            const block_indices indices = {(row + member) * step, team * step, CHUNK};
            s = absorb(s, block, indices, given);
        }
    } while (row < end);
    barrier(CLK_LOCAL_MEM_FENCE);
    return s;
}
