/* Overlap and walks beside brute force, and promotion beside NumPy's table. No device is used. */
#include "support/support.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "layout/shape.h"
#include "layout/strides.h"
#include "layout/walk.h"

enum { BUFFER_BYTES = 4096 };

static ocla_array draw_view(void)
{
    static const ocla_dtype dtypes[] = {OCLA_U8, OCLA_F32, OCLA_F32, OCLA_C64};
    ocla_array a = {.buffer.generation = 1,
                    .dtype = dtypes[random_between(0, 3)],
                    .rank = (int)random_between(0, 4)};
    a.offset = random_between(0, 20);
    for (int axis = 0; axis < a.rank; axis++) {
        a.shape[axis] = random_between(0, 30) ? random_between(1, 4) : 0;
        a.strides[axis] = random_between(-20, 20);
        a.offset -= min64(a.strides[axis], 0) * max64(a.shape[axis] - 1, 0);
    }
    return a;
}

/* Marks every byte of the view, and says whether any was marked already. */
static bool mark(const ocla_array *a, bool *bytes)
{
    bool met = false;
    for (int64_t i = 0, size = ocla_size(*a); i < size; i++) {
        int64_t at = a->offset, index = i;
        for (int axis = 0; axis < a->rank; index /= max64(a->shape[axis++], 1))
            at += index % max64(a->shape[axis], 1) * a->strides[axis];
        for (int64_t byte = 0; byte < dtype_bytes(a->dtype); byte++) {
            met |= bytes[at * dtype_bytes(a->dtype) + byte];
            bytes[at * dtype_bytes(a->dtype) + byte] = true;
        }
    }
    return met;
}

Test(layout, overlap_is_exact_for_small_views)
{
    int shared = 0, repeated = 0;
    for (int round = 0; round < 20000; round++) {
        const ocla_array a = draw_view(), b = draw_view();
        bool in_a[BUFFER_BYTES] = {false}, in_b[BUFFER_BYTES] = {false}, both = false;
        const bool repeats = mark(&a, in_a);
        mark(&b, in_b);
        for (int i = 0; i < BUFFER_BYTES; i++)
            both |= in_a[i] && in_b[i];
        if (array_overlaps_itself(&a) != repeats || arrays_may_overlap(&a, &b) != both)
            cr_assert_fail("round %d: %s with strides %s", round, SHAPE_TEXT(&a),
                           shape_format(a.rank, a.strides).text);
        shared += both;
        repeated += repeats;
    }
    cr_assert(shared > 2000 && shared < 18000 && repeated > 2000);
}

Test(layout, the_parts_of_a_large_matrix_are_told_apart)
{
    ocla_array a = {.buffer.generation = 1, .dtype = OCLA_F64};
    strides_set_row_major(&a, &OCLA_SHAPE(1 << 20, 3001));
    const ocla_array pairs[][2] = {
        {ocla_slice(a, 1, 0, 1500, 1), ocla_slice(a, 1, 1500, OCLA_NONE, 1)},
        {ocla_select(a, 1, 7), ocla_slice(a, 1, 8, OCLA_NONE, 1)},
        {ocla_slice(a, 0, 0, OCLA_NONE, 2), ocla_slice(a, 0, 1, OCLA_NONE, 2)},
        {ocla_slice(a, 1, 0, OCLA_NONE, 2), ocla_slice(a, 1, 1, OCLA_NONE, 2)}};
    for (int i = 0; i < COUNT_OF(pairs); i++) {
        cr_expect_not(arrays_may_overlap(&pairs[i][0], &pairs[i][1]), "pair %d", i);
        cr_expect(arrays_may_overlap(&pairs[i][0], &a));
        cr_expect_not(array_overlaps_itself(&pairs[i][1]));
    }
}

/* The high half of a 64-bit product, from 32-bit pieces. */
static uint64_t multiply_high(uint64_t x, uint64_t y)
{
    const uint64_t low = UINT32_MAX, inner = (x >> 32) * (y & low) + ((x & low) * (y & low) >> 32);
    return (x >> 32) * (y >> 32) + (inner >> 32) + (((x & low) * (y >> 32) + (inner & low)) >> 32);
}

Test(layout, reciprocals_divide_exactly)
{
    for (int round = 0; round < 20000; round++) {
        const int64_t extent = max64((INT64_C(1) << random_between(1, 58)) +
                                         random_between(-2, 2) * random_between(0, 999),
                                     2);
        walk loops = {0};
        walk_append(&loops, extent, 0, 0, 0);
        walk_axis axis;
        walk_encode(&loops, &axis);
        const uint64_t n =
            (uint64_t)(random_between(1, (INT64_MAX >> 4) / extent) * extent - round % 2);
        if ((multiply_high(n, axis.magic) + n) >> axis.shift != n / (uint64_t)extent)
            cr_assert_fail("%llu / %lld", (unsigned long long)n, (long long)extent);
    }
}

Test(layout, promotion_is_numpys)
{
    /* NumPy's type characters, in the order of ocla_dtype. */
    static const char names[] = "efdFDbhilBHIL";
    static const char *const table[] = {
        "efdFDefddefdd", "ffdFDffddffdd", "dddDDdddddddd", "FFDFDFFDDFFDD", "DDDDDDDDDDDDD",
        "efdFDbhilhild", "ffdFDhhilhild", "dddDDiiiliild", "dddDDllllllld", "efdFDhhilBHIL",
        "ffdFDiiilHHIL", "dddDDllllIIIL", "dddDDddddLLLL"};
    for (ocla_dtype a = OCLA_F16; a <= OCLA_U64; a++)
        for (ocla_dtype b = OCLA_F16; b <= OCLA_U64; b++)
            cr_expect_eq(names[ocla_promote(a, b) - 1], table[a - 1][b - 1], "%s with %s",
                         ocla_dtype_name(a), ocla_dtype_name(b));
    cr_expect_eq(ocla_promote(OCLA_F32, 0), 0);
}
