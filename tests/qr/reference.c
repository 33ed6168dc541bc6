#include "reference.h"

#include "base/dtype.h"

#include <math.h>

const ocla_dtype solver_dtypes[4] = {OCLA_F32, OCLA_F64, OCLA_C64, OCLA_C128};

host_matrix host_zeros(int64_t rows, int64_t columns)
{
    return (host_matrix){rows, columns, test_allocate(rows * columns + 1, sizeof(wide))};
}

host_matrix host_identity(int64_t n)
{
    const host_matrix identity = host_zeros(n, n);
    for (int64_t i = 0; i < n; i++)
        AT(identity, i, i) = 1;
    return identity;
}

host_matrix host_random(ocla_dtype dtype, int64_t rows, int64_t columns)
{
    const host_matrix a = host_zeros(rows, columns);
    for (int64_t i = 0; i < rows * columns; i++) {
        a.values[i] = random_signed();
        if (dtype_is_complex(dtype))
            a.values[i] += random_signed() * I;
    }
    return a;
}

/* Multiplies from the left by a few random reflections. */
static host_matrix rotated(ocla_dtype dtype, host_matrix a)
{
    for (int turn = 0; turn < 3; turn++) {
        const host_matrix v = host_random(dtype, a.rows, 1), adjoint = host_adjoint(v);
        const host_matrix along = host_product(adjoint, a);
        const long double factor = 2 / creall(host_product(adjoint, v).values[0]);
        for (int64_t i = 0; i < a.rows; i++)
            for (int64_t j = 0; j < a.columns; j++)
                AT(a, i, j) -= factor * v.values[i] * along.values[j];
    }
    return a;
}

host_matrix host_conditioned(ocla_dtype dtype, int64_t rows, int64_t columns, int64_t rank,
                             double condition)
{
    const host_matrix a = host_zeros(columns, rows);
    for (int64_t i = 0; i < rank; i++)
        AT(a, i, i) = pow(condition, rank == 1 ? 0 : -(double)i / (double)(rank - 1));
    return rotated(dtype, host_adjoint(rotated(dtype, a)));
}

host_matrix host_download(ocla_array a, int64_t index)
{
    const int64_t rows = a.shape[a.rank - 2], columns = a.shape[a.rank - 1];
    return (host_matrix){rows, columns, test_values(a) + index * rows * columns};
}

ocla_array host_upload(ocla_dtype dtype, host_matrix a)
{
    return test_array(dtype, OCLA_SHAPE(a.rows, a.columns), a.values);
}

host_matrix host_adjoint(host_matrix a)
{
    const host_matrix adjoint = host_zeros(a.columns, a.rows);
    for (int64_t i = 0; i < a.rows; i++)
        for (int64_t j = 0; j < a.columns; j++)
            AT(adjoint, j, i) = conjl(AT(a, i, j));
    return adjoint;
}

host_matrix host_product(host_matrix a, host_matrix b)
{
    cr_assert_eq(a.columns, b.rows);
    const host_matrix product = host_zeros(a.rows, b.columns);
    for (int64_t i = 0; i < a.rows; i++) {
        for (int64_t j = 0; j < b.columns; j++) {
            wide sum = 0;
            for (int64_t k = 0; k < a.columns; k++)
                sum += AT(a, i, k) * AT(b, k, j);
            AT(product, i, j) = sum;
        }
    }
    return product;
}

host_matrix host_difference(host_matrix a, host_matrix b)
{
    cr_assert(a.rows == b.rows && a.columns == b.columns);
    const host_matrix difference = host_zeros(a.rows, a.columns);
    for (int64_t i = 0; i < a.rows * a.columns; i++)
        difference.values[i] = a.values[i] - b.values[i];
    return difference;
}

double host_norm(host_matrix a)
{
    long double largest = 0;
    for (int64_t j = 0; j < a.columns && !isnan(largest); j++) {
        long double sum = 0;
        for (int64_t i = 0; i < a.rows; i++)
            sum += cabsl(AT(a, i, j));
        largest = sum <= largest ? largest : sum;
    }
    return (double)largest;
}
