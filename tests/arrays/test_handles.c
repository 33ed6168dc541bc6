/* Ownership, outputs and messages. */
#include "support/support.h"

#include <pthread.h>

Test(handles, a_freed_array_is_refused_even_when_its_memory_is_reused)
{
    ocla_array a = test_iota(OCLA_F32, OCLA_SHAPE(2)), stale = a, view = ocla_transpose(a),
               out = {0};
    REQUIRE_ERROR(ocla_free(&view), OCLA_ERROR_HANDLE, "a view owns nothing");
    REQUIRE_OK(ocla_free(&a));
    cr_assert_null(a.context);
    const ocla_array next = TEST_ARRAY(OCLA_F32, OCLA_SHAPE(2), 8, 9);
    REQUIRE_ERROR(ocla_copy(view, &out), OCLA_ERROR_HANDLE, "used after it was freed");
    REQUIRE_ERROR(ocla_copy(next, &stale), OCLA_ERROR_HANDLE, "used after it was freed");
    REQUIRE_ERROR(ocla_free(&stale), OCLA_ERROR_HANDLE, "freed");
    REQUIRE_ERROR(ocla_copy(ocla_transpose(a), &out), OCLA_ERROR_HANDLE, "never made");
    REQUIRE_OK(ocla_free(&a));
    REQUIRE_OK(ocla_free(NULL));
    REQUIRE_VALUES(next, OCLA_SHAPE(2), 8, 9);
}

Test(handles, arrays_belong_to_one_context_and_die_with_it)
{
    const ocla_array mine = test_iota(OCLA_F32, OCLA_SHAPE(2));
    ocla_context *other = NULL;
    ocla_array theirs = {0}, out = {0};
    REQUIRE_OK(ocla_open(NULL, &other));
    REQUIRE_OK(ocla_empty(other, OCLA_F32, OCLA_SHAPE(2), &theirs));
    REQUIRE_ERROR(ocla_add(mine, theirs, &out), OCLA_ERROR_HANDLE, "different contexts");
    REQUIRE_ERROR(ocla_copy(mine, &theirs), OCLA_ERROR_HANDLE, "different contexts");
    ocla_close(other);
    REQUIRE_ERROR(ocla_copy(theirs, &out), OCLA_ERROR_HANDLE, "closed");
}

Test(handles, queued_work_outlives_its_inputs)
{
    ocla_array a = test_iota(OCLA_F32, OCLA_SHAPE(3)), sum = {0};
    REQUIRE_OK(ocla_add(a, a, &sum));
    REQUIRE_OK(ocla_free(&a));
    TEST_ARRAY(OCLA_F32, OCLA_SHAPE(3), 7, 7, 7);
    REQUIRE_VALUES(sum, OCLA_SHAPE(3), 0, 2, 4);
}

Test(outputs, a_refused_output_is_left_as_it_was)
{
    const ocla_array a = test_iota(OCLA_F32, OCLA_SHAPE(2, 2));
    ocla_array flat = test_iota(OCLA_F32, OCLA_SHAPE(3)),
               wider = test_iota(OCLA_F64, OCLA_SHAPE(2, 2));
    ocla_array folded = ocla_as_strided(flat, OCLA_SHAPE(2, 2), (const int64_t[]){1, 1}, 0);
    ocla_array bad = ocla_select(flat, 0, 3);
    REQUIRE_ERROR(ocla_add(a, a, &flat), OCLA_ERROR_SHAPE,
                  "ocla_add: the output has shape (3,), but the result has shape (2, 2)");
    REQUIRE_ERROR(ocla_add(a, a, &wider), OCLA_ERROR_DTYPE,
                  "the output is f64, but the result is f32");
    REQUIRE_ERROR(ocla_add(a, a, &folded), OCLA_ERROR_SHAPE, "overlaps itself");
    REQUIRE_ERROR(ocla_fill(folded, OCLA_REAL(1)), OCLA_ERROR_SHAPE, "overlaps itself");
    REQUIRE_ERROR(ocla_add(a, a, &bad), OCLA_ERROR_SHAPE, "index 3 is outside");
    REQUIRE_ERROR(ocla_add(a, a, NULL), OCLA_ERROR_ARGUMENT, "the output is NULL");
    REQUIRE_ERROR(ocla_add(a, flat, &wider), OCLA_ERROR_SHAPE,
                  "shapes (2, 2) and (3,) do not broadcast: 2 != 3 (axis -1)");
    REQUIRE_VALUES(flat, OCLA_SHAPE(3), 0, 1, 2);
    REQUIRE_VALUES(wider, OCLA_SHAPE(2, 2), 0, 1, 2, 3);
}

Test(outputs, impossible_arrays_are_refused)
{
    ocla_context *context = test_context();
    ocla_array out = {0};
    REQUIRE_ERROR(ocla_empty(context, OCLA_F32, OCLA_SHAPE(2, -1), &out), OCLA_ERROR_SHAPE,
                  "negative extent");
    REQUIRE_ERROR(ocla_empty(context, OCLA_F32, (ocla_shape){.rank = 33}, &out), OCLA_ERROR_SHAPE,
                  "rank 33");
    REQUIRE_ERROR(ocla_empty(context, OCLA_F32, OCLA_SHAPE(INT32_MAX, INT32_MAX), &out),
                  OCLA_ERROR_SHAPE, "2^59");
    REQUIRE_ERROR(ocla_empty(context, OCLA_F32, OCLA_SHAPE(INT64_C(1) << 50), &out),
                  OCLA_ERROR_MEMORY, "bytes");
    REQUIRE_ERROR(ocla_empty(context, 0, OCLA_SHAPE(1), &out), OCLA_ERROR_DTYPE, "not a dtype");
    REQUIRE_ERROR(ocla_cast(test_iota(OCLA_F32, OCLA_SHAPE(1)), 14, &out), OCLA_ERROR_DTYPE,
                  "not a dtype");
    REQUIRE_ERROR(ocla_upload(context, OCLA_F32, OCLA_SHAPE(1), NULL, &out), OCLA_ERROR_ARGUMENT,
                  "NULL");
    cr_assert_null(out.context);
}

static void *succeed(void *was_clear)
{
    *(bool *)was_clear = *ocla_last_error() == '\0' && ocla_free(NULL) == OCLA_OK;
    return NULL;
}

Test(messages, belong_to_the_threads_latest_call)
{
    const ocla_array a = test_iota(OCLA_F32, OCLA_SHAPE(2));
    REQUIRE_ERROR(ocla_copy(a, NULL), OCLA_ERROR_ARGUMENT, "");
    pthread_t thread;
    bool was_clear = false;
    cr_assert(pthread_create(&thread, NULL, succeed, &was_clear) == 0 &&
              pthread_join(thread, NULL) == 0);
    cr_assert(was_clear);
    cr_assert_neq(ocla_select(a, 5, 0).status, OCLA_OK);
    cr_assert_str_eq(ocla_last_error(), "ocla_copy: the output is NULL");
    REQUIRE_OK(ocla_sync(a.context));
    cr_assert_str_empty(ocla_last_error());
}
