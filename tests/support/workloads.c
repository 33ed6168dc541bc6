#include "support/workloads.h"

#include "base/arithmetic.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static ocla_status permuted_copy(ocla_array a, ocla_array b, ocla_array *out)
{
    (void)b;
    return ocla_copy(ocla_transpose(a), out);
}

static ocla_status column_sums(ocla_array a, ocla_array b, ocla_array *out)
{
    (void)b;
    return ocla_sum(a, OCLA_AXES(0), out);
}

static ocla_status two_norm(ocla_array a, ocla_array b, ocla_array *out)
{
    (void)b;
    return ocla_norm(a, 2, NULL, out);
}

static ocla_status gram(ocla_array a, ocla_array b, ocla_array *out)
{
    return ocla_matmul(ocla_transpose(a), b, out);
}

static ocla_status chain(ocla_array a, ocla_array b, ocla_array *out)
{
    return ocla_einsum("ij,ik,lk->lj", 3, (const ocla_array[]){a, b, a}, out);
}

static ocla_status matrix_by_vector(ocla_array a, ocla_array b, ocla_array *out)
{
    return ocla_gemv(OCLA_REAL(2), a, ocla_select(b, 0, 0), OCLA_REAL(0), out);
}

static ocla_status substitution(ocla_array a, ocla_array b, ocla_array *out)
{
    return ocla_trsm(OCLA_RIGHT, OCLA_UPPER, OCLA_UNIT, OCLA_REAL(1),
                     ocla_slice(a, 0, 0, a.shape[1], 1), b, out);
}

static ocla_status operator_norm(ocla_array a, ocla_array b, ocla_array *out)
{
    (void)b;
    return ocla_matrix_norm(a, OCLA_NORM_2, out);
}

static ocla_status least_squares(ocla_array a, ocla_array b, ocla_array *out)
{
    return ocla_lstsq(a, ocla_select(b, 1, 0), NULL, out, NULL);
}

static ocla_status minimum_norm(ocla_array a, ocla_array b, ocla_array *out)
{
    return ocla_lstsq(ocla_transpose(ocla_slice(a, 0, 0, 20, 1)), ocla_select(b, 0, 0), NULL, out,
                      NULL);
}

static ocla_status accumulated(ocla_array a, ocla_array b, ocla_array *out)
{
    ocla_accumulator *rows = NULL;
    TRY(ocla_accumulator_create(a.context, OCLA_F32, a.shape[1], OCLA_VECTOR, &rows));
    ocla_status status = ocla_accumulator_add(rows, a, ocla_select(b, 1, 0));
    if (status == OCLA_OK)
        status = ocla_accumulator_solve(rows, NULL, out, NULL);
    ocla_accumulator_free(rows);
    return status;
}

static ocla_status factored(ocla_array a, ocla_array b, ocla_array *out)
{
    ocla_qr *qr = NULL;
    TRY(ocla_qr_factor(a, NULL, &qr, NULL));
    const ocla_status status = ocla_qr_solve(qr, ocla_select(b, 1, 0), NULL, out, NULL);
    ocla_qr_free(qr);
    return status;
}

static ocla_status sparse(ocla_array a, ocla_array b, ocla_array *out)
{
    static const int32_t entries[2][8] = {{0, 1, 2, 3, 4, 5, 6, 6}, {0, 1, 2, 0, 1, 2, 0, 1}};
    ocla_array places = {0};
    TRY(ocla_upload(a.context, OCLA_I32, OCLA_SHAPE(2, 8), entries, &places));
    const ocla_matrix matrix = ocla_coo(b.shape[0], 3, ocla_select(places, 0, 0),
                                        ocla_select(places, 0, 1), ocla_select(a, 0, 0));
    const ocla_status status =
        ocla_lstsq_sparse(matrix, ocla_dense(ocla_select(b, 1, 0)), NULL, out, NULL);
    KEEPING_ERROR(ocla_free(&places));
    return status;
}

static ocla_status streamed(ocla_array a, ocla_array b, ocla_array *out)
{
    enum { ROWS = 24, COLUMNS = 8 };
    float rows[ROWS][COLUMNS], side[ROWS];
    TRY(ocla_download(ocla_slice(a, 0, 0, ROWS, 1), rows, sizeof rows));
    TRY(ocla_download(ocla_slice(ocla_reshape(b, OCLA_SHAPE(-1)), 0, 0, ROWS, 1), side,
                      sizeof side));
    return ocla_lstsq_host(a.context,
                           (ocla_host_array){OCLA_F32, OCLA_SHAPE(ROWS, COLUMNS), rows, false},
                           (ocla_host_array){OCLA_F32, OCLA_SHAPE(ROWS), side, false}, NULL,
                           &(ocla_streaming){.block_rows = 10}, out, NULL);
}

const workload workloads[] = {
    {"elementwise", ocla_add, false},
    {"permuted copy", permuted_copy, false},
    {"reduction", column_sums, false},
    {"norm", two_norm, false},
    {"product", gram, false},
    {"einsum", chain, false},
    {"gemv", matrix_by_vector, false},
    {"trsm", substitution, false},
    {"operator norm", operator_norm, false},
    {"least squares", least_squares, true},
    {"minimum norm", minimum_norm, true},
    {"accumulator", accumulated, true},
    {"kept QR", factored, true},
    {"sparse", sparse, true},
    {"streamed", streamed, true},
};
const int workload_count = COUNT_OF(workloads);

const workload *workload_named(const char *name)
{
    const workload *found = workloads;
    while (strcmp(found->name, name) != 0)
        cr_assert_lt(++found - workloads, workload_count);
    return found;
}

uint64_t array_hash(ocla_array a)
{
    const size_t bytes = (size_t)ocla_size(a) * ocla_dtype_size(a.dtype);
    void *host = malloc(bytes + 1);
    const uint64_t hash =
        host && ocla_download(a, host, bytes) == OCLA_OK ? XXH3_64bits(host, bytes) : 0;
    free(host);
    return hash;
}

bool offset_product_is_right(ocla_context *context)
{
    double values[20], got[4] = {0};
    for (int i = 0; i < COUNT_OF(values); i++)
        values[i] = i;
    ocla_array buffer = {0}, product = {0};
    const bool done = ocla_upload(context, OCLA_F64, OCLA_SHAPE(20), values, &buffer) == OCLA_OK &&
                      ocla_matmul(ocla_reshape(ocla_slice(buffer, 0, 3, 9, 1), OCLA_SHAPE(2, 3)),
                                  ocla_reshape(ocla_slice(buffer, 0, 10, 16, 1), OCLA_SHAPE(3, 2)),
                                  &product) == OCLA_OK &&
                      ocla_download(product, got, sizeof got) == OCLA_OK;
    return done && ocla_free(&buffer) == OCLA_OK && ocla_free(&product) == OCLA_OK &&
           got[0] == 148 && got[1] == 160 && got[2] == 256 && got[3] == 277;
}

void skip_on_a_slow_device(void)
{
    ocla_device_info info;
    REQUIRE_OK(ocla_context_device(test_context(), &info));
    if (test_is_small() || strstr(info.name, "llvmpipe"))
        cr_skip_test("too many launches for a simulator or llvmpipe");
}

ocla_counters counters_of(ocla_context *context)
{
    ocla_counters counters;
    REQUIRE_OK(ocla_get_counters(context, &counters));
    return counters;
}

ocla_memory_usage usage_of(ocla_context *context)
{
    ocla_memory_usage usage;
    REQUIRE_OK(ocla_get_memory_usage(context, &usage));
    return usage;
}
