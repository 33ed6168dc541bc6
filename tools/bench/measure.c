#include "measure.h"

#include "cold.h"
#include "runners/session.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RUNS = 1000 };

static fault timed_call(const runner *r, double *seconds)
{
    const double start = seconds_now();
    TRY(r->call());
    *seconds = seconds_now() - start;
    return NULL;
}

static int by_value(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* One call to warm up and one that is checked; then more until the budget is spent, and three in
 * all unless they are slow. */
static fault time_calls(const runner *r, const problem *p, double budget, timing *t)
{
    result got = {0};
    verdict found = {NAN, true};
    double runs[MAX_RUNS];
    TRY(r->prepare(p, &got));
    TRY(timed_call(r, &t->first_seconds));
    if (r->reset)
        TRY(r->reset());
    TRY(timed_call(r, &runs[0]));
    if (got.read)
        TRY(check_result(p, &got, &found));
    if (r != &openblas_runner && check_calls_lapack(p))
        wait_for_blas_threads();
    int count = 1;
    double spent = fmin(runs[0], t->first_seconds); /* one stall must not pass for slow work */
    while (count < MAX_RUNS && spent < budget * (count < 3 ? 4 : 1)) {
        TRY(timed_call(r, &runs[count]));
        spent += runs[count++];
    }
    qsort(runs, (size_t)count, sizeof *runs, by_value);
    t->seconds = (runs[count / 2] + runs[(count - 1) / 2]) / 2;
    t->error = found.error;
    t->outcome = found.right ? OUTCOME_TIMED : OUTCOME_WRONG;
    return NULL;
}

static void note_fault(fault failed, timing *t)
{
    if (!failed)
        return;
    *t = (timing){OUTCOME_FAILED, .error = NAN};
    append(t->note, sizeof t->note, "%s", failed);
}

static void time_library(const problem *p, const measuring *how, measurement *m)
{
    const bool memory = m->of.goal.kind == GOAL_MEMORY;
    fault failed = time_calls(&library_runner, p, memory ? 0 : how->budget, &m->ours);
    if (!failed && memory)
        failed = library_footprint(&m->footprint);
    if (!failed)
        failed = library_routes(m->ours.note, sizeof m->ours.note);
    note_fault(failed, &m->ours);
    library_runner.release();
}

static void time_peer(peer_id id, const bench_case *c, const measuring *how, timing *t)
{
    const runner *r = peers[id].runner;
    work w = c->work;
    problem p;
    if (peers[id].recast && !(c->goal.against & ONLY(id)))
        return;
    if (peers[id].recast)
        peers[id].recast(&w);
    problem_from(&w, &p);
    if (!r || !r->accepts(&p) || (id == PEER_HARDWARE && !session_device()->fp64))
        return;
    *t = (timing){OUTCOME_TIMED, .error = NAN};
    if (r->time) {
        note_fault(r->time(&p, how->budget, &t->seconds), t);
    } else {
        note_fault(time_calls(r, &p, how->budget, t), t);
        r->release();
    }
    if (id == PEER_OPENBLAS || id == PEER_NUMPY)
        wait_for_blas_threads();
}

static void time_first_call(const measuring *how, const char *who, const work *w, timing *t)
{
    *t = (timing){OUTCOME_TIMED, .error = NAN};
    note_fault(cold_first_call(how->program, who, w, &t->seconds), t);
    t->first_seconds = t->seconds;
}

static bool has_less_error(const measurement *m)
{
    bool less = false;
    for (int id = 0; id < PEER_COUNT; id++)
        less |= m->of.goal.against & ONLY(id) && m->ours.error < m->peers[id].error;
    return less;
}

static void judge(measurement *m)
{
    const goal *g = &m->of.goal;
    m->rival = -1;
    if (m->ours.outcome == OUTCOME_FAILED)
        return;
    for (int id = 0; id < PEER_COUNT; id++)
        if ((g->against ? g->against : LIBRARIES) & ONLY(id) &&
            m->peers[id].outcome == OUTCOME_TIMED &&
            (m->rival < 0 || m->peers[id].seconds < m->peers[m->rival].seconds))
            m->rival = id;
    m->ratio = m->rival < 0 ? 0 : m->peers[m->rival].seconds / m->ours.seconds;

    bool met = m->ours.outcome == OUTCOME_TIMED;
    if (g->kind == GOAL_MEMORY)
        met &= (double)m->footprint.extra_bytes <= m->allowance && !m->footprint.buffers_created &&
               !m->footprint.compilations;
    else if (m->rival < 0 || g->factor == 0)
        return;
    else
        met &= m->ratio >= g->factor && (g->kind != GOAL_SPEED_AND_ERROR || has_less_error(m));
    m->judgement = met ? GOAL_MET : GOAL_MISSED;
}

void measure_case(const bench_case *c, const measuring *how, measurement *m)
{
    problem p;
    problem_from(&c->work, &p);
    *m = (measurement){*c, .flops = p.flops, .bytes = p.bytes};
    append(m->title, sizeof m->title, "%s", work_format(&c->work).text);
    if (c->goal.kind == GOAL_FIRST_CALL) {
        append(m->title, sizeof m->title, ", first call");
        time_first_call(how, "oclinalg", &c->work, &m->ours);
        if (how->peers & ONLY(PEER_CLBLAST))
            time_first_call(how, peers[PEER_CLBLAST].name, &c->work, &m->peers[PEER_CLBLAST]);
    } else if (c->goal.kind == GOAL_MEMORY) {
        m->allowance = 0x1p26 + c->goal.factor * p.bytes;
        time_library(&p, how, m);
    } else {
        time_library(&p, how, m);
        for (int id = 0; id < PEER_COUNT; id++)
            if (how->peers & ONLY(id))
                time_peer((peer_id)id, c, how, &m->peers[id]);
    }
    judge(m);
    if (c->goal.kind == GOAL_SUITE)
        m->judgement = NOT_JUDGED;
}

/* A mean is absent, wrong or failed if any of its terms is. */
static void add_to_mean(const timing *t, int count, timing *mean)
{
    mean->seconds *= pow(t->seconds, 1.0 / count);
    if (t->outcome != OUTCOME_TIMED)
        mean->outcome = t->outcome;
}

void measure_suite(const measurement *cases, int count, measurement *m)
{
    const timing one = {OUTCOME_TIMED, .seconds = 1, .error = NAN};
    *m = (measurement){cases[0].of, .flops = 1, .bytes = 1, .ours = one};
    m->of.id[strcspn(m->of.id, ".")] = '\0';
    append(m->title, sizeof m->title, "einsum %s, geometric mean of %d%s",
           ocla_dtype_name(m->of.work.dtype), count, m->of.shrunk ? ", shrunk" : "");
    for (int id = 0; id < PEER_COUNT; id++)
        m->peers[id] = one;
    for (const measurement *c = cases; c < cases + count; c++) {
        m->flops *= pow(c->flops, 1.0 / count);
        m->bytes *= pow(c->bytes, 1.0 / count);
        add_to_mean(&c->ours, count, &m->ours);
        for (int id = 0; id < PEER_COUNT; id++)
            add_to_mean(&c->peers[id], count, &m->peers[id]);
    }
    judge(m);
}

fault measure_first_call(const runner *r, const work *w, double *seconds)
{
    problem p;
    result got;
    problem_from(w, &p);
    if (!r->accepts(&p))
        return "it has no such routine";
    fault failed = r->prepare(&p, &got);
    if (!failed)
        failed = timed_call(r, seconds);
    if (!failed && r->reset)
        failed = r->reset();
    r->release();
    return failed;
}
