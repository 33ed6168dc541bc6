/* The steps of kernels/matrix_norm.h. The output has `size` elements, in rows of n. */
#include "common/scalar.cl"

KERNEL pick_rows(global const scalar *matrices, long matrices_offset, global const long *indices,
                 long indices_offset, global scalar *rows, long rows_offset, long size, long n)
{
    const long i = item_index(), matrix = i / n;
    if (i < size) {
        const long row = matrix * n + indices[indices_offset + matrix];
        rows[rows_offset + i] = matrices[matrices_offset + row * n + i % n];
    }
}

KERNEL scale_back(global const real *above, long above_offset, global const real *below,
                  long below_offset, global real *peaks, long peaks_offset, long size, long n)
{
    const long i = item_index();
    if (i >= size)
        return;
    const real peak = peaks[peaks_offset + i];
    if (r_is_finite(peak) && !r_is_zero(peak))
        peaks[peaks_offset + i] =
            r_mul(peak, r_div(above[above_offset + i], below[below_offset + i]));
}
