/* Checks of the solvers. Each solution is put back into the equations that it should satisfy. */
#include "cli/check.h"

enum { N = CHECK_EXTENT };

enum { TRSV, TRSM };

static ocla_status run_triangular(int operation, const check_inputs *in, ocla_array *out)
{
    if (operation == TRSV)
        return ocla_trsv(OCLA_LOWER, OCLA_NON_UNIT, in->a, ocla_select(in->b, 1, 0), out);
    return ocla_trsm(OCLA_LEFT, OCLA_LOWER, OCLA_NON_UNIT, OCLA_REAL(1), in->a, in->b, out);
}

static check_value expect_triangular(int operation, const check_values *host, int i, int j)
{
    const int columns = operation == TRSV ? 1 : N;
    check_value rest = host->b[i][j];
    for (int k = 0; k < i; k++)
        rest -= host->a[i][k] * host->result[k * columns + j];
    return rest / host->a[i][i];
}

const check_family triangular_checks = {
    (const check_operation[]){
        [TRSV] = {"trsv", GIVES_VECTOR}, [TRSM] = {"trsm", GIVES_MATRIX}, {0}},
    .floating_only = true, .run = run_triangular, .expect = expect_triangular};

enum { TALL, SQUARE, WIDE, DEFICIENT, BATCHED, SPARSE, ACCUMULATOR };

static ocla_status solve_sparse_diagonal(const check_inputs *in, ocla_array b, ocla_array *x)
{
    int32_t places[N];
    for (int i = 0; i < N; i++)
        places[i] = i;
    ocla_array indices = {0};
    TRY(ocla_upload(b.context, OCLA_I32, OCLA_SHAPE(N), places, &indices));
    const ocla_matrix diagonal = ocla_coo(N, N, indices, indices, ocla_select(in->p, 0, 0));
    return ocla_lstsq_sparse(diagonal, ocla_dense(b), NULL, x, NULL);
}

static ocla_status solve_in_halves(ocla_array a, ocla_array b, ocla_array *x)
{
    ocla_accumulator *rows = NULL;
    const ocla_dtype dtype = a.dtype >= OCLA_I8 ? OCLA_F64 : a.dtype;
    ocla_status status = ocla_accumulator_create(a.context, dtype, a.shape[1], OCLA_VECTOR, &rows);
    for (int first = 0; first < 2 && status == OCLA_OK; first++)
        status = ocla_accumulator_add(rows, ocla_slice(a, 0, first, N, 2),
                                      ocla_slice(b, 0, first, N, 2));
    if (status == OCLA_OK)
        status = ocla_accumulator_solve(rows, NULL, x, NULL);
    ocla_accumulator_free(rows);
    return status;
}

static ocla_status run_least_squares(int operation, const check_inputs *in, ocla_array *out)
{
    const ocla_array b = ocla_select(in->p, 0, 1), tall = ocla_slice(in->a, 1, 0, CHECK_FEW, 1);
    const ocla_array row = ocla_slice(in->p, 0, 0, 1, 1);
    switch (operation) {
    case TALL: return ocla_lstsq(tall, b, NULL, out, NULL);
    case SQUARE: return ocla_lstsq(in->a, b, NULL, out, NULL);
    case WIDE: return ocla_lstsq(row, ocla_slice(b, 0, 0, 1, 1), NULL, out, NULL);
    case DEFICIENT:
        return ocla_lstsq(ocla_broadcast(ocla_transpose(row), OCLA_SHAPE(N, CHECK_FEW)), b, NULL,
                          out, NULL);
    case BATCHED: return ocla_lstsq(ocla_expand_dims(in->p, 2), b, NULL, out, NULL);
    case SPARSE: return solve_sparse_diagonal(in, b, out);
    default: return solve_in_halves(tall, b, out);
    }
}

/* The value of x[i] that is best if the others stay as they are. */
static check_value best_coordinate(const check_values *host, int columns, int i)
{
    const check_value *column = (const check_value *)host->a + i;
    check_value rest[N];
    for (int row = 0; row < N; row++) {
        rest[row] = host->p[1][row];
        for (int k = 0; k < columns; k++)
            rest[row] -= k == i ? 0 : host->a[row][k] * host->result[k];
    }
    return check_inner(column, N, true, rest, 1) / check_inner(column, N, true, column, N);
}

/* The multiple of x that is nearest to b. */
static check_value projection(const check_value *x, const check_value *b)
{
    return check_inner(x, 1, true, b, 1) / check_inner(x, 1, true, x, 1);
}

static check_value expect_least_squares(int operation, const check_values *host, int i, int j)
{
    const check_value *row = host->p[0], *b = host->p[1];
    switch (operation) {
    case SQUARE: return best_coordinate(host, N, i);
    case WIDE: return conjl(row[i]) * b[j] / check_inner(row, 1, true, row, 1);
    case DEFICIENT: return projection(row, b) / CHECK_FEW;
    case BATCHED: return projection(host->p[i], b);
    case SPARSE: return b[i] / row[i];
    default: return best_coordinate(host, CHECK_FEW, i);
    }
}

const check_family least_squares_checks = {
    (const check_operation[]){[TALL] = {"lstsq tall", GIVES_FEW},
                              [SQUARE] = {"lstsq square", GIVES_VECTOR},
                              [WIDE] = {"lstsq wide", GIVES_VECTOR},
                              [DEFICIENT] = {"lstsq deficient", GIVES_FEW},
                              [BATCHED] = {"lstsq batched", GIVES_VECTOR},
                              [SPARSE] = {"lstsq_sparse", GIVES_VECTOR},
                              [ACCUMULATOR] = {"accumulator", GIVES_FEW},
                              {0}},
    .run = run_least_squares, .expect = expect_least_squares};

enum { QR_SOLVE, QR_FACTORS, QR_APPLY };

/* Both factors and apply are checked by putting A together again. */
static ocla_status use_factorisation(int operation, const ocla_qr *qr, const check_inputs *in,
                                     ocla_array *out)
{
    if (operation == QR_SOLVE)
        return ocla_qr_solve(qr, ocla_select(in->p, 0, 1), NULL, out, NULL);
    ocla_array q = {0}, r = {0};
    TRY(ocla_qr_r(qr, &r));
    if (operation == QR_APPLY)
        return ocla_qr_apply(qr, OCLA_Q, r, out);
    TRY(ocla_qr_q(qr, &q));
    return ocla_matmul(q, r, out);
}

static ocla_status run_qr(int operation, const check_inputs *in, ocla_array *out)
{
    ocla_qr *qr = NULL;
    TRY(ocla_qr_factor(in->a, NULL, &qr, NULL));
    const ocla_status status = use_factorisation(operation, qr, in, out);
    ocla_qr_free(qr);
    return status;
}

static check_value expect_qr(int operation, const check_values *host, int i, int j)
{
    return operation == QR_SOLVE ? best_coordinate(host, N, i) : host->a[i][j];
}

const check_family qr_checks = {
    (const check_operation[]){[QR_SOLVE] = {"qr_solve", GIVES_VECTOR},
                              [QR_FACTORS] = {"qr_q and qr_r", GIVES_MATRIX},
                              [QR_APPLY] = {"qr_apply", GIVES_MATRIX},
                              {0}},
    .run = run_qr, .expect = expect_qr};
