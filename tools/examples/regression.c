/* Fits a parabola to synthetic, noisy points, with standard errors and the residual's norms. */
#include "check.h"

#include <math.h>

enum { POINTS = 200, TERMS = 3 };

static double norm_of(ocla_array a, double p)
{
    ocla_array norm = {0};
    double value = 0;
    check(ocla_norm(a, p, NULL, &norm));
    check(ocla_download(norm, &value, sizeof value));
    check(ocla_free(&norm));
    return value;
}

int main(void)
{
    const double truth[TERMS] = {2, -3, 0.5};
    double powers[POINTS][TERMS], heights[POINTS];
    for (int i = 0; i < POINTS; i++) {
        const double t = 10.0 * i / POINTS, noise = 0.1 * sin((double)i * i);
        heights[i] = noise;
        for (int j = 0; j < TERMS; j++) {
            powers[i][j] = pow(t, j);
            heights[i] += truth[j] * powers[i][j];
        }
    }

    ocla_context *context = NULL;
    ocla_array a = {0}, b = {0}, x = {0}, errors = {0}, residual = {0};
    ocla_lstsq_report report;
    check(ocla_open(NULL, &context));
    check(ocla_upload(context, OCLA_F64, OCLA_SHAPE(POINTS, TERMS), powers, &a));
    check(ocla_upload(context, OCLA_F64, OCLA_SHAPE(POINTS), heights, &b));
    check(ocla_lstsq(a, b, &(ocla_lstsq_options){.standard_errors = &errors}, &x, &report));
    check(ocla_dot(a, x, &residual));
    check(ocla_subtract(b, residual, &residual));

    double fitted[TERMS], error[TERMS];
    check(ocla_download(x, fitted, sizeof fitted));
    check(ocla_download(errors, error, sizeof error));
    const double length = norm_of(residual, 2);
    printf("rank %d, condition %.1f\n", (int)report.rank, report.condition);
    printf("residual norms: 1: %.4f, 2: %.4f, inf: %.4f\n", norm_of(residual, 1), length,
           norm_of(residual, INFINITY));
    ocla_close(context);

    bool right = report.rank == TERMS && fabs(length / report.residual_norm - 1) < 1e-10;
    for (int j = 0; j < TERMS; j++) {
        printf("t^%d: %8.4f +- %.4f (truly %g)\n", j, fitted[j], error[j], truth[j]);
        right = right && error[j] < 0.02 && fabs(fitted[j] - truth[j]) < 3 * error[j];
    }
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
