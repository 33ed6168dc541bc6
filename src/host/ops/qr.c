#include <oclinalg/qr.h>

#include "base/dtype.h"
#include "engines/map.h"
#include "engines/triangular.h"
#include "layout/blocks.h"
#include "layout/shape.h"
#include "solve/finite.h"
#include "solve/lstsq.h"
#include "solve/scaling.h"

#include <oclinalg/views.h>

#include <stdlib.h>

struct ocla_qr {
    ocla_array a; /* a copy, in the factors' dtype */
    ocla_array exponents;
    householder factors; /* of the scaled columns */
    double tolerance;
    bool has_pseudo_inverse;
    minimum_norm pseudo_inverse;
    uint32_t arrays; /* all of the above, from call_keep */
};

/* A (batch, rows, columns) view with its batch spread over the leading axes of `like`. */
static ocla_array unflattened(const ocla_array *flat, const ocla_array *like)
{
    return ocla_reshape(*flat, with_matrices(like, matrix_rows(flat), matrix_columns(flat)));
}

static ocla_array repeated(ocla_array a, int64_t systems)
{
    ocla_shape shape = ocla_shape_of(a);
    shape.extents[0] = systems;
    return ocla_broadcast(a, shape);
}

static int64_t count_systems(const ocla_array *a)
{
    return shape_size(a->rank - 2, a->shape);
}

static ocla_status solve_factored(call_scope *call, const ocla_qr *qr, const lstsq_problem *problem,
                                  const ocla_lstsq_options *options, ocla_array *x,
                                  ocla_lstsq_report *report)
{
    const ocla_array *b = &problem->b;
    const ocla_dtype working = qr->factors.r.dtype;
    const int64_t systems = count_systems(b), sides = matrix_columns(b);
    const bool reuse = qr->has_pseudo_inverse && lstsq_tolerance(options, working) == qr->tolerance;
    reduction reduced = {.r = repeated(qr->factors.r, systems),
                         .a_exponents = repeated(qr->exponents, systems),
                         .pseudo_inverse = reuse ? &qr->pseudo_inverse : NULL};
    ocla_array c;
    TRY(call_temporary(call, OCLA_I32, OCLA_SHAPE(systems, sides), &reduced.b_exponents));
    TRY(call_temporary(call, working, OCLA_SHAPE(systems, matrix_rows(b), sides), &c));
    TRY(scaling_find(call, b, working, &reduced.b_exponents));
    TRY(scaling_copy(call, b, &reduced.b_exponents, -1, &c));
    call->phase = OCLA_PHASE_APPLY_Q;
    TRY(householder_apply(call, &qr->factors, true, &c));
    reduced.c = matrix_band(&c, 0, qr->factors.steps);
    return lstsq_solve_reduced(call, problem, &reduced, options, x, report);
}

/* Makes the pseudo-inverse, for every later solve to share. */
static ocla_status keep_pseudo_inverse(call_scope *call, ocla_qr *qr)
{
    call->phase = OCLA_PHASE_FACTOR;
    qr->has_pseudo_inverse = true;
    return minimum_norm_of_triangle(call, &qr->factors.r, &qr->exponents, qr->tolerance,
                                    &qr->pseudo_inverse);
}

/* A solve with no right-hand side judges the rank, and fills in what the options ask for. */
static ocla_status judge(call_scope *call, const ocla_qr *qr, const ocla_lstsq_options *options,
                         ocla_lstsq_report *report)
{
    const uint32_t mark = call_mark(call);
    const ocla_array *a = &qr->a;
    const lstsq_problem problem = {*a, matrix_block(a, 0, matrix_rows(a), 0, 0), false, a->dtype};
    ocla_array x;
    TRY(call_temporary(call, a->dtype, with_matrices(a, matrix_columns(a), 0), &x));
    TRY(solve_factored(call, qr, &problem, options, &x, report));
    call_release(call, mark);
    return OCLA_OK;
}

static ocla_status factor(call_scope *call, const ocla_array *a, const ocla_lstsq_options *options,
                          ocla_qr *qr, ocla_lstsq_report *report)
{
    if (a->rank < 2)
        return FAIL(OCLA_ERROR_SHAPE, "a has shape %s, but must have at least 2 axes",
                    SHAPE_TEXT(a));
    if (options && (options->residual_norms || options->standard_errors))
        return FAIL(OCLA_ERROR_ARGUMENT,
                    "residual norms and standard errors need a right-hand side: ask ocla_qr_solve");
    const ocla_dtype dtype = dtype_inexact(a->dtype), working = call_working_dtype(call, dtype);
    const int64_t systems = count_systems(a), m = matrix_rows(a), n = matrix_columns(a);
    qr->tolerance = lstsq_tolerance(options, working);
    call->phase = OCLA_PHASE_FACTOR;
    TRY(check_finite(call, a, working, "a"));
    TRY(map_clone(call, a, dtype, &qr->a));
    TRY(call_temporary(call, OCLA_I32, OCLA_SHAPE(systems, n), &qr->exponents));
    TRY(householder_create(call, working, systems, m, n, n, &qr->factors));
    TRY(scaling_find(call, &qr->a, working, &qr->exponents));
    TRY(scaling_copy(call, &qr->a, &qr->exponents, -1, &qr->factors.matrix));
    TRY(householder_factor(call, &qr->factors));
    if (m < n)
        TRY(keep_pseudo_inverse(call, qr));
    ocla_lstsq_report verdict = {0};
    TRY(judge(call, qr, options, &verdict));
    if (m >= n && verdict.rank < n && !call_is_rehearsal(call))
        TRY(keep_pseudo_inverse(call, qr));
    if (report)
        *report = (ocla_lstsq_report){.rank = verdict.rank, .condition = verdict.condition};
    qr->arrays = call_keep(call);
    return OCLA_OK;
}

ocla_status ocla_qr_factor(ocla_array a, const ocla_lstsq_options *options, ocla_qr **qr,
                           ocla_lstsq_report *report)
{
    if (qr)
        *qr = NULL;
    call_scope call;
    TRY(call_begin(&call, "ocla_qr_factor", INPUTS(&a)));
    if (!qr)
        return call_end(&call,
                        FAIL(OCLA_ERROR_ARGUMENT, "the place for the factorisation is NULL"));
    ocla_qr *made = calloc(1, sizeof *made);
    if (!made)
        return call_end(&call, FAIL_HOST_MEMORY());
    const ocla_status status = call_end(&call, factor(&call, &a, options, made, report));
    if (status == OCLA_OK)
        *qr = made;
    else
        free(made);
    return status;
}

void ocla_qr_free(ocla_qr *qr)
{
    if (qr)
        call_free_kept(&qr->a, qr->arrays);
    free(qr);
}

/* `operand` may be NULL. */
static ocla_status begin(call_scope *call, const char *name, const ocla_qr *qr,
                         const ocla_array *operand)
{
    if (qr)
        return call_begin(call, name, INPUTS(&qr->a, operand));
    error_begin(name);
    return FAIL(OCLA_ERROR_HANDLE, "the factorisation is NULL");
}

static ocla_status solve(call_scope *call, const ocla_qr *qr, const ocla_array *b,
                         const ocla_lstsq_options *given, ocla_array *x, ocla_lstsq_report *report)
{
    ocla_lstsq_options options = given ? *given : (ocla_lstsq_options){0};
    if (!options.has_tolerance) {
        options.has_tolerance = true;
        options.tolerance = qr->tolerance;
    }
    lstsq_problem problem;
    TRY(lstsq_describe(&qr->a, b, &problem));
    const int64_t factored = count_systems(&qr->a);
    if (call_working_dtype(call, problem.dtype) != qr->factors.r.dtype ||
        (factored != 1 && factored != count_systems(&problem.b)))
        return lstsq_solve(call, &problem, &options, x, report);
    return solve_factored(call, qr, &problem, &options, x, report);
}

ocla_status ocla_qr_solve(const ocla_qr *qr, ocla_array b, const ocla_lstsq_options *options,
                          ocla_array *x, ocla_lstsq_report *report)
{
    call_scope call;
    TRY(begin(&call, "ocla_qr_solve", qr, &b));
    return call_end(&call, solve(&call, qr, &b, options, x, report));
}

/* The factors, with the batch axes that A has. */
static householder batched_factors(const ocla_qr *qr)
{
    householder factors = qr->factors;
    factors.matrix = unflattened(&factors.matrix, &qr->a);
    factors.t = unflattened(&factors.t, &qr->a);
    return factors;
}

/* Where to compute `out`: in itself, unless its dtype is no working one. */
static ocla_status stage(call_scope *call, const ocla_array *out, ocla_array *staged)
{
    const ocla_dtype working = call_working_dtype(call, out->dtype);
    *staged = *out;
    return working == out->dtype ? OCLA_OK
                                 : call_temporary(call, working, ocla_shape_of(*out), staged);
}

static ocla_status unstage(call_scope *call, const ocla_array *staged, const ocla_array *out)
{
    return staged->dtype == out->dtype ? OCLA_OK : map_copy(call, staged, out);
}

static ocla_status apply(call_scope *call, const ocla_qr *qr, ocla_q_form form, const ocla_array *c,
                         ocla_array *out)
{
    if (form != OCLA_Q && form != OCLA_Q_ADJOINT)
        return FAIL(OCLA_ERROR_ARGUMENT, "the form %d is neither OCLA_Q nor OCLA_Q_ADJOINT",
                    (int)form);
    lstsq_problem problem;
    TRY(lstsq_describe(&qr->a, c, &problem));
    ocla_shape shape = ocla_shape_of(problem.b);
    shape.rank -= problem.vector;
    TRY(call_output(call, out, problem.dtype, shape));
    const ocla_array result = problem.vector ? ocla_expand_dims(*out, -1) : *out;
    const householder factors = batched_factors(qr);
    ocla_array staged;
    call->phase = OCLA_PHASE_APPLY_Q;
    TRY(stage(call, &result, &staged));
    TRY(map_copy(call, &problem.b, &staged));
    TRY(householder_apply(call, &factors, form == OCLA_Q_ADJOINT, &staged));
    return unstage(call, &staged, &result);
}

ocla_status ocla_qr_apply(const ocla_qr *qr, ocla_q_form form, ocla_array c, ocla_array *out)
{
    call_scope call;
    TRY(begin(&call, "ocla_qr_apply", qr, &c));
    return call_end(&call, apply(&call, qr, form, &c, out));
}

static ocla_status form_q(call_scope *call, const ocla_qr *qr, ocla_array *q)
{
    const householder factors = batched_factors(qr);
    ocla_array staged;
    call->phase = OCLA_PHASE_APPLY_Q;
    TRY(call_output(call, q, qr->a.dtype,
                    with_matrices(&qr->a, matrix_rows(&qr->a), factors.steps)));
    TRY(stage(call, q, &staged));
    TRY(householder_form_q(call, &factors, &staged));
    return unstage(call, &staged, q);
}

ocla_status ocla_qr_q(const ocla_qr *qr, ocla_array *q)
{
    call_scope call;
    TRY(begin(&call, "ocla_qr_q", qr, NULL));
    return call_end(&call, form_q(&call, qr, q));
}

static ocla_status form_r(call_scope *call, const ocla_qr *qr, ocla_array *r)
{
    const ocla_array *scaled = &qr->factors.r;
    ocla_array whole;
    TRY(call_output(call, r, qr->a.dtype,
                    with_matrices(&qr->a, matrix_rows(scaled), matrix_columns(scaled))));
    TRY(call_temporary(call, scaled->dtype, ocla_shape_of(*scaled), &whole));
    TRY(triangular_copy(call, &(triangle){.matrix = *scaled}, &whole));
    TRY(scaling_copy(call, &whole, &qr->exponents, 1, &whole));
    whole = unflattened(&whole, &qr->a);
    return map_copy(call, &whole, r);
}

ocla_status ocla_qr_r(const ocla_qr *qr, ocla_array *r)
{
    call_scope call;
    TRY(begin(&call, "ocla_qr_r", qr, NULL));
    return call_end(&call, form_r(&call, qr, r));
}
