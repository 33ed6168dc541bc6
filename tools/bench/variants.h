/* Cases that nobody has tuned for: the neighbours of a row, and freshly drawn work. */
#ifndef BENCH_VARIANTS_H
#define BENCH_VARIANTS_H

#include "cases.h"

#include <regex.h>

void variants_seed(uint64_t seed);

/* Adds the row with sizes moved to odd numbers nearby, once for every transposition or else twice.
 */
void variants_add_neighbours(case_list *list, const bench_case *row);

/* Adds `count` cases of random operation, dtype, shape and layout, whose text matches `pattern`
 * and whose sizes are spread evenly, on a logarithmic scale, up to `cap`. */
void variants_add_sweep(case_list *list, int count, const regex_t *pattern, double cap);

/* Adds a small piece of work (Y) and a large one (Z) for every operation in each of its dtypes. */
void variants_add_survey(case_list *list, const regex_t *pattern, double cap);

/* Shrinks the work until no array has more than `cap` elements and its arithmetic is in
 * proportion. Returns whether it had to. */
bool variants_shrink(work *w, double cap);

#endif
