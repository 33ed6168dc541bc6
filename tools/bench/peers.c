#include "peers.h"

#include "runners/session.h"

#include <string.h>

static void as_two_norm(work *w)
{
    for (; w->size_count > 1; w->size_count--)
        w->sizes[0] *= w->sizes[w->size_count - 1];
    w->labels[0] = w->layouts[0] = '\0';
    w->p = 2;
}

static void in_hardware(work *w)
{
    w->options.fp64 = OCLA_FP64_AUTO;
}

const peer peers[PEER_COUNT] = {
    [PEER_CLBLAST] = {"clblast", &clblast_runner, .version = clblast_version},
#ifdef WITH_CUDA
    [PEER_CUDA] = {"cuda", &cuda_runner, .version = cuda_version},
#else
    [PEER_CUDA] = {.name = "cuda"},
#endif
    [PEER_TORCH] = {"torch", &python_runner, .version = python_version},
    [PEER_OPENBLAS] = {"openblas", &openblas_runner, .version = openblas_version},
    [PEER_NUMPY] = {"numpy", &python_runner, .version = python_version},
    [PEER_PLAIN] = {"plain", .runner = &plain_transfer_runner},
    [PEER_PINNED] = {"pinned", .runner = &pinned_transfer_runner},
    [PEER_COPY] = {"copy", .runner = &copy_runner},
    [PEER_EMPTY] = {"empty", .runner = &empty_kernel_runner},
    [PEER_NRM2] = {"nrm2", &openblas_runner, .recast = as_two_norm},
    [PEER_HARDWARE] = {"hardware", &library_runner, .recast = in_hardware},
};

peer_set peers_named(const char *names)
{
    peer_set set = 0;
    for (size_t length; *names && strcmp(names, "none") != 0; names += length + !!names[length]) {
        length = strcspn(names, ",");
        int id = 0;
        while (id < PEER_COUNT &&
               (strlen(peers[id].name) != length || strncmp(peers[id].name, names, length) != 0))
            id++;
        if (id == PEER_COUNT)
            quit(EXIT_USAGE, "there is no peer named '%.*s'; see --help", (int)length, names);
        set |= ONLY(id);
    }
    return set;
}

peer_set peers_by_default(void)
{
    const peer_set on_host = ONLY(PEER_OPENBLAS) | ONLY(PEER_NUMPY) | ONLY(PEER_NRM2);
    return (ONLY(PEER_COUNT) - 1) & ~(session_device()->type == OCLA_DEVICE_CPU ? VENDOR : on_host);
}
