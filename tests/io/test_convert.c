#include "reading.h"

#include <math.h>
#include <string.h>

static ocla_status convert(ocla_dtype from, wide value, ocla_dtype to, wide *result)
{
    io_array array;
    cr_assert_eq(io_allocate(from, OCLA_SHAPE_0D, &array), OCLA_OK);
    element_store(from, array.values, 0, value);
    const ocla_status status = io_convert(&array, to);
    *result = element_load(array.dtype, array.values, 0);
    io_free(&array);
    return status;
}

Test(convert, between_all_dtypes)
{
    wide result = 0;
    for (ocla_dtype from = OCLA_F16; from <= OCLA_U64; from++)
        for (ocla_dtype to = OCLA_F16; to <= OCLA_U64; to++) {
            const wide value = io_kind(from) == 'u' || io_kind(to) == 'u' ? 127 : -128;
            cr_assert(convert(from, value, to, &result) == OCLA_OK && result == value, "%d to %d",
                      from, to);
        }
    cr_assert(convert(OCLA_C128, 1 + 2 * I, OCLA_C64, &result) == OCLA_OK && result == 1 + 2 * I);
}

/* Steps of 2^-13 land on ties, and on either side of them. */
Test(convert, rounds_to_the_nearest_half)
{
    for (int trial = 0; trial < 5000; trial++) {
        const double value =
            ldexp((double)random_between(-8190 + 1, 8190 - 1), (int)random_between(-40, 3));
        uint16_t half = 0;
        wide result = 0;
        element_store(OCLA_F16, &half, 0, value);
        if (convert(OCLA_F64, value, OCLA_F16, &result) != OCLA_OK ||
            result != element_load(OCLA_F16, &half, 0))
            cr_assert_fail("%a", value);
    }
}

Test(convert, refuses_what_would_be_lost)
{
    wide result = 0;
    cr_expect_eq(convert(OCLA_F64, 1e39, OCLA_F32, &result), OCLA_ERROR_DTYPE);
    cr_expect_str_eq(io_last_error(), "f32 cannot hold the value 1e39");
    cr_expect_eq(convert(OCLA_F64, 65520, OCLA_F16, &result), OCLA_ERROR_DTYPE);
    cr_expect_eq(convert(OCLA_F64, 1.5, OCLA_I64, &result), OCLA_ERROR_DTYPE);
    cr_expect_eq(convert(OCLA_F32, NAN, OCLA_I32, &result), OCLA_ERROR_DTYPE);
    cr_expect_eq(convert(OCLA_I64, 128, OCLA_I8, &result), OCLA_ERROR_DTYPE);
    cr_expect_eq(convert(OCLA_I8, -1, OCLA_U64, &result), OCLA_ERROR_DTYPE);
    cr_expect_eq(convert(OCLA_C64, I, OCLA_F64, &result), OCLA_ERROR_DTYPE);
}
