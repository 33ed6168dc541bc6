/* Cases: pieces of work with their goals, from the table of targets or from elsewhere. */
#ifndef BENCH_CASES_H
#define BENCH_CASES_H

#include "peers.h"

typedef enum goal_kind {
    GOAL_SPEED,
    GOAL_SPEED_AND_ERROR, /* and less error than the peer */
    GOAL_SUITE,           /* for the geometric mean of a run of cases */
    GOAL_FIRST_CALL,      /* in a new process, with empty kernel caches */
    GOAL_MEMORY           /* and no buffer made or kernel compiled by a warm call */
} goal_kind;

typedef struct goal {
    peer_set against; /* the fastest of these; 0 for the fastest library */
    /* The least ratio of its time to ours, or 0 for no goal. For GOAL_MEMORY, the most memory
     * beyond a fixed 64 MiB, as a multiple of the bytes that are stored for the operands. */
    double factor;
    goal_kind kind;
} goal;

typedef struct bench_case {
    char id[16]; /* "P4a"; a suite's cases and a row's neighbours add ".N" */
    work work;
    goal goal;
    bool shrunk;
} bench_case;

typedef struct case_list {
    bench_case *cases;
    int count;
} case_list;

/* Quits if the work cannot be laid out. */
bench_case *cases_add(case_list *list, const char *id, work w, goal g);

/* Adds what `filter` names: a letter, row or case of the table, or else a piece of work. Suites are
 * read from below the folder `data`, which may be NULL. Quits on a bad filter. */
void cases_select(case_list *list, const char *filter, const char *data);

#endif
