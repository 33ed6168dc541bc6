/* How elementwise work is cut into tasks, and a permuting copy into tiles. */
#ifndef PLAN_MAP_H
#define PLAN_MAP_H

#include "layout/walk.h"
#include "plan/traits.h"
#include "shared/map.h"

/* The loops over arrays of one shape, in the order of the output's memory. */
typedef struct map_loops {
    walk loops;
    int64_t offsets[WALK_OPERANDS];
} map_loops;

void map_make_loops(const ocla_array *out, const ocla_array *a, const ocla_array *b,
                    map_loops *made);
/* Whether B has that operand's strides. */
bool map_b_lies_like(const walk *loops, int operand);
/* For a copy of bits: makes one element of each two neighbours, if all pairs are aligned. */
bool map_pair_elements(map_loops *made);

/* The elements of a task, where each takes `loaded_bytes` of the inputs. */
int map_block_size(const device_traits *traits, ocla_dtype working, ocla_dtype out,
                   int64_t loaded_bytes);
/* Turns the loops over elements into loops over tasks. */
void map_plan_tasks(const device_traits *traits, int block, walk *loops, map_tasks *tasks);

/* Whether an operand of elements of this size would be read so far out of order that tiles pay. */
bool map_wants_tiles(const walk *loops, int operand, int64_t element_bytes);
typedef struct map_tile_form {
    int share;   /* the elements of a tile that one work-item moves */
    int leaning; /* about how many times longer its rows are in the output than in the input */
} map_tile_form;

map_tile_form map_choose_tile(const device_traits *traits, const walk *loops, ocla_dtype working);
/* False if the tiles are beyond a kernel's 32-bit counts. */
bool map_plan_tiles(const device_traits *traits, const walk *loops, map_tile_form form,
                    int group_size, map_tiles *tiles);

#endif
