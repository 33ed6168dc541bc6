/* Products that memory bounds: matrix times vector, thin shapes and batches of tiny matrices.
 *
 * A work-item sums ITEM_M x ITEM_N vectors straight from global memory. With B_ALONG_K the lanes
 * of a vector are neighbouring terms of one sum; otherwise they are neighbouring columns. With
 * TEAMS, `team` work-items, `team_gap` apart, share the terms of their sums. Without HAS_A every
 * element of A is 1, which adds up the splits of another product. A step of a sum is DEPTH terms.
 */
#define SMALL_TILES 1
#include "product/operands.cl"

#define RESULTS (ITEM_M * ITEM_N)
#define OVER(number, power_of_two) ((number) >> (31 - clz(power_of_two)))
#if B_ALONG_K
#define WIDTH 1 /* columns in one vector */
#define DEPTH LANES
typedef scalar result;
#define result_add s_add
#define result_of v_total
#else
#define WIDTH LANES
#define DEPTH (A_RUNS ? LANES : 1)
typedef vec result;
#define result_add v_add
#define result_of(sum) (sum)
#endif

typedef struct {
    global const uchar *a, *b;
    long k; /* the next term, unless `a` and `b` have been moved on instead */
    long row[ITEM_M], column[ITEM_N][WIDTH];
} item_inputs;

#define B_VECTORS (B_ALONG_K ? 1 : DEPTH)

typedef struct {
    vec a[ITEM_M], b[B_VECTORS][ITEM_N];
} step_factors;

/* The column in a vector's first lane. A contiguous vector that would pass the edge moves back. */
INLINE long first_column(const product_shape *shape, long wanted)
{
    return B_RUNS ? min(wanted, shape->size[GROUP_N] - WIDTH) : wanted;
}

INLINE void aim(const product_shape *shape, const product_tile *tile, item_inputs *in)
{
    UNROLL
    for (int i = 0; i < ITEM_M; i++) {
        const long m = min(tile->first[GROUP_M] + i, shape->size[GROUP_M] - 1);
        in->row[i] = tile->origin[OPERAND_A] + locate(shape, GROUP_M, m).at[OPERAND_A];
    }
    UNROLL
    for (int j = 0; j < ITEM_N; j++) {
        const long first = first_column(shape, tile->first[GROUP_N] + j * WIDTH);
        UNROLL
        for (int lane = 0; lane < (B_RUNS ? 1 : WIDTH); lane++) {
            const long n = min(first + lane, shape->size[GROUP_N] - 1);
            in->column[j][lane] = tile->origin[OPERAND_B] + locate(shape, GROUP_N, n).at[OPERAND_B];
        }
    }
}

/* Along a single axis, moving the pointers spares each load a multiplication. */
INLINE void advance(const product_shape *shape, item_inputs *in, int terms)
{
    if (K_AXES == 1) {
        const walk_position step = locate(shape, GROUP_K, terms);
        in->a += step.at[OPERAND_A] * DTYPE_BYTES(A_DTYPE);
        in->b += step.at[OPERAND_B] * DTYPE_BYTES(B_DTYPE);
    } else {
        in->k += terms;
    }
}

/* `count` terms of one row or column, from k on, with 0 in the other lanes. A CPU keeps them in
 * the last lanes, so that a sum's last few terms are still one load. */
INLINE vec load_terms(const product_shape *shape, const int operand, const bool runs,
                      const bool whole, global const void *base, long line, long k, int count)
{
    const int unused = CPU_KERNELS ? LANES - count : 0;
    k -= unused;
    if (runs && (whole || CPU_KERNELS)) {
        const vec run =
            load_run(shape, operand, base, line + locate(shape, GROUP_K, k).at[operand]);
        return whole ? run : v_last(run, count);
    }
    vec_lanes terms;
    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        const long at = line + locate(shape, GROUP_K, k + lane).at[operand];
        const bool used = lane >= unused && lane < unused + count;
        terms.lane[lane] = used ? load_one(shape, operand, base, at) : S(0);
    }
    return terms.whole;
}

/* Loads the first `count` of the next DEPTH terms. `whole` says that it is all of them. */
INLINE void load_step(const product_shape *shape, const item_inputs *in, const bool whole,
                      int count, step_factors *factors)
{
    const long k = in->k;
    UNROLL
    for (int i = 0; i < ITEM_M; i++) {
        if (!HAS_A)
            factors->a[i] = v_splat(S(1));
        else if (DEPTH == 1)
            factors->a[i] = v_splat(load_one(shape, OPERAND_A, in->a,
                                             in->row[i] + locate(shape, GROUP_K, k).at[OPERAND_A]));
        else
            factors->a[i] =
                load_terms(shape, OPERAND_A, A_RUNS, whole, in->a, in->row[i], k, count);
    }
    UNROLL
    for (int term = 0; term < B_VECTORS; term++) {
        const long depth = locate(shape, GROUP_K, k + term).at[OPERAND_B];
        UNROLL
        for (int j = 0; j < ITEM_N; j++) {
            vec_lanes from_b;
            if (B_ALONG_K) {
                from_b.whole =
                    load_terms(shape, OPERAND_B, B_RUNS, whole, in->b, in->column[j][0], k, count);
            } else if (B_RUNS) {
                from_b.whole = load_run(shape, OPERAND_B, in->b, in->column[j][0] + depth);
            } else {
                UNROLL
                for (int lane = 0; lane < WIDTH; lane++)
                    from_b.lane[lane] =
                        load_one(shape, OPERAND_B, in->b, in->column[j][lane] + depth);
            }
            factors->b[term][j] = from_b.whole;
        }
    }
}

INLINE void add_step(const step_factors *factors, vec sums[ITEM_M][ITEM_N])
{
    UNROLL
    for (int n = 0; n < B_VECTORS * RESULTS; n++) {
        const int term = n / RESULTS, j = n / ITEM_M % ITEM_N, i = n % ITEM_M;
        const vec a = B_VECTORS == 1 ? factors->a[i] : v_splat(lane_of(factors->a[i], term));
        const vec b = factors->b[term][j];
        sums[i][j] = HAS_A ? v_mad(a, b, sums[i][j]) : v_add(b, sums[i][j]);
    }
}

#if AHEAD > 0
/* Each step's loads start AHEAD steps before it is added, which a compiler cannot undo as it can an
 * unrolled loop's order. Past the end, the last step is loaded again. */
INLINE void add_steps(const product_shape *shape, item_inputs *in, int steps, int apart,
                      vec sums[ITEM_M][ITEM_N])
{
    if (steps == 0)
        return;
    step_factors factors[AHEAD];
    UNROLL
    for (int i = 0; i < AHEAD; i++) {
        load_step(shape, in, true, DEPTH, &factors[i]);
        advance(shape, in, i + 1 < steps ? apart : 0);
    }
    _Pragma("unroll 1") for (; steps > AHEAD; steps -= AHEAD)
    {
        UNROLL
        for (int i = 0; i < AHEAD; i++) {
            add_step(&factors[i], sums);
            load_step(shape, in, true, DEPTH, &factors[i]);
            advance(shape, in, AHEAD + i + 1 < steps ? apart : 0);
        }
    }
    UNROLL
    for (int i = 0; i < AHEAD; i++)
        if (i < steps)
            add_step(&factors[i], sums);
    advance(shape, in, apart);
}
#else
INLINE void add_steps(const product_shape *shape, item_inputs *in, int steps, int apart,
                      vec sums[ITEM_M][ITEM_N])
{
    _Pragma("unroll 1") for (int step = 0; step < steps; step++)
    {
        step_factors factors;
        load_step(shape, in, true, DEPTH, &factors);
        add_step(&factors, sums);
        advance(shape, in, apart);
    }
}
#endif

INLINE void write_result(const product_shape *shape, global void *out, long row, long wanted,
                         result sum, scalar alpha, scalar beta)
{
    const long columns = shape->size[GROUP_N];
#if B_ALONG_K
    if (wanted < columns)
        update_one(shape, out, row + locate(shape, GROUP_N, wanted).at[OPERAND_OUT], sum, alpha,
                   beta);
#else
    if (OUT_RUNS && wanted + WIDTH <= columns) {
        update_run(shape, out, row + locate(shape, GROUP_N, wanted).at[OPERAND_OUT], sum, alpha,
                   beta);
    } else if (!IS_ALIGNED(OPERAND_OUT)) {
        const long first = first_column(shape, wanted);
#if !CPU_KERNELS
        UNROLL
#endif
        for (int lane = 0; lane < WIDTH; lane++)
            if (first + lane >= wanted && first + lane < columns)
                update_one(shape, out, row + locate(shape, GROUP_N, first + lane).at[OPERAND_OUT],
                           lane_of(sum, lane), alpha, beta);
    }
#endif
}

/* Leaves a team's totals in its first member. */
INLINE void add_up_team(result totals[RESULTS], local result *scratch, int seat, int member,
                        int team, int team_gap)
{
    int apart = team / 2;
    do {
        const int pair = member & (apart - 1);
        local result *post =
            scratch + (team_gap == 1 ? seat * apart + pair : pair * team_gap + seat);
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL
        for (int i = 0; i < RESULTS; i++)
            if (member - pair == apart)
                post[i * GROUP_SIZE / 2] = totals[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL
        for (int i = 0; i < RESULTS; i++)
            if (member < apart)
                totals[i] = result_add(totals[i], post[i * GROUP_SIZE / 2]);
        apart /= 2;
    } while (apart > 0);
}

/* One member's share of a tile's sums. */
INLINE void add_up_share(const product_shape *shape, const product_tile *tile, global const void *a,
                         global const void *b, int member, int team, result totals[RESULTS])
{
    item_inputs in;
    in.a = a;
    in.b = b;
    in.k = tile->k_first + member * DEPTH;
    aim(shape, tile, &in);
    vec sums[ITEM_M][ITEM_N];
    UNROLL
    for (int i = 0; i < RESULTS; i++)
        sums[i / ITEM_N][i % ITEM_N] = v_splat(S(0));
    const int terms = (int)(tile->k_end - tile->k_first);
    const int steps = OVER(terms / DEPTH - member + team - 1, team);
    const int left = terms - (steps * team + member) * DEPTH;
    add_steps(shape, &in, steps, team * DEPTH, sums);
    if (B_ALONG_K && DEPTH > 1 && left > 0) {
        step_factors last;
        load_step(shape, &in, false, left, &last);
        add_step(&last, sums);
    }
    UNROLL
    for (int i = 0; i < RESULTS; i++)
        totals[i] = result_of(sums[i / ITEM_N][i % ITEM_N]);
}

INLINE void write_tile(const product_shape *shape, const product_tile *tile, global void *out,
                       const result totals[RESULTS], scalar alpha, scalar beta)
{
    UNROLL
    for (int i = 0; i < ITEM_M; i++) {
        const long m = tile->first[GROUP_M] + i;
        const long row = tile->origin[OPERAND_OUT] + locate(shape, GROUP_M, m).at[OPERAND_OUT];
        UNROLL
        for (int j = 0; j < ITEM_N; j++)
            if (m < shape->size[GROUP_M])
                write_result(shape, out, row, tile->first[GROUP_N] + j * WIDTH,
                             totals[i * ITEM_N + j], alpha, beta);
    }
}

KERNEL product(PRODUCT_PARAMETERS, int team, int team_gap, int tiles_per_item)
{
    result totals[RESULTS];
#if TEAMS && GROUP_SIZE > 1
    local result scratch[RESULTS * GROUP_SIZE / 2];
    const int member = OVER(local_index(), team_gap) & (team - 1);
    const int seat = team_gap == 1 ? OVER(local_index(), team) : local_index() & (team_gap - 1);
    const long index = group_index() * OVER(GROUP_SIZE, team) + seat;
    const product_tile tile = FIND_TILE(min(index, shape.tile_count - 1));
    add_up_share(&shape, &tile, a, b, member, team, totals);
    add_up_team(totals, scratch, seat, member, team, team_gap);
    if (member == 0 && index < shape.tile_count)
        write_tile(&shape, &tile, out, totals, alpha, beta);
#else
    const int turns = CPU_KERNELS ? tiles_per_item : 1;
    for (int turn = 0; turn < turns && item_index() * turns + turn < shape.tile_count; turn++) {
        const product_tile tile = FIND_TILE(item_index() * turns + turn);
        add_up_share(&shape, &tile, a, b, 0, 1, totals);
        write_tile(&shape, &tile, out, totals, alpha, beta);
    }
#endif
}
