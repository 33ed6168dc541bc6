/* One call to time, as the table of cases and the command line write it:
 *
 *     gemm f32 1000x2000x2^12 NT          einsum f64 bij,bjk->kib 8x100x200x300
 *     norm c64 ij->i 2^20x8 p=inf         lstsq f64 256x64 batch=1000
 *
 * The sizes belong to the labels in alphabetical order. */
#ifndef BENCH_WORK_H
#define BENCH_WORK_H

#include "problems/operations.h"
#include "support.h"

enum { MAX_AXES = 12, WORK_TEXT = 200 };

/* An operand's place in memory. */
typedef enum layout {
    LAYOUT_ROW_MAJOR = 'N',
    LAYOUT_TRANSPOSED = 'T', /* in its last two axes */
    LAYOUT_PADDED = 'P',     /* with an odd offset, and gaps between the rows */
    LAYOUT_STEPPED = 'S',    /* every second element */
    LAYOUT_BROADCAST = 'B'   /* along its first axis */
} layout;

typedef struct work {
    const operation *operation;
    ocla_dtype dtype, to; /* `to` is for casts */
    char labels[64];      /* empty for the operation's own */
    int size_count;
    int64_t sizes[MAX_AXES];
    int64_t batch;                  /* 0 for no batch axis */
    char layouts[MAX_OPERANDS + 1]; /* a `layout` for each operand; row-major where it ends */
    double p;
    ocla_options options;
} work;

typedef struct work_text {
    char text[WORK_TEXT];
} work_text;

fault work_parse(const char *text, work *parsed);
work_text work_format(const work *w);

/* Finds a dtype by its name; 0 if there is none. */
ocla_dtype dtype_named(const char *name);

#endif
