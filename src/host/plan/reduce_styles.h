/* The parts of plan/reduce.h's work that differ between CPUs and GPUs, and what both build on. */
#ifndef PLAN_REDUCE_STYLES_H
#define PLAN_REDUCE_STYLES_H

#include "plan/reduce.h"

/* Groups that wait at barriers are better small. */
enum { STAGED_GROUP = 128 };

/* Whether neighbours in memory belong to different outputs. */
bool reduce_outputs_interleave(const reduce_loops *loops);
/* Puts the run back as a loop over pieces. A piece is `neighbours` blocks whose loads, of `load`
 * elements each, interleave. */
void reduce_cut_run(walk *reduced, int place, walk_axis run, int64_t neighbours, int64_t load,
                    int64_t block, reduce_pass *pass);
/* Shares the tasks among about `wanted` splits, or more if a state would get over `most`. */
void reduce_split_tasks(int64_t most, int64_t wanted, reduce_pass *pass);

reduce_form reduce_cpu_form(const device_traits *traits, const reduce_loops *loops, ocla_dtype a,
                            ocla_dtype working);
void reduce_cpu_elements(const device_traits *traits, reduce_form form, reduce_loops *loops,
                         reduce_pass *pass);
void reduce_cpu_partials(reduce_pass *pass);

reduce_form reduce_gpu_form(const device_traits *traits, const reduce_loops *loops, ocla_dtype a,
                            ocla_dtype b, ocla_dtype working);
void reduce_gpu_elements(const device_traits *traits, int group_size, reduce_form form,
                         reduce_loops *loops, reduce_pass *pass);
void reduce_gpu_partials(const device_traits *traits, int group_size, reduce_pass *pass);

#endif
