/* Copies, casts and fills. */
#include "support/workloads.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "layout/shape.h"

#include <math.h>
#include <string.h>

static ocla_axes draw_order(int rank)
{
    ocla_axes order = {.count = rank};
    for (int i = 0; i < rank; i++) {
        const int64_t other = random_between(0, i);
        order.axes[i] = order.axes[other];
        order.axes[other] = i;
    }
    return order;
}

/* Large enough for tiles, with long and short axes mixed. */
static ocla_shape draw_large_shape(void)
{
    static const int64_t longest[] = {2, 4, 9, 70, 300, 3000};
    ocla_shape shape = {0};
    for (int64_t size = 1; size < 17000; size *= shape.extents[shape.rank++]) {
        const int64_t most = min64(longest[random_between(0, 5)], 60000 / size);
        shape.extents[shape.rank] = random_between(2, most);
    }
    return shape;
}

static void check_copy(ocla_array a, ocla_array out)
{
    REQUIRE_OK(ocla_cast(a, out.dtype, &out));
    require_values(out, ocla_shape_of(a), test_values(a), __LINE__);
}

Test(copy, any_permutation_of_long_and_short_axes)
{
    static const ocla_dtype dtypes[] = {OCLA_F32, OCLA_U8, OCLA_C128, OCLA_F64};
    for (int round = 0; round < (test_is_small() ? 2 : 60); round++) {
        const ocla_array a = test_random(dtypes[round % COUNT_OF(dtypes)], draw_large_shape());
        const ocla_axes order = draw_order(a.rank);
        const ocla_array permuted = ocla_permute(a, &order);
        check_copy(permuted, test_random(a.dtype, ocla_shape_of(permuted)));
        if (a.rank > 5)
            continue;
        const ocla_array out = test_scatter(test_random(a.dtype, ocla_shape_of(a)));
        check_copy(test_scatter(a), out);
        require_guards(out);
    }
}

Test(copy, groups_that_take_many_ragged_tiles)
{
    if (test_is_small())
        cr_skip_test("it needs a large array");
    enum { ROWS = 2999, COLUMNS = 3001 };
    uint32_t *host = test_allocate(ROWS * COLUMNS, sizeof *host), wrong = 0;
    for (uint32_t i = 0; i < ROWS * COLUMNS; i++)
        host[i] = i;
    ocla_array a = {0};
    REQUIRE_OK(ocla_upload(test_context(), OCLA_U32, OCLA_SHAPE(ROWS, COLUMNS), host, &a));
    REQUIRE_OK(ocla_download(ocla_transpose(a), host, sizeof *host * ROWS * COLUMNS));
    for (uint32_t i = 0; i < ROWS * COLUMNS; i++)
        wrong += host[i] != i % ROWS * COLUMNS + i / ROWS;
    cr_assert_eq(wrong, 0);
}

Test(copy, a_gpu_fits_its_tiles_to_many_odd_axes, .init = skip_on_a_slow_device)
{
    test_reopen((ocla_options){.kernels = OCLA_KERNELS_GPU});
    enum { SIZE = 9 * 23 * 11 * 19 * 13 * 17 };
    uint32_t *host = test_allocate(SIZE, sizeof *host), wrong = 0;
    for (uint32_t i = 0; i < SIZE; i++)
        host[i] = i;
    ocla_array a = {0};
    REQUIRE_OK(ocla_upload(test_context(), OCLA_U32, OCLA_SHAPE(9, 23, 11, 19, 13, 17), host, &a));
    const ocla_array permuted = ocla_permute(a, OCLA_AXES(3, 5, 1, 4, 0, 2));
    REQUIRE_OK(ocla_download(permuted, host, SIZE * sizeof *host));
    for (uint32_t i = 0; i < SIZE; i++)
        wrong += host[i] != element_position(&permuted, i);
    cr_assert_eq(wrong, 0);
}

Test(copy, a_transposing_cast_of_a_broadcast)
{
    const ocla_array a = ocla_transpose(test_random(OCLA_F16, OCLA_SHAPE(67, 1, 131)));
    const ocla_shape shape = OCLA_SHAPE(131, 3, 67);
    check_copy(ocla_broadcast(a, shape), test_random(OCLA_F32, shape));
}

Test(copy, more_axes_than_a_kernel_takes)
{
    if (test_is_small())
        cr_skip_test("it needs a large array");
    ocla_shape shape = {.rank = 19};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.extents[axis] = 2;
    const ocla_array a = test_random(OCLA_F32, shape);
    check_copy(ocla_transpose(a), test_random(OCLA_F32, shape));
    /* The last axes stay in place, so this one is not tiled. */
    shape.rank = 17;
    shape.extents[16] = 32;
    int64_t strides[17];
    for (int axis = 0; axis < 17; axis++)
        strides[axis] = axis == 16 ? 1 : 32 + axis;
    check_copy(ocla_as_strided(a, shape, strides, 0), test_random(OCLA_F32, shape));
}

/* Random bytes hold signalling NaNs, subnormals and both zeros' neighbours. */
Test(copy, keeps_every_bit_even_under_demote)
{
    ocla_context *context = test_reopen((ocla_options){.fp64 = OCLA_FP64_DEMOTE});
    enum { ROWS = 129, COLUMNS = 131 };
    for (ocla_dtype dtype = OCLA_F16; dtype <= OCLA_C128; dtype++) {
        const size_t size = ocla_dtype_size(dtype), bytes = size * ROWS * COLUMNS;
        unsigned char *sent = test_allocate(1, bytes), *got = test_allocate(1, bytes);
        for (size_t i = 0; i < bytes; i++)
            sent[i] = (unsigned char)(random_between(0, 2) ? random_between(-1, 0)
                                                           : random_between(0, 255));
        ocla_array a = {0}, turned = {0};
        REQUIRE_OK(ocla_upload(context, dtype, OCLA_SHAPE(ROWS, COLUMNS), sent, &a));
        REQUIRE_OK(ocla_copy(ocla_transpose(a), &turned));
        REQUIRE_OK(ocla_download(turned, got, bytes));
        size_t wrong = 0;
        for (size_t i = 0; i < (size_t)ROWS * COLUMNS; i++)
            wrong +=
                memcmp(sent + i * size, got + (i % COLUMNS * ROWS + i / COLUMNS) * size, size) != 0;
        cr_assert_eq(wrong, 0, "%zu elements of %s changed", wrong, ocla_dtype_name(dtype));
    }
}

Test(copy, an_output_may_overlap_its_input)
{
    ocla_array a = test_iota(OCLA_F32, OCLA_SHAPE(150, 150));
    const wide *turned = test_values(ocla_transpose(a));
    REQUIRE_OK(ocla_copy(ocla_transpose(a), &a));
    require_values(a, OCLA_SHAPE(150, 150), turned, __LINE__);

    const ocla_array row = test_iota(OCLA_F32, OCLA_SHAPE(5));
    ocla_array tail = ocla_slice(row, 0, 1, OCLA_NONE, 1);
    REQUIRE_OK(ocla_copy(ocla_slice(row, 0, 0, -1, 1), &tail));
    REQUIRE_VALUES(row, OCLA_SHAPE(5), 0, 0, 1, 2, 3);
}

/* Every dtype is read once and written once. */
Test(cast, agrees_with_the_host)
{
    static const ocla_dtype chain[] = {OCLA_U64, OCLA_F32, OCLA_C128, OCLA_F16, OCLA_C64,
                                       OCLA_I8,  OCLA_U32, OCLA_I16,  OCLA_F64, OCLA_U8,
                                       OCLA_I64, OCLA_U16, OCLA_I32,  OCLA_U64};
    enum { SIZE = 300 };
    for (int i = 0; i + 1 < COUNT_OF(chain); i++) {
        wide values[SIZE];
        for (int j = 0; j < SIZE; j++)
            values[j] = 1000 * (random_signed() + random_signed() * I);
        const ocla_array a = dtype_is_integer(chain[i])
                                 ? test_random(chain[i], OCLA_SHAPE(SIZE))
                                 : test_array(chain[i], OCLA_SHAPE(SIZE), values);
        ocla_array cast = {0};
        REQUIRE_OK(ocla_cast(a, chain[i + 1], &cast));
        cr_assert_eq(cast.dtype, chain[i + 1]);
        require_values(cast, OCLA_SHAPE(SIZE),
                       test_values(test_array(cast.dtype, OCLA_SHAPE(SIZE), test_values(a))),
                       __LINE__);
    }
}

Test(cast, to_an_integer_truncates_and_saturates_at_64_bits)
{
    const ocla_array a =
        TEST_ARRAY(OCLA_F64, OCLA_SHAPE(6), -2.9, 2.9, NAN, INFINITY, -1e300, 0x1p63);
    ocla_array as_signed = {0}, as_unsigned = {0};
    REQUIRE_OK(ocla_cast(a, OCLA_I64, &as_signed));
    REQUIRE_VALUES(as_signed, OCLA_SHAPE(6), -2, 2, 0, INT64_MAX, INT64_MIN, INT64_MAX);
    REQUIRE_OK(ocla_cast(a, OCLA_U64, &as_unsigned));
    REQUIRE_VALUES(as_unsigned, OCLA_SHAPE(6), UINT64_MAX - 1, 2, 0, UINT64_MAX, 0x1p63, 0x1p63);
}

/* Each value is just off a tie, and would land on it in f32. */
Test(cast, rounds_to_f16_once)
{
    const double values[] = {1 + 0x1p-11 + 0x1p-40,
                             -(1 + 0x3p-11 - 0x1p-40),
                             0x1p-25 + 0x1p-60,
                             65520 - 0x1p-20,
                             65520,
                             1 + 0x1p-11,
                             -INFINITY,
                             NAN};
    const wide rounded[] = {1 + 0x1p-10, -(1 + 0x1p-10), 0x1p-24, 65504, INFINITY,
                            1,           -INFINITY,      NAN};
    const ocla_shape shape = OCLA_SHAPE(COUNT_OF(values));
    ocla_array a = {0}, half = {0};
    REQUIRE_OK(ocla_upload(test_context(), OCLA_F64, shape, values, &a));
    REQUIRE_OK(ocla_cast(a, OCLA_F16, &half));
    require_values(half, shape, rounded, __LINE__);
    REQUIRE_OK(ocla_fill(half, OCLA_REAL(0)));
    for (int i = 0; i < COUNT_OF(values); i++)
        REQUIRE_OK(ocla_fill(ocla_select(half, 0, i), OCLA_REAL(values[i])));
    require_values(half, shape, rounded, __LINE__);
}

Test(fill, every_dtype_through_any_layout)
{
    for (ocla_dtype dtype = OCLA_F16; dtype <= OCLA_U64; dtype++) {
        const ocla_scalar value =
            OCLA_COMPLEX(dtype_is_unsigned(dtype) ? 200 : -7, dtype_is_complex(dtype) ? 3 : 0);
        const ocla_array a = ocla_conjugate(test_scatter(test_random(dtype, OCLA_SHAPE(2, 2))));
        const wide z = value.real + value.imag * I;
        REQUIRE_OK(ocla_fill(a, value));
        REQUIRE_VALUES(a, OCLA_SHAPE(2, 2), z, z, z, z);
        require_guards(a);
    }
}

Test(fill, refuses_a_value_that_the_dtype_cannot_mean)
{
    const ocla_array a = test_iota(OCLA_I32, OCLA_SHAPE(2));
    REQUIRE_ERROR(ocla_fill(a, OCLA_REAL(0.5)), OCLA_ERROR_DTYPE,
                  "0.5, which is no 64-bit integer");
    REQUIRE_ERROR(ocla_fill(a, OCLA_REAL(NAN)), OCLA_ERROR_DTYPE, "no 64-bit integer");
    REQUIRE_VALUES(a, OCLA_SHAPE(2), 0, 1);
    ocla_array made = {0};
    REQUIRE_ERROR(ocla_full(test_context(), OCLA_F32, OCLA_SHAPE(2), OCLA_COMPLEX(1, 1), &made),
                  OCLA_ERROR_DTYPE, "ocla_full: the value is complex");
    cr_assert_null(made.context);
}

Test(fill, takes_the_whole_range_of_an_integer_and_no_more)
{
    static const struct {
        ocla_dtype dtype;
        double ends[2], beyond[2];
    } cases[] = {{OCLA_I8, {-128, 127}, {-129, 128}},
                 {OCLA_U16, {0, 65535}, {-1, 65536}},
                 {OCLA_I64, {-0x1p63, 0x1p63 - 1024}, {-0x1p63 - 2048, 0x1p63}},
                 {OCLA_U64, {0, 0x1p64 - 2048}, {-1, 0x1p64}}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        for (int end = 0; end < 2; end++) {
            const ocla_dtype dtype = cases[i].dtype;
            const ocla_scalar beyond = OCLA_REAL(cases[i].beyond[end]);
            ocla_array a = {0};
            REQUIRE_ERROR(ocla_full(test_context(), dtype, OCLA_SHAPE(1), beyond, &a),
                          OCLA_ERROR_DTYPE, ocla_dtype_name(dtype));
            REQUIRE_OK(
                ocla_full(test_context(), dtype, OCLA_SHAPE(1), OCLA_REAL(cases[i].ends[end]), &a));
            REQUIRE_ERROR(ocla_fill(a, beyond), OCLA_ERROR_DTYPE, ocla_dtype_name(dtype));
            REQUIRE_VALUES(a, OCLA_SHAPE(1), cases[i].ends[end]);
        }
    }
}
