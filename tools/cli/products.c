/* oclinalg dot and oclinalg einsum. */
#include "cli/arrays.h"

static ocla_status run_dot(invocation *call)
{
    ocla_array operands[2], product = {0};
    TRY(upload_operands(call, 0, operands));
    TRY(ocla_dot(operands[0], operands[1], &product));
    return deliver(call, product);
}

const command dot_command = {.name = "dot",
                             .operands = "A B",
                             .summary = "The product that numpy.dot gives",
                             .least_operands = 2,
                             .most_operands = 2,
                             .takes = TAKES_ALL,
                             .run = run_dot};

static ocla_status run_einsum(invocation *call)
{
    ocla_array operands[OCLA_MAX_OPERANDS], sum = {0};
    TRY(upload_operands(call, 1, operands));
    TRY(ocla_einsum(call->operands[0], call->operand_count - 1, operands, &sum));
    return deliver(call, sum);
}

const command einsum_command = {.name = "einsum",
                                .operands = "SPEC A [B...]",
                                .summary = "An Einstein summation, such as 'ij,kj->ik'",
                                .least_operands = 2,
                                .most_operands = 1 + OCLA_MAX_OPERANDS,
                                .takes = TAKES_ALL,
                                .run = run_einsum};
