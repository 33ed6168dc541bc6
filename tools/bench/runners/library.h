/* What only the library's runner can tell, between its `prepare` and `release`. */
#ifndef BENCH_LIBRARY_H
#define BENCH_LIBRARY_H

#include "support.h"

typedef struct footprint {
    uint64_t buffers_created, compilations; /* by a few more warm calls */
    uint64_t extra_bytes; /* the peak of one call from an empty cache, beyond its arrays */
} footprint;

fault library_footprint(footprint *found);
/* Appends the algorithms that a rehearsal of the call chooses. */
fault library_routes(char *text, size_t room);

#endif
