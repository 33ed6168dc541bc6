/* How a CPU loads a block: BLOCK vectors, which follow one another along the run. */
#include "common/deal.cl"
#include "common/prefetch.cl"

#define A_BYTES DTYPE_BYTES(A_DTYPE)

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

/* WIDTH elements of A, which lie CHUNK apart. It reads nothing beyond the last. */
INLINE values load_spaced(operand from, long at)
{
#if CHUNK == 1
    return load_vector(A_DTYPE, from, at);
#else
    const words place = w_words(lane_numbers()) * CHUNK;
    reals x = W(0);
    UNROLL
    for (int i = 0; i < CHUNK; i++) {
        const word first = i + 1 < CHUNK ? i * WIDTH : (WIDTH - 1) * (CHUNK - 1);
        const words pick =
            place >= first && place < first + WIDTH ? WIDTH + place - first : place / CHUNK;
        x = shuffle2(x, load_vector(A_DTYPE, from, at + first).re,
                     JOIN(as_u, JOIN(WORD, WIDTH))(pick));
    }
    return make_values(x, W(0));
#endif
}

/* Where a block starts in each input, the length of the run from there on, and how far on in A lie
 * the elements that are worth asking for. */
typedef struct {
    long a, b, left, ahead;
} block_place;

INLINE long distance_ahead(const reduce_pass *pass)
{
    enum { LEAST = 8192 / A_BYTES, IN_EACH_STREAM = 1024 / A_BYTES };
    const long step = ROWS ? pass->run_stride[REDUCE_A] : pass->tasks[0].stride[REDUCE_A],
               apart = max((long)abs(step), 1L);
    if (pass->lane_axis < 0)
        return LEAST;
    if (!ROWS) /* a later task of the same slot */
        return step * (LEAST / apart + 1);
    if (pass->lane_stride[REDUCE_A] != 1) /* past the last lane */
        return LEAST + WIDTH * pass->lane_stride[REDUCE_A];
    return apart > IN_EACH_STREAM ? IN_EACH_STREAM : LEAST + pass->run_extent * step;
}

/* The usual block: every vector is whole or absent, and its lanes lie CHUNK apart. */
INLINE void load_plain_block(const reduce_pass *pass, const operand *operands, block_place at,
                             values *block)
{
    const operand a = operands[REDUCE_A], b = operands[REDUCE_B];
    UNROLL
    for (int j = 0; j < BLOCK; j++) {
        block[j] = PADDING;
        if (j < at.left) {
            prefetch_row(a.base, a.offset + at.a + at.ahead, WIDTH * CHUNK, A_BYTES);
            if (OPERATION == REDUCE_INNER)
                prefetch_row(b.base, b.offset + at.b + at.ahead, WIDTH, DTYPE_BYTES(B_DTYPE));
            block[j] = conjugate_if(pass->conjugates >> REDUCE_A & 1, load_spaced(a, at.a));
            if (OPERATION == REDUCE_INNER)
                block[j] = values_mul(block[j], conjugate_if(pass->conjugates >> REDUCE_B & 1,
                                                             load_vector(B_DTYPE, b, at.b)));
        }
        at.a += pass->run_stride[REDUCE_A] * pass->spread;
        at.b += pass->run_stride[REDUCE_B] * pass->spread;
    }
}

#define LOADS_ROWS \
    (WIDTH > 1 && !IS_COMPLEX && A_DTYPE == DTYPE && OPERATION != REDUCE_INNER && CHUNK == 1)
#if LOADS_ROWS
/* Whether each lane's elements are neighbours, with a whole block of them in the array's span. */
INLINE bool is_row_block(const reduce_pass *pass, long first)
{
    const long highest = first + max(0L, (WIDTH - 1) * pass->lane_stride[REDUCE_A]);
    return pass->lane_axis >= 0 && pass->run_stride[REDUCE_A] == 1 &&
           highest + BLOCK <= pass->span_end[REDUCE_A];
}

/* A block of short rows, one to a lane. Elements past a row's end are read and dropped. */
INLINE void load_row_block(const reduce_pass *pass, operand from, block_place at, values *block)
{
    typedef real row __attribute__((ext_vector_type(BLOCK), aligned(REAL_BYTES)));
    union {
        row rows[WIDTH];
        reals columns[BLOCK];
    } loaded;
    global const real *first = (global const real *)from.base + from.offset + at.a;
    UNROLL
    for (int i = 0; i < WIDTH; i++)
        loaded.rows[i] = *(global const row *)(first + i * pass->lane_stride[REDUCE_A]);
    DEAL_LANES(reals, loaded.columns, BLOCK)
    UNROLL
    for (int j = 0; j < BLOCK; j++)
        block[j] = choose((words)j < (words)min(at.left, (long)BLOCK),
                          make_values(loaded.columns[j], W(0)), PADDING);
}
#endif

INLINE void load_any_block(const reduce_pass *pass, const operand *operands, block_place at,
                           values *block)
{
    values loaded[BLOCK];
    _Pragma("nounroll") for (int j = 0; j < BLOCK; j++, at.left -= pass->spread)
    {
        values x = PADDING;
        if (at.left > 0) {
            const long lanes = pass->lane_axis < 0 ? at.left : WIDTH;
            x = load_lanes(A_DTYPE, pass, operands, REDUCE_A, at.a, lanes);
            if (OPERATION == REDUCE_INNER)
                x = values_mul(x, load_lanes(B_DTYPE, pass, operands, REDUCE_B, at.b, lanes));
        }
        loaded[j].re = x.re;
        if (IS_COMPLEX)
            loaded[j].im = x.im;
        at.a += pass->run_stride[REDUCE_A] * pass->spread;
        at.b += pass->run_stride[REDUCE_B] * pass->spread;
    }
    UNROLL
    for (int j = 0; j < BLOCK; j++)
        block[j] = make_values(loaded[j].re, IS_COMPLEX ? loaded[j].im : W(0));
}

INLINE void load_block(const reduce_pass *pass, const operand *operands, block_place at,
                       values *block)
{
    const bool plain = WIDTH > 1 && pass->lane_stride[REDUCE_A] == CHUNK &&
                       (OPERATION != REDUCE_INNER || pass->lane_stride[REDUCE_B] == 1);
    if (plain && (ROWS || pass->lane_axis >= 0 || at.left >= BLOCK * WIDTH))
        load_plain_block(pass, operands, at, block);
#if LOADS_ROWS
    else if (is_row_block(pass, operands[REDUCE_A].offset + at.a))
        load_row_block(pass, operands[REDUCE_A], at, block);
#endif
    else
        load_any_block(pass, operands, at, block);
}
