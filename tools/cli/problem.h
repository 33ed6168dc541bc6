/* The least-squares problem that `oclinalg solve` is given, and its answer. */
#ifndef CLI_PROBLEM_H
#define CLI_PROBLEM_H

#include "cli/arrays.h"

typedef struct problem {
    io_array *a, *b;
    /* The columns of a regression's `a` have names, and its coefficients have standard errors. */
    bool is_regression;
} problem;

/* From the operands A and B, or from a table and its `target` column. */
ocla_status read_problem(invocation *call, const char *target, bool intercept, problem *posed);

typedef struct answer {
    io_array *x, *standard_errors;
    ocla_lstsq_report report;
} answer;

/* Writes the output file, if there is one, and prints the report. */
ocla_status report_answer(const invocation *call, const problem *posed, const answer *found);

#endif
