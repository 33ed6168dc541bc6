/* What the benchmark can time: each operation's operands, meaning and public call. */
#ifndef BENCH_OPERATIONS_H
#define BENCH_OPERATIONS_H

#include "problems/values.h"

#include <oclinalg/array.h>

/* The family decides the dtypes, the labels and the way that a result is checked. */
typedef enum operation_family {
    FAMILY_PRODUCT,
    FAMILY_REDUCTION,
    FAMILY_MAP,
    FAMILY_OPERATOR_NORM,
    FAMILY_SUBSTITUTION,
    FAMILY_LEAST_SQUARES,
    FAMILY_TRANSFER
} operation_family;

/* What is computed from the operands' elements. */
typedef enum element_rule {
    RULE_SUM, /* of the operands' products */
    RULE_CONJUGATE_SUM,
    RULE_MEAN,
    RULE_PROD,
    RULE_MIN,
    RULE_MAX,
    RULE_ARGMIN,
    RULE_ARGMAX,
    RULE_NORM,
    RULE_ASUM,
    RULE_IAMAX,
    RULE_COPY,
    RULE_ONE,
    RULE_NEGATE,
    RULE_ADD,
    RULE_SUBTRACT,
    RULE_MULTIPLY,
    RULE_DIVIDE,
    RULE_ABS,
    RULE_SQRT,
    RULE_EXP,
    RULE_LOG
} element_rule;

/* The BLAS or LAPACK routine that does the same work. The last four imply a structure: the first
 * operand is symmetric or unit triangular and held in its lower half, or (syrk) the result is. */
typedef enum blas_routine {
    ROUTINE_NONE,
    ROUTINE_GEMM,
    ROUTINE_GEMV,
    ROUTINE_DOT,
    ROUTINE_NRM2,
    ROUTINE_GELS,
    ROUTINE_SYMM,
    ROUTINE_TRMM,
    ROUTINE_TRSM,
    ROUTINE_SYRK
} blas_routine;

/* What the output must hold before a call that also reads it. */
typedef enum output_start { START_UNREAD, START_ZERO, START_LAST_OPERAND } output_start;

typedef struct call_arguments {
    ocla_array in[MAX_OPERANDS], out;
    int count;
    const char *labels;
    ocla_axes axes;
    double p;
    ocla_dtype to;
    void *host; /* for transfers */
} call_arguments;

typedef struct operation {
    const char *name;
    ocla_status (*call)(call_arguments *);
    operation_family family;
    element_rule rule;
    /* As in einsum: one or two fixed forms, told apart by their number of sizes. Where there are
     * none the user may give any, and `inputs` operands of one shape are the default. */
    const char *forms[2];
    int inputs;
    blas_routine routine;
    output_start start;
    bool batched, floating_only, pinned, downloads;
} operation;

extern const operation operations[];
extern const int operation_count;

/* NULL if there is none. */
const operation *operation_named(const char *name);

#endif
