/* A whole solve in one launch, by one team for each system: the factorisation, the rank check and
 * refinement. Only x and the facts reach global memory. */
#include "lstsq/fold.cl"

#define WORK local
#define TEAMS (GROUP_SIZE / TEAM)
#define PITCH WIDTH /* at least columns + 1 */

typedef struct {
    local const scalar *entries;
    int width;
} upper;

INLINE scalar upper_entry(const upper *r, int i, int j)
{
    return r->entries[triangle_row(i, r->width) + j];
}

#include "lstsq/judge.cl"
#include "lstsq/residual.cl"

/* The residual's lanes. Their number is fixed by the widest system, so that the sums fit. */
#define SUM_LANES (TEAM / WIDTH > 1 ? TEAM / WIDTH : 1)
#define SHARERS (TEAM >= 64 ? 4 : TEAM >= 16 ? 2 : 1)

typedef struct {
    residual_scratch residual;
    scalar vectors[VECTOR_COUNT(1) * PITCH];
    scalar sums[SUM_LANES * 2 * SUMS_PITCH(WIDTH, CPU_KERNELS)];
    real reciprocals[WIDTH]; /* of R's diagonal */
} solve_scratch;

/* Where barriers part them, the two kinds of scratch overlap. Each team's starts at a multiple of
 * 16 bytes. */
#define PACKS_OF(type) (((sizeof(type) + 15) / 16 * 16 + sizeof(pack) - 1) / sizeof(pack))
#define SOLVE_AT (GROUP_SIZE == 1 ? PACKS_OF(fold_scratch) : 0)
#define SOLVE_END (SOLVE_AT + PACKS_OF(solve_scratch))
#define SCRATCH_SIZE (SOLVE_END > PACKS_OF(fold_scratch) ? SOLVE_END : PACKS_OF(fold_scratch))

/* Applies inverse(R), or its adjoint, to a vector and to the probe that follows it. An entry is
 * divided by the diagonal when it is used, and for good only at the end. */
INLINE void substitute(const upper *r, local const real *reciprocals, int n, bool adjoint, int me,
                       local scalar *x)
{
    local scalar *probe = x + PITCH;
    team_barrier();
    int turn = 0;
    do {
        const int j = adjoint ? turn : n - 1 - turn;
        const real factor = r_neg(reciprocals[j]);
        const scalar x_j = s_scale(x[j], factor), probe_j = s_scale(probe[j], factor);
        for (int i = (adjoint ? j + 1 : 0) + me; i < (adjoint ? n : j); i += TEAM) {
            const scalar entry = adjoint ? s_conj(upper_entry(r, j, i)) : upper_entry(r, i, j);
            x[i] = s_mad(entry, x_j, x[i]);
            probe[i] = s_mad(entry, probe_j, probe[i]);
        }
        team_barrier();
    } while (++turn + 1 < n);
    for (int j = me; j < n; j += TEAM) {
        x[j] = s_scale(x[j], reciprocals[j]);
        probe[j] = s_scale(probe[j], reciprocals[j]);
    }
    team_barrier();
}

INLINE void survey(const upper *r, int n, bool power_method, int me, local solve_scratch *scratch)
{
    const vectors v = vectors_at(scratch->vectors, PITCH, 1, 0);
    for (int j = me; j < n; j += TEAM) {
        v.norms[j] = s_from_real(column_norm(r, j));
        scratch->reciprocals[j] = r_div(R(1), s_real(upper_entry(r, j, j)));
    }
    int step = 0;
    do {
        for (int j = me; j < n && power_method; j += TEAM)
            power_step(r, &v, n, step, j);
        team_barrier();
    } while (++step < POWER_STEPS);
}

INLINE void compute_step(const system_rows *rows, int side, const upper *r, const vectors *v,
                         int me, local solve_scratch *scratch)
{
    const int n = (int)rows->layout.columns;
    const residual_split split = {SHARERS, SUM_LANES};
    add_residuals(rows, side, 0, rows->layout.rows, split, true, me, v->estimate, scratch->sums,
                  &scratch->residual);
    team_barrier();
    for (int j = me; j <= n; j += TEAM) {
        v->gradient[j] = v->step[j] =
            twofold_value(total_sums(scratch->sums, n, j, 0, 1, SUM_LANES));
        if (j < n)
            v->probe_gradient[j] = v->probe_step[j] = weigh_probe(v, j);
    }
    substitute(r, scratch->reciprocals, n, true, me, v->step);
    substitute(r, scratch->reciprocals, n, false, me, v->step);
}

/* `x` is (systems, columns, sides), and `facts` (systems, sides, FACT_COUNT). */
KERNEL solve_small(ROWS_PARAMETERS, global scalar *x, long x_offset, global real *facts,
                   long facts_offset, judge_settings settings, real tolerance, real limit)
{
    local scalar triangles[TEAMS][TRIANGLE_SIZE] __attribute__((aligned(64)));
    local pack scratches[TEAMS][SCRATCH_SIZE] __attribute__((aligned(64)));
    local int latest_wish; /* the latest round after which some team wanted another */
    const int team = local_index() / TEAM, me = local_index() % TEAM;
    const int n = (int)layout.columns, sides = (int)layout.sides;
    const long task = group_index() * TEAMS + team, system = min(task, layout.systems - 1);
    const system_rows rows = ROWS_OF(system);
    local solve_scratch *scratch = (local solve_scratch *)(scratches[team] + SOLVE_AT);
    if (local_index() == 0)
        latest_wish = -1;
    fold_rows(&rows, 0, layout.rows, layout.rows, n, me, triangles[team],
              (local fold_scratch *)scratches[team]);
    const upper r = {triangles[team], n + sides};
    survey(&r, n, settings.power_method, me, scratch);

    const vectors v = vectors_at(scratch->vectors, PITCH, 1, 0);
    int side = 0;
    do {
        for (int j = me; j < n; j += TEAM) {
            v.estimate[j] = upper_entry(&r, j, n + side);
            v.probe_estimate[j] = probe_entry(j);
        }
        substitute(&r, scratch->reciprocals, n, false, me, v.estimate);
        verdict judged;
        int pass = 0;
        do {
            compute_step(&rows, side, &r, &v, me, scratch);
            /* Every work-item measures all, which spares the team a reduction. */
            const measures m = measure(&rows, side, &v, settings, 0, 1);
            const real squares = s_real(v.gradient[n]);
            if (pass == 0)
                judged = judge_system(m, squares, layout.scaled, settings, tolerance, R(1));
            const move chosen = judge_step(&judged, m, squares, pass, settings, limit);
            team_barrier();
            for (int j = me; j < n; j += TEAM) {
                const scalar entry = make_move(&rows, side, &v, chosen, j);
                if (task == system)
                    x[x_offset + (system * n + j) * sides + side] = entry;
            }
            if (judged.state == STATE_REFINING && me == 0)
                atomic_max(&latest_wish, side * MAX_REFINEMENTS + pass);
            team_barrier();
        } while (latest_wish == side * MAX_REFINEMENTS + pass++);
        if (task == system && me == 0)
            write_facts(&judged, 0, b_exponent(&rows, side),
                        facts + facts_offset + (system * sides + side) * FACT_COUNT);
    } while (++side < sides);
}
