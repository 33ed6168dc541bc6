#include "problems/values.h"

#include "support.h"

#include <float.h>
#include <math.h>
#include <string.h>

bool dtype_is_complex(ocla_dtype dtype)
{
    return dtype == OCLA_C64 || dtype == OCLA_C128;
}

bool dtype_is_integer(ocla_dtype dtype)
{
    return dtype >= OCLA_I8;
}

ocla_dtype dtype_part(ocla_dtype dtype)
{
    return dtype == OCLA_C64 ? OCLA_F32 : dtype == OCLA_C128 ? OCLA_F64 : dtype;
}

double dtype_epsilon(ocla_dtype dtype)
{
    switch (dtype_part(dtype)) {
    case OCLA_F16: return 0x1p-10;
    case OCLA_F32: return FLT_EPSILON;
    case OCLA_F64: return DBL_EPSILON;
    default: return 0;
    }
}

/* Rounds towards zero; |x| must be in range. */
static uint16_t half_from(double x)
{
    const float scaled = (float)(fabs(x) * 0x1p-112); /* moves f16's exponent bias onto f32's */
    uint32_t bits;
    memcpy(&bits, &scaled, sizeof bits);
    return (uint16_t)(bits >> 13 | (x < 0 ? 0x8000U : 0));
}

static double half_value(uint16_t half)
{
    const uint32_t bits = (half & 0x7fffU) << 13;
    float scaled;
    memcpy(&scaled, &bits, sizeof scaled);
    double size = scaled * 0x1p112;
    if (size >= 0x1p16)
        size = size == 0x1p16 ? INFINITY : NAN;
    return half & 0x8000U ? -size : size;
}

/* Part i of a stream; the parts of complex numbers alternate. */
static inline double draw_real(stream source, bool paired, int64_t i)
{
    const double u = (double)(int64_t)scramble((uint64_t)i * STREAM_COUNT + source + 1) * 0x1p-63;
    switch (source) {
    case STREAM_POSITIVE: return 2.125 + 2 * u;
    case STREAM_NEAR_ONE: return (paired && i % 2 ? 0 : 1) + u * 0x1p-11;
    case STREAM_SMALL: return u * 0x1p-7;
    default: return u;
    }
}

static int64_t draw_integer(stream source, ocla_dtype dtype, int64_t i)
{
    const int64_t digit = (int64_t)(scramble((uint64_t)i * STREAM_COUNT + source + 1) >> 60);
    const bool is_signed = dtype < OCLA_U8;
    switch (source) {
    case STREAM_POSITIVE: return digit + 1;
    case STREAM_NEAR_ONE: return is_signed && digit < 8 ? -1 : 1;
    default: return is_signed ? digit - 8 : digit;
    }
}

#define STORE(type, value)                \
    for (int64_t i = first; i < end; i++) \
    ((type *)data)[i] = (type)(value)

static void draw(stream source, ocla_dtype dtype, void *data, int64_t first, int64_t end)
{
    const bool paired = dtype_is_complex(dtype);
    first <<= paired;
    end <<= paired;
    switch (dtype_part(dtype)) {
    case OCLA_F16: STORE(uint16_t, half_from(draw_real(source, paired, i))); break;
    case OCLA_F32: STORE(float, draw_real(source, paired, i)); break;
    case OCLA_F64: STORE(double, draw_real(source, paired, i)); break;
    case OCLA_I8:
    case OCLA_U8: STORE(int8_t, draw_integer(source, dtype, i)); break;
    case OCLA_I16:
    case OCLA_U16: STORE(int16_t, draw_integer(source, dtype, i)); break;
    case OCLA_I32:
    case OCLA_U32: STORE(int32_t, draw_integer(source, dtype, i)); break;
    default: STORE(int64_t, draw_integer(source, dtype, i));
    }
}

const void *stream_values(stream source, ocla_dtype dtype, int64_t count)
{
    static struct drawn {
        void *data;
        int64_t count;
    } streams[STREAM_COUNT][DTYPE_LIMIT];
    struct drawn *drawn = &streams[source][dtype];
    if (count > drawn->count) {
        drawn->data = resize(drawn->data, count, ocla_dtype_size(dtype));
        draw(source, dtype, drawn->data, drawn->count, count);
        drawn->count = count;
    }
    return drawn->data;
}

#define LOAD(type, convert)             \
    for (int64_t i = 0; i < count; i++) \
    to[i] = convert(((const type *)data)[first + i * step])

void values_load(ocla_dtype dtype, const void *data, int64_t first, int64_t step, int64_t count,
                 double complex *to)
{
    switch (dtype) {
    case OCLA_F16: LOAD(uint16_t, half_value); break;
    case OCLA_F32: LOAD(float, (double)); break;
    case OCLA_F64: LOAD(double, (double)); break;
    case OCLA_C64: LOAD(float complex, (double complex)); break;
    case OCLA_C128: LOAD(double complex, (double complex)); break;
    case OCLA_I8: LOAD(int8_t, (double)); break;
    case OCLA_I16: LOAD(int16_t, (double)); break;
    case OCLA_I32: LOAD(int32_t, (double)); break;
    case OCLA_U8: LOAD(uint8_t, (double)); break;
    case OCLA_U16: LOAD(uint16_t, (double)); break;
    case OCLA_U32: LOAD(uint32_t, (double)); break;
    default: LOAD(int64_t, (double));
    }
}
