/* The work of kernels/squaring.h: a group squares one n x n matrix in local memory. */
#include "common/scalar.cl"

/* The inner product of two columns, of which the first is conjugated. */
INLINE scalar column_product(local const scalar *matrix, int n, int i, int j)
{
    scalar sum = S(0);
    for (int k = 0; k < n; k++)
        sum = s_mad(s_conj(matrix[k * n + i]), matrix[k * n + j], sum);
    return sum;
}

INLINE real trace(local const scalar *matrix, int n)
{
    real sum = R(0);
    for (int i = 0; i < n; i++)
        sum = r_add(sum, s_real(matrix[i * n + i]));
    return sum;
}

/* The matrix is Hermitian, so its rows are as long as its columns. */
INLINE int longest_row(local const scalar *matrix, int n)
{
    int longest = 0;
    real most = R(0);
    for (int i = 0; i < n; i++) {
        const real size = s_real(column_product(matrix, n, i, i));
        if (r_less(most, size)) {
            most = size;
            longest = i;
        }
    }
    return longest;
}

KERNEL squaring(global const scalar *matrices, long matrices_offset, global scalar *rows,
                long rows_offset, int n, int squarings, int period)
{
    local scalar powers[2][MOST_ORDER * MOST_ORDER];
    for (int e = local_index(); e < n * n; e += GROUP_SIZE)
        powers[0][e] = matrices[matrices_offset + group_index() * n * n + e];
    barrier(CLK_LOCAL_MEM_FENCE);
    int done = 0;
    do {
        local const scalar *power = powers[done % 2];
        const real weight = done % period == 0 ? r_div(R(1), trace(power, n)) : R(1);
        done++;
        for (int e = local_index(); e < n * n; e += GROUP_SIZE)
            powers[done % 2][e] =
                s_scale(s_scale(column_product(power, n, e / n, e % n), weight), weight);
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (done < squarings);
    local const scalar *last = powers[done % 2];
    for (int j = local_index(); j < n; j += GROUP_SIZE)
        rows[rows_offset + group_index() * n + j] = last[longest_row(last, n) * n + j];
}
