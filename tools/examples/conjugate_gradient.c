/* Conjugate gradients on a symmetric, positive definite system. Every scalar stays on the device as
 * a 0-d array, and every output is reused, so the loop allocates nothing after its first pass and
 * waits only when it looks at the residual. */
#include "check.h"

#include <math.h>

enum { N = 100, STEPS_BETWEEN_LOOKS = 5 };

static double matrix[N][N], right_side[N], solution[N];

/* x starts at 0. Returns the number of steps. */
static int solve(ocla_array a, ocla_array b, ocla_array *x)
{
    ocla_array r = {0}, p = {0}, ap = {0}, move = {0}; /* vectors */
    ocla_array rr = {0}, next_rr = {0}, ratio = {0};   /* scalars */
    check(ocla_copy(b, &r));
    check(ocla_copy(b, &p));
    check(ocla_dot(r, r, &rr));
    int steps = 0;
    for (double squared_residual = 1; squared_residual > 1e-22 && steps < N;) {
        check(ocla_dot(a, p, &ap));
        check(ocla_dot(p, ap, &ratio));
        check(ocla_divide(rr, ratio, &ratio));
        check(ocla_multiply(ratio, p, &move));
        check(ocla_add(*x, move, x));
        check(ocla_multiply(ratio, ap, &move));
        check(ocla_subtract(r, move, &r));

        check(ocla_dot(r, r, &next_rr));
        check(ocla_divide(next_rr, rr, &ratio));
        check(ocla_multiply(ratio, p, &p));
        check(ocla_add(r, p, &p));
        check(ocla_copy(next_rr, &rr));
        if (++steps % STEPS_BETWEEN_LOOKS == 0)
            check(ocla_download(rr, &squared_residual, sizeof squared_residual));
    }
    return steps;
}

int main(void)
{
    /* The solution is cos(0), cos(1), ... */
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            matrix[i][j] = pow(0.5, abs(i - j));
            right_side[i] += matrix[i][j] * cos(j);
        }

    ocla_context *context = NULL;
    ocla_array a = {0}, b = {0}, x = {0};
    check(ocla_open(NULL, &context));
    check(ocla_upload(context, OCLA_F64, OCLA_SHAPE(N, N), matrix, &a));
    check(ocla_upload(context, OCLA_F64, OCLA_SHAPE(N), right_side, &b));
    check(ocla_full(context, OCLA_F64, OCLA_SHAPE(N), OCLA_REAL(0), &x));

    ocla_scope scope; /* frees the solver's work arrays */
    check(ocla_scope_begin(context, &scope));
    const int steps = solve(a, b, &x);
    check(ocla_scope_end(scope, 0, NULL));
    check(ocla_download(x, solution, sizeof solution));
    ocla_close(context);

    double error = 0;
    for (int i = 0; i < N; i++)
        error = hypot(error, solution[i] - cos(i));
    printf("%d steps; the error is %.1e\n", steps, error);
    return error < 1e-10 ? EXIT_SUCCESS : EXIT_FAILURE;
}
