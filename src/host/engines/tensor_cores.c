#include "engines/tensor_cores.h"

#include "engines/map.h"
#include "engines/product.h"
#include "runtime/context.h"
#include "runtime/source.h"

#include <stdlib.h>
#include <string.h>

/* More than one tile each way, with ragged edges. */
enum { ROWS = 132, COLUMNS = 260, TERMS = 136 };

typedef struct test_data {
    int32_t a[ROWS][TERMS], b[TERMS][COLUMNS], expected[ROWS][COLUMNS], got[ROWS][COLUMNS];
} test_data;

/* Integers whose sums the dtype holds exactly. In f32, A's need all three pieces. */
static void make_data(ocla_dtype dtype, test_data *data)
{
    const int32_t largest = dtype == OCLA_F16 ? 15 : 123000;
    for (int k = 0; k < TERMS; k++) {
        for (int i = 0; i < ROWS; i++)
            data->a[i][k] = (i * 7919 + k * 104729 + i * k) % (2 * largest + 1) - largest;
        for (int j = 0; j < COLUMNS; j++)
            data->b[k][j] = (k * k + 31 * j + j * k) % 101 % 3 - 1;
        for (int i = 0; i < ROWS; i++)
            for (int j = 0; j < COLUMNS; j++)
                data->expected[i][j] += data->a[i][k] * data->b[k][j];
    }
}

static ocla_status upload_as(call_scope *call, const void *integers, ocla_shape shape,
                             ocla_dtype dtype, ocla_array *a)
{
    TRY(call_temporary(call, OCLA_I32, shape, a));
    TRY(map_upload(call, integers, a));
    return map_clone(call, a, dtype, a);
}

static ocla_status multiply(call_scope *call, ocla_dtype dtype, test_data *data)
{
    contraction c = {.a_labels = {0, 2}, .b_labels = {2, 1}, .out_labels = {0, 1}, .alpha = {1, 0}};
    TRY(upload_as(call, data->a, OCLA_SHAPE(ROWS, TERMS), dtype, &c.a));
    TRY(upload_as(call, data->b, OCLA_SHAPE(TERMS, COLUMNS), dtype, &c.b));
    TRY(upload_as(call, data->got, OCLA_SHAPE(ROWS, COLUMNS), dtype, &c.out));
    product p;
    TRY(product_from_contraction(&c, call_working_dtype(call, dtype), &p));
    product_arrange(&p);
    TRY(product_compute(call, &p, dtype == OCLA_F64 ? PRODUCT_MMA : PRODUCT_WGMMA));
    TRY(map_clone(call, &c.out, OCLA_I32, &c.out));
    return map_download(call, &c.out, data->got);
}

static ocla_status self_test(call_scope *call, ocla_dtype dtype, bool *passed)
{
    test_data *data = calloc(1, sizeof *data);
    if (!data)
        return FAIL(OCLA_ERROR_MEMORY, "out of host memory");
    make_data(dtype, data);
    const uint32_t mark = call_mark(call);
    const ocla_status status = multiply(call, dtype, data);
    call_release(call, mark);
    *passed = status == OCLA_OK && memcmp(data->got, data->expected, sizeof data->got) == 0;
    free(data);
    return status == OCLA_ERROR_MEMORY ? status : OCLA_OK;
}

/* A verdict holds for one text of the kernel, on one device and driver. */
static ocla_status find_verdict(call_scope *call, ocla_dtype dtype, bool *passed)
{
    char *source = NULL;
    TRY(source_expand(dtype == OCLA_F64 ? "product/mma_f64.cl" : "product/wgmma.cl", &source));
    const cache_key key = disk_cache_key(call->context, source, ocla_dtype_name(dtype));
    free(source);
    size_t bytes = 0;
    char *stored = disk_cache_load(call->context, key, &bytes);
    const bool known = stored != NULL;
    *passed = known && stored[0] == 'y';
    free(stored);
    if (!known) {
        TRY(self_test(call, dtype, passed));
        disk_cache_store(call->context, key, *passed ? "y" : "n", 1);
    }
    return OCLA_OK;
}

ocla_status tensor_cores_check(call_scope *call, ocla_dtype dtype, bool *work)
{
    ocla_context *context = call->context;
    const uint32_t bit = UINT32_C(1) << dtype;
    *work = call->traits->tensor_cores && !call->traits->cpu_kernels &&
            (dtype != OCLA_F64 ||
             (!call->traits->soft_f64 && call_working_dtype(call, dtype) == dtype));
    if (*work && context->tensor_cores_tested & bit) {
        *work = (context->tensor_cores_passed & bit) != 0;
    } else if (*work && !call_is_rehearsal(call)) {
        TRY(find_verdict(call, dtype, work));
        context->tensor_cores_tested |= bit;
        context->tensor_cores_passed |= *work ? bit : 0;
    }
    return OCLA_OK;
}
