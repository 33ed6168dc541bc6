/* Prints measurements, a flushed line each: as a table, or as JSON objects. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "measure.h"

#include <stdio.h>

/* Either file may be NULL. */
typedef struct report {
    FILE *table, *json;
} report;

/* The device, and the peers' versions. */
void report_heading(const report *to, peer_set present);
void report_measurement(const report *to, const measurement *m);
/* The table again, worst ratio first. Sorts `all`. */
void report_ranking(const report *to, measurement *all, int count);

#endif
