/* Shapes and axes: checking, broadcasting and printing them. */
#ifndef LAYOUT_SHAPE_H
#define LAYOUT_SHAPE_H

#include <oclinalg/array.h>

typedef struct shape_text {
    char text[OCLA_MAX_RANK * 8];
} shape_text;

/* "(2, 3)", "(5,)" or "()", for messages. SHAPE_TEXT takes a pointer to an array. */
shape_text shape_format(int rank, const int64_t *extents);
#define SHAPE_TEXT(array) (shape_format((array)->rank, (array)->shape).text)

/* Checks the rank, that no extent is negative, and that the elements can be counted in bytes. */
ocla_status shape_check(int rank, const int64_t *extents);
/* The number of elements in a checked shape. */
int64_t shape_size(int rank, const int64_t *extents);
/* The index along each axis of the element at a flat, row-major index. */
void shape_locate(int rank, const int64_t *extents, int64_t index, int64_t *position);
bool shape_matches(const ocla_shape *shape, const ocla_array *a);
/* NumPy's broadcast of two shapes. */
ocla_status shape_broadcast(const ocla_shape *a, const ocla_shape *b, ocla_shape *result);

/* Turns an axis that may count from the end into one from 0; false if it is out of range. */
bool axis_resolve(int *axis, int rank);
/* Sets bit i of *mask for each listed axis i, refusing repeats. NULL lists every axis. */
ocla_status axes_to_mask(const ocla_axes *axes, const ocla_array *a, uint32_t *mask);

#endif
