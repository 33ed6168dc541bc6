#include "support/workloads.h"

#include <pthread.h>

static ocla_array made(void)
{
    return TEST_ARRAY(OCLA_F32, OCLA_SHAPE(2), 1, 2);
}

static bool is_alive(ocla_array a)
{
    return array_hash(a) != 0;
}

Test(scopes, free_what_was_made_since_the_mark_but_for_what_is_kept)
{
    const ocla_array before = made();
    ocla_scope outer, inner;
    REQUIRE_OK(ocla_scope_begin(test_context(), &outer));
    const ocla_array between = made();
    REQUIRE_OK(ocla_scope_begin(test_context(), &inner));
    ocla_array dropped = made(), freed = made();
    const ocla_array kept[] = {made(), {0}, ocla_slice(made(), 0, 1, 2, 1)};
    REQUIRE_OK(ocla_free(&freed));

    REQUIRE_OK(ocla_scope_end(inner, 3, kept));
    cr_assert(is_alive(before) && is_alive(between) && is_alive(kept[0]) && is_alive(kept[2]));
    REQUIRE_ERROR(ocla_free(&dropped), OCLA_ERROR_HANDLE, "after it was freed");
    REQUIRE_OK(ocla_scope_end(outer, 0, NULL));
    cr_assert(is_alive(before));
    cr_assert_eq(usage_of(test_context()).arrays, 1);
}

Test(scopes, a_bad_list_frees_nothing)
{
    ocla_scope scope;
    REQUIRE_OK(ocla_scope_begin(test_context(), &scope));
    const ocla_array a = made(), bad = ocla_select(a, 0, 9);
    REQUIRE_ERROR(ocla_scope_end(scope, 1, NULL), OCLA_ERROR_ARGUMENT, "arrays to keep");
    cr_assert_neq(ocla_scope_end(scope, 1, &bad), OCLA_OK);
    cr_assert(is_alive(a));
}

Test(scopes, leave_an_accumulator_whole_and_so_does_a_rehearsal)
{
    const ocla_array a = TEST_ARRAY(OCLA_F32, OCLA_SHAPE(2, 1), 1, 2);
    const ocla_array b = TEST_ARRAY(OCLA_F32, OCLA_SHAPE(2), 3, 6);
    ocla_scope scope;
    ocla_accumulator *rows = NULL;
    REQUIRE_OK(ocla_scope_begin(test_context(), &scope));
    REQUIRE_OK(ocla_accumulator_create(test_context(), OCLA_F32, 1, OCLA_VECTOR, &rows));
    REQUIRE_OK(ocla_accumulator_add(rows, a, b));
    REQUIRE_OK(ocla_scope_end(scope, 0, NULL));
    REQUIRE_OK(ocla_rehearsal_begin(test_context()));
    REQUIRE_OK(ocla_accumulator_add(rows, a, ocla_select(a, 1, 0)));
    REQUIRE_OK(ocla_rehearsal_end(test_context(), NULL));

    int64_t count = 0;
    ocla_array x = {0};
    REQUIRE_OK(ocla_accumulator_rows(rows, &count));
    REQUIRE_OK(ocla_accumulator_solve(rows, NULL, &x, NULL));
    cr_assert_eq(count, 2);
    cr_assert_float_eq((double)creall(test_values(x)[0]), 3, 1e-6);
    ocla_accumulator_free(rows);
}

static void *make_in_thread(void *array)
{
    ocla_upload(test_context(), OCLA_U8, OCLA_SHAPE(1), "x", array);
    return NULL;
}

Test(scopes, leave_other_threads_arrays_alone)
{
    ocla_scope scope;
    REQUIRE_OK(ocla_scope_begin(test_context(), &scope));
    ocla_array theirs = {0};
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, make_in_thread, &theirs), 0);
    pthread_join(thread, NULL);
    REQUIRE_OK(ocla_scope_end(scope, 0, NULL));
    cr_assert(is_alive(theirs));
}
