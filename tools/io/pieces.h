/* Reads a text of records, one to a line, on every core. The text is cut into pieces at line ends,
 * each piece is given room for as many records as it could hold, and the gaps that blank lines
 * leave are closed afterwards. */
#ifndef IO_PIECES_H
#define IO_PIECES_H

#include "io/parallel.h"
#include "io/text.h"

#include <stdatomic.h>

struct pieces;

typedef struct piece {
    const char *begin, *end;
    int64_t first, count; /* the slot of its first record, and how many it has read */
    const char *reported;
    struct pieces *all;
    ocla_status status;
    char message[IO_MESSAGE_BYTES];
} piece;

/* Stores the piece's records from slot `first` on, and sets its count. */
typedef ocla_status piece_reader(const void *job, piece *part);

typedef struct pieces {
    int count;
    piece each[MOST_THREADS];
    int64_t slots;   /* the room to allocate, in records */
    int64_t records; /* how many were read */
    piece_reader *read;
    const void *job;
    io_progress *progress;
    atomic_llong bytes_read;
} pieces;

/* Cuts [begin, end), unless it must be kept `whole`. With its line break, no record is shorter than
 * `least_bytes`, which keeps the room in proportion to the text. */
void pieces_cut(pieces *all, const char *begin, const char *end, int64_t least_bytes, bool whole);

/* Gives the failure that is earliest in the text, if there is any. */
ocla_status pieces_read(pieces *all, piece_reader *read, const void *job, io_progress *progress);

void pieces_close_gaps(const pieces *all, void *records, size_t record_bytes);

void piece_report(piece *part, const char *at);

/* Readers say where they are after each record. */
static inline void piece_advance(piece *part, const char *at)
{
    if (at - part->reported > 1 << 20)
        piece_report(part, at);
}

#endif
