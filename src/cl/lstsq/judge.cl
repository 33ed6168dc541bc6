/* Judging a solution: its rank check, its condition estimate and its steps of refinement. With D
 * the norms of R's columns, all is measured in terms of R inverse(D) and D y, which do not depend
 * on the columns' units. The includer defines WORK, the address space of the vectors, and
 * upper_entry(r, i, j) for its type `upper`. */
#ifndef LSTSQ_JUDGE_CL
#define LSTSQ_JUDGE_CL

#include "lstsq/rows.cl"

#define EPSILON r_two_to(1 - REAL_DIGITS)

/* One right-hand side's view of the vectors that shared/lstsq.h lists. */
typedef struct {
    WORK scalar *estimate, *gradient, *step, *former;
    WORK scalar *probe_estimate, *probe_gradient, *probe_step, *norms, *left, *right;
} vectors;

INLINE vectors vectors_at(WORK scalar *all, long pitch, long sides, long side)
{
    vectors v;
    v.estimate = all + (VECTOR_ESTIMATE(sides) + side) * pitch;
    v.gradient = all + (VECTOR_GRADIENT(sides) + side) * pitch;
    v.step = all + (VECTOR_STEP(sides) + side) * pitch;
    v.former = all + (VECTOR_FORMER(sides) + side) * pitch;
    v.probe_estimate = all + (VECTOR_ESTIMATE(sides) + sides) * pitch;
    v.probe_gradient = all + (VECTOR_GRADIENT(sides) + sides) * pitch;
    v.probe_step = all + (VECTOR_STEP(sides) + sides) * pitch;
    v.norms = all + VECTOR_NORMS(sides) * pitch;
    v.left = all + VECTOR_LEFT(sides) * pitch;
    v.right = all + VECTOR_RIGHT(sides) * pitch;
    return v;
}

/* A fixed vector with no structure, whose entries have magnitudes from 1 to 2. */
INLINE scalar probe_entry(int i)
{
    uint bits = (uint)(i + 1) * 0x9e3779b9u;
    bits = (bits ^ bits >> 15) * 0x85ebca6bu;
    bits ^= bits >> 13;
    return s_from_real(r_from_float(as_float((bits & 0x807fffffu) | 0x3f800000u)));
}

/* The probe goes through inverse(R) with the solution, and then through inverse(R' R) with the
 * first step. This is the weighting between the two; its constant keeps the cube of the condition
 * number in range. */
INLINE scalar weigh_probe(const vectors *v, int j)
{
    const real norm = s_real(v->norms[j]);
    return s_scale(s_scale(v->probe_estimate[j], r_mul(norm, r_two_to(-REAL_DIGITS * 3 / 2))),
                   norm);
}

INLINE real column_norm(const upper *r, int j)
{
    real squares = R(0);
    for (int i = 0; i <= j; i++)
        squares = r_add(squares, s_abs2(upper_entry(r, i, j)));
    return r_sqrt(squares);
}

/* The power method takes three half steps, each of which gives entry j of a vector. `right` is
 * stored divided by D. */
INLINE void power_step(const upper *r, const vectors *v, int n, int step, int j)
{
    scalar sum = S(0);
    if (step == 1) {
        for (int i = j; i < n; i++)
            sum = s_mad(upper_entry(r, j, i), v->right[i], sum);
        v->left[j] = sum;
    } else {
        for (int i = 0; i <= j; i++)
            sum = s_mad(s_conj(upper_entry(r, i, j)), step == 0 ? probe_entry(i) : v->left[i], sum);
        v->right[j] = s_scale(sum, r_div(R(1), s_abs2(v->norms[j])));
    }
}

/* Sums of squares, and extremes, over the entries of the vectors: MEASURES_COUNT in all. */
typedef struct {
    real size, change, energy; /* |D y|^2, |D step|^2, and |R step|^2 = gradient' step */
    real probe_change, probe_energy, left, right;
    real smallest, largest; /* the least |D y|^2, and the greatest entry of x */
    real least_norm, greatest_norm;
} measures;

INLINE measures measures_of_none(void)
{
    const real zero = R(0), infinity = R(INFINITY);
    const measures none = {zero, zero,     zero, zero,     zero, zero,
                           zero, infinity, zero, infinity, zero};
    return none;
}

INLINE measures measures_join(measures x, measures y)
{
    x.size = r_add(x.size, y.size);
    x.change = r_add(x.change, y.change);
    x.energy = r_add(x.energy, y.energy);
    x.probe_change = r_add(x.probe_change, y.probe_change);
    x.probe_energy = r_add(x.probe_energy, y.probe_energy);
    x.left = r_add(x.left, y.left);
    x.right = r_add(x.right, y.right);
    x.smallest = r_min(x.smallest, y.smallest);
    x.largest = r_max(x.largest, y.largest);
    x.least_norm = r_min(x.least_norm, y.least_norm);
    x.greatest_norm = r_max(x.greatest_norm, y.greatest_norm);
    return x;
}

INLINE scalar unscale(const system_rows *s, long side, int j, scalar y)
{
    return s->layout.scaled ? s_ldexp(y, b_exponent(s, side) - a_exponent(s, j)) : y;
}

INLINE measures measure(const system_rows *s, long side, const vectors *v, judge_settings settings,
                        int first, int stride)
{
    measures total = measures_of_none();
    for (int j = first; j < (int)s->layout.columns; j += stride) {
        const real norm = s_real(v->norms[j]);
        measures one;
        one.size = one.smallest = s_abs2(s_scale(v->estimate[j], norm));
        one.change = s_abs2(s_scale(v->step[j], norm));
        one.energy = s_real(s_mul(s_conj(v->gradient[j]), v->step[j]));
        one.probe_change = s_abs2(s_scale(v->probe_step[j], norm));
        one.probe_energy = s_real(s_mul(s_conj(v->probe_gradient[j]), v->probe_step[j]));
        one.left = settings.power_method ? s_abs2(v->left[j]) : R(1);
        one.right = settings.power_method ? s_abs2(s_scale(v->right[j], norm)) : R(1);
        one.largest = s_largest_part(unscale(s, side, j, v->estimate[j]));
        one.least_norm = one.greatest_norm = norm;
        total = measures_join(total, one);
    }
    return total;
}

typedef struct {
    int state, steps;
    bool unrefined;
    real condition, residual;
    real inverse_norm;                            /* of R inverse(D) */
    real last_change, last_energy, last_residual; /* before the latest step */
} verdict;

typedef enum { MOVE_STAY, MOVE_STEP, MOVE_UNDO } move;

/* Whether the arithmetic on a column of this norm was safe without scaling. */
INLINE bool in_range(real norm)
{
    return r_less(r_two_to(IS_DOUBLE ? -250 : -14), norm) &&
           r_less(norm, r_two_to(IS_DOUBLE ? 250 : 30));
}

/* The first pass's verdict. `known` is a pseudo-inverse's condition number. */
INLINE verdict judge_system(measures m, real squares, bool scaled, judge_settings settings,
                            real tolerance, real known)
{
    verdict v = {STATE_REFINING, 0, false, known, R(0), known, R(INFINITY), R(INFINITY), R(0)};
    const real side_norm = r_sqrt(r_add(m.size, squares));
    if (!settings.pseudo_inverse) {
        const real grown = r_sqrt(r_div(m.probe_change, m.probe_energy));
        v.inverse_norm = r_max(grown, R(1));
        v.condition = r_mul(v.inverse_norm, r_max(r_sqrt(r_div(m.right, m.left)), R(1)));
        /* The estimate is from below, so it is given a margin. NaN fails these tests. */
        if (!r_less(r_mul(grown, tolerance), R(0.5f)) || !r_is_finite(side_norm))
            v.state = STATE_DOUBTFUL;
    }
    if (!scaled && !(in_range(m.least_norm) && in_range(m.greatest_norm) && in_range(side_norm)))
        v.state = STATE_OUT_OF_RANGE;
    v.unrefined = !settings.refine || !r_less(r_mul(v.inverse_norm, EPSILON), R(1));
    return v;
}

/* Decides what to do with the step just computed, and whether another pass is worth its cost.
 *
 * With k = |inverse(R)|, a step leaves an error of about k^2 eps |R step|, or with an R
 * from A' A, k times that and times the rounding of its long sums. That matters if it shows
 * in the smallest entry of y. Another step can lessen it only while |R step| is well above the
 * noise that rounding y makes. Where k eps is not small, convergence is not certain, and a second
 * pass checks the first. So it does after a pseudo-inverse's step that is larger than k eps
 * explains: the least norm is in the caller's units, so its own norm may be far above k. */
INLINE move judge_step(verdict *v, measures m, real squares, int pass, judge_settings settings,
                       real limit)
{
    const real size = r_sqrt(m.size), change = r_sqrt(m.change), energy = r_sqrt(r_abs(m.energy));
    const real residual = r_sqrt(squares), rate = r_mul(v->inverse_norm, EPSILON);
    const real noise = r_mul(EPSILON, r_mad(rate, residual, size));
    if (v->state != STATE_REFINING)
        return MOVE_STAY;
    const bool overflowed = !r_less_equal(m.largest, limit) || r_is_nan(size);
    v->state = overflowed ? STATE_OVERFLOWED : STATE_SOLVED;
    v->residual = residual;
    if (v->unrefined)
        return MOVE_STAY;
    if (!r_less(change, v->last_change) ||
        !r_less_equal(energy, r_mul(R(4), r_max(v->last_energy, noise)))) {
        if (pass == 0)
            return MOVE_STAY;
        v->residual = v->last_residual;
        v->steps--;
        return MOVE_UNDO;
    }
    const real loss = settings.from_gram ? r_mul(R(512), v->inverse_norm) : R(8);
    const real error = r_mul(r_mul(r_mul(loss, rate), v->inverse_norm), energy);
    const bool matters = r_less(r_mul(EPSILON, r_sqrt(m.smallest)), error) &&
                         r_less(r_mul(R(16), noise), energy) &&
                         r_less_equal(r_mul(R(2), change), v->last_change);
    const bool surprising =
        settings.pseudo_inverse && r_less(r_mul(r_mul(R(64), rate), size), change);
    const bool unsure = pass == 0 && (surprising || r_less(R(1.0f / 64), rate));
    if ((matters || unsure) && !overflowed && pass + 1 < MAX_REFINEMENTS)
        v->state = STATE_REFINING;
    v->last_change = change;
    v->last_energy = energy;
    v->last_residual = residual;
    v->residual = r_sqrt(r_max(r_sub(squares, m.energy), R(0))); /* by Pythagoras */
    v->steps++;
    return MOVE_STEP;
}

/* Makes the move on entry j, and returns that entry of x. */
INLINE scalar make_move(const system_rows *s, long side, const vectors *v, move chosen, int j)
{
    scalar y = v->estimate[j];
    if (chosen == MOVE_STEP) {
        v->former[j] = y;
        y = s_add(y, v->step[j]);
    } else if (chosen == MOVE_UNDO) {
        y = v->former[j];
    }
    v->estimate[j] = y;
    return unscale(s, side, j, y);
}

INLINE void write_facts(const verdict *v, int nullity, int exponent, global real *facts)
{
    facts[FACT_STATE] = r_from_float((float)v->state);
    facts[FACT_NULLITY] = r_from_long(nullity);
    facts[FACT_CONDITION] = v->condition;
    facts[FACT_RESIDUAL] = r_mul(v->residual, r_two_to(exponent));
    facts[FACT_STEPS] = r_from_float((float)v->steps);
    facts[FACT_UNREFINED] = v->unrefined ? R(1) : R(0);
}

#endif
