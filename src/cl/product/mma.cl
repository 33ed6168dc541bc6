/* The product on the tensor cores of an sm_90 card, from inputs as they lie. Terms stream into
 * STAGES panels of local memory by asynchronous copies, and each warp sums an ITEM_M x ITEM_N part
 * of the tile, STEP_TERMS terms at a time. */
#define INPUT_LANES (16 / DTYPE_BYTES(A_DTYPE))
#include "product/fragments.cl"

#define PTX __asm__ volatile
#define LOCAL_ADDRESS(pointer) ((uint)(size_t)(pointer))

/* A panel keeps its operand's direction. The spare elements free the reads of bank conflicts. */
#define LINE_PITCH(side) (ALONG_K(side) ? TILE_K + SPARE_TERMS : 1)
#define TERM_PITCH(side) (ALONG_K(side) ? 1 : LINES(side) + SPARE_LINES)
#define PANEL_SIZE(side) \
    (ALONG_K(side) ? LINES(side) * LINE_PITCH(side) : TILE_K * TERM_PITCH(side))
#define STAGE_SIZE (PANEL_SIZE(OPERAND_A) + PANEL_SIZE(OPERAND_B))
#define PANEL(stage, side) ((stage) + (side)*PANEL_SIZE(OPERAND_A))
#define STEPS (TILE_K / STEP_TERMS)

#if A_DTYPE == F16
#include "product/mma_f16.cl"
#else
#include "product/mma_f64.cl"
#endif

typedef union {
    element stages[STAGES * STAGE_SIZE];
    scalar sums[FINISH_ROOM];
} tile_memory;

/* A single f16 is too small for an asynchronous copy, so it waits in a register. */
#define IS_HELD(side) (SPAN(side) * sizeof(element) < 8)

typedef struct {
    global const element *line[MAX_LOADS];
    element held[MAX_LOADS];
    int inside; /* lines that exist */
} fetcher;

INLINE void aim(const tile_lines *lines, const int side, global const element *base, fetcher *from)
{
    from->inside = lines_inside(lines, side);
    UNROLL
    for (int i = 0; i < LOADS(side); i++) {
        const int2 slot = slot_of(lines->shape, side, i);
        from->line[i] = base + input_line(lines, side, slot.x) +
                        (K_AXES == 1 ? locate(lines->shape, GROUP_K, slot.y).at[side] : 0);
    }
}

INLINE local element *place_of(int2 slot, const int side, local element *stage)
{
    return PANEL(stage, side) + slot.x * LINE_PITCH(side) + slot.y * TERM_PITCH(side);
}

/* Copies `count` of a span's elements, and clears the others. */
INLINE void start_copy(const int side, global const element *from, int count, local element *to)
{
    const uint address = LOCAL_ADDRESS(to), bytes = count * sizeof(element);
    if (SPAN(side) * sizeof(element) == 16)
        PTX("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from), "r"(bytes));
    else
        PTX("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(address), "l"(from), "r"(bytes));
}

/* Starts one step's share of the copies of the terms from k on. Those past `count`, and lines
 * past the edge, become 0: the copies pass by the first-level cache, so repeating a line is slow.
 */
INLINE void fetch(const product_shape *shape, const int side, fetcher *from, const int step, long k,
                  int count, local element *stage)
{
    UNROLL
    for (int i = step; i < LOADS(side); i += STEPS) {
        const int2 slot = slot_of(shape, side, i);
        global const element *source =
            from->line[i] + locate(shape, GROUP_K, K_AXES == 1 ? k : k + slot.y).at[side];
        const int left = ALONG_K(side) ? count - slot.y : from->inside - slot.x;
        const int span = SPAN(side) > 2 ? min(left, SPAN(side)) : SPAN(side);
        if (SLOTS(side) < GROUP_SIZE && local_index() >= SLOTS(side))
            break;
        const bool exists = slot.y < count && slot.x < from->inside;
        if (IS_HELD(side))
            from->held[i] = exists ? *source : (element)0;
        else
            start_copy(side, source, exists ? span : 0, place_of(slot, side, stage));
    }
}

INLINE void deposit(const product_shape *shape, const int side, const fetcher *from,
                    local element *stage)
{
    UNROLL
    for (int i = 0; i < (IS_HELD(side) ? LOADS(side) : 0); i++)
        *place_of(slot_of(shape, side, i), side, stage) = from->held[i];
}

INLINE void finish_stage(const product_shape *shape, const fetcher *a, const fetcher *b,
                         local element *stage)
{
    deposit(shape, OPERAND_A, a, stage);
    deposit(shape, OPERAND_B, b, stage);
    PTX("cp.async.commit_group;");
}

KERNEL product(PRODUCT_PARAMETERS)
{
    local tile_memory memory __attribute__((aligned(16)));
    local element *stages = memory.stages;
    local walk_position table[LINE_TABLE_SIZE];
    const tile_lines lines = {&shape, FIND_TILE(group_index()), table};
    if (lines.tile.first[GROUP_M] >= shape.size[GROUP_M])
        return;
    tabulate_lines(&lines);
    fetcher from_a = {0}, from_b = {0};
    aim(&lines, OPERAND_A, a, &from_a);
    aim(&lines, OPERAND_B, b, &from_b);
    const long k_first = lines.tile.k_first;
    const int terms = (int)(lines.tile.k_end - k_first);
    _Pragma("unroll 1") for (int s = 0; s < STAGES - 1; s++)
    {
        const int k = s * TILE_K;
        UNROLL
        for (int step = 0; step < STEPS; step++) {
            if (k < terms) {
                fetch(&shape, OPERAND_A, &from_a, step, k_first + k, terms - k,
                      stages + s * STAGE_SIZE);
                fetch(&shape, OPERAND_B, &from_b, step, k_first + k, terms - k,
                      stages + s * STAGE_SIZE);
            }
        }
        finish_stage(&shape, &from_a, &from_b, stages + s * STAGE_SIZE);
    }

    const uint warp = (uint)local_index() / 32;
    const uint2 in_a = lane_start(OPERAND_A), in_b = lane_start(OPERAND_B);
    const int row = warp / (TILE_N / ITEM_N) * ITEM_M + in_a.x,
              column = warp % (TILE_N / ITEM_N) * ITEM_N;
    /* conj(a) b is the conjugate of a conj(b), for which a can stay in its registers. */
    const bool conjugate = is_conjugated(&shape, OPERAND_A);
    warp_sums sums = {0};
    local element *current = stages, *spare = stages + (STAGES - 1) * STAGE_SIZE;
    for (int k = 0; k < terms; k += TILE_K) {
        PTX("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
        barrier(CLK_LOCAL_MEM_FENCE);
        const int ahead = k + (STAGES - 1) * TILE_K;
        UNROLL
        for (int step = 0; step < STEPS; step++) {
            add_terms(PANEL(current, OPERAND_A) + row * LINE_PITCH(OPERAND_A) +
                          (STEP_TERMS * step + in_a.y) * TERM_PITCH(OPERAND_A),
                      PANEL(current, OPERAND_B) + (column + in_b.x) * LINE_PITCH(OPERAND_B) +
                          (STEP_TERMS * step + in_b.y) * TERM_PITCH(OPERAND_B),
                      conjugate, sums);
            fetch(&shape, OPERAND_A, &from_a, step, k_first + ahead, terms - ahead, spare);
            fetch(&shape, OPERAND_B, &from_b, step, k_first + ahead, terms - ahead, spare);
        }
        finish_stage(&shape, &from_a, &from_b, spare);
        spare = current;
        current = current == stages + (STAGES - 1) * STAGE_SIZE ? stages : current + STAGE_SIZE;
    }

    PTX("cp.async.wait_all;" ::: "memory");
    scalar held[ITEM_M * ITEM_N / 32];
    UNROLL
    for (int n = 0; n < ITEM_M * ITEM_N / 32; n++)
        held[n] = sum_of(sums, n, conjugate);
    finish_fragments(&lines, out, row - in_a.x, column, held, memory.sums, alpha, beta);
}
