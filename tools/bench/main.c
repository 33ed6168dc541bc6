/* oclinalg-bench: times the library beside its peers. docs/performance.md gives the method. */
#include "options.h"
#include "report.h"
#include "runners/session.h"
#include "variants.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool on_cpu(void)
{
    return session_device()->type == OCLA_DEVICE_CPU;
}

static case_list select_rows(const options *o)
{
    const char *for_cpu[] = {"C", "M", "F", NULL},
               *for_gpu[] = {"P", "R", "S", "T", "M", "F", NULL};
    const char **filter = o->filters || o->sweep || o->survey ? o->filters
                          : on_cpu()                          ? for_cpu
                                                              : for_gpu;
    case_list rows = {0};
    for (; filter && *filter; filter++)
        cases_select(&rows, *filter, o->data);
    return rows;
}

static case_list choose_cases(const options *o)
{
    regex_t pattern;
    if (regcomp(&pattern, o->match ? o->match : "^", REG_EXTENDED | REG_NOSUB))
        quit(EXIT_USAGE, "--match takes an extended regular expression, and '%s' is none",
             o->match);
    variants_seed((uint64_t)o->seed);
    case_list rows = select_rows(o), list = {0};
    for (bench_case *row = rows.cases; row < rows.cases + rows.count; row++) {
        if (regexec(&pattern, work_format(&row->work).text, 0, NULL, 0))
            continue;
        row->shrunk = o->cap > 0 && variants_shrink(&row->work, o->cap);
        if (row->shrunk && row->goal.kind != GOAL_MEMORY)
            row->goal.factor = 0;
        if (o->near)
            variants_add_neighbours(&list, row);
        else
            cases_add(&list, row->id, row->work, row->goal)->shrunk = row->shrunk;
    }
    const double cap = o->cap > 0 ? o->cap : on_cpu() ? 8e6 : 6e7;
    variants_add_sweep(&list, o->sweep, &pattern, cap);
    if (o->survey)
        variants_add_survey(&list, &pattern, cap);
    free(rows.cases);
    regfree(&pattern);
    return list;
}

static peer_set choose_peers(const options *o)
{
    peer_set set = o->peers ? peers_named(o->peers) : peers_by_default();
    set &= ~(o->skip ? peers_named(o->skip) : 0);
    if (set & ONLY(PEER_TORCH) && set & ONLY(PEER_NUMPY))
        quit(EXIT_USAGE, "torch and numpy cannot both be peers of one run");
    return set;
}

/* Forks before OpenCL starts. Gives each child its number from 1, and the parent 0. */
static int start_jobs(int count, pid_t *jobs)
{
    for (int job = 0; job < count; job++)
        if ((jobs[job] = fork()) == 0)
            return job + 1;
    return 0;
}

/* A job's share of the first calls, which leave their kernels in the caches on disk. Faults are
 * left for the parent to meet. */
static void compile_share(const case_list *list, peer_set set, int job, int jobs)
{
    double seconds;
    for (int i = job - 1; i < 2 * list->count; i += jobs)
        if (i < list->count)
            measure_first_call(&library_runner, &list->cases[i].work, &seconds);
        else if (set & ONLY(PEER_CLBLAST) && list->cases[i - list->count].goal.kind != GOAL_MEMORY)
            measure_first_call(&clblast_runner, &list->cases[i - list->count].work, &seconds);
}

static void print_first_call(const char *who, const case_list *list)
{
    const runner *r = strcmp(who, peers[PEER_CLBLAST].name) ? &library_runner : &clblast_runner;
    double seconds = 0;
    const fault failed = measure_first_call(r, &list->cases[0].work, &seconds);
    if (failed)
        quit(EXIT_FAILURE, "%s", failed);
    printf("%g\n", seconds);
}

static bool in_one_suite(const bench_case *a, const bench_case *b)
{
    return a->goal.kind == GOAL_SUITE && !strncmp(a->id, b->id, strcspn(a->id, ".") + 1);
}

/* Returns the number of cases in which the library failed or was wrong. */
static int run_cases(const case_list *list, const measuring *how, const report *to, bool ranked)
{
    measurement *all = resize(NULL, list->count, sizeof *all), mean;
    int faults = 0;
    for (int i = 0, first = 0; i < list->count; i++) {
        measure_case(&list->cases[i], how, &all[i]);
        report_measurement(to, &all[i]);
        faults += all[i].ours.outcome != OUTCOME_TIMED;
        if (i + 1 < list->count && in_one_suite(&list->cases[i], &list->cases[i + 1]))
            continue;
        if (i > first) {
            measure_suite(all + first, i + 1 - first, &mean);
            report_measurement(to, &mean);
        }
        first = i + 1;
    }
    if (ranked)
        report_ranking(to, all, list->count);
    free(all);
    return faults;
}

static report open_report(const options *o)
{
    const report to = {o->json ? NULL : stdout, o->log    ? fopen(o->log, "a")
                                                : o->json ? stdout
                                                          : NULL};
    if (o->log && !to.json)
        quit(EXIT_FAILURE, "cannot write %s: %s", o->log, strerror(errno));
    return to;
}

static int benchmark(const options *o, const case_list *list, measuring how, const pid_t *jobs)
{
    const report to = open_report(o);
    if (how.peers & (ONLY(PEER_TORCH) | ONLY(PEER_NUMPY)))
        python_start(peers[how.peers & ONLY(PEER_TORCH) ? PEER_TORCH : PEER_NUMPY].name);
    for (int job = 0; job < o->jobs; job++)
        if (jobs[job] > 0)
            waitpid(jobs[job], NULL, 0);
    report_heading(&to, how.peers);
    const bool drawn = o->sweep || o->survey || o->near;
    if (drawn)
        fprintf(stderr, "Drawn with --seed %lld\n", o->seed);
    const int faults = run_cases(list, &how, &to, drawn);
    python_stop();
    if (to.json && (ferror(to.json) || fclose(to.json)))
        quit(EXIT_FAILURE, "the JSON could not be written");
    return faults ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int count, char **words)
{
    const options *o = options_parse(count, words);
    pid_t jobs[MAX_JOBS] = {0};
    const int job = start_jobs(o->list ? 0 : o->jobs, jobs);
    const fault failed = session_open(o->device);
    if (failed)
        quit(EXIT_FAILURE, "%s", failed);
    const case_list list = choose_cases(o);
    if (!list.count)
        quit(EXIT_USAGE, "there is no case to run");
    const measuring how = {choose_peers(o),
                           o->seconds > 0 ? o->seconds
                           : on_cpu()     ? 0.2
                                          : 0.02,
                           words[0]};
    int status = EXIT_SUCCESS;
    if (job)
        compile_share(&list, how.peers, job, o->jobs);
    else if (o->first_call)
        print_first_call(o->first_call, &list);
    else if (o->list)
        for (int i = 0; i < list.count; i++)
            printf("%-7s %s\n", list.cases[i].id, work_format(&list.cases[i].work).text);
    else
        status = benchmark(o, &list, how, jobs);
    free(list.cases);
    session_close();
    return status;
}
