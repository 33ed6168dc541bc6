/* to = from + beta to, on one triangle, and with `mirror` on its reflection too. A group takes a
 * square tile, so that what it reads across the rows stays in the cache. */
#include "common/storage.cl"

KERNEL symmetric(global const void *from, long from_offset, long from_row, long from_column,
                 int from_conjugate, global void *to, long to_offset, long to_row, long to_column,
                 int to_conjugate, long n, scalar beta, int lower, int hermitian, int mirror)
{
    const long tiles = (n + TILE - 1) / TILE;
    const long top = group_index() / tiles * TILE, left = group_index() % tiles * TILE;
    if (!mirror && (lower ? left > top : left < top))
        return;
    for (int e = local_index(); e < TILE * TILE; e += GROUP_SIZE) {
        const long i = top + e / TILE, j = left + e % TILE;
        const bool reflected = lower ? j > i : j < i;
        if (i >= n || j >= n || (reflected && !mirror))
            continue;
        const long source =
            reflected ? j * from_row + i * from_column : i * from_row + j * from_column;
        const long target = to_offset + i * to_row + j * to_column;
        scalar value = s_conj_if(from_conjugate != (reflected && hermitian),
                                 load_element(FROM_DTYPE, from, from_offset + source));
        if (!s_is_zero(beta))
            value = s_add(
                value, s_times(beta, s_conj_if(to_conjugate, load_element(TO_DTYPE, to, target))));
        if (hermitian && i == j)
            value = s_from_real(s_real(value));
        store_element(TO_DTYPE, to, target, s_conj_if(to_conjugate, value));
    }
}
