/* Views of iota, whose values are their own positions, beside references that list indices. */
#include "support/support.h"

#include "base/arithmetic.h"
#include "layout/shape.h"

/* A description with no buffer behind it: views never look at one. */
static ocla_array described(ocla_shape shape, const int64_t *strides)
{
    ocla_array a = {.dtype = OCLA_F32, .rank = shape.rank};
    for (int axis = 0; axis < shape.rank; axis++) {
        a.shape[axis] = shape.extents[axis];
        a.strides[axis] = strides[axis];
    }
    return a;
}

/* Python's a[start:stop:step] of range(n), found by walking the whole range. */
static int list_slice(int64_t n, int64_t start, int64_t stop, int64_t step, int64_t *picked)
{
    int count = 0;
    int64_t seen = 0;
    for (int64_t k = 0; k < n; k++) {
        const int64_t i = step > 0 ? k : n - 1 - k, sign = step > 0 ? 1 : -1;
        const bool begun = start == OCLA_NONE || sign * i >= sign * (start < 0 ? start + n : start);
        const bool ended = stop != OCLA_NONE && sign * i >= sign * (stop < 0 ? stop + n : stop);
        if (begun && !ended && seen++ % abs64(step) == 0)
            picked[count++] = i;
    }
    return count;
}

Test(views, slices_follow_python)
{
    static const int64_t steps[] = {1, 2, 3, -1, -2, -7, INT64_MAX, -INT64_MAX};
    for (int round = 0; round < 20000; round++) {
        const int64_t n = random_between(0, 5), step = steps[round % COUNT_OF(steps)];
        const int64_t start = random_between(0, 4) ? random_between(-8, 8) : OCLA_NONE;
        const int64_t stop = random_between(0, 4) ? random_between(-8, 8) : OCLA_NONE;
        const ocla_array view =
            ocla_slice(described(OCLA_SHAPE(n), (const int64_t[]){3}), -1, start, stop, step);
        int64_t picked[5];
        const int count = list_slice(n, start, stop, step, picked);
        bool same = view.status == OCLA_OK && view.shape[0] == count;
        for (int i = 0; same && i < count; i++)
            same = element_position(&view, i) == 3 * picked[i];
        if (!same)
            cr_assert_fail("range(%lld)[%lld:%lld:%lld]", (long long)n, (long long)start,
                           (long long)stop, (long long)step);
    }
}

/* The only strides that could work are those from element 0 to its neighbour along each axis. */
static bool can_be_strided(const ocla_array *a, ocla_shape shape)
{
    int64_t strides[OCLA_MAX_RANK], index = 1;
    for (int axis = shape.rank - 1; axis >= 0; index *= shape.extents[axis--])
        strides[axis] = shape.extents[axis] > 1 ? element_position(a, index) - a->offset : 0;
    const ocla_array candidate = described(shape, strides);
    for (int64_t i = 0; i < index; i++)
        if (element_position(&candidate, i) != element_position(a, i) - a->offset)
            return false;
    return true;
}

static ocla_shape draw_factors(int64_t size)
{
    ocla_shape shape = {.rank = (int)random_between(1, 4)};
    for (int axis = 0; axis < shape.rank - 1; axis++) {
        const int64_t factor = random_between(1, 6);
        shape.extents[axis] = size % factor == 0 ? factor : 1;
        size /= shape.extents[axis];
    }
    shape.extents[shape.rank - 1] = size;
    return shape;
}

Test(views, reshape_succeeds_exactly_when_strides_exist)
{
    int made = 0, refused = 0;
    for (int round = 0; round < 5000; round++) {
        const ocla_shape from = draw_factors(72), to = draw_factors(72);
        int64_t strides[4], stride = random_between(-2, 2);
        for (int axis = from.rank - 1; axis >= 0; stride *= from.extents[axis--])
            strides[axis] = stride = random_between(0, 2) ? stride : random_between(-9, 9);
        const ocla_array a = described(from, strides);
        ocla_shape asked = to;
        asked.extents[0] = round % 2 ? -1 : asked.extents[0];
        const ocla_array view = ocla_reshape(a, asked);
        bool right = (view.status == OCLA_OK) == can_be_strided(&a, to);
        for (int i = 0; right && view.status == OCLA_OK && i < 72; i++)
            right =
                shape_matches(&to, &view) && element_position(&view, i) == element_position(&a, i);
        if (!right)
            cr_assert_fail("%s with strides %s to %s", SHAPE_TEXT(&a),
                           shape_format(a.rank, a.strides).text,
                           shape_format(to.rank, to.extents).text);
        ++*(view.status == OCLA_OK ? &made : &refused);
    }
    cr_assert(made > 500 && refused > 500);
}

Test(views, have_numpys_values)
{
    const ocla_array a = test_iota(OCLA_F32, OCLA_SHAPE(2, 2, 3));
    REQUIRE_VALUES(ocla_transpose(a), OCLA_SHAPE(3, 2, 2), 0, 6, 3, 9, 1, 7, 4, 10, 2, 8, 5, 11);
    REQUIRE_VALUES(ocla_permute(a, OCLA_AXES(1, -1, 0)), OCLA_SHAPE(2, 3, 2), 0, 6, 1, 7, 2, 8, 3,
                   9, 4, 10, 5, 11);
    REQUIRE_VALUES(ocla_swap_axes(a, 0, 1), OCLA_SHAPE(2, 2, 3), 0, 1, 2, 6, 7, 8, 3, 4, 5, 9, 10,
                   11);
    REQUIRE_VALUES(ocla_select(a, -1, -1), OCLA_SHAPE(2, 2), 2, 5, 8, 11);
    REQUIRE_VALUES(ocla_expand_dims(ocla_select(a, 2, 0), -2), OCLA_SHAPE(2, 1, 2), 0, 3, 6, 9);
    REQUIRE_VALUES(ocla_diagonal(a, 0, 0, 1), OCLA_SHAPE(3, 2), 0, 9, 1, 10, 2, 11);
    REQUIRE_VALUES(ocla_diagonal(a, 1, 1, 2), OCLA_SHAPE(2, 2), 1, 5, 7, 11);
    REQUIRE_VALUES(ocla_diagonal(a, -2, 2, 0), OCLA_SHAPE(2, 1), 2, 5);
    require_values(ocla_diagonal(a, INT64_MIN, 1, 2), OCLA_SHAPE(2, 0), NULL, __LINE__);
    const ocla_array column = ocla_slice(ocla_select(a, 0, 1), 1, 0, 1, 1);
    REQUIRE_VALUES(ocla_broadcast(column, OCLA_SHAPE(1, 2, 2)), OCLA_SHAPE(1, 2, 2), 6, 6, 9, 9);
    REQUIRE_VALUES(ocla_as_strided(a, OCLA_SHAPE(2, 2), (const int64_t[]){-1, 2}, 4),
                   OCLA_SHAPE(2, 2), 4, 6, 3, 5);
    const ocla_array z = TEST_ARRAY(OCLA_C64, OCLA_SHAPE(1, 2), 1 + 2 * I, 3 * I);
    REQUIRE_VALUES(ocla_adjoint(z), OCLA_SHAPE(2, 1), 1 - 2 * I, -3 * I);
    REQUIRE_VALUES(ocla_conjugate(ocla_conjugate(z)), OCLA_SHAPE(1, 2), 1 + 2 * I, 3 * I);
}

Test(views, carry_their_first_error_to_the_call)
{
    const ocla_array a = test_iota(OCLA_F32, OCLA_SHAPE(2, 3));
    const struct {
        ocla_array view;
        const char *text;
    } cases[] = {
        {ocla_slice(a, 2, 0, 1, 1),
         "ocla_copy: ocla_slice: axis 2 is out of range for shape (2, 3)"},
        {ocla_slice(a, 0, 0, 1, 0), "the step is 0"},
        {ocla_select(a, 1, -4), "index -4 is outside axis 1 of shape (2, 3)"},
        {ocla_expand_dims(a, 3), "axis 3 is out of range"},
        {ocla_permute(a, OCLA_AXES(1, -1)), "axis 1 is listed twice"},
        {ocla_permute(a, NULL), "0 axes are listed"},
        {ocla_adjoint(ocla_select(a, 0, 0)), "fewer than two axes"},
        {ocla_broadcast(a, OCLA_SHAPE(4, 3)), "(2, 3) does not broadcast to (4, 3)"},
        {ocla_broadcast(a, OCLA_SHAPE(INT64_MAX, 2, 3)), "too many axes or elements"},
        {ocla_reshape(a, OCLA_SHAPE(4, -1)), "the 6 elements of shape (2, 3) do not make (4, -1)"},
        {ocla_reshape(a, OCLA_SHAPE(-1, -1)), "negative extent"},
        {ocla_reshape(ocla_transpose(a), OCLA_SHAPE(6)), "copy it"},
        {ocla_diagonal(a, 0, 1, -1), "both axes are 1"},
        {ocla_as_strided(a, OCLA_SHAPE(7), (const int64_t[]){1}, 0), "outside its buffer of 6"},
        {ocla_as_strided(a, OCLA_SHAPE(2), (const int64_t[]){-1}, 0), "outside its buffer"},
        {ocla_as_strided(a, OCLA_SHAPE(3), (const int64_t[]){INT64_MAX}, 0), "overflow"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        ocla_array out = {0};
        REQUIRE_ERROR(ocla_copy(ocla_conjugate(ocla_transpose(cases[i].view)), &out),
                      OCLA_ERROR_SHAPE, cases[i].text);
        cr_assert_null(out.context);
    }
}

/* No element checks the strides of an empty view, so they must not be kept. */
Test(views, an_empty_view_with_wild_strides_is_harmless)
{
    const ocla_array empty =
        ocla_as_strided(test_iota(OCLA_F32, OCLA_SHAPE(4)), OCLA_SHAPE(0, 3, 2),
                        (const int64_t[]){1, INT64_MAX, INT64_MIN}, INT64_MAX);
    ocla_array sums = {0};
    REQUIRE_OK(ocla_sum(ocla_slice(empty, 1, 2, OCLA_NONE, -2), OCLA_AXES(0), &sums));
    REQUIRE_VALUES(sums, OCLA_SHAPE(2, 2), 0, 0, 0, 0);
}
