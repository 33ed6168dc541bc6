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
