/* The sums of lstsq/residual.cl for a wide A on a GPU, where there are too few rows to share out.
 * Groups take slices of the columns instead. Those that start together read the same entries, for
 * different sides.
 *
 * For a block of `height` rows from `first`, `shares` is (systems, sides, height, slices), and `r`
 * is (systems, sides, height). Both hold twofold numbers. */
#include "common/group.cl"
#include "lstsq/rows.cl"
#include "lstsq/twofold.cl"

/* A group's place among (systems, pieces, sides). */
typedef struct {
    long system, piece, side;
    long task; /* counts the sides of all systems */
} place;

INLINE place place_of(const rows_layout *layout, long pieces)
{
    place p;
    p.side = group_index() % layout->sides;
    p.piece = group_index() / layout->sides % pieces;
    p.system = group_index() / layout->sides / pieces;
    p.task = p.system * layout->sides + p.side;
    return p;
}

/* Each piece is one slice's share of -A y, for LONG_ROWS rows. That number divides `height`. */
KERNEL share_products(ROWS_PARAMETERS, global const scalar *work, long work_offset,
                      global scalar *shares, long shares_offset, long first, int height, int slices)
{
    local twofold scratch[GROUP_SIZE];
    const long n = layout.columns, tiles = height / LONG_ROWS;
    const place p = place_of(&layout, tiles * slices);
    const long top = p.piece % tiles * LONG_ROWS, slice = p.piece / tiles;
    const system_rows rows = ROWS_OF(p.system);
    work +=
        work_offset +
        (p.system * VECTOR_COUNT(layout.sides) + VECTOR_ESTIMATE(layout.sides) + p.side) * (n + 1);
    twofold sums[LONG_ROWS];
    UNROLL
    for (int i = 0; i < LONG_ROWS; i++)
        sums[i] = twofold_zero();
    for (long j = slice * GROUP_SIZE + local_index(); j < n; j += (long)slices * GROUP_SIZE) {
        const real factor = r_neg(r_two_to(-a_exponent(&rows, (int)j)));
        const scalar y = work[j];
        UNROLL
        for (int i = 0; i < LONG_ROWS; i++) {
            const scalar entry = a_entry(&rows, min(first + top + i, layout.rows - 1), (int)j);
            sums[i] = twofold_mad(s_scale(entry, factor), y, sums[i]);
        }
    }
    shares += shares_offset + ((p.task * height + top) * slices + slice) * 2;
    int row = 0;
    do {
        twofold total = sums[0];
        UNROLL
        for (int i = 1; i < LONG_ROWS; i++)
            sums[i - 1] = sums[i];
        GROUP_REDUCE(total, twofold_add, scratch);
        if (local_index() == 0)
            add_to_sums(total, true, 1, shares + row * 2L * slices);
    } while (++row < LONG_ROWS);
}

/* Each piece is a row. */
KERNEL join_products(ROWS_PARAMETERS, global const scalar *shares, long shares_offset,
                     global scalar *r, long r_offset, long first, int height, int slices)
{
    local twofold scratch[GROUP_SIZE];
    const place p = place_of(&layout, height);
    const system_rows rows = ROWS_OF(p.system);
    shares += shares_offset + (p.task * height + p.piece) * slices * 2;
    twofold total = twofold_zero();
    for (long slice = local_index(); slice < slices; slice += GROUP_SIZE)
        total = twofold_add(total, twofold_of(shares[2 * slice], shares[2 * slice + 1]));
    GROUP_REDUCE(total, twofold_add, scratch);
    const scalar given = s_scale(b_entry(&rows, min(first + p.piece, layout.rows - 1), p.side),
                                 r_two_to(-b_exponent(&rows, p.side)));
    if (local_index() == 0)
        add_to_sums(twofold_normal(twofold_add(total, twofold_of(given, S(0)))), true, 1,
                    r + r_offset + (p.task * height + p.piece) * 2);
}

/* A work-item takes one entry of [A' r, |r|^2]. The sums are those of add_rows, with one part and
 * one lane. */
KERNEL column_gradients(ROWS_PARAMETERS, global const scalar *r, long r_offset, global scalar *sums,
                        long sums_offset, long first, int height, int fresh)
{
    const long n = layout.columns, pitch = SUMS_PITCH(n, CPU_KERNELS);
    const place p = place_of(&layout, n / GROUP_SIZE + 1);
    const long j = p.piece * GROUP_SIZE + local_index();
    if (j > n)
        return;
    const system_rows rows = ROWS_OF(p.system);
    const int column = (int)min(j, n - 1);
    const real factor = r_two_to(-a_exponent(&rows, column));
    r += r_offset + p.task * height * 2;
    twofold sum = twofold_zero();
    for (long row = 0; row < min(layout.rows - first, (long)height); row++) {
        const scalar high = r[2 * row],
                     scaled = s_scale(a_entry(&rows, first + row, column), factor);
        const scalar entry = s_conj(j < n ? scaled : high);
        sum = twofold_mad(entry, high, sum);
        sum.low = s_mad(entry, r[2 * row + 1], sum.low);
    }
    add_to_sums(sum, fresh, pitch, sums + sums_offset + p.task * 2 * pitch + j);
}
