/* How a least-squares problem is divided up. Every dtype here is a working one. */
#ifndef PLAN_LSTSQ_H
#define PLAN_LSTSQ_H

#include "plan/traits.h"

/* `systems` matrices [A b], each of `rows` by `columns` + `sides`. None is 0. */
typedef struct lstsq_sizes {
    int64_t systems, rows, columns, sides;
    ocla_dtype dtype;
} lstsq_sizes;

/* Temporaries whose size is a matter of choice stay near this many bytes. */
enum { LSTSQ_CHUNK_BYTES = 24 << 20 };

/* The block that a team holds while it folds rows into a triangle: see lstsq/fold.cl. */
typedef struct fold_tile {
    int width; /* 0 if no triangle this wide fits in local memory */
    int across, down, depth;
    int teams; /* in a group */
} fold_tile;

/* With `whole_solve`, the tile leaves room for the rest of the solve. */
fold_tile plan_fold_tile(const device_traits *traits, const lstsq_sizes *sizes, bool whole_solve);
/* The rows that one team should fold into `steps`. If they are not all, they exceed 2 `steps`. */
int64_t plan_fold_span(const device_traits *traits, const lstsq_sizes *sizes, const fold_tile *tile,
                       int64_t steps);

typedef enum lstsq_route {
    LSTSQ_SMALL,       /* one launch, with a team to a system */
    LSTSQ_FOLD,        /* one pass over the rows, and a tree of triangles */
    LSTSQ_HOUSEHOLDER, /* blocked QR of a copy */
    LSTSQ_BLOCKS,      /* that, on a copy of one block of rows at a time */
    LSTSQ_FEW_ROWS,    /* wide, and solved from R alone */
    LSTSQ_WIDE
} lstsq_route;

typedef struct lstsq_plan {
    lstsq_route route;
    int64_t systems; /* the most to take at once */
    const char *name, *reason;
} lstsq_plan;

/* LSTSQ_SMALL leaves no R behind, so `keep_r` rules it out. */
lstsq_plan plan_lstsq(const device_traits *traits, const lstsq_sizes *sizes, bool keep_r);

/* Whether a refined solve should try solve/gram.h before a route that factors A itself. */
bool plan_tries_gram(const device_traits *traits, const lstsq_sizes *sizes);
/* The rows whose products it takes at once. */
int64_t plan_gram_rows(const lstsq_sizes *sizes);
/* The largest matrix that one group factors: a multiple of 8. */
int plan_cholesky_leaf(const device_traits *traits, ocla_dtype dtype);

/* The sides to refine at once. A batch is divided by systems instead, so it takes them all. */
int64_t plan_refined_sides(const lstsq_sizes *sizes);

/* The rows of a block that takes about `bytes`, or more if it would not be tall. */
int64_t plan_block_rows(const lstsq_sizes *sizes, int64_t bytes);

/* How groups divide a residual. Each kind is named for its file in src/cl/lstsq. */
typedef enum residual_kind {
    RESIDUAL_BY_TILES, /* residual.cl */
    RESIDUAL_MANY_SIDES_CPU,
    RESIDUAL_MANY_SIDES_GPU,
    RESIDUAL_LONG_ROWS
} residual_kind;

typedef struct residual_plan {
    residual_kind kind;
    int sharers, lanes, parts;
    int64_t tile_rows, longest_span; /* a span is a number of tiles */
    int64_t block_rows;              /* for the last two kinds */
} residual_plan;

/* The groups that share a loop over the columns. */
int plan_column_slices(const device_traits *traits, int64_t columns);

residual_plan plan_residual(const device_traits *traits, const lstsq_sizes *sizes, int group_size);

#endif
