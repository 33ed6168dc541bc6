/* The portable GPU product. A work-group sums one tile, TILE_K terms at a time, from local memory,
 * while the next terms are on their way to its registers. Each work-item holds ITEM_M x ITEM_N
 * sums. Up to ACROSS work-items lie along N, and the rest along M.
 *
 * With REPAIR, only the tiles that `wanted` marks are computed. */
#define ITEMS_N (ACROSS < GROUP_SIZE ? ACROSS : GROUP_SIZE)
#define ITEMS_M (GROUP_SIZE / ITEMS_N)
#define TILE_M (ITEMS_M * ITEM_M)
#define TILE_N (ITEMS_N * ITEM_N)

/* A work-item's columns are whole vectors, or with INTERLEAVE single columns ITEMS_N apart, so that
 * neighbouring work-items write neighbours even where the output takes no vectors. */
#define SUM_ROWS ITEM_M
#define SUM_RUNS (ITEM_N / LANES)
#define ROW_STEP(i) ((i) / LANES * ITEMS_M * LANES + (i) % LANES)
#define RUN_STEP(j) ((j)*ITEMS_N * LANES)
#define LANE_STEP (INTERLEAVE ? ITEMS_N : 1)

#include "product/finish.cl"

/* A panel is [term][line]. The spare vector spreads transposing stores over the banks. */
#define PITCH(side) (LINES(side) / LANES + ALONG_K(side))
#define STAGE_SIZE (TILE_K * (PITCH(OPERAND_A) + PITCH(OPERAND_B)))
#define PANEL(stage, side) ((stage) + (side)*TILE_K * PITCH(OPERAND_A))
#define RUNS_M (ITEM_M / LANES)

typedef struct {
    global const void *base;
    long line[MAX_LOADS];
    stored_bits held[MAX_LOADS];
} fetcher;

INLINE void aim(const tile_lines *lines, const int side, global const void *base, fetcher *from)
{
    from->base = base;
    UNROLL
    for (int i = 0; i < LOADS(side); i++)
        from->line[i] = input_line(lines, side, slot_of(lines->shape, side, i).x);
}

/* Loads the terms from k on. Unless `whole`, only the first `count` of them exist. */
INLINE void fetch(const product_shape *shape, const int side, fetcher *from, long k,
                  const bool whole, int count)
{
    UNROLL
    for (int i = 0; i < LOADS(side); i++) {
        const int term = slot_of(shape, side, i).y;
        const long at = from->line[i] + locate(shape, GROUP_K, k + term).at[side];
        fetch_span(side, from->base, at, whole || term < count, &from->held[i]);
    }
}

INLINE void fetch_both(const product_shape *shape, fetcher *a, fetcher *b, long k, int count)
{
    if (count >= TILE_K) {
        fetch(shape, OPERAND_A, a, k, true, count);
        fetch(shape, OPERAND_B, b, k, true, count);
    } else {
        fetch(shape, OPERAND_A, a, k, false, count);
        fetch(shape, OPERAND_B, b, k, false, count);
    }
}

INLINE void deposit(const product_shape *shape, const int side, const fetcher *from,
                    local vec *stage)
{
    UNROLL
    for (int i = 0; i < LOADS(side); i++) {
        if (SLOTS(side) < GROUP_SIZE && local_index() >= SLOTS(side))
            break;
        const int2 slot = slot_of(shape, side, i);
        local scalar *to = (local scalar *)(PANEL(stage, side) + slot.y * PITCH(side)) + slot.x;
        if (SPAN(side) > 1 && !ALONG_K(side)) {
            *(local vec *)to = span_of(shape, side, &from->held[i]);
        } else {
            UNROLL
            for (int lane = 0; lane < SPAN(side); lane++)
                to[lane * LANES * PITCH(side)] = span_lane(shape, side, &from->held[i], lane);
        }
    }
}

INLINE void add_terms(local const vec *stage, int item_m, int item_n,
                      vec_lanes sums[ITEM_M][SUM_RUNS])
{
#if IS_BUILT_IN
    UNROLL
#endif
    for (int k = 0; k < TILE_K; k++) {
        local const vec *rows = PANEL(stage, OPERAND_A) + k * PITCH(OPERAND_A);
        local const vec *columns = PANEL(stage, OPERAND_B) + k * PITCH(OPERAND_B);
        vec_lanes from_a[RUNS_M], from_b[SUM_RUNS];
        UNROLL
        for (int i = 0; i < RUNS_M; i++)
            from_a[i].whole = rows[i * ITEMS_M + item_m];
        UNROLL
        for (int j = 0; j < SUM_RUNS; j++) {
            from_b[j].whole = columns[j * ITEMS_N + item_n];
            UNROLL
            for (int lane = 0; lane < (INTERLEAVE ? LANES : 0); lane++)
                from_b[j].lane[lane] =
                    ((local const scalar *)columns)[item_n + RUN_STEP(j) + lane * LANE_STEP];
        }
        UNROLL
        for (int i = 0; i < ITEM_M; i++) {
            UNROLL
            for (int j = 0; j < SUM_RUNS; j++)
                sums[i][j].whole = v_mad(v_splat(from_a[i / LANES].lane[i % LANES]),
                                         from_b[j].whole, sums[i][j].whole);
        }
    }
}

KERNEL product(PRODUCT_PARAMETERS, global const int *wanted, long wanted_offset)
{
    local vec stages[2 * STAGE_SIZE];
    local walk_position table[LINE_TABLE_SIZE];
    const tile_lines lines = {&shape, FIND_TILE(group_index()), table};
    /* PoCL miscompiles a return before a barrier, so a tile past the edge runs, with no terms. */
    const bool exists = lines.tile.first[GROUP_M] < shape.size[GROUP_M];
#if REPAIR
    if (!exists || !wanted[group_index()])
        return;
#endif
    tabulate_lines(&lines);
    fetcher from_a, from_b;
    aim(&lines, OPERAND_A, a, &from_a);
    aim(&lines, OPERAND_B, b, &from_b);
    vec_lanes sums[ITEM_M][SUM_RUNS];
    UNROLL
    for (int i = 0; i < ITEM_M * SUM_RUNS; i++)
        sums[i / SUM_RUNS][i % SUM_RUNS].whole = v_splat(S(0));

    const int item_m = (uint)local_index() / ITEMS_N, item_n = (uint)local_index() % ITEMS_N;
    const int terms = exists ? (int)(lines.tile.k_end - lines.tile.k_first) : 0;
    fetch_both(&shape, &from_a, &from_b, lines.tile.k_first, terms);
    int k = 0;
    do {
        local vec *stage = stages + (k & TILE_K ? STAGE_SIZE : 0);
        k += TILE_K;
        deposit(&shape, OPERAND_A, &from_a, stage);
        deposit(&shape, OPERAND_B, &from_b, stage);
        barrier(CLK_LOCAL_MEM_FENCE);
        fetch_both(&shape, &from_a, &from_b, lines.tile.k_first + k, terms - k);
        add_terms(stage, item_m, item_n, sums);
    } while (k < terms);

    finish_tile(&lines, out, item_m * LANES, item_n * (INTERLEAVE ? 1 : LANES), sums, alpha, beta);
}
