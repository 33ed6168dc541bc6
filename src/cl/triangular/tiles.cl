/* Substitution on a GPU, one launch for each TILE unknowns. A group has TILE equations and up to
 * SIDES columns of b. It takes the unknowns just before `first` out of its equations, and if those
 * start at `first`, it then solves them. */
#include "triangular/system.cl"

#define SIDES (GROUP_SIZE < MOST_SIDES ? GROUP_SIZE : MOST_SIDES)
#define PER_ITEM (TILE * TILE / GROUP_SIZE)
/* Unknowns found between two barriers. Each work-item finds them all for itself. */
#define STEP (IS_BUILT_IN && !IS_COMPLEX ? 8 : 2)

typedef struct {
    scalar tile[TILE][TILE + 1]; /* the spare column is for the diagonal's reciprocals */
    scalar known[SIDES][TILE + 1], rest[SIDES][TILE + 1];
} tile_memory;

/* The work-items are shared out evenly among the columns. */
typedef struct {
    int side, row, step;
} share;

/* Neighbouring work-items take neighbouring elements, whichever way a matrix is stored. */
INLINE int2 place_of(uint element, bool by_rows, const uint columns)
{
    return as_int2(by_rows ? (uint2)(element / columns, element % columns)
                           : (uint2)(element % TILE, element / TILE));
}

INLINE void share_tile(local tile_memory *memory, const scalar *values, bool by_rows,
                       bool conjugate)
{
    UNROLL
    for (int turn = 0; turn < PER_ITEM; turn++) {
        const int2 at = place_of(turn * GROUP_SIZE + local_index(), by_rows, TILE);
        memory->tile[at.x][at.y] = s_conj_if(conjugate, values[turn]);
    }
}

/* NaN where the reciprocal might underflow. */
INLINE scalar reciprocal_of(scalar d)
{
    const scalar reciprocal = s_div(S(1), d);
    return r_less(s_largest_part(d), r_two_to(REAL_MAX_EXPONENT - 4)) ? reciprocal : S(NAN);
}

/* x / d, unless the result is not finite. One correction makes the product with the reciprocal as
 * good as a division. */
INLINE scalar divide_quickly(scalar x, scalar d, scalar reciprocal)
{
    const scalar guess = s_mul(x, reciprocal);
    return s_mad(s_mad(s_neg(d), guess, x), reciprocal, guess);
}

INLINE void subtract_tile(local tile_memory *memory, share mine)
{
    for (int i = mine.row; i < TILE; i += mine.step) {
        scalar sums[4] = {S(0), S(0), S(0), S(0)};
        for (int j = 0; j < TILE; j += 4) {
            UNROLL
            for (int u = 0; u < 4; u++)
                sums[u] = s_mad(memory->tile[i][j + u], memory->known[mine.side][j + u], sums[u]);
        }
        local scalar *rest = &memory->rest[mine.side][i];
        *rest = s_sub(*rest, s_add(s_add(sums[0], sums[1]), s_add(sums[2], sums[3])));
    }
}

/* Unknowns [first, first + STEP) of one side. */
INLINE void find_unknowns(local const tile_memory *memory, int side, int first, const bool quickly,
                          scalar *x)
{
    UNROLL
    for (int u = 0; u < STEP; u++) {
        local const scalar *row = memory->tile[first + u];
        x[u] = memory->rest[side][first + u];
        UNROLL
        for (int v = 0; v < STEP; v++)
            if (v < u)
                x[u] = s_mad(s_neg(row[first + v]), x[v], x[u]);
        x[u] =
            quickly ? divide_quickly(x[u], row[first + u], row[TILE]) : s_div(x[u], row[first + u]);
    }
}

/* Finds them, and takes them out of the equations below. */
INLINE void substitute(local tile_memory *memory, share mine, int first)
{
    scalar x[STEP];
    find_unknowns(memory, mine.side, first, true, x);
    if (!s_is_finite(x[STEP - 1])) /* as it is not, if any before it was not */
        find_unknowns(memory, mine.side, first, false, x);
    for (int i = first + STEP + mine.row; i < TILE; i += mine.step) {
        scalar value = memory->rest[mine.side][i];
        UNROLL
        for (int u = 0; u < STEP; u++)
            value = s_mad(s_neg(memory->tile[i][first + u]), x[u], value);
        memory->rest[mine.side][i] = value;
    }
    if (mine.row == 0) {
        UNROLL
        for (int u = 0; u < STEP; u++)
            memory->known[mine.side][first + u] = x[u];
    }
}

KERNEL solve_tiles(global const scalar *t, long t_offset, global scalar *b, long b_offset,
                   batch_walk batch, triangular_layout layout, long first, long tiles)
{
    local tile_memory memory;
    const long strips = (layout.columns + SIDES - 1) / SIDES, strip = group_index() / tiles;
    const long top = first + group_index() % tiles * TILE, left = strip % strips * SIDES;
    const lower_system system = lower_system_at(&batch, &layout, strip / strips);
    const int rows = (int)min(layout.rows - top, (long)TILE), me = local_index();
    const int sides = (int)min(layout.columns - left, (long)SIDES);
    const int team = GROUP_SIZE >> (32 - clz(sides - 1));
    const share mine = {me / team, me % team, team};
    const bool solves = top == first, works = mine.side < sides && mine.row < TILE;
    const bool t_by_rows = abs(system.t_column) <= abs(system.t_row);
    const bool b_by_rows = abs(layout.b_column) <= abs(system.b_row);
    t += t_offset + system.t + top * system.t_row + first * system.t_column;
    b += b_offset + system.b + left * layout.b_column;

    /* Both tiles are asked for before either is waited for. */
    const long fast = t_by_rows ? system.t_column : system.t_row;
    const long slow = t_by_rows ? system.t_row : system.t_column;
    const long start = me / TILE * slow + me % TILE * fast;
    scalar beside[PER_ITEM], diagonal[PER_ITEM];
    UNROLL
    for (int turn = 0; turn < PER_ITEM; turn++) {
        const int2 at = place_of(turn * GROUP_SIZE + me, t_by_rows, TILE);
        const long position =
            start + turn * GROUP_SIZE / TILE * slow + turn * GROUP_SIZE % TILE * fast;
        beside[turn] = first > 0 && at.x < rows ? t[position - TILE * system.t_column] : S(0);
        diagonal[turn] = solves && at.x < rows && at.y + layout.unit <= at.x ? t[position] : S(1);
    }
    for (int element = me; element < TILE * SIDES; element += GROUP_SIZE) {
        const int2 at = place_of(element, b_by_rows, SIDES);
        const long position = at.x * system.b_row + at.y * layout.b_column;
        memory.rest[at.y][at.x] =
            at.y < sides && at.x < rows ? b[position + top * system.b_row] : S(0);
        memory.known[at.y][at.x] =
            at.y < sides && first > 0 ? b[position + (first - TILE) * system.b_row] : S(0);
    }
    share_tile(&memory, beside, t_by_rows, layout.conjugate);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (works && first > 0)
        subtract_tile(&memory, mine);
    barrier(CLK_LOCAL_MEM_FENCE);
    share_tile(&memory, diagonal, t_by_rows, layout.conjugate);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = me; i < TILE; i += GROUP_SIZE)
        memory.tile[i][TILE] = reciprocal_of(memory.tile[i][i]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 0; step < (solves ? rows : 0); step += STEP) {
        if (works)
            substitute(&memory, mine, step);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int element = me; element < TILE * SIDES; element += GROUP_SIZE) {
        const int2 at = place_of(element, b_by_rows, SIDES);
        if (at.y < sides && at.x < rows)
            b[(top + at.x) * system.b_row + at.y * layout.b_column] =
                solves ? memory.known[at.y][at.x] : memory.rest[at.y][at.x];
    }
}
