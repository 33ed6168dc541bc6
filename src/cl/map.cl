/* out = OPERATION(a, b), a block at a time: shared/map.h has the layout. A block is loaded whole
 * before it is stored, which keeps many loads in flight and lets the output be an input. */
#define INLINE_SOFT_F64
#include "common/prefetch.cl"
#include "common/storage.cl"
#include "common/vector.cl"
#include "common/walk.cl"
#include "map/apply.cl"
#include "shared/map.h"

/* A CPU's compiler vectorises a loop over complex numbers only if it moves their parts singly. */
#define BY_PARTS (CPU_KERNELS && IS_COMPLEX && IS_BUILT_IN)

INLINE scalar get(const scalar *x, int j)
{
#if BY_PARTS
    return s_make(((const real *)x)[2 * j], ((const real *)x)[2 * j + 1]);
#else
    return x[j];
#endif
}

INLINE void put(scalar *x, int j, scalar value)
{
#if BY_PARTS
    ((real *)x)[2 * j] = s_real(value);
    ((real *)x)[2 * j + 1] = s_imag(value);
#else
    x[j] = value;
#endif
}

#define BYTES_AHEAD 4096

INLINE void prefetch_block(const int dtype, global const void *base, long at, int count)
{
    prefetch_row(base, at + BYTES_AHEAD / DTYPE_BYTES(dtype), count, DTYPE_BYTES(dtype));
}

INLINE void apply_block(scalar *x, const scalar *y, int count, scalar alpha, scalar beta)
{
#if CPU_KERNELS && LANES > 1 && OPERATION >= MAP_SQRT && OPERATION <= MAP_LOG
    /* Compilers do not vectorise a loop that calls these. The last vector is filled up, so that an
     * element's result does not depend on its place. */
    for (int j = count; j % LANES != 0; j++)
        x[j] = 1;
    for (int j = 0; j < count; j += LANES) {
        const vec v = VEC_AT(private, x + j);
        VEC_AT(private, x + j) = OPERATION == MAP_SQRT  ? sqrt(v)
                                 : OPERATION == MAP_EXP ? exp(v)
                                                        : log(v);
    }
#else
    FOR_BELOW (j, count, BLOCK)
        put(x, j,
            apply(MAP_INPUTS(OPERATION) > 0 ? get(x, j) : alpha,
                  MAP_INPUTS(OPERATION) > 1 ? get(y, j) : beta, alpha, beta));
#endif
}

/* A CPU converts eight f16 values at once, which compilers do not see for themselves. */
#define HALF_VECTORS (CPU_KERNELS && DTYPE == F32)

INLINE void load_block(const int dtype, global const void *base, long at, long stride,
                       bool conjugate, int count, scalar *x)
{
    if (CPU_KERNELS && stride == 1)
        prefetch_block(dtype, base, at, count);
#if HALF_VECTORS
    for (; dtype == F16 && stride == 1 && count >= 8; count -= 8, at += 8, x += 8)
        vstore8(vload_half8(0, (global const half *)base + at), 0, x);
#endif
#if CPU_KERNELS
    if (BY_PARTS && dtype == DTYPE && stride == 1 && !conjugate) {
        for (int j = 0; j < 2 * count; j++)
            ((real *)x)[j] = ((global const real *)base)[2 * at + j];
    } else if (stride == 1) {
        for (int j = 0; j < count; j++)
            x[j] = s_conj_if(conjugate, load_element(dtype, base, at + j));
    } else if (stride == 0) {
        const scalar same = s_conj_if(conjugate, load_element(dtype, base, at));
        for (int j = 0; j < count; j++)
            x[j] = same;
    } else {
        for (int j = 0; j < count; j++)
            x[j] = s_conj_if(conjugate, load_element(dtype, base, at + j * stride));
    }
#else
    stored_bits stored[BLOCK];
    UNROLL
    for (int j = 0; j < BLOCK; j++, at += stride)
        fetch_elements(dtype, base, at, 1, j < count, &stored[j]);
    UNROLL
    for (int j = 0; j < BLOCK; j++)
        x[j] = s_conj_if(conjugate, load_private_element(dtype, &stored[j], 0));
#endif
}

INLINE void store_block(global void *base, long at, long stride, bool conjugate, int count,
                        const scalar *x)
{
    if (CPU_KERNELS && stride == 1)
        prefetch_block(OUT_DTYPE, base, at, count);
#if HALF_VECTORS
    for (; OUT_DTYPE == F16 && stride == 1 && count >= 8; count -= 8, at += 8, x += 8)
        vstore_half8_rte(vload8(0, x), 0, (global half *)base + at);
#endif
    if (BY_PARTS && OUT_DTYPE == DTYPE && stride == 1 && !conjugate) {
        for (int j = 0; j < 2 * count; j++)
            ((global real *)base)[2 * at + j] = ((const real *)x)[j];
    } else if (CPU_KERNELS && stride == 1) {
        FOR_BELOW (j, count, BLOCK)
            store_element(OUT_DTYPE, base, at + j, s_conj_if(conjugate, get(x, j)));
    } else {
        FOR_BELOW (j, count, BLOCK)
            store_element(OUT_DTYPE, base, at + j * stride, s_conj_if(conjugate, x[j]));
    }
}

/* Small integers would be widened in a block. With none between, a CPU computes on them as they
 * are. */
#define NARROW_VECTORS (CPU_KERNELS && IS_INTEGER && OUT_DTYPE >= I8 && DTYPE_BYTES(OUT_DTYPE) < 4)

#if NARROW_VECTORS
/* False unless the output and `a` are dense, and `b` is that too or else one value. */
INLINE bool apply_narrow(global void *out, long out_at, global const void *a, long a_at,
                         global const void *b, long b_at, const long *strides, int count,
                         scalar alpha, scalar beta)
{
    if (strides[MAP_OUT] != 1 || strides[MAP_A] != 1 || (ulong)strides[MAP_B] > 1)
        return false;
    const bool dense = strides[MAP_B] == 1;
    const scalar same = load_element(B_DTYPE, b, b_at);
    _Pragma("clang loop vectorize(assume_safety) vectorize_width(32)") for (int j = 0; j < count;
                                                                            j++)
        store_element(OUT_DTYPE, out, out_at + j,
                      apply(load_element(A_DTYPE, a, a_at + j),
                            dense ? load_element(B_DTYPE, b, b_at + j) : same, alpha, beta));
    return true;
}
#endif

typedef struct {
    walk_axis axes[AXES];
} map_walk;

KERNEL map(global void *out, long out_offset, global const void *a, long a_offset,
           global const void *b, long b_offset, map_walk walk, map_tasks tasks, scalar alpha,
           scalar beta)
{
    const int axes = tasks.axis_count, rounds = CPU_KERNELS ? tasks.rounds : 1;
    const long first = item_index() * rounds;
    for (long task = first; task < min(first + rounds, tasks.count); task++) {
        const walk_position p = walk_locate_counted(walk.axes, axes, AXES, task);
        const long left =
            tasks.run_extent -
            walk_coordinate(walk.axes, axes, AXES, tasks.run_axis, task) * tasks.block_step;
        int count = (int)min(left, (long)BLOCK);
        if (!CPU_KERNELS) /* the blocks interleave, so some lack their last few elements */
            for (count = BLOCK; (count - 1) * tasks.spread >= left;)
                count--;
#if NARROW_VECTORS
        if (apply_narrow(out, out_offset + p.at[MAP_OUT], a, a_offset + p.at[MAP_A], b,
                         b_offset + p.at[MAP_B], tasks.stride, count, alpha, beta))
            continue;
#endif
        scalar x[BLOCK], y[BLOCK];
        if (MAP_INPUTS(OPERATION) > 0)
            load_block(A_DTYPE, a, a_offset + p.at[MAP_A], tasks.stride[MAP_A],
                       tasks.conjugates >> MAP_A & 1, count, x);
        if (MAP_INPUTS(OPERATION) > 1)
            load_block(B_DTYPE, b, b_offset + p.at[MAP_B], tasks.stride[MAP_B],
                       tasks.conjugates >> MAP_B & 1, count, y);
        apply_block(x, y, count, alpha, beta);
        store_block(out, out_offset + p.at[MAP_OUT], tasks.stride[MAP_OUT],
                    tasks.conjugates >> MAP_OUT & 1, count, x);
    }
}
