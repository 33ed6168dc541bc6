/* The first call of a new process whose kernel caches are empty. */
#ifndef BENCH_COLD_H
#define BENCH_COLD_H

#include "problems/work.h"

/* Runs `program --first-call=WHO WORK` on the session's device, and reads the time it prints. */
fault cold_first_call(const char *program, const char *who, const work *w, double *seconds);

#endif
