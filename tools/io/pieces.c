#include "io/pieces.h"

#include <string.h>

enum { LEAST_PIECE_BYTES = 1 << 18 };

static void *read_piece(void *argument)
{
    piece *part = argument;
    part->status = part->all->read(part->all->job, part);
    if (part->status != OCLA_OK)
        snprintf(part->message, sizeof part->message, "%s", io_last_error());
    return NULL;
}

static void read_all(pieces *all, piece_reader *read, const void *job)
{
    all->read = read;
    all->job = job;
    in_parallel(read_piece, all->each, all->count, sizeof *all->each);
}

static ocla_status count_lines(const void *unused, piece *part)
{
    (void)unused;
    part->count = count_line_breaks(part->begin, part->end) +
                  (part->end > part->begin && !at_line_end(part->end - 1, part->end));
    return OCLA_OK;
}

void pieces_cut(pieces *all, const char *begin, const char *end, int64_t least_bytes, bool whole)
{
    all->count = whole ? 1 : threads_for((end - begin) / LEAST_PIECE_BYTES);
    for (int i = 0; i < all->count; i++) {
        const int left = all->count - i;
        const char *cut = left == 1 ? end : next_line(begin + (end - begin) / left, end);
        all->each[i] = (piece){.begin = begin, .end = cut, .reported = begin, .all = all};
        begin = cut;
    }
    read_all(all, count_lines, NULL);
    all->slots = 0;
    for (piece *part = all->each; part < all->each + all->count; part++) {
        /* The extra slot takes the start of a record that proves faulty. */
        const int64_t most = (part->end - part->begin + 1) / least_bytes + 1;
        part->first = all->slots;
        all->slots += part->count < most ? part->count : most;
    }
}

ocla_status pieces_read(pieces *all, piece_reader *read, const void *job, io_progress *progress)
{
    all->progress = progress;
    atomic_init(&all->bytes_read, 0);
    read_all(all, read, job);
    all->records = 0;
    for (const piece *part = all->each; part < all->each + all->count; part++) {
        if (part->status != OCLA_OK)
            return FAIL(part->status, "%s", part->message);
        all->records += part->count;
    }
    return OCLA_OK;
}

void pieces_close_gaps(const pieces *all, void *records, size_t record_bytes)
{
    char *next = records;
    for (const piece *part = all->each; part < all->each + all->count; part++) {
        const char *first = (char *)records + (size_t)part->first * record_bytes;
        if (first != next)
            memmove(next, first, (size_t)part->count * record_bytes);
        next += (size_t)part->count * record_bytes;
    }
}

void piece_report(piece *part, const char *at)
{
    pieces *all = part->all;
    const long long bytes = atomic_fetch_add(&all->bytes_read, at - part->reported);
    part->reported = at;
    if (all->progress)
        all->progress((double)bytes / (double)(all->each[all->count - 1].end - all->each[0].begin));
}
