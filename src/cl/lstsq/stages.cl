/* The stages of a solve that come between its triangular solves, for systems of any size. `work` is
 * (systems, VECTOR_COUNT(sides), columns + 1), and `facts` (systems, sides, FACT_COUNT). */
#include "common/group.cl"
#include "lstsq/rows.cl"

#define WORK global
#define TEAM GROUP_SIZE

typedef struct {
    global const scalar *entries;
    stack_layout layout;
} upper;

INLINE scalar upper_entry(const upper *r, int i, int j)
{
    return s_conj_if(r->layout.conjugate,
                     r->entries[i * r->layout.row_stride + j * r->layout.column_stride]);
}

#include "lstsq/judge.cl"
#include "lstsq/residual.cl"

INLINE vectors vectors_of(global scalar *work, long n, long sides, long system, long side)
{
    return vectors_at(work + system * VECTOR_COUNT(sides) * (n + 1), n + 1, sides, side);
}

/* Work-items take `run` entries each. */
INLINE long run_end(long count, int run)
{
    return min((item_index() + 1) * run, count);
}

/* Step -1 finds R's column norms and sets the probe; the others are the power method's. */
KERNEL survey(global const scalar *r, long r_offset, stack_layout layout, global scalar *work,
              long work_offset, long systems, int n, long sides, int step, int run)
{
    for (long at = item_index() * run; at < run_end(systems * n, run); at++) {
        const long system = at / n;
        const int j = (int)(at % n);
        const upper triangle = {r + r_offset + system * layout.system_stride, layout};
        const vectors v = vectors_of(work + work_offset, n, sides, system, 0);
        if (step >= 0) {
            power_step(&triangle, &v, n, step, j);
        } else {
            v.norms[j] = s_from_real(column_norm(&triangle, j));
            v.probe_estimate[j] = probe_entry(j);
        }
    }
}

/* Each group adds `span` rows, from `first` plus its part's multiple of that, to its share of the
 * (systems, sides, parts lanes, 2, pitch) sums. After the first pass, finished sides stop at one
 * tile.
 */
KERNEL add_rows(ROWS_PARAMETERS, global scalar *work, long work_offset, global scalar *sums,
                long sums_offset, global const real *facts, long facts_offset, long first,
                long span, int parts, int sharers, int lanes, int fresh, int pass)
{
    local residual_scratch scratch;
    /* Groups that start together read the same rows, for different sides. */
    const long side = group_index() % layout.sides, part = group_index() / layout.sides % parts;
    const long system = group_index() / layout.sides / parts, task = system * layout.sides + side;
    const bool wanted = pass == 0 || r_equal(facts[facts_offset + task * FACT_COUNT + FACT_STATE],
                                             R(STATE_REFINING));
    const system_rows rows = ROWS_OF(system);
    const residual_split split = {sharers, lanes};
    const vectors v = vectors_of(work + work_offset, layout.columns, layout.sides, system, side);
    sums +=
        sums_offset + (task * parts + part) * lanes * 2 * SUMS_PITCH(layout.columns, CPU_KERNELS);
    add_residuals(&rows, side, first + part * span, wanted ? span : 1, split, fresh, local_index(),
                  v.estimate, sums, &scratch);
}

/* Totals `count` sums into each entry of the gradients, and copies it to the step, where the
 * triangular solves will find it. `width` work-items share each run of entries. */
KERNEL gather(global const scalar *sums, long sums_offset, global scalar *work, long work_offset,
              long systems, int n, long sides, int count, int width, int run)
{
    local twofold scratch[GROUP_SIZE];
    const long entries = systems * sides * (n + 1), pitch = SUMS_PITCH(n, CPU_KERNELS);
    const int me = local_index() & (width - 1);
    const long first = item_index() / width * run;
    long task = min(first, entries - 1) / (n + 1), side = task % sides;
    int j = (int)(min(first, entries - 1) % (n + 1)), turn = 0;
    vectors v = vectors_of(work + work_offset, n, sides, task / sides, side);
    do {
        twofold total =
            total_sums(sums + sums_offset + task * count * 2 * pitch, n, j, me, width, count);
#if GROUP_SIZE > 1
        TEAM_REDUCE(total, twofold_add, scratch, width);
#endif
        if (me == 0 && first + turn < entries) {
            v.gradient[j] = v.step[j] = twofold_value(total);
            if (side == 0 && j < n)
                v.probe_gradient[j] = v.probe_step[j] = weigh_probe(&v, j);
        }
#if CPU_KERNELS /* a GPU's runs have one entry */
        if (first + turn + 1 < entries && ++j > n) {
            j = 0;
            side = ++task % sides;
            v = vectors_of(work + work_offset, n, sides, task / sides, side);
        }
#endif
    } while (++turn < run);
}

INLINE verdict recall(global const real *facts, global const real *history)
{
    verdict v;
    v.state = r_equal(facts[FACT_STATE], R(STATE_REFINING)) ? STATE_REFINING : STATE_SOLVED;
    v.steps = (int)r_to_float(facts[FACT_STEPS]);
    v.unrefined = false;
    v.condition = facts[FACT_CONDITION];
    v.residual = R(0);
    v.inverse_norm = history[0];
    v.last_change = history[1];
    v.last_energy = history[2];
    v.last_residual = history[3];
    return v;
}

/* Where the vectors are too long for one group, `slices` groups measure each side's before
 * `correct` runs, and make its move afterwards. */
KERNEL measure_slices(ROWS_PARAMETERS, global scalar *work, long work_offset, global real *shares,
                      long shares_offset, int slices, judge_settings settings)
{
    local measures scratch[GROUP_SIZE];
    const long task = group_index() / slices, system = task / layout.sides,
               side = task % layout.sides;
    const system_rows rows = ROWS_OF(system);
    const vectors v = vectors_of(work + work_offset, layout.columns, layout.sides, system, side);
    const int stride = slices * GROUP_SIZE;
    measures m = measure(&rows, side, &v, settings, (int)(item_index() % stride), stride);
    GROUP_REDUCE(m, measures_join, scratch);
    if (local_index() == 0)
        ((global measures *)(shares + shares_offset))[group_index()] = m;
}

INLINE void move_entries(const system_rows *s, long side, const vectors *v, move chosen, int first,
                         int stride, global scalar *x, long x_stride)
{
    for (long j = first; j < s->layout.columns; j += stride)
        x[j * x_stride] = make_move(s, side, v, chosen, (int)j);
}

KERNEL move_slices(ROWS_PARAMETERS, global scalar *work, long work_offset, global scalar *x,
                   long x_offset, stack_layout x_layout, global const int *moves, long moves_offset,
                   int slices)
{
    const long task = group_index() / slices, system = task / layout.sides,
               side = task % layout.sides;
    const system_rows rows = ROWS_OF(system);
    const vectors v = vectors_of(work + work_offset, layout.columns, layout.sides, system, side);
    const int stride = slices * GROUP_SIZE;
    x += x_offset + system * x_layout.system_stride + side * x_layout.column_stride;
    move_entries(&rows, side, &v, (move)moves[moves_offset + task], (int)(item_index() % stride),
                 stride, x, x_layout.row_stride);
}

INLINE measures join_slices(global const measures *shares, int slices)
{
    measures total = measures_of_none();
    for (int slice = local_index(); slice < slices; slice += GROUP_SIZE)
        total = measures_join(total, shares[slice]);
    return total;
}

/* One group judges and moves each side of each system. Of its rows, only the exponents are read.
 * The ranks and conditions are a pseudo-inverse's, and `known_stride` is 0 if one serves all. */
KERNEL correct(ROWS_PARAMETERS, global scalar *work, long work_offset, global scalar *x,
               long x_offset, stack_layout x_layout, global real *facts, long facts_offset,
               global real *history, long history_offset, global const int *ranks,
               long ranks_offset, global const real *conditions, long conditions_offset,
               long known_stride, global const real *shares, long shares_offset, global int *moves,
               long moves_offset, int slices, int pass, judge_settings settings, real tolerance,
               real limit)
{
    local measures scratch[GROUP_SIZE];
    const long task = group_index(), system = task / layout.sides, side = task % layout.sides;
    const int n = (int)layout.columns, me = local_index();
    const system_rows rows = ROWS_OF(system);
    const vectors v = vectors_of(work + work_offset, n, layout.sides, system, side);
    facts += facts_offset + task * FACT_COUNT;
    history += history_offset + task * HISTORY_COUNT;
    measures m =
        slices > 1
            ? join_slices((global const measures *)(shares + shares_offset) + task * slices, slices)
            : measure(&rows, side, &v, settings, me, GROUP_SIZE);
    GROUP_REDUCE(m, measures_join, scratch);

    const bool pseudo = settings.pseudo_inverse;
    const real squares = s_real(v.gradient[n]);
    const real known = pseudo ? conditions[conditions_offset + system * known_stride] : R(1);
    verdict judged = pass == 0 ? judge_system(m, squares, layout.scaled, settings, tolerance, known)
                               : recall(facts, history);
    barrier(CLK_GLOBAL_MEM_FENCE);
    const bool finished = pass > 0 && judged.state != STATE_REFINING;
    const move chosen = judge_step(&judged, m, squares, pass, settings, limit);
    x += x_offset + system * x_layout.system_stride + side * x_layout.column_stride;
    if (slices > 1 && me == 0)
        moves[moves_offset + task] = chosen;
    if (finished)
        return;
    if (slices == 1)
        move_entries(&rows, side, &v, chosen, me, GROUP_SIZE, x, x_layout.row_stride);
    if (me == 0) {
        write_facts(&judged, pseudo ? n - ranks[ranks_offset + system * known_stride] : 0,
                    b_exponent(&rows, side), facts);
        history[0] = judged.inverse_norm;
        history[1] = judged.last_change;
        history[2] = judged.last_energy;
        history[3] = judged.last_residual;
    }
}

/* The (systems, columns, sides) standard errors, from the norms of the rows of inverse(R).
 * `per_freedom` is 1 / sqrt(m - n). */
KERNEL standard_errors(ROWS_PARAMETERS, global const real *norms, long norms_offset,
                       global const real *facts, long facts_offset, global real *out,
                       long out_offset, real per_freedom, int run)
{
    const long n = layout.columns, sides = layout.sides;
    for (long at = item_index() * run; at < run_end(layout.systems * n * sides, run); at++) {
        const long system = at / (n * sides), side = at % sides;
        const int j = (int)(at / sides % n);
        const system_rows rows = ROWS_OF(system);
        global const real *mine = facts + facts_offset + (system * sides + side) * FACT_COUNT;
        const real residual = r_mul(mine[FACT_RESIDUAL], r_two_to(-b_exponent(&rows, side)));
        const real error = r_mul(r_mul(residual, per_freedom), norms[norms_offset + at / sides]);
        out[out_offset + at] = r_is_zero(mine[FACT_NULLITY])
                                   ? s_real(unscale(&rows, side, j, s_from_real(error)))
                                   : R(NAN);
    }
}
