#include "report.h"

#include "runners/session.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

static const char *const outcome_names[] = {"absent", "ok", "wrong", "failed"};
static const char *const family_names[] = {[FAMILY_PRODUCT] = "products",
                                           [FAMILY_REDUCTION] = "reductions",
                                           [FAMILY_MAP] = "elementwise",
                                           [FAMILY_OPERATOR_NORM] = "operator norms",
                                           [FAMILY_SUBSTITUTION] = "triangular solves",
                                           [FAMILY_LEAST_SQUARES] = "least squares",
                                           [FAMILY_TRANSFER] = "transfers"};

static void write_json(FILE *file, json_t *object)
{
    if (file) {
        json_dumpf(object, file, JSON_REAL_PRECISION(5));
        fputc('\n', file);
        fflush(file);
    }
    json_decref(object);
}

void report_heading(const report *to, peer_set present)
{
    const ocla_device_info *device = session_device();
    json_t *versions = json_object();
    for (int id = 0; id < PEER_COUNT; id++)
        if (present & ONLY(id) && peers[id].version && *peers[id].version())
            json_object_set_new(versions, peers[id].name, json_string(peers[id].version()));
    if (to->table) {
        const char *name;
        json_t *version;
        fprintf(to->table, "oclinalg %s on %s (%s)", OCLA_VERSION, device->name, device->driver);
        json_object_foreach(versions, name, version)
            fprintf(to->table, "; %s %s", name, json_string_value(version));
        fprintf(to->table, "\n%-7s %-44s %9s %14s %7s %-8s %-12s %s\n", "row", "work", "ms", "rate",
                "ratio", "to", "goal", "peers' ms; route");
        fflush(to->table);
    }
    write_json(to->json, json_pack("{ss ss ss si so}", "version", OCLA_VERSION, "device",
                                   device->name, "driver", device->driver, "compute_units",
                                   device->compute_units, "peers", versions));
}

static void print_goal(FILE *file, const measurement *m)
{
    char text[32] = "";
    if (m->judgement && m->of.goal.kind != GOAL_MEMORY)
        append(text, sizeof text, "%.3g ", m->of.goal.factor);
    if (m->judgement)
        append(text, sizeof text, "%s", m->judgement == GOAL_MET ? "met" : "MISSED");
    fprintf(file, " %-12s", text);
}

static void print_peers(FILE *file, const measurement *m)
{
    const bool with_errors = m->of.goal.kind == GOAL_SPEED_AND_ERROR && m->judgement;
    for (int id = 0; id < PEER_COUNT; id++) {
        const timing *t = &m->peers[id];
        if (t->outcome == OUTCOME_FAILED)
            fprintf(file, " %s refuses;", peers[id].name);
        else if (t->outcome)
            fprintf(file, " %s %.4g%s;", peers[id].name, 1e3 * t->seconds,
                    t->outcome == OUTCOME_WRONG ? " (wrong)" : "");
    }
    if (with_errors)
        fprintf(file, " error %.2g", m->ours.error);
    for (int id = 0; id < PEER_COUNT && with_errors; id++)
        if (m->peers[id].error > 0)
            fprintf(file, ", %s's %.2g", peers[id].name, m->peers[id].error);
    if (with_errors)
        fputc(';', file);
}

static void print_line(FILE *file, const measurement *m)
{
    fprintf(file, "%-7s %-44s ", m->of.id, m->title);
    if (m->ours.outcome != OUTCOME_FAILED) {
        const bool computes = m->flops > 4 * m->bytes;
        fprintf(file, "%9.4g %6.0f %-7s ", 1e3 * m->ours.seconds,
                (computes ? m->flops : m->bytes) / m->ours.seconds * 1e-9,
                computes ? "GFLOP/s" : "GB/s");
        if (m->rival >= 0)
            fprintf(file, "%6.3gx %-8s", m->ratio, peers[m->rival].name);
        else
            fprintf(file, "%16s", "");
        print_goal(file, m);
    }
    if (m->of.goal.kind == GOAL_MEMORY && m->judgement)
        fprintf(file,
                " %.1f MiB extra of %.1f; warm calls made %" PRIu64 " buffers, %" PRIu64
                " kernels;",
                (double)m->footprint.extra_bytes * 0x1p-20, m->allowance * 0x1p-20,
                m->footprint.buffers_created, m->footprint.compilations);
    print_peers(file, m);
    if (m->ours.outcome == OUTCOME_WRONG)
        fprintf(file, " WRONG RESULT, error %.2g;", m->ours.error);
    fprintf(file, "%s %s\n", m->ours.outcome == OUTCOME_FAILED ? " FAILED:" : "", m->ours.note);
    fflush(file);
}

/* json_real gives NULL for NaN, and "o*" and "s*" leave such a key out. */
static json_t *describe_timing(const timing *t)
{
    const bool timed = t->outcome != OUTCOME_FAILED;
    return json_pack("{ss so* so* so* ss*}", "status", outcome_names[t->outcome], "ms",
                     json_real(timed ? 1e3 * t->seconds : NAN), "first_ms",
                     json_real(t->first_seconds > 0 ? 1e3 * t->first_seconds : NAN), "error",
                     json_real(t->error), timed ? "route" : "reason", *t->note ? t->note : NULL);
}

static json_t *describe(const measurement *m)
{
    json_t *others = json_object(), *memory = NULL;
    for (int id = 0; id < PEER_COUNT; id++)
        if (m->peers[id].outcome)
            json_object_set_new(others, peers[id].name, describe_timing(&m->peers[id]));
    if (m->of.goal.kind == GOAL_MEMORY && m->judgement)
        memory = json_pack("{sI sI sI sI}", "extra_bytes", (json_int_t)m->footprint.extra_bytes,
                           "allowed_bytes", (json_int_t)m->allowance, "warm_buffers",
                           (json_int_t)m->footprint.buffers_created, "warm_compilations",
                           (json_int_t)m->footprint.compilations);
    const bool has_ratio = m->rival >= 0;
    return json_pack(
        "{ss ss ss sf sf so so ss* so* so* so* so*}", "row", m->of.id, "work", m->title, "family",
        family_names[m->of.work.operation->family], "flops", m->flops, "bytes", m->bytes, "ours",
        describe_timing(&m->ours), "peers", others, "against",
        has_ratio ? peers[m->rival].name : NULL, "ratio", json_real(has_ratio ? m->ratio : NAN),
        "goal", json_real(has_ratio && m->judgement ? m->of.goal.factor : NAN), "met",
        m->judgement ? json_boolean(m->judgement == GOAL_MET) : NULL, "memory", memory);
}

void report_measurement(const report *to, const measurement *m)
{
    if (to->table)
        print_line(to->table, m);
    write_json(to->json, describe(m));
}

/* Faults come first, and cases with no peer last. Where there is no goal, a peer that is faster
 * than an empty kernel counts as no faster. */
static double standing(const measurement *m)
{
    if (m->ours.outcome != OUTCOME_TIMED)
        return 0;
    if (m->rival < 0)
        return INFINITY;
    return m->judgement ? m->ratio / m->of.goal.factor
                        : fmax(m->ratio, m->peers[PEER_EMPTY].seconds / m->ours.seconds);
}

static int worst_first(const void *a, const void *b)
{
    return (standing(a) > standing(b)) - (standing(a) < standing(b));
}

void report_ranking(const report *to, measurement *all, int count)
{
    if (!to->table)
        return;
    qsort(all, (size_t)count, sizeof *all, worst_first);
    fputs("\nWorst first:\n", to->table);
    for (int i = 0; i < count; i++)
        print_line(to->table, &all[i]);
    for (int id = 0; id < FIRST_YARDSTICK; id++) {
        const measurement *worst = NULL;
        double least = INFINITY, logarithms = 0;
        int shared = 0;
        for (const measurement *m = all; m < all + count; m++) {
            if (m->ours.outcome != OUTCOME_TIMED || m->peers[id].outcome != OUTCOME_TIMED)
                continue;
            const double ratio = m->peers[id].seconds / m->ours.seconds;
            worst = ratio < least ? m : worst;
            least = fmin(least, ratio);
            logarithms += log(ratio);
            shared++;
        }
        if (worst)
            fprintf(to->table,
                    "To %s: %.3gx in the geometric mean of %d, and at worst %.3gx (%s)\n",
                    peers[id].name, exp(logarithms / shared), shared, least, worst->of.id);
    }
}
