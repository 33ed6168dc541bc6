#include "cases.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPEED(factor, against)      \
    {                               \
        against, factor, GOAL_SPEED \
    }
#define MEMORY(factor)         \
    {                          \
        0, factor, GOAL_MEMORY \
    }
#define CLBLAST ONLY(PEER_CLBLAST)
#define OPENBLAS ONLY(PEER_OPENBLAS)
#define COPY ONLY(PEER_COPY)
#define SOFTWARE_COST SPEED(0, ONLY(PEER_HARDWARE))

/* The goals of P, R, S and T are set for an H100, and those of C for two x86 cores. */
static const struct row {
    const char *id, *work; /* a suite has a dtype and a file for its work */
    goal goal;
} table[] = {
    {"P1", "gemm f32 4096x4096x4096", {VENDOR, 2, GOAL_SPEED_AND_ERROR}},
    {"P2", "gemm f64 4096x4096x4096", SPEED(0.85, VENDOR)},
    {"P3", "gemm f16 4096x4096x4096", SPEED(0.6, VENDOR)},
    {"P4a", "gemm f32 1024x1024x1024", SPEED(1.2, VENDOR)},
    {"P4b", "gemm f64 1024x1024x1024", SPEED(0.7, VENDOR)},
    {"P5a", "gemm f32 64x64x2^20", SPEED(1, VENDOR)},
    {"P5b", "gemm f64 64x64x2^20", SPEED(1, VENDOR)},
    {"P6", "gemm f32 2^20x16x16", SPEED(1.4, VENDOR)},
    {"P7a", "matmul f32 4x4x4 batch=2^20", SPEED(10, VENDOR)},
    {"P7b", "matmul f32 16x16x16 batch=65536", SPEED(1.8, VENDOR)},
    {"P7c", "matmul f32 64x64x64 batch=4096", SPEED(1, VENDOR)},
    {"P8a", "gemv f32 8192x8192", SPEED(1, VENDOR)},
    {"P8b", "gemv f32 8192x8192 T", SPEED(0.95, VENDOR)},
    {"P9a", "f32 contractions/tccg.tsv", {VENDOR, 2, GOAL_SUITE}},
    {"P9b", "f64 contractions/tccg_f64.tsv", {VENDOR, 1.7, GOAL_SUITE}},
    {"P10a", "gemm f32 4096x4096x4096 route=own vendor=off", SPEED(1.2, CLBLAST)},
    {"P10b", "gemm f64 4096x4096x4096 route=own vendor=off", SPEED(1.2, CLBLAST)},

    {"R1a", "norm f32 2^27 p=1", SPEED(0.9, COPY)},
    {"R1b", "norm f32 2^27", SPEED(0.9, COPY)},
    {"R1c", "norm f32 2^27 p=inf", SPEED(0.9, COPY)},
    {"R1d", "norm f32 ij->i 2^22x32", SPEED(0.9, COPY)},
    {"R1e", "norm f32 ij->i 8x2^24", SPEED(0.9, COPY)},
    {"R1f", "norm f32 ijk->ik 512x512x512", SPEED(0.9, COPY)},
    {"R2", "norm f32 2^27 p=3", SPEED(1.8, VENDOR)},
    {"R3a", "norm f32 ij->i 2^24x8", SPEED(3, VENDOR)},
    {"R3b", "norm f32 ij->j 2^24x8", SPEED(0.95, VENDOR)},
    {"R4a", "norm f32 1000", SPEED(1 / 1.6, ONLY(PEER_EMPTY))},
    {"R4b", "gemm f32 64x64x64", SPEED(1 / 1.6, ONLY(PEER_EMPTY))},
    {"R5", "matrix_norm f32 2048x2048", SPEED(10, VENDOR)},
    {"R6a", "copy f32 ij->ji 8192x16384", SPEED(0.75, COPY)},
    {"R6b", "copy f32 ij->ji 2^24x8", SPEED(0.75, COPY)},
    {"R6c", "copy f32 ijk->kji 512x512x512", SPEED(0.75, COPY)},
    {"R6d", "copy f32 ijk->jik 4096x8192x4", SPEED(0.75, COPY)},
    {"R6e", "copy f32 abcdef->dfbeac 16x32x16x32x16x32", SPEED(0.75, COPY)},

    {"S1a", "lstsq f64 2^20x16", SPEED(25, VENDOR)},
    {"S1b", "lstsq f32 2^20x16", SPEED(25, VENDOR)},
    {"S2a", "lstsq f64 2^20x64", SPEED(6, VENDOR)},
    {"S2b", "lstsq f32 2^20x64", SPEED(6, VENDOR)},
    {"S3a", "lstsq f64 100000x256", SPEED(2, VENDOR)},
    {"S3b", "lstsq f32 100000x256", SPEED(2, VENDOR)},
    {"S4a", "lstsq f64 16384x1024", SPEED(1.5, VENDOR)},
    {"S4b", "lstsq f32 16384x1024", SPEED(1.5, VENDOR)},
    {"S5a", "lstsq f64 4096x4096", SPEED(1, VENDOR)},
    {"S5b", "lstsq f32 4096x4096", SPEED(1, VENDOR)},
    {"S5c", "lstsq f64 1024x1024", SPEED(1, VENDOR)},
    {"S5d", "lstsq f32 1024x1024", SPEED(1, VENDOR)},
    {"S6a", "lstsq f64 1000x50", SPEED(2, VENDOR)},
    {"S6b", "lstsq f32 1000x50", SPEED(2, VENDOR)},
    {"S7a", "lstsq f64 16x8 batch=100000", SPEED(3, VENDOR)},
    {"S7b", "lstsq f32 16x8 batch=100000", SPEED(3, VENDOR)},
    {"S7c", "lstsq f64 64x16 batch=10000", SPEED(2.5, VENDOR)},
    {"S7d", "lstsq f32 64x16 batch=10000", SPEED(2.5, VENDOR)},
    {"S7e", "lstsq f64 256x64 batch=1000", SPEED(6, VENDOR)},
    {"S7f", "lstsq f32 256x64 batch=1000", SPEED(6, VENDOR)},

    {"T1a", "upload f32 2^26", SPEED(1.5, ONLY(PEER_PLAIN))},
    {"T1b", "upload_pinned f32 2^26", SPEED(0.9, ONLY(PEER_PINNED))},

    {"C1a", "gemm f32 1536x1536x1536", SPEED(0.9, OPENBLAS)},
    {"C1b", "gemm f64 1536x1536x1536", SPEED(0.9, OPENBLAS)},
    {"C2a", "norm f32 2^25", SPEED(1, OPENBLAS)},
    {"C2b", "norm f32 2^25 p=inf", SPEED(1, ONLY(PEER_NRM2))},
    {"C2c", "norm f32 ij->i 2^20x32", SPEED(1, ONLY(PEER_NRM2))},
    {"C2d", "norm f32 ij->i 8x2^22", SPEED(1, ONLY(PEER_NRM2))},
    {"C2e", "norm f32 ijk->ik 256x256x512", SPEED(1, ONLY(PEER_NRM2))},
    {"C3a", "matmul f32 4x4x4 batch=65536", SPEED(20, CLBLAST)},
    {"C3b", "gemv f32 4096x4096", SPEED(3, CLBLAST)},
    {"C4a", "lstsq f64 2^20x16", SPEED(3, OPENBLAS)},
    {"C4b", "lstsq f64 2^18x64", SPEED(2, OPENBLAS)},
    {"C5a", "lstsq f64 20000x256", SPEED(1.3, OPENBLAS)},
    {"C5b", "lstsq f64 1024x1024", SPEED(1, OPENBLAS)},
    {"C6", "gemm f32 256x256x256", {CLBLAST, 4, GOAL_FIRST_CALL}},

    {"E1a", "f32 contractions/tccg.tsv", {ONLY(PEER_NUMPY), 2, GOAL_SUITE}},
    {"E1b", "f64 contractions/tccg_f64.tsv", {ONLY(PEER_NUMPY), 2, GOAL_SUITE}},

    /* Broadcasts that would take 256 MiB and more if they were written out. */
    {"M1a", "matmul f32 512x2x512 BN batch=512", MEMORY(0)},
    {"M1b", "einsum f32 ij,j->i 16384x8192 B", MEMORY(0)},
    {"M1c", "norm f32 ij->j 16384x8192 B", MEMORY(0)},
    {"M2a", "lstsq f64 2^21x16", MEMORY(0.1)},
    {"M2b", "lstsq f64 2^19x64", MEMORY(0.1)},
    {"M3a", "lstsq f64 100000x256", MEMORY(1.5)},
    {"M3b", "lstsq f64 128x200000", MEMORY(1.5)},
    {"M3c", "lstsq f64 4x3000000", MEMORY(1.5)},

    {"F1", "gemm f64 512x512x512 fp64=emulate", SOFTWARE_COST},
    {"F2", "norm f64 2^24 fp64=emulate", SOFTWARE_COST},
    {"F3", "add f64 2^24 fp64=emulate", SOFTWARE_COST},
    {"F4", "lstsq f64 65536x16 fp64=emulate", SOFTWARE_COST},
};

bench_case *cases_add(case_list *list, const char *id, work w, goal g)
{
    problem laid_out;
    const fault failed = problem_from(&w, &laid_out);
    if (failed)
        quit(EXIT_USAGE, "cannot time '%s': %s", work_format(&w).text, failed);
    list->cases = resize(list->cases, list->count + 1, sizeof *list->cases);
    bench_case *added = &list->cases[list->count++];
    *added = (bench_case){.work = w, .goal = g};
    append(added->id, sizeof added->id, "%s", id);
    return added;
}

static void add_text(case_list *list, const char *id, const char *text, goal g)
{
    work w;
    const fault failed = work_parse(text, &w);
    if (failed)
        quit(EXIT_USAGE, "cannot time '%s': %s", text, failed);
    cases_add(list, id, w, g);
}

/* "P" names P1 and P10a, and "P1" only the first. */
static bool names(const char *filter, const char *id)
{
    const size_t length = strlen(filter);
    return length && !strncmp(filter, id, length) &&
           !(isdigit((unsigned char)filter[length - 1]) && isdigit((unsigned char)id[length]));
}

/* After a heading, each line starts as in "adb,cd->cba<tab>a=384,b=384,c=24,d=384". */
static void add_suite(case_list *list, const struct row *row, const char *filter, const char *data)
{
    const char *name = strchr(row->work, ' ') + 1;
    char path[4096] = "", line[WORK_TEXT];
    append(path, sizeof path, "%s/%s", data ? data : "$OCLA_DATA", name);
    FILE *file = data ? fopen(path, "r") : NULL;
    if (!file) {
        fprintf(stderr, "%s is skipped: cannot read %s\n", row->id, path);
        return;
    }
    for (int number = 0; fgets(line, sizeof line, file); number++) {
        char id[16] = "", text[WORK_TEXT] = "";
        append(id, sizeof id, "%s.%d", row->id, number);
        append(text, sizeof text, "einsum %.3s %.*s", row->work, (int)strcspn(line, "\t"), line);
        const char *first = strchr(line, '=');
        for (const char *size = first; size; size = strchr(size + 1, '='))
            append(text, sizeof text, "%c%ld", size == first ? ' ' : 'x',
                   strtol(size + 1, NULL, 10));
        if (first && names(filter, id))
            add_text(list, id, text, row->goal);
    }
    fclose(file);
}

void cases_select(case_list *list, const char *filter, const char *data)
{
    bool found = false;
    for (const struct row *row = table; row < table + LENGTH(table); row++) {
        const bool is_suite = row->goal.kind == GOAL_SUITE;
        if (!names(filter, row->id) && !(is_suite && names(row->id, filter)))
            continue;
        found = true;
        if (is_suite)
            add_suite(list, row, filter, data);
        else
            add_text(list, row->id, row->work, row->goal);
    }
    if (!found)
        add_text(list, "-", filter, (goal){0});
}
