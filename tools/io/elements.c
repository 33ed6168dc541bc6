/* Single elements of every dtype, and conversion between dtypes. */
#include "io/formats.h"

#include <math.h>
#include <stdlib.h>

char io_kind(ocla_dtype dtype)
{
    return ocla_dtype_name(dtype)[0];
}

ocla_dtype widest_of_kind(ocla_dtype dtype)
{
    const char kind = io_kind(dtype);
    return kind == 'c' ? OCLA_C128 : kind == 'i' ? OCLA_I64 : kind == 'u' ? OCLA_U64 : OCLA_F64;
}

static double half_value(uint16_t bits)
{
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const double finite = exponent ? ldexp(1024 + fraction, exponent - 25) : fraction * 0x1p-24;
    const double size = exponent < 31 ? finite : fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

/* A significand that rounds up to 2048 carries into the exponent, and at the top gives infinity. */
static uint16_t half_of(double value)
{
    int exponent = 0;
    frexp(fmax(fmin(fabs(value), 0x1p16), 0x1p-14), &exponent);
    const long steps = lrint(ldexp(fmin(fabs(value), 0x1p16), 11 - exponent));
    return (uint16_t)(isnan(value)
                          ? 0x7e00
                          : ((exponent + 13) * 1024L + steps) | (signbit(value) ? 0x8000 : 0));
}

double io_real(ocla_dtype dtype, const void *values, int64_t i)
{
    if (dtype == OCLA_F64 || dtype == OCLA_C128)
        return ((const double *)values)[i];
    return dtype == OCLA_F16 ? half_value(((const uint16_t *)values)[i])
                             : ((const float *)values)[i];
}

static io_integer signed_integer(int64_t value)
{
    return (io_integer){value < 0 ? 0 - (uint64_t)value : (uint64_t)value, value < 0};
}

io_integer io_integer_at(ocla_dtype dtype, const void *values, int64_t i)
{
    switch (dtype) {
    case OCLA_I8: return signed_integer(((const int8_t *)values)[i]);
    case OCLA_I16: return signed_integer(((const int16_t *)values)[i]);
    case OCLA_I32: return signed_integer(((const int32_t *)values)[i]);
    case OCLA_I64: return signed_integer(((const int64_t *)values)[i]);
    case OCLA_U8: return signed_integer(((const uint8_t *)values)[i]);
    case OCLA_U16: return signed_integer(((const uint16_t *)values)[i]);
    case OCLA_U32: return signed_integer(((const uint32_t *)values)[i]);
    default: return (io_integer){((const uint64_t *)values)[i], false};
    }
}

/* Each store says whether the dtype could hold the value. */

static bool store_real(ocla_dtype dtype, void *values, int64_t i, double value)
{
    if (dtype == OCLA_F64 || dtype == OCLA_C128)
        ((double *)values)[i] = value;
    else if (dtype == OCLA_F16)
        ((uint16_t *)values)[i] = half_of(value);
    else
        ((float *)values)[i] = (float)value;
    return !isinf(io_real(dtype, values, i)) || isinf(value);
}

static bool store_integer(ocla_dtype dtype, void *values, int64_t i, io_integer value)
{
    const uint64_t bits = value.negative ? 0 - value.magnitude : value.magnitude;
    if (dtype == OCLA_I8 || dtype == OCLA_U8)
        ((uint8_t *)values)[i] = (uint8_t)bits;
    else if (dtype == OCLA_I16 || dtype == OCLA_U16)
        ((uint16_t *)values)[i] = (uint16_t)bits;
    else if (dtype == OCLA_I32 || dtype == OCLA_U32)
        ((uint32_t *)values)[i] = (uint32_t)bits;
    else
        ((uint64_t *)values)[i] = bits;
    const io_integer stored = io_integer_at(dtype, values, i);
    return stored.magnitude == value.magnitude && stored.negative == value.negative;
}

/* The index of the first element that the dtype cannot hold, or `count`. */
static int64_t convert_values(ocla_dtype from, const void *values, int64_t count, ocla_dtype to,
                              void *converted)
{
    const char source = io_kind(from), target = io_kind(to);
    const bool from_integers = source == 'i' || source == 'u',
               to_integers = target == 'i' || target == 'u';
    for (int64_t i = 0; i < count; i++) {
        io_integer whole = from_integers ? io_integer_at(from, values, i) : (io_integer){0};
        const double real = from_integers ? (double)whole.magnitude * (whole.negative ? -1 : 1)
                                          : io_real(from, values, source == 'c' ? 2 * i : i);
        const double imaginary = source == 'c' ? io_real(from, values, 2 * i + 1) : 0;
        bool held =
            target == 'c' ? store_real(to, converted, 2 * i + 1, imaginary) : imaginary == 0;
        if (to_integers && !from_integers) {
            held = held && fabs(real) < 0x1p64 && real == floor(real);
            whole = (io_integer){held ? (uint64_t)fabs(real) : 0, real < 0};
        }
        if (!held || !(to_integers ? store_integer(to, converted, i, whole)
                                   : store_real(to, converted, target == 'c' ? 2 * i : i, real)))
            return i;
    }
    return count;
}

ocla_status io_convert(io_array *array, ocla_dtype dtype)
{
    if (array->dtype == dtype)
        return OCLA_OK;
    const int64_t count = array->sparse ? array->entries : io_size(array);
    void *converted = NULL;
    TRY(resize(&converted, count, ocla_dtype_size(dtype)));
    const int64_t done = convert_values(array->dtype, array->values, count, dtype, converted);
    if (done < count) {
        free(converted);
        return FAIL(OCLA_ERROR_DTYPE, "%s cannot hold the value %s", ocla_dtype_name(dtype),
                    io_numeral_of(array, done).text);
    }
    replace_values(array, converted);
    array->dtype = dtype;
    return OCLA_OK;
}
