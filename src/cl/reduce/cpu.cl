/* A pass in the CPU style: one work-item takes each task across all the slots of a tile, so that
 * slots which share cache lines are read together. */
#include "common/deal.cl"
#include "common/prefetch.cl"

#define BYTES_AHEAD 8192

INLINE values conjugate_if(bool conjugate, values z)
{
    return make_values(z.re, w_mul(z.im, W(conjugate ? -1 : 1)));
}

INLINE longs lane_numbers(void)
{
    long_lanes numbers;
    UNROLL
    for (int i = 0; i < WIDTH; i++)
        numbers.lane[i] = i;
    return numbers.whole;
}

/* Lanes from `count` on repeat the last element. */
INLINE values gather(const int dtype, operand from, long at, long stride, int count)
{
    real_lanes re, im;
    at += from.offset;
    UNROLL
    for (int i = 0; i < WIDTH; i++) {
#if WIDTH > 1
        /* Volatile keeps the compiler from gather instructions, which are several times slower. */
        if (dtype == DTYPE) {
            volatile global const real *parts =
                (global const real *)((global const scalar *)from.base + at);
            re.lane[i] = parts[0];
            im.lane[i] = IS_COMPLEX ? parts[1] : 0;
        } else
#endif
        {
            const scalar x = load_element(dtype, from.base, at);
            re.lane[i] = s_real(x);
            im.lane[i] = s_imag(x);
        }
        at += i + 1 < count ? stride : 0;
    }
    return make_values(re.whole, im.whole);
}

/* WIDTH neighbours. */
INLINE values load_vector(const int dtype, operand from, long at)
{
#if WIDTH > 1
#define LOAD(load, type)                                                                      \
    make_values(JOIN(convert_, REALS)(                                                        \
                    JOIN(load, WIDTH)(0, (global const type *)from.base + from.offset + at)), \
                W(0))
    if (dtype == DTYPE) {
        global const unaligned_reals *x =
            (global const unaligned_reals *)((global const scalar *)from.base + from.offset + at);
        return IS_COMPLEX ? make_values((reals)(x[0].even, x[1].even), (reals)(x[0].odd, x[1].odd))
                          : make_values(x[0], W(0));
    }
    switch (dtype) {
    case F16: return LOAD(vload_half, half);
    case F32: return LOAD(vload, float);
    case I8: return LOAD(vload, char);
    case I16: return LOAD(vload, short);
    case I32: return LOAD(vload, int);
    case I64: return LOAD(vload, long);
    case U8: return LOAD(vload, uchar);
    case U16: return LOAD(vload, ushort);
    case U32: return LOAD(vload, uint);
    case U64: return LOAD(vload, ulong);
    }
#endif
    return gather(dtype, from, at, 1, WIDTH);
}

/* Lanes from `count` on are padding. To save a gather they may be read, if they are in the array's
 * span. */
INLINE values load_lanes(const int dtype, const reduce_pass *pass, const operand *operands,
                         const int input, long at, long count)
{
    const operand from = operands[input];
    const long stride = pass->lane_stride[input];
    const bool conjugate = pass->conjugates >> input & 1;
    if (count >= WIDTH)
        return conjugate_if(conjugate, stride == 1 ? load_vector(dtype, from, at)
                                                   : gather(dtype, from, at, stride, WIDTH));
    const values x = stride == 1 && from.offset + at + WIDTH <= pass->span_end[input]
                         ? load_vector(dtype, from, at)
                         : gather(dtype, from, at, stride, (int)count);
    return choose(w_words(lane_numbers()) < (words)count, conjugate_if(conjugate, x), PADDING);
}

/* The usual block: every vector is whole, and its lanes are neighbours. */
INLINE void load_plain_block(const reduce_pass *pass, const operand *operands, long at_a, long at_b,
                             values *block)
{
    enum { BYTES = DTYPE_BYTES(A_DTYPE) };
    if (pass->lane_axis < 0)
        prefetch_row(operands[REDUCE_A].base,
                     operands[REDUCE_A].offset + at_a + BYTES_AHEAD / BYTES, BLOCK * WIDTH, BYTES);
    UNROLL
    for (int j = 0; j < BLOCK; j++) {
        block[j] = conjugate_if(pass->conjugates >> REDUCE_A & 1,
                                load_vector(A_DTYPE, operands[REDUCE_A], at_a));
        if (OPERATION == REDUCE_INNER)
            block[j] =
                values_mul(block[j], conjugate_if(pass->conjugates >> REDUCE_B & 1,
                                                  load_vector(B_DTYPE, operands[REDUCE_B], at_b)));
        at_a += pass->run_stride[REDUCE_A] * pass->spread;
        at_b += pass->run_stride[REDUCE_B] * pass->spread;
    }
}

#define LOADS_ROWS (WIDTH > 1 && !IS_COMPLEX && A_DTYPE == DTYPE && OPERATION != REDUCE_INNER)
#if LOADS_ROWS
/* Whether each lane's elements are neighbours, with a whole block of them in the array's span. */
INLINE bool is_row_block(const reduce_pass *pass, long first)
{
    const long highest = first + max(0L, (WIDTH - 1) * pass->lane_stride[REDUCE_A]);
    return pass->lane_axis >= 0 && pass->run_stride[REDUCE_A] == 1 &&
           highest + BLOCK <= pass->span_end[REDUCE_A];
}

/* A block of short rows, one to a lane. Elements past a row's end are read and dropped. */
INLINE void load_row_block(const reduce_pass *pass, operand from, long at, long left, values *block)
{
    typedef real row __attribute__((ext_vector_type(BLOCK), aligned(REAL_BYTES)));
    union {
        row rows[WIDTH];
        reals columns[BLOCK];
    } loaded;
    global const real *first = (global const real *)from.base + from.offset + at;
    const long pitch = pass->lane_stride[REDUCE_A], done = pass->run_extent - left;
    /* Between them, the blocks of these rows ask for all of some later rows. */
    prefetch_row(first, BYTES_AHEAD / REAL_BYTES + WIDTH * pitch + (WIDTH - 1) * done,
                 BLOCK * WIDTH, REAL_BYTES);
    UNROLL
    for (int i = 0; i < WIDTH; i++)
        loaded.rows[i] = *(global const row *)(first + i * pitch);
    DEAL_LANES(reals, loaded.columns, BLOCK)
    UNROLL
    for (int j = 0; j < BLOCK; j++)
        block[j] = j < left ? make_values(loaded.columns[j], W(0)) : PADDING;
}
#endif

INLINE void load_any_block(const reduce_pass *pass, const operand *operands, long at_a, long at_b,
                           long left, values *block)
{
    values loaded[BLOCK];
    _Pragma("nounroll") for (int j = 0; j < BLOCK; j++, left -= pass->spread)
    {
        values x = PADDING;
        if (left > 0) {
            const long lanes = pass->lane_axis < 0 ? left : WIDTH;
            x = load_lanes(A_DTYPE, pass, operands, REDUCE_A, at_a, lanes);
            if (OPERATION == REDUCE_INNER)
                x = values_mul(x, load_lanes(B_DTYPE, pass, operands, REDUCE_B, at_b, lanes));
        }
        loaded[j].re = x.re;
        if (IS_COMPLEX)
            loaded[j].im = x.im;
        at_a += pass->run_stride[REDUCE_A] * pass->spread;
        at_b += pass->run_stride[REDUCE_B] * pass->spread;
    }
    UNROLL
    for (int j = 0; j < BLOCK; j++)
        block[j] = make_values(loaded[j].re, IS_COMPLEX ? loaded[j].im : W(0));
}

INLINE state absorb_task(const reduce_pass *pass, const constants *given, const operand *operands,
                         walk_position slot, walk_position task, state s)
{
    const long at_a = slot.at[REDUCE_A] + task.at[REDUCE_A],
               at_b = slot.at[REDUCE_B] + task.at[REDUCE_B];
    const long left = pass->run_extent - task.at[REDUCE_ALONG];
    const bool plain = WIDTH > 1 && pass->lane_stride[REDUCE_A] == 1 &&
                       (OPERATION != REDUCE_INNER || pass->lane_stride[REDUCE_B] == 1);
    values block[BLOCK];
    if (plain && left >= BLOCK * pass->spread)
        load_plain_block(pass, operands, at_a, at_b, block);
#if LOADS_ROWS
    else if (is_row_block(pass, operands[REDUCE_A].offset + at_a))
        load_row_block(pass, operands[REDUCE_A], at_a, left, block);
#endif
    else
        load_any_block(pass, operands, at_a, at_b, left, block);
    const block_indices indices = {task.at[REDUCE_B] + lane_numbers() * pass->lane_stride[REDUCE_B],
                                   pass->run_stride[REDUCE_B], pass->spread};
    return absorb(s, block, indices, given);
}

INLINE walk_position locate_lanes(const reduce_pass *pass, long slot)
{
    walk_position start = locate_slot(pass, slot);
    if (pass->lane_excess > 0 &&
        walk_coordinate(pass->kept, pass->kept_axes, REDUCE_KEPT_AXES, pass->lane_axis, slot) ==
            pass->kept[pass->lane_axis].extent - 1)
        for (int i = 0; i < WALK_OPERANDS; i++)
            start.at[i] -= pass->lane_excess * pass->lane_stride[i];
    return start;
}

INLINE void run_tile(const reduce_pass *pass, const constants *given, const operand *operands,
                     long first_slot, long split)
{
    const int slots = (int)min((long)pass->tile_slots, pass->slot_count - first_slot);
    state states[REDUCE_CPU_SLOTS];
    walk_position starts[REDUCE_CPU_SLOTS];
    for (int i = 0; i < slots; i++) {
        states[i] = identity();
        starts[i] = locate_lanes(pass, first_slot + i);
    }
    global const state *partials = operands[REDUCE_A].base;
    const long end = min((split + 1) * pass->split_tasks, pass->task_count);
    for (long task = split * pass->split_tasks; task < end; task++) {
        const walk_position start = locate_task(pass, task);
        for (int i = 0; i < slots; i++)
            states[i] =
                PARTIALS
                    ? merge(states[i], partials[(first_slot + i) * pass->task_count + task], given)
                    : absorb_task(pass, given, operands, starts[i], start, states[i]);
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
    const long first = group_index() * pass->rounds;
    for (long job = first; job < min(first + pass->rounds, pass->tiles * pass->splits); job++) {
        const long split = pass->splits == 1 ? 0 : job / pass->tiles;
        run_tile(pass, given, operands, (job - split * pass->tiles) * pass->tile_slots, split);
    }
}
