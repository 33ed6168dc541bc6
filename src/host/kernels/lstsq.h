/* Launchers for the least-squares kernels. */
#ifndef KERNELS_LSTSQ_H
#define KERNELS_LSTSQ_H

#include "plan/lstsq.h"
#include "runtime/call.h"
#include "shared/lstsq.h"

/* A batch of [A b], whose columns the kernels scale as they read them. */
typedef struct scaled_rows {
    ocla_array a, b; /* (systems, m, n) and (systems, m, k), of any dtypes, and not empty */
    ocla_dtype working;
    bool scaled;
    ocla_array a_exponents, b_exponents; /* (systems, n) and (systems, k), with dense rows */
} scaled_rows;

lstsq_sizes rows_sizes(const scaled_rows *rows);

/* What the kernels that judge a solution are told, and the row-major arrays that they fill. */
typedef struct judge_job {
    judge_settings settings;
    bool residuals;          /* they are wanted even if nothing is refined */
    bool zero_sides;         /* b is zeros that stand in for no columns at all */
    double tolerance, limit; /* for the rank, and for the entries of x */
    ocla_array x;     /* (systems, n, k), in the working dtype; launch_correct takes any view */
    ocla_array facts; /* (systems, k, FACT_COUNT), in its real dtype */
} judge_job;

/* Folds each `span` rows into `steps` rows of the row-major `out`, (systems, parts steps, n + k).
 */
ocla_status launch_fold(call_scope *call, const scaled_rows *rows, const fold_tile *tile,
                        int64_t span, int64_t steps, const ocla_array *out);
ocla_status launch_small_solve(call_scope *call, const scaled_rows *rows, const judge_job *job);
/* Factors a square with dense rows, of at most plan_cholesky_leaf of them, in place. */
ocla_status launch_cholesky(call_scope *call, const ocla_array *square);

/* The temporaries of a solve in stages: see lstsq/stages.cl. */
typedef struct stage_arrays {
    ocla_array work, history;
    ocla_array sums; /* made by stage_make_sums, which also plans the residual */
    residual_plan residual;
} stage_arrays;

/* Each takes the rows being solved, whose dtypes choose the program. */
ocla_status stage_make_sums(call_scope *call, const scaled_rows *rows, int64_t height,
                            stage_arrays *arrays);
ocla_status launch_survey(call_scope *call, const scaled_rows *rows, const ocla_array *r,
                          bool power_method, const stage_arrays *arrays);
/* Adds the rows' residuals to the sums, or if `fresh` starts them. */
ocla_status launch_add_rows(call_scope *call, const scaled_rows *rows, bool fresh, int pass,
                            const judge_job *job, const stage_arrays *arrays);
ocla_status launch_gather(call_scope *call, const scaled_rows *rows, const stage_arrays *arrays);
/* `ranks` and `conditions` are those of a pseudo-inverse, or NULL. */
ocla_status launch_correct(call_scope *call, const scaled_rows *rows, const ocla_array *ranks,
                           const ocla_array *conditions, int pass, const judge_job *job,
                           const stage_arrays *arrays);
/* `norms` is (systems, n) and `out` is like x, both real and row-major. */
ocla_status launch_standard_errors(call_scope *call, const scaled_rows *rows,
                                   const ocla_array *norms, const ocla_array *facts,
                                   int64_t freedom, const ocla_array *out);

#endif
