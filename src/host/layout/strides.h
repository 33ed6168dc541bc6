/* Where an array's elements lie: density, reach and overlap. */
#ifndef LAYOUT_STRIDES_H
#define LAYOUT_STRIDES_H

#include <oclinalg/array.h>

/* Gives `a` a shape, and row-major strides for it. */
void strides_set_row_major(ocla_array *a, const ocla_shape *shape);
bool strides_are_row_major(const ocla_array *a);

/* Lists a's axes from the smallest absolute stride to the largest. */
void strides_order(const ocla_array *a, int order[OCLA_MAX_RANK]);

/* The elements that an array reaches are in [first, end). Both are 0 for an empty array. */
typedef struct element_span {
    int64_t first, end;
} element_span;

/* False if the positions overflow. */
bool strides_span(const ocla_array *a, element_span *span);
/* The end of a checked array's span. */
int64_t strides_end(const ocla_array *a);

/* Whether two checked arrays may share a byte. Never false when they do; false for disjoint
 * ranges, and for the blocks, columns and interleaved slices of one array. */
bool arrays_may_overlap(const ocla_array *a, const ocla_array *b);
/* Whether two indices of a checked array name one element. Exact, but for layouts so entangled
 * that a bounded search cannot tell, which count as overlapping. */
bool array_overlaps_itself(const ocla_array *a);
/* Whether every index names the same bytes in both arrays. */
bool arrays_coincide(const ocla_array *a, const ocla_array *b);

/* A complex array's stored parts, as a real array with one more axis, of extent 2, at the end.
 * Its rank must be under OCLA_MAX_RANK. The conjugate flag is dropped. */
ocla_array array_parts(const ocla_array *a);

#endif
