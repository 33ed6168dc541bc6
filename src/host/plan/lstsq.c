#include "plan/lstsq.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "shared/lstsq.h"

#include <math.h>

enum {
    /* Each block that a team folds rounds its triangle once more, so longer runs go up a tree. */
    LONGEST_CHAIN = 32,
    /* The columns that a work-item holds, at most. */
    SLOTS = 5,
    CPU_BLOCK_BYTES = 24 << 10,
    /* In refinement: four working vectors, and the sums. */
    VECTORS_PER_SIDE = 8,
    /* Those that a wide solve needs besides, for its columns' units and order. */
    WIDE_VECTORS = 12,
    /* A row of more entries than this is too long for one group of a GPU. */
    LONG_ROW = 4096,
    /* The columns for each side, and the entries, from which A' A saves much time. */
    GRAM_COLUMNS = 24,
    GRAM_ENTRIES = 1 << 15,
    /* From this many sides on, residuals are matrix products. A tall system on a GPU needs BUNDLE.
     */
    MANY_SIDES_CPU = 4,
    MANY_SIDES_GPU = 32,
    /* A GPU's work-item may run each of those products' loops four times. */
    MANY_SIDES_LOOP = GPU_LOOP_BUDGET / 5
};

static int64_t width_of(const lstsq_sizes *sizes)
{
    return sizes->columns + sizes->sides;
}

static int team_size(const fold_tile *tile)
{
    return tile->across * tile->down;
}

/* An upper bound on the local memory of one team. */
static int64_t team_bytes(const device_traits *traits, const fold_tile *tile, ocla_dtype dtype,
                          bool whole_solve)
{
    const int64_t width = tile->width, team = team_size(tile), cpu = traits->cpu_kernels;
    const int64_t pitch = round_up(width, cpu ? 16 : tile->across), pack = cpu ? 16 : 1;
    const int64_t triangle = cpu ? width * pitch : width * (width + 1) / 2;
    const int64_t folding =
        cpu ? (tile->depth + 2) * pitch : tile->down * (tile->depth + 4 + pitch) + pitch;
    const int64_t solving = 4 * RESIDUAL_ROUNDS * team * pack + (VECTOR_COUNT(1) + 1) * width +
                            2 * max64(team / width, 1) * SUMS_PITCH(width, cpu);
    const int64_t both = team == 1 ? folding + solving : max64(folding, solving);
    return (triangle + (whole_solve ? both : folding)) * dtype_bytes(dtype) + 128;
}

static fold_tile cpu_tile(const lstsq_sizes *sizes)
{
    const int64_t width = width_of(sizes) <= 24 ? 24 : width_of(sizes) <= 72 ? 72 : 136;
    const int64_t rows = CPU_BLOCK_BYTES / (width * dtype_bytes(sizes->dtype));
    return (fold_tile){(int)width, 1, 1, (int)clamp64(round_up(rows, 16), 32, 128), 1};
}

/* A step costs a team three barriers and a square root however many rows it clears, so work-items
 * hold as many as their registers allow. GPUs that have much local memory have many of those. */
static int64_t gpu_depth(const device_traits *traits, const lstsq_sizes *sizes, bool crowded)
{
    const int64_t bytes = dtype_bytes(sizes->dtype);
    if (traits_emulate(traits, sizes->dtype))
        return 2;
    if (traits->local_memory < 48 << 10)
        return min64(32 / bytes, 4);
    if (!crowded || sizes->rows > 96)
        return 128 / bytes;
    /* A quarter more rows is better than twice the work-items. */
    const int64_t depth = min64(64 / bytes, 8), stretched = (depth + depth / 4) & -2;
    return power_of_two_above(divide_up(sizes->rows, stretched)) <
                   power_of_two_above(divide_up(sizes->rows, depth))
               ? stretched
               : depth;
}

static fold_tile gpu_tile(const device_traits *traits, const lstsq_sizes *sizes, bool whole_solve)
{
    static const int widths[] = {5, 8, 10, 20, 40, 48, 68, 80, 100, 136};
    /* Software f64 is slow to compile, so its narrow problems share a kernel. */
    int choice = traits_emulate(traits, sizes->dtype) ? 3 : 0;
    while (choice + 1 < COUNT_OF(widths) && widths[choice] < width_of(sizes))
        choice++;
    const int64_t group = traits_group_size(traits);
    /* A short team wastes less on adding up its sums, but takes longer over one system. */
    const bool crowded = whole_solve && sizes->systems >= 2 * traits->compute_units;
    const int64_t deepest = gpu_depth(traits, sizes, crowded), shallow = min64(deepest, 20);
    const int64_t across = min64(power_of_two_above(divide_up(widths[choice], SLOTS)), group);
    /* Where the device is mostly idle, a tall team may save a level of the tree. */
    const bool idle = across >= 8 && (shallow == deepest || (!crowded && 16 * across <= group)) &&
                      sizes->rows > 8 * deepest &&
                      sizes->rows * sizes->systems <= 8 * shallow * traits->compute_units;
    const int64_t depth = idle ? shallow : deepest;
    const int64_t wanted = crowded ? min64(power_of_two_above(divide_up(sizes->rows, depth)), 4)
                           : idle  ? 16
                                   : 8;
    /* PoCL takes for ever to compile several teams of one. */
    const int64_t down = min64(max64(wanted, across == 1 ? 2 : 1), group / across);
    const int64_t teams = max64(min64(32, group) / (across * down), 1);
    return (fold_tile){widths[choice], (int)across, (int)down, (int)depth, (int)teams};
}

fold_tile plan_fold_tile(const device_traits *traits, const lstsq_sizes *sizes, bool whole_solve)
{
    fold_tile tile = traits->cpu_kernels ? cpu_tile(sizes) : gpu_tile(traits, sizes, whole_solve);
    while (tile.teams * team_bytes(traits, &tile, sizes->dtype, whole_solve) >
           traits->local_memory) {
        if (tile.teams > 1)
            tile.teams /= 2;
        else if (tile.down > 4)
            tile.down /= 2;
        else
            return (fold_tile){0};
    }
    /* A team too narrow for its share of the block to stay in registers is no use. */
    const bool cramped = !traits->cpu_kernels && tile.width > 4 * SLOTS * tile.across;
    return tile.width < width_of(sizes) || cramped ? (fold_tile){0} : tile;
}

/* The teams that keep the device busy. */
static int64_t busy_teams(const device_traits *traits, const fold_tile *tile)
{
    return traits->compute_units * (traits->cpu_kernels ? 4 : max64(256 / team_size(tile), 1));
}

int64_t plan_fold_span(const device_traits *traits, const lstsq_sizes *sizes, const fold_tile *tile,
                       int64_t steps)
{
    const int64_t block = tile->down * tile->depth, blocks = divide_up(sizes->rows, block);
    const int64_t fewest = traits->cpu_kernels ? 16 : divide_up(3 * steps, block);
    const int64_t parts = divide_up(busy_teams(traits, tile), sizes->systems);
    const int64_t most = traits->cpu_kernels ? 2 * LONGEST_CHAIN : LONGEST_CHAIN;
    /* The parts fill whole waves of teams. */
    const int64_t share = divide_up(blocks, parts), waves = divide_up(share, most);
    const int64_t chain = max64(divide_up(share, waves), fewest);
    /* One more block takes less time than another launch. */
    return blocks <= chain + 1 ? sizes->rows : chain * block;
}

static bool suits_one_launch(const device_traits *traits, const lstsq_sizes *sizes)
{
    const fold_tile tile = plan_fold_tile(traits, sizes, true);
    if (tile.width == 0)
        return false;
    /* Stages cost launches and trips to memory, which pay only if most of the device is idle. */
    lstsq_sizes crowd = *sizes;
    crowd.systems *= traits->cpu_kernels ? 1 : 4;
    if (plan_fold_span(traits, &crowd, &tile, sizes->columns) < sizes->rows)
        return false;
    if (traits->cpu_kernels)
        return true;
    /* In software f64, the launches saved are not worth so large a kernel. */
    if (traits_emulate(traits, sizes->dtype))
        return false;
    /* The loop iterations of a work-item: residuals, substitutions and measures, and the fold. */
    const int64_t n = sizes->columns, team = team_size(&tile);
    const int64_t pass = 2 * sizes->rows * divide_up(n + 8, tile.across) / tile.down +
                         2 * n * (divide_up(n, team) + 2);
    const int64_t fold = divide_up(sizes->rows, tile.down * tile.depth) * n;
    return sizes->sides * MAX_REFINEMENTS * pass + fold + 8 * n <= GPU_LOOP_BUDGET;
}

/* The systems whose temporaries fit in a chunk, plus a share of the whole batch's size. */
static int64_t systems_at_once(const device_traits *traits, const lstsq_sizes *sizes, bool folds)
{
    const double n = (double)sizes->columns, sides = (double)sizes->sides;
    const double bytes = (double)dtype_bytes(sizes->dtype), rows = (double)sizes->rows;
    const double data = rows * (n + sides) * bytes,
                 vectors = VECTORS_PER_SIDE * (sides + 1) * (n + 16) * bytes;
    const double each = vectors + (folds ? 2 * n * (n + sides) * bytes + data / 32 : data);
    const double share = rows < n ? 0.5 : n > 64 ? 1 : 0.05;
    const double room = fmin(LSTSQ_CHUNK_BYTES + share * data * (double)sizes->systems,
                             (double)traits->max_allocation / 2);
    return max64((int64_t)(room / each), 1);
}

/* Whether the vectors of a wide solve would take much more than half of what A does. */
static bool vectors_outweigh(const lstsq_sizes *sizes)
{
    const int64_t vectors =
        WIDE_VECTORS + VECTORS_PER_SIDE * min64(sizes->sides, plan_refined_sides(sizes));
    return (vectors - sizes->rows / 2) * sizes->columns * dtype_bytes(sizes->dtype) >
           2 * LSTSQ_CHUNK_BYTES;
}

lstsq_plan plan_lstsq(const device_traits *traits, const lstsq_sizes *sizes, bool keep_r)
{
    const int64_t bytes = dtype_bytes(sizes->dtype), n = sizes->columns, width = width_of(sizes);
    if (!keep_r && sizes->rows >= n && suits_one_launch(traits, sizes)) {
        const int64_t each = (FACT_COUNT * sizes->sides + 2 * width) * bytes;
        return (lstsq_plan){LSTSQ_SMALL, LSTSQ_CHUNK_BYTES / each, "small least squares",
                            "one team of work-items can solve each system"};
    }
    const bool folds = sizes->rows >= n && plan_fold_tile(traits, sizes, false).width > 0;
    const int64_t systems = systems_at_once(traits, sizes, folds);
    if (sizes->rows < n && vectors_outweigh(sizes))
        return (lstsq_plan){LSTSQ_FEW_ROWS, 1, "semi-normal equations", "the system is very wide"};
    if (sizes->rows < n)
        return (lstsq_plan){LSTSQ_WIDE, systems, "minimum norm", "the system is wide"};
    if (folds)
        return (lstsq_plan){LSTSQ_FOLD, systems, "one-pass QR", "R fits in local memory"};
    const int64_t copy_limit = n <= 64 ? LSTSQ_CHUNK_BYTES : traits->max_allocation / 2;
    if (sizes->rows > plan_block_rows(sizes, copy_limit))
        return (lstsq_plan){LSTSQ_BLOCKS, 1, "QR by blocks of rows", "a whole copy is too large"};
    return (lstsq_plan){LSTSQ_HOUSEHOLDER, systems, "blocked QR", "R does not fit in local memory"};
}

bool plan_tries_gram(const device_traits *traits, const lstsq_sizes *sizes)
{
    /* Few real problems are conditioned well enough for single precision, and few nearly square
     * ones for double. Many sides would make a further step of refinement cost more than QR. */
    return dtype_is_double(sizes->dtype) && !traits->soft_f64 && sizes->systems == 1 &&
           sizes->rows >= 2 * sizes->columns && sizes->columns >= GRAM_COLUMNS * sizes->sides &&
           sizes->rows * sizes->columns >= GRAM_ENTRIES;
}

int64_t plan_gram_rows(const lstsq_sizes *sizes)
{
    /* A complex product, or one with many columns, may take copies of twice its input's size. */
    const int64_t blocks = dtype_is_complex(sizes->dtype) ? 32 : sizes->columns >= 256 ? 2 : 1;
    return max64(divide_up(sizes->rows, blocks),
                 LSTSQ_CHUNK_BYTES / 2 / (sizes->columns * dtype_bytes(sizes->dtype)));
}

int plan_cholesky_leaf(const device_traits *traits, ocla_dtype dtype)
{
    int leaf = 48;
    while (leaf * (leaf + 1) / 2 * dtype_bytes(dtype) > traits->local_memory)
        leaf -= 8;
    return leaf;
}

int64_t plan_refined_sides(const lstsq_sizes *sizes)
{
    const int64_t each = VECTORS_PER_SIDE * (sizes->columns + 16) * dtype_bytes(sizes->dtype);
    return sizes->systems > 1 ? sizes->sides : max64(LSTSQ_CHUNK_BYTES / each, 32);
}

int64_t plan_block_rows(const lstsq_sizes *sizes, int64_t bytes)
{
    return max64(bytes / (width_of(sizes) * dtype_bytes(sizes->dtype)), 4 * sizes->columns);
}

static residual_plan plan_many_sides_cpu(const device_traits *traits, const lstsq_sizes *sizes)
{
    const int64_t tasks = sizes->systems * divide_up(sizes->sides, CPU_SIDES);
    const int64_t part_bytes = sizes->systems * sizes->sides * 2 *
                               SUMS_PITCH(sizes->columns, true) * dtype_bytes(sizes->dtype);
    const int64_t most = min64(divide_up(sizes->rows, 128), LSTSQ_CHUNK_BYTES / 2 / part_bytes);
    const int64_t parts = max64(min64(divide_up(4 * traits->compute_units, tasks), most), 1);
    return (residual_plan){RESIDUAL_MANY_SIDES_CPU, .lanes = 1, .parts = (int)parts,
                           .tile_rows = 16};
}

static residual_plan plan_many_sides_gpu(const device_traits *traits, const lstsq_sizes *sizes)
{
    const int64_t sides = sizes->systems * round_up(sizes->sides, BUNDLE);
    const int64_t items = sides * (divide_up(sizes->columns, SIDES_DEPTH) + 1);
    const int64_t room = LSTSQ_CHUNK_BYTES / 2 / (2 * dtype_bytes(sizes->dtype) * sides);
    const int64_t rows = min64(max64(room, 128), sizes->rows);
    const int64_t parts = min64(divide_up(512 * traits->compute_units, items), divide_up(rows, 32));
    return (residual_plan){RESIDUAL_MANY_SIDES_GPU, .lanes = 1, .parts = (int)parts,
                           .block_rows =
                               round_up(min64(rows, parts * MANY_SIDES_LOOP), SIDES_DEPTH)};
}

int plan_column_slices(const device_traits *traits, int64_t columns)
{
    return traits->cpu_kernels || columns <= LONG_ROW ? 1
                                                      : (int)min64(columns / (LONG_ROW / 2), 4096);
}

static residual_plan plan_long_rows(const device_traits *traits, const lstsq_sizes *sizes)
{
    const int64_t row_bytes = sizes->systems * sizes->sides * 2 * dtype_bytes(sizes->dtype) *
                              plan_column_slices(traits, sizes->columns);
    const int64_t rows =
        clamp64(LSTSQ_CHUNK_BYTES / 2 / row_bytes, 1, min64(sizes->rows, MANY_SIDES_LOOP));
    return (residual_plan){RESIDUAL_LONG_ROWS, .lanes = 1, .parts = 1,
                           .block_rows = round_up(rows, LONG_ROWS)};
}

residual_plan plan_residual(const device_traits *traits, const lstsq_sizes *sizes, int group_size)
{
    const int64_t n = sizes->columns, tasks = sizes->systems * sizes->sides;
    const bool cpu = traits->cpu_kernels;
    if (cpu && sizes->sides >= MANY_SIDES_CPU)
        return plan_many_sides_cpu(traits, sizes);
    /* On a GPU, the products need a large A' r or many rows to fill the device. */
    const bool fills =
        (sizes->sides >= MANY_SIDES_GPU && n >= 512 * traits->compute_units / tasks) ||
        (sizes->sides >= BUNDLE && n >= 16 && sizes->rows * sizes->systems >= 8192);
    if (fills && n <= MANY_SIDES_LOOP)
        return plan_many_sides_gpu(traits, sizes);
    if (!cpu && n > LONG_ROW && n >= 4 * sizes->rows)
        return plan_long_rows(traits, sizes);
    /* More sharers make a tile shorter, which loads the sums more often. */
    const int64_t wanted = n <= LONG_ROW ? min64(divide_up(n, 8), 16) : n / 256;
    const int64_t sharers = min64(power_of_two_above(wanted), group_size);
    const int64_t tile = RESIDUAL_ROUNDS * (cpu ? 16 : group_size / sharers);
    const int64_t lanes = clamp64(min64(group_size / n, sizes->rows / 64), 1, group_size);
    const int64_t part_bytes = lanes * 2 * SUMS_PITCH(n, cpu) * dtype_bytes(sizes->dtype);
    const int64_t busy = traits->compute_units * (cpu ? 4 : (lanes < 8 ? 1024 : 512) / group_size);
    const int64_t parts =
        min64(min64(divide_up(busy, tasks), divide_up(sizes->rows, cpu ? 256 : tile)),
              LSTSQ_CHUNK_BYTES / part_bytes / tasks);
    const int64_t iterations = 2 * sharers + divide_up(n, sharers) +
                               divide_up(n, group_size / lanes) * (divide_up(tile, lanes) + 1) + 4;
    const int64_t tiles = cpu ? INT32_MAX : max64(GPU_LOOP_BUDGET / iterations, 1);
    return (residual_plan){RESIDUAL_BY_TILES,   .sharers = (int)sharers,
                           .lanes = (int)lanes, .parts = (int)max64(parts, 1),
                           .tile_rows = tile,   .longest_span = tiles * tile};
}
