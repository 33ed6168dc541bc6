/* What all product kernels share: finding a tile, and reading and writing runs of LANES elements.
 *
 * FLAT says that M, N and the batch have one axis each at most. K_AXES counts those of K, whose
 * inner loop is worth a kernel of its own, or is 0 if it is left open.
 * A_RUNS, B_RUNS and OUT_RUNS are the operands' RUNS_ values. */
#ifndef PRODUCT_OPERANDS_CL
#define PRODUCT_OPERANDS_CL

#define INLINE_SOFT_F64
#include "common/storage.cl"
#include "common/vector.cl"
#include "common/walk.cl"
#include "shared/product.h"

#define PRODUCT_PARAMETERS                                                                        \
    global void *out, long out_offset, global const void *a, long a_offset, global const void *b, \
        long b_offset, const product_shape shape, scalar alpha, scalar beta

#define DTYPE_OF(operand) \
    ((operand) == OPERAND_A ? A_DTYPE : (operand) == OPERAND_B ? B_DTYPE : OUT_DTYPE)
#define RUNS_OF(operand) \
    ((operand) == OPERAND_A ? A_RUNS : (operand) == OPERAND_B ? B_RUNS : OUT_RUNS)
#define IS_ALIGNED(operand) (RUNS_OF(operand) == RUNS_ALIGNED)
/* Elements in one load of an input. */
#ifndef INPUT_LANES
#define INPUT_LANES LANES
#endif
#define SPAN(operand) (IS_ALIGNED(operand) ? INPUT_LANES : 1)
#define HALF_RUN(verb) JOIN(verb##_half, LANES)
#define ALIGNED_HALF_RUN(verb) JOIN(verb##a_half, LANES)

/* Takes an inner axis's step out of an index, and adds it to a position. */
INLINE long take_step(const walk_axis *axis, long index, walk_position *position)
{
    const long outer = walk_divide(index, axis), step = index - outer * axis->extent;
    position->at[0] += step * axis->stride[0];
    position->at[1] += step * axis->stride[1];
    position->at[2] += step * axis->stride[2];
    return outer;
}

INLINE walk_position locate(const product_shape *shape, const int group, long index)
{
    walk_position position = {{0, 0, 0}};
    if (group == GROUP_K && K_AXES > 0) {
        UNROLL
        for (int i = 0; i < K_AXES - 1; i++)
            index = take_step(&shape->inner[i], index, &position);
    } else if (!FLAT) {
#ifdef LLVMPIPE /* which crashes on an argument indexed by a variable */
        FOR_BELOW (i, shape->inner_end[group], PRODUCT_INNER_AXES) {
            if (i >= shape->inner_first[group])
                index = take_step(&shape->inner[i], index, &position);
        }
#else
        _Pragma("unroll 1") for (int i = shape->inner_first[group]; i < shape->inner_end[group];
                                 i++) index = take_step(&shape->inner[i], index, &position);
#endif
    }
    position.at[0] += index * shape->outer_stride[group].of[0];
    position.at[1] += index * shape->outer_stride[group].of[1];
    position.at[2] += index * shape->outer_stride[group].of[2];
    return position;
}

/* Where a work-item has a tile to itself, the divisions that find it can be much of its work. */
#ifndef SMALL_TILES
#define SMALL_TILES 0
#endif

typedef struct {
    long first[2]; /* m and n. The last band of tiles may hold some that start past M */
    long batch, k_first, k_end;
    long origin[WALK_OPERANDS]; /* where each operand's matrix starts */
} product_tile;

#define FIND_TILE(index) find_tile(&shape, index, a_offset, b_offset, out_offset)

INLINE product_tile find_tile(const product_shape *shape, long index, long a_offset, long b_offset,
                              long out_offset)
{
    long split = 0;
    walk_position place = {{0, 0, index}};
    if (SMALL_TILES && shape->tile_count == shape->tiles[1].extent) {
        place.at[1] = index * shape->tiles[1].stride[1];
        place.at[2] = 0;
    } else if (!SMALL_TILES || shape->tile_count != shape->tiles[PRODUCT_TILE_AXES - 1].extent) {
        split = walk_divide(index, &shape->per_split);
        place =
            walk_locate(shape->tiles, PRODUCT_TILE_AXES, index - split * shape->per_split.extent);
    }
    const walk_position batch = locate(shape, GROUP_BATCH, place.at[2]);
    product_tile tile;
    tile.first[0] = place.at[0];
    tile.first[1] = place.at[1];
    tile.batch = place.at[2];
    tile.k_first = min(shape->k_first + split * shape->k_chunk, shape->k_end);
    tile.k_end = min(tile.k_first + shape->k_chunk, shape->k_end);
    tile.origin[OPERAND_A] = a_offset + batch.at[OPERAND_A];
    tile.origin[OPERAND_B] = b_offset + batch.at[OPERAND_B];
    tile.origin[OPERAND_OUT] = out_offset + batch.at[OPERAND_OUT] + split * shape->split_stride;
    return tile;
}

INLINE bool is_conjugated(const product_shape *shape, const int operand)
{
    return operand != OPERAND_B && shape->conjugates >> operand & 1;
}

INLINE scalar load_one(const product_shape *shape, const int operand, global const void *base,
                       long at)
{
    const int dtype = DTYPE_OF(operand);
    return s_conj_if(is_conjugated(shape, operand), load_element(dtype, base, at));
}

/* LANES neighbours in memory. */
INLINE vec load_run(const product_shape *shape, const int operand, global const void *base, long at)
{
#if LANES > 1
    const int dtype = DTYPE_OF(operand);
    if (dtype == DTYPE)
        return IS_ALIGNED(operand) ? *(global const vec *)((global const scalar *)base + at)
                                   : VEC_AT(global, (global const scalar *)base + at);
#if DTYPE == F32
    if (dtype == F16)
        return IS_ALIGNED(operand) ? ALIGNED_HALF_RUN(vload)(0, (global const half *)base + at)
                                   : HALF_RUN(vload)(0, (global const half *)base + at);
#endif
#endif
    vec_lanes run;
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        run.lane[lane] = load_one(shape, operand, base, at + lane);
    return run.whole;
}

/* Starts a load of an input's SPAN elements, or gives zeros unless `wanted`. Nothing waits for it
 * until they are converted. */
INLINE void fetch_span(const int operand, global const void *base, long at, bool wanted,
                       stored_bits *bits)
{
    fetch_elements(DTYPE_OF(operand), base, at, SPAN(operand), wanted, bits);
}

INLINE scalar span_lane(const product_shape *shape, const int operand, const stored_bits *bits,
                        const int lane)
{
    return s_conj_if(is_conjugated(shape, operand),
                     load_private_element(DTYPE_OF(operand), bits, lane));
}

INLINE vec span_of(const product_shape *shape, const int operand, const stored_bits *bits)
{
    vec_lanes span;
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        span.lane[lane] = span_lane(shape, operand, bits, lane);
    return span.whole;
}

/* Not through vec_lanes, from which LLVM makes 128-bit integers that oclgrind cannot run. */
INLINE scalar lane_of(vec run, const int lane)
{
#if LANES == 2
    return lane ? run.y : run.x;
#elif LANES == 4
    return lane == 0 ? run.x : lane == 1 ? run.y : lane == 2 ? run.z : run.w;
#else
    vec_lanes parts;
    parts.whole = run;
    return parts.lane[lane];
#endif
}

/* Terms that cancel sum to +0, and so would their conjugates. Negation would give -0, which lies
 * across the branch cuts of sqrt and log. */
INLINE scalar conjugate_sum_if(bool conjugate, scalar sum)
{
    return IS_COMPLEX && conjugate ? s_make(s_real(sum), r_sub(R(0), s_imag(sum))) : sum;
}

INLINE void store_one(const product_shape *shape, global void *out, long at, scalar value)
{
    store_element(OUT_DTYPE, out, at, conjugate_sum_if(is_conjugated(shape, OPERAND_OUT), value));
}

INLINE void store_run(const product_shape *shape, global void *out, long at, vec value)
{
#if LANES > 1 && OUT_DTYPE == DTYPE
    if (IS_ALIGNED(OPERAND_OUT))
        *(global vec *)((global scalar *)out + at) = value;
    else
        VEC_AT(global, (global scalar *)out + at) = value;
#elif LANES > 1 && OUT_DTYPE == F16
    if (IS_ALIGNED(OPERAND_OUT))
        ALIGNED_HALF_RUN(vstore)(value, 0, (global half *)out + at);
    else
        HALF_RUN(vstore)(value, 0, (global half *)out + at);
#else
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        store_one(shape, out, at + lane, lane_of(value, lane));
#endif
}

INLINE vec times(scalar factor, vec run)
{
#if LANES > 1
    return factor * run;
#else
    return s_times(factor, run);
#endif
}

/* out = alpha sum + beta out, which with beta = 0 does not read the output. */
INLINE void update_one(const product_shape *shape, global void *out, long at, scalar sum,
                       scalar alpha, scalar beta)
{
    scalar value = s_times(alpha, sum);
    if (!s_is_zero(beta))
        value = s_add(value, s_times(beta, load_one(shape, OPERAND_OUT, out, at)));
    store_one(shape, out, at, value);
}

INLINE void update_run(const product_shape *shape, global void *out, long at, vec sum, scalar alpha,
                       scalar beta)
{
    vec value = times(alpha, sum);
    if (!s_is_zero(beta))
        value = v_add(value, times(beta, load_run(shape, OPERAND_OUT, out, at)));
    store_run(shape, out, at, value);
}

#endif
