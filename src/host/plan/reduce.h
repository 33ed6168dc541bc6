/* How a reduction is shared among groups, work-items and lanes. */
#ifndef PLAN_REDUCE_H
#define PLAN_REDUCE_H

#include "layout/walk.h"
#include "plan/traits.h"
#include "shared/reduce.h"

/* The loops of a reduction, innermost first, with the operands that shared/reduce.h names. */
typedef struct reduce_loops {
    walk kept, reduced;
    int64_t offsets[WALK_OPERANDS];
    bool single; /* there is no second input */
} reduce_loops;

/* How a kernel takes its elements. */
typedef struct reduce_form {
    int width; /* lanes */
    int block; /* elements that a lane absorbs at once */
    /* On a GPU, the neighbours that a work-item loads at once. On a CPU, the distance between lanes
     * that are picked from whole vectors, or else 1. */
    int chunk;
    bool ragged; /* on a GPU, runs may start or end inside a chunk */
    int skew;    /* the most elements of a run's first chunk that come before it */
    /* 0, unless each output is one short run. Then on a GPU, the outputs of a work-item; and on a
     * CPU, 1 if the run is one block and 2 if it is several. */
    int rows;
    bool staged;  /* on a GPU, elements pass through local memory: see reduce/staged_*.cl */
    int long_row; /* on a CPU, the least length of a row that is better read alone */
} reduce_form;

/* `b` is NULL for one input. `out` has a's rank. With `indexed`, operand B counts the index. */
void reduce_make_loops(const ocla_array *a, const ocla_array *b, const ocla_array *out,
                       uint32_t axes, bool indexed, reduce_loops *loops);
/* Whether a kernel's arguments have room for the loops. */
bool reduce_loops_fit(const reduce_loops *loops);

/* `b` is the dtype of the second input, or else of the first again. */
reduce_form reduce_choose_form(const device_traits *traits, const reduce_loops *loops, ocla_dtype a,
                               ocla_dtype b, ocla_dtype working);

int reduce_group_size(const device_traits *traits, reduce_form form);

/* Plans the pass over the elements, for groups of the size that the kernel got. It uses up the
 * loops, of which there is at least one output. */
void reduce_plan_elements(const device_traits *traits, int group_size, reduce_form form,
                          reduce_loops *loops, reduce_pass *pass);
/* Turns a pass of several splits into the one that merges them. */
void reduce_plan_partials(const device_traits *traits, int group_size, reduce_pass *pass);

int64_t reduce_pass_groups(const reduce_pass *pass);

#endif
