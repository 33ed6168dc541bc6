/* A contraction in normal form: a batch of M x K by K x N matrix products, in which each of the
 * four dimensions is a group of axes. */
#ifndef PLAN_PRODUCT_H
#define PLAN_PRODUCT_H

#include "layout/walk.h"
#include "shared/product.h"

enum { CONTRACT_LABELS = 3 * OCLA_MAX_RANK };

/* out = alpha sum(a b) + beta out. Each axis has a label below CONTRACT_LABELS, with einsum's
 * meaning: a label that the output lacks is summed over, and one repeated in an operand takes its
 * diagonal. The caller has checked that the axes of a label have one extent, but for operands' axes
 * of extent 1, which broadcast, and that the output repeats no label. */
typedef struct contraction {
    ocla_array a, b, out;
    uint8_t a_labels[OCLA_MAX_RANK], b_labels[OCLA_MAX_RANK], out_labels[OCLA_MAX_RANK];
    ocla_scalar alpha, beta;
} contraction;

typedef struct product {
    ocla_array operands[WALK_OPERANDS]; /* their axes are in `groups`; their own are unused */
    walk groups[GROUP_COUNT];
    int64_t size[GROUP_COUNT];
    bool padded[2]; /* an input may be read up to the end of the vector that its lines end in */
    ocla_dtype working;
    ocla_scalar alpha, beta;
} product;

/* Sorts the axes into groups. M holds the output's axes along which B does not move, and N those
 * along which A does not, so a broadcast batch axis makes the matrices larger. Fails if the terms
 * are too many to count. */
ocla_status product_from_contraction(const contraction *c, ocla_dtype working, product *p);
/* Orders and merges each group's axes, and makes N the side along which the output runs. */
void product_arrange(product *p);
/* Exchanges A and B, and with them M and N. */
void product_swap(product *p);
/* Whether the groups have too many axes for a kernel's arguments, counting, with `as_real`, the
 * parts of complex elements. */
bool product_is_tangled(const product *p, bool as_real);

/* The group whose axes include an operand's smallest stride; GROUP_BATCH if it never moves. */
int product_fastest_group(const product *p, int operand);
/* How many of a group's elements lie side by side in an operand, from the first on. */
int64_t product_run(const product *p, int group, int operand);
/* Whether every such run starts at a multiple of `lanes` elements. */
bool product_is_aligned(const product *p, int group, int operand, int lanes);
/* An input's elements, counting each repeat. */
int64_t product_input_size(const product *p, int side);
int64_t product_output_size(const product *p);

/* An operand as an array, with one axis for each axis along which it moves. */
ocla_array product_view(const product *p, int operand);
/* An operand as a matrix, or a batch of them. No group may have more than one axis. */
ocla_array product_matrices(const product *p, int operand);
/* Gives an operand dense strides along the axes that it moves along, with the group `inner`
 * innermost and padded to a multiple of `lanes`, and the batch outermost. Returns the elements that
 * it then takes. Until the next merge, product_view lists the same axes as before. */
int64_t product_lay_out(product *p, int operand, int inner, int lanes);
/* Moves outwards the axes along which an input does not move, so that dense operands merge. */
void product_gather_repeats(product *p);
void product_merge(product *p);

#endif
