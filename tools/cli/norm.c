/* oclinalg norm. */
#include "cli/arrays.h"

#include "io/decimal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MATRIX_NORMS "fro|1|2|inf" /* in the order of ocla_matrix_norm_kind */

static char *given_p, *given_axes, *given_matrix;

static struct poptOption options[] = {
    {NULL, 'p', POPT_ARG_STRING, &given_p, 0, "any real number, inf or -inf; by default 2", "P"},
    {"axis", 0, POPT_ARG_STRING, &given_axes, 0, "the axes to reduce; by default all", "N[,N...]"},
    {"matrix", 0, POPT_ARG_STRING, &given_matrix, 0, "a norm of each matrix instead: " MATRIX_NORMS,
     "KIND"},
    POPT_TABLEEND};

static ocla_status parse_p(invocation *call, double *p)
{
    const char *end = given_p + strlen(given_p);
    if (decimal_read_real(given_p, end, '.', p) != end || isnan(*p))
        return USAGE_ERROR(call, "-p is \"%s\", but must be a number, inf or -inf", given_p);
    return OCLA_OK;
}

static ocla_status parse_axes(invocation *call, ocla_axes *axes)
{
    char *end = NULL;
    for (const char *at = given_axes; !end || *end; at = end + 1) {
        const long axis = strtol(at, &end, 10);
        if (end == at || (*end && *end != ',') || axis < -OCLA_MAX_RANK || axis >= OCLA_MAX_RANK ||
            axes->count == OCLA_MAX_RANK)
            return USAGE_ERROR(call, "--axis is \"%s\", but must list axes, as in 0 or 1,-1",
                               given_axes);
        axes->axes[axes->count++] = (int)axis;
    }
    return OCLA_OK;
}

static ocla_status run_matrix_norm(invocation *call, const ocla_axes *axes)
{
    if (given_p || (given_axes && axes->count != 2))
        return USAGE_ERROR(call, "--matrix takes no -p, and any --axis must be a pair");
    int kind = 0;
    TRY(choose_word(call, "--matrix", given_matrix, MATRIX_NORMS, &kind));
    ocla_array a, norm = {0};
    TRY(upload_operands(call, 0, &a));
    if (given_axes) { /* the pair moves to the end */
        ocla_axes order = {0};
        for (int axis = 0; axis < a.rank && order.count < a.rank - 2; axis++)
            if ((axis - axes->axes[0]) % a.rank != 0 && (axis - axes->axes[1]) % a.rank != 0)
                order.axes[order.count++] = axis;
        order.axes[order.count++] = axes->axes[0];
        order.axes[order.count++] = axes->axes[1];
        a = ocla_permute(a, &order);
    }
    TRY(ocla_matrix_norm(a, (ocla_matrix_norm_kind)kind, &norm));
    return deliver(call, norm);
}

static ocla_status run_norm(invocation *call)
{
    double p = 2;
    ocla_axes axes = {0};
    if (given_axes)
        TRY(parse_axes(call, &axes));
    if (given_matrix)
        return run_matrix_norm(call, &axes);
    if (given_p)
        TRY(parse_p(call, &p));
    ocla_array a, norm = {0};
    TRY(upload_operands(call, 0, &a));
    TRY(ocla_norm(a, p, given_axes ? &axes : NULL, &norm));
    return deliver(call, norm);
}

const command norm_command = {.name = "norm",
                              .operands = "A",
                              .summary = "Vector norms over any axes, or matrix norms",
                              .least_operands = 1,
                              .most_operands = 1,
                              .takes = TAKES_ALL,
                              .options = options,
                              .run = run_norm};
