#include "engines/product_trial.h"

#include "base/dtype.h"
#include "engines/map.h"

#include <stdlib.h>

enum { SEED_A = 1, SEED_B, SEED_WEIGHTS };

/* A Gaussian integer, modulo 2^64. */
typedef struct exact {
    uint64_t real, imag;
} exact;

static void add_product(exact *sum, exact x, exact y)
{
    sum->real += x.real * y.real - x.imag * y.imag;
    sum->imag += x.real * y.imag + x.imag * y.real;
}

/* Entry i of one of the fixed pseudo-random matrices. */
static exact entry(int seed, int64_t i, int32_t largest, ocla_dtype dtype)
{
    uint64_t bits = (uint64_t)(4 * i + seed) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    const uint32_t choices = 2 * (uint32_t)largest + 1;
    const uint64_t real = (uint64_t)((uint32_t)(bits >> 32) % choices) - (uint64_t)largest;
    const uint64_t imag = (uint64_t)((uint32_t)(bits >> 8) % choices) - (uint64_t)largest;
    return (exact){real, dtype_is_complex(dtype) ? imag : 0};
}

static ocla_status upload_matrix(call_scope *call, int seed, int32_t largest, const ocla_array *to)
{
    const int64_t count = ocla_size(*to);
    const uint32_t mark = call_mark(call);
    ocla_array staged;
    TRY(call_temporary(call, OCLA_C64, ocla_shape_of(*to), &staged));
    float(*host)[2] = malloc((size_t)count * sizeof *host);
    if (!host)
        return FAIL_HOST_MEMORY();
    for (int64_t i = 0; i < count; i++) {
        const exact value = entry(seed, i, largest, to->dtype);
        host[i][0] = (float)(int64_t)value.real;
        host[i][1] = (float)(int64_t)value.imag;
    }
    const ocla_status status = map_upload(call, host, &staged);
    free(host);
    TRY(status);
    TRY(map_copy(call, &staged, to));
    call_release(call, mark);
    return OCLA_OK;
}

static ocla_status spoil(call_scope *call, const product_trial *trial)
{
    return map_fill(call, OCLA_REAL(0.5), &trial->request.out);
}

ocla_status trial_prepare(call_scope *call, ocla_dtype dtype, int64_t size, int64_t columns,
                          int32_t largest, product_trial *trial)
{
    *trial = (product_trial){
        {.a_labels = {0, 2}, .b_labels = {2, 1}, .out_labels = {0, 1}, .alpha = {1, 0}}, largest};
    contraction *c = &trial->request;
    TRY(call_temporary(call, dtype, OCLA_SHAPE(size, size), &c->a));
    TRY(call_temporary(call, dtype, OCLA_SHAPE(size, columns), &c->b));
    TRY(call_temporary(call, dtype, OCLA_SHAPE(size, columns), &c->out));
    TRY(upload_matrix(call, SEED_A, largest, &c->a));
    TRY(upload_matrix(call, SEED_B, 1, &c->b));
    return spoil(call, trial);
}

static bool read_exactly(float value, uint64_t *whole)
{
    const bool is_whole = value >= -0x1p24F && value <= 0x1p24F && value == (float)(int32_t)value;
    *whole = is_whole ? (uint64_t)(int64_t)value : 0;
    return is_whole;
}

/* Freivalds's check: C w = A (B w) for random weights w. `weighted` has room for B w. */
static bool is_product(const product_trial *trial, const float *got, exact *weighted)
{
    const ocla_array *b = &trial->request.b;
    const int64_t size = b->shape[0], columns = b->shape[1];
    for (int64_t k = 0; k < size; k++)
        for (int64_t j = 0; j < columns; j++)
            add_product(&weighted[k], entry(SEED_B, k * columns + j, 1, b->dtype),
                        entry(SEED_WEIGHTS, j, 1 << 30, OCLA_C64));
    for (int64_t i = 0; i < size; i++) {
        exact wanted = {0, 0}, found = {0, 0};
        for (int64_t k = 0; k < size; k++)
            add_product(&wanted, entry(SEED_A, i * size + k, trial->largest, b->dtype),
                        weighted[k]);
        for (int64_t j = 0; j < columns; j++, got += 2) {
            exact value;
            if (!read_exactly(got[0], &value.real) || !read_exactly(got[1], &value.imag))
                return false;
            add_product(&found, value, entry(SEED_WEIGHTS, j, 1 << 30, OCLA_C64));
        }
        if (found.real != wanted.real || found.imag != wanted.imag)
            return false;
    }
    return true;
}

ocla_status trial_check(call_scope *call, const product_trial *trial, bool *right)
{
    const uint32_t mark = call_mark(call);
    ocla_array staged;
    TRY(map_clone(call, &trial->request.out, OCLA_C64, &staged));
    float *got = calloc((size_t)ocla_size(staged), 2 * sizeof *got);
    exact *weighted = calloc((size_t)staged.shape[0], sizeof *weighted);
    ocla_status status = OCLA_OK;
    if (got && weighted)
        status = map_download(call, &staged, got);
    else
        status = FAIL_HOST_MEMORY();
    *right = status == OCLA_OK && is_product(trial, got, weighted);
    free(got);
    free(weighted);
    call_release(call, mark);
    TRY(status);
    return spoil(call, trial);
}
