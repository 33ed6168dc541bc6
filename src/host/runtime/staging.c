#include "runtime/staging.h"

#include "base/arithmetic.h"
#include "base/system.h"

#include <stdatomic.h>
#include <string.h>

typedef struct shared_work {
    const staged_transfer *transfer;
    atomic_size_t next; /* the first byte that no lane has taken */
    atomic_int code;
} shared_work;

/* A piece of the transfer, which is in flight while it has an event. */
typedef struct chunk {
    char *pinned;
    size_t first, bytes;
    cl_event event;
} chunk;

static void gather(const host_runs *from, const chunk *piece)
{
    for (size_t done = 0; done < piece->bytes;) {
        const size_t run = (piece->first + done) / from->bytes,
                     within = (piece->first + done) % from->bytes;
        const size_t bytes =
            (size_t)min64((int64_t)(from->bytes - within), (int64_t)(piece->bytes - done));
        memcpy(piece->pinned + done, from->first + run * from->pitch + within, bytes);
        done += bytes;
    }
}

static cl_int send_off(const staged_transfer *transfer, chunk *piece)
{
    const size_t offset = transfer->offset + piece->first;
    if (transfer->from)
        gather(transfer->from, piece);
    return transfer->from
               ? clEnqueueWriteBuffer(transfer->queue, transfer->memory, CL_FALSE, offset,
                                      piece->bytes, piece->pinned, 0, NULL, &piece->event)
               : clEnqueueReadBuffer(transfer->queue, transfer->memory, CL_FALSE, offset,
                                     piece->bytes, piece->pinned, 0, NULL, &piece->event);
}

static cl_int await(const staged_transfer *transfer, chunk *piece)
{
    if (!piece->event)
        return CL_SUCCESS;
    const cl_int code = clWaitForEvents(1, &piece->event);
    clReleaseEvent(piece->event);
    piece->event = NULL;
    if (code == CL_SUCCESS && transfer->to)
        memcpy(transfer->to + piece->first, piece->pinned, piece->bytes);
    return code;
}

static bool succeeded(shared_work *work, cl_int code)
{
    int none = CL_SUCCESS;
    atomic_compare_exchange_strong(&work->code, &none, code);
    return work->code == CL_SUCCESS;
}

static void run_lane(int lane, void *user)
{
    shared_work *work = user;
    const staged_transfer *transfer = work->transfer;
    char *own = transfer->chunks + (size_t)lane * 2 * STAGING_CHUNK;
    chunk pieces[2] = {{.pinned = own}, {.pinned = own + STAGING_CHUNK}};
    for (int turn = 0; succeeded(work, await(transfer, &pieces[turn])); turn = !turn) {
        chunk *piece = &pieces[turn];
        piece->first = atomic_fetch_add(&work->next, STAGING_CHUNK);
        if (piece->first >= transfer->bytes)
            break;
        piece->bytes = (size_t)min64((int64_t)(transfer->bytes - piece->first), STAGING_CHUNK);
        if (succeeded(work, send_off(transfer, piece)))
            succeeded(work, clFlush(transfer->queue));
    }
    for (int turn = 0; turn < 2; turn++)
        succeeded(work, await(transfer, &pieces[turn]));
}

cl_int staging_run(const staged_transfer *transfer)
{
    /* NVIDIA's driver allocates a buffer at its first use, and if several threads are using it,
     * hides a lack of memory behind another error. So one byte goes first, alone. */
    shared_work work = {.transfer = transfer};
    chunk first = {.pinned = transfer->chunks, .bytes = 1};
    if (!succeeded(&work, send_off(transfer, &first)) || !succeeded(&work, await(transfer, &first)))
        return work.code;
    const int64_t lanes = min64(divide_up((int64_t)transfer->bytes, STAGING_CHUNK),
                                min64(system_processor_count(), STAGING_LANES));
    system_run_parallel((int)lanes, run_lane, &work);
    return work.code;
}
