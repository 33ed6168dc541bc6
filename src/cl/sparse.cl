/* Sparse entries become a list sorted by their keys, row columns + column, in which the first of
 * each run of equal keys holds the run's sum. So duplicates add in a fixed order, with no atomics,
 * and any block of rows can be expanded alone. Each work-item takes RUN positions. */
#include "common/storage.cl"
#include "shared/sparse.h"

#define EACH_POSITION(at, count) \
    for (long at = item_index() * RUN; at < min((item_index() + 1) * RUN, count); at++)

/* The first position whose value is at least `wanted`, or `count`. */
INLINE long first_at_least(global const long *sorted, long count, long wanted)
{
    long low = 0;
    while (low < count) {
        const long middle = low + (count - low) / 2;
        if (sorted[middle] < wanted)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

KERNEL mark_pointers(global const long *pointers, long pointers_offset, global int *marks,
                     long marks_offset, long rows, long entries)
{
    pointers += pointers_offset;
    EACH_POSITION(at, rows + 1)
    {
        const long least = at == rows ? entries : at == 0 ? 0 : pointers[at - 1];
        const long most = at == 0 ? 0 : entries;
        marks[marks_offset + at] =
            pointers[at] < least || pointers[at] > most ? MARK_BAD_POINTER : MARK_IN_ORDER;
    }
}

KERNEL make_keys(global const long *row_indices, long rows_offset,
                 global const long *column_indices, long columns_offset, global long *keys,
                 long keys_offset, global long *order, long order_offset, int compressed, long rows,
                 long columns, long entries)
{
    row_indices += rows_offset;
    EACH_POSITION(at, entries)
    {
        const long row =
            compressed ? first_at_least(row_indices, rows + 1, at + 1) - 1 : row_indices[at];
        const long column = column_indices[columns_offset + at];
        keys[keys_offset + at] = row < 0 || row >= rows            ? -MARK_BAD_ROW
                                 : column < 0 || column >= columns ? -MARK_BAD_COLUMN
                                                                   : row * columns + column;
        order[order_offset + at] = at;
    }
}

KERNEL mark_keys(global const long *keys, long keys_offset, global int *marks, long marks_offset,
                 long entries)
{
    keys += keys_offset;
    EACH_POSITION(at, entries)
    {
        const bool descends = at > 0 && keys[at] < keys[at - 1];
        marks[marks_offset + at] = keys[at] < 0 ? (int)-keys[at]
                                   : descends   ? MARK_OUT_OF_ORDER
                                                : MARK_IN_ORDER;
    }
}

/* How many of the first `taken` keys of a stable merge come from the left list. */
INLINE long merge_split(global const long *left, long left_count, global const long *right,
                        long right_count, long taken)
{
    long low = max(taken - right_count, 0L), high = min(taken, left_count);
    while (low < high) {
        const long middle = low + (high - low) / 2;
        if (left[middle] <= right[taken - middle - 1])
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* One pass of a merge sort: sorted lists of `length`, a power of two, merge in pairs. */
KERNEL merge_lists(global const long *keys, long keys_offset, global const long *order,
                   long order_offset, global long *merged_keys, long merged_keys_offset,
                   global long *merged_order, long merged_order_offset, long length, long entries)
{
    keys += keys_offset;
    long left = 0, middle = 0, right = 0, end = 0;
    EACH_POSITION(at, entries)
    {
        if (at >= end) {
            const long start = at & -(2 * length);
            middle = min(start + length, entries);
            end = min(middle + length, entries);
            left = start + merge_split(keys + start, middle - start, keys + middle, end - middle,
                                       at - start);
            right = middle + at - left;
        }
        const long from =
            right == end || (left < middle && keys[left] <= keys[right]) ? left++ : right++;
        merged_keys[merged_keys_offset + at] = keys[from];
        merged_order[merged_order_offset + at] = order[order_offset + from];
    }
}

KERNEL sort_values(global const void *values, long values_offset, long stride, int conjugate,
                   global const long *order, long order_offset, global scalar *sorted,
                   long sorted_offset, long entries)
{
    EACH_POSITION(at, entries)
    sorted[sorted_offset + at] =
        s_conj_if(conjugate, load_element(VALUE_DTYPE, values,
                                          values_offset + order[order_offset + at] * stride));
}

/* One level of a tree over each run of equal keys, whose sums so far lie `gap` apart. */
KERNEL add_duplicates(global const long *keys, long keys_offset, global scalar *values,
                      long values_offset, long gap, long entries)
{
    keys += keys_offset;
    values += values_offset;
    EACH_POSITION(at, entries - gap)
    {
        const long key = keys[at];
        if (keys[at + gap] != key || (at - first_at_least(keys, at, key)) % (gap * SUM_FAN) != 0)
            continue;
        scalar sum = values[at];
        for (long i = at + gap; i < min(at + gap * SUM_FAN, entries) && keys[i] == key; i += gap)
            sum = s_add(sum, values[i]);
        values[at] = sum;
    }
}

/* Writes the `count` cells from key `first` on. */
KERNEL expand(global const long *keys, long keys_offset, global const scalar *values,
              long values_offset, global scalar *cells, long cells_offset, long first, long count,
              long entries)
{
    keys += keys_offset;
    long next = first_at_least(keys, entries, first + item_index() * RUN);
    EACH_POSITION(at, count)
    {
        if (next < entries && keys[next] < first + at) /* past a run of duplicates */
            next = first_at_least(keys, entries, first + at);
        const bool stored = next < entries && keys[next] == first + at;
        cells[cells_offset + at] = stored ? values[values_offset + next++] : S(0);
    }
}
