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
#define MY_LEAF my_leaf(head + head_offset, body + body_offset, r + r_offset, t + t_offset, &layout)

typedef struct {
    global scalar *head, *body, *r, *t;
    const panel_layout *layout;
    int rows, width, part;
} leaf;

INLINE leaf my_leaf(global scalar *head, global scalar *body, global scalar *r, global scalar *t,
                    const panel_layout *layout)
{
    const long index = group_index() / layout->parts;
    const long system = index / layout->leaves, place = index - system * layout->leaves;
    const long first = place * layout->least_rows + min(place, layout->taller_leaves);
    const leaf result = {head + system * layout->head.batch,
                         body + system * layout->body.batch + first * layout->body.row,
                         r + system * layout->r.batch + place * layout->width * layout->r.row,
                         t + system * layout->t.batch + place * layout->width * layout->t.row,
                         layout,
                         layout->head_rows + layout->least_rows + (place < layout->taller_leaves),
                         layout->width,
                         (int)(group_index() - index * layout->parts)};
    return result;
}

INLINE global scalar *leaf_row(const leaf *l, int i)
{
    return i < l->layout->head_rows ? l->head + i * l->layout->head.row
                                    : l->body + (i - l->layout->head_rows) * l->layout->body.row;
}

/* Entry (i, j) of the unit upper triangle V', for V's top square. A leaf without a head keeps it
 * below T's diagonal. */
INLINE scalar top_adjoint(const leaf *l, int i, int j)
{
    return i < j && j < l->width ? l->t[j * l->layout->t.row + i] : i == j ? S(1) : S(0);
}

/* What the steps so far have found; the rest is 0. */
typedef struct {
    scalar t_columns[WIDTH][WIDTH], scale[WIDTH];
    scalar gram[2][WIDTH], tau[2]; /* V'v and tau, of the latest even and odd steps */
} leaf_history;

INLINE void start_history(local leaf_history *history, int columns)
{
    for (int element = local_index(); element < columns * WIDTH; element += GROUP_SIZE)
        history->t_columns[element / WIDTH][element % WIDTH] = S(0);
    for (int c = local_index(); c < WIDTH; c += GROUP_SIZE)
        history->scale[c] = S(0);
}

/* Step j's work on column c, given its entry in row j and the product of its rows below with those
 * of column j. Writes R[j][c], and returns the multiple of column j to add to those rows. Columns
 * before j hold reflectors, not yet scaled, so their products give V'v for nothing. */
INLINE scalar step_column(const leaf *l, local leaf_history *history, reflector h, int j, int c,
                          scalar entry, scalar product)
{
    const scalar scale = history->scale[c], along = s_mad(s_conj(h.scale), product, entry);
    const scalar change = s_neg(s_mul(s_conj(h.tau), along));
    const scalar reflected = s_add(entry, change), top = s_conj(s_mul(scale, entry));
    history->gram[j % 2][c] = s_conj(s_mul(scale, along));
    if (c == j) {
        history->tau[j % 2] = h.tau;
        history->scale[j] = h.scale;
    }
    if (c < j)
        l->t[j * l->layout->t.row + c] = l->layout->head_rows == 0 ? top : S(0);
    if (c < l->width)
        l->r[j * l->layout->r.row + c] = c < j ? S(0) : c == j ? s_from_real(h.beta) : reflected;
    return c > j ? s_mul(change, h.scale) : S(0);
}

/* Entry i of T's column j, which is -tau T V'v above the diagonal. */
INLINE void extend_t(const leaf *l, local leaf_history *history, int j, int i)
{
    scalar sums[2] = {S(0), S(0)};
    UNROLL_IN_REGISTERS
    for (int k = GROUP_SIZE == 1 ? i & -2 : 0; k < (GROUP_SIZE == 1 ? j : WIDTH); k += 2) {
        sums[0] = s_mad(history->t_columns[k][i], history->gram[j % 2][k], sums[0]);
        sums[1] = s_mad(history->t_columns[k + 1][i], history->gram[j % 2][k + 1], sums[1]);
    }
    const scalar entry = s_mul(history->tau[j % 2], i == j ? S(1) : s_neg(s_add(sums[0], sums[1])));
    history->t_columns[j][i] = l->t[i * l->layout->t.row + j] = entry;
}

INLINE scalar reflector_entry(int row, int column, scalar value, scalar scale)
{
    return row < column ? S(0) : row == column ? S(1) : s_mul(value, scale);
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

#endif
