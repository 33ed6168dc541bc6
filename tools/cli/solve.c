/* oclinalg solve. */
#include "cli/problem.h"

#include "cli/progress.h"
#include "cli/share.h"
#include "io/decimal.h"

#include <string.h>

static char *target, *tolerance, *residuals;
static int intercept, full_rank;

static struct poptOption options[] = {
    {"target", 0, POPT_ARG_STRING, &target, 0,
     "with no B: the column of A, by name or number, to fit to the others", "COLUMN"},
    {"intercept", 0, POPT_ARG_NONE, &intercept, 0, "fit a constant term too", NULL},
    {"residuals", 0, POPT_ARG_STRING, &residuals, 0, "write B - A x", "FILE"},
    {"tolerance", 0, POPT_ARG_STRING, &tolerance, 0,
     "a column is dependent if others give all but this fraction of it", "T"},
    {"full-rank", 0, POPT_ARG_NONE, &full_rank, 0, "fail if the rank is not full", NULL},
    POPT_TABLEEND};

static ocla_status check_usage(invocation *call, ocla_lstsq_options *method)
{
    if (call->operand_count != (target ? 1 : 2))
        return USAGE_ERROR(call, "solve takes A and B, or one table and --target COLUMN");
    if (residuals && call->output && same_output(residuals, call->output))
        return USAGE_ERROR(call, "-o and --residuals name the same file");
    *method =
        (ocla_lstsq_options){.has_tolerance = tolerance != NULL, .require_full_rank = full_rank};
    const char *end = tolerance ? tolerance + strlen(tolerance) : NULL;
    if (tolerance && decimal_read_real(tolerance, end, '.', &method->tolerance) != end)
        return USAGE_ERROR(call, "--tolerance is \"%s\", but must be a number", tolerance);
    TRY(check_output(call, residuals));
    return check_output(call, call->output);
}

static ocla_status read_files(invocation *call, void *posed)
{
    return read_problem(call, target, intercept, posed);
}

static bool show_progress(int reading, int64_t done, int64_t rows, void *unused)
{
    (void)unused;
    progress_begin("%s", reading == 0 ? "Solving" : "Refining");
    if (done < rows)
        progress_set((double)done / (double)rows);
    return true;
}

static ocla_host_array describe(const io_array *array)
{
    return (ocla_host_array){.dtype = array->dtype,
                             .shape = array->shape,
                             .data = array->values,
                             .column_major = array->column_major};
}

static ocla_status solve(const invocation *call, const problem *posed,
                         const ocla_lstsq_options *method, ocla_array *x, ocla_lstsq_report *report)
{
    progress_begin("Solving");
    const bool shared = can_share(call, posed->a) && can_share(call, posed->b);
    if (!posed->a->sparse && !posed->b->sparse && !shared)
        return ocla_lstsq_host(call->context, describe(posed->a), describe(posed->b), method,
                               &(ocla_streaming){.progress = show_progress}, x, report);
    ocla_matrix a, b;
    TRY(upload_matrix(call, posed->a, &a));
    TRY(upload_matrix(call, posed->b, &b));
    return ocla_lstsq_sparse(a, b, method, x, report);
}

static ocla_status write_residuals(const invocation *call, const problem *posed, ocla_array x)
{
    ocla_array a, b, fitted = {0};
    TRY(upload_dense(call, posed->a, &a));
    TRY(upload_dense(call, posed->b, &b));
    const bool vectors = x.rank < a.rank;
    TRY(ocla_einsum(vectors ? "...ij,...j" : "...ij,...jk", 2, (ocla_array[]){a, x}, &fitted));
    TRY(ocla_subtract(b, fitted, &fitted));
    io_array *host = new_array();
    TRY(download(fitted, host));
    return write_output(residuals, host, NULL);
}

static ocla_status run_solve(invocation *call)
{
    ocla_lstsq_options method;
    problem posed;
    TRY(check_usage(call, &method));
    TRY(open_device_and_read(call, read_files, &posed));

    ocla_array x = {0}, standard_errors = {0};
    answer found = {new_array(), new_array(), {0}};
    method.standard_errors = posed.is_regression ? &standard_errors : NULL;
    TRY(solve(call, &posed, &method, &x, &found.report));
    TRY(download(x, found.x));
    if (posed.is_regression)
        TRY(download(standard_errors, found.standard_errors));
    TRY(report_answer(call, &posed, &found));
    return residuals ? write_residuals(call, &posed, x) : OCLA_OK;
}

const command solve_command = {.name = "solve",
                               .operands = "A [B]",
                               .summary = "Least squares: A x = B, or a regression on a table",
                               .least_operands = 1,
                               .most_operands = 2,
                               .takes = TAKES_ALL,
                               .options = options,
                               .run = run_solve};
