/* Part of permute.cl: a CPU's work-item moves whole tiles, in pieces that fill a register.
 * Rows are too short for the hardware to foresee, so each piece asks for its place in the next
 * tile. */
#include "common/deal.cl"
#include "common/prefetch.cl"

#define PIECE 8

/* Transposing needs only the size of an element. */
#define TRANSPOSES (SCALAR_BYTES <= 8)
#if SCALAR_BYTES == 4
#define PIECE_BITS uint8
#else
#define PIECE_BITS ulong8
#endif
typedef PIECE_BITS piece_bits;
typedef piece_bits unaligned_piece __attribute__((aligned(REAL_BYTES)));
typedef uchar8 unaligned_bytes __attribute__((aligned(1)));
typedef ushort8 unaligned_shorts __attribute__((aligned(2)));

/* A plane of a tile's first two loops, and where it lies in its array and in local memory. */
typedef struct {
    tile_axis row, rows;
    global void *base, *next; /* where this tile and the next start */
    long far;
    local scalar *near;
    bool conjugate;
} tile_plane;

/* Moves `count` elements, of which none is stored before all are loaded. */
INLINE void move_piece(const bool reading, const tile_plane *plane, long at, local scalar *near,
                       int local_stride, const int count)
{
    scalar x[PIECE];
    prefetch_row(plane->next, at + count - 1, 1, reading ? A_BYTES : OUT_BYTES);
    /* Compilers widen bytes badly. */
    if (reading && A_DTYPE == U8 && DTYPE == U32 && count == PIECE && local_stride == 1) {
        *(local unaligned_piece *)near = JOIN(convert_, PIECE_BITS)(
            *(global const unaligned_bytes *)((global const uchar *)plane->base + at));
        return;
    }
    UNROLL
    for (int k = 0; k < PIECE; k++)
        if (k < count)
            x[k] = reading ? load_element(A_DTYPE, plane->base, at + k) : near[k * local_stride];
    UNROLL
    for (int k = 0; k < PIECE; k++)
        if (k < count) {
            if (reading)
                near[k * local_stride] = x[k];
            else
                store_element(OUT_DTYPE, plane->base, at + k, s_conj_if(plane->conjugate, x[k]));
        }
}

/* The last piece of a row steps back to fit. */
INLINE void move_rows(const bool reading, const tile_plane *plane)
{
    const tile_axis row = plane->row;
    const int length = row.extent;
    for (int i = 0; i < plane->rows.extent; i++) {
        const long at = plane->far + i * plane->rows.stride;
        local scalar *near = plane->near + i * plane->rows.local_stride;
        if (row.stride != 1 || length < PIECE) {
            for (int j = 0; j < length; j++)
                move_piece(reading, plane, at + j * row.stride, near + j * row.local_stride, 0, 1);
            continue;
        }
        for (int next = 0; next < length; next += PIECE) {
            const int j = min(next, length - PIECE);
            if (row.local_stride == 1)
                move_piece(reading, plane, at + j, near + j, 1, PIECE);
            else
                move_piece(reading, plane, at + j, near + j * row.local_stride, row.local_stride,
                           PIECE);
        }
    }
}

/* Writes a plane whose second loop is short and runs along the output, as two pieces of `count`
 * elements, which may overlap. */
INLINE void write_columns(const tile_plane *plane, const int count)
{
    const int last = plane->rows.extent - count, step = plane->rows.local_stride;
    for (long j = 0; j < plane->row.extent; j++) {
        const long at = plane->far + j * plane->row.stride;
        local scalar *near = plane->near + j * plane->row.local_stride;
        move_piece(false, plane, at, near, step, count);
        if (last > 0)
            move_piece(false, plane, at + last, near + last * step, step, count);
    }
}

INLINE void store_piece(const tile_plane *plane, long at, piece_bits bits)
{
    const union {
        piece_bits bits;
        scalar elements[PIECE];
    } piece = {bits};
    /* Compilers narrow these one by one. */
    if (IS_INTEGER && OUT_BYTES == 1) {
        *(global unaligned_bytes *)((global uchar *)plane->base + at) = convert_uchar8(bits);
    } else if (IS_INTEGER && OUT_BYTES == 2) {
        *(global unaligned_shorts *)((global ushort *)plane->base + at) = convert_ushort8(bits);
    } else {
        UNROLL
        for (int k = 0; k < PIECE; k++)
            store_element(OUT_DTYPE, plane->base, at + k,
                          s_conj_if(plane->conjugate, piece.elements[k]));
    }
}

/* Writes a plane whose rows are the columns of local memory, a square at a time. */
INLINE void write_squares(const tile_plane *plane)
{
    const int length = plane->row.extent, height = plane->rows.extent;
    const long pitch = plane->rows.stride, local_pitch = plane->row.local_stride;
    for (int next_i = 0; next_i < height; next_i += PIECE) {
        const int i = min(next_i, height - PIECE);
        for (int next_j = 0; next_j < length; next_j += PIECE) {
            const int j = min(next_j, length - PIECE);
            piece_bits square[PIECE];
            UNROLL
            for (int k = 0; k < PIECE; k++)
                square[k] = *(local unaligned_piece *)(plane->near + (j + k) * local_pitch + i);
            DEAL_LANES(piece_bits, square, PIECE)
            UNROLL
            for (int k = 0; k < PIECE; k++) {
                const long at = plane->far + (i + k) * pitch + j;
                prefetch_row(plane->next, at + PIECE - 1, 1, OUT_BYTES);
                store_piece(plane, at, square[k]);
            }
        }
    }
}

/* Where it can, makes the second loop of writing the one that runs along local memory. */
INLINE bool arrange_squares(tile_order *writing)
{
    if (!TRANSPOSES || writing->axes[0].stride != 1 || writing->axes[0].extent < PIECE)
        return false;
    for (int i = 1; i < writing->count; i++) {
        const tile_axis axis = writing->axes[i];
        if (axis.local_stride == 1 && axis.extent >= PIECE) {
            writing->axes[i] = writing->axes[1];
            writing->axes[1] = axis;
            return true;
        }
    }
    return false;
}

INLINE void move_tile(const bool reading, const map_tiles *tiles, const tile_order *order,
                      bool squares, global void *base, global void *next, local scalar *held)
{
    tile_plane plane = {
        order->axes[0], order->axes[1], base, next, 0, held, tiles->conjugates >> MAP_OUT & 1};
    plane.rows.extent = order->count > 1 ? plane.rows.extent : 1;
    const int size = plane.row.extent * plane.rows.extent;
    const bool columns =
        !reading && plane.rows.stride == 1 && plane.rows.extent > 1 && plane.rows.extent < PIECE;
    for (int first = 0; first < tiles->tile_size; first += size) {
        tile_position start;
        locate_elements(order, first, 1, &start);
        plane.far = start.far;
        plane.near = held + start.near;
        if (TRANSPOSES && squares)
            write_squares(&plane);
        else if (columns && plane.rows.extent < 4)
            write_columns(&plane, 2);
        else if (columns)
            write_columns(&plane, 4);
        else
            move_rows(reading, &plane);
    }
}

INLINE void move_tiles(const map_tiles *tiles, tile_start arrays, int tile, int end,
                       local scalar *held, scalar alpha, scalar beta)
{
    tile_order writing = tiles->writing;
    const bool squares = arrange_squares(&writing);
    for (; tile < end; tile += tiles->strip_groups) {
        const tile_start start = locate_tile(tiles, arrays, tile);
        const int later = tile + tiles->strip_groups;
        const tile_start next = locate_tile(
            tiles, arrays, later < end ? later : first_tile(tiles, (int)group_index() + 1));
        move_tile(true, tiles, &tiles->reading, false, start.a, next.a, held);
        move_tile(false, tiles, &writing, squares, start.out, next.out, held);
    }
}
