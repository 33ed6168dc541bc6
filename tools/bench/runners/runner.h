/* Something that can do a problem's work: the library, or a peer. A runner holds one problem at a
 * time, from `prepare` to `release`. */
#ifndef BENCH_RUNNER_H
#define BENCH_RUNNER_H

#include "problems/check.h"

typedef struct runner {
    bool (*accepts)(const problem *);
    /* Puts the inputs in place, untimed. It sets what `got` reads, unless there is no result. */
    fault (*prepare)(const problem *, result *got);
    /* One call, and the wait for it. */
    fault (*call)(void);
    /* Optional. Between the first call and the checked one: spoils the result, or restores an
     * output that the call also reads. */
    fault (*reset)(void);
    void (*release)(void);
    /* Stands for all four of those where the peer keeps its own time. */
    fault (*time)(const problem *, double budget, double *seconds);
} runner;

extern const runner library_runner, clblast_runner, openblas_runner, cuda_runner, python_runner;
extern const runner copy_runner, empty_kernel_runner, plain_transfer_runner, pinned_transfer_runner;

/* Starts the script that times PyTorch or NumPy, so that its imports overlap other work. */
void python_start(const char *library);
void python_stop(void);

/* The versions of the peers, for the record. */
const char *python_version(void);
const char *clblast_version(void);
const char *openblas_version(void);
const char *cuda_version(void);

#endif
