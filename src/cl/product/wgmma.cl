/* The f32 and f16 products on Hopper's wgmma. Two warpgroups take 64 rows each. A goes from global
 * memory to registers, and packed B to local memory by bulk copies.
 *
 * An f32 is the exact sum of three bf16 pieces, and six of the nine products of pieces matter.
 * The tensor cores truncate as they add, so they sum only TILE_K terms, smallest products first,
 * and those sums are added with rounding. A tile with values that this would not serve as well as
 * a plain loop does is left unwritten and marked in `refused`, for tiled.cl to compute.
 *
 * Instructions behind //90a are enabled by the second build that runtime/compile.h describes. */
#include "product/fragments.cl"
#include "product/pieces.cl"

#define STEPS (SPLITS_VALUES ? 24 : 16)
#define HALVES (TILE_N / BLOCK_N)
#define SUMS (BLOCK_N / 2) /* of a work-item, in each half */
#if SPLITS_VALUES
#define INPUT_TYPES "bf16.bf16"
#else
#define INPUT_TYPES "f16.f16"
#endif

#define FIRST_64                                                             \
    "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, " \
    "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define FIRST_96 \
    FIRST_64 ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47"
#define FIRST_128 \
    FIRST_96 ", %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#if BLOCK_N == 64
#define INSTRUCTION "m64n64k16.f32." INPUT_TYPES " {" FIRST_64 "}"
#elif BLOCK_N == 96
#define INSTRUCTION "m64n96k16.f32." INPUT_TYPES " {" FIRST_96 "}"
#else
#define INSTRUCTION "m64n128k16.f32." INPUT_TYPES " {" FIRST_128 "}"
#endif

#define SUMS_8(i)                                                                              \
    "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3]), "+f"(sums[i + 4]), \
        "+f"(sums[i + 5]), "+f"(sums[i + 6]), "+f"(sums[i + 7])

/* Starts sums = rows block, or += if `add`, over 16 terms. `address` is that of the first term, as
 * a descriptor holds it. There is room for 64 sums, of which the first SUMS are used. */
INLINE void multiply(float *sums, const uint *rows, uint address, int add)
{
    const ulong stride_of_8_columns = 1024 / 16, swizzle_128 = 1;
    const ulong descriptor = address | stride_of_8_columns << 32 | swizzle_128 << 62;
    PTX("{ .reg .pred add; setp.ne.b32 add, %69, 0;\n"
        "//90a wgmma.mma_async.sync.aligned." INSTRUCTION
        ", {%64, %65, %66, %67}, %68, add, 1, 1, 0;\n}"
        : SUMS_8(0), SUMS_8(8), SUMS_8(16), SUMS_8(24), SUMS_8(32), SUMS_8(40), SUMS_8(48),
          SUMS_8(56)
        : "r"(rows[0]), "r"(rows[1]), "r"(rows[2]), "r"(rows[3]), "l"(descriptor), "r"(add));
}

/* The ring of stages. Each has a barrier that its copy completes and one that the warps do. The
 * last terms, which may be few, take the first turn, so that the loop has no edge to mind. */
typedef struct {
    uint stages, filled, drained; /* local addresses */
    uint turns;
    global const char *source;
} ring;

INLINE void wait_for(uint barrier_address, int parity)
{
    uint done = 0;
    _Pragma("unroll 1") for (int tries = 0; !done; tries++)
    {
        if (tries > 1 << 22)
            PTX("trap;"); /* fail rather than hang the card */
        PTX("{ .reg .pred done; mbarrier.try_wait.parity.shared::cta.b64 done, [%1], %2;"
            " selp.u32 %0, 1, 0, done; }"
            : "=r"(done)
            : "r"(barrier_address), "r"(parity)
            : "memory");
    }
}

INLINE void ring_open(const ring *r)
{
    for (int s = 0; s < STAGES; s++) {
        PTX("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(r->filled + 8 * s));
        PTX("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(r->drained + 8 * s),
            "n"(GROUP_SIZE / 32));
    }
    PTX("fence.proxy.async;" ::: "memory");
}

INLINE void ring_fill(const ring *r, uint turn)
{
    const uint s = turn % STAGES;
    wait_for(r->drained + 8 * s, turn / STAGES % 2 ^ 1);
    PTX("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %3;"
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%1], [%2], %3, [%0];"
        :
        : "r"(r->filled + 8 * s), "r"(r->stages + s * STAGE_BYTES),
          "l"(r->source + (long)((turn ? turn : r->turns) - 1) * STAGE_BYTES), "n"(STAGE_BYTES)
        : "memory");
}

/* A lane's share of TILE_K terms: from each of its two rows, four runs of 16 bytes, 64 apart. Word
 * i of a row starts with this term, counted from the lane's first. */
#define TERM_OF(i) ((i) / 4 * 4 * PER_LOAD + (i) % 4 * PER_LOAD / 4)

/* `term_stride` is in bytes. Unless `whole`, only the first `left` terms exist, and the rest are 0.
 */
INLINE void load_rows(global const char *rows[2], long term_stride, const bool whole, int left,
                      uint words[2][16])
{
    UNROLL
    for (int i = 0; i < 32; i++) {
        const int row = i / 4 % 2, word = i / 8 * 4 + i % 4, term = TERM_OF(word);
        global const char *from = rows[row] + term * term_stride;
        uint *to = words[row] + word;
        if (!IS_ALIGNED(OPERAND_A)) {
            *to = whole || term < left ? *(global const uint *)from : 0;
            continue;
        }
        if (word % 4 == 0) {
            const uint4 run = whole || term < left ? *(global const uint4 *)from : 0;
            to[0] = run.x, to[1] = run.y, to[2] = run.z, to[3] = run.w;
        }
        if (!whole)
            *to &= term >= left ? 0 : !SPLITS_VALUES && term + 1 == left ? 0xffff : ~0u;
    }
}

/* Turns the loaded words into wgmma's registers: four for each 16 terms of each block. */
INLINE void make_fragments(uint words[2][16], uint fragments[][16], uint *smallest)
{
    UNROLL
    for (int i = 0; i < 16; i++) {
        const uint *row = words[i % 2];
#if SPLITS_VALUES
        float x = as_float(row[i / 2 * 2]), y = as_float(row[i / 2 * 2 + 1]);
        *smallest = min(*smallest, min(smallness(x), smallness(y)));
        UNROLL
        for (int piece = 0; piece < 3; piece++)
            fragments[piece][i] = take_pieces(&x, &y);
        PTX("" : "+r"(fragments[0][i]), "+r"(fragments[1][i]), "+r"(fragments[2][i]));
#else
        PTX("mov.b32 %0, %1;" : "=r"(fragments[0][i]) : "r"(row[i / 2]));
        PTX("mov.b32 %0, %1;" : "=r"(fragments[1][i]) : "r"(row[8 + i / 2]));
#endif
    }
}

INLINE void add_stage(uint fragments[][16], uint stage, float *partial, float sums[HALVES][64])
{
    /* The warpgroups take turns, so that one splits and adds while the other multiplies. */
    const uint warpgroup = (uint)local_index() / 128;
    PTX("bar.sync %0, 256;" ::"r"(1 + warpgroup));
    PTX("bar.warp.sync -1;\n//90a wgmma.fence.sync.aligned;" ::: "memory");
    const uint address = (stage & 0x3ffff) / 16 | 1 << 16;
    UNROLL
    for (int i = 0; i < STEPS; i++) {
#if SPLITS_VALUES
        const int of_a[] = {0, 1, 2, 0, 1, 0}, of_b[] = {2, 1, 0, 1, 0, 0};
        multiply(partial, fragments[of_a[i / 4]] + i % 4 * 4,
                 address + of_b[i / 4] * BLOCK_BYTES / 16 + i % 4 * 2, i > 0);
#else
        multiply(sums[i % 2], fragments[i / 8] + i / 2 % 4 * 4,
                 address + (i % 2 * 2 + i / 8) * BLOCK_BYTES / 16 + i / 2 % 4 * 2, 1);
#endif
    }
    PTX("bar.arrive %0, 256;" ::"r"(2 - warpgroup));
    PTX("//90a wgmma.commit_group.sync.aligned;" ::: "memory");
    PTX("//90a wgmma.wait_group.sync.aligned 0;" ::: "memory");
}

/* This lane's share of the least of the packers' records. */
INLINE uint least_among(global const uint *least, int count)
{
    uint found = UINT_MAX;
    for (int i = local_index() % 32; i < count; i += 32)
        found = min(found, least[i]);
    return found;
}

/* Whether a plain loop might do better for this warp: some piece, or some product of pieces, comes
 * near the subnormals, or a sum is near overflow or not finite, as it is after any such input. */
INLINE bool needs_plain_loop(uint least_of_a, uint least_of_b, const float *sums)
{
    const int a_exponent = (int)(least_of_a >> 24) - 127;
    const int b_exponent = (int)(warp_least(least_of_b) >> 24) - 127;
    bool needed = min(min(a_exponent, b_exponent), a_exponent + b_exponent) < -102;
    UNROLL
    for (int i = 0; i < SUMS; i++)
        needed |= !(fabs(sums[i]) < 0x1p120f);
    return needed;
}

KERNEL product(PRODUCT_PARAMETERS, global const uint *least, long least_offset, global int *refused,
               long refused_offset)
{
    local char storage[STAGES * STAGE_BYTES + 1024] __attribute__((aligned(16)));
    local ulong barriers[2 * STAGES];
    local walk_position table[LINE_TABLE_SIZE];
    const tile_lines lines = {&shape, FIND_TILE(group_index()), table};
    if (lines.tile.first[GROUP_M] >= shape.size[GROUP_M])
        return;
    const uint me = local_index(), t = me % 4, row = me / 32 * 16 + me / 4 % 8;
    const int terms = (int)(lines.tile.k_end - lines.tile.k_first);
    const uint turns = (terms + TILE_K - 1) / TILE_K;
    const long first_stage =
        stage_index(&shape, lines.tile.batch, lines.tile.first[GROUP_N], lines.tile.k_first);
    const ring r = {((uint)(size_t)storage + 1023) & ~1023u, (uint)(size_t)barriers,
                    (uint)(size_t)(barriers + STAGES), turns,
                    (global const char *)b + first_stage * STAGE_BYTES};
    if (me == 0) {
        ring_open(&r);
        for (uint turn = 0; turn < min(turns, STAGES - 1u); turn++)
            ring_fill(&r, turn);
    }
    tabulate_lines(&lines);
    barrier(CLK_LOCAL_MEM_FENCE);

    long term_stride =
        (IS_ALIGNED(OPERAND_A) ? 1 : shape.outer_stride[GROUP_K].of[OPERAND_A]) * ELEMENT_BYTES;
    global const char *rows[2];
    UNROLL
    for (int i = 0; i < 2; i++)
        rows[i] = (global const char *)a +
                  input_line(&lines, OPERAND_A, row + 8 * i) * ELEMENT_BYTES +
                  (lines.tile.k_first + t * PER_LOAD) * term_stride;
    const int whole_terms = turns ? (turns - 1) * TILE_K : 0;
    global const char *last[] = {rows[0] + whole_terms * term_stride,
                                 rows[1] + whole_terms * term_stride};
    uint words[2][16], smallest = UINT_MAX;
    load_rows(last, term_stride, false, terms - whole_terms - t * PER_LOAD, words);
    const uint least_of_b =
        SPLITS_VALUES ? least_among(least + first_stage * PACKERS, turns * PACKERS) : 0;
    if (turns < 2) { /* the loop's last load is never used, but must be of memory that exists */
        rows[0] = rows[1] = r.source;
        term_stride = IS_ALIGNED(OPERAND_A) ? ELEMENT_BYTES : 0;
    }
    if (me >= 128)
        PTX("bar.arrive 1, 256;");
    float sums[HALVES][64] = {0}, partial[64] = {0};
    for (uint turn = 0; turn < turns; turn++) {
        uint fragments[SPLITS_VALUES ? 3 : 2][16];
        make_fragments(words, fragments, &smallest);
        load_rows(rows, term_stride, true, 0, words);
        const long step = turn + 2 < turns ? TILE_K * term_stride : 0;
        rows[0] += step;
        rows[1] += step;
        /* One turn of f16 is too short to hide a miss in the second-level cache. */
        if (!SPLITS_VALUES && turn + 4 < turns)
            PTX("prefetch.global.L2 [%0];" ::"l"((t / 2 ? rows[1] : rows[0]) + 256 + t % 2 * 128));
        wait_for(r.filled + 8 * (turn % STAGES), turn / STAGES % 2);
        add_stage(fragments, r.stages + turn % STAGES * STAGE_BYTES, partial, sums);
        if (me % 32 == 0)
            PTX("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(r.drained + 8 * (turn % STAGES))
                : "memory");
        if (me == 0 && turn + STAGES - 1 < turns)
            ring_fill(&r, turn + STAGES - 1);
        UNROLL
        for (int i = 0; i < SUMS; i++) {
#if SPLITS_VALUES
            PTX("" : "+f"(partial[i]));
            sums[0][i] += partial[i];
#else
            PTX("" : "+f"(sums[0][i]), "+f"(sums[1][i]));
#endif
        }
    }
    if (me < 128)
        PTX("bar.sync 1, 256;"); /* the second warpgroup's last arrival */

#if SPLITS_VALUES
    uint refuse = needs_plain_loop(smallest, least_of_b, sums[0]);
    PTX("{ .reg .pred any; setp.ne.u32 any, %0, 0; bar.red.or.pred any, 0, any;"
        " selp.u32 %0, 1, 0, any; }"
        : "+r"(refuse));
    if (me == 0)
        refused[group_index()] = refuse;
    if (refuse)
        return;
#endif
    finish_fragments(&lines, out, me / 32 * 16, 0, sums[0], (local float *)storage, alpha, beta);
}
