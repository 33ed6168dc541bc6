/* The f64 product on the tensor cores of an sm_90 card. Terms stream into STAGES panels of local
 * memory by asynchronous copies, and each warp sums an ITEM_M x ITEM_N part of the tile. The
 * instruction rounds as a chain of fused multiply-adds does, so no value needs special care. */
#include "product/fragments.cl"

#define PTX __asm__ volatile

/* A panel keeps its operand's direction. Four spare elements free the reads of bank conflicts. */
#define LINE_PITCH(side) (ALONG_K(side) ? TILE_K + 4 : 1)
#define TERM_PITCH(side) (ALONG_K(side) ? 1 : LINES(side) + 4)
#define PANEL_SIZE(side) (ALONG_K(side) ? LINES(side) * (TILE_K + 4) : TILE_K * (LINES(side) + 4))
#define STAGE_SIZE (PANEL_SIZE(OPERAND_A) + PANEL_SIZE(OPERAND_B))
#define PANEL(stage, side) ((stage) + (side)*PANEL_SIZE(OPERAND_A))
#define STEPS (TILE_K / 8)

typedef struct {
    global const double *line[MAX_LOADS];
    int inside; /* lines that exist */
} fetcher;

INLINE void aim(const tile_lines *lines, const int side, global const double *base, fetcher *from)
{
    from->inside = lines_inside(lines, side);
    UNROLL
    for (int i = 0; i < LOADS(side); i++) {
        const int2 slot = slot_of(lines->shape, side, i);
        from->line[i] = base + input_line(lines, side, slot.x) +
                        (K_AXES == 1 ? locate(lines->shape, GROUP_K, slot.y).at[side] : 0);
    }
}

/* Starts one step's share of the copies of the terms from k on. Those past `count`, and lines
 * past the edge, become 0: the copies pass by the first-level cache, so repeating a line is slow.
 */
INLINE void fetch(const product_shape *shape, const int side, const fetcher *from, const int step,
                  long k, int count, local double *stage)
{
    UNROLL
    for (int i = step; i < LOADS(side); i += STEPS) {
        const int2 slot = slot_of(shape, side, i);
        const uint to = (uint)(size_t)(PANEL(stage, side) + slot.x * LINE_PITCH(side) +
                                       slot.y * TERM_PITCH(side));
        global const double *source =
            from->line[i] + locate(shape, GROUP_K, K_AXES == 1 ? k : k + slot.y).at[side];
        const int bytes = slot.y < count && slot.x < from->inside ? 8 * SPAN(side) : 0;
        if (SLOTS(side) < GROUP_SIZE && local_index() >= SLOTS(side))
            break;
        if (SPAN(side) == 2)
            PTX("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(source), "r"(bytes));
        else
            PTX("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(to), "l"(source), "r"(bytes));
    }
}

/* Adds eight terms. Lane 4 g + t of a warp supplies terms t and t + 4 of rows g and g + 8 and of
 * column g, and holds the sums of those rows in columns 2 t and 2 t + 1. */
INLINE void add_terms(local const double *rows, local const double *columns,
                      double sums[ITEM_M / 16][ITEM_N / 8][4])
{
    double from_b[ITEM_N / 8][2];
    UNROLL
    for (int j = 0; j < ITEM_N / 4; j++)
        from_b[j / 2][j % 2] =
            columns[j / 2 * 8 * LINE_PITCH(OPERAND_B) + j % 2 * 4 * TERM_PITCH(OPERAND_B)];
    UNROLL
    for (int i = 0; i < ITEM_M / 16; i++) {
        double from_a[4];
        UNROLL
        for (int e = 0; e < 4; e++)
            from_a[e] = rows[(2 * i + e % 2) * 8 * LINE_PITCH(OPERAND_A) +
                             e / 2 * 4 * TERM_PITCH(OPERAND_A)];
        UNROLL
        for (int j = 0; j < ITEM_N / 8; j++) {
            double *sum = sums[i][j];
            __asm__("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
                    "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                    : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3])
                    : "d"(from_a[0]), "d"(from_a[1]), "d"(from_a[2]), "d"(from_a[3]),
                      "d"(from_b[j][0]), "d"(from_b[j][1]));
        }
    }
}

KERNEL product(PRODUCT_PARAMETERS)
{
    local double stages[STAGES * STAGE_SIZE] __attribute__((aligned(16)));
    local walk_position table[LINE_TABLE_SIZE];
    const tile_lines lines = {&shape, FIND_TILE(group_index()), table};
    if (lines.tile.first[GROUP_M] >= shape.size[GROUP_M])
        return;
    tabulate_lines(&lines);
    fetcher from_a, from_b;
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
        PTX("cp.async.commit_group;");
    }

    const uint warp = (uint)local_index() / 32, g = local_index() / 4 & 7, t = local_index() & 3;
    const int row = warp / (TILE_N / ITEM_N) * ITEM_M + g,
              column = warp % (TILE_N / ITEM_N) * ITEM_N;
    double sums[ITEM_M / 16][ITEM_N / 8][4] = {0};
    local double *current = stages, *spare = stages + (STAGES - 1) * STAGE_SIZE;
    for (int k = 0; k < terms; k += TILE_K) {
        PTX("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
        barrier(CLK_LOCAL_MEM_FENCE);
        const int ahead = k + (STAGES - 1) * TILE_K;
        UNROLL
        for (int step = 0; step < STEPS; step++) {
            add_terms(PANEL(current, OPERAND_A) + row * LINE_PITCH(OPERAND_A) +
                          (8 * step + t) * TERM_PITCH(OPERAND_A),
                      PANEL(current, OPERAND_B) + (column + g) * LINE_PITCH(OPERAND_B) +
                          (8 * step + t) * TERM_PITCH(OPERAND_B),
                      sums);
            fetch(&shape, OPERAND_A, &from_a, step, k_first + ahead, terms - ahead, spare);
            fetch(&shape, OPERAND_B, &from_b, step, k_first + ahead, terms - ahead, spare);
        }
        PTX("cp.async.commit_group;");
        spare = current;
        current = current == stages + (STAGES - 1) * STAGE_SIZE ? stages : current + STAGE_SIZE;
    }

    finish_fragments(&lines, out, row - g, column, sums[0][0], alpha, beta);
    PTX("cp.async.wait_all;");
}
