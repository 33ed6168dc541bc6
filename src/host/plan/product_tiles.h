/* The parts of plan_tiles. */
#ifndef PLAN_PRODUCT_TILES_H
#define PLAN_PRODUCT_TILES_H

#include "plan/product_plan.h"

/* Adding up splits takes a launch, which costs about as much as this many terms of a tile. */
enum { SUM_OF_SPLITS = 256 };

/* Whether an operand's fastest group cannot be moved in whole aligned vectors. */
bool is_unaligned(const product *p, int operand, int lanes);
int64_t tile_count(const product *p, const tile_shape *tile);
/* The number of splits that finishes soonest, if `slots` tiles run at once, and starting and
 * finishing a tile costs as much as `overhead` terms. */
int64_t choose_splits(const product *p, const tile_shape *tile, int64_t slots, int64_t overhead);
/* Replaces the plan's tile by the one, no larger, that finishes soonest on a GPU. */
void fit_tile(const product *p, const device_traits *traits, product_plan *plan);

void plan_mma(const product *p, const device_traits *traits, product_plan *plan);
void plan_wgmma(product *p, const device_traits *traits, product_plan *plan);
void plan_cpu(product *p, const device_traits *traits, product_plan *plan);

#endif
