/* Einstein summation over any number of operands, with numpy.einsum's grammar and broadcasting. */
#ifndef OCLINALG_EINSUM_H
#define OCLINALG_EINSUM_H

#include <oclinalg/array.h>

#define OCLA_MAX_OPERANDS 64

/* ocla_einsum("bij,bjk->bik", 2, (ocla_array[]){a, b}, &c);
 *
 * Each term has a letter for each axis of its operand, or "..." for a run of axes that broadcast.
 * A letter repeated in a term takes a diagonal, and one that the output lacks is summed over.
 * Without "->", the output is "..." and then the letters used once, in ASCII order. Spaces are
 * ignored. The operands promote to one dtype, and are contracted two at a time in a cheap order.
 * The result is never a view: `out` follows the rule in <oclinalg/array.h>. */
OCLA_API ocla_status ocla_einsum(const char *subscripts, int count, const ocla_array *operands,
                                 ocla_array *out);

#endif
