/* Least squares across machines: mpirun -n 3 example-mpi
 *
 * Each rank folds its own rows into an accumulator. An MPI reduction merges the accumulators, whose
 * size does not depend on the number of rows, and rank 0 solves. */
#include <oclinalg/oclinalg.h>

#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 1000, COLUMNS = 3 };

/* An MPI operator is given no pointer of the caller's. */
static ocla_context *context;

static void check(ocla_status status)
{
    if (status != OCLA_OK) {
        fprintf(stderr, "%s\n", ocla_last_error());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

static ocla_accumulator *new_accumulator(void)
{
    ocla_accumulator *accumulator = NULL;
    check(ocla_accumulator_create(context, OCLA_F64, COLUMNS, OCLA_VECTOR, &accumulator));
    return accumulator;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature */
static void merge_states(void *from, void *into, int *count, MPI_Datatype *type)
{
    (void)type;
    for (size_t i = 0; i < (size_t)*count; i++) {
        ocla_accumulator *both = new_accumulator();
        const size_t size = ocla_accumulator_state_size(both);
        check(ocla_accumulator_import(both, (char *)from + i * size, size));
        check(ocla_accumulator_import(both, (char *)into + i * size, size));
        check(ocla_accumulator_export(both, (char *)into + i * size, size));
        ocla_accumulator_free(both);
    }
}

/* Points of y = 1 + 2 t + 3 t^2, off by +1 and -1 in turn, two at each t. */
static void add_own_rows(ocla_accumulator *accumulator, int rank)
{
    static double powers[ROWS][COLUMNS], values[ROWS];
    for (int i = 0; i < ROWS; i++) {
        const double t = rank + (double)(i - i % 2) / ROWS;
        for (int j = 0; j < COLUMNS; j++)
            powers[i][j] = pow(t, j);
        values[i] = 1 + 2 * t + 3 * t * t + (i % 2 ? 1 : -1);
    }
    ocla_array a = {0}, b = {0};
    check(ocla_upload(context, OCLA_F64, OCLA_SHAPE(ROWS, COLUMNS), powers, &a));
    check(ocla_upload(context, OCLA_F64, OCLA_SHAPE(ROWS), values, &b));
    check(ocla_accumulator_add(accumulator, a, b));
    check(ocla_free(&a));
    check(ocla_free(&b));
}

/* Leaves the state of all the ranks' rows in rank 0's `state`. */
static void reduce(void *state, size_t size, int rank)
{
    MPI_Datatype type;
    MPI_Op merge;
    MPI_Type_contiguous((int)size, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(merge_states, 1, &merge);
    MPI_Reduce(rank == 0 ? MPI_IN_PLACE : state, state, 1, type, merge, 0, MPI_COMM_WORLD);
    MPI_Op_free(&merge);
    MPI_Type_free(&type);
}

/* Each row adds 1 to the squared residual, so that shows whether every rank's rows arrived. */
static bool solve(const void *state, size_t size, int ranks)
{
    ocla_accumulator *all = new_accumulator();
    ocla_array solution = {0};
    ocla_lstsq_report report;
    double x[COLUMNS];
    check(ocla_accumulator_import(all, state, size));
    check(ocla_accumulator_solve(all, NULL, &solution, &report));
    check(ocla_download(solution, x, sizeof x));
    ocla_accumulator_free(all);
    const double squares = report.residual_norm * report.residual_norm;
    printf("%d ranks: y = %.9f + %.9f t + %.9f t^2, squared residual %.3f\n", ranks, x[0], x[1],
           x[2], squares);
    return fabs(x[0] - 1) + fabs(x[1] - 2) + fabs(x[2] - 3) < 1e-9 &&
           fabs(squares - ranks * ROWS) < 1e-6;
}

int main(int argc, char **argv)
{
    int rank = 0, ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    check(ocla_open(NULL, &context));

    ocla_accumulator *own = new_accumulator();
    add_own_rows(own, rank);
    const size_t size = ocla_accumulator_state_size(own);
    void *state = malloc(size);
    check(ocla_accumulator_export(own, state, size));
    ocla_accumulator_free(own);
    reduce(state, size, rank);
    const bool right = rank != 0 || solve(state, size, ranks);

    free(state);
    ocla_close(context);
    MPI_Finalize();
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
