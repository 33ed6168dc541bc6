/* Einsum's subscripts, and the order in which to contract its operands. Only the operands' ranks
 * and shapes are looked at. */
#ifndef PLAN_EINSUM_H
#define PLAN_EINSUM_H

#include <oclinalg/einsum.h>

/* Labels 0 to 51 are A to Z and a to z. The axes of "..." follow, counted from the last. */
enum { EINSUM_LETTERS = 52, EINSUM_LABELS = EINSUM_LETTERS + OCLA_MAX_RANK };

typedef struct einsum_term {
    int rank;
    uint8_t labels[OCLA_MAX_RANK];
} einsum_term;

typedef struct einsum_spec {
    int count;
    einsum_term inputs[OCLA_MAX_OPERANDS], output;
    int64_t extents[EINSUM_LABELS]; /* after broadcasting; 1 for a label that is not used */
} einsum_spec;

/* Labels the axes of 1 to OCLA_MAX_OPERANDS operands, and checks that their extents agree. */
ocla_status einsum_parse(const char *subscripts, int count, const ocla_array *operands,
                         einsum_spec *spec);
ocla_shape einsum_shape(const einsum_spec *spec, const einsum_term *term);

typedef struct label_set {
    uint64_t words[2];
} label_set;

static inline bool set_has(label_set set, int label)
{
    return set.words[label / 64] >> label % 64 & 1;
}

static inline void set_add(label_set *set, int label)
{
    set->words[label / 64] |= UINT64_C(1) << label % 64;
}

/* Contracts the values in two places, and leaves the result, with the `kept` labels, in `left`.
 * The operands start in places 0, 1, ... */
typedef struct einsum_step {
    int left, right;
    label_set kept;
} einsum_step;

typedef struct einsum_order {
    label_set kept[OCLA_MAX_OPERANDS];        /* an operand's other labels are summed first */
    einsum_step steps[OCLA_MAX_OPERANDS - 1]; /* one fewer than the operands */
    double cost;                              /* in multiplications, counting traffic as such */
} einsum_order;

/* held[i] has the labels along which operand i varies. No extent is 0. The order is the cheapest of
 * all for up to ten operands, unless the search would cost more than it could save. */
void einsum_choose_order(const einsum_spec *spec, const label_set *held, einsum_order *order);

#endif
