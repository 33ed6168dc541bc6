/* A walk is a nest of loops that steps through up to three operands together. Every engine
 * describes its work as walks, and common/walk.cl turns a flat index back into positions. */
#ifndef LAYOUT_WALK_H
#define LAYOUT_WALK_H

#include "shared/walk.h"

#include <oclinalg/array.h>

/* A kernel's arguments may take 1024 bytes, which leaves room for this many axes in all. */
enum { WALK_MAX_AXES = 2 * OCLA_MAX_RANK, WALK_KERNEL_AXES = 16 };

/* axes[0] is the innermost loop. Only `count` need be set to start one. */
typedef struct walk {
    int count;
    walk_axis axes[WALK_MAX_AXES];
} walk;

/* Adds an outer loop, unless its extent is 1. */
void walk_append(walk *w, int64_t extent, int64_t stride0, int64_t stride1, int64_t stride2);
/* Puts a loop at `index`, moving the outer ones up. */
void walk_insert(walk *w, int index, walk_axis axis);
/* Takes a loop out and returns it; past the last loop, returns one of extent 1. */
walk_axis walk_remove(walk *w, int index);
int64_t walk_size(const walk *w);
/* The loop of `extent` steps, each as long as `steps` of those of `axis`. */
walk_axis walk_coarsen(walk_axis axis, int64_t extent, int64_t steps);

/* Orders the loops by one operand's absolute strides, the smallest innermost and 0 outermost. */
void walk_sort(walk *w, int operand);
/* Reverses each loop in which one operand steps backwards, and moves the offsets to match. */
void walk_orient(walk *w, int operand, int64_t offsets[WALK_OPERANDS]);
/* The innermost loop of at least `extent` steps, or else the longest; 0 if there is none. */
int walk_find_long(const walk *w, int64_t extent);
/* Fuses neighbouring loops that make one progression in every operand. */
void walk_merge(walk *w);

/* Adds the position of a flat index to each operand's offset. */
void walk_locate(const walk *w, int64_t index, int64_t offsets[WALK_OPERANDS]);
/* Moves all but the `keep` innermost loops to `outer`, for the host to step through. */
void walk_split(walk *w, int keep, walk *outer);

/* Writes the loops as a kernel reads them and returns how many it wrote: at least 1, and padded to
 * 1, 2, 3, 4, 8 or 16 so that few shapes need a kernel of their own. No extent may be 0. */
int walk_encode(const walk *w, walk_axis *encoded);
/* The same without the padding, for a kernel that is told the count. */
int walk_encode_unpadded(const walk *w, walk_axis *encoded);

#endif
