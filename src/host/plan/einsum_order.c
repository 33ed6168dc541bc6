#include "plan/einsum.h"

#include <math.h>
#include <string.h>

/* Writing an element and reading it back takes about as long as this many multiplications, and
 * weighing one split of the exhaustive search about as long as the second. */
enum { TRAFFIC_COST = 32, SEARCH_COST = 1000, MAX_SEARCHED_OPERANDS = 10 };

static label_set either(label_set a, label_set b)
{
    return (label_set){{a.words[0] | b.words[0], a.words[1] | b.words[1]}};
}

static label_set both(label_set a, label_set b)
{
    return (label_set){{a.words[0] & b.words[0], a.words[1] & b.words[1]}};
}

static double size_of(const einsum_spec *spec, label_set set)
{
    double size = 1;
    for (int word = 0; word < 2; word++) {
        const int64_t *extent = spec->extents + 64 * word;
        for (uint64_t bits = set.words[word]; bits; bits >>= 1, extent++)
            if (bits & 1)
                size *= (double)*extent;
    }
    return size;
}

static double step_cost(const einsum_spec *spec, label_set left, label_set right, label_set kept)
{
    return size_of(spec, either(left, right)) + TRAFFIC_COST * size_of(spec, kept);
}

/* The labels that at least one, two and three of the output and the places have. */
typedef struct label_census {
    label_set once, twice, thrice;
} label_census;

static label_census take_census(label_set output, const label_set *places, int count)
{
    label_census census = {.once = output};
    for (int i = 0; i < count; i++) {
        census.thrice = either(census.thrice, both(census.twice, places[i]));
        census.twice = either(census.twice, both(census.once, places[i]));
        census.once = either(census.once, places[i]);
    }
    return census;
}

/* Every label of a place is needed by some other, so a pair loses only those that it alone shares.
 */
static label_set kept_by_pair(label_set left, label_set right, const label_census *census)
{
    const label_set unshared = {{left.words[0] ^ right.words[0], left.words[1] ^ right.words[1]}};
    return either(unshared, both(both(left, right), census->thrice));
}

typedef enum greed { SHRINK_MOST, COST_LEAST } greed;

static double score_of(const einsum_spec *spec, greed aim, label_set left, label_set right,
                       label_set kept)
{
    return aim == COST_LEAST ? step_cost(spec, left, right, kept)
                             : size_of(spec, kept) - size_of(spec, left) - size_of(spec, right);
}

/* The pair with the least score; outer products wait until nothing else is left. */
static einsum_step greedy_step(const einsum_spec *spec, greed aim, label_set output,
                               const label_set *places, const bool *taken)
{
    const label_census census = take_census(output, places, spec->count);
    einsum_step best = {0};
    bool best_is_outer = true;
    double best_score = 0;
    for (int left = 0; left < spec->count; left++) {
        for (int right = left + 1; right < spec->count && !taken[left]; right++) {
            const label_set shared = both(places[left], places[right]);
            const bool is_outer = (shared.words[0] | shared.words[1]) == 0;
            if (taken[right] || is_outer > best_is_outer)
                continue;
            const label_set kept = kept_by_pair(places[left], places[right], &census);
            const double score = score_of(spec, aim, places[left], places[right], kept);
            if (best.right == 0 || is_outer < best_is_outer || score < best_score) {
                best = (einsum_step){left, right, kept};
                best_is_outer = is_outer;
                best_score = score;
            }
        }
    }
    return best;
}

static void order_greedily(const einsum_spec *spec, greed aim, label_set output,
                           einsum_order *order)
{
    label_set places[OCLA_MAX_OPERANDS];
    bool taken[OCLA_MAX_OPERANDS] = {false};
    memcpy(places, order->kept, (size_t)spec->count * sizeof places[0]);
    order->cost = 0;
    for (int i = 0; i + 1 < spec->count; i++) {
        const einsum_step step = order->steps[i] = greedy_step(spec, aim, output, places, taken);
        order->cost += step_cost(spec, places[step.left], places[step.right], step.kept);
        places[step.left] = step.kept;
        places[step.right] = (label_set){{0}};
        taken[step.right] = true;
    }
}

/* The cheapest way to contract a subset of the operands into one value. */
typedef struct subset_plan {
    label_set kept;
    double cost;
    unsigned left; /* the part with the subset's first operand; 0 for a single operand */
} subset_plan;

static int first_of(unsigned subset)
{
    int index = 0;
    while (!(subset >> index & 1))
        index++;
    return index;
}

/* Lists each subset's step after those of its parts, by filling the list from the end. */
static void list_steps(const subset_plan *plans, int count, einsum_order *order)
{
    unsigned pending[MAX_SEARCHED_OPERANDS] = {(1U << count) - 1};
    for (int depth = 1; depth > 0;) {
        const unsigned subset = pending[--depth], left = plans[subset].left, right = subset ^ left;
        if (left == 0)
            continue;
        order->steps[--count - 1] =
            (einsum_step){first_of(left), first_of(right), plans[subset].kept};
        pending[depth++] = left;
        pending[depth++] = right;
    }
}

/* Tries every split of every subset, smaller subsets first: about 3^count / 2 splits. */
static void order_exhaustively(const einsum_spec *spec, label_set output, einsum_order *order)
{
    subset_plan plans[1 << MAX_SEARCHED_OPERANDS];
    const unsigned all = (1U << spec->count) - 1;
    for (unsigned subset = 1; subset <= all; subset++) {
        label_set sides[2] = {output, {{0}}};
        for (int i = 0; i < spec->count; i++)
            sides[subset >> i & 1] = either(sides[subset >> i & 1], order->kept[i]);
        subset_plan best = {.kept = both(sides[0], sides[1])};
        const unsigned others = subset & (subset - 1);
        for (unsigned right = others; right; right = (right - 1) & others) {
            const subset_plan *a = &plans[subset ^ right], *b = &plans[right];
            const double cost = a->cost + b->cost + step_cost(spec, a->kept, b->kept, best.kept);
            if (best.left == 0 || cost < best.cost)
                best = (subset_plan){best.kept, cost, subset ^ right};
        }
        plans[subset] = best;
        order->cost = best.cost;
    }
    list_steps(plans, spec->count, order);
}

void einsum_choose_order(const einsum_spec *spec, const label_set *held, einsum_order *order)
{
    label_set output = {{0}};
    for (int axis = 0; axis < spec->output.rank; axis++)
        set_add(&output, spec->output.labels[axis]);
    const label_census census = take_census(output, held, spec->count);
    for (int i = 0; i < spec->count; i++)
        order->kept[i] = both(held[i], census.twice);
    order_greedily(spec, SHRINK_MOST, output, order);
    if (spec->count == 2)
        return;
    einsum_order other = *order;
    order_greedily(spec, COST_LEAST, output, &other);
    if (other.cost < order->cost)
        *order = other;
    if (spec->count <= MAX_SEARCHED_OPERANDS && order->cost > SEARCH_COST * pow(3, spec->count) / 2)
        order_exhaustively(spec, output, order);
}
