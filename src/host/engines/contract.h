/* The contraction engine: out = alpha sum(a b) + beta out, on checked arrays of any dtype and
 * layout. The operands convert to the output's dtype, and may overlap it. With beta = 0 the output
 * is not read, and with alpha = 0 the operands are not. */
#ifndef ENGINES_CONTRACT_H
#define ENGINES_CONTRACT_H

#include "runtime/call.h"

enum { CONTRACT_LABELS = 3 * OCLA_MAX_RANK };

/* Each axis has a label below CONTRACT_LABELS, with einsum's meaning: a label that the output lacks
 * is summed over, and one repeated in an operand takes its diagonal. The caller has checked that
 * the axes of a label have one extent, but for operands' axes of extent 1, which broadcast, and
 * that the output repeats no label. */
typedef struct contraction {
    ocla_array a, b, out;
    uint8_t a_labels[OCLA_MAX_RANK], b_labels[OCLA_MAX_RANK], out_labels[OCLA_MAX_RANK];
    ocla_scalar alpha, beta;
} contraction;

ocla_status contract(call_scope *call, const contraction *product);

/* The same for matrices in the last two axes, with leading axes that broadcast to the output's. */
ocla_status contract_matrices(call_scope *call, ocla_scalar alpha, const ocla_array *a,
                              const ocla_array *b, ocla_scalar beta, const ocla_array *out);

#endif
