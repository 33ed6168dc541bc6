/* Times and checks a case on the library and on its peers, and judges it against its goal. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "cases.h"
#include "runners/library.h"

typedef enum outcome { OUTCOME_ABSENT, OUTCOME_TIMED, OUTCOME_WRONG, OUTCOME_FAILED } outcome;

typedef struct timing {
    outcome outcome;
    double seconds, first_seconds; /* the median, and the call that may compile */
    double error;                  /* NaN where the result is not checked */
    char note[256];                /* our route, or why the call failed */
} timing;

typedef enum judgement { NOT_JUDGED, GOAL_MET, GOAL_MISSED } judgement;

typedef struct measurement {
    bench_case of;
    char title[WORK_TEXT];
    double flops, bytes;
    timing ours, peers[PEER_COUNT];
    footprint footprint; /* for GOAL_MEMORY, */
    double allowance;    /* with the extra bytes that it allows */
    int rival;           /* the peer that the ratio is to, or -1 */
    double ratio;        /* its time over ours */
    judgement judgement;
} measurement;

typedef struct measuring {
    peer_set peers;
    double budget;       /* seconds of calls for each timing */
    const char *program; /* this one, which is run again for GOAL_FIRST_CALL */
} measuring;

void measure_case(const bench_case *c, const measuring *how, measurement *m);

/* The geometric means of a suite's cases, as one more measurement. */
void measure_suite(const measurement *cases, int count, measurement *m);

/* Makes the first call only, which fills the kernel caches, and gives its time. */
fault measure_first_call(const runner *r, const work *w, double *seconds);

#endif
