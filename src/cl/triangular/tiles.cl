/* Substitution for few right-hand sides on a GPU, one launch for each TILE unknowns. Every group
 * takes the unknowns just before `first` out of its own TILE equations, and the group whose
 * equations start at `first` then solves them. The batch includes the columns of b. */
#include "lstsq/power_of_two.cl"
#include "triangular/system.cl"

#define PER_ITEM (TILE * TILE / GROUP_SIZE)
/* Unknowns found between two barriers. Each work-item finds them all for itself. */
#define STEP (IS_BUILT_IN && !IS_COMPLEX ? 8 : 2)

/* Neighbouring work-items take neighbouring elements, whichever way the triangle is stored. */
INLINE int2 tile_place(int turn, bool by_rows)
{
    const int element = turn * GROUP_SIZE + local_index();
    return by_rows ? (int2)(element / TILE, element % TILE)
                   : (int2)(element % TILE, element / TILE);
}

/* NaN where the reciprocal might underflow. */
INLINE scalar reciprocal_of(scalar d)
{
    const scalar reciprocal = s_div(S(1), d);
    return r_less(s_largest_part(d), power_of_two(REAL_MAX_EXPONENT - 4)) ? reciprocal : S(NAN);
}

/* x / d, unless the result is not finite. One correction makes the product with the reciprocal as
 * good as a division. */
INLINE scalar divide_quickly(scalar x, scalar d, scalar reciprocal)
{
    const scalar guess = s_mul(x, reciprocal);
    return s_mad(s_mad(s_neg(d), guess, x), reciprocal, guess);
}

INLINE void subtract_tile(local scalar tile[TILE][TILE + 1], local const scalar *known,
                          local scalar *rest)
{
    for (int i = local_index(); i < TILE; i += GROUP_SIZE) {
        scalar sums[4] = {S(0), S(0), S(0), S(0)};
        for (int j = 0; j < TILE; j += 4) {
            UNROLL
            for (int u = 0; u < 4; u++)
                sums[u] = s_mad(tile[i][j + u], known[j + u], sums[u]);
        }
        rest[i] = s_sub(rest[i], s_add(s_add(sums[0], sums[1]), s_add(sums[2], sums[3])));
    }
}

/* Unknowns [first, first + STEP). The tile's spare column holds the reciprocals of its diagonal. */
INLINE void find_unknowns(local scalar tile[TILE][TILE + 1], int first, local const scalar *rest,
                          const bool quickly, scalar *x)
{
    UNROLL
    for (int u = 0; u < STEP; u++) {
        local const scalar *row = &tile[first + u][first];
        x[u] = rest[first + u];
        UNROLL
        for (int v = 0; v < STEP; v++)
            if (v < u)
                x[u] = s_mad(s_neg(row[v]), x[v], x[u]);
        x[u] = quickly ? divide_quickly(x[u], row[u], tile[first + u][TILE]) : s_div(x[u], row[u]);
    }
}

/* Finds them, and takes them out of the equations below. */
INLINE void substitute(local scalar tile[TILE][TILE + 1], int first, local scalar *rest,
                       local scalar *known)
{
    scalar x[STEP];
    find_unknowns(tile, first, rest, true, x);
    if (!s_is_finite(x[STEP - 1])) /* as it is if any before it was not */
        find_unknowns(tile, first, rest, false, x);
    for (int i = first + STEP + local_index(); i < TILE; i += GROUP_SIZE) {
        scalar value = rest[i];
        UNROLL
        for (int u = 0; u < STEP; u++)
            value = s_mad(s_neg(tile[i][first + u]), x[u], value);
        rest[i] = value;
    }
    if (local_index() == 0) {
        UNROLL
        for (int u = 0; u < STEP; u++)
            known[first + u] = x[u];
    }
}

KERNEL solve_tiles(global const scalar *t, long t_offset, global scalar *b, long b_offset,
                   batch_walk batch, triangular_layout layout, long first, long tiles)
{
    local scalar tile[TILE][TILE + 1], known[TILE], rest[TILE];
    const lower_system system = lower_system_at(&batch, &layout, group_index() / tiles);
    const long top = first + group_index() % tiles * TILE;
    const int rows = (int)min(layout.rows - top, (long)TILE), me = local_index();
    const bool solves = top == first, by_rows = abs(system.t_column) <= abs(system.t_row);
    t += t_offset + system.t + top * system.t_row + first * system.t_column;
    b += b_offset + system.b;

    /* Both tiles are asked for before either is waited for. */
    scalar beside[PER_ITEM], diagonal[PER_ITEM];
    UNROLL
    for (int turn = 0; turn < PER_ITEM; turn++) {
        const int2 at = tile_place(turn, by_rows);
        const long position = at.x * system.t_row + at.y * system.t_column;
        beside[turn] = first > 0 && at.x < rows ? t[position - TILE * system.t_column] : S(0);
        diagonal[turn] = solves && at.x < rows && at.y + layout.unit <= at.x ? t[position] : S(1);
    }
    for (int i = me; i < TILE; i += GROUP_SIZE) {
        rest[i] = i < rows ? b[(top + i) * system.b_row] : S(0);
        known[i] = first > 0 ? b[(first - TILE + i) * system.b_row] : S(0);
    }
    UNROLL
    for (int turn = 0; turn < PER_ITEM; turn++) {
        const int2 at = tile_place(turn, by_rows);
        tile[at.x][at.y] = s_conj_if(layout.conjugate, beside[turn]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (first > 0)
        subtract_tile(tile, known, rest);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int turn = 0; turn < PER_ITEM; turn++) {
        const int2 at = tile_place(turn, by_rows);
        tile[at.x][at.y] = s_conj_if(layout.conjugate, diagonal[turn]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = me; i < TILE; i += GROUP_SIZE)
        tile[i][TILE] = reciprocal_of(tile[i][i]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 0; step < (solves ? rows : 0); step += STEP) {
        if (me < TILE)
            substitute(tile, step, rest, known);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = me; i < rows; i += GROUP_SIZE)
        b[(top + i) * system.b_row] = solves ? known[i] : rest[i];
}
