/* Replaces the upper triangle of a Hermitian matrix of order n <= LEAF by the R for which it is
 * R' R. One group does it all. A matrix that is not positive definite gives NaN or Inf. */
#include "common/scalar.cl"

#define ACROSS (GROUP_SIZE < 32 ? GROUP_SIZE : 32)

/* The statement that follows is for this work-item's entries (i, j) from row `first` on. */
#define FOR_ENTRIES(first)                                                          \
    for (int i = (first) + local_index() / ACROSS; i < n; i += GROUP_SIZE / ACROSS) \
        for (int j = i + local_index() % ACROSS; j < n; j += ACROSS)

INLINE local scalar *row_of(local scalar *triangle, int i, int n)
{
    return triangle + i * (2 * n - i - 1) / 2;
}

KERNEL cholesky(global scalar *matrix, long matrix_offset, long pitch, int n)
{
    local scalar triangle[LEAF * (LEAF + 1) / 2];
    matrix += matrix_offset;
    FOR_ENTRIES (0)
        row_of(triangle, i, n)[j] = matrix[i * pitch + j];
    /* Rows are divided by the roots of their pivots only at the end, so a step needs one barrier.
     */
    int step = 0;
    do {
        barrier(CLK_LOCAL_MEM_FENCE);
        local const scalar *pivot_row = row_of(triangle, step, n);
        const real factor = r_div(R(-1), s_real(pivot_row[step]));
        FOR_ENTRIES (step + 1)
            row_of(triangle, i, n)[j] = s_mad(s_scale(s_conj(pivot_row[i]), factor), pivot_row[j],
                                              row_of(triangle, i, n)[j]);
    } while (++step < n);
    FOR_ENTRIES (0) {
        local const scalar *row = row_of(triangle, i, n);
        const real root = r_sqrt(s_real(row[i]));
        matrix[i * pitch + j] = j == i ? s_from_real(root) : s_scale(row[j], r_div(R(1), root));
    }
}
