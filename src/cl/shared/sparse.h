#ifndef SHARED_SPARSE_H
#define SHARED_SPARSE_H

/* What checking finds at one position of a sparse matrix's indices; the greater, the worse. */
#define MARK_IN_ORDER 0
#define MARK_OUT_OF_ORDER 1
#define MARK_BAD_COLUMN 2
#define MARK_BAD_ROW 3
#define MARK_BAD_POINTER 4

/* Duplicates are added this many at a time. */
#define SUM_FAN 256

#endif
