/* Host conversions between every dtype and `wide`, independent of the kernels'. */
#include "support/support.h"

#include <math.h>

static long double half_value(uint16_t bits)
{
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    long double size = ldexpl(exponent ? fraction + 1024 : 2 * fraction, exponent - 25);
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

static uint16_t half_bits(long double value)
{
    const long double size = fabsl(value);
    int bits = isnan(value) ? 0x7e00 : 0x7c00;
    if (size < 65520) {
        const int exponent = size < 0x1p-14L ? -14 : ilogbl(size);
        bits = (exponent + 14) * 1024 + (int)rintl(ldexpl(size, 10 - exponent));
    }
    return (uint16_t)(bits | (signbit(value) ? 0x8000 : 0));
}

wide wide_from_parts(long double real, long double imaginary)
{
    const union {
        long double parts[2];
        wide whole;
    } z = {{real, imaginary}};
    return z.whole;
}

wide element_load(ocla_dtype dtype, const void *data, int64_t i)
{
    switch (dtype) {
    case OCLA_F16: return half_value(((const uint16_t *)data)[i]);
    case OCLA_F32: return ((const float *)data)[i];
    case OCLA_F64: return ((const double *)data)[i];
    case OCLA_C64: return ((const float complex *)data)[i];
    case OCLA_C128: return ((const double complex *)data)[i];
    case OCLA_I8: return ((const int8_t *)data)[i];
    case OCLA_I16: return ((const int16_t *)data)[i];
    case OCLA_I32: return ((const int32_t *)data)[i];
    case OCLA_I64: return (long double)((const int64_t *)data)[i];
    case OCLA_U8: return ((const uint8_t *)data)[i];
    case OCLA_U16: return ((const uint16_t *)data)[i];
    case OCLA_U32: return ((const uint32_t *)data)[i];
    default: return (long double)((const uint64_t *)data)[i];
    }
}

static void integer_store(size_t size, void *data, int64_t i, long double value)
{
    const uint64_t bits = value < 0 ? 0 - (uint64_t)-value : (uint64_t)value;
    switch (size) {
    case 1: ((uint8_t *)data)[i] = (uint8_t)bits; break;
    case 2: ((uint16_t *)data)[i] = (uint16_t)bits; break;
    case 4: ((uint32_t *)data)[i] = (uint32_t)bits; break;
    default: ((uint64_t *)data)[i] = bits;
    }
}

void element_store(ocla_dtype dtype, void *data, int64_t i, wide value)
{
    switch (dtype) {
    case OCLA_F16: ((uint16_t *)data)[i] = half_bits(creall(value)); break;
    case OCLA_F32: ((float *)data)[i] = (float)creall(value); break;
    case OCLA_F64: ((double *)data)[i] = (double)creall(value); break;
    case OCLA_C64: ((float complex *)data)[i] = (float complex)value; break;
    case OCLA_C128: ((double complex *)data)[i] = (double complex)value; break;
    default: integer_store(ocla_dtype_size(dtype), data, i, creall(value));
    }
}
