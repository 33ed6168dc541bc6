/* The command line. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

enum { MAX_JOBS = 256 };

/* Flags are ints, as popt sets them. Texts are NULL where they were not given. */
typedef struct options {
    const char **filters; /* ends with NULL */
    char *device, *data, *log, *match, *peers, *skip, *first_call;
    int json, list, near, sweep, survey, jobs;
    long long seed;
    double seconds, cap; /* 0 leaves them to the kind of device */
} options;

/* Quits on a bad command line, and after --help. */
const options *options_parse(int count, char **words);

#endif
