/* Runs single operations of software f64 on the device, over operands that probe its corners. */
#ifndef TESTS_SOFT_F64_EVALUATE_H
#define TESTS_SOFT_F64_EVALUATE_H

#include "support/support.h"

typedef union word {
    uint64_t bits;
    int64_t whole;
    double value;
} word;

typedef struct operands {
    word x, y, z;
} operands;

typedef struct operand_list {
    int64_t count;
    operands *items;
} operand_list;

/* Every combination of special values in the first `arity` operands, then `count` seeded ones: raw
 * bits, near neighbours, runs of ones, ties, and products that cancel z or leave the range. */
operand_list make_operands(int arity, int64_t count);

/* The bits of each OpenCL C expression, of type ulong, in the f64 values x, y and z. Expression e
 * on operands i is at [i * expression_count + e]. */
const word *evaluate(const char *const *expressions, int expression_count, operand_list list);

#endif
