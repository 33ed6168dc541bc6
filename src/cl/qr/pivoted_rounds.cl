/* Pivoting on a CPU, in rounds that each pass once over the matrix. A round moves the best columns
 * into a window, and takes its steps among them alone. Merits only fall, so the best that stayed
 * outside bounds all the others, and the round ends when the window has nothing near that bound.
 *
 * `firsts` and `ends` hold the steps of each matrix's latest round. */
#define NEAR_ENOUGH R(0.875f)

INLINE long window_end(const pivoting *p, long first)
{
    return min(first + PIVOT_WINDOW, p->layout.count);
}

INLINE void swap_columns(const pivoting *p, long c, long d)
{
    global scalar *x = COLUMN(p, c), *y = COLUMN(p, d);
    for (long i = 0; i < p->layout.length; i++) {
        const scalar displaced = x[i];
        x[i] = y[i];
        y[i] = displaced;
    }
    swap_facts(p, c, d);
}

/* Keeps the chosen columns in their order, and returns the best merit that is left outside. */
INLINE real fill_window(const pivoting *p, long first)
{
    if (p->layout.rule == PIVOT_NONE || window_end(p, first) == p->layout.count)
        return R(-1);
    real merits[PIVOT_WINDOW + 1]; /* the best, in falling order */
    for (int i = 0; i <= PIVOT_WINDOW; i++)
        merits[i] = R(-1);
    for (long c = first; c < p->layout.count; c++) {
        const real merit = FACT(p, COLUMN_MERIT, c);
        for (int i = PIVOT_WINDOW; i >= 0 && r_less(merits[i], merit); i--) {
            merits[min(i + 1, PIVOT_WINDOW)] = merits[i];
            merits[i] = merit;
        }
    }
    const real outside = merits[PIVOT_WINDOW];
    int ties = 0; /* the places for columns that are no better than that, which go to the last */
    for (int i = 0; i < PIVOT_WINDOW; i++)
        ties += r_equal(merits[i], outside);
    long tied_from = p->layout.count, place = first;
    while (ties > 0 && tied_from > first)
        ties -= r_equal(FACT(p, COLUMN_MERIT, --tied_from), outside);
    for (long c = first; c < p->layout.count; c++) {
        const real merit = FACT(p, COLUMN_MERIT, c);
        if (r_less(outside, merit) || (c >= tied_from && r_equal(merit, outside)))
            swap_columns(p, place++, c);
    }
    return outside;
}

KERNEL start_round(PIVOTING_PARAMETERS, global long *firsts, long firsts_offset, global long *ends,
                   long ends_offset)
{
    local scalar scratch[GROUP_SIZE];
    const pivoting p = PIVOTING_OF(group_index());
    const long first = ends[ends_offset + group_index()], window = window_end(&p, first);
    const real outside = first < layout.steps ? fill_window(&p, first) : R(-1);
    long j = first;
    for (; j < min(window, layout.steps); j++) {
        const candidate best = my_best(&p, j, window);
        if (j > first && r_less(R(0), outside) && r_less(best.merit, r_mul(NEAR_ENOUGH, outside)))
            break;
        take_step(&p, j, best, scratch);
        for (long c = j + 1; c < window; c++)
            advance_column(&p, c, j, j + 1, scratch);
    }
    firsts[firsts_offset + group_index()] = first;
    ends[ends_offset + group_index()] = j;
}

/* Applies the round's steps to the columns beyond its window. Those before `from` are not. */
KERNEL finish_round(PIVOTING_PARAMETERS, global const long *firsts, long firsts_offset,
                    global const long *ends, long ends_offset, long from)
{
    local scalar scratch[GROUP_SIZE];
    const long later = layout.count - from, system = group_index() / later;
    const pivoting p = PIVOTING_OF(system);
    const long c = from + group_index() % later;
    const long first = firsts[firsts_offset + system], end = ends[ends_offset + system];
    if (first < end && c >= window_end(&p, first))
        advance_column(&p, c, first, end, scratch);
}
