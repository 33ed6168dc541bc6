/* The least or greatest key, or the first index at which it is found. NaN beats every number. */
#include "reduce/lanes.cl"

#define SEEKS_LEAST \
    (OPERATION == REDUCE_MIN || OPERATION == REDUCE_ARGMIN || OPERATION == REDUCE_NORM_MINUS_INF)
#define BY_PART_SUM (OPERATION == REDUCE_IAMAX)
#define BY_MAGNITUDE (OPERATION == REDUCE_NORM_INF || OPERATION == REDUCE_NORM_MINUS_INF)
#define COMPLEX_KEY (IS_COMPLEX && !BY_PART_SUM && !BY_MAGNITUDE)

#if !SEEKS_LEAST && (BY_PART_SUM || BY_MAGNITUDE)
#define WORST W(0)
#elif !IS_INTEGER
#define WORST W(SEEKS_LEAST ? INFINITY : -INFINITY)
#elif DTYPE == I32
#define WORST W(SEEKS_LEAST ? INT_MAX : INT_MIN)
#elif DTYPE == I64
#define WORST W(SEEKS_LEAST ? LONG_MAX : LONG_MIN)
#else
#define WORST W(SEEKS_LEAST ? ULONG_MAX : 0)
#endif

/* Padding never wins: at best it ties with the start of its run, which has a lower index. */
#define PADDING make_values(WORST, WORST)

typedef struct {
    values key;
#if GIVES_INDEX
    longs index;
#endif
} state;

INLINE state identity(void)
{
    state s;
    s.key = PADDING;
#if GIVES_INDEX
    s.index = LONG_MAX;
#endif
    return s;
}

INLINE values key_of(values x)
{
#if BY_MAGNITUDE
    return make_values(magnitude(x), WORST);
#else
    return make_values(BY_PART_SUM ? part_sum(x) : x.re, COMPLEX_KEY ? x.im : WORST);
#endif
}

INLINE mask is_ahead(reals x, reals y)
{
    return SEEKS_LEAST ? w_less(x, y) : w_less(y, x);
}

INLINE mask beats(values x, values y)
{
#if COMPLEX_KEY
    const mask ahead = is_ahead(x.re, y.re) || (w_equal(x.re, y.re) && is_ahead(x.im, y.im));
    return (ahead || has_nan(x)) && !has_nan(y);
#elif GIVES_INDEX
    return is_ahead(x.re, y.re) || (w_is_nan(x.re) && !w_is_nan(y.re));
#else
    return is_ahead(x.re, y.re) || w_is_nan(x.re);
#endif
}

INLINE state merge(state a, state b, const constants *given)
{
#if GIVES_INDEX
    const mask earlier = w_words(b.index < a.index);
    const mask takes_b = beats(b.key, a.key) || (earlier && !beats(a.key, b.key));
    a.index = w_longs(takes_b) ? b.index : a.index;
#else
    const mask takes_b = beats(b.key, a.key);
#endif
    a.key = choose(takes_b, b.key, a.key);
    return a;
}

INLINE state absorb(state s, const values *block, block_indices indices, const constants *given)
{
    state best;
    words place = 0;
    best.key = key_of(block[0]);
    UNROLL
    for (int j = 1; j < BLOCK; j++) {
        const values key = key_of(block[j]);
        const mask wins = beats(key, best.key);
        best.key = choose(wins, key, best.key);
        place = wins ? (words)j : place;
    }
#if GIVES_INDEX
    const int chunk = CPU_KERNELS ? 1 : CHUNK;
    best.index =
        indices.first + w_longs(place / chunk * indices.spread + place % chunk) * indices.step;
#endif
    return merge(s, best, given);
}

INLINE state half_of(state s, bool odd)
{
    s.key = make_values(HALF(reals, s.key.re, odd), HALF(reals, s.key.im, odd));
#if GIVES_INDEX
    s.index = HALF(longs, s.index, odd);
#endif
    return s;
}

INLINE values finish(state s, const constants *given)
{
    return make_values(s.key.re, COMPLEX_KEY ? s.key.im : W(0));
}
