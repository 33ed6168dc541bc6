#include "variants.h"

#include <math.h>
#include <string.h>

/* The elements in the largest array of a survey's small work. */
enum { SURVEY_SMALL = 3000 };

static uint64_t counter;

void variants_seed(uint64_t seed)
{
    counter = scramble(seed);
}

static int below(int limit)
{
    return (int)(scramble(++counter) % (uint64_t)limit);
}

static double uniform(void)
{
    return below(1 << 30) * 0x1p-30;
}

/* Within a fifth of the extent. */
static int64_t odd_near(int64_t extent)
{
    return (int64_t)((double)extent * (0.8 + 0.4 * uniform())) | 1;
}

void variants_add_neighbours(case_list *list, const bench_case *row)
{
    problem p;
    problem_from(&row->work, &p);
    if (row->goal.kind > GOAL_SPEED_AND_ERROR)
        return;
    int matrices = 0;
    while (matrices < p.operand_count && p.operands[matrices].shape.rank - !!p.work.batch >= 2)
        matrices++;
    for (int mix = 0; mix < (matrices ? 1 << matrices : 2); mix++) {
        work w = row->work;
        for (int i = 0; i < w.size_count; i++)
            w.sizes[i] = odd_near(w.sizes[i]);
        if (w.operation->routine == ROUTINE_GELS && w.sizes[0] < w.sizes[1])
            w.sizes[0] = w.sizes[1];
        w.batch = w.batch ? odd_near(w.batch) : 0;
        for (int i = 0; i < matrices; i++)
            w.layouts[i] = mix >> i & 1 ? LAYOUT_TRANSPOSED : LAYOUT_ROW_MAJOR;
        char id[sizeof row->id] = "";
        append(id, sizeof id, "%s.%d", row->id, mix + 1);
        cases_add(list, id, w, row->goal);
    }
}

static bool fits(const work *w, double cap)
{
    problem p;
    problem_from(w, &p);
    const bool slow = dtype_is_integer(w->dtype) || w->operation->family == FAMILY_OPERATOR_NORM;
    return p.largest_array <= cap && p.flops <= (slow ? 0.05 : 0.5) * cap * sqrt(cap);
}

/* Raises all sizes to one power under 1, which keeps a thin shape thin. */
bool variants_shrink(work *w, double cap)
{
    const work whole = *w;
    int step = 0;
    while (!fits(w, cap) && step < 2000) {
        const double power = pow(0.995, ++step);
        for (int i = 0; i < w->size_count; i++)
            w->sizes[i] = llround(pow((double)whole.sizes[i], power));
        w->batch = llround(pow((double)whole.batch, power));
    }
    return step > 0;
}

/* Appends the letters in a random order. */
static void append_shuffled(work *w, const char *letters, const char *after)
{
    char term[MAX_AXES + 1] = "";
    for (int i = 0; letters[i]; i++) {
        const int place = below(i + 1);
        term[i] = term[place];
        term[place] = letters[i];
    }
    append(w->labels, sizeof w->labels, "%s%s", term, after);
}

/* Each label of a contraction is in both operands, or in one and the result, or in all three. */
static void draw_contraction(work *w)
{
    char terms[3][MAX_AXES + 1] = {""};
    w->size_count = 3 + below(4);
    for (int i = 0; i < w->size_count; i++) {
        const int absent = i < 3 ? i : below(4);
        for (int term = 0; term < 3; term++)
            if (term != absent)
                append(terms[term], sizeof terms[term], "%c", 'a' + i);
    }
    append_shuffled(w, terms[0], ",");
    append_shuffled(w, terms[1], "->");
    append_shuffled(w, terms[2], "");
}

static void draw_labels(work *w)
{
    const operation *op = w->operation;
    char all[5] = "", some[5] = "";
    w->size_count = 1 + below(4);
    for (int i = 0, dropped = below(w->size_count); i < w->size_count; i++) {
        append(all, sizeof all, "%c", 'a' + i);
        if (i != dropped && below(3))
            append(some, sizeof some, "%c", 'a' + i);
    }
    if (op->family == FAMILY_REDUCTION) {
        append(w->labels, sizeof w->labels, "%s->%s", all, some);
    } else if (!strcmp(op->name, "copy")) {
        append(w->labels, sizeof w->labels, "%s->", all);
        append_shuffled(w, all, "");
    } else if (op->inputs == 2 && op->start == START_UNREAD && below(2)) {
        append(w->labels, sizeof w->labels, "%s,%s->%s", all, some, all);
    }
}

/* For an operation with fixed forms: a number of sizes that one of them takes. */
static void draw_size_count(work *w)
{
    problem p;
    do
        w->size_count = 1 + below(3);
    while (problem_from(w, &p));
}

static void draw_layouts(work *w)
{
    problem p;
    problem_from(w, &p);
    for (int i = 0; i < p.operand_count; i++)
        w->layouts[i] = (p.operands[i].shape.rank < 2 ? "NNNNNNNNPS" : "NNNNNTTTPS")[below(10)];
}

/* The floating dtypes come first, and the usual ones twice. */
enum { FLOATING_DTYPES = 7 };
static const ocla_dtype dtypes[] = {OCLA_F32,  OCLA_F64, OCLA_F32, OCLA_F64, OCLA_F16, OCLA_C64,
                                    OCLA_C128, OCLA_I8,  OCLA_U8,  OCLA_I16, OCLA_I32, OCLA_I64};

/* Work whose largest array has at most `cap` elements. */
static work draw_work(const operation *op, ocla_dtype dtype, double cap)
{
    static const double powers[] = {2, 2, 1, INFINITY, 3, 0.5, -INFINITY};
    work w = {op, dtype, .sizes = {1, 1, 1}, .p = 2};
    if (op->forms[0])
        draw_size_count(&w);
    else
        (op->inputs ? draw_labels : draw_contraction)(&w);
    if (op->family == FAMILY_OPERATOR_NORM || !strcmp(op->name, "norm"))
        w.p = powers[below(op->family == FAMILY_OPERATOR_NORM ? 4 : LENGTH(powers))];
    if (!strcmp(op->name, "cast"))
        w.to = dtypes[below(FLOATING_DTYPES)];
    for (int i = 0; i < 2 - (op->inputs == 1) && op->family != FAMILY_TRANSFER; i++)
        w.layouts[i] = "NNNNNTTTPS"[below(10)];

    for (int i = 0; i < w.size_count; i++)
        w.sizes[i] = llround(exp2(w.size_count == 1 ? 40 : 8 + 32 * uniform()));
    for (int i = 1; i < w.size_count && !strcmp(op->name, "accumulate"); i++)
        w.sizes[0] = w.sizes[i] > w.sizes[0] ? w.sizes[i] : w.sizes[0]; /* it is for tall systems */
    if (op->batched && below(3))
        w.batch = llround(exp2(8 + 32 * uniform()));
    variants_shrink(&w, cap);
    if (op->family != FAMILY_TRANSFER)
        draw_layouts(&w);
    return w;
}

static bool add_if_matching(case_list *list, const regex_t *pattern, char letter, int number,
                            work w)
{
    if (regexec(pattern, work_format(&w).text, 0, NULL, 0) != 0)
        return false;
    char id[16] = "";
    append(id, sizeof id, "%c%d", letter, number);
    cases_add(list, id, w, (goal){0});
    return true;
}

void variants_add_sweep(case_list *list, int count, const regex_t *pattern, double cap)
{
    for (int added = 0, misses = 0; added < count;) {
        const operation *op = &operations[below(operation_count)];
        const ocla_dtype dtype =
            dtypes[below(op->floating_only ? FLOATING_DTYPES : LENGTH(dtypes))];
        const double size = fmin(cap, 1000 * pow(cap / 1000, sqrt(uniform())));
        if (add_if_matching(list, pattern, 'X', added + 1, draw_work(op, dtype, size))) {
            added++;
            misses = 0;
        } else if (++misses == 20000) {
            quit(EXIT_USAGE, "--match fits none of the work that a sweep draws");
        }
    }
}

void variants_add_survey(case_list *list, const regex_t *pattern, double cap)
{
    const double sizes[] = {fmin(cap, SURVEY_SMALL), cap};
    int number = 0;
    for (ocla_dtype dtype = OCLA_F16; (int)dtype < DTYPE_LIMIT; dtype++)
        for (const operation *op = operations; op < operations + operation_count; op++)
            for (int i = 0; i < LENGTH(sizes) && !(op->floating_only && dtype_is_integer(dtype));
                 i++)
                add_if_matching(list, pattern, i ? 'Z' : 'Y', number++ / 2 + 1,
                                draw_work(op, dtype, sizes[i]));
}
