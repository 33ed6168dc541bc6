/* How `oclinalg solve` shows what it found. */
#include "cli/problem.h"

#include "cli/progress.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const headings[] = {"name", "coefficient", "standard_error"};

static double norm_of(const io_array *x)
{
    const int64_t count = io_size(x) * (io_kind(x->dtype) == 'c' ? 2 : 1);
    long double norm = 0;
    for (int64_t i = 0; i < count; i++)
        norm = hypotl(norm, io_real(x->dtype, x->values, i));
    return (double)norm;
}

static int64_t unknowns(const problem *posed)
{
    return posed->a->shape.extents[posed->a->shape.rank - 1];
}

/* Whether there is one coefficient for each name: a regression with one target. */
static bool has_terms(const problem *posed, const answer *found)
{
    return posed->is_regression && io_size(found->x) == unknowns(posed);
}

static ocla_status write_answer(const char *path, const problem *posed, const answer *found)
{
    io_format format = IO_NPY;
    TRY(io_format_of(path, &format));
    if (format == IO_NPY || format == IO_MARKET || !has_terms(posed, found))
        return write_output(path, found->x, NULL);
    const io_array *const columns[] = {found->x, found->standard_errors};
    io_array *table = new_array();
    TRY(io_convert(found->standard_errors, found->x->dtype));
    TRY(io_allocate(found->x->dtype, OCLA_SHAPE(unknowns(posed), 2), table));
    const size_t cell = ocla_dtype_size(table->dtype);
    for (size_t i = 0; i < (size_t)io_size(table); i++)
        memcpy((char *)table->values + i * cell,
               (const char *)columns[i % 2]->values + i / 2 * cell, cell);
    return write_output(path, table, &(io_labels){(const char *const *)posed->a->names, headings});
}

static ocla_status json_from_names(const io_array *a, json_t **names)
{
    *names = json_array();
    for (int64_t j = 0; j < a->column_count; j++)
        if (json_array_append_new(*names, json_string(a->names[j])) != 0) {
            json_decref(*names);
            return FAIL(OCLA_ERROR_FILE,
                        "JSON cannot hold the name \"%s\"; save the table as UTF-8",
                        io_excerpt_of(a->names[j], strlen(a->names[j])).text);
        }
    return OCLA_OK;
}

static ocla_status json_from_answer(const invocation *call, const problem *posed,
                                    const answer *found, json_t **object)
{
    json_t *names = NULL;
    if (posed->is_regression)
        TRY(json_from_names(posed->a, &names));
    const ocla_lstsq_report *report = &found->report;
    *object = json_pack(
        "{sIsosososbsiss}", "rank", (json_int_t)report->rank, "residual_norm",
        json_from_double(report->residual_norm), "condition", json_from_double(report->condition),
        "solution_norm", json_from_double(norm_of(found->x)), "refined", report->refined,
        "refinement_steps", report->refinement_steps, "dtype", ocla_dtype_name(found->x->dtype));
    if (posed->is_regression)
        *object = json_with(*object, "names", names);
    if (posed->is_regression || !call->output)
        *object = json_with(*object, "x", json_from_array(found->x));
    if (posed->is_regression)
        *object = json_with(*object, "standard_errors", json_from_array(found->standard_errors));
    return OCLA_OK;
}

static int characters_in(const char *text)
{
    int count = 0;
    for (; *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

/* `width` characters hold every name. */
static void print_term(const char *name, int width, const char *coefficient, const char *error)
{
    const io_excerpt shown = io_excerpt_of(name, strlen(name));
    printf("%s%*s %24s %24s\n", shown.text, width - characters_in(shown.text), "", coefficient,
           error);
}

static void print_terms(const io_array *a, const answer *found)
{
    int width = characters_in(headings[0]);
    for (int64_t j = 0; j < a->column_count; j++) {
        const int length = characters_in(io_excerpt_of(a->names[j], strlen(a->names[j])).text);
        width = length > width ? length : width;
    }
    print_term(headings[0], width, headings[1], headings[2]);
    for (int64_t j = 0; j < a->column_count; j++)
        print_term(a->names[j], width, io_numeral_of(found->x, j).text,
                   io_numeral_of(found->standard_errors, j).text);
}

/* The figures are comments, so that what is printed reads back as x. */
static ocla_status print_answer(const invocation *call, const problem *posed, const answer *found)
{
    const ocla_dtype dtype = found->x->dtype;
    const int digits = dtype == OCLA_F64 || dtype == OCLA_C128 ? 10 : 7;
    const ocla_lstsq_report *report = &found->report;
    progress_end();
    printf("# rank           %lld of %lld%s\n", (long long)report->rank, (long long)unknowns(posed),
           report->rank < unknowns(posed)
               ? ": many solutions fit, and this is the one of least norm"
               : "");
    printf("# condition      %.3g\n", report->condition);
    printf("# residual norm  %.*g\n", digits, report->residual_norm);
    printf("# solution norm  %.*g\n", digits, norm_of(found->x));
    if (has_terms(posed, found))
        print_terms(posed->a, found);
    else if (!call->output)
        return io_print(stdout, found->x, NULL, ' ', NULL);
    return OCLA_OK;
}

ocla_status report_answer(const invocation *call, const problem *posed, const answer *found)
{
    json_t *object = NULL;
    if (call->json)
        TRY(json_from_answer(call, posed, found, &object));
    const ocla_status status = call->output ? write_answer(call->output, posed, found) : OCLA_OK;
    if (status == OCLA_OK)
        return call->json ? print_json(object) : print_answer(call, posed, found);
    json_decref(object);
    return status;
}
