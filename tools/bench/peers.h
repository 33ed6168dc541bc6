/* The peers that work is timed beside. */
#ifndef BENCH_PEERS_H
#define BENCH_PEERS_H

#include "runners/runner.h"

/* The libraries come first. The rest are yardsticks, which do not do the same work. */
typedef enum peer_id {
    PEER_CLBLAST,
    PEER_CUDA,
    PEER_TORCH,
    PEER_OPENBLAS,
    PEER_NUMPY,
    PEER_PLAIN,
    PEER_PINNED,
    PEER_COPY,
    PEER_EMPTY,
    PEER_NRM2,
    PEER_HARDWARE,
    PEER_COUNT,
    FIRST_YARDSTICK = PEER_PINNED
} peer_id;

typedef unsigned peer_set;
#define ONLY(peer) (1U << (peer))
#define VENDOR (ONLY(PEER_CUDA) | ONLY(PEER_TORCH))
#define LIBRARIES (ONLY(FIRST_YARDSTICK) - 1)

typedef struct peer {
    const char *name;
    const runner *runner; /* NULL if it was not built */
    /* Where it stands in for other work: changes the work to its own. Only a goal calls on it. */
    void (*recast)(work *);
    const char *(*version)(void);
} peer;

extern const peer peers[PEER_COUNT];

/* From names with commas between them, or "none". Quits on an unknown name. */
peer_set peers_named(const char *names);
/* Those that compete on the session's kind of device. */
peer_set peers_by_default(void);

#endif
