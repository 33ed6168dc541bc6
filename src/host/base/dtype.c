#include "base/dtype.h"

#include "base/arithmetic.h"
#include "base/error.h"

#include <float.h>
#include <math.h>

typedef enum dtype_kind { KIND_UNSIGNED, KIND_SIGNED, KIND_REAL, KIND_COMPLEX } dtype_kind;

static const struct {
    const char *name;
    dtype_kind kind;
    int bytes;
} dtypes[] = {
    [OCLA_F16] = {"f16", KIND_REAL, 2},       [OCLA_F32] = {"f32", KIND_REAL, 4},
    [OCLA_F64] = {"f64", KIND_REAL, 8},       [OCLA_C64] = {"c64", KIND_COMPLEX, 8},
    [OCLA_C128] = {"c128", KIND_COMPLEX, 16}, [OCLA_I8] = {"i8", KIND_SIGNED, 1},
    [OCLA_I16] = {"i16", KIND_SIGNED, 2},     [OCLA_I32] = {"i32", KIND_SIGNED, 4},
    [OCLA_I64] = {"i64", KIND_SIGNED, 8},     [OCLA_U8] = {"u8", KIND_UNSIGNED, 1},
    [OCLA_U16] = {"u16", KIND_UNSIGNED, 2},   [OCLA_U32] = {"u32", KIND_UNSIGNED, 4},
    [OCLA_U64] = {"u64", KIND_UNSIGNED, 8},
};

static bool is_dtype(ocla_dtype dtype)
{
    return dtype >= OCLA_F16 && dtype <= OCLA_U64;
}

size_t ocla_dtype_size(ocla_dtype dtype)
{
    return is_dtype(dtype) ? (size_t)dtypes[dtype].bytes : 0;
}

const char *ocla_dtype_name(ocla_dtype dtype)
{
    return is_dtype(dtype) ? dtypes[dtype].name : "invalid";
}

ocla_status dtype_check(ocla_dtype dtype)
{
    return is_dtype(dtype) ? OCLA_OK : FAIL(OCLA_ERROR_DTYPE, "%d is not a dtype", (int)dtype);
}

/* The narrowest dtype of a kind that has at least `bytes`; 0 if there is none. */
static ocla_dtype narrowest(dtype_kind kind, int64_t bytes)
{
    for (ocla_dtype dtype = OCLA_F16; dtype <= OCLA_U64; dtype++)
        if (dtypes[dtype].kind == kind && dtypes[dtype].bytes >= bytes)
            return dtype;
    return 0;
}

/* The size of the real floating dtype that NumPy deems enough for a dtype's values. */
static int64_t floating_bytes(ocla_dtype dtype)
{
    return dtype_is_integer(dtype) ? min64(2 * dtype_bytes(dtype), 8)
                                   : dtype_bytes(dtype_real(dtype));
}

ocla_dtype ocla_promote(ocla_dtype a, ocla_dtype b)
{
    if (!is_dtype(a) || !is_dtype(b))
        return 0;
    const ocla_dtype high = dtypes[a].kind >= dtypes[b].kind ? a : b, low = high == a ? b : a;
    const dtype_kind kind = dtypes[high].kind;
    if (kind == dtypes[low].kind)
        return dtype_bytes(a) >= dtype_bytes(b) ? a : b;
    if (kind == KIND_SIGNED)
        return low == OCLA_U64 ? OCLA_F64
                               : narrowest(kind, max64(dtype_bytes(high), 2 * dtype_bytes(low)));
    const int64_t part = max64(floating_bytes(a), floating_bytes(b));
    return narrowest(kind, kind == KIND_COMPLEX ? 2 * part : part);
}

bool dtype_is_complex(ocla_dtype dtype)
{
    return dtypes[dtype].kind == KIND_COMPLEX;
}

bool dtype_is_integer(ocla_dtype dtype)
{
    return dtypes[dtype].kind <= KIND_SIGNED;
}

bool dtype_is_unsigned(ocla_dtype dtype)
{
    return dtypes[dtype].kind == KIND_UNSIGNED;
}

bool dtype_is_double(ocla_dtype dtype)
{
    return dtype == OCLA_F64 || dtype == OCLA_C128;
}

int64_t dtype_bytes(ocla_dtype dtype)
{
    return dtypes[dtype].bytes;
}

ocla_dtype dtype_real(ocla_dtype dtype)
{
    return dtype_is_complex(dtype) ? narrowest(KIND_REAL, dtype_bytes(dtype) / 2) : dtype;
}

ocla_dtype dtype_inexact(ocla_dtype dtype)
{
    return dtype_is_integer(dtype) ? OCLA_F64 : dtype;
}

ocla_dtype dtype_widened(ocla_dtype dtype)
{
    return dtype_bytes(dtype) < 4 ? narrowest(dtypes[dtype].kind, 4) : dtype;
}

ocla_dtype dtype_of_bits(int64_t bytes)
{
    return narrowest(KIND_UNSIGNED, bytes);
}

double dtype_epsilon(ocla_dtype dtype)
{
    if (dtype == OCLA_F16)
        return 0x1p-10;
    return dtype_is_double(dtype) ? DBL_EPSILON : (double)FLT_EPSILON;
}

double dtype_largest(ocla_dtype dtype)
{
    return dtype == OCLA_F16 ? 65504 : dtype_is_double(dtype) ? DBL_MAX : FLT_MAX;
}

ocla_status scalar_check(const char *name, ocla_scalar value, ocla_dtype dtype)
{
    if (value.imag != 0 && !dtype_is_complex(dtype))
        return FAIL(OCLA_ERROR_DTYPE, "%s is complex, but the dtype is %s", name,
                    ocla_dtype_name(dtype));
    const bool whole =
        value.real == trunc(value.real) && value.real >= -0x1p63 && value.real < 0x1p64;
    if (dtype_is_integer(dtype) && !whole)
        return FAIL(OCLA_ERROR_DTYPE, "%s is %g, which is no 64-bit integer, but the dtype is %s",
                    name, value.real, ocla_dtype_name(dtype));
    return OCLA_OK;
}

ocla_status scalar_check_element(ocla_scalar value, ocla_dtype dtype)
{
    TRY(scalar_check("the value", value, dtype));
    if (!dtype_is_integer(dtype))
        return OCLA_OK;
    const double values = ldexp(1, 8 * (int)dtype_bytes(dtype));
    const double least = dtype_is_unsigned(dtype) ? 0 : -values / 2;
    if (value.real < least || value.real >= least + values)
        return FAIL(OCLA_ERROR_DTYPE, "the value is %.0f, which %s cannot hold", value.real,
                    ocla_dtype_name(dtype));
    return OCLA_OK;
}

scalar_bits scalar_encode(ocla_scalar value, ocla_dtype dtype)
{
    if (dtype_is_double(dtype))
        return (scalar_bits){.f64 = {value.real, value.imag}};
    if (!dtype_is_integer(dtype))
        return (scalar_bits){.f32 = {(float)value.real, (float)value.imag}};
    const uint64_t bits = value.real < 0 ? (uint64_t)(int64_t)value.real : (uint64_t)value.real;
    return dtype_bytes(dtype) == 8 ? (scalar_bits){.u64 = bits}
                                   : (scalar_bits){.u32 = (uint32_t)bits};
}
