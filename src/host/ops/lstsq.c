#include <oclinalg/lstsq.h>

#include "solve/lstsq.h"

static ocla_status solve(call_scope *call, const ocla_array *a, const ocla_array *b,
                         const ocla_lstsq_options *options, ocla_array *x,
                         ocla_lstsq_report *report)
{
    lstsq_problem problem;
    TRY(lstsq_describe(a, b, &problem));
    return lstsq_solve(call, &problem, options, x, report);
}

ocla_status ocla_lstsq(ocla_array a, ocla_array b, const ocla_lstsq_options *options, ocla_array *x,
                       ocla_lstsq_report *report)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_lstsq", INPUTS(&a, &b)));
    return call_end(&call, solve(&call, &a, &b, options, x, report));
}
