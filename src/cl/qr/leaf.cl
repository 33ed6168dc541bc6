/* What the panel kernels share: where a leaf lies, and the part of its factorisation whose cost
 * does not depend on its height. */
#ifndef QR_LEAF_CL
#define QR_LEAF_CL

#include "qr/reflector.cl"
#include "shared/panel.h"

#if IS_BUILT_IN && GROUP_SIZE > 1
#define UNROLL_IN_REGISTERS UNROLL
#else
#define UNROLL_IN_REGISTERS
#endif

#define PANEL_PARAMETERS                                                          \
    global scalar *head, long head_offset, global scalar *body, long body_offset, \
        global scalar *r, long r_offset, global scalar *t, long t_offset, panel_layout layout
#define PANEL_LEAF(index) \
    leaf_at(head + head_offset, body + body_offset, r + r_offset, t + t_offset, &layout, index)

typedef struct {
    global scalar *head, *body, *r, *t;
    const panel_layout *layout;
    int rows;
} leaf;

INLINE leaf leaf_at(global scalar *head, global scalar *body, global scalar *r, global scalar *t,
                    const panel_layout *layout, long index)
{
    const long system = index / layout->leaves, place = index - system * layout->leaves;
    const long least = layout->body_rows / layout->leaves;
    const long taller = layout->body_rows - least * layout->leaves;
    const leaf result = {head + system * layout->head.batch,
                         body + system * layout->body.batch +
                             (place * least + min(place, taller)) * layout->body.row,
                         r + system * layout->r.batch + place * layout->width * layout->r.row,
                         t + system * layout->t.batch + place * layout->width * layout->t.row,
                         layout,
                         layout->head_rows + (int)least + (place < taller)};
    return result;
}

INLINE global scalar *leaf_row(const leaf *l, int i)
{
    return i < l->layout->head_rows ? l->head + i * l->layout->head.row
                                    : l->body + (i - l->layout->head_rows) * l->layout->body.row;
}

/* What the steps so far have found. */
typedef struct {
    /* Above the diagonal, V'V; below it, the conjugate of V's top square. */
    scalar gram[WIDTH][WIDTH + 1];
    scalar tau[WIDTH], scale[WIDTH];
} leaf_history;

/* Columns beyond the panel's width count as zeros. */
INLINE void start_history(local leaf_history *history)
{
    for (int element = local_index(); element < WIDTH * WIDTH; element += GROUP_SIZE)
        history->gram[element / WIDTH][element % WIDTH] = S(0);
    for (int c = local_index(); c < WIDTH; c += GROUP_SIZE)
        history->tau[c] = history->scale[c] = S(0);
}

/* Step j's work on column c, given its entry in row j and the product of its rows below with those
 * of column j. Writes R[j][c], and returns the multiple of column j to add to those rows. Columns
 * before j hold reflectors, not yet scaled, so their products give V'V for nothing. */
INLINE scalar step_column(const leaf *l, local leaf_history *history, reflector h, int j, int c,
                          scalar entry, scalar product)
{
    const scalar along = s_mad(s_conj(h.scale), product, entry);
    const scalar change = s_neg(s_mul(s_conj(h.tau), along));
    if (c < j) {
        history->gram[c][j] = s_conj(s_mul(history->scale[c], along));
        history->gram[j][c] = s_conj(s_mul(history->scale[c], entry));
    } else if (c == j) {
        history->tau[j] = h.tau;
        history->scale[j] = h.scale;
    }
    if (c < l->layout->width)
        l->r[j * l->layout->r.row + c] = c < j    ? S(0)
                                         : c == j ? s_from_real(h.beta)
                                                  : s_add(entry, change);
    return c > j ? s_mul(change, h.scale) : S(0);
}

INLINE scalar reflector_entry(int row, int column, scalar value, scalar scale)
{
    return row < column ? S(0) : row == column ? S(1) : s_mul(value, scale);
}

/* inverse(T) is V'V above its diagonal and 1 / tau on it, so substitution gives column c of T, or
 * for a leaf without a head, of T times the adjoint of V's top square. */
INLINE void write_t_column(const leaf *l, local const leaf_history *history, int c)
{
    const panel_layout *layout = l->layout;
    scalar x[WIDTH];
    UNROLL_IN_REGISTERS
    for (int i = 0; i < WIDTH; i++)
        x[i] = i == c ? S(1) : i < c && layout->head_rows == 0 ? history->gram[c][i] : S(0);
    const int last = GROUP_SIZE == 1 ? c : WIDTH - 1; /* the rest are 0 */
    UNROLL_IN_REGISTERS
    for (int i = last; i >= 0; i--) {
        UNROLL_IN_REGISTERS
        for (int j = last; j > (GROUP_SIZE == 1 ? i : 0); j--)
            if (j > i)
                x[i] = s_mad(s_neg(history->gram[i][j]), x[j], x[i]);
        x[i] = s_mul(history->tau[i], x[i]);
        if (i < layout->width)
            l->t[i * layout->t.row + c] = x[i];
    }
    for (int i = last + 1; i < layout->width; i++)
        l->t[i * layout->t.row + c] = S(0);
}

/* Makes the panel part of its block: moves the finished rows above it into R, and leaves zeros
 * there and to the left of T. Work-item `me` of `count` takes its share. */
INLINE void clear_above(const leaf *l, int me, int count)
{
    const panel_layout *layout = l->layout;
    for (int element = me; element < layout->rows_above * WIDTH; element += count) {
        const int up = 1 + element / WIDTH, c = element % WIDTH;
        if (c < layout->width) {
            l->r[c - up * layout->r.row] = l->head[c - up * layout->head.row];
            l->head[c - up * layout->head.row] = S(0);
            l->t[c * layout->t.row - up] = S(0);
        }
    }
}

INLINE void finish_leaf(const leaf *l, local const leaf_history *history)
{
#if GROUP_SIZE == 1
    for (int c = 0; c < l->layout->width; c++)
        write_t_column(l, history, c);
    clear_above(l, 0, 1);
#else
    if (local_index() < l->layout->width)
        write_t_column(l, history, local_index());
    if (local_index() >= WIDTH)
        clear_above(l, local_index() - WIDTH, GROUP_SIZE - WIDTH);
#endif
}

#endif
