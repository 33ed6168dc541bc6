/* What the tests share. Criterion runs each test in a process of its own, so the context, the
 * random stream and the memory handed out here all start afresh, and are freed at its end. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <oclinalg/oclinalg.h>

#include <complex.h>
#include <criterion/criterion.h>

/* Criterion has no hook that runs in the process of every test, and atexit is too late: by then
 * oclgrind has destroyed its thread's state. */
void test_teardown(void);
#define criterion_internal_test_teardown() test_teardown()

/* Holds every value of every dtype exactly. */
typedef long double complex wide;
/* Unlike x + y * I, it keeps infinities and the signs of zeros. */
wide wide_from_parts(long double real, long double imaginary);

#define REQUIRE_OK(call) require_status((call), OCLA_OK, "", #call, __LINE__)
/* The call gives this status, and a message that contains `text`. */
#define REQUIRE_ERROR(call, status, text) require_status((call), (status), (text), #call, __LINE__)
void require_status(ocla_status got, ocla_status expected, const char *text, const char *call,
                    int line);

/* The test's context, opened on first use with the environment's options. */
ocla_context *test_context(void);
/* Closes the test's context, with its arrays, and opens another. */
ocla_context *test_reopen(ocla_options options);
/* Whether OCLA_TEST_SMALL asks for the sizes that suit a simulator. */
bool test_is_small(void);
/* The path of a file of reference data, below $OCLA_DATA. Skips the test if it is absent. */
const char *test_data_path(const char *name);
/* Zeroed memory that lasts until the test ends. */
void *test_allocate(int64_t count, size_t size);

/* A seeded stream: a whole number in [least, most], and a real in [-1, 1). */
int64_t random_between(int64_t least, int64_t most);
double random_signed(void);

/* Element i of host memory in any dtype. Storing rounds to nearest; integers wrap. */
wide element_load(ocla_dtype dtype, const void *data, int64_t i);
void element_store(ocla_dtype dtype, void *data, int64_t i, wide value);

/* Where the element at a row-major index is in the buffer. */
int64_t element_position(const ocla_array *a, int64_t index);

/* Row-major arrays in the test's context. */
ocla_array test_array(ocla_dtype dtype, ocla_shape shape, const wide *values);
#define TEST_ARRAY(dtype, shape, ...) test_array(dtype, shape, (const wide[]){__VA_ARGS__})
ocla_array test_iota(ocla_dtype dtype, ocla_shape shape);
/* Floating parts are in [-1, 1); integers take their whole range. */
ocla_array test_random(ocla_dtype dtype, ocla_shape shape);

/* Any view's values in row-major order, gathered on the host with no kernel's help. */
wide *test_values(ocla_array a);
/* The array has this shape and exactly these values, NaN matching NaN. */
#define REQUIRE_VALUES(a, shape, ...) \
    require_values(a, shape, (const wide[]){__VA_ARGS__}, __LINE__)
void require_values(ocla_array a, ocla_shape shape, const wide *expected, int line);

/* The values of `a` in a random layout: axes permuted, stepped and reversed, and perhaps
 * conjugated, in a new buffer whose every other byte is a guard. */
ocla_array test_scatter(ocla_array a);
/* Fails if any guard round a view from test_scatter has changed. */
void require_guards(ocla_array scattered);

#endif
