#include "support/workloads.h"

#include "runtime/context.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

typedef struct host_problem {
    int64_t rows, columns, sides;
    ocla_host_array a, b;
    double *expected; /* from LAPACK, with x in its first rows */
} host_problem;

/* `dense` is row-major, and takes the values as the dtype rounds them. */
static ocla_host_array random_host(ocla_dtype dtype, int64_t rows, int64_t columns,
                                   bool column_major, double *dense)
{
    void *data = test_allocate(rows * columns, ocla_dtype_size(dtype));
    for (int64_t i = 0; i < rows * columns; i++) {
        const int64_t at = column_major ? i % columns * rows + i / columns : i;
        element_store(dtype, data, at, 100 * random_signed());
        dense[i] = (double)creall(element_load(dtype, data, at));
    }
    return (ocla_host_array){dtype, OCLA_SHAPE(rows, columns), data, column_major};
}

static host_problem random_problem(ocla_dtype dtype, int rows, int columns, int sides,
                                   bool column_major)
{
    double *a = test_allocate(rows * columns, sizeof *a);
    double *b = test_allocate((rows + columns) * sides, sizeof *b);
    const host_problem problem = {rows,
                                  columns,
                                  sides,
                                  random_host(dtype, rows, columns, column_major, a),
                                  random_host(OCLA_F64, rows, sides, column_major, b),
                                  b};
    cr_assert_eq(LAPACKE_dgels(LAPACK_ROW_MAJOR, 'N', rows, columns, sides, a, columns, b, sides),
                 0);
    return problem;
}

static ocla_lstsq_report solve_and_check(const host_problem *problem,
                                         const ocla_streaming *streaming)
{
    ocla_array x = {0};
    ocla_lstsq_report report;
    REQUIRE_OK(
        ocla_lstsq_host(test_context(), problem->a, problem->b, NULL, streaming, &x, &report));
    cr_assert_eq(ocla_size(x), problem->columns * problem->sides);
    cr_assert_eq(x.rank, problem->b.shape.rank);
    const wide *got = test_values(x);
    for (int64_t i = 0; i < ocla_size(x); i++)
        cr_assert_leq(fabsl(creall(got[i]) - problem->expected[i]), 1e-12L);
    REQUIRE_OK(ocla_free(&x));
    return report;
}

typedef struct progress_log {
    int calls, reading, cancel_in_reading;
    int64_t done;
    bool in_order;
} progress_log;

static bool log_progress(int reading, int64_t done, int64_t rows, void *user)
{
    progress_log *log = user;
    log->in_order &= reading == log->reading ? done > log->done
                                             : reading == log->reading + 1 && log->done == rows;
    log->calls++;
    log->reading = reading;
    log->done = done;
    return reading != log->cancel_in_reading;
}

Test(streaming, solves_a_problem_of_ten_times_the_budget_within_it)
{
    const host_problem problem =
        random_problem(OCLA_F64, test_is_small() ? 2000 : 100003, 7, 1, false);
    const uint64_t budget = (uint64_t)problem.rows * 8 * sizeof(double) / 10;
    ocla_context *context = test_reopen((ocla_options){.budget = budget, .statistics = true});
    progress_log log = {.cancel_in_reading = -1, .in_order = true};
    const ocla_lstsq_report report =
        solve_and_check(&problem, &(ocla_streaming){log_progress, .user = &log});

    double squares = 0;
    for (int64_t i = problem.columns; i < problem.rows; i++)
        squares += problem.expected[i] * problem.expected[i];
    cr_assert_float_eq(report.residual_norm / sqrt(squares), 1, 1e-12);
    cr_assert(report.refined && report.rank == 7);
    cr_assert(log.in_order && log.calls > 20 && log.reading >= 1 && log.done == problem.rows);

    ocla_statistics *statistics = test_allocate(1, sizeof *statistics);
    REQUIRE_OK(ocla_get_statistics(context, statistics));
    cr_assert_leq(statistics->memory.peak, budget);
    cr_assert_eq(statistics->memory.arrays, 0);
    cr_assert_str_eq(statistics->routes.taken[0].route, "streamed rows");
    cr_assert(statistics->phase_seconds[OCLA_PHASE_TRANSFER] > 0 &&
              statistics->phase_seconds[OCLA_PHASE_FACTOR] > 0);
}

Test(streaming, takes_either_order_any_block_size_and_mixed_dtypes)
{
    for (int round = 0; round < (test_is_small() ? 3 : 12); round++) {
        const bool mixed = round % 3 == 2;
        const int rows = (int)random_between(130, 200);
        host_problem problem =
            random_problem(mixed ? OCLA_F32 : OCLA_F64, rows, 7, mixed ? 3 : 1, round % 3 > 0);
        problem.b.shape.rank = mixed || round % 2 ? 2 : 1;
        if (!mixed)
            solve_and_check(&problem, NULL);
        solve_and_check(&problem, &(ocla_streaming){.block_rows = random_between(1, rows + 9)});
    }
}

Test(streaming, gathers_large_column_major_blocks_through_pinned_memory)
{
    if (test_is_small())
        cr_skip_test("too large for a simulator");
    const host_problem problem = random_problem(OCLA_F64, 200001, 7, 1, true);
    test_context()->info.shared_memory = false;
    solve_and_check(&problem, &(ocla_streaming){.block_rows = 160001});
    cr_assert_not_null(test_context()->bus.chunks);
}

Test(streaming, solves_in_the_dtype_asked_for)
{
    const host_problem problem = random_problem(OCLA_F64, 200, 7, 1, false);
    for (int64_t block_rows = 0; block_rows <= 64; block_rows += 64) {
        ocla_array x = {0};
        ocla_streaming streaming = {.dtype = OCLA_F32, .block_rows = block_rows};
        REQUIRE_OK(
            ocla_lstsq_host(test_context(), problem.a, problem.b, NULL, &streaming, &x, NULL));
        cr_assert_eq(x.dtype, OCLA_F32);
        for (int i = 0; i < 7; i++)
            cr_assert_leq(fabsl(creall(test_values(x)[i]) - problem.expected[i]), 1e-6L);
        streaming.dtype = OCLA_I32;
        REQUIRE_ERROR(
            ocla_lstsq_host(test_context(), problem.a, problem.b, NULL, &streaming, &x, NULL),
            OCLA_ERROR_DTYPE, "cannot be solved in i32");
    }
}

Test(streaming, uploads_once_what_fits)
{
    const host_problem problem = random_problem(OCLA_F64, 500, 7, 1, false);
    solve_and_check(&problem, NULL);
    cr_assert_lt(counters_of(test_context()).bytes_uploaded, 2 * 500 * 8 * sizeof(double));
}

Test(streaming, can_be_cancelled_in_any_reading)
{
    const host_problem problem = random_problem(OCLA_F64, 200, 7, 1, false);
    for (int reading = 0; reading < 2; reading++) {
        progress_log log = {.cancel_in_reading = reading};
        ocla_array x = {0};
        REQUIRE_ERROR(ocla_lstsq_host(test_context(), problem.a, problem.b, NULL,
                                      &(ocla_streaming){log_progress, &log, .block_rows = 50}, &x,
                                      NULL),
                      OCLA_ERROR_CANCELLED, "ocla_lstsq_host: the progress callback");
        cr_assert_eq(log.calls, 4 * reading + 1);
        cr_assert_null(x.context);
        cr_assert_eq(usage_of(test_context()).arrays, 0);
    }
}

Test(streaming, refuses_bad_data_and_a_budget_below_its_triangles)
{
    host_problem problem = random_problem(OCLA_F64, 200, 7, 1, false);
    ocla_array x = {0};
    ocla_host_array shorter = problem.b, missing = problem.a, spoilt = problem.b;
    shorter.shape.extents[0]--;
    missing.data = NULL;
    double *values = test_allocate(200, sizeof *values);
    values[170] = NAN;
    spoilt.data = values;
    ocla_context *context = test_context();
    REQUIRE_ERROR(ocla_lstsq_host(context, problem.a, shorter, NULL, NULL, &x, NULL),
                  OCLA_ERROR_SHAPE, "(199, 1)");
    REQUIRE_ERROR(ocla_lstsq_host(context, missing, problem.b, NULL, NULL, &x, NULL),
                  OCLA_ERROR_ARGUMENT, "NULL");
    REQUIRE_ERROR(ocla_lstsq_host(context, problem.a, spoilt, NULL,
                                  &(ocla_streaming){.block_rows = 50}, &x, NULL),
                  OCLA_ERROR_NOT_FINITE, "");
    REQUIRE_OK(ocla_set_budget(context, 600));
    REQUIRE_ERROR(ocla_lstsq_host(context, problem.a, problem.b, NULL, NULL, &x, NULL),
                  OCLA_ERROR_MEMORY, "but the budget is 600");
    cr_assert_null(x.context);
}
