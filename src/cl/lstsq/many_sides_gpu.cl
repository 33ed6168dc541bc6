/* The sums of lstsq/residual.cl for many right-hand sides on a GPU, as two matrix products in twice
 * the working precision. Neighbouring work-items run across the sides, so each entry of A is loaded
 * once for many of them. A work-item keeps SIDES_DEPTH entries of the product in registers.
 *
 * Sides go in bundles. `minus_y` is (systems, bundles, columns, BUNDLE), and `r` is (systems,
 * bundles, height, 2, BUNDLE), for a block of rows. Sides past the last repeat it. */
#include "lstsq/rows.cl"
#include "lstsq/twofold.cl"

#define DEPTH (IS_BUILT_IN && !IS_COMPLEX ? SIDES_DEPTH : SIDES_DEPTH / 4)

/* A work-item's place among (systems, bundles, tasks, BUNDLE). */
typedef struct {
    bool busy;
    long system, bundle, task; /* `bundle` counts those of all systems */
    long side;
    int lane; /* within the bundle */
} place;

INLINE place place_of(const rows_layout *layout, long tasks)
{
    const long bundles = (layout->sides + BUNDLE - 1) / BUNDLE, item = item_index();
    place p;
    p.lane = (int)(item % BUNDLE);
    p.task = item / BUNDLE % tasks;
    p.bundle = item / BUNDLE / tasks;
    p.system = p.bundle / bundles;
    p.side = p.bundle % bundles * BUNDLE + p.lane;
    p.busy = p.system < layout->systems;
    return p;
}

INLINE scalar scaled_entry(const system_rows *s, long row, int column, real factor)
{
    return s_scale(a_entry(s, row, column), factor);
}

/* Each task is SIDES_DEPTH columns. */
KERNEL bundle_estimates(rows_layout layout, global const scalar *work, long work_offset,
                        global scalar *minus_y, long minus_y_offset)
{
    const long n = layout.columns, sides = layout.sides;
    const place p = place_of(&layout, (n + SIDES_DEPTH - 1) / SIDES_DEPTH);
    work += work_offset + (p.system * VECTOR_COUNT(sides) + VECTOR_ESTIMATE(sides)) * (n + 1);
    for (long j = p.task * SIDES_DEPTH; p.busy && j < min((p.task + 1) * SIDES_DEPTH, n); j++)
        minus_y[minus_y_offset + (p.bundle * n + j) * BUNDLE + p.lane] =
            s_neg(work[min(p.side, sides - 1) * (n + 1) + j]);
}

/* r = b - A y for the DEPTH rows from `row`, in the block that starts at `first`. */
INLINE void residual_rows(const system_rows *s, place p, long first, int row,
                          global const scalar *minus_y, global scalar *r)
{
    const long side = min(p.side, s->layout.sides - 1);
    long rows[DEPTH];
    twofold sums[DEPTH];
    UNROLL
    for (int i = 0; i < DEPTH; i++) {
        rows[i] = min(first + row + i, s->layout.rows - 1);
        sums[i] =
            twofold_of(s_scale(b_entry(s, rows[i], side), r_two_to(-b_exponent(s, side))), S(0));
    }
    for (int j = 0; j < (int)s->layout.columns; j++) {
        const scalar y = minus_y[(long)j * BUNDLE];
        const real factor = r_two_to(-a_exponent(s, j));
        UNROLL
        for (int i = 0; i < DEPTH; i++)
            sums[i] = twofold_mad(scaled_entry(s, rows[i], j, factor), y, sums[i]);
    }
    UNROLL
    for (int i = 0; i < DEPTH; i++) {
        const twofold sum = twofold_normal(sums[i]);
        r[(row + i) * 2L * BUNDLE] = sum.high;
        r[((row + i) * 2L + 1) * BUNDLE] = sum.low;
    }
}

/* Each task is SIDES_DEPTH of the block's rows. That number divides `height`. */
KERNEL block_residuals(ROWS_PARAMETERS, global const scalar *minus_y, long minus_y_offset,
                       global scalar *r, long r_offset, long first, int height)
{
    const place p = place_of(&layout, height / SIDES_DEPTH);
    const system_rows rows = ROWS_OF(p.system);
    for (int done = 0; p.busy && done < SIDES_DEPTH; done += DEPTH)
        residual_rows(&rows, p, first, (int)p.task * SIDES_DEPTH + done,
                      minus_y + minus_y_offset + p.bundle * layout.columns * BUNDLE + p.lane,
                      r + r_offset + p.bundle * height * 2 * BUNDLE + p.lane);
}

/* A' r for the DEPTH columns from `column`, over `count` rows. */
INLINE void gradient_columns(const system_rows *s, long first, int count, int column,
                             global const scalar *r, twofold sums[DEPTH])
{
    int columns[DEPTH];
    real factors[DEPTH];
    UNROLL
    for (int i = 0; i < DEPTH; i++) {
        columns[i] = min(column + i, (int)s->layout.columns - 1);
        factors[i] = r_two_to(-a_exponent(s, columns[i]));
        sums[i] = twofold_zero();
    }
    for (long row = 0; row < count; row++) {
        const scalar high = r[2 * row * BUNDLE];
        const scalar low = r[(2 * row + 1) * BUNDLE];
        UNROLL
        for (int i = 0; i < DEPTH; i++) {
            const scalar entry = s_conj(scaled_entry(s, first + row, columns[i], factors[i]));
            sums[i] = twofold_mad(entry, high, sums[i]);
            sums[i].low = s_mad(entry, low, sums[i].low);
        }
    }
}

INLINE twofold squares_of(int count, global const scalar *r)
{
    twofold sum = twofold_zero();
    for (long row = 0; row < count; row++) {
        const scalar high = r[2 * row * BUNDLE];
        sum = twofold_mad(s_conj(high), high, sum);
    }
    return sum;
}

/* Each of a part's tasks is SIDES_DEPTH columns, but its last is |r|^2. The sums are those of
 * add_rows, with one lane. */
KERNEL block_gradients(ROWS_PARAMETERS, global const scalar *r, long r_offset, global scalar *sums,
                       long sums_offset, long first, int height, int parts, int fresh)
{
    const int n = (int)layout.columns, tasks = (n + SIDES_DEPTH - 1) / SIDES_DEPTH + 1;
    const place p = place_of(&layout, (long)parts * tasks);
    if (!p.busy || p.side >= layout.sides)
        return;
    const int part = (int)(p.task / tasks), column = (int)(p.task % tasks) * SIDES_DEPTH;
    const int span = (height + parts - 1) / parts, top = part * span;
    const int count = (int)clamp(min(layout.rows - first, (long)height) - top, 0L, (long)span);
    const long pitch = SUMS_PITCH(n, CPU_KERNELS), side_stride = parts * 2 * pitch;
    const system_rows rows = ROWS_OF(p.system);
    r += r_offset + (p.bundle * height + top) * 2 * BUNDLE + p.lane;
    sums += sums_offset + (p.system * layout.sides + p.side) * side_stride + part * 2 * pitch;
    if (column >= n)
        add_to_sums(squares_of(count, r), fresh, pitch, sums + pitch - 1);
    for (int j = column; j < min(column + SIDES_DEPTH, n); j += DEPTH) {
        twofold found[DEPTH];
        gradient_columns(&rows, first + top, count, j, r, found);
        UNROLL
        for (int i = 0; i < DEPTH; i++)
            if (j + i < n)
                add_to_sums(found[i], fresh, pitch, sums + j + i);
    }
}
