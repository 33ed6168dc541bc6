/* The host's side of `oclinalg check`. Elements are converted here, to rely on no kernel. */
#include "cli/check.h"

#include <math.h>
#include <stdlib.h>

enum { N = CHECK_EXTENT };

int check_digits(ocla_dtype dtype)
{
    switch (dtype) {
    case OCLA_F16: return 11;
    case OCLA_F32:
    case OCLA_C64: return 24;
    case OCLA_F64:
    case OCLA_C128: return 53;
    default: return 0;
    }
}

static void load_all(ocla_dtype dtype, const void *data, int count, check_value *values)
{
    for (int64_t i = 0; i < count; i++) {
        if (io_kind(dtype) == 'c') {
            values[i] = io_real(dtype, data, 2 * i) + I * io_real(dtype, data, 2 * i + 1);
        } else if (io_kind(dtype) == 'f') {
            values[i] = io_real(dtype, data, i);
        } else { /* a u64 that has wrapped is read as the negative number that it stands for */
            const io_integer whole = io_integer_at(dtype == OCLA_U64 ? OCLA_I64 : dtype, data, i);
            values[i] = (whole.negative ? -1 : 1) * (long double)whole.magnitude;
        }
    }
}

/* In [least, 4), and whole for an integer dtype. */
static double draw(ocla_dtype dtype, int least, unsigned short seed[3])
{
    const double value = least + (4 - least) * erand48(seed);
    return check_digits(dtype) ? value : floor(value);
}

/* A diagonal other than 0 replaces the real parts there. */
static ocla_status make(ocla_context *context, ocla_dtype dtype, int least, int diagonal,
                        unsigned short seed[3], check_matrix values, ocla_array *array)
{
    const int parts = io_kind(dtype) == 'c' ? 2 : 1;
    io_array data;
    TRY(io_allocate(parts == 2 ? OCLA_C128 : OCLA_F64, OCLA_SHAPE(N, N), &data));
    for (int i = 0; i < parts * N * N; i++)
        ((double *)data.values)[i] =
            diagonal && i % (parts * (N + 1)) == 0 ? diagonal : draw(dtype, least, seed);
    ocla_status status = io_convert(&data, dtype);
    if (status == OCLA_OK) {
        load_all(dtype, data.values, N * N, (check_value *)values);
        status = ocla_upload(context, dtype, data.shape, data.values, array);
    }
    io_free(&data);
    return status;
}

ocla_status check_make_inputs(ocla_context *context, ocla_dtype dtype, check_values *host,
                              check_inputs *in)
{
    unsigned short seed[3] = {1, 2, 3};
    TRY(make(context, dtype, 1, 120, seed, host->a, &in->a));
    TRY(make(context, dtype, dtype >= OCLA_U8 ? 0 : -4, 0, seed, host->b, &in->b));
    return make(context, dtype, 1, 0, seed, host->p, &in->p);
}

ocla_status check_download(ocla_array result, check_values *host)
{
    static double complex data[N * N];
    TRY(ocla_download(result, data, sizeof data));
    load_all(result.dtype, data, (int)ocla_size(result), host->result);
    return OCLA_OK;
}

check_value check_sum(const check_value *x, int step)
{
    return check_inner(x, step, false, &(check_value){1}, 0);
}

check_value check_inner(const check_value *x, int x_step, bool conjugate, const check_value *y,
                        int y_step)
{
    check_value sum = 0;
    for (int k = 0; k < N; k++)
        sum += (conjugate ? conjl(x[k * x_step]) : x[k * x_step]) * y[k * y_step];
    return sum;
}
