/* A layer over OpenCL and malloc, which counts what is alive and makes calls fail. Its OpenCL
 * functions take the loader's place for the whole program, CLBlast included. */
#ifndef TESTS_SHIM_H
#define TESTS_SHIM_H

#include <stdbool.h>
#include <stdint.h>

typedef enum shim_kind {
    SHIM_HOST_BLOCKS,
    SHIM_CONTEXTS,
    SHIM_QUEUES,
    SHIM_BUFFERS,
    SHIM_PROGRAMS,
    SHIM_KERNELS,
    SHIM_EVENTS,
    SHIM_KINDS
} shim_kind;

/* How many references of each kind have been taken and not given back. */
typedef struct shim_census {
    int64_t alive[SHIM_KINDS];
} shim_census;

/* Counts once every event callback has run. */
shim_census shim_count(void);

/* Lets `skip` calls through, and fails the next `count`: OpenCL's with `code`, and malloc with
 * NULL. Releases never fail, nor does clSetEventCallback, which defers one. */
void shim_fail(int64_t skip, int64_t count, int code);
/* Ends the failures, and names the function that failed first; NULL if none did. */
const char *shim_recover(void);

/* Makes the device refuse buffers beyond this many bytes in all; 0 lifts the limit. A `lazy` device
 * creates them, like NVIDIA's, and refuses to launch or write. */
void shim_limit_memory(int64_t bytes, bool lazy);
/* The most bytes that a driver could have held in buffers at once since the last call of this. */
int64_t shim_take_peak(void);

#endif
