/* The sums of lstsq/residual.cl for many right-hand sides on a CPU, as two matrix products in twice
 * the working precision. A work-item takes CPU_SIDES sides through some rows, RUN rows at a time.
 * Packs run along A, and a strip of them is scaled once for all those sides. A complex product
 * counts as two real ones: x y = x Re(y) + (i x) Im(y). */
#define TEAM 1
#define WORK global
#include "lstsq/residual.cl"

#define PARTS (IS_COMPLEX ? 2 : 1)
#define TERMS 64 /* real ones, in a run */
/* A sum's error grows with its start, and that of A' r is magnified by the condition number twice.
 */
#define GRADIENT_TERMS 16
#define RUN (TERMS / PARTS)
#define DEPTH (IS_BUILT_IN ? SIDES_DEPTH : 1) /* sides in registers */

/* One side's share of a run of rows or of unknowns. */
typedef union {
    pack packs[RUN / PACK];
    scalar entries[RUN];
    real terms[TERMS];
} run_values;

/* The sides that a work-item has. Up to a multiple of DEPTH, the last is repeated. */
typedef struct {
    long first;
    int count, padded;
} side_range;

INLINE void put_term(pack *strip, int k, pack x)
{
    strip[k * PARTS] = x;
#if IS_COMPLEX
    strip[k * PARTS + 1] = p_times_i(x);
#endif
}

INLINE void measure_run(const run_values *values, int length, run_values *sizes)
{
    for (int p = 0; p * PACK < length; p++)
        sizes->packs[p] = p_scale(p_abs_parts(values->packs[p]), R(2.125f));
}

/* Adds the strip's terms [from, to), times those of DEPTH sides, to their totals. The sides are
 * `high` + `low`, where `low` may be null, and the `sizes` are measure_run's.
 *
 * Each sum starts at over twice the sum of its terms' magnitudes, so no term can halve or double
 * it. Then the difference between one value and the next is exact, and an fma tells what the step
 * between them lost. That takes half the operations of twofold_mad. */
INLINE void add_terms(const pack *strip, int from, int to, const run_values *high,
                      const run_values *low, const run_values *sizes, twofold totals[DEPTH])
{
    pack starts[DEPTH];
    twofold sums[DEPTH];
    UNROLL
    for (int i = 0; i < DEPTH; i++)
        starts[i] = p_splat(S(0));
    for (int k = from; k < to; k++) {
        const pack size = p_abs_parts(strip[k]);
        UNROLL
        for (int i = 0; i < DEPTH; i++)
            starts[i] = p_fma_parts(size, p_splat_parts(sizes[i].terms[k]), starts[i]);
    }
    UNROLL
    for (int i = 0; i < DEPTH; i++)
        sums[i] = twofold_of(starts[i], p_splat(S(0)));
#pragma unroll 2 /* so that `next` needs no move */
    for (int k = from; k < to; k++) {
        UNROLL
        for (int i = 0; i < DEPTH; i++) {
            const pack factor = p_splat_parts(high[i].terms[k]);
            const pack next = p_fma_parts(strip[k], factor, sums[i].high);
            pack lost = p_fma_parts(strip[k], factor, p_sub(sums[i].high, next));
            if (low)
                lost = p_fma_parts(strip[k], p_splat_parts(low[i].terms[k]), lost);
            sums[i] = twofold_of(next, p_add(sums[i].low, lost));
        }
    }
    UNROLL
    for (int i = 0; i < DEPTH; i++)
        totals[i] = twofold_add(totals[i], twofold_of(p_sub(sums[i].high, starts[i]), sums[i].low));
}

/* Starts r as b, for `height` rows from `first`. */
INLINE void load_sides(const system_rows *s, side_range sides, long first, int height,
                       run_values *high, run_values *low)
{
    for (int i = 0; i < sides.padded; i++) {
        const long side = sides.first + min(i, sides.count - 1);
        const real factor = r_two_to(-b_exponent(s, side));
        for (int p = 0; p < RUN / PACK; p++)
            high[i].packs[p] = low[i].packs[p] = p_splat(S(0));
        for (int row = 0; row < height; row++)
            high[i].entries[row] = s_scale(b_entry(s, first + row, side), factor);
    }
}

/* Takes the run of columns from `column`, times their unknowns, away from r. */
INLINE void subtract_columns(const system_rows *s, side_range sides, long first, int height,
                             int column, global const scalar *y, run_values *high, run_values *low)
{
    const int n = (int)s->layout.columns, length = min(n - column, RUN);
    run_values unknowns[CPU_SIDES], sizes[CPU_SIDES];
    for (int i = 0; i < sides.padded; i++) {
        /* The last pack may run on into the next of the working vectors. */
        global const scalar *from = y + min(i, sides.count - 1) * (n + 1L) + column;
        for (int p = 0; p * PACK < length; p++)
            unknowns[i].packs[p] = PACK_AT(global const, from + p * PACK);
        measure_run(&unknowns[i], length, &sizes[i]);
    }
    for (int p = 0; p * PACK < height; p++) {
        pack strip[TERMS];
        for (int k = 0; k < length; k += PACK) {
            pack lines[PACK];
            a_square(s, first + p * PACK, column + k, true, lines);
            UNROLL
            for (int i = 0; i < PACK; i++) {
                const real factor = r_two_to(-a_exponent(s, min(column + k + i, n - 1)));
                put_term(strip, k + i, p_scale(lines[i], r_neg(factor)));
            }
        }
        for (int side = 0; side < sides.padded; side += DEPTH) {
            twofold totals[DEPTH];
            UNROLL
            for (int i = 0; i < DEPTH; i++)
                totals[i] = twofold_of(high[side + i].packs[p], low[side + i].packs[p]);
            add_terms(strip, 0, length * PARTS, unknowns + side, 0, sizes + side, totals);
            UNROLL
            for (int i = 0; i < DEPTH; i++) {
                const twofold sum = twofold_normal(totals[i]);
                high[side + i].packs[p] = sum.high;
                low[side + i].packs[p] = sum.low;
            }
        }
    }
}

/* Adds A' r to the PACK entries from `column` of each side's sums, which are `stride` apart. */
INLINE void add_gradients(const system_rows *s, side_range sides, long first, int height,
                          int column, const run_values *high, const run_values *low,
                          const run_values *sizes, long stride, global scalar *sums)
{
    const int pitch = SUMS_PITCH((int)s->layout.columns, CPU_KERNELS);
    const pack factors = column_factors(s, column);
    pack strip[TERMS];
    for (int k = 0; k < height; k += PACK) {
        pack lines[PACK];
        a_square(s, first + k, column, false, lines);
        UNROLL
        for (int i = 0; i < PACK; i++)
            put_term(strip, k + i, p_conj(p_mul(lines[i], factors)));
    }
    for (int side = 0; side < sides.padded; side += DEPTH) {
        twofold totals[DEPTH];
        UNROLL
        for (int i = 0; i < DEPTH; i++) {
            global scalar *entry = sums + min(side + i, sides.count - 1) * stride + column;
            totals[i] = twofold_of(PACK_AT(global, entry), PACK_AT(global, entry + pitch));
        }
        for (int k = 0; k < height * PARTS; k += GRADIENT_TERMS)
            add_terms(strip, k, min(k + GRADIENT_TERMS, height * PARTS), high + side, low + side,
                      sizes + side, totals);
        UNROLL
        for (int i = 0; i < DEPTH; i++) {
            global scalar *entry = sums + min(side + i, sides.count - 1) * stride + column;
            const twofold sum = twofold_normal(totals[i]);
            PACK_AT(global, entry) = sum.high;
            PACK_AT(global, entry + pitch) = sum.low;
        }
    }
}

INLINE real squared_norm(run_values *r, int height)
{
    for (int row = height; row % PACK != 0; row++)
        r->entries[row] = S(0);
    pack sum = p_splat(S(0));
    for (int p = 0; p * PACK < height; p++)
        sum = p_mad(p_conj(r->packs[p]), r->packs[p], sum);
    return s_real(p_total(sum));
}

/* Each of `parts` adds `span` rows to its own sums, which are those of add_rows with one lane. */
KERNEL add_rows_of_sides(ROWS_PARAMETERS, global const scalar *work, long work_offset,
                         global scalar *sums, long sums_offset, long span, int parts, int fresh)
{
    const int n = (int)layout.columns, pitch = SUMS_PITCH(n, CPU_KERNELS);
    const long ranges = (layout.sides + CPU_SIDES - 1) / CPU_SIDES, stride = 2L * parts * pitch;
    const long part = item_index() % parts, system = item_index() / parts / ranges;
    const system_rows rows = ROWS_OF(system);
    side_range sides;
    sides.first = item_index() / parts % ranges * CPU_SIDES;
    sides.count = (int)min(layout.sides - sides.first, (long)CPU_SIDES);
    sides.padded = (sides.count + DEPTH - 1) / DEPTH * DEPTH;
    work += work_offset +
            (system * VECTOR_COUNT(layout.sides) + VECTOR_ESTIMATE(layout.sides) + sides.first) *
                (n + 1L);
    sums += sums_offset + (system * layout.sides + sides.first) * stride + part * 2 * pitch;
    for (int i = 0; fresh && i < sides.count; i++)
        for (long j = 0; j < 2L * pitch; j++)
            sums[i * stride + j] = S(0);

    const long end = min((part + 1) * span, layout.rows);
    for (long first = part * span; first < end; first += RUN) {
        const int height = (int)min(end - first, (long)RUN);
        run_values high[CPU_SIDES], low[CPU_SIDES];
        load_sides(&rows, sides, first, height, high, low);
        for (int column = 0; column < n; column += RUN)
            subtract_columns(&rows, sides, first, height, column, work, high, low);
        run_values sizes[CPU_SIDES];
        for (int i = 0; i < sides.padded; i++)
            measure_run(&high[i], height, &sizes[i]);
        for (int column = 0; column < n; column += PACK)
            add_gradients(&rows, sides, first, height, column, high, low, sizes, stride, sums);
        for (int i = 0; i < sides.count; i++)
            add_squares(squared_norm(&high[i], height), false, pitch, sums + i * stride);
    }
}
